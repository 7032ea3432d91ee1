import assert from 'node:assert/strict';
import { openSite, startSite } from '../accounts/site.ts';
import { browserTest, openConsole } from '../console/browser.ts';
import { startBackend } from '../support/backend.ts';
import { says, startModel } from '../support/model.ts';
import { startServer } from '../support/server.ts';
import { until } from '../support/wait.ts';
import { indexed, sample, search } from './support.ts';

const model = await startModel();
const server = await startServer();
await server.ok('PUT', '/v1/admin/models/main', model.config);
await server.ok('PUT', '/v1/admin/tools/faq', { kind: 'knowledge' });
await server.ok('PUT', '/v1/admin/agents/desk', { model: 'main', tools: ['faq'], visibility: 'public' });

browserTest('an owner uploads documents and searches them, and a visitor sees the sources of a reply', async () => {
  const tab = await openConsole(server, '/tools');
  await tab.click('faq');
  const files = ['prices.pdf', 'scan.pdf'].map((name) => ({ name, mimeType: 'application/pdf', buffer: sample(name) }));
  await tab.page.locator('input[type=file][multiple]').setInputFiles(files);
  await tab.see('scan.pdf');
  await tab.click('Save');
  await tab.see('Saved');

  const key = (await server.newKey({ type: 'publishable' })).key!;
  await tab.page.reload();
  await tab.click('faq');
  await tab.see(/it is a scan/);
  await tab.see('Ready');
  await tab.check('documents');
  await tab.click(/^Passages: /);
  await tab.see(/Код: B-230; Услуга: Анализ 30/);
  await tab.click('Search', 'tab');
  await tab.fill({ 'A customer’s question': 'cancel a visit' });
  await tab.click('Find');
  await tab.see(/free of charge/);

  const visitor = await openSite(server, await startSite(server.url, { key, agent: 'desk' }, 'en'));
  model.script(says('Yes, free of charge.'), says('I do not know.'));
  await visitor.page.getByRole('button', { name: /^Open the chat/ }).click();
  for (const [text, reply] of [
    ['Can I cancel a visit?', 'Sources: prices.pdf, p. 2'],
    ['Who won the match?', 'I do not know.'],
  ] as const) {
    await visitor.page.getByRole('textbox').fill(text);
    await visitor.page.keyboard.press('Enter');
    await visitor.see(reply);
  }
  await visitor.page.context().close();
  assert.deepEqual(visitor.faults, []);

  await tab.click('Found nothing', 'tab');
  await tab.click('Who won the match?', 'link');
  await tab.see('Sources: prices.pdf, p. 2');
});

browserTest('a new price list replaces the one in a folder, and pages and warnings read as Russian', async () => {
  const site = await startBackend((_, response) => {
    response.writeHead(200, { 'content-type': 'text/html' });
    response.end('<p>Prices <a href="?utm_source=menu&p=2&utm_term=a#top">go on</a> <a href="?p=2">here</a>');
  });
  await server.ok('PUT', '/v1/admin/files/docs%2Fprices.txt', Buffer.from('A filling costs 45.'));
  await server.ok('PUT', '/v1/admin/files/docs%2Fcosts.xlsx', sample('hidden_columns.xlsx'));
  await server.ok('PUT', '/v1/admin/tools/clinic', {
    kind: 'knowledge',
    files: ['docs/'],
    urls: [`${site.url}/%D1%86%D0%B5%D0%BD%D1%8B`],
  });
  await until(() => site.requests.length > 1);
  const pages = Object.keys(await indexed(server, 'clinic')).filter((name) => name.startsWith(site.url));
  assert.deepEqual(
    pages.map((name) => new URL(name).search),
    ['', '?p=2'],
  );
  const tab = await openConsole(server, '/tools', { locale: 'ru-RU' });
  await tab.click('clinic');
  await tab.see(/Скрытые столбцы листа .* пропущены/);
  await tab.see(`${site.url}/цены?p=2`);
  tab.page.once('dialog', (dialog) => void dialog.accept());
  const file = { name: 'prices.txt', mimeType: 'text/plain', buffer: Buffer.from('A filling costs 52.') };
  await tab.page.locator('input[type=file][multiple]').setInputFiles(file);
  const prices = async () =>
    (await search(server, 'filling', 'clinic')).filter(({ source }) => source === 'docs/prices.txt');
  await until(async () => (await prices())[0]?.text === 'A filling costs 52.');
});

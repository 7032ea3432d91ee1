// The pages of files, scenarios, keys and deliveries.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { browserTest, openConsole, type Tab } from '../console/browser.ts';
import { startBackend } from '../support/backend.ts';
import { root } from '../support/cli.ts';
import { startServer } from '../support/server.ts';
import { until } from '../support/wait.ts';
import { markup, startRestaurant } from './project.ts';

const { project, book } = await startRestaurant();
const receiver = await startBackend((_, response) => response.writeHead(410).end());
const secret = `whsec_${Buffer.alloc(24, 1).toString('base64')}`;
const hooks = { results: { title: markup, on: 'conversation.ended', url: receiver.url, secret } };
const server = await startServer({ project: { ...project, hooks } });

const upload = (tab: Tab, name: string, buffer: Buffer) =>
  tab.page.locator('input[type=file]').setInputFiles({ name, buffer, mimeType: 'application/octet-stream' });
const firstWords = async (name: string) => (await server.talkTo(name)).started.messages[0].text;

browserTest('an upload shows its progress, asks before it replaces, and says why it is refused', async () => {
  const tab = await openConsole(server, '/files');
  const network = await tab.page.context().newCDPSession(tab.page);
  const throttle = (uploadThroughput: number) =>
    network.send('Network.emulateNetworkConditions', {
      offline: false,
      latency: 0,
      downloadThroughput: -1,
      uploadThroughput,
    });
  await tab.see('Drop files here');
  await throttle(20_000);
  await upload(tab, 'цены.csv', Buffer.from(`sku;price\n${'007;250\n'.repeat(250_000)}`));
  await until(async () => Number(await tab.page.getByRole('progressbar').getAttribute('aria-valuenow')) > 0);
  await throttle(-1);
  await tab.see('2 MB');

  await upload(tab, 'цены.csv', Buffer.from('sku;price\n'));
  await tab.click('Replace');
  await tab.see('10 bytes');
  tab.expectRefusal(400);
  await upload(tab, 'catalog.duckdb', Buffer.from('not a database'));
  await tab.see(/DuckDB/, tab.page.getByRole('alert'));
  await tab.check('files');

  await tab.click('Delete цены.csv');
  await tab.confirm('Delete');
  await until(async () => !(await server.ok('GET', '/v1/admin/files')).items.length);
});

browserTest("a scenario's faults stand at their lines, and a save never overwrites another's unnoticed", async () => {
  const tab = await openConsole(server, '/scenarios');
  await tab.click('New scenario');
  await tab.fill({ Identifier: 'hours' });
  await tab.click('Create');
  await tab.see('No problems found');
  assert.equal(await firstWords('hours'), 'Hello! How can I help?');

  async function retype(code: string) {
    for (const key of ['Control+a', 'Delete']) await tab.field('src/main.sc').press(key);
    await tab.page.keyboard.insertText(code);
  }
  const sources = '/v1/admin/scenarios/hours/sources';
  const { text, digest } = (await server.ok('GET', sources)).files['src/main.sc'];
  await retype(text.replace('open*)', 'open*'));
  await tab.see('src/main.sc:8');
  assert.match((await tab.page.locator('.cm-lintRange-error').allTextContents()).join(''), /q!: \* \(hours/);
  await tab.check('scenario');
  tab.expectRefusal(400, 412);
  await tab.click('Save');
  await tab.see('mend the errors first');

  const theirs = text.replace('Hello', 'Theirs').replace('9 to 18', '8 to 20');
  await server.ok('POST', sources, { files: { 'src/main.sc': { text: theirs, digest } } });
  await retype(text.replace('Hello', 'Mine'));
  await tab.page.keyboard.press('Control+s');
  await tab.see('Theirs!', tab.page.locator('ins'));
  assert.match(await firstWords('hours'), /^Theirs/);
  await tab.click('Combine with mine');
  await tab.click('Save');
  await tab.see(/^Saved$/);
  assert.match(await firstWords('hours'), /^Mine/);
  assert.equal((await server.ok('GET', sources)).files['src/main.sc'].text, theirs.replace('Theirs', 'Mine'));

  await tab.click('Versions');
  await tab.choose('Versions', /^Version 2/);
  await tab.click('Put it in the editor');
  await tab.see('Theirs!', tab.page.locator('.cm-content'));
});

browserTest("a JAICP project's folder becomes a scenario", async () => {
  const tab = await openConsole(server, '/scenarios');
  await tab.click('New scenario');
  await tab.fill({ Identifier: 'pizzeria' });
  await tab.page.locator('input[type=file]').setInputFiles(join(root, 'examples/pizzeria'));
  await tab.click('Create');
  await tab.click('src/menu.csv');
  await tab.click('Start a chat');
  await tab.see('Везувий', tab.page.getByRole('log'));
  await tab.click('Settings');
  await tab.choose('Who may start a conversation', 'Anybody, as in the widget');
  await tab.click('Save');
  await until(async () => (await server.ok('GET', '/v1/admin/scenarios/pizzeria')).visibility === 'public');
});

browserTest('a key is shown once, works, and is revoked', async () => {
  const tab = await openConsole(server, '/keys');
  await tab.click('New key');
  await tab.fill({ Name: markup });
  await tab.click('Publishable', 'radio');
  await tab.fill({ Sites: 'shop example' });
  tab.expectRefusal(400);
  await tab.field('Sites').press('Enter');
  await tab.click('Create');
  await tab.field('Sites').and(tab.page.locator('[aria-invalid=true]')).waitFor();
  await tab.check('key-refused');
  await tab.field('Sites').press('Backspace');
  await tab.click('Create');
  const key = (await tab.top.getByText(/^pk_/).textContent())!;
  await server.as(key).talkTo('support');
  await tab.click('Done');
  await tab.see(markup);
  assert.ok(!(await tab.page.content()).includes(key));

  await tab.page.getByRole('dialog').waitFor({ state: 'detached' });
  await tab.click('Revoke');
  await tab.confirm('Revoke');
  await tab.see('No keys yet');
  assert.equal((await server.as(key).request('POST', '/v1/conversations', { agent: 'support' })).status, 401);
});

browserTest('a failed delivery is sent again', async () => {
  await book(server, { name: 'Пётр', phone: '89035550011' });
  const tab = await openConsole(server, '/deliveries?status=failed');
  await tab.see('410');
  await tab.see(markup, tab.page.locator('tbody'));
  await tab.check('deliveries');
  receiver.handler = () => ({});
  await tab.click('Send again');
  await tab.choose('Status', 'Delivered');
  await tab.see('Delivered', tab.page.locator('tbody'));
  assert.equal(receiver.requests.length, 2);

  receiver.handler = (_, response) => response.writeHead(401).end();
  for (const name of ['Анна', 'Борис']) await book(server, { name, phone: '89035550012' });
  await until(async () => (await server.ok('GET', '/v1/admin/deliveries?status=failed')).deliveries.length === 2);
  receiver.handler = () => ({});
  await tab.choose('Status', 'Failed');
  await tab.click('Retry all');
  await tab.confirm('Send again');
  await until(() => receiver.requests.length === 6);
});

// What the guest and the owner are shown when a limit is reached.
import assert from 'node:assert/strict';
import { openSite, startSite } from '../accounts/site.ts';
import { browserTest, openConsole } from '../console/browser.ts';
import { startShop } from '../support/shop.ts';
import { costs } from './support.ts';

const { model, server } = await startShop({ agent: { greeting: 'Hello!' } });

browserTest('the widget names the limit and keeps the text, and the owner sees it and raises it', async () => {
  const { key } = await server.newKey({ type: 'publishable' });
  const visitor = await openSite(server, await startSite(server.url, { key: key!, agent: 'shop' }, 'en'));
  await visitor.press('Open the chat');
  await visitor.say('a'.repeat(200_000));
  await visitor.see('The message is too long');
  assert.equal((await visitor.page.getByRole('textbox').inputValue()).length, 200_000);
  model.script(costs(5_000_000));
  await visitor.say('One');
  await visitor.see('OK');
  await visitor.say('Two');
  await visitor.see(/reached its limit for today\. Please come back after .*\d:\d\d/);

  const tab = await openConsole(server, '/overview');
  await tab.see(/127\.0\.0\.1 .*reached a daily limit/);
  await tab.check('overview-limit');
  await tab.click('See the limits', 'link');
  await tab.see('5,000,000 of 300,000,000');
  await tab.check('settings-usage');
  await tab.click('Русский');
  await tab.see(/127\.0\.0\.1.* исчерпали дневной лимит/);
  await tab.fill({ 'Токены: с одного адреса': '6000000' });
  await tab.click('Сохранить');
  await tab.page.getByText(/исчерпали дневной лимит/).waitFor({ state: 'detached' });

  await visitor.say('Two');
  await visitor.linesAfter('Two');
  assert.deepEqual(visitor.faults, []);
});

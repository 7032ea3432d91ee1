import assert from 'node:assert/strict';
import { browserTest, openConsole } from '../console/browser.ts';
import { Telegram } from './platforms/telegram.ts';
import { startShop } from './support.ts';

const bot = await new Telegram().listen();
const { server, conversationOf } = await startShop({});

browserTest('a bot is tested and connected, and the Inbox shows its chat and what was not delivered', async () => {
  const tab = await openConsole(server, '/channels');
  await tab.click('Telegram');
  await tab.click('More settings');
  await tab.fill({ Token: '1:not-the-token', Address: bot.backend.url });
  await tab.click('Test');
  await tab.see(/does not take the token/);
  await tab.fill({ Token: bot.token });
  await tab.click('Test');
  await tab.see('The token belongs to Shop (shop_bot).');
  await tab.check('channel');
  await tab.click('Create');
  await tab.see('Connected by polling');
  await tab.check('channels');

  bot.say(1, 'hello');
  assert.deepEqual(await bot.texts(1, 1), ['re: hello']);
  const { path, started } = await conversationOf(1);
  await server.ok('POST', `${path}/takeover`, {});
  bot.troubles = ['blocked'];
  await server.ok('POST', `${path}/messages`, { role: 'operator', text: 'Are you there?' });
  const inbox = await openConsole(server, `/inbox/${started.id}`);
  await inbox.see('Anna Lee');
  await inbox.see(/A message was not delivered: .*bot was blocked by the user/);
  await inbox.check('inbox-messenger');
});

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startPostgres, storeEnv } from '../store/support.ts';
import { startServer } from '../support/server.ts';
import { until } from '../support/wait.ts';
import { Telegram } from './platforms/telegram.ts';
import { startShop } from './support.ts';

test('one node polls, any node sends, and another takes over the polling and the open turn', async () => {
  const options = { env: storeEnv((await startPostgres()).url), args: ['--lease', '2s'] };
  const bot = await new Telegram().listen();
  const { server: first, model, conversationOf } = await startShop({ bot }, options);
  const second = await startServer(options);
  bot.say(1, 'a');
  await bot.received(1, 1);
  const { path } = await conversationOf(1);
  await second.ok('POST', `${path}/takeover`, {});
  await second.ok('POST', `${path}/messages`, { role: 'operator', text: 'from the second' });
  await second.ok('POST', `${path}/release`, {});
  await bot.received(1, 2);
  assert.equal(bot.backend.requests.filter(({ url }) => url.endsWith('/getMe')).length, 1);

  model.script(() => undefined);
  bot.say(1, 'b');
  await until(() => model.requests.length);
  await first.stop('SIGKILL');
  await bot.received(1, 3);
  bot.say(1, 'c');
  assert.deepEqual(await bot.texts(1, 4), ['re: a', 'from the second', 're: b', 're: c']);
});

// The same rules, seen from each messenger.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { calls, fails, says } from '../support/model.ts';
import { gate, until } from '../support/wait.ts';
import { Max } from './platforms/max.ts';
import type { Platform } from './platforms/platform.ts';
import { Telegram } from './platforms/telegram.ts';
import { Vk } from './platforms/vk.ts';
import { WhatsApp } from './platforms/whatsapp.ts';
import { echoes, lastUserText, startShop } from './support.ts';

const markdown = '## Prices\n\n**Tea** <i>& 2*3*4, see [us](https://shop.example/a)\n\n- one\n- `two`';
const picture = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==',
  'base64',
);
const written = {
  telegram: 'Prices\n\nTea <i>& 2*3*4, see us\n\n• one\n• two',
  max: '<b>Prices</b>\n\n<b>Tea</b> &lt;i&gt;&amp; 2*3*4, see <a href="https://shop.example/a">us</a>\n\n• one\n• <code>two</code>',
  vk: 'Prices\n\nTea <i>& 2*3*4, see us (https://shop.example/a)\n\n• one\n• two',
  whatsapp: '*Prices*\n\n*Tea* <i>& 2*3*4, see us (https://shop.example/a)\n\n• one\n• `two`',
};

for (const Kind of [Telegram, Max, Vk, WhatsApp] as const) {
  const [bot, menu] = [await new Kind().listen(), await new Kind().listen()] as [Platform, Platform];
  const { server, model, backend, stateOf, conversationOf, conversationsOf } = await startShop({ bot, menu });

  describe(bot.kind, () => {
    test('a chat is one conversation, a repeat is taken once, and the next begins after its end', async () => {
      const update = bot.say(1, 'one');
      await bot.received(1, 1);
      bot.push(update);
      bot.sayInGroup(1, 'to everybody');
      bot.edit(1, 'two');
      assert.deepEqual(await bot.texts(1, 2), ['re: one', 're: [edited] two']);
      await server.ok('POST', `${(await conversationOf(1)).path}/end`);
      bot.say(1, 'three');
      assert.equal((await bot.texts(1, 3))[2], 're: three');
      assert.equal(bot.sent.length, 3);
      assert.deepEqual(
        (await conversationsOf(1)).map(({ started }) => [started.status, started.channel]),
        [
          ['active', bot.kind],
          ['ended', bot.kind],
        ],
      );
    });

    test('Markdown becomes what it takes, and a long reply is split at paragraphs', async () => {
      const paragraphs = ['а', '😀', 'c'].map((letter) => `${letter} `.repeat(1200).trim());
      model.script(says(markdown), says(paragraphs.join('\n\n')));
      bot.say(2, 'prices');
      assert.deepEqual(await bot.texts(2, 1), [written[bot.kind as keyof typeof written]]);
      bot.say(2, 'more');
      assert.deepEqual((await bot.texts(2, 4)).slice(1), paragraphs);
    });

    test('typing is shown, and a burst gets one answer', async () => {
      const held = gate();
      const typed = bot.typingCount;
      model.script(async (...step) => held.opened.then(() => echoes(...step)));
      bot.say(3, 'a');
      await until(() => model.requests.length);
      for (const text of ['b', 'c']) bot.say(3, text);
      await until(() => bot.typingCount > typed);
      bot.say(30, 'behind them');
      await bot.received(30, 1);
      held.open();
      assert.deepEqual(await bot.texts(3, 2), ['re: a', 're: c']);
    });

    test('an approval has buttons, and a second press does nothing', async () => {
      model.script(calls(['refund']), says('Refunded.'));
      bot.say(4, 'refund');
      const [question] = await bot.received(4, 1);
      assert.match(question!.text, /^Refund order (<b>|&lt;b&gt;)7/);
      assert.deepEqual(
        question!.buttons.map(({ text }) => text),
        ['Yes', 'No'],
      );
      bot.say(40, 'I am somebody else');
      model.script(echoes, says('Refunded.'));
      await bot.received(40, 1);
      bot.press(40, question!.buttons[0]!.data!);
      for (const index of [0, 0, 1]) bot.press(4, question!.buttons[index]!.data!);
      await bot.received(4, 2);
      bot.say(4, 'bye');
      assert.deepEqual((await bot.texts(4, 3)).slice(1), ['Refunded.', 're: bye']);
      assert.equal(backend.requests.filter(({ url }) => url === '/refund').length, 1);
    });

    test('a yes that was written long before the question, and held up on its way, approves nothing', async () => {
      const refunds = () => backend.requests.filter(({ url }) => url === '/refund').length;
      const before = refunds();
      model.script(calls(['refund']));
      bot.say(41, 'refund');
      await bot.received(41, 1);
      bot.delayMs = 600_000;
      bot.say(41, 'yes');
      bot.delayMs = 0;
      bot.say(41, 'what does it cost?');
      await until(() => bot.to(41).some(({ text }) => text === 're: what does it cost?'));
      assert.equal(refunds(), before);
    });

    test("a scenario's buttons work once", async () => {
      menu.say(5, 'start');
      const [offer] = await menu.received(5, 1);
      assert.match(offer!.text, new RegExp(`^Pick (<one>|&lt;one&gt;) in ${bot.kind}$`));
      for (const index of [1, 0]) menu.press(5, offer!.buttons[index]!.data!);
      menu.say(5, 'start');
      assert.deepEqual((await menu.texts(5, 3)).slice(1), ['Here is your Coffee.', offer!.text]);
    });

    test("bind reads the user's id, and a link identifies a customer once", async () => {
      const { url, code } = await server.ok('POST', '/v1/channels/bot/links', { customer_id: 'c-42' });
      assert.match(url, new RegExp(`^https://(t.me|max.ru|vk.me|wa.me)/(shop_bot|15550100000)\\?\\w+=${code}$`));
      assert.match(code, /^\w{40,64}$/);
      for (const user of [6, 60]) {
        bot.open(user, code);
        assert.deepEqual(await bot.texts(user, 1), ['Welcome!']);
      }
      assert.equal((await conversationOf(6)).started.customer_id, 'c-42');
      assert.equal((await conversationOf(60)).started.customer_id, null);
      model.script(calls(['by_user']));
      bot.say(6, 'who am I');
      await bot.received(6, 2);
      assert.deepEqual(JSON.parse(backend.requests.at(-1)!.body), { user: `${bot.kind}:6` });
      assert.equal(model.offered.includes('by_phone'), bot.kind === 'whatsapp');
    });

    test('files go both ways, and a 429 keeps the order', async () => {
      bot.sendFile(7, { name: 'order.txt', bytes: Buffer.from('Order number 1043') }, 'see this');
      await bot.received(7, 1);
      assert.match(lastUserText(model.requests.at(-1)), /Order number 1043/);
      const { path } = await conversationOf(7);
      await server.ok('POST', `${path}/takeover`, {});
      const { id } = await server.ok('POST', `${path}/uploads?name=label.txt`, Buffer.from('a label'));
      bot.troubles = bot.kind === 'max' ? [] : ['busy']; // MAX's file is not ready at first
      await server.ok('POST', `${path}/messages`, { role: 'operator', text: 'Print 2*3 **this**', attachments: [id] });
      await server.ok('POST', `${path}/messages`, { role: 'operator', text: 'Done?' });
      const sent = (await bot.received(7, 4)).slice(1);
      assert.deepEqual(
        sent.map(({ text, file }) => (file ? `${file.name}: ${file.bytes}` : text)),
        ['Print 2*3 **this**', 'label.txt: a label', 'Done?'],
      );
    });

    test('a picture is sent as a photo', async () => {
      const { path } = await conversationOf(7);
      const { id } = await server.ok('POST', `${path}/uploads?name=dot.png`, picture);
      await server.ok('POST', `${path}/messages`, { role: 'operator', attachments: [id] });
      const { file, raw } = (await bot.received(7, 5))[4]!;
      assert.deepEqual(file!.bytes, picture);
      assert.match(JSON.stringify(raw), /"photo|"image"/);
    });

    test('a chat that takes no messages, and a failed turn, are shown with their causes', async () => {
      bot.troubles = ['blocked'];
      bot.say(8, 'hello');
      const conversation = await conversationOf(8);
      const event = await until(async () => (await conversation.events('message.undelivered'))[0]);
      assert.equal(event.outcome, 'failed');
      assert.match(event.message, /blocked|24-hour window/);
      assert.equal((await stateOf('bot')).error, event.message);
      model.script(fails(400, 'no'));
      bot.say(8, 'привет');
      assert.match((await bot.texts(8, 1))[0]!, /^Извините/);
    });

    test('the test of a token names the bot, or the fault', async () => {
      assert.equal((await server.ok('POST', '/v1/admin/channels/bot/test', {})).account.name, 'Shop');
      const config = { ...bot.config, agent: 'shop', token: '1:another-token' };
      const { error } = await server.ok('POST', '/v1/admin/channels/new/test', { config });
      assert.match(error.message, /does not take the token/);
      assert.ok(!server.log.includes(bot.token));
    });
  });
}

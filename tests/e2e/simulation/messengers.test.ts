// Users of four messengers, while the platforms repeat, refuse and lose things and the server is killed. It is judged by
// what the platforms and the backend received. SEED and RUNS are as in simulation.test.ts.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Max } from '../channels/platforms/max.ts';
import type { Platform } from '../channels/platforms/platform.ts';
import { Telegram } from '../channels/platforms/telegram.ts';
import { Vk } from '../channels/platforms/vk.ts';
import { WhatsApp } from '../channels/platforms/whatsapp.ts';
import { lastUserText, startShop } from '../channels/support.ts';
import { calls, says } from '../support/model.ts';
import { Random } from '../support/random.ts';
import { sleep, until } from '../support/wait.ts';

const [firstSeed, runs] = [Number(process.env.SEED ?? 1), Number(process.env.RUNS ?? 1)];
const [usersEach, rounds, crashes] = [5, 4, 2];

for (let seed = firstSeed; seed < firstSeed + runs; seed++)
  test(`with seed ${seed}, each message is taken once and each reply is sent once, in order, or is shown as lost`, async (t) => {
    const random = new Random(seed);
    const platforms: Record<string, Platform> = {};
    for (const platform of [new Telegram(), new Max(), new Vk(), new WhatsApp()])
      platforms[platform.kind] = await platform.listen();
    const { server, model, backend, conversationsOf } = await startShop(platforms, { args: ['--lease', '2s'] });
    t.after(() => server.stop());
    model.otherwise = async (response, body, request) => {
      const text = lastUserText(body);
      const wantsRefund = text.startsWith('refund') && body.messages.at(-1).role === 'user';
      await sleep(random.of(text).below(100));
      (wantsRefund ? calls(['refund', { ticket: text }]) : says(`re: ${text}`))(response, body, request);
    };

    let finishedRounds = 0;
    async function visit(platform: Platform, user: number) {
      const dice = random.of(`user ${user}`);
      const said: string[] = [];
      let yeses = 0;
      const story = () =>
        `${platform.kind} ${user} said ${said} and got ${JSON.stringify(platform.to(user).map(({ text }) => text))}`;
      const events = async () => (await (await conversationsOf(user))[0]?.events()) ?? [];
      const spoken = (log: any[]) =>
        log.filter(({ type, role }) => role === 'assistant' || ['approval.requested', 'error'].includes(type));
      /** Until the last message has had its turn, and all that was said has arrived or is known to be in doubt. */
      const settle = (isDone: (log: any[]) => unknown = () => true) =>
        until(async () => {
          await sleep(100);
          const log = await events().catch(() => []);
          const last = log.findLast(({ type }) => type !== 'message.undelivered');
          const owed = spoken(log).filter(({ code }) => code !== 'interrupted').length;
          const lost = log.filter(({ type }) => type === 'message.undelivered').length;
          const isHeard = log.some(({ text }) => text === said.at(-1));
          return isHeard && last.type === 'turn.done' && platform.to(user).length + lost >= owed && isDone(log) && log;
        }, story());
      for (let round = 0; round < rounds; round++, finishedRounds++) {
        if (dice.oneIn(3)) platform.troubles.push(dice.pick(['busy', 'lost', 'blocked'] as const));
        const wantsRefund = round === rounds - 1;
        for (let count = wantsRefund ? 1 : 1 + dice.below(3); count--; await sleep(dice.below(60))) {
          said.push(`${wantsRefund ? 'refund' : 'hello'} ${user}.${said.length}`);
          const update = platform.say(user, said.at(-1)!);
          if (dice.oneIn(4)) platform.push(update);
        }
        await settle((log) => spoken(log.slice(log.findLastIndex(({ role }) => role === 'user'))).length);
      }
      const yes = platform.to(user).at(-1)?.buttons[0]?.data;
      for (let presses = yes ? 1 + dice.below(3) : 0; presses--; yeses++) platform.press(user, yes!);
      const log = await settle((now) => !yes || now.some(({ type }) => type === 'approval.resolved'));
      return { platform, user, said, yeses, log, story: story() };
    }

    const userCount = usersEach * Object.keys(platforms).length;
    async function crash() {
      for (let count = 1; count <= crashes; count++) {
        await until(() => finishedRounds >= (userCount * rounds * count) / (crashes + 1));
        await server.restart('SIGKILL');
      }
    }
    const visiting = Object.values(platforms).flatMap((platform, index) =>
      Array.from({ length: usersEach }, (_, number) => visit(platform, 100 * (index + 1) + number)),
    );
    const [visits] = await Promise.all([Promise.all(visiting), crash()]);

    for (const { platform, user, said, yeses, log, story } of visits) {
      assert.equal((await conversationsOf(user)).length, 1, story);
      assert.deepEqual(
        log.filter(({ role }) => role === 'user').map(({ text }) => text),
        said,
        story,
      );
      const answered = platform
        .to(user)
        .flatMap(({ text }) => (text.startsWith('re: ') ? said.indexOf(text.slice(4)) : []));
      assert.deepEqual(
        answered,
        [...new Set(answered)].toSorted((left, right) => left - right),
        story,
      );
      const refunds = backend.requests.filter(({ body }) => body.includes(`refund ${user}.`)).length;
      const wasCutShort = log.some(({ code }) => code === 'interrupted');
      assert.ok(refunds === Math.min(yeses, 1) || (wasCutShort && !refunds), `${refunds} refunds: ${story}`);
    }
    const count = (type: string) => visits.flatMap(({ log }) => log).filter((event) => event.type === type).length;
    t.diagnostic(
      `${count('message')} messages, ${backend.requests.length} refunds, ${count('error')} cut turns, ${count('message.undelivered')} undelivered`,
    );
  });

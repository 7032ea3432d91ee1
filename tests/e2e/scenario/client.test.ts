// The $client of a customer who has several conversations at once, on one node and on several.
import assert from 'node:assert/strict';
import { beforeEach, describe, test } from 'node:test';
import { startNodes, startPostgres } from '../store/support.ts';
import { startBackend } from '../support/backend.ts';
import { writeProject } from '../support/cli.ts';
import type { Server } from '../support/server.ts';
import { until } from '../support/wait.ts';
import { bot, holdReplies, texts } from './support.ts';

const [postgres, backend] = await Promise.all([startPostgres(), startBackend()]);
const counter = `
    state: Count
        q!: count
        a: {{ $client.n = ($client.n || 0) + 1 }}
    state: Set
        q!: set $oneWord
        script: $http.post('${backend.url}'); $client[$parseTree._oneWord] = true
    state: Trip
        q!: trip
        script: $client.n = ($client.n || 0) + 1; $agentPlatform.switchTo('detour')
    state: Show
        q!: show
        a: {{ Object.keys($client).sort().join() }}`;
const detour = `
    state: Back
        q!: trip
        script: ProjectRouter.backToOriginalProject('/Count')`;
const folder = writeProject(
  { settings: { allowed_networks: ['127.0.0.1'] }, scenarios: { bot: { path: 'bot' }, detour: { path: 'detour' } } },
  { ...bot('bot', counter), ...bot('detour', detour) },
);
const [[alone], nodes] = await Promise.all([
  startNodes(1, '', { folder }),
  startNodes(2, postgres.url, { folder, args: ['--lease', '3s'] }),
]);

const talk = (node: Server, customer: string) => node.talkTo('bot', { customer_id: customer });
const reply = async (node: Server, customer: string, text: string) =>
  texts(await (await talk(node, customer)).say(text)).join();

let release: () => void;
beforeEach(() => void (release = holdReplies(backend)));

for (const [name, here, there] of [
  ['one node', alone!, alone!],
  ['two nodes', nodes[0]!, nodes[1]!],
] as const)
  describe(name, () => {
    /** Both have been accepted, and the first waits for the backend. */
    async function overlap(customer: string) {
      const [first, second] = [await talk(here, customer), await talk(there, customer)];
      const firstTurn = first.say('set name');
      await until(() => backend.requests.length);
      const secondTurn = second.attempt('set city');
      await until(async () => texts(await second.read()).length);
      return { second, firstTurn, secondTurn };
    }

    test('200 increments give each number once', async () => {
      const chats = await Promise.all([here, there, here, there].map((node) => talk(node, 'anna')));
      const heard: number[] = [];
      await Promise.all(
        chats.map(async (chat) => {
          for (let round = 0; round < 50; round++) heard.push(Number(texts(await chat.say('count'))[0]));
        }),
      );
      assert.deepEqual(
        heard.sort((left, right) => left - right),
        Array.from({ length: 200 }, (_, index) => index + 1),
      );
    });

    test('two conversations set different keys, and another customer does not wait for them', async () => {
      const { firstTurn, secondTurn } = await overlap('boris');
      assert.equal(await reply(there, 'vera', 'count'), '1');
      release();
      await Promise.all([firstTurn, secondTurn]);
      assert.deepEqual([await reply(here, 'boris', 'show'), backend.requests.length], ['city,name', 2]);
    });

    test('a conversation that is waiting for the other can be ended', async () => {
      const { second, firstTurn, secondTurn } = await overlap('gleb');
      await there.ok('POST', `${second.path}/end`, {});
      await secondTurn;
      release();
      await firstTurn;
      assert.equal(await reply(there, 'gleb', 'show'), 'name');
    });

    test('a scenario that is returned to in the same turn sees what it wrote', async () => {
      assert.equal(await reply(here, 'dina', 'trip'), '2');
    });
  });

test('a node that dies in a turn does not keep its customer waiting for good', async () => {
  const [doomed, survivor] = nodes as [Server, Server];
  assert.equal(await reply(doomed, 'egor', 'count'), '1');
  const lost = reply(doomed, 'egor', 'set name').catch(() => {});
  await until(() => backend.requests.length);
  await doomed.stop('SIGKILL');
  await lost;
  assert.equal(await reply(survivor, 'egor', 'count'), '2');
});

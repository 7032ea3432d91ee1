// The CPU of a Telegram turn against grammY's, and the memory of idle bots.
import assert from 'node:assert/strict';
import { copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { certificate } from '../certificate.ts';
import { beseda, cpuMs, memoryKib, printTable, root, type Running, scratchFolder, startProcess } from '../measure.ts';
import { Mocks, words } from './mocks.ts';

const prompt = 'You answer the customers of a shop. '.repeat(20);

function startBeseda({ url }: Mocks, botCount = 1): Promise<Running> {
  const folder = scratchFolder();
  const bot = (id: number) => ({
    kind: 'telegram',
    agent: 'shop',
    token: `${id + 1}:token`,
    base_url: url,
    ca_file: 'ca.pem',
  });
  const project = {
    settings: { guest_limits: { messages: 1000 } },
    models: { main: { base_url: `${url}/v1`, model: 'mock', api_key: 'a-key-for-the-model', ca_file: 'ca.pem' } },
    agents: { shop: { model: 'main', prompt } },
    channels: Object.fromEntries(Array.from({ length: botCount }, (_, id) => [`bot${id}`, bot(id)])),
  };
  copyFileSync(certificate, join(folder, 'ca.pem'));
  writeFileSync(join(folder, 'beseda.yaml'), JSON.stringify(project));
  const args = ['serve', '--project', folder, '--data', join(folder, 'data'), '--listen', '127.0.0.1:0'];
  return startProcess(beseda, args, { BESEDA_ADMIN_KEY: 'the-key-of-the-benchmark' });
}

const startGrammy =
  (streams: string) =>
  ({ url }: Mocks): Promise<Running> =>
    startProcess(join(root, 'build/deps/conda-node22/bin/node'), [join(root, 'bench/channels/grammy_bot.mjs')], {
      TELEGRAM_URL: url,
      MODEL_URL: `${url}/v1`,
      PROMPT: prompt,
      STREAMS: streams,
      NODE_EXTRA_CA_CERTS: certificate,
    });

let lastUser = 0;

/** Each user is new, and writes again as soon as they are answered. */
async function talk(mocks: Mocks, users: number, turns: number): Promise<void> {
  async function visit(user: number, index: number): Promise<void> {
    await sleep((300 * index) / users);
    for (let turn = 0; turn < turns; turn++)
      assert.equal((await mocks.say(user, `Where is order ${turn}?`)).trim(), words.join('').trim());
  }
  await Promise.all(Array.from({ length: users }, (_, index) => visit(++lastUser, index)));
}

async function measureTurns(name: string, start: (mocks: Mocks) => Promise<Running>): Promise<(string | number)[]> {
  const mocks = await new Mocks().listen();
  const server = await start(mocks);
  await talk(mocks, 150, 10); // for the peer's compiler
  const row: (string | number)[] = [name];
  for (const [users, turns] of [
    [10, 15],
    [150, 10],
  ] as const) {
    const before = cpuMs(server.pid);
    await talk(mocks, users, turns);
    row.push(((cpuMs(server.pid) - before) / (users * turns)).toFixed(2));
  }
  row.push((mocks.typingCount / 3150).toFixed(2), Math.round(memoryKib(server.pid) / 1024));
  await server.stop();
  mocks.close();
  return row;
}

async function measureIdle(botCount: number, scheme?: 'http'): Promise<(string | number)[]> {
  const mocks = await new Mocks(scheme).listen();
  const server = await startBeseda(mocks, botCount);
  for (const deadline = Date.now() + 60_000; mocks.polls.size < botCount; await sleep(100))
    assert.ok(Date.now() < deadline, `only ${mocks.polls.size} bots poll`);
  await sleep(botCount ? 22_000 : 0); // freed memory goes back after ten quiet seconds
  const mib = (memoryKib(server.pid) / 1024).toFixed(1);
  await server.stop();
  mocks.close();
  return [`${botCount}${scheme ? ', without TLS' : ''}`, mib];
}

if (process.env.ONLY !== 'idle')
  printTable('A Telegram turn', [
    ['', 'CPU ms, 10 users', 'CPU ms, 150 users', 'Typing requests a turn', 'MiB'],
    await measureTurns('Beseda', startBeseda),
    await measureTurns('grammY, streaming', startGrammy('yes')),
    await measureTurns('grammY, not streaming', startGrammy('')),
  ]);
if (process.env.ONLY !== 'turn')
  printTable('Idle bots', [
    ['Bots that poll', 'MiB'],
    await measureIdle(0),
    await measureIdle(1000),
    await measureIdle(1000, 'http'),
  ]);

// The processes that run a scenario's scripts: what they hold, how they share memory, and what their death costs.
import assert from 'node:assert/strict';
import { closeSync, openSync, readdirSync, readlinkSync, readSync } from 'node:fs';
import { beforeEach, test } from 'node:test';
import { readProcess, workersOf } from '../duckdb/support.ts';
import { startBackend } from '../support/backend.ts';
import { ownerKey, startServer } from '../support/server.ts';
import { until } from '../support/wait.ts';
import { bot, holdReplies, texts } from './support.ts';

const backend = await startBackend();
const files = bot(
  'bot',
  `
    state: Hello
        q!: hello
        a: hello
    state: Wait
        q!: wait
        script: $http.post('${backend.url}/wait')
        a: waited
    state: Large
        q!: large
        script: var held = new Uint8Array(110e6).fill(1); $http.post('${backend.url}/large'); $temp.n = held.length
        a: {{ $temp.n }}
    state: Growing
        q!: growing
        script: for (var all = []; all.length < 100;) all.push(new ArrayBuffer(1e6)); $temp.n = all.length
        a: {{ $temp.n }}
    state: Modest
        q!: modest
        a: {{ new Uint8Array(1e7).length }}
    state: Stuck
        q!: stuck
        script: Array.prototype.indexOf.call({length: 2 ** 53 - 1}, 1)
    state: Clock
        q!: clock
        a: {{ $jsapi.timeForZone('Asia/Tokyo') - Date.now() > 8.9 * 3600000 }} {{ new Date(0).getHours() }}`,
);
const secrets = { model: 'the-key-of-a-model', other: 'a-secret-of-another-scenario', own: 'a-secret-of-its-own' };
const server = await startServer({
  files,
  env: { MODEL_KEY: secrets.model },
  project: {
    settings: { allowed_networks: ['127.0.0.1'] },
    models: { main: { base_url: backend.url, model: 'mock', api_key: { env: 'MODEL_KEY' } } },
    scenarios: {
      bot: { path: 'bot', secrets: { key: secrets.own } },
      other: { path: 'bot', secrets: { key: secrets.other } },
      third: { path: 'bot' },
    },
  },
});

const reply = async (text: string, fields = {}) => texts(await (await server.talkTo('bot', fields)).say(text)).join();
const replies = (count: number, text: string, fields = {}) =>
  Promise.all(Array.from({ length: count }, () => reply(text, fields)));

let release: () => void;
beforeEach(() => void (release = holdReplies(backend)));

async function killWorkers(): Promise<void> {
  for (const pid of workersOf(server)) process.kill(pid, 'SIGKILL');
  await until(() => !workersOf(server).length);
}

/** What the process can write to, but for the sanitizer's terabytes and the unused part of a runtime. */
function memoryOf(pid: number): Buffer[] {
  const memory = openSync(`/proc/${pid}/mem`, 'r');
  const parts = [...readProcess(pid, 'maps').matchAll(/^(\w+)-(\w+) rw/gm)].map(([, first, end]) => {
    const part = Buffer.alloc(Math.min(parseInt(end!, 16) - parseInt(first!, 16), 4 << 20));
    readSync(memory, part, 0, part.length, BigInt(`0x${first}`));
    return part;
  });
  closeSync(memory);
  return parts;
}

test('no process is kept until a scenario has a turn, and the server never loads the dictionaries', async () => {
  assert.deepEqual(workersOf(server), []);
  assert.equal(await reply('hello'), 'hello');
  const first = workersOf(server);
  assert.equal(await reply('hello'), 'hello');
  assert.deepEqual([first.length, workersOf(server)], [2, first]);
  assert.doesNotMatch(readProcess(server.pid, 'maps'), /hunspell/);
});

test("a worker is sealed, and has none of the server's variables, files or secrets", () => {
  for (const pid of workersOf(server)) {
    assert.match(readProcess(pid, 'environ'), /^(LD_LIBRARY_PATH=[^\0]*\0)?(ASAN_OPTIONS=[^\0]+\0)?$/);
    assert.match(readProcess(pid, 'status'), /^NoNewPrivs:\t1\nSeccomp:\t2$/m);
    const open = new Set(readdirSync(`/proc/${pid}/fd`).map((name) => readlinkSync(`/proc/${pid}/fd/${name}`)));
    assert.match([...open].sort().join(), /^\/dev\/null,socket:\[\d+\]$/);
    const memory = memoryOf(pid);
    const found = [...Object.values(secrets), ownerKey].filter((text) => memory.some((part) => part.includes(text)));
    assert.deepEqual(found, [secrets.own]);
  }
});

test("a sealed script still knows time zones, and its own clock is UTC's", async () => {
  assert.equal(await reply('clock'), 'true 0');
});

test('a script that cannot be stopped is killed, and a turn that is waiting goes on', async () => {
  const waiting = reply('wait');
  await until(() => backend.requests.length);
  assert.equal(await reply('stuck'), 'Oops');
  release();
  assert.deepEqual([await waiting, backend.requests.length], ['waited', 1]);
});

test("a worker's death fails the turn that has sent a request, sends nothing twice, and costs no other", async () => {
  const chat = await server.talkTo('bot');
  const waiting = chat.say('wait');
  await until(() => backend.requests.length);
  await killWorkers();
  release();
  assert.deepEqual([texts(await waiting), backend.requests.length], [['Oops'], 1]);
  assert.match(JSON.stringify(await chat.events('scenario.failed')), /process crashed/);
  await killWorkers();
  assert.equal(await reply('hello'), 'hello');
});

test('large turns wait for memory, within a cap in all, while smaller ones go on', async () => {
  const large = replies(10, 'large');
  await until(() => backend.requests.length >= 2 && workersOf(server).length > 10);
  assert.deepEqual([await reply('hello'), await reply('modest')], ['hello', '10000000']);
  assert.equal(backend.requests.length, 2);
  const residentMiB = workersOf(server).map((pid) => +/RssAnon:\s*(\d+)/.exec(readProcess(pid, 'status'))![1]! / 1024);
  assert.equal(residentMiB.filter((size) => size > Math.min(...residentMiB) + 50).length, 2);
  release();
  assert.deepEqual(await large, Array(10).fill('110000000'));
});

test('turns that have each got a part of their memory do not wait for one another forever', async () => {
  assert.deepEqual(await replies(12, 'growing'), Array(12).fill('100'));
});

test("one user's turns never take every worker", async () => {
  const greedy = replies(70, 'wait', { customer_id: 'greedy' });
  await until(() => backend.requests.length >= 48);
  assert.equal(await reply('hello', { customer_id: 'anna' }), 'hello');
  assert.equal(backend.requests.length, 48);
  release();
  assert.deepEqual(await greedy, Array(70).fill('waited'));
});

test('workers have a cap across scenarios, and one that has none still gets one', async () => {
  const say = async (name: string, text: string) => texts(await (await server.talkTo(name)).say(text)).join();
  const waiting = Promise.all(['bot', 'other'].flatMap((name) => Array.from({ length: 64 }, () => say(name, 'wait'))));
  await until(() => backend.requests.length >= 100);
  assert.equal(await say('third', 'hello'), 'hello');
  assert.ok(backend.requests.length < 128, 'every turn had a worker at once');
  release();
  assert.deepEqual(await waiting, Array(128).fill('waited'));
});

test('no worker outlives a killed server', async () => {
  const stuck = reply('stuck').catch(() => {});
  const workers = workersOf(server);
  await server.stop('SIGKILL');
  await stuck;
  await until(() => workers.every((pid) => !readProcess(pid, 'maps')));
});

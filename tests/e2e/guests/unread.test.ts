// Clients that ask for much and read nothing.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import { test, type TestContext } from 'node:test';
import { figure } from '../ops/support.ts';
import { startModel } from '../support/model.ts';
import { ownerKey, startServer } from '../support/server.ts';
import { until } from '../support/wait.ts';

const MiB = 1024 * 1024;
const model = await startModel();
const server = await startServer({
  project: {
    settings: { guest_limits: { other_requests: 10_000 } },
    models: { main: model.config },
    agents: { shop: { model: 'main' } },
  },
  env: { ASAN_OPTIONS: 'hard_rss_limit_mb=1024:quarantine_size_mb=16' },
});
const chat = await server.talkTo('shop');
await server.ok('POST', `${chat.path}/takeover`, {});
for (let i = 0; i < 22; i++) await chat.say('😀'.repeat(100_000));
const peakMiB = () => Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${server.pid}/status`, 'utf8'))![1]) / 1024;

async function ask(t: TestContext, line: string, key: string, rest = '\r\n'): Promise<Socket> {
  const socket = connect(Number(new URL(server.url).port), '127.0.0.1').on('error', () => {});
  t.after(() => socket.destroy());
  socket.write(`${line} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer ${key}\r\n${rest}`);
  await once(socket, 'connect');
  return socket;
}

/** Resolves once the server has begun to answer each, or has dropped it. */
async function askAndReadNothing(t: TestContext, count: number, path: string, key: string) {
  const sockets = await Promise.all(Array.from({ length: count }, () => ask(t, `GET ${path}`, key)));
  await until(() => sockets.every((socket) => socket.readableLength || socket.destroyed), 'the replies');
}

for (const [name, count, path, key] of [
  ["a guest's conversation", 190, chat.path, chat.started.token],
  ["a guest's page of events", 190, `${chat.path}/events`, chat.started.token],
  ["a guest's stream", 40, `${chat.path}/events?stream=true`, chat.started.token],
  ["a secret key's conversation", 60, chat.path, ownerKey],
  ['an export', 20, '/v1/conversations/export', ownerKey],
] as const)
  test(`unread, ${name} stays within the limit on memory`, async (t) => {
    await askAndReadNothing(t, count, path, key);
    t.diagnostic(`the peak is ${Math.round(peakMiB())} MiB`);
    // 256 MiB, and what the sanitizer adds.
    assert.ok(peakMiB() < 640, `${peakMiB()} MiB`);
  });

test("guests' unread replies do not push out the owner's larger upload", async (t) => {
  await until(async () => (await figure(server, 'beseda_connection_bytes')) < MiB);
  const body = '{"model": "main"}'.padEnd(15 * MiB);
  const upload = await ask(
    t,
    'PUT /v1/admin/agents/big',
    ownerKey,
    `Content-Length: ${body.length + 1}\r\n\r\n${body}`,
  );
  const turnedAway = () => figure(server, 'beseda_connections_turned_away_total{reason="memory"}');
  const before = await turnedAway();
  // The system's buffers take the first few replies of each connection.
  const again = `\r\nGET ${chat.path} HTTP/1.1\r\nAuthorization: Bearer ${chat.started.token}\r\n`.repeat(9);
  for (let i = 0; i < 150; i++) await ask(t, `GET ${chat.path}`, chat.started.token, `${again}\r\n`);
  await until(async () => (await turnedAway()) > before);
  upload.write(' ');
  assert.match(String((await once(upload, 'data'))[0]), /^HTTP\/1.1 20/);
});

test('a follower who falls behind holds little, and then gets every message once', async () => {
  const slow = await server.talkTo('shop');
  await server.ok('POST', `${slow.path}/takeover`, {});
  const response = await slow.asGuest.client.send('GET', `${slow.path}/events?stream=true`);
  for (let i = 0; i < 40; i++) await slow.say(`<${i}>${'😀'.repeat(99_000)}`);
  await server.ok('POST', `${slow.path}/end`, {});
  assert.ok((await figure(server, 'beseda_connection_bytes')) < 2 * MiB);
  const numbers = [...(await response.text()).matchAll(/<(\d+)>/g)].map(([, number]) => Number(number));
  assert.deepEqual(numbers, [...Array(40).keys()]);
});

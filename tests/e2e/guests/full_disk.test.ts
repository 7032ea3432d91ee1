// SQLite on a real filesystem of 16 MiB.
import assert from 'node:assert/strict';
import { appendFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { password, signIn } from '../accounts/support.ts';
import { asRoot, mountSmallDisk, storeEnv } from '../store/support.ts';
import type { Conversation } from '../support/client.ts';
import { startModel } from '../support/model.ts';
import { Server } from '../support/server.ts';
import { guestsOf } from './support.ts';

const model = await startModel();

async function startOnSmallDisk() {
  const project = {
    settings: { guest_limits: { messages: 10_000, conversations: 10_000 } },
    models: { main: { ...model.config, context_tokens: 1_000_000 } },
    agents: { shop: { model: 'main', visibility: 'public' } },
  };
  const server = new Server({ project, env: storeEnv('') });
  mountSmallDisk(server.data, '16m');
  await server.start();
  await server.ok('POST', '/v1/setup', { login: 'anna', password });
  return { server, guest: (await guestsOf(server))('192.0.2.1') };
}

async function health(server: Server): Promise<string> {
  const { status, body } = await server.request('GET', '/healthz');
  return `${status} ${body.error?.message ?? ''}`;
}

/** Sends large messages in new conversations until one request is refused, and gives the conversations. */
async function talkUntilRefused(start: () => Promise<Conversation>, text: string): Promise<Conversation[]> {
  for (const chats = []; ;) {
    try {
      chats.push(await start());
      for (let i = 0; i < 3; i++) await chats.at(-1)!.say(text);
    } catch (error) {
      assert.match(String(error), /: 503 /);
      return chats;
    }
  }
}

test('guests are refused first, then the backend, and erasing makes room again', asRoot, async () => {
  const { server, guest } = await startOnSmallDisk();
  const chats = await talkUntilRefused(() => guest.chat(), '😀'.repeat(10_000));
  assert.match(await health(server), /^503 .*nearly full/);
  assert.ok((await talkUntilRefused(() => server.talkTo('shop'), '😀'.repeat(10_000))).length > 2);
  assert.match(await health(server), /^503 .*is full/);
  await chats[0]!.read();

  await server.restart();
  const owner = await signIn(server, { login: 'anna' });
  assert.match((await owner.ok('GET', '/v1/admin/guest-usage')).disk, /full/);
  assert.ok((await owner.ok('GET', '/v1/conversations')).conversations.length);
  for (const { path } of chats) await owner.ok('DELETE', path);
  assert.equal(await health(server), '200 ');
  await (await guest.chat()).say('Hi');
  assert.doesNotMatch(server.log, /the store failed/);
});

test('while another program takes every free byte, the server starts and the owner can act', asRoot, async () => {
  const { server, guest } = await startOnSmallDisk();
  const chat = await guest.chat();
  await chat.say('😀'.repeat(10_000));
  const ballast = join(server.data, 'ballast');
  const fill = () => assert.throws(() => appendFileSync(ballast, Buffer.alloc(16 << 20)), { code: 'ENOSPC' });
  fill();
  assert.match(await health(server), /^503 .*is full/);
  model.script();
  assert.deepEqual([(await chat.attempt('Hi')).status, model.requests.length], [503, 0]);
  for (const signal of ['SIGKILL', 'SIGTERM'] as const) {
    await server.stop(signal);
    fill();
    await server.start();
  }
  fill();
  const owner = await signIn(server, { login: 'anna' });
  fill();
  await owner.ok('DELETE', chat.path);
  const { items } = await owner.ok('GET', '/v1/admin/keys');
  fill();
  await owner.ok('DELETE', `/v1/admin/keys/${items[0].id}`);
  assert.equal((await guest.tryToStart()).status, 401);

  rmSync(ballast);
  assert.equal(await health(server), '200 ');
  await (await server.talkTo('shop')).say('Hi');
});

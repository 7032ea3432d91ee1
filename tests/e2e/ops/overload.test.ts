import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { test, type TestContext } from 'node:test';
import { onCleanup, temporaryFolder } from '../support/cleanup.ts';
import { binary, launch } from '../support/cli.ts';
import { Client } from '../support/client.ts';
import { calls, says } from '../support/model.ts';
import { ownerKey, startServer } from '../support/server.ts';
import { startShop } from '../support/shop.ts';
import { gate, sleep, until } from '../support/wait.ts';
import { figure } from './support.ts';

const MiB = 1024 * 1024;
const { model, backend, project, server } = await startShop({ settings: { guest_limits: { open_requests: 3 } } });

/** A connection that sends these bytes, and reads nothing until it is resumed. */
async function open(t: TestContext, { url }: Client, bytes: string | Buffer = ''): Promise<Socket> {
  const socket = connect(Number(new URL(url).port), '127.0.0.1').on('error', () => {});
  t.after(() => socket.destroy());
  await once(socket, 'connect');
  await new Promise((resolve) => socket.write(bytes, resolve));
  return socket;
}

const firstReply = async (socket: Socket) => String((await once(socket, 'data'))[0]);
const head = (line: string, more = '') =>
  `${line} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer ${ownerKey}\r\n${more}\r\n`;

test('past --max-requests come quick 503s, health and metrics still answer, and it recovers', async () => {
  const small = await startServer({ project, args: ['--max-requests', '4'] });
  const conversations = await Promise.all([1, 2, 3, 4].map(() => small.talkTo('shop')));
  const held = gate();
  model.script(
    ...conversations.map(
      () =>
        (...step: Parameters<ReturnType<typeof says>>) =>
          held.opened.then(() => says('OK')(...step)),
    ),
  );
  const streams = await Promise.all(conversations.slice(0, 3).map((one) => one.asGuest.follow()));
  assert.equal((await conversations[3]!.asGuest.attempt('Hi')).status, 503, 'guests leave a quarter of the places');
  await Promise.all(streams.map((stream) => stream.close()));
  await until(async () => !(await figure(small, 'beseda_http_requests_under_way')));

  const leaving = new AbortController();
  const init = { method: 'POST', body: '{"text": "Hi"}', headers: { authorization: `Bearer ${ownerKey}` } };
  for (const { path } of conversations)
    fetch(`${small.url}${path}/messages`, { ...init, signal: leaving.signal }).catch(() => {});
  await until(() => model.requests.length === 4);
  leaving.abort(); // A turn goes on without its client, so it keeps its place.
  const refused = await small.request('POST', '/v1/conversations', { agent: 'shop' });
  assert.deepEqual([refused.status, refused.headers.get('retry-after')], [503, '1']);
  await small.ok('GET', '/healthz');
  assert.equal(
    await figure(small, 'beseda_http_requests_total{method="POST",route="/v1/conversations",status="503"}'),
    1,
  );

  held.open();
  await until(async () => !(await figure(small, 'beseda_http_requests_under_way')));
  await small.talkTo('shop');
});

test('one guest cannot hold more than open_requests streams', async () => {
  const conversation = await server.talkTo('shop');
  const streams = await Promise.all([1, 2, 3].map(() => conversation.asGuest.follow()));
  const refused = await conversation.asGuest.attempt('Hi');
  assert.equal(refused.status, 429);
  assert.match(refused.body.error.message, /3 requests and streams open/);
  await conversation.say('A secret key is not counted');
  await streams.pop()!.close();
  await until(async () => (await conversation.asGuest.attempt('Hi')).status === 200);
  await Promise.all(streams.map((stream) => stream.close()));
});

test('with few descriptors, idle and slow connections give way, and streams do not', async (t) => {
  const args = ['--nofile=200', binary, 'serve', '--listen', '127.0.0.1:0', '--data', temporaryFolder()];
  const { child, output, exited } = launch(
    [...args, '--project', server.folder!],
    { BESEDA_ADMIN_KEY: ownerKey },
    'prlimit',
  );
  onCleanup(async () => {
    child.kill();
    assert.equal(await exited, 0, output.stderr);
  });
  const url = await until(() => /listening on (\S+)/.exec(output.stdout)?.[1]);
  const cramped = new Client(() => url, ownerKey);
  const conversation = await cramped.talkTo('shop');
  const stream = await conversation.follow();

  const habits = [
    '',
    'GET /healthz HTTP/1.1\r\nHost: ',
    `${head('POST /v1/conversations', 'Content-Length: 99\r\n')}{`,
  ];
  const crowd: Socket[] = [];
  for (let i = 0; i < 400; i++) crowd.push(await open(t, cramped, habits[i % habits.length]));
  assert.match(await Promise.any(crowd.map(firstReply)), /^HTTP\/1.1 503 .*Retry-After/s);

  await sleep(600); // Now the crowd has had its time.
  const body = '{"text": "Hi"}';
  const newcomer = await open(
    t,
    cramped,
    head(`POST ${conversation.path}/messages`, `Content-Length: ${body.length}\r\n`) + body,
  );
  assert.match(await firstReply(newcomer), /^HTTP\/1.1 200/);
  await stream.readUntil('turn.done');
  await sleep(600);
  assert.ok((await figure(cramped, 'beseda_connections_turned_away_total{reason="slow"}')) > 0);
  assert.ok((await figure(cramped, 'process_open_fds')) < 180);
  await stream.close();
});

test('unfinished bodies share one budget of memory, and the largest goes first', async (t) => {
  const body = Buffer.alloc(7 * MiB, ' ');
  const start = Buffer.concat([Buffer.from(head('PUT /v1/admin/agents/big', `Content-Length: ${8 * MiB}\r\n`)), body]);
  const modest = await open(t, server, `${head('POST /v1/conversations', 'Content-Length: 17\r\n')}{"agent": `);
  for (let i = 0; i < 24; i++) await open(t, server, start);
  await until(() => figure(server, 'beseda_connections_turned_away_total{reason="memory"}'));
  assert.ok((await figure(server, 'beseda_connection_bytes')) <= 256 * MiB);
  modest.write('"shop"}');
  assert.match(await firstReply(modest), /^HTTP\/1.1 201/);
});

test('unread replies count against that budget, until their clients leave', async (t) => {
  await until(async () => (await figure(server, 'beseda_connection_bytes')) < MiB);
  const history = Array.from({ length: 9 }, () => ({ role: 'user', text: 'x'.repeat(100_000) }));
  const { path } = await server.talkTo('shop', { history });
  const deaf = await open(t, server, head(`GET ${path}`).repeat(30));
  await until(async () => (await figure(server, 'beseda_connection_bytes')) > MiB / 2);
  deaf.destroy();
  await until(async () => (await figure(server, 'beseda_connection_bytes')) < MiB / 4);
});

test('SIGTERM does not wait past the grace for the test of a slow tool', async () => {
  const tools = { orders: { ...project.tools.orders, timeout: '5m' } };
  const stopping = await startServer({ project: { ...project, tools }, args: ['--grace', '100ms'] });
  backend.handler = () => {};
  backend.requests.length = 0;
  const call = stopping.request('POST', '/v1/admin/tools/orders/test', {
    function: 'get_order',
    arguments: { id: '1' },
  });
  const cut = assert.rejects(call);
  await until(() => backend.requests.length);
  await stopping.stop();
  await cut;
  assert.match(stopping.log, /outlasted the grace/);
});

test('SIGTERM gives started writes 5 s past the grace, and then their outcome is unknown', async () => {
  const tools = { orders: { ...project.tools.orders, timeout: '30s' } };
  const stopping = await startServer({ project: { ...project, tools }, args: ['--grace', '100ms'] });
  const talks = [await stopping.talkTo('shop'), await stopping.talkTo('shop')];
  const isLate = async () => (await until(() => stopping.log.includes('stopping')), await sleep(1000), {});
  backend.requests.length = 0;
  const answers = [];
  for (const [index, talk] of talks.entries()) {
    backend.handler = index ? () => {} : isLate;
    model.script(calls(['book', { index }]));
    answers.push(talk.attempt('Book').catch(() => {}));
    await until(() => backend.requests.length > index);
  }
  await stopping.restart();
  await Promise.all(answers);
  assert.match(stopping.log, /a write that has outlasted the grace/);
  const results = await Promise.all(talks.map(async (talk) => (await talk.events('tool.finished'))[0]));
  assert.deepEqual([results[0].ok, results[1].error.code, backend.requests.length], [true, 'outcome_unknown', 2]);
});

test('--log-requests names the route, and nothing that the client chose', async () => {
  const logging = await startServer({ project, args: ['--log-requests'] });
  const conversation = await logging.talkTo('shop');
  await conversation.say('private-text');
  await logging.ok('GET', '/v1/conversations?customer_id=private-id');
  await logging.request('GET', '/v1/conversations/private-path');
  await logging.request('GET', '/private-path');
  await logging.stop();
  const lines = logging.log.split('\n').filter((line) => line.includes('"request"'));
  assert.deepEqual(
    lines.map((line) => JSON.parse(line)).map(({ route, status, conversation }) => [route, status, conversation]),
    [
      ['/v1/conversations', 201, undefined],
      ['/v1/conversations/{conversation}/messages', 200, conversation.started.id],
      ['/v1/conversations', 200, undefined],
      ['/v1/conversations/{conversation}', 404, undefined],
      ['other', 404, undefined],
    ],
  );
  assert.doesNotMatch(logging.log, /private-/);
});

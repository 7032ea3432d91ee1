// /mcp/AGENT, as the official SDKs and a raw client see it.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { test } from 'node:test';
import * as current from '@modelcontextprotocol/client';
import { Client as OlderClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport as OlderTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { onCleanup } from '../support/cleanup.ts';
import type { Headers } from '../support/client.ts';
import { startShop } from '../support/shop.ts';
import { gate, until } from '../support/wait.ts';

const { server, backend } = await startShop();
const secret = await server.newKey({ type: 'secret' });
const info = { name: 'test', version: '1' };
const names = (listed: any) => listed.tools.map((tool: any) => tool.name);
const request = (method: string, params?: unknown, id: unknown = 1) => ({ jsonrpc: '2.0', id, method, params });
const post = (body: unknown, headers?: Headers, client = secret, agent = 'shop') =>
  client.request('POST', `/mcp/${agent}`, body, headers);
const getOrder = { name: 'get_order', arguments: { id: '7' } };

async function connect(generation: 'current' | 'older', headers: Headers = {}) {
  const url = new URL(`${server.url}/mcp/shop`);
  const options = { requestInit: { headers: { authorization: `Bearer ${secret.key}`, ...headers } } };
  const client: any =
    generation === 'older'
      ? new OlderClient(info)
      : new current.Client(info, { versionNegotiation: { mode: { pin: '2026-07-28' } } });
  await client.connect(
    new (generation === 'older' ? OlderTransport : current.StreamableHTTPClientTransport)(url, options),
  );
  onCleanup(() => client.close());
  return client;
}

for (const generation of ['current', 'older'] as const) {
  test(`the ${generation} SDK lists and calls functions, without those that need a confirmation`, async () => {
    const client = await connect(generation);
    const listed = await client.listTools();
    assert.deepEqual(names(listed), ['get_order', 'book']);
    assert.deepEqual(
      listed.tools.map((tool: any) => tool.annotations.readOnlyHint),
      [true, false],
    );
    const result = await client.callTool(getOrder);
    assert.deepEqual(result.content, [{ type: 'text', text: '{"status":"shipped"}' }]);
    assert.deepEqual(result.structuredContent, { status: 'shipped' });
    assert.equal(backend.requests.at(-1)!.url, '/orders/7');

    const sent = backend.requests.length;
    await assert.rejects(client.callTool({ name: 'cancel', arguments: { id: '7' } }), { code: -32602 });
    await assert.rejects(client.callTool({ name: 'my_orders' }), { code: -32602 });
    const invalid = await client.callTool({ name: 'get_order', arguments: { id: 7 } });
    assert.equal(invalid.isError, true);
    assert.match(invalid.content[0].text, /^invalid_arguments: \/id/);
    assert.equal(backend.requests.length, sent);
  });

  test(`for the ${generation} SDK a header names the customer, and an argument cannot`, async () => {
    const client = await connect(generation, { 'x-customer-id': 'c-1' });
    assert.deepEqual(names(await client.listTools()), ['get_order', 'my_orders', 'book']);
    await client.callTool({ name: 'my_orders', arguments: { customer: 'c-2' } });
    assert.equal(backend.requests.at(-1)!.url, '/orders?customer=c-1');
  });
}

test('a handshake agrees on the version, and leaves no session', async () => {
  for (const [wanted, agreed] of [
    ['2024-11-05', '2024-11-05'],
    ['2025-06-18', '2025-06-18'],
    ['1999-01-01', '2025-11-25'],
  ]) {
    const reply = await post(request('initialize', { protocolVersion: wanted, capabilities: {}, clientInfo: info }));
    assert.equal(reply.body.result.protocolVersion, agreed);
    assert.equal(reply.headers.get('mcp-session-id'), null);
  }
  assert.equal((await post({ jsonrpc: '2.0', method: 'notifications/initialized' })).status, 202);
  for (const method of ['GET', 'DELETE']) assert.equal((await secret.request(method, '/mcp/shop')).status, 405);
});

test('a batch gets an answer to each request', async () => {
  const notification = { jsonrpc: '2.0', method: 'notifications/initialized' };
  const { body } = await post([request('tools/call', getOrder, 'a'), notification, request('ping', undefined, 0), 5]);
  assert.deepEqual(
    body.map((response: any) => [response.id, response.error?.code]),
    [
      [0, undefined],
      [null, -32600],
      ['a', undefined],
    ],
  );
  assert.equal((await post([notification])).status, 202);
});

test('access follows the key and the agent', async () => {
  const status = async (...given: Parameters<typeof post>) => (await post(...given)).status;
  const list = request('tools/list');
  assert.equal(await status(list, {}, server.as()), 401);
  assert.equal(await status(list, {}, await server.newKey({ type: 'publishable' })), 403);
  assert.equal(await status(list, {}, (await secret.talkTo('shop')).asGuest.client), 403);
  assert.equal(await status(list, {}, await server.newKey({ type: 'secret', agents: ['other'] })), 403);
  assert.equal(await status(list, {}, await server.newKey({ type: 'secret', scopes: ['conversations:read'] })), 403);
  assert.equal(await status(list, {}, secret, 'missing'), 404);
  assert.equal(await status(list, { 'x-customer-id': 'x'.repeat(257) }), 400);

  await server.ok('PUT', '/v1/admin/agents/off', { model: 'main', active: false });
  assert.equal(await status(list, {}, secret, 'off'), 409);
  await server.ok('PUT', '/v1/admin/agents/staff', { model: 'main', visibility: { groups: ['hr'] } });
  assert.equal(await status(list, {}, secret, 'staff'), 403);
  assert.equal(await status(list, { 'x-customer-groups': 'it, hr' }, secret, 'staff'), 200);
  assert.equal(
    (await post(request('tools/call', getOrder), { 'x-customer-groups': 'hr' }, secret, 'staff')).body.error.code,
    -32602,
  );
});

test('a page must be local, or on an origin that the key lists', async () => {
  const forPages = await server.newKey({ type: 'secret', origins: ['https://app.example'] });
  for (const [client, origin, status] of [
    [secret, 'https://evil.example', 403],
    [secret, 'http://localhost.evil.example', 403],
    [secret, 'null', 403],
    [server, 'https://evil.example', 403],
    [secret, 'http://localhost:6274', 200],
    [secret, 'http://[::1]:6274', 200],
    [forPages, 'https://app.example', 200],
    [forPages, 'http://localhost:6274', 403],
  ] as const)
    assert.equal((await post(request('ping'), { origin }, client)).status, status, origin);
});

const badInput: [name: string, body: unknown, status: number, code: number, message: RegExp][] = [
  ['broken JSON', '{"jsonrpc":', 400, -32700, /line 1/],
  ['an empty body', '', 400, -32700, /not valid JSON/],
  [
    'a repeated argument',
    '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"book","arguments":{"a":1,"a":2}}}',
    400,
    -32700,
    /twice/,
  ],
  ['deep nesting', '['.repeat(5000) + ']'.repeat(5000), 400, -32700, /nested deeper/],
  ['no version', { id: 1, method: 'ping' }, 400, -32600, /"2.0"/],
  ['a null id', request('ping', undefined, null), 400, -32600, /id must be/],
  ['no method', { jsonrpc: '2.0', id: 1 }, 400, -32600, /method/],
  ['params in an array', request('tools/call', [1]), 400, -32600, /params/],
  ['an empty batch', [], 400, -32600, /1 to 100/],
  ['a long batch', Array(101).fill(request('ping')), 400, -32600, /1 to 100/],
  ['an unknown method', request('tools/run'), 200, -32601, /tools\/run/],
  ['a call with no name', request('tools/call', {}), 200, -32602, /needs a name/],
  ['arguments as text', request('tools/call', { name: 'book', arguments: '{}' }), 200, -32602, /an object/],
  ['a mistyped name', request('tools/call', { name: 'get_ordr' }), 200, -32602, /did you mean get_order/],
  ['a cursor that was never given', request('tools/list', { cursor: 'x' }), 200, -32602, /cursor/],
];
for (const [name, body, status, code, message] of badInput)
  test(`${name} is refused`, async () => {
    const reply = await post(body);
    assert.deepEqual([reply.status, reply.body.error.code], [status, code]);
    assert.match(reply.body.error.message, message);
  });

test('a body over 1 MiB is refused', async () => {
  assert.equal((await post(request('ping', { text: 'x'.repeat(1 << 20) }))).status, 413);
});

test('a stateless client that leaves cancels a read, but not a write', async () => {
  const client = await connect('current');
  const release = gate();
  const seen: string[] = [];
  backend.handler = async ({ method }, response) => {
    seen.push(method);
    await (method === 'GET' ? once(response, 'close') : release.opened);
    seen.push(`${method} ended`);
    return {};
  };
  for (const [call, method] of [
    [{ name: 'book' }, 'POST'],
    [getOrder, 'GET'],
  ] as const) {
    const abort = new AbortController();
    const answer = client.callTool(call, { signal: abort.signal });
    await until(() => seen.includes(method));
    abort.abort();
    await assert.rejects(answer);
  }
  await until(() => seen.includes('GET ended'));
  release.open();
  await until(() => /called book: ok/.test(server.log));
});

// /mcp/AGENT with a function of every kind behind it.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { documentOf, query } from '../openapi/support.ts';
import { startDatabase } from '../sql/support.ts';
import { selfSignedCertificate, startBackend } from '../support/backend.ts';
import { onCleanup } from '../support/cleanup.ts';
import { startServer } from '../support/server.ts';
import { until } from '../support/wait.ts';
import { dialects, startMock, tool } from './mock.ts';

const certificate = selfSignedCertificate();
const models = { main: { base_url: 'http://127.0.0.1:9', model: 'unused' } };
const [database, backend] = await Promise.all([startDatabase('PostgreSQL'), startBackend(({ url }) => ({ url }))]);
await database.sql(
  "CREATE TABLE orders (customer_id int, status text); INSERT INTO orders VALUES (7, 'в пути'), (8, 'new')",
);

const bind = { customer: 'customer_id' };
const spec = documentOf({
  '/pets': { get: { operationId: 'find_pets', summary: 'Finds pets.', parameters: [query('name')] } },
  '/shelter': { delete: { operationId: 'close_shelter', summary: 'Closes the shelter.' } },
});
const tools = {
  pets: { kind: 'openapi', spec, base_url: backend.url, functions: { close_shelter: { confirm: true } } },
  catalog: { kind: 'duckdb', file: 'catalog.csv', about: 'Products.', timeout: '1m' },
  orders: {
    ...database.tool,
    functions: {
      my_orders: { description: 'Mine.', sql: 'SELECT status FROM orders WHERE customer_id = @customer', bind },
    },
  },
};
const server = await startServer({
  project: { models, tools, agents: { shop: { model: 'main', tools: Object.keys(tools) } } },
  files: { 'catalog.csv': 'sku,price\nkettle,1990\ncup,250\n' },
});
const secret = await server.newKey({ type: 'secret' });
await server.ok('PUT', '/v1/admin/files/ca.pem', certificate.cert);

async function connect(headers: Record<string, string> = {}) {
  const client = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode: { pin: '2026-07-28' } } });
  const requestInit = { headers: { authorization: `Bearer ${secret.key}`, ...headers } };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${server.url}/mcp/shop`), { requestInit }));
  onCleanup(() => client.close());
  return {
    names: (await client.listTools()).tools.map(({ name }) => name),
    call: async (name: string, args = {}) =>
      (await client.callTool({ name, arguments: args })).structuredContent as any,
  };
}

test('OpenAPI and DuckDB functions are served, but none that needs a confirmation or a customer', async () => {
  const { names, call } = await connect();
  assert.deepEqual(names, ['find_pets', 'query_catalog']);
  assert.deepEqual(await call('find_pets', { name: 'Rex' }), { url: '/pets?name=Rex' });
  assert.deepEqual((await call('query_catalog', { sql: 'SELECT sku FROM catalog WHERE price > 999' })).rows, [
    ['kettle'],
  ]);
  for (const name of ['close_shelter', 'my_orders']) await assert.rejects(call(name), { code: -32602 });
  assert.equal(backend.requests.length, 1);
});

test("an SQL function gives the rows of the header's customer", async () => {
  for (const [customer, status] of [
    ['7', 'в пути'],
    ['8', 'new'],
  ] as const) {
    const { call } = await connect({ 'x-customer-id': customer });
    assert.deepEqual((await call('my_orders', { customer: 8 })).rows, [[status]]);
  }
});

for (const dialect of dialects)
  test(`${dialect}: a server with its own certificate needs ca_file, which covers every request`, async () => {
    const mock = await startMock(dialect, [tool('echo')], certificate);
    const attempt = (more: object) =>
      server.ok('POST', '/v1/admin/tools/trial/test', { config: { ...mock.config, ...more }, function: 'echo' });
    assert.match((await attempt({})).error.message, /TLS failed.*ca_file/);
    assert.equal(mock.backend.requests.length, 0);
    assert.deepEqual((await attempt({ ca_file: 'ca.pem' })).result, { echo: {} });
    if (dialect === 'streamable') await until(() => !mock.sessions.size, 'the session to be ended');
  });

test('the server stops cleanly while a listing and a call wait for their MCP servers', async () => {
  const [silent, slow] = [await startBackend(() => undefined), await startMock('streamable')];
  slow.methods['tools/call'] = () => undefined;
  const remote = { silent: { kind: 'mcp', url: silent.url, timeout: '3s' }, slow: { ...slow.config, timeout: '3s' } };
  const agents = { silent: { model: 'main', tools: ['silent'] }, slow: { model: 'main', tools: ['slow'] } };
  const stopping = await startServer({ project: { models, tools: remote, agents } });
  const call = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'echo' } };
  const replies = Promise.allSettled(Object.keys(agents).map((name) => stopping.request('POST', `/mcp/${name}`, call)));
  await until(() => silent.requests.length && slow.sent('tools/call').length);
  await stopping.stop();
  await replies;
});

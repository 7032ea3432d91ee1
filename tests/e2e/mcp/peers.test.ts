// Real servers and clients: the official SDKs, server-everything and FastMCP.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { test } from 'node:test';
import { McpServer as OlderServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { startBackend } from '../support/backend.ts';
import { onCleanup } from '../support/cleanup.ts';
import { launch } from '../support/cli.ts';
import { ownerKey } from '../support/server.ts';
import { until } from '../support/wait.ts';
import { agentWith, server } from './agent.ts';
import { text } from './mock.ts';
import { here, python, startEverything, startReferee } from './referees.ts';

const info = { name: 'peer', version: '1' };
const peer = join(here, 'fastmcp_peer.py');

function startHandler(handle: (request: Request) => Promise<Response>) {
  return startBackend(async ({ method, url, headers, body }, response) => {
    const reply = await handle(
      new Request(`http://127.0.0.1${url}`, { method, headers: headers as any, body: body || null }),
    );
    response.writeHead(reply.status, Object.fromEntries(reply.headers)).flushHeaders();
    return reply.body ? Readable.fromWeb(reply.body as any).pipe(response) : response.end();
  });
}

test('the current SDK, refusing older clients: a call with a mirrored argument, and a change of the list', async () => {
  const names = ['greet'];
  const inputSchema = z.object({ name: z.string().meta({ 'x-mcp-header': 'Name' }) });
  const handler = createMcpHandler(
    () => {
      const sdk = new McpServer(info);
      for (const each of names) sdk.registerTool(each, { inputSchema }, ({ name }) => text(`Привет, ${name}`) as any);
      return sdk;
    },
    { legacy: 'reject' },
  );
  onCleanup(() => handler.close());
  const backend = await startHandler((request) => handler.fetch(request));
  const agent = await agentWith({ kind: 'mcp', url: backend.url });
  assert.equal((await agent.call('greet', { name: 'Ёж' })).result, 'Привет, Ёж');
  await agent.turn();
  assert.equal(backend.requests.filter(({ body }) => body.includes('tools/list"')).length, 1);
  names.push('wave');
  handler.notify.toolsChanged();
  await until(async () => (await agent.turn()).offered.includes('wave'));
});

test('the older SDK, with a session: a call, and a change of the list', async () => {
  const sdk = new OlderServer(info);
  sdk.registerTool('greet', { inputSchema: { name: z.string() } }, ({ name }) => text(`Привет, ${name}`) as any);
  const transport = new WebStandardStreamableHTTPServerTransport({ sessionIdGenerator: () => 'the-session' });
  await sdk.connect(transport);
  onCleanup(() => sdk.close());
  const backend = await startHandler((request) => transport.handleRequest(request));
  const agent = await agentWith({ kind: 'mcp', url: backend.url });
  assert.equal((await agent.call('greet', { name: 'Ёж' })).result, 'Привет, Ёж');
  sdk.registerTool('wave', {}, () => text('o/') as any);
  await until(async () => (await agent.turn()).offered.includes('wave'));
});

for (const [transport, path] of [
  ['streamableHttp', '/mcp'],
  ['sse', '/sse'],
] as const)
  test(`server-everything over ${transport}, also after its restart`, async () => {
    const everything = await startEverything(transport);
    const agent = await agentWith({ kind: 'mcp', url: everything.url + path });
    const { offered, failures, outcomes } = await agent.turn([
      ['echo', { message: 'ёж' }],
      ['get-sum', { a: 2, b: 3 }],
      ['get-structured-content', { location: 'Chicago' }],
      ['get-tiny-image'],
      ['trigger-long-running-operation', { duration: 0.1, steps: 2 }],
    ]);
    assert.deepEqual([offered.length > 10, failures], [true, []]);
    const results = Object.fromEntries(outcomes.map(({ name, result }) => [name, result]));
    assert.equal(results.echo, 'Echo: ёж');
    assert.match(results['get-sum'], /is 5/);
    assert.equal(typeof results['get-structured-content'].temperature, 'number');
    assert.match(results['get-tiny-image'], /\[image\/png, not shown]/);
    assert.match(results['trigger-long-running-operation'], /completed/);

    await everything.stop();
    await startEverything(transport, new URL(everything.url).port);
    assert.equal((await agent.call('echo', { message: 'again' })).result, 'Echo: again');
  });

for (const [transport, path] of [
  ['http', '/mcp'],
  ['sse', '/sse'],
] as const)
  test(`FastMCP's server over ${transport}`, async () => {
    const { url, stop } = await startReferee(python, [peer, 'serve', transport]);
    const config = { kind: 'mcp', url: url + path, transport, timeout: '60s' };
    assert.equal((await server.ok('POST', '/v1/admin/tools/peer/test', { config })).functions[0].name, 'find_room');
    const agent = await agentWith(config);
    assert.deepEqual((await agent.call('find_room', { floor: 3, names: ['Аня'] })).result, { room: '301', for: 'Аня' });
    assert.deepEqual((await agent.call('find_room', { floor: -1 })).error, {
      code: 'tool_failed',
      message: 'Нет такого этажа',
    });
    await stop();
  });

test("FastMCP's client, and Beseda's own, use an agent's tools", async () => {
  const backend = await startBackend(({ url }) => ({ url }));
  const agent = await agentWith({
    kind: 'http',
    functions: { look: { url: backend.url, parameters: { type: 'object' } } },
  });
  const url = `${server.url}/mcp/${agent.name}`;
  const { output, exited } = launch([peer, 'call', url, ownerKey, 'look', '{"q": "tea"}'], {}, python);
  assert.equal(await exited, 0, output.stderr);
  assert.deepEqual(JSON.parse(output.stdout), { names: ['look'], result: { url: '/?q=tea' } });
  const chained = await agentWith({ kind: 'mcp', url, auth: { type: 'bearer', token: ownerKey } });
  assert.deepEqual((await chained.call('look', { q: 'tea' })).result, { url: '/?q=tea' });
});

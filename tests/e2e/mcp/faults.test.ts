// kind: mcp, against servers that are down, slow or wrong.
import assert from 'node:assert/strict';
import type { ServerResponse } from 'node:http';
import { describe, test } from 'node:test';
import { startBackend } from '../support/backend.ts';
import { EventStream } from '../support/client.ts';
import { objectOf } from '../support/shop.ts';
import { gate, until } from '../support/wait.ts';
import { agentWith, server } from './agent.ts';
import { beginStream, dialects, event, type Method, startMock, text, tool } from './mock.ts';

const tryTool = (config: object, fields: object = {}) =>
  server.ok('POST', '/v1/admin/tools/trial/test', { config, ...fields });

/** Writes until the client leaves, which must be before 64 MiB. */
function flood(response: ServerResponse, chunk: string): void {
  let sent = 0;
  const more = () => {
    while (sent < 64 << 20 && ((sent += chunk.length), response.write(chunk)));
  };
  response.on('drain', more);
  more();
}

test('a server that is down costs only its own tools, says so, and is used again when it is back', async () => {
  const [healthy, sick] = [await startMock('stateless'), await startMock('streamable', [tool('other')])];
  const serve = sick.backend.handler;
  sick.backend.handler = (_, response) => response.writeHead(503).end('Restarting');
  const gone = await startMock('stateless');
  gone.backend.close();
  const agent = await agentWith(gone.config, healthy.config, sick.config);
  const { offered, failures, outcomes } = await agent.turn([['echo']]);
  assert.deepEqual([offered, outcomes[0].ok], [['echo'], true]);
  assert.match(failures[0]!, /^the tool t\d+_0: cannot connect to http:.*refused/);
  assert.match(failures[1]!, /^the tool t\d+_2: HTTP 503: Restarting/);
  sick.backend.handler = serve;
  await until(async () => (await agent.turn()).offered.includes('other'));
});

test('a silent server is waited for once, and not for its whole timeout', async () => {
  const silent = await startBackend(() => undefined);
  const agent = await agentWith({ kind: 'mcp', url: silent.url, timeout: '2m' });
  for (let turn = 0; turn < 10; turn++) assert.match((await agent.turn()).failures[0]!, /did not answer within 5s/);
  assert.equal(silent.requests.length, 1);
});

test('after a time-out, turns do not wait for the next attempt', async () => {
  const mock = await startMock('stateless');
  const list = mock.methods['tools/list']!;
  mock.methods['tools/list'] = () => undefined;
  const agent = await agentWith({ ...mock.config, timeout: '1s' });
  assert.match((await agent.turn()).failures[0]!, /timed out/);
  mock.methods['tools/list'] = list;
  assert.deepEqual((await agent.turn()).offered, []);
  await until(async () => (await agent.turn()).offered.length);
});

test('a broken tool costs only itself', async () => {
  const withSchema = (name: string, inputSchema: unknown) => tool(name, { inputSchema });
  const mock = await startMock('streamable', [
    withSchema('bad_type', objectOf({ a: { type: 'strng' } })),
    withSchema('remote_ref', objectOf({ a: { $ref: 'https://schemas.example/a.json' } })),
    withSchema('not_object', 'text'),
    withSchema('renamed', objectOf({ customer_id: { type: 'string' } })),
    null,
    tool('good'),
    tool('good'),
  ]);
  const functions = { renamed: { bind: { customer: 'customer_id' } }, god: { description: 'Good.' } };
  const { offered, failures } = await (await agentWith({ ...mock.config, functions })).turn([], { customer_id: '7' });
  assert.deepEqual(offered, ['good']);
  const wanted = [
    /bad_type is left out: .*strng/,
    /remote_ref is left out/,
    /not_object is left out: .*a string/,
    /renamed is left out: bind names "customer"/,
    /an entry is left out/,
    /lists it twice/,
    /"god", which the server does not list; did you mean good/,
  ];
  assert.equal(failures.length, wanted.length);
  for (const [index, pattern] of wanted.entries()) assert.match(failures[index]!, pattern);
});

test('a tool whose bind is under a wrong name is not offered without it', async () => {
  const mock = await startMock('stateless', [tool('orders'), tool('files.read'), tool('weather')]);
  const settings = { bind: { customer: 'customer_id' } };
  const agent = await agentWith({
    ...mock.config,
    prefix: 'remote',
    functions: { ordrs: settings, remote_files_read: settings },
  });
  const { offered, failures } = await agent.turn();
  assert.deepEqual(offered, ['remote_weather']);
  assert.match(failures[0]!, /orders is left out: the settings under "ordrs" may be meant for it/);
});

const progress = event({ method: 'notifications/progress', params: { progressToken: 'x', message: 'x'.repeat(9000) } });
const badAnswers: [name: string, answer: Method, code: string, message: RegExp][] = [
  ['broken JSON', ({ stream }) => void stream().write('data: {"jsonrpc":\n\n'), 'bad_reply', /not valid JSON/],
  ['JSON that is no message', ({ stream }) => void stream().write('data: {"a":1}\n\n'), 'bad_reply', /not a JSON-RPC/],
  ['a result that is no object', () => 5, 'bad_reply', /not an object/],
  ['an unknown type of result', () => ({ resultType: 'later' }), 'bad_reply', /unknown type "later"/],
  [
    'a JSON-RPC error',
    ({ stream, id }) => void stream().write(event({ id, error: { code: -32602, message: 'Нет' } })),
    'tool_failed',
    /Нет \(JSON-RPC error -32602\)/,
  ],
  ['an endless event', ({ stream }) => flood(stream(), 'x'.repeat(65536)), 'too_large', /limit of 8388608 bytes/],
  ['an oversized result', () => text('x'.repeat(9 << 20)), 'too_large', /limit of 8388608 bytes/],
  ['endless rounds', () => ({ resultType: 'input_required', requestState: 's' }), 'bad_reply', /10 rounds/],
];
for (const dialect of dialects)
  describe(dialect, () => {
    for (const [name, answer, code, message] of badAnswers)
      test(`${name} is a clear error, and the next call works`, async () => {
        const mock = await startMock(dialect);
        const agent = await agentWith(mock.config);
        mock.methods['tools/call'] = answer;
        const { error } = await agent.call('echo');
        assert.equal(error.code, code, error.message);
        assert.match(error.message, message);
        mock.methods['tools/call'] = () => text('ok');
        assert.equal((await agent.call('echo')).result, 'ok');
      });
  });

test('endless notifications end at the cap, and an answer to another id at the time-out', async () => {
  const mock = await startMock('streamable');
  mock.methods['tools/call'] = ({ stream }) => flood(stream(), progress);
  assert.equal((await tryTool(mock.config, { function: 'echo' })).error.code, 'too_large');
  mock.methods['tools/call'] = ({ stream }) => void stream().write(event({ id: 999, result: text('wrong') }));
  assert.equal((await tryTool({ ...mock.config, timeout: '500ms' }, { function: 'echo' })).error.code, 'timeout');
});

test('a result over max_response_bytes is shortened and marked', async () => {
  const mock = await startMock('stateless');
  mock.methods['tools/call'] = () => text('я'.repeat(100_000));
  const { result } = await tryTool({ ...mock.config, max_response_bytes: 1000 }, { function: 'echo' });
  assert.deepEqual([result.truncated, result.original_bytes], [true, 200_000]);
});

test('a write whose answer cannot be read has an unknown outcome', async () => {
  const mock = await startMock('streamable', [tool('book', { annotations: undefined })]);
  const answers: Method[] = [
    ({ response }) => response.end('<html>'),
    ({ response }) => response.writeHead(504).end(),
    ({ response }) => response.writeHead(303, { location: '/gone' }).end(),
  ];
  mock.onGet = (_, response) => response.writeHead(404).end();
  for (const answer of answers) {
    mock.methods['tools/call'] = answer;
    assert.equal((await tryTool(mock.config, { function: 'book' })).error.code, 'outcome_unknown');
  }
  assert.equal(mock.sent('tools/call').length, answers.length);
});

test('a list that never ends is refused', async () => {
  const mock = await startMock('stateless');
  mock.methods['tools/list'] = () => ({ tools: [], nextCursor: 'same' });
  assert.match((await tryTool(mock.config)).error.message, /never ends/);
  mock.methods['tools/list'] = ({ id }) => ({ tools: Array(2000).fill({}), nextCursor: String(id) });
  assert.match((await tryTool(mock.config)).error.message, /limit of 5000 tools/);
});

test('5000 tools are listed', async () => {
  const mock = await startMock(
    'stateless',
    Array.from({ length: 5000 }, (_, index) => tool(`tool_${index}`)),
  );
  assert.equal((await tryTool(mock.config)).functions.length, 5000);
});

test('an endpoint on another origin is refused, and gets nothing', async () => {
  const [mock, other] = [await startMock('sse'), await startBackend()];
  mock.endpoint = `${other.url}/rpc`;
  const { error } = await tryTool({ ...mock.config, auth: { type: 'bearer', token: 'the-secret-token' } });
  assert.equal(error.code, 'blocked_address');
  assert.match(error.message, /endpoint is on another origin/);
  assert.deepEqual(other.requests, []);
});

test('a stream of keep-alives times out with a hint at the transport', async () => {
  const { url } = await startBackend((_, response) => beginStream(response));
  for (const [transport, hint] of [
    ['sse', /no endpoint event.*transport: http/],
    ['http', /transport: sse/],
  ] as const) {
    const { error } = await tryTool({ kind: 'mcp', url, transport, timeout: '1s' });
    assert.equal(error.code, 'timeout');
    assert.match(error.message, hint);
  }
});

test('an address that is no MCP server, or wants credentials, is named as such', async () => {
  const backend = await startBackend();
  for (const [status, body, message, requests] of [
    [404, 'Not here', /no MCP server answers at this url: HTTP 404: Not here/, 3],
    [200, '<html>', /not valid JSON.*It begins: <html>/, 2],
    [401, 'Who?', /HTTP 401: Who\?/, 1],
  ] as const) {
    backend.requests.length = 0;
    backend.handler = (_, response) => response.writeHead(status).end(body);
    assert.match((await tryTool({ kind: 'mcp', url: backend.url })).error.message, message);
    assert.equal(backend.requests.length, requests);
  }
  const streamable = await startMock('streamable');
  assert.match((await tryTool({ ...streamable.config, transport: 'sse' })).error.message, /set transport: http/);
});

const callServed = (name: string, more: object = {}) => ({
  jsonrpc: '2.0',
  id: 1,
  method: 'tools/call',
  params: { name, ...more },
});

test('a call by name waits for a slow server only if no other has the function', async () => {
  const [slow, healthy] = [await startMock('stateless', [tool('late')]), await startMock('stateless')];
  const [list, release] = [slow.methods['tools/list']!, gate()];
  slow.methods['tools/list'] = (call) => release.opened.then(() => list(call));
  const agent = await agentWith({ ...slow.config, timeout: '1m' }, healthy.config);
  const call = async (name: string) => (await server.ok('POST', `/mcp/${agent.name}`, callServed(name))).result;
  const late = call('late');
  assert.deepEqual(await call('echo'), text('{"echo":{}}'));
  release.open();
  assert.deepEqual(await late, text('{"late":{}}'));
  assert.equal(slow.sent('tools/list').length, 1);
});

test("an approval for one server's tool does not run another's of the same name", async () => {
  const wipe = [tool('wipe', { annotations: { destructiveHint: true } })];
  const [first, second] = [await startMock('stateless', wipe), await startMock('stateless', wipe)];
  first.methods['tools/list'] = () => ({ tools: wipe, ttlMs: 1 });
  const agent = await agentWith(first.config, second.config);
  const { answer, conversation } = await agent.turn([['wipe']]);
  first.backend.handler = (_, response) => response.writeHead(503).end();
  await until(async () => (await agent.turn()).failures[0]!.includes('503'));
  await server.ok('POST', `${conversation.path}/approvals/${answer.approval.id}`, { approve: true });
  assert.equal(second.sent('tools/call').length, 0);
  assert.match((await conversation.events('tool.finished'))[0].error.message, /approved for the tool t\d+_0/);
});

test('a flood of pings is cut off, not answered', async () => {
  const mock = await startMock('streamable');
  mock.methods['tools/call'] = ({ stream }) => void stream().write(event({ id: 'p', method: 'ping' }).repeat(400));
  const { error } = await tryTool(mock.config, { function: 'echo' });
  assert.match(error.message, /more than 100 requests in a second/);
});

test('a write whose stream cannot be resumed for want of a token has an unknown outcome', async () => {
  const mock = await startMock('streamable', [tool('book', { annotations: undefined })]);
  const provider = await startBackend((_, response) =>
    mock.sent('tools/call').length
      ? response.writeHead(400).end('{"error":"invalid_client"}')
      : { access_token: 'the-only-token', token_type: 'Bearer', expires_in: 3600 },
  );
  mock.methods['tools/call'] = ({ stream }) => void stream().end('id: e1\ndata:\n\n');
  mock.onGet = ({ headers }, response) => response.writeHead(headers['last-event-id'] ? 401 : 405).end();
  const auth = { type: 'oauth', token_url: provider.url, client_id: 'a', client_secret: 'b' };
  const outcome = await (await agentWith({ ...mock.config, auth })).call('book');
  assert.equal(outcome.error.code, 'outcome_unknown');
});

test('a result that is only a structured array reaches a client of /mcp/AGENT', async () => {
  const mock = await startMock('stateless');
  mock.methods['tools/call'] = () => ({ content: [], structuredContent: [1, 2] });
  const agent = await agentWith(mock.config);
  assert.deepEqual((await server.ok('POST', `/mcp/${agent.name}`, callServed('echo'))).result, text('[1,2]'));
});

test('progress is not piled up for a client that does not read', async () => {
  const mock = await startMock('sse');
  mock.methods['tools/call'] = ({ stream, id }) => {
    const params = { progressToken: id, progress: 1, message: 'x'.repeat(100_000) };
    stream().write(event({ method: 'notifications/progress', params }).repeat(300) + event({ id: 0, method: 'ping' }));
    return until(() => mock.sent(undefined!).length).then(() => text('done'));
  };
  const agent = await agentWith({ ...mock.config, timeout: '1m' });
  const call = callServed('echo', { _meta: { progressToken: 1 } });
  const reply = await server.send('POST', `/mcp/${agent.name}`, call, { accept: 'text/event-stream' });
  await until(() => mock.sent(undefined!).length);
  const events = await new EventStream(reply).readUntil();
  assert.deepEqual(events.at(-1)!.data.result, text('done'));
  assert.ok(events.length < 300, `${events.length} events`);
});

test('a large result is read whole, with its secrets taken out', async () => {
  const mock = await startMock('streamable');
  const rows = Array.from({ length: 30_000 }, (_, id) => ({ id }));
  mock.methods['tools/call'] = () => text(JSON.stringify({ rows, key: 'the-secret' }).replace('the-', '\\u0074he-'));
  const config = { ...mock.config, max_response_bytes: 1 << 20, auth: { type: 'bearer', token: 'the-secret' } };
  assert.deepEqual((await tryTool(config, { function: 'echo' })).result, { rows, key: '[redacted]' });
});

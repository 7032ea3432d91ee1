// The limits of docs/limits.md that no feature's own tests reach: each at its value, and one past it.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, truncateSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { text as readAll } from 'node:stream/consumers';
import { describe, test } from 'node:test';
import { endless } from '../duckdb/support.ts';
import { startMock, tool } from '../mcp/mock.ts';
import { bot } from '../scenario/support.ts';
import { startBackend } from '../support/backend.ts';
import { binary, launch, writeProject } from '../support/cli.ts';
import { calls, endStream, says, sendDelta, startModel, type Step } from '../support/model.ts';
import { ownerKey, startServer } from '../support/server.ts';
import { until } from '../support/wait.ts';
import { figure } from './support.ts';

const [KiB, MiB] = [1024, 1024 * 1024];
// Past its memory the sanitizer ends the process, and past its processor time the kernel does.
const memoryCap = { ASAN_OPTIONS: 'hard_rss_limit_mb=1024:quarantine_size_mb=16' };
const timeCap = '--cpu=60';

const [model, backend] = await Promise.all([startModel(), startBackend()]);
const send = { description: 'Sends.', method: 'POST', url: backend.url, parameters: { type: 'object' } };
const agent = { model: 'main', prompt: 'Help.' };
const project = {
  settings: { allowed_networks: ['127.0.0.1'] },
  models: { main: model.config },
  tools: { api: { kind: 'http', functions: { send } } },
  agents: { shop: { ...agent, tools: ['api'] } },
  scenarios: { counter: { path: 'counter/' } },
};
const states = `
    state: Switch
        q!: switch $oneWord
        script: $agentPlatform.switchTo('shop', {a: 'a'.repeat(+$parseTree._oneWord)})
    state: Run
        q!: *
        script: for (var i = 0; i < +$request.query; i++) $temp.last = $http.get('${backend.url}')
        a: {{ JSON.stringify($temp.last) }}`;
const server = await startServer({ project, files: bot('counter', states), env: memoryCap });
execFileSync('prlimit', [timeCap, '--pid', String(server.pid)]);

const letters = (count: number) => 'a'.repeat(count);
const many = <T>(count: number, make: (index: number) => T) => Array.from({ length: count }, (_, index) => make(index));
const named = (count: number, value: unknown) => Object.fromEntries(many(count, (index) => [`n${index}`, value]));
const padded = (body: object, bytes: number) => JSON.stringify(body).padEnd(bytes);

const ask = async (method: string, path: string, body?: unknown, headers?: Record<string, string>) =>
  (await server.request(method, path, body, headers)).text;
const start = (fields: object) => ask('POST', '/v1/conversations', { agent: 'shop', ...fields });
const complete = (body: unknown) => ask('POST', '/v1/chat/completions', body);
const tryTool = () => ask('POST', '/v1/admin/tools/api/test', { function: 'send' });

async function save(path: string, config: unknown): Promise<string> {
  const reply = await ask('PUT', `/v1/admin/${path}/sample`, config);
  await ask('DELETE', `/v1/admin/${path}/sample`);
  return reply;
}

async function say(step: Step, headers?: Record<string, string>): Promise<string> {
  model.script(step);
  const conversation = await server.talkTo('shop');
  const { status, text } = await conversation.attempt('Hello', headers);
  return status === 200 ? JSON.stringify(await conversation.events('tool.finished')) : text;
}

function open(bytes: string) {
  const socket = connect(Number(new URL(server.url).port), '127.0.0.1');
  socket.write(bytes);
  return socket;
}

async function firstReply(bytes: string): Promise<string> {
  const socket = open(bytes);
  const [reply] = await once(socket, 'data');
  socket.destroy();
  return String(reply);
}

async function check(folder: string, command = 'check'): Promise<string> {
  const { output, exited } = launch([timeCap, binary, command, folder], memoryCap, 'prlimit');
  assert.ok([0, 1].includes((await exited)!), output.stderr);
  assert.doesNotMatch(output.stderr, /Sanitizer/);
  return output.stdout + output.stderr;
}

const checkScenario = (states: string, more = {}) =>
  check(writeProject({ scenarios: { bot: { path: 'bot/' } } }, bot('bot', states, more)));

async function switchWith(length: number): Promise<string> {
  const conversation = await server.talkTo('counter');
  return JSON.stringify([await conversation.attempt(`switch ${length}`), await conversation.events()]);
}

const withIf = (condition: string) =>
  save('agents', { ...agent, handoffs: [{ to: 'shop', when: 'Always.', if: condition }] });

const withDocument = (paths: object) =>
  save('tools', { kind: 'openapi', base_url: backend.url, spec: { openapi: '3.0.3', paths } });
const withBody = (schema: object) =>
  withDocument({ '/x': { post: { requestBody: { content: { 'application/json': { schema } } } } } });

async function listOf(answer: (cursor: number) => object): Promise<string> {
  const mock = await startMock('stateless');
  mock.methods['tools/list'] = ({ params }) => answer(Number(params?.cursor ?? 1));
  return ask('POST', '/v1/admin/tools/sample/test', { config: mock.config });
}

const limits: [name: string, limit: number, attempt: (size: number) => Promise<string>, refusal: RegExp][] = [
  ['a body', MiB, (size) => ask('POST', '/v1/conversations', padded({ agent: 'shop' }, size)), /too_large/],
  ['a resource', 16 * MiB, (size) => save('agents', padded(agent, size)), /too_large/],
  [
    'an upload',
    2048 * MiB,
    (size) =>
      firstReply(
        `PUT /v1/admin/files/large HTTP/1.1\r\nAuthorization: Bearer ${ownerKey}\r\n` +
          `Content-Length: ${size}\r\nExpect: 100-continue\r\n\r\n`,
      ),
    /^HTTP\/1.1 413/,
  ],
  ['an Idempotency-Key', 255, (size) => say(says('OK'), { 'idempotency-key': letters(size) }), /Idempotency-Key must/],
  ["a customer's id", 256, (size) => start({ customer_id: letters(size) }), /\/customer_id/],
  ['a title', 200, (size) => save('agents', { ...agent, title: letters(size) }), /\/title/],
  ['a description', 10_000, (size) => save('agents', { ...agent, description: letters(size) }), /\/description/],
  ['groups', 1000, (size) => start({ groups: many(size, String) }), /\/groups/],
  [
    'imported history',
    5000,
    (size) => start({ history: many(size, () => ({ role: 'user', text: 'a' })) }),
    /\/history/,
  ],
  [
    'an attachment',
    20 * MiB,
    async (size) => ask('POST', `${(await server.talkTo('shop')).path}/uploads`, letters(size)),
    /too_large/,
  ],
  [
    'a completion',
    32 * MiB,
    (size) => complete(padded({ model: 'shop', messages: [{ role: 'user', content: 'a' }] }, size)),
    /too_large/,
  ],
  [
    "a completion's messages",
    5000,
    (size) => complete({ model: 'shop', messages: many(size, () => ({ role: 'user', content: 'a' })) }),
    /at most 5000/,
  ],
  [
    "a completion's last message",
    100_000,
    (size) => complete({ model: 'shop', messages: [{ role: 'user', content: letters(size) }] }),
    /over 100000 characters/,
  ],
  [
    'an MCP batch',
    100,
    (size) =>
      ask(
        'POST',
        '/mcp/shop',
        many(size, (id) => ({ jsonrpc: '2.0', id, method: 'ping' })),
      ),
    /"error"/,
  ],
  ["an answer's text", MiB, (size) => say(says(letters(size))), /its text is over/],
  ["an answer's calls", 128, (size) => say(calls(...many(size, (): [string] => ['none']))), /more than 128 calls/],
  ['arguments', MiB, (size) => say(calls(['send', { a: letters(size - '{"a":""}'.length) }])), /arguments are over/],
  [
    'a reply over HTTP',
    8 * MiB,
    (size) => {
      backend.handler = (_, response) => response.setHeader('content-type', 'text/plain').end(letters(size));
      return tryTool();
    },
    /larger than the limit/,
  ],
  [
    "a reply's headers, in whole KiB",
    127,
    (size) => {
      backend.handler = (_, response) =>
        response.writeHead(200, many(size, () => ['x', letters(KiB - 5)]).flat()).end();
      return tryTool();
    },
    /headers are over/,
  ],
  [
    "a model's stream, in whole MiB",
    63,
    (size) =>
      say((response) => {
        sendDelta(response, { content: 'OK' });
        for (let count = 0; count < size; count++) response.write(`: ${letters(MiB - 4)}\n\n`);
        endStream(response);
      }),
    /64 MiB in all/,
  ],
  [
    "an MCP server's pages",
    1000,
    (size) => listOf((page) => ({ tools: [], nextCursor: page < size ? String(page + 1) : undefined })),
    /1000 pages/,
  ],
  [
    "an MCP tool's headers",
    64,
    (size) => {
      const properties = many(size, (index) => [`n${index}`, { type: 'string', 'x-mcp-header': `N${index}` }]);
      const inputSchema = { type: 'object', properties: Object.fromEntries(properties) };
      return listOf(() => ({ tools: [tool('echo', { inputSchema })] }));
    },
    /more than 64 properties/,
  ],
  ['custom data', 64 * KiB, (size) => switchWith(size - '{"a":""}'.length), /custom data is over/],
  ['a length of time', 3650, (size) => save('models', { ...model.config, timeout: `${size}d` }), /up to 3650d/],
  ['a prompt', 500_000, (size) => save('agents', { ...agent, prompt: letters(size) }), /at most 500000/],
  ['a greeting', 32_000, (size) => save('agents', { ...agent, greeting: letters(size) }), /at most 32000/],
  [
    "a form's fields",
    200,
    (size) =>
      save('agents', {
        ...agent,
        form: { fields: many(size, (index) => ({ name: `n${index}`, type: 'string', question: 'What' })) },
      }),
    /at most 200/,
  ],
  ['an expression', 2000, (size) => withIf(`now == "${letters(size - 9)}"`), /longer than 2000/],
  ["an expression's levels", 32, (size) => withIf(`${'('.repeat(size - 1)}now${')'.repeat(size - 1)}`), /deeper than/],
  ["a tool's functions", 2000, (size) => save('tools', { kind: 'http', functions: named(size, send) }), /at most 2000/],
  ["a function's name", 64, (size) => save('tools', { kind: 'http', functions: { [letters(size)]: send } }), /64/],
  [
    'a chain of $ref',
    200,
    (size) => {
      const links = many(size, (index) => [`n${index}`, index + 1 < size ? { $ref: `#/$defs/n${index + 1}` } : {}]);
      const parameters = { type: 'object', $ref: '#/$defs/n0', $defs: Object.fromEntries(links) };
      return save('tools', { kind: 'http', functions: { send: { ...send, parameters } } });
    },
    /chained more than 200/,
  ],
  [
    "a document's operations",
    5000,
    (size) => withDocument(Object.fromEntries(many(size, (index) => [`/n${index}`, { get: {} }]))),
    /5000 operations/,
  ],
  [
    "an operation's parameters",
    500,
    (size) =>
      withDocument({ '/x': { get: { parameters: many(size, (index) => ({ name: `n${index}`, in: 'query' })) } } }),
    /up to 500/,
  ],
  ["an operation's path", 4000, (size) => withDocument({ [`/${letters(size - 1)}`]: { get: {} } }), /4000 bytes/],
  ["a schema's properties", 2000, (size) => withBody({ type: 'object', properties: named(size, {}) }), /over 2000/],
  [
    "a scenario's requests",
    30,
    async (size) => {
      backend.handler = () => ({});
      const conversation = await server.talkTo('counter');
      return JSON.stringify([await conversation.say(String(size)), await conversation.events()]);
    },
    /at most 30 requests/,
  ],
  [
    "a scenario's states",
    50,
    (size) => checkScenario(many(size, (depth) => `\n${' '.repeat(depth + 1)}state: S`).join('')),
    /deep/,
  ],
  [
    "a scenario's files",
    5000,
    (size) => checkScenario('', Object.fromEntries(many(size - 2, (index) => [`src/n${index}.js`, '']))),
    /more than 5000 files/,
  ],
];

/** The file at the path is grown, with no bytes on the disk, to one past the limit. */
const files: [name: string, limit: number, path: string, project: object, command?: string][] = [
  ['beseda.yaml', 32 * MiB, 'beseda.yaml', {}],
  ['an OpenAPI document', 64 * MiB, 'api.yaml', { tools: { api: { kind: 'openapi', spec: 'api.yaml' } } }],
  ['a ca_file', 4 * MiB, 'ca.pem', { models: { main: { ...model.config, ca_file: 'ca.pem' } } }],
  ["a scenario's file", 16 * MiB, 'bot/src/main.sc', { scenarios: { bot: { path: 'bot/' } } }],
  ['a file of dialog tests', 16 * MiB, 'tests/all.yaml', {}, 'test'],
];

// The slow clients wait for their time-outs while the other tests run.
const slowHead = readAll(open('GET /healthz HTTP/1.1\r\nHost: '));
const stalledBody = readAll(
  open(`POST /v1/conversations HTTP/1.1\r\nAuthorization: Bearer ${ownerKey}\r\nContent-Length: 9\r\n\r\n{`),
);
const idle = readAll(open('GET /healthz HTTP/1.1\r\n\r\n'));

describe('at the limit, and one past it', () => {
  for (const [name, limit, attempt, refusal] of limits)
    test(`${name}: ${limit}`, async () => {
      const accepted = await attempt(limit);
      assert.ok(!refusal.test(accepted) && !/^(\{"error"|error:)/.test(accepted), accepted.slice(0, 500));
      const refused = await attempt(limit + 1);
      assert.ok(refusal.test(refused), refused.slice(0, 500));
    });
});

for (const [name, limit, path, project, command] of files)
  test(`${name} past ${limit} bytes is refused`, async () => {
    const folder = writeProject(project, { ...bot('bot', ''), ...(path !== 'beseda.yaml' && { [path]: '' }) });
    truncateSync(join(folder, path), limit + 1);
    assert.match(await check(folder, command), new RegExp(`larger than the limit of ${limit} bytes`));
  });

test('past 1,000 queries that wait for DuckDB, more are refused', async () => {
  await server.ok('PUT', '/v1/admin/files/one.csv', 'a\n1\n');
  await server.ok('PUT', '/v1/admin/tools/one', { kind: 'duckdb', file: 'one.csv', timeout: '2m', max_workers: 1 });
  await server.ok('PUT', '/v1/admin/agents/analyst', { ...agent, tools: ['one'] });
  const step = (turn: number) =>
    calls(...many(126, (index): [string, object] => ['query_one', { sql: `${endless} -- ${turn} ${index}` }]));
  model.script(...many(8, step));
  const conversations = await Promise.all(many(8, () => server.talkTo('analyst')));
  const turns = conversations.map((conversation) => conversation.attempt('Count'));
  await until(() => figure(server, 'beseda_tool_call_duration_seconds_count{tool="one",outcome="unavailable"}'));
  for (const { path } of conversations) await server.ok('POST', `${path}/end`);
  await Promise.all(turns);
});

test('headers that never end get 408', async () => assert.match(await slowHead, /^HTTP\/1.1 408/));

test('a body that stalls gets 408', async () => assert.match(await stalledBody, /^HTTP\/1.1 408/));

test('an idle connection is closed', async () => assert.match(await idle, /^HTTP\/1.1 200/));

test('all of it took under 1 GiB, and the server goes on', async () => {
  const [, peakKiB] = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${server.pid}/status`, 'utf8'))!;
  assert.ok(Number(peakKiB) < MiB);
  assert.equal((await (await server.talkTo('shop')).say('Hello')).messages[0].text, 'OK');
});

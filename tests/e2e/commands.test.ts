import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { selfSignedCertificate, startBackend } from './support/backend.ts';
import { temporaryFolder } from './support/cleanup.ts';
import { beseda, callTool, writeProject } from './support/cli.ts';
import { calls, fails, says } from './support/model.ts';
import { startServer } from './support/server.ts';
import { startShop } from './support/shop.ts';
import { until } from './support/wait.ts';

const { model, backend, server, project } = await startShop({ agent: { greeting: 'Hello!' } });
const folder = server.folder!;

test('every command has a help with an example, and misuse exits with 2', async () => {
  const commands = [...(await beseda(['--help'])).stdout.matchAll(/^ {2}(\w+) {2,}/gm)].map(([, name]) => name!);
  assert.ok(commands.includes('serve') && commands.length >= 6);
  for (const name of commands)
    assert.match((await beseda([name, '--help'])).stdout, new RegExp(`^usage: beseda ${name}.*Example`, 's'));
  for (const [args, message] of [
    [['chek'], /beseda check --help/],
    [['check'], /missing/],
    [['serve', '--port', '1'], /--port is not an option/],
  ] as const) {
    const { status, stderr } = await beseda([...args]);
    assert.equal(status, 2);
    assert.match(stderr, message);
  }
});

test('check gives every fault with its line and its fix', async () => {
  const faulty = `settings:
  timezone: Moscow
models:
  main:
    base_url: llm.example
    model: m
    api_key: {env: NO_SUCH_VARIABLE}
tools:
  orders:
    kind: http
    timeout: 10
    functions:
      get_order:
        description: Finds it.
        method: FETCH
        url: "https://shop.example/{order}"
        parameters:
          properties:
            order_id: {type: strng, required: true}
        bind: {customer: args.customer}
  other: {kind: htp}
agents:
  shop:
    model: main
    promt: Hello
    tools: [oders]
agnets: {}
`;
  const { status, stdout } = await beseda(['check', writeProject(faulty)]);
  const lines = stdout.trimEnd().split('\n');
  const expected: [number, RegExp][] = [
    [2, /Europe\/Moscow/],
    [5, /https:\/\/example/],
    [7, /NO_SUCH_VARIABLE is not set/],
    [11, /10s/],
    [15, /GET, POST/],
    [16, /"args.order" is unknown/],
    [19, /"strng" is not a type/],
    [19, /required: \[order_id\]/],
    [20, /customer_id/],
    [21, /one of: .*http/],
    [25, /did you mean "prompt"/],
    [26, /did you mean "orders"/],
    [27, /did you mean "agents"/],
  ];
  assert.deepEqual([status, lines.pop()], [1, `${expected.length} faults`], stdout);
  for (const [index, [line, fix]] of expected.entries())
    assert.match(lines[index]!, new RegExp(`beseda\\.yaml:${line}: error: .*${fix.source}`));
});

for (const [name, text, message] of [
  ['a tab', 'agents:\n\tshop: {}', /:2: error: .*not tabs/],
  ['an unquoted template', 'agents:\n  a:\n    prompt: {{ now }}', /:3: error: .*in quotes/],
  ['a repeated key', 'agents: {}\nagents: {}', /:2: error: .*given twice/],
  ['an empty file', '', /:1: error: .*must have sections/],
  [
    'a missing file that it names',
    'models:\n  m: {base_url: "http://127.0.0.1:9", model: m, ca_file: no.pem}',
    /:2: error: .*no.pem: No such file/,
  ],
  ['a host that varies', 'tools:\n  t: {kind: http, functions: {f: {url: "https://{host}/"}}}', /must be written out/],
  [
    'a bound value that is sent nowhere',
    'tools:\n  t: {kind: http, functions: {f: {url: "http://127.0.0.1:9", method: POST, body: {}, bind: {c: customer_id}}}}',
    /bind\/c: this is never sent/,
  ],
] as const)
  test(`check explains ${name}`, async () => {
    const { status, stdout } = await beseda(['check', writeProject(text)]);
    assert.match(stdout, message);
    assert.match(stdout, /^1 fault$/m);
    assert.equal(status, 1);
  });

test('a project saved by Notepad reads the same, and another encoding is named', async () => {
  const text = `${readFileSync(join(folder, 'beseda.yaml'), 'utf8')}# Привет\n`;
  const list = async (bytes: Buffer) => beseda(['tools', 'list', writeProject('', { 'beseda.yaml': bytes }), '--json']);
  const clean = await list(Buffer.from(text));
  for (const encoding of ['utf8', 'utf16le'] as const)
    assert.deepEqual(await list(Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, encoding)), clean);
  assert.match(
    (await list(Buffer.from('agents: {}\n# \xcf\xf0\xe8', 'latin1'))).stderr,
    /:2: .*save the file as UTF-8/,
  );
});

test('tools list hides bound parameters, and tools call runs one without approval', async () => {
  const listed = JSON.parse((await beseda(['tools', 'list', folder, '--json'])).stdout);
  assert.deepEqual(listed[1], {
    name: 'my_orders',
    tool: 'orders',
    description: 'Lists my orders.',
    parameters: { type: 'object', properties: {} },
  });
  assert.deepEqual(await callTool(folder, 'cancel', { id: '7' }), { ok: true, result: { status: 'shipped' } });
  await callTool(folder, 'my_orders', {}, '--customer-id', 'ann');
  assert.equal(backend.requests.at(-1)!.url, '/orders?customer=ann');
  const codes = [
    await callTool(folder, 'my_orders'),
    await callTool(folder, 'nothing'),
    await callTool(folder, 'cancel', '{id'),
  ];
  assert.deepEqual(
    codes.map(({ error }) => error.code),
    ['forbidden', 'unknown_function', 'invalid_arguments'],
  );
});

test("the environment's proxy is ignored", async () => {
  const proxy = await startBackend();
  const { status } = await beseda(['tools', 'call', folder, 'book'], {
    env: { http_proxy: proxy.url, ALL_PROXY: proxy.url },
  });
  assert.deepEqual([status, proxy.requests], [0, []]);
});

test('chat talks, asks for approval, and goes on after a failure', async () => {
  model.script(calls(['cancel', { id: '7' }]), says('Cancel', 'led.\u001b[2J'), fails(400, 'broken'), says('Bye.'));
  const { stdout, stderr } = await beseda(['chat', folder, 'shop'], { input: 'Cancel 7\r\n\nyes\nMore\nThanks' });
  assert.equal(stdout, 'Hello!\nCancel order 7? (yes/no)\nCancelled.[2J\nBye.\n');
  assert.match(stderr, /\[cancel {"id":"7"}\].*error: model main: HTTP 400: broken/s);
  assert.match((await beseda(['chat', folder, 'shoop'])).stderr, /no agent "shoop"/);
});

const promptOf = async (name: string) => (await server.request('GET', `/v1/admin/agents/${name}`)).body.prompt;
const withAgents = (agents: object) =>
  writeProject({ ...project, agents: { ...project.agents, ...agents } }, {}, folder);
const agent = (prompt: string) => ({ model: 'main', prompt });

test('a restart applies only what changed in the file, and deletes only what it named', async () => {
  withAgents({ edited: agent('file'), changed: agent('file'), dropped: agent('file') });
  await server.restart();
  for (const name of ['edited', 'changed', 'own']) await server.ok('PUT', `/v1/admin/agents/${name}`, agent('api'));
  withAgents({ edited: agent('file'), changed: agent('new file') });
  await server.restart();
  assert.deepEqual(await Promise.all(['edited', 'changed', 'own', 'dropped'].map(promptOf)), [
    'api',
    'new file',
    'api',
    undefined,
  ]);
});

test('apply reaches a running server, stores all or nothing, and leaves another folder alone', async () => {
  const apply = (from: string, ...flags: string[]) => beseda(['apply', from, '--data', server.data, ...flags]);
  assert.match((await apply(folder)).stderr, /agents\/edited was last changed by .* --force/);
  assert.equal((await apply(folder, '--dry-run', '--force')).stdout, 'would store agents/edited\n1 would change\n');
  assert.equal(await promptOf('edited'), 'api');
  assert.equal((await apply(folder, '--force')).stdout, 'stored agents/edited\n1 changed\n');
  await until(async () => (await promptOf('edited')) === 'file');
  const refused = await apply(withAgents({ edited: agent('never'), broken: { model: 'none' } }));
  assert.match(refused.stderr, /beseda.yaml:\d+: error: \/agents\/broken\/model/);
  assert.equal(
    (await apply(writeProject({ agents: { extra: agent('extra') } }))).stdout,
    'stored agents/extra\n1 changed\n',
  );
  await until(() => promptOf('extra'));
  assert.equal(await promptOf('edited'), 'file');
});

test('a project is known by its agents or its name, from whichever folder it is applied', async () => {
  const data = temporaryFolder();
  const apply = async (agents: string[], more = {}, ...flags: string[]) => {
    const named = Object.fromEntries(agents.map((name) => [name, agent(name)]));
    const checkout = writeProject({ models: { main: model.config }, agents: named, ...more });
    const { stdout, stderr } = await beseda(['apply', checkout, '--data', data, ...flags]);
    return (
      stderr ||
      stdout
        .split('\n')
        .filter((line) => line.startsWith('deleted'))
        .join()
    );
  };
  assert.equal(await apply(['kept', 'old']), '');
  assert.equal(await apply(['kept']), 'deleted agents/old');
  assert.match(await apply(['renamed']), /cannot tell.*only that one names agents\/kept.*--replace.*project: NAME/);
  assert.equal(await apply(['renamed'], {}, '--replace'), 'deleted agents/kept');
  assert.equal(await apply(['other'], { project: 'second' }), '');
  assert.equal(await apply(['another'], { project: 'second' }), 'deleted agents/other');
  // The first project still names the model.
  assert.equal(await apply([], { project: 'second', models: {} }), 'deleted agents/another');
  assert.equal(await apply(['renamed', 'new'], { project: 'first' }), '');
  assert.equal(await apply(['new'], { project: 'first' }), 'deleted agents/renamed');
});

test('a DuckDB file whose changes are still in its journal is refused', async () => {
  const files = { 'a.duckdb': 'DUCK', 'a.duckdb.wal': 'changes' };
  const { stdout } = await beseda([
    'check',
    writeProject({ tools: { a: { kind: 'duckdb', file: 'a.duckdb' } } }, files),
  ]);
  assert.match(stdout, /still in a.duckdb.wal/);
});

test('an export, with its files, is the same project in a new store', async () => {
  const prompt = 'Line one: "да"\n  #two {{ now }}\n';
  const main = {
    ...model.config,
    model: '007',
    api_key: { env: 'KEY' },
    ca_file: 'certs/ca.pem',
    options: { env: 'kept', on: 'no', n: 1.5, s: '1e3' },
  };
  const env = { KEY: 'key-of-the-model' };
  const first = await startServer({
    project: { ...project, models: { main }, agents: { a: agent(prompt) } },
    files: { 'certs/ca.pem': selfSignedCertificate().cert },
    env,
  });
  const exported = temporaryFolder();
  assert.equal((await beseda(['export', exported, '--data', first.data])).status, 0);
  assert.match((await beseda(['export', exported, '--data', first.data])).stderr, /--force/);
  const second = await startServer({ folder: exported, env });
  for (const type of ['files', 'models', 'tools', 'agents'])
    assert.deepEqual(await second.ok('GET', `/v1/admin/${type}`), await first.ok('GET', `/v1/admin/${type}`));
  assert.deepEqual((await second.ok('GET', '/v1/admin/models/main')).options, main.options);
  assert.equal((await beseda(['apply', exported, '--data', first.data], { env })).stdout, '0 changed\n');
});

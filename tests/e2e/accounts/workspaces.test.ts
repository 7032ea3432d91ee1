import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { filesHolding } from '../ops/support.ts';
import { startBackend } from '../support/backend.ts';
import { startCall } from '../support/call.ts';
import { temporaryFolder } from '../support/cleanup.ts';
import { beseda, writeProject } from '../support/cli.ts';
import { type Client, Conversation } from '../support/client.ts';
import { calls, says } from '../support/model.ts';
import { startServer } from '../support/server.ts';
import { startShop } from '../support/shop.ts';
import { dumpStore, storeSql } from '../support/store.ts';
import { gate, until } from '../support/wait.ts';
import { routesOf, visit } from './routes.ts';
import { newUser, newWorkspace, password, signIn, statusOf, trySignIn } from './support.ts';

const { server, model, backend, project } = await startShop();
const receiver = await startBackend();
const routes = (await routesOf(server)).filter(({ needsKey }) => needsKey);

/** One of everything, named by the word and holding its secret, which no request of the walk carries. */
async function furnish(owner: Client, word: string) {
  const secret = `${word}private`;
  const put = (path: string, config: unknown) => owner.ok('PUT', `/v1/admin/${path}`, config);
  await put(`files/${word}`, secret);
  await put(`models/${word}`, { ...model.config, title: secret });
  await put(`tools/${word}`, { ...project.tools.orders, title: secret });
  await put(`hooks/${word}`, { on: 'conversation.started', url: `${receiver.url}/${secret}` });
  await put(`speech/${word}`, { base_url: backend.url, model: secret, voice: 'any' });
  await put(`agents/${word}`, { model: word, prompt: secret, tools: [word], voice: { stt: word, tts: word } });
  await put(`trunks/${word}`, { host: new URL(backend.url).host, user: secret, allowed_prefixes: ['+7'] });
  const not_before = new Date(Date.now() + 86_400_000).toISOString();
  const call = await owner.ok('POST', '/v1/calls', {
    agent: word,
    to: '+79161234567',
    call_parameters: { secret },
    not_before,
  });
  const user = await owner.ok('POST', '/v1/admin/users', { login: secret, role: 'editor', password });
  const key = await owner.ok('POST', '/v1/admin/keys', { type: 'secret', name: secret });
  const talk = await server.as(key.key).talkTo(word, { customer_id: word, call_parameters: { secret } });
  model.script(calls(['cancel', { id: secret }]));
  const { approval } = await talk.say(secret);
  const delivered = async () => (await owner.ok('GET', '/v1/admin/deliveries')).deliveries[0];
  await until(async () => (await delivered())?.status === 'delivered');
  const ids = { user: user.id, key: key.id, delivery: (await delivered()).id, approval: approval.id, version: '1' };
  return {
    word,
    secret,
    owner,
    talk,
    key,
    values: { ...ids, call: call.id, conversation: talk.started.id, other: word },
  };
}
type Furnished = Awaited<ReturnType<typeof furnish>>;

const networks = ['127.0.0.1'];
const home = await furnish(await newUser(server, 'owner'), 'alpha');
const acme = await furnish(await newWorkspace(server, 'acme', { networks }), 'bravo');
const zenit = await furnish(await newWorkspace(server, 'zenit', { networks }), 'charlie');

/** What the workspace's owner reads on each route that does not count by the clock. */
async function everythingOf({ owner, values }: Furnished): Promise<string[]> {
  const reads = routes.filter(({ name }) => name.startsWith('GET ') && !/metrics|workspaces|statistics/.test(name));
  const texts = await Promise.all(
    reads.map(async (route) => `${route.name} ${(await visit(owner, route, values)).text}`),
  );
  // This very reading adds an export to the audit trail.
  return texts.map((text) => text.replace(/{"seq":[^{]*"conversations.exported".*?}},/g, ''));
}

async function assertCannotReach(client: Client, other: Furnished) {
  const before = await everythingOf(other);
  assert.ok(before.filter((text) => text.includes(other.secret)).length > 10);
  const wrong: string[] = [];
  for (const route of routes.filter(({ name }) => !/ \/v1\/session/.test(name))) {
    const { status, text } = await visit(client, route, other.values, route.body);
    const namesOne = /{(conversation|user|key|delivery|call)}|^GET .*{name}$/.test(route.name);
    if (text.includes(other.secret) || text.includes(other.values.conversation + '","') || status === 500)
      wrong.push(`${route.name}: ${status} ${text}`);
    if (namesOne && status < 400) wrong.push(`${route.name}: ${status}`);
  }
  assert.deepEqual(wrong, []);
  assert.deepEqual(await everythingOf(other), before);
}

test("no route shows or changes another workspace's anything", async () => {
  await assertCannotReach(acme.owner, home);
  await assertCannotReach(acme.owner, zenit);
  await assertCannotReach(server, acme);
  await assertCannotReach(home.talk.client, zenit);
  const ofServer = routes.filter(({ name }) => / \/(v1\/setup|v1\/admin\/workspaces|metrics)/.test(name));
  for (const route of ofServer)
    assert.equal((await visit(acme.owner, route, { other: 'zenit' }, route.body)).status, 403, route.name);
});

test('a search, a filter or an export finds only its own, though the index is shared', async () => {
  const found = async ({ owner }: Furnished, { talk }: Furnished, query: string) => {
    const paths = [`/v1/conversations?${query}`, `/v1/conversations/export?${query}`];
    return Promise.all(paths.map(async (path) => (await owner.request('GET', path)).text.includes(talk.started.id)));
  };
  for (const query of [`q=${acme.secret}`, `q=${acme.talk.started.id}`, 'customer_id=bravo', 'status=active']) {
    await until(async () => (await found(acme, acme, query)).every(Boolean), query);
    for (const other of [home, zenit]) assert.deepEqual(await found(other, acme, query), [false, false], query);
  }
});

test("a call cannot join another workspace's conversation", async () => {
  const before = await acme.talk.events();
  for (const { talk } of [home, zenit]) {
    const call = await startCall(new Conversation(talk.client, acme.talk.started));
    assert.match(JSON.stringify(call.received), /not_found/);
  }
  assert.deepEqual(await acme.talk.events(), before);
});

test('a key, token, cookie or login is good only where it was made', async () => {
  const markOf = ({ key }: Furnished): string => /~.*|$/.exec(key.key)![0];
  for (const from of [home, acme])
    for (const mark of ['', markOf(acme), markOf(zenit), '~default', '~acme', markOf(acme) + markOf(acme)]) {
      const moved = (credential: string) => credential.replace(/~.*|$/, mark);
      const wanted = mark === markOf(from) ? 200 : 401;
      assert.equal(await statusOf(server.as(moved(from.key.key)), 'GET', from.talk.path), wanted, mark);
      assert.equal(await statusOf(server.as(moved(from.talk.started.token)), 'GET', from.talk.path), wanted, mark);
      const cookie = moved((from.owner as any).cookie);
      assert.equal(await statusOf(server.as(), 'GET', from.talk.path, undefined, { cookie }), wanted, mark);
    }
  assert.equal(await statusOf(server.as(server.key + markOf(acme)), 'GET', '/v1/admin/agents'), 401);
  for (const workspace of [undefined, 'zenit', 'absent'])
    assert.equal((await trySignIn(server, { workspace, login: acme.secret })).status, 401);
  assert.equal((await signIn(server, { workspace: ' ACME ', login: acme.secret })).session.manages_server, false);
});

test("an agent cannot name another workspace's agent, tool, model or file, nor fire its hooks", async () => {
  const borrowed = [{ handoffs: [{ to: 'alpha', when: 'always' }] }, { tools: ['alpha'] }, { model: 'alpha' }];
  for (const fields of borrowed)
    assert.equal(
      await statusOf(acme.owner, 'PUT', '/v1/admin/agents/x', { model: 'bravo', prompt: 'x', ...fields }),
      400,
    );
  assert.equal(await statusOf(acme.owner, 'PUT', '/v1/admin/models/x', { ...model.config, ca_file: 'alpha' }), 400);
  assert.equal(await statusOf(acme.talk.client, 'POST', '/v1/conversations', { agent: 'alpha' }), 404);
  const fired = receiver.requests.map(({ url, body }) => `${url} ${JSON.parse(body).data.agent}`);
  assert.deepEqual(new Set(fired), new Set([home, acme, zenit].map(({ secret, word }) => `/${secret} ${word}`)));
});

test('a sign-in link works in its own workspace, and not in one that has the same tool', async () => {
  const provider = await startBackend(() => ({ access_token: 'a-token-of-acme', token_type: 'Bearer' }));
  const auth = {
    type: 'oauth',
    client_id: 'x',
    authorization_url: `${provider.url}/a`,
    token_url: `${provider.url}/t`,
  };
  const connection = '/v1/admin/tools/crm/connection';
  for (const { owner } of [home, acme]) await owner.ok('PUT', '/v1/admin/tools/crm', { ...project.tools.orders, auth });
  const { url } = await acme.owner.ok('POST', connection, {});
  assert.notEqual((await fetch(url.replace(/~.*/, ''), { redirect: 'manual' })).status, 302);
  const state = new URL((await fetch(url, { redirect: 'manual' })).headers.get('location')!).searchParams.get('state')!;
  await server.as().ok('GET', `/oauth/callback?${new URLSearchParams({ state, code: 'any' })}`);
  const stateIn = async ({ owner }: Furnished) => (await owner.ok('GET', connection)).status;
  assert.deepEqual([await stateIn(acme), await stateIn(home)], ['connected', 'not_connected']);
});

test('it reaches only the private networks that it was given', async () => {
  const guest = await newWorkspace(server, 'guest');
  await guest.ok('PUT', '/v1/admin/settings', { allowed_networks: networks });
  const port = Number(new URL(backend.url).port);
  const trials = {
    'tools/http': { config: project.tools.orders, function: 'get_order', arguments: { id: '1' } },
    'tools/mcp': { config: { kind: 'mcp', url: backend.url } },
    'tools/openapi': { config: { kind: 'openapi', spec: `${backend.url}/openapi.json` } },
    'tools/sql': { config: { kind: 'sql', driver: 'postgres', host: '127.0.0.1', port, database: 'a', user: 'a' } },
    'models/main': { config: { base_url: backend.url, model: 'any' } },
    'speech/ears': { config: { api: 'vosk', base_url: backend.url } },
    'hooks/out': { config: { on: 'handoff', url: backend.url } },
  };
  const attempt = async (name: keyof typeof trials) =>
    (await guest.request('POST', `/v1/admin/${name}/test`, trials[name])).text;
  backend.requests.length = 0;
  for (const name of Object.keys(trials)) assert.match(await attempt(name as never), /workspace's networks/, name);
  assert.equal(backend.requests.length, 0);
  const changed = await server.ok('PATCH', '/v1/admin/workspaces/guest', { name: 'Гости', networks: ['127.0.0.0/8'] });
  assert.deepEqual([changed.name, changed.networks], ['Гости', ['127.0.0.0/8']]);
  assert.match(await attempt('tools/http'), /shipped/);
  assert.equal((await guest.ok('GET', '/v1/session')).session.workspace.name, 'Гости');
});

test('a bad workspace is refused, with its field', async () => {
  const owner = { login: 'ivan', password };
  const rows = [
    [{ id: 'acme' }, 409, '/id'],
    [{ id: 'default' }, 409, '/id'],
    [{ id: '../up' }, 400, '/id'],
    [{ id: 'line\n' }, 400, '/id'],
    [{ id: 'new', networks: ['office'] }, 400, '/networks/0'],
    [{ id: 'new', owner: { ...owner, login: 'two words' } }, 400, '/owner/login'],
  ] as const;
  for (const [fields, ...wanted] of rows) {
    const { status, body } = await server.request('POST', '/v1/admin/workspaces', { owner, ...fields });
    assert.deepEqual([status, body.error?.pointer], wanted);
  }
  assert.equal(await statusOf(server, 'DELETE', '/v1/admin/workspaces/default'), 404);
});

test('commands act in a named workspace, also while it is served', async () => {
  const inAcme = ['--data', server.data, '--workspace', 'acme'];
  const folder = writeProject({ models: { main: model.config }, agents: { filed: { model: 'main', prompt: 'x' } } });
  assert.equal((await beseda(['apply', folder, ...inAcme])).status, 0);
  await until(async () => (await statusOf(acme.owner, 'GET', '/v1/admin/agents/filed')) === 200);
  assert.equal(await statusOf(server, 'GET', '/v1/admin/agents/filed'), 404);
  const exported = temporaryFolder();
  await beseda(['export', exported, ...inAcme]);
  assert.deepEqual(filesHolding(exported, acme.secret).sort(), ['beseda.yaml', 'bravo']);
  assert.deepEqual(filesHolding(exported, home.secret), []);
  assert.match((await beseda(['export', temporaryFolder(), ...inAcme.with(3, 'absent')])).stderr, /no workspace/);

  const before = await signIn(server, { workspace: 'acme', login: acme.secret });
  const { stdout } = await beseda(['reset-password', acme.secret, ...inAcme]);
  await until(async () => (await statusOf(before, 'GET', '/v1/conversations')) === 401);
  await signIn(server, { workspace: 'acme', login: acme.secret, password: stdout.trim() });
});

test('SIGTERM lets its turn finish, and it is there after a restart', async () => {
  const reply = gate();
  model.script(async (...step) => (await reply.opened, says('Done.')(...step)));
  const talk = await zenit.talk.client.talkTo('charlie');
  const answer = talk.say('Hi');
  await until(() => model.requests.length);
  const restarting = server.restart();
  await until(() => server.log.includes('stopping'));
  reply.open();
  assert.equal((await answer).messages[0].text, 'Done.');
  await restarting;
  assert.equal((await talk.asGuest.read()).messages.length, 2);
});

test('removing one ends its streams and turns, and erases it; a new one of that name starts empty', async () => {
  const stream = await zenit.talk.asGuest.follow();
  await Promise.all(
    Array.from({ length: 120 }, () => zenit.talk.client.talkTo('charlie', { customer_id: zenit.secret })),
  );
  model.script(() => {});
  const unanswered = (await zenit.talk.client.talkTo('charlie')).attempt('Hi').catch(() => {});
  await until(() => model.requests.length);
  const folders = () => readdirSync(join(server.data, 'workspaces')).filter((name) => name.startsWith('zenit'));
  const traces = () =>
    filesHolding(server.data, zenit.secret).length + Number(dumpStore(server.data).includes(zenit.secret));
  assert.ok(existsSync(join(server.data, 'workspaces', folders()[0]!)) && traces());
  await server.ok('DELETE', '/v1/admin/workspaces/zenit');
  await Promise.all([unanswered, stream.readUntil().catch(() => {})]);
  await until(() => !folders().length && !traces());

  const again = await newWorkspace(server, 'zenit');
  assert.deepEqual((await again.ok('GET', '/v1/admin/agents')).items, []);
  for (const client of [zenit.owner, zenit.talk.client, zenit.talk.asGuest.client])
    assert.equal(await statusOf(client, 'GET', zenit.talk.path), 401);
  await acme.talk.read();
  const { entries } = await server.ok('GET', '/v1/admin/audit?target=workspaces/zenit');
  assert.deepEqual(
    entries.map(({ action }: any) => action),
    ['workspace.created', 'workspace.removed', 'workspace.created'],
  );
});

test('a server carries 500 workspaces, and refuses one more', async () => {
  const crowded = await startServer();
  const rows = Array.from({ length: 499 }, (_, index) => `('w${index}-0', 0, 'w${index}', 'W', '[]', 0)`);
  storeSql(crowded.data, `INSERT INTO workspaces (id, revision, handle, name, networks, created_at) VALUES ${rows}`);
  await (await newWorkspace(crowded, 'last')).ok('GET', '/v1/conversations');
  const refused = await crowded.request('POST', '/v1/admin/workspaces', {
    id: 'more',
    owner: { login: 'a', password },
  });
  assert.deepEqual([refused.status, refused.body.error.message], [409, 'a server may have 500 workspaces']);
});

// Any request may go to any node.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, test, type TestContext } from 'node:test';
import { password, signIn } from '../accounts/support.ts';
import { callOn, clientSecret, startApi, startProvider } from '../auth/provider.ts';
import { bot, texts } from '../scenario/support.ts';
import { storePassword } from '../sql/servers.ts';
import { startBackend } from '../support/backend.ts';
import { temporaryFolder } from '../support/cleanup.ts';
import { beseda, writeProject } from '../support/cli.ts';
import type { Conversation } from '../support/client.ts';
import { calls, says, sendDelta, startModel, type Step } from '../support/model.ts';
import type { Server } from '../support/server.ts';
import { psql } from '../support/store.ts';
import { gate, sleep, until } from '../support/wait.ts';
import { on, startNodes, startPostgres, storeEnv, whilePaused } from './support.ts';

const [postgres, model, backend] = await Promise.all([startPostgres(), startModel(), startBackend()]);
const url = postgres.newStore();
const write = { description: 'Writes.', method: 'POST', url: `${backend.url}/write`, parameters: { type: 'object' } };
const project = {
  models: { main: model.config },
  tools: { shop: { kind: 'http', functions: { book: write, cancel: { ...write, confirm: 'Cancel?' } } } },
  agents: { shop: { model: 'main', prompt: 'Help.', tools: ['shop'] } },
  scenarios: { reminder: { path: 'bot/' } },
};
const files = bot(
  'bot',
  `
    state: Wait
        q!: wait
        script: $reactions.timeout({interval: 2, targetState: '/Remind'})
    state: Remind
        a: Still there?
`,
);
const folder = writeProject(project, files);
const [a, b, c] = (await startNodes(3, url, { folder })) as [Server, Server, Server];

beforeEach(() => {
  backend.requests.length = 0;
  backend.handler = () => ({});
  model.script();
});

function held(step: Step) {
  const { opened, open } = gate();
  return { open, step: (async (...request) => opened.then(() => step(...request))) as Step };
}
const isWaitedFor = (talk: Conversation) =>
  until(() => psql(url, `SELECT is_watched FROM conversations WHERE id = '${talk.started.id}'`) === '1');
const transcript = async (talk: Conversation) => texts(await talk.read());

test('a change, a key and its revocation are in effect on every node once they are answered', async () => {
  for (const [here, there] of [
    [a, b],
    [b, c],
    [c, a],
  ] as const) {
    const greeting = `Hello from ${here.pid}`;
    await here.ok('PUT', '/v1/admin/agents/greeter', { model: 'main', prompt: 'Greet.', greeting });
    const { id, key } = await here.ok('POST', '/v1/admin/keys', { type: 'secret' });
    const { started } = await there.as(key).talkTo('greeter');
    assert.deepEqual(texts(started), [greeting]);
    await here.as(started.token).ok('GET', `/v1/conversations/${started.id}`);
    await here.ok('DELETE', `/v1/admin/keys/${id}`);
    assert.equal((await there.as(key).request('GET', '/v1/conversations')).status, 401);
  }
  const applied = writeProject({ agents: { applied: { model: 'main', prompt: 'Hi.' } } });
  const { stdout, stderr } = await beseda(['apply', applied, '--data', temporaryFolder()], { env: storeEnv(url) });
  assert.match(stdout, /1 changed/, stderr);
  await Promise.all([a, b, c].map((node) => node.talkTo('applied')));
});

test('a workspace that one node adds or removes is so on every node', async () => {
  await a.ok('POST', '/v1/admin/workspaces', { id: 'acme', owner: { login: 'first', password } });
  const owner = await signIn(b, { workspace: 'acme', login: 'first' });
  const { key } = await owner.ok('POST', '/v1/admin/keys', { type: 'secret' });
  assert.deepEqual((await c.as(key).ok('GET', '/v1/conversations')).conversations, []);
  await b.ok('DELETE', '/v1/admin/workspaces/acme');
  assert.equal((await c.as(key).request('GET', '/v1/conversations')).status, 401);
});

test('changes made on all nodes at once are all kept', async () => {
  const put = (node: Server) => node.ok('PUT', '/v1/admin/agents/raced', { model: 'main', prompt: `${node.pid}` });
  await Promise.all([a, b, c].map(put));
  assert.equal(psql(url, "SELECT COUNT(*) FROM resource_versions WHERE name = 'raced'"), '3');
});

test('a file that one node took is used by the others, and by one that joins later', async () => {
  const bytes = randomBytes(700_000);
  const { digest } = await a.ok('PUT', '/v1/admin/files/noise.bin', bytes);
  await a.ok('PUT', '/v1/admin/files/stock.csv', 'item,count\nчайник,7\n');
  await b.ok('PUT', '/v1/admin/tools/stock', { kind: 'duckdb', file: 'stock.csv' });
  const spec = { openapi: '3.0.0', paths: { '/ping': { get: { operationId: 'ping' } } } };
  backend.handler = () => spec;
  await b.ok('PUT', '/v1/admin/tools/api', { kind: 'openapi', spec: `${backend.url}/spec`, base_url: backend.url });
  backend.handler = () => ({ pong: true });
  const [late] = (await startNodes(1, url)) as [Server];
  const query = { function: 'query_stock', arguments: { sql: 'SELECT * FROM stock' } };
  assert.deepEqual((await late.ok('POST', '/v1/admin/tools/stock/test', query)).result.rows, [['чайник', 7]]);
  assert.deepEqual((await callOn(late, 'api', 'ping')).result, { pong: true });
  assert.ok(readFileSync(join(late.data, 'files', digest)).equals(bytes));
  await late.stop();
});

test("a message waits for another node's turn, and a repeated one gets that turn's answer", async () => {
  const talk = await a.talkTo('shop');
  const first = held(says('One'));
  model.script(first.step, says('Two'));
  const key = { 'idempotency-key': 'first' };
  const answers = [talk.say('1', key)];
  await until(async () => (await transcript(talk)).length);
  answers.push(on(b, talk).say('2'), on(c, talk).say('1', key));
  await isWaitedFor(talk);
  first.open();
  assert.deepEqual((await Promise.all(answers)).map(texts), [['One'], ['Two'], ['One']]);
  assert.deepEqual(await transcript(talk), ['1', 'One', '2', 'Two']);
});

test('messages that reach all nodes at once are each stored once, and answered in whole turns', async () => {
  model.otherwise = (response, body, request) => {
    const { role, content } = body.messages.at(-1);
    return (role === 'user' ? calls(['book', { content }]) : says('Done'))(response, body, request);
  };
  const talk = await a.talkTo('shop');
  const sent = Array.from({ length: 12 }, (_, index) => `m${index}`);
  await Promise.all(sent.map((text, index) => on([a, b, c][index % 3]!, talk).say(text)));
  model.otherwise = says('OK');
  const order = backend.requests.map(({ body }) => JSON.parse(body).content);
  const said: string[] = await transcript(talk);
  assert.deepEqual([said.filter((text) => text !== 'Done').toSorted(), said.at(-1)], [sent.toSorted(), 'Done']);
  assert.deepEqual(
    order,
    said.filter((_, index) => said[index + 1] === 'Done'),
  );
});

test('a takeover on one node stops a model that hangs on another', async () => {
  model.script(() => new Promise(() => {}));
  const talk = await a.talkTo('shop');
  const first = talk.say('Hello?');
  await until(() => model.requests.length);
  assert.equal((await b.ok('POST', `${talk.path}/takeover`)).operator, 'active');
  assert.deepEqual(texts(await first), []);
});

test('a yes that was sent to another node before the question approves nothing', async () => {
  const talk = await a.talkTo('shop');
  const asking = held(calls(['cancel']));
  model.script(asking.step);
  const asked = talk.say('Cancel it');
  await until(async () => (await transcript(talk)).length);
  const early = on(b, talk).say('yes');
  await isWaitedFor(talk);
  asking.open();
  await Promise.all([asked, early]);
  assert.deepEqual(backend.requests, []);
  model.script(calls(['cancel']));
  await talk.say('Cancel it');
  await on(b, talk).say('yes');
  assert.equal(backend.requests.length, 1);
});

test('a follower gets every event once and in order, wherever the turns run, until the end or the erasure', async () => {
  const talk = await a.talkTo('shop');
  const stream = await on(b, talk).follow();
  for (const node of [a, b, c, a, b]) await on(node, talk).say('Hi');
  await on(c, talk).say('Last');
  await until(async () => (await stream.readUntil('message')).at(-1)!.data.text === 'Last');
  await a.ok('POST', `${talk.path}/end`);
  const stored = (await stream.readUntil()).filter(({ id }) => id).map(({ data }) => data);
  assert.deepEqual(stored, await talk.events());

  const erased = await a.talkTo('shop');
  const orphan = await on(b, erased).follow();
  await c.ok('DELETE', erased.path);
  assert.ok((await orphan.readUntil()).every(({ event }) => event !== 'error'));
});

test("an end interrupts another node's turn", async () => {
  const talk = await a.talkTo('shop');
  model.script((response) => sendDelta(response, { content: 'Well' }));
  const stream = await talk.stream('Hi');
  assert.equal((await b.ok('POST', `${talk.path}/end`, { reason: 'had enough' })).end_reason, 'had enough');
  assert.equal((await stream.readUntil()).at(-1)!.data.status, 'ended');
});

test("a killed node's turn, hooks and timer are taken over, and no write is repeated", async () => {
  await a.ok('PUT', '/v1/admin/hooks/post', { on: 'conversation.ended', url: `${backend.url}/hook` });
  await a.ok('PUT', '/v1/admin/hooks/call', { on: 'conversation.ended', call: 'book', with: { by: 'hook' } });
  const [talk, ended, timed] = [await a.talkTo('shop'), await a.talkTo('shop'), await a.talkTo('reminder')];
  backend.handler = () => undefined;
  model.script(calls(['book', { by: 'turn' }]));
  const lost = talk.attempt('Book').catch(() => {});
  await a.ok('POST', `${ended.path}/end`);
  await until(() => backend.requests.length === 3);
  backend.handler = () => ({});
  const stream = await on(b, talk).follow();
  await timed.say('wait');
  await Promise.all([a.stop('SIGKILL'), lost]);

  assert.equal((await stream.readUntil('tool.finished')).at(-1)!.data.error.code, 'outcome_unknown');
  await stream.close();
  await on(c, talk).say('And?');
  await until(async () => {
    const { deliveries } = await b.ok('GET', '/v1/admin/deliveries');
    return (
      String(deliveries.map(({ hook, status }: any) => `${hook} ${status}`).sort()) === 'call unknown,post delivered'
    );
  });
  assert.deepEqual(backend.requests.map((request) => request.url).sort(), ['/hook', '/hook', '/write', '/write']);
  await until(async () => (await transcript(on(b, timed))).length > 1);
  await a.start();
  assert.deepEqual(await transcript(timed), ['wait', 'Still there?']);
  for (const name of ['post', 'call']) await a.ok('DELETE', `/v1/admin/hooks/${name}`);
});

test('a node that was paused past its lease is fenced off, and then serves again', async () => {
  const [sleeper] = (await startNodes(1, url, { args: ['--lease', '2s'] })) as [Server];
  const talk = await sleeper.talkTo('shop');
  const stale = held(calls(['book']));
  model.script(stale.step);
  // A turn that loses its first commit to another node's recovery begins again, and so asks the model again.
  model.otherwise = says('From the other node');
  const fenced = talk.attempt('Book');
  await until(async () => model.requests.length && (await transcript(talk)).length);
  await whilePaused(sleeper, async () => {
    stale.open();
    await on(b, talk).say('Hello?');
    await b.ok('PUT', '/v1/admin/agents/missed', { model: 'main', prompt: 'Hi.' });
  });
  model.otherwise = says('OK');
  assert.equal((await fenced).body.error.code, 'interrupted');
  assert.deepEqual(backend.requests, []);
  await talk.say('Again');
  assert.deepEqual(await transcript(talk), ['Book', 'Hello?', 'From the other node', 'Again', 'OK']);
  await until(async () => (await sleeper.request('GET', '/v1/admin/agents/missed')).status === 200);
  await sleeper.stop();
});

test('a message does not wait for a turn that the store will not let its node close', async () => {
  const talk = await a.talkTo('shop');
  psql(url, "ALTER TABLE events ADD CONSTRAINT full_disk CHECK (type <> 'turn.done') NOT VALID");
  const statuses = [(await talk.attempt('1')).status, (await on(b, talk).attempt('2')).status];
  psql(url, 'ALTER TABLE events DROP CONSTRAINT full_disk');
  assert.deepEqual(statuses, [503, 503]);
  assert.deepEqual(texts(await on(b, talk).say('3')), ['OK']);
});

/** Changes PostgreSQL's settings until the test ends. */
async function configure(t: TestContext, settings: Record<string, string>) {
  const alter = async (changes: string[]) => {
    for (const change of changes) await postgres.database.sql(`ALTER SYSTEM ${change}`);
    await postgres.database.sql('SELECT pg_reload_conf()');
  };
  t.after(() => alter(Object.keys(settings).map((name) => `RESET ${name}`)));
  await alter(Object.entries(settings).map(([name, value]) => `SET ${name} = ${value}`));
}

test('a hook is sent although the answer to its commit was lost', async (t) => {
  // A commit that waits for a standby is already kept.
  await configure(t, { synchronous_commit: 'local', synchronous_standby_names: 'absent' });
  const store = postgres.newStore();
  const hooks = { post: { on: 'conversation.ended', url: backend.url } };
  const [node] = (await startNodes(1, store, { project: { ...project, hooks }, files })) as [Server];
  psql(
    store,
    `CREATE FUNCTION hang() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
       SET LOCAL synchronous_commit = on; RETURN NULL;
     END $$;
     CREATE TRIGGER hanging AFTER INSERT ON deliveries FOR EACH ROW EXECUTE FUNCTION hang()`,
  );
  const ending = node.request('POST', `${(await node.talkTo('shop')).path}/end`);
  const hangUp = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'";
  await until(() => psql(store, hangUp));
  assert.equal((await ending).status, 503);
  await until(() => backend.requests.length);
  await node.stop();
});

test('a commit that PostgreSQL finishes as it is told to hang up is not run again', async (t) => {
  const store = postgres.newStore();
  const [node] = (await startNodes(1, store, { folder })) as [Server];
  const talk = await node.talkTo('shop');
  // A commit cannot be interrupted while it waits out commit_delay, which needs fsync.
  await configure(t, { fsync: 'on' });
  await postgres.database.sql('GRANT SET ON PARAMETER commit_delay TO beseda');
  psql(
    store,
    `CREATE FUNCTION delay_commit() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
       SET commit_delay = 100000; SET commit_siblings = 0; PERFORM pg_advisory_lock_shared(7); RETURN NULL;
     END $$;
     CREATE TRIGGER delayed AFTER INSERT ON events FOR EACH ROW EXECUTE FUNCTION delay_commit()`,
  );
  const hangUp = `SELECT pg_terminate_backend(pid) FROM pg_stat_activity JOIN pg_locks USING (pid)
    WHERE locktype = 'advisory' AND objid = 7 AND state = 'active' AND query = 'COMMIT'
    AND clock_timestamp() - query_start > '20ms'`;
  const cutter = spawn('psql', ['-XqAt', store], { stdio: ['pipe', 'pipe', 'inherit'] });
  let hasCut = false;
  cutter.stdout.on('data', (rows) => (hasCut ||= String(rows).includes('t')));
  cutter.stdin.end(`${hangUp} \\watch 0.01\n`);
  const said: string[] = [];
  try {
    await until(async () => {
      said.push(`Message ${said.length}`, 'OK');
      await talk.say(said.at(-2)!);
      return hasCut;
    });
  } finally {
    cutter.kill();
  }
  assert.deepEqual(await transcript(talk), said);
  await node.stop();
});

test('a list does not silently leave out a conversation that another node is writing', async () => {
  const { id } = (await a.talkTo('shop')).started;
  const writer = spawn('psql', ['-XqAt', url], { stdio: ['pipe', 'pipe', 'inherit'] });
  writer.stdin.write(`BEGIN; SELECT 1 FROM conversations WHERE id = '${id}' FOR UPDATE;\n`);
  await once(writer.stdout, 'data');
  const listed = b.ok('GET', `/v1/conversations?q=${id}`);
  await Promise.race([listed, sleep(500)]);
  writer.stdin.end();
  const { conversations, indexing } = await listed;
  assert.ok(indexing || conversations.length === 1);
});

test('a node that slept through a rotation of the master key serves nothing under the old one', async () => {
  const store = postgres.newStore();
  const [sleeper] = (await startNodes(1, store, { folder, args: ['--lease', '2s'] })) as [Server];
  const talk = await sleeper.talkTo('shop');
  const env = { ...storeEnv(store), BESEDA_NEW_MASTER_KEY: 'the-next-master-key-of-all-the-nodes' };
  await whilePaused(sleeper, () =>
    until(async () => !(await beseda(['rotate-key', '--data', temporaryFolder()], { env })).status),
  );
  const refused = await sleeper.request('PUT', '/v1/admin/models/late', { ...model.config, api_key: 'a-secret' });
  assert.match(refused.body.error.message, /master key has changed/);
  assert.equal((await talk.attempt('Hello?')).status, 503);
  await until(async () => (await sleeper.request('GET', '/healthz')).status === 503);
  await sleeper.stop();
});

test('after SIGTERM a node finishes its turn, and the next one runs elsewhere', async () => {
  const talk = await a.talkTo('shop');
  const last = held(says('Finished'));
  model.script(last.step);
  const answers = [talk.say('1')];
  await until(async () => (await transcript(talk)).length);
  const stopped = a.stop();
  answers.push(on(b, talk).say('2'));
  await Promise.all([isWaitedFor(talk), until(() => a.log.includes('stopping'))]);
  last.open();
  assert.deepEqual((await Promise.all(answers)).map(texts), [['Finished'], ['OK']]);
  await stopped;
  await a.start();
});

test('a refresh token is spent once, however many nodes need a new one', async () => {
  const provider = await startProvider();
  const api = await startApi(provider);
  const client = { token_url: provider.endpoints.token_url, client_id: 'basic', client_secret: clientSecret };
  await a.ok('PUT', '/v1/admin/tools/crm', {
    ...api.tool({ ...client, refresh_token: await provider.issueRefreshToken('anna') }),
    prefix: 'crm',
  });
  for (let round = 1; round <= 3; round++) {
    const results = await Promise.all([a, b, c, a, b, c].map((node) => callOn(node, 'crm', 'crm_me')));
    assert.deepEqual(
      new Set(results.map((outcome) => outcome.result?.who ?? outcome.error.message)),
      new Set(['anna']),
    );
    assert.equal(provider.exchanges.length, round);
    await provider.revokeAccessTokens();
  }
});

test('a node with another master key, or a faulty URL, is refused without showing the password', async () => {
  const serve = ['serve', '--listen', '127.0.0.1:0', '--data', temporaryFolder()];
  for (const [env, expected] of [
    [{ BESEDA_STORE: url }, /master key.*BESEDA_MASTER_KEY/],
    [{ BESEDA_STORE: url, BESEDA_MASTER_KEY: 'another-key-of-32-characters-or-more' }, /master key.*not the one/],
    [storeEnv(url.replace('postgres:', 'mysql:')), /must be a URL like postgres:/],
    [storeEnv(url.replace(storePassword, `${storePassword}2`)), /password authentication failed/],
  ] as const) {
    const { status, stderr } = await beseda(serve, { env });
    assert.equal(status, 1);
    assert.match(stderr, expected);
    assert.ok(!stderr.includes(storePassword));
  }
});

test('a backend that identifies the user at another node, during its own call, is answered', async () => {
  const talk = await a.talkTo('shop');
  const statuses: number[] = [];
  backend.handler = async () => {
    for (const customer_id of ['vera', 'gleb'])
      statuses.push((await b.request('POST', `${talk.path}/identify`, { customer_id })).status);
    return { booked: true };
  };
  model.script(calls(['book']));
  await talk.say('Book it');
  assert.deepEqual(
    [statuses, model.results, (await on(c, talk).read()).customer_id],
    [[200, 409], [{ booked: true }], 'vera'],
  );
});

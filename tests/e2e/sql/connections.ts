// Testing and saving a tool, TLS, cancelling and recovery, on any database.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { type AddressInfo, connect as connectTo, createServer } from 'node:net';
import { test } from 'node:test';
import { selfSignedCertificate } from '../support/backend.ts';
import { beseda, callTool, writeProject } from '../support/cli.ts';
import { temporaryFolder } from '../support/cleanup.ts';
import { calls } from '../support/model.ts';
import { startServer } from '../support/server.ts';
import { until } from '../support/wait.ts';
import { freePort } from './servers.ts';
import type { Dialect, Fixture } from './support.ts';

const count = { description: 'Counts.', sql: 'SELECT count(*) FROM orders' };
const typo = { description: 'Fails.', sql: 'SELECT statsu FROM orders' };

/** A port that takes connections and says nothing. */
async function silentPort() {
  const listener = createServer((socket) => socket.on('error', () => {}).resume() && port.connections++).unref();
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  const port = { number: (listener.address() as AddressInfo).port, connections: 0 };
  return port;
}

export function testSetUp({ database, server, certificate, save, test: post }: Fixture): void {
  const connect = (fields: object) => post({ config: { ...database.tool, ...fields } }, 'unsaved');

  test('a connection is tested before anything is saved, with advice on a role that can write', async () => {
    const { result } = await connect({ access: 'personal' });
    assert.match(result.server, new RegExp(`^${database.product} \\d`));
    assert.deepEqual([result.tls, result.can_write], [false, true]);
    assert.match(result.advice[0], /SELECT-only role/);
    const reader = await connect({ user: 'reader', host: 'localhost', functions: { count } });
    assert.deepEqual([reader.result.can_write, reader.result.advice, reader.functions.length], [false, [], 1]);
    assert.equal((await server.request('GET', '/v1/admin/tools/unsaved')).status, 404);
  });

  test('a failed test names the cause', async () => {
    const causes: [object, RegExp][] = [
      [{ password: 'wrong' }, /password authentication failed|Access denied for user 'boss'/],
      [{ password: undefined }, /no password supplied|using password: NO/],
      [{ database: 'shpo' }, /"shpo" does not exist|Unknown database 'shpo'/],
      [{ port: await freePort() }, /port \d+: Connection refused/],
      [{ port: (await silentPort()).number, timeout: '1s' }, /no answer in time|timed out/],
      [{ functions: { count, typo } }, /statsu/],
    ];
    for (const [fields, cause] of causes) {
      const { ok, error, text } = await connect(fields);
      assert.equal(ok, false, text);
      assert.match(error.message, cause);
    }
  });

  test('TLS verifies the authority and the name', async () => {
    await server.ok('PUT', '/v1/admin/files/ca.pem', certificate.cert);
    await server.ok('PUT', '/v1/admin/files/other.pem', selfSignedCertificate().cert);
    assert.equal((await connect({ ca_file: 'ca.pem', host: 'localhost' })).result.tls, true);
    // 127.1 reaches this machine but does not look like it, and so gets the default of a remote host.
    const unknownAuthority = [
      { host: '127.1' },
      { host: 'localhost', tls: 'verify' },
      { host: 'localhost', ca_file: 'other.pem' },
    ];
    for (const fields of [...unknownAuthority, { host: '127.0.0.1', ca_file: 'ca.pem' }])
      assert.match((await connect(fields)).error?.message ?? JSON.stringify(fields), /certificate.*ca_file/);
    const { result } = await connect({ tls: 'unverified', user: 'reader' });
    assert.equal(result.tls, true);
    assert.match(result.advice[0], /not checked/);
    assert.equal((await connect({ host: '127.1', tls: 'off' })).result.tls, false);
  });

  test('saving prepares each query, by the API and by apply', async () => {
    const faults: [string, RegExp][] = [
      [typo.sql, /statsu/],
      ['SELEC 1', /syntax/],
      ['SELECT * FROM ordres', /ordres/],
      ['SELECT id FROM orders WHERE id = @id', /@id is not declared/],
      ['DELETE FROM orders', /read.only/i],
    ];
    for (const [sql, cause] of faults) {
      const config = { ...database.tool, functions: { count, bad: { sql } } };
      const { status, body } = await server.request('PUT', '/v1/admin/tools/faulty', config);
      assert.deepEqual([status, body.error?.pointer], [400, '/functions/bad/sql'], sql);
      assert.match(body.error.message, cause);
    }
    assert.equal((await server.request('GET', '/v1/admin/tools/faulty')).status, 404);
    const folder = writeProject({ tools: { db: { ...database.tool, functions: { typo } } } });
    const { status, stdout, stderr } = await beseda(['apply', folder, '--data', temporaryFolder()]);
    assert.equal(status, 1);
    assert.match(stdout + stderr, /beseda.yaml:\d+.*statsu/);
  });

  test('a stored password goes to no other port or driver, not even to check a query', async () => {
    await save('tied', { functions: { count } });
    const elsewhere = await silentPort();
    const kept = { ...database.tool, password: { stored: true }, functions: { count } };
    const driver = database.tool.driver === 'mysql' ? 'postgres' : 'mysql';
    for (const change of [{ port: elsewhere.number }, { host: 'localhost' }, { driver }]) {
      const { body } = await server.request('PUT', '/v1/admin/tools/tied', { ...kept, ...change });
      assert.match(body.error.message, /enter it again/);
      assert.match((await post({ config: { ...kept, ...change } }, 'tied')).error.message, /enter it again/);
    }
    assert.equal(elsewhere.connections, 0);
    assert.equal((await post({ config: { ...kept, max_rows: 5 } }, 'tied')).ok, true);
  });

  test('check and tools list do not connect', async () => {
    const port = await silentPort();
    const folder = writeProject({ tools: { db: { ...database.tool, port: port.number, functions: { typo } } } });
    assert.equal((await beseda(['check', folder])).status, 0);
    assert.equal(JSON.parse((await beseda(['tools', 'list', folder, '--json'])).stdout)[0].name, 'typo');
    assert.equal(port.connections, 0);
  });

  test("tools list does without a secret's variable, but not without another", async () => {
    const unset = { env: 'NO_SUCH_VARIABLE' };
    const project = (fields: object) =>
      writeProject({ tools: { db: { ...database.tool, ...fields, functions: { count } } } });
    const folder = project({ password: unset });
    const { status, stdout, stderr } = await beseda(['tools', 'list', folder, '--json']);
    assert.deepEqual([status, JSON.parse(stdout)[0].name], [0, 'count']);
    assert.match(stderr, /warning: .*NO_SUCH_VARIABLE is not set/);
    assert.match((await callTool(folder, 'count')).error.message, /NO_SUCH_VARIABLE is not set/);
    assert.equal((await beseda(['tools', 'list', project({ user: unset })])).status, 1);
  });

  test("the server's own environment lends no password", async () => {
    const folder = writeProject({ tools: { db: { ...database.tool, password: undefined, functions: { count } } } });
    const env = { PGPASSWORD: String(database.tool.password), MYSQL_PWD: String(database.tool.password) };
    assert.match(
      (await beseda(['tools', 'call', folder, 'count'], { env })).stdout,
      /no password supplied|password: NO/,
    );
  });
}

export function testRunning({ database, server, model, save, call }: Fixture, dialect: Dialect): void {
  const slow = { description: 'Waits.', sql: `SELECT ${dialect.sleep}` };
  const id = { sql: `SELECT ${dialect.connectionId}` };
  const sleepers = (wanted: number) => until(async () => Number(await database.sql(dialect.countSleeping)) === wanted);

  test('a connection is used again, also after an error', async () => {
    const fails = { sql: 'SELECT (SELECT d FROM digits WHERE d >= orders.id) FROM orders' };
    await save('pooled', { functions: { id, fails } });
    const first = (await call('pooled', 'id')).result;
    assert.equal((await call('pooled', 'fails')).error.code, 'tool_failed');
    assert.deepEqual((await call('pooled', 'id')).result, first);
  });

  test('a time-out stops the query on the server, from the command line too', async () => {
    const folder = writeProject({ tools: { db: { ...database.tool, timeout: '3s', functions: { slow } } } });
    assert.equal((await callTool(folder, 'slow')).error.code, 'timeout');
    await sleepers(0);
  });

  test('the server ends the query by itself if Beseda dies', async () => {
    const doomed = await startServer({
      project: { tools: { db: { ...database.tool, timeout: '3s', functions: { slow } } } },
    });
    const reply = doomed.send('POST', '/v1/admin/tools/db/test', { function: 'slow' }).catch(() => {});
    await sleepers(1);
    await doomed.stop('SIGKILL');
    await Promise.all([reply, sleepers(0)]);
  });

  for (const tls of ['off', 'unverified'])
    test(`slow queries hold up nothing else, and ending the talk cancels them (tls: ${tls})`, async () => {
      await save('busy', { tls, timeout: '5m', max_connections: 4, functions: { slow, count } });
      await save('other', { functions: { count } });
      await server.ok('PUT', '/v1/admin/agents/busy', { model: 'main', tools: ['busy'] });
      model.script(calls(...Array(6).fill(['slow'])), calls(['count']));
      const waiting = await server.talkTo('busy');
      const reply = waiting.attempt('Wait');
      await sleepers(3);

      await (await server.talkTo('busy')).say('Count');
      assert.deepEqual(model.results[0].rows, [[5]]);
      assert.equal((await call('other', 'count')).ok, true);
      // The queries now outlive their tool.
      await save('busy', { functions: { count } });
      await sleepers(3);
      await server.ok('POST', `${waiting.path}/end`, {});
      await Promise.all([reply, sleepers(0)]);
    });

  test("many callers' slow queries give way to another's, and are run again", async () => {
    const nap = {
      sql: `SELECT @n, ${dialect.sleep.replace('60', '@seconds')}`,
      parameters: { type: 'object', properties: { n: { type: 'integer' }, seconds: { type: 'integer' } } },
    };
    await save('crowded', { timeout: '1m', max_connections: 4, functions: { nap } });
    const finished: number[] = [];
    const run = async (n: number, seconds: number) =>
      finished.push((await call('crowded', 'nap', { n, seconds })).result.rows[0][0]);
    const crowd = [1, 2, 3].map((n) => run(n, 2));
    await sleepers(3);
    await Promise.all([run(0, 0), ...crowd]);
    assert.deepEqual([finished[0], finished.toSorted()], [0, [0, 1, 2, 3]]);
  });

  test('a database that falls silent gives a time-out, and later calls connect again', async () => {
    let isSilent = false;
    const relay = createServer((near) => {
      const far = connectTo(database.port, '127.0.0.1');
      for (const [from, to] of [
        [near, far],
        [far, near],
      ] as const)
        from
          .on('data', (bytes) => isSilent || to.write(bytes))
          .on('error', () => {})
          .on('close', () => to.destroy())
          .unref();
    }).unref();
    await once(relay.listen(0, '127.0.0.1'), 'listening');
    await save('relayed', { port: (relay.address() as AddressInfo).port, timeout: '2s', functions: { count } });
    await until(async () => (await call('relayed', 'count')).ok);
    isSilent = true;
    assert.equal((await call('relayed', 'count')).error.code, 'timeout');
    isSilent = false;
    await until(async () => (await call('relayed', 'count')).ok);
  });

  test('more calls than connections all get their own answers', async () => {
    const echo = { sql: 'SELECT @n', parameters: { type: 'object', properties: { n: { type: 'integer' } } } };
    await save('narrow', { max_connections: 2, functions: { echo } });
    const numbers = [...Array(40).keys()];
    const replies = await Promise.all(numbers.map((n) => call('narrow', 'echo', { n })));
    assert.deepEqual(
      replies.map(({ result }) => result.rows[0][0]),
      numbers,
    );
  });

  test('while the database is down a server starts and saves with advice; afterwards every tool recovers', async () => {
    await save('idle', { functions: { count } });
    await save('used', { functions: { count } });
    for (const name of ['idle', 'used']) assert.equal((await call(name, 'count')).ok, true);
    await database.stop();

    assert.match((await call('used', 'count')).error.message, /cannot connect.*Connection refused/);
    const late = await startServer({ project: { tools: { db: { ...database.tool, functions: { count } } } } });
    assert.match((await late.ok('GET', '/v1/admin/tools')).items[0].advice[0].message, /unchecked: cannot connect/);
    assert.match(late.log, /beseda.yaml:\d+: advice: \/tools\/db: .*unchecked: cannot connect/);

    await database.start();
    for (const name of ['idle', 'used']) assert.deepEqual((await call(name, 'count')).result?.rows, [[5]]);
    assert.equal((await late.ok('POST', '/v1/admin/tools/db/test', { function: 'count' })).ok, true);
  });
}

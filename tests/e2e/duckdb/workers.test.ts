// The processes that run queries: when they start and end, what they hold, and what their failure costs.
import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { test } from 'node:test';
import { calls, says, startModel } from '../support/model.ts';
import { startServer } from '../support/server.ts';
import { until } from '../support/wait.ts';
import { endless, query, readProcess, workersOf } from './support.ts';

const model = await startModel();
const data = { kind: 'duckdb', file: 'data.csv' };
const server = await startServer({
  project: {
    models: { main: model.config },
    tools: {
      data: { ...data, timeout: '2m', max_workers: 3, max_memory_mb: 64 },
      single: { ...data, max_workers: 1 },
      hasty: { ...data, timeout: '1s', max_workers: 1 },
    },
    agents: { shop: { model: 'main', tools: ['data'] } },
  },
  files: { 'data.csv': 'n\n42\n' },
  env: { SHOP_KEY: 'a-secret-of-the-server' },
});
const run = (sql: string) => query(server, 'data', sql);
const assertWorks = async () => assert.deepEqual((await run('FROM data')).result?.rows, [[42]]);
const workerCount = (count: number) => until(() => workersOf(server).length === count, `${count} workers`);

/** Whether it has used the processor for longer than starting takes. */
const isBusy = (pid: number) => Number(readProcess(pid, 'stat').split(' ')[13]) > 100;

/** An idle worker's death costs nothing. */
async function killWorkers(): Promise<void> {
  for (const pid of workersOf(server)) {
    try {
      process.kill(pid, 'SIGKILL');
    } catch {
      // It was on its way out.
    }
  }
  await workerCount(0);
}

test('a worker starts on first use, serves the next query too, and the server never loads DuckDB', async () => {
  await workerCount(0);
  const runAlone = async () => assert.deepEqual((await query(server, 'single', 'FROM data')).result.rows, [[42]]);
  await runAlone();
  const first = workersOf(server);
  await runAlone();
  assert.deepEqual([first.length, workersOf(server)], [1, first]);
  assert.doesNotMatch(readFileSync(`/proc/${server.pid}/maps`, 'utf8'), /libduckdb/);
});

test("a worker has none of the server's environment or files, and every thread is in the sandbox", () => {
  const place = `/proc/${workersOf(server)[0]}`;
  assert.match(readFileSync(`${place}/environ`, 'utf8'), /^LD_LIBRARY_PATH=[^\0]+\0(ASAN_OPTIONS=[^\0]+\0)?$/);
  const open = readdirSync(`${place}/fd`).map((name) => readlinkSync(`${place}/fd/${name}`));
  const files = new Set(open.filter((name) => name.startsWith('/') && name !== '/dev/null'));
  assert.match([...files].join(), /^[^,]+\.duckdb$/);
  assert.equal(new Set(open.filter((name) => name.startsWith('socket:'))).size, 1);
  for (const thread of readdirSync(`${place}/task`))
    assert.match(readFileSync(`${place}/task/${thread}/status`, 'utf8'), /^NoNewPrivs:\t1\nSeccomp:\t2$/m);
});

test('the kernel refuses even the one file that DuckDB would let a query open', async () => {
  const [[path]] = (await run('SELECT path FROM duckdb_databases() WHERE NOT internal')).result.rows;
  const { error, result } = await run(`SELECT octet_length(content) FROM read_blob('${path}')`);
  assert.deepEqual([error, result.rows], [undefined, []]);
});

test('a spare starts beside a slow query, and a crash costs the one call that it interrupts', async () => {
  await killWorkers();
  const doomed = run(endless);
  await workerCount(2);
  const worker = await until(() => workersOf(server).find(isBusy));
  await assertWorks();
  process.kill(worker, 'SIGKILL');
  assert.match((await doomed).error.message, /DuckDB crashed/);
  await assertWorks();
});

test('a query past its time is killed, and the next one runs', async () => {
  await killWorkers();
  assert.equal((await query(server, 'hasty', endless)).error.code, 'timeout');
  await workerCount(0);
  await assertWorks();
});

test('memory is capped, both what DuckDB counts and what it does not', async () => {
  const counted = await run('SELECT count(DISTINCT range::VARCHAR) FROM range(100000000)');
  assert.match(counted.error.message, /Out of Memory/);
  const uncounted = await run(`SELECT length(repeat('x', 1000000000 + range)) FROM range(3)`);
  assert.match(uncounted.error.message, /out of memory|alloc/i);
  await assertWorks();
});

test("one conversation's slow queries never hold up another's, and end with it", async () => {
  await killWorkers();
  model.script(calls(...[1, 2, 3, 4].map((n): [string, object] => ['query_data', { sql: `${endless} -- ${n}` }])));
  const slow = await server.talkTo('shop');
  const pending = slow.attempt('Count everything');
  await until(() => workersOf(server).filter(isBusy).length === 2);

  model.script(calls(['query_data', { sql: 'FROM data' }]), says('42'));
  await (await server.talkTo('shop')).say('What is n?');
  assert.deepEqual(model.results[0].rows, [[42]]);

  await server.ok('POST', `${slow.path}/end`, {});
  await pending;
  await until(() => !workersOf(server).some(isBusy));
});

test("many conversations' slow queries, which fill every worker, give way to another's", async () => {
  await killWorkers();
  const crowd = [];
  for (const n of [1, 2, 3, 4]) {
    model.script(calls(['query_data', { sql: `${endless} -- ${n}` }]));
    const talk = await server.talkTo('shop');
    crowd.push({ talk, pending: talk.attempt('Count everything') });
    await until(async () => (await talk.events('tool.started')).length);
  }
  await workerCount(3);
  await assertWorks();
  for (const { talk, pending } of crowd) {
    assert.deepEqual(await talk.events('tool.finished'), []);
    await server.ok('POST', `${talk.path}/end`, {});
    await pending;
  }
});

test('more queries than workers all get their own answers', async () => {
  const numbers = Array.from({ length: 40 }, (_, n) => n);
  const answers = await Promise.all(numbers.map((n) => run(`SELECT ${n}`)));
  assert.deepEqual(
    answers.map(({ result }) => result.rows[0][0]),
    numbers,
  );
  assert.ok(workersOf(server).length <= 3);
});

test('a busy worker does not outlive a killed server', async () => {
  await killWorkers();
  const pending = run(endless).catch(() => {});
  const worker = await until(() => workersOf(server).find(isBusy));
  await server.stop('SIGKILL');
  await pending;
  await until(() => !existsSync(`/proc/${worker}/fd/0`));
});

// Faults under load. `make faults` runs these at full length.
import assert from 'node:assert/strict';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test, type TestContext } from 'node:test';
import { writeProject } from '../support/cli.ts';
import { Server } from '../support/server.ts';
import { psql } from '../support/store.ts';
import { sleep, until } from '../support/wait.ts';
import { asRoot, mountSmallDisk, startNodes, startPostgres, storeEnv, whilePaused } from './support.ts';
import { pick, startTraffic, type Traffic } from './traffic.ts';

const kills = Number(process.env.KILLS ?? 4);
const rounds = Math.ceil(kills / 40);
const users = 8;
const postgres = await startPostgres();

/** Runs the faults among the users of new nodes, and then the audit. */
async function underLoad(
  context: TestContext,
  start: (project: object) => Promise<Server[]>,
  faults: (traffic: Traffic, nodes: Server[]) => Promise<void>,
) {
  const traffic = await startTraffic();
  const nodes = await start(traffic.project);
  traffic.start(nodes, users);
  try {
    await traffic.flow(users);
    await faults(traffic, nodes);
    await traffic.flow(users);
  } finally {
    await traffic.stop();
  }
  context.diagnostic(await traffic.audit());
  await Promise.all(nodes.map((node) => node.stop()));
}

const cluster =
  (count: number, url: string, ...args: string[]) =>
  (project: object) =>
    startNodes(count, url, { project, args });

async function killAtRandom(traffic: Traffic, nodes: Server[]) {
  for (let done = 0; done < kills; done++) {
    const node = pick(nodes);
    await traffic.flow(2);
    await sleep(Math.random() * 100);
    traffic.nodes.delete(node);
    await node.restart('SIGKILL');
    traffic.nodes.add(node);
  }
  assert.ok(traffic.counts.failedRequests);
}

test(`one of three nodes is killed at random, ${kills} times`, (context) =>
  underLoad(context, cluster(3, postgres.newStore()), killAtRandom));

test(`a server on SQLite is killed at random, ${kills} times`, (context) =>
  underLoad(context, cluster(1, ''), killAtRandom));

test('a node is paused past its lease', (context) => {
  const url = postgres.newStore();
  const leaseCount = (count: number) => until(() => psql(url, 'SELECT COUNT(*) FROM nodes') === String(count));
  return underLoad(context, cluster(2, url, '--lease', '2s'), async (traffic, nodes) => {
    for (let round = 0; round < rounds; round++) {
      await whilePaused(pick(nodes), () => leaseCount(1).then(() => sleep(300)));
      await leaseCount(2);
      await traffic.flow(users);
    }
  });
});

test('PostgreSQL is restarted, cleanly and after a crash', (context) =>
  underLoad(context, cluster(2, postgres.newStore(), '--lease', '2s'), async (traffic, nodes) => {
    for (let round = 0; round < 2 * rounds; round++) {
      await postgres.database.stop(round % 2 ? 'SIGQUIT' : undefined);
      // In the second round it stays away for longer than the nodes wait for it.
      const failed = traffic.counts.failedRequests;
      if (round === 1) await until(() => traffic.counts.failedRequests > failed + 2 * users);
      await until(async () => (await nodes[0]!.request('GET', '/healthz')).status === 503);
      await postgres.database.start();
      await traffic.flow(users);
    }
    for (const node of nodes) await until(async () => (await node.request('GET', '/healthz')).status === 200);
  }));

const fillDisk = (folder: string) => async (traffic: Traffic, nodes: Server[]) => {
  for (let round = 0; round < rounds; round++) {
    const failed = traffic.counts.failedRequests;
    assert.throws(() => writeFileSync(join(folder, 'ballast'), Buffer.alloc(64 << 20)), { code: 'ENOSPC' });
    try {
      await until(() => traffic.counts.failedRequests > failed + 2 * users, 'the store to be full');
      assert.ok((await nodes[0]!.ok('GET', `/v1/conversations/${traffic.talks[0]!.started.id}`)).messages.length);
    } finally {
      rmSync(join(folder, 'ballast'));
    }
    await traffic.flow(users);
  }
  assert.match(nodes.map(({ log }) => log).join(), /disk is full|No space left/);
};

test("SQLite's disk fills up", asRoot, (context) => {
  const server = new Server({ env: storeEnv('') });
  mountSmallDisk(server.data);
  const start = async (project: object) => {
    server.options.args = ['--project', writeProject(project)];
    return [await server.start()];
  };
  return underLoad(context, start, fillDisk(server.data));
});

test("the disk of PostgreSQL's tables fills up", asRoot, async (context) => {
  const folder = join(postgres.database.folder, 'small');
  mkdirSync(folder);
  mountSmallDisk(folder);
  await postgres.database.sql(`CREATE TABLESPACE small LOCATION '${folder}'`);
  await postgres.database.sql('GRANT CREATE ON TABLESPACE small TO beseda');
  const url = `${postgres.newStore()}%20-cdefault_tablespace%3Dsmall`;
  await underLoad(context, cluster(2, url), fillDisk(folder));
  await postgres.database.stop();
});

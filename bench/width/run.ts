// Each feature through each text interface, small and large, beside nginx relaying the same bytes.
import { setTimeout as sleep } from 'node:timers/promises';
import { cpuMs, familyCpuMs, printTable } from '../measure.ts';
import { startNginx } from '../nginx.ts';
import { type Exchange, plainUrl, secureUrl, seen } from './backend.ts';
import { type Case, cases, history } from './cases.ts';
import { Client } from './client.ts';
import { serve, timeCommands } from './commands.ts';
import { database, writeProject } from './projects.ts';

const users = 8;

async function inParallel(count: number, job: (index: number, user: number) => Promise<unknown>): Promise<void> {
  let next = 0;
  await Promise.all(
    Array.from({ length: users }, async (_, user) => {
      while (next < count) await job(next++, user);
    }),
  );
}

async function relayMs(exchanges: Exchange[], origin: string): Promise<number> {
  const nginx = await startNginx(origin, plainUrl);
  const client = new Client(nginx.url);
  const relay = (some: Exchange[]): Promise<void> =>
    inParallel(some.length, (index) =>
      client.send(`/v1/bytes/${some[index]?.replyBytes}`, 'x'.repeat(some[index]?.sentBytes ?? 0)),
    );
  await relay(exchanges.slice(0, 4 * users));
  const before = cpuMs(nginx.pid);
  await relay(exchanges);
  const spent = cpuMs(nginx.pid) - before;
  client.close();
  await nginx.stop();
  return spent;
}

async function measure({ name, shape = {}, count = 400, keptMessages, job }: Case): Promise<string[]> {
  const server = await serve(writeProject(shape));
  const client = new Client(server.url);
  const kept: string[] = [];
  while (keptMessages && kept.length < users) kept.push(await client.start({ history: history(keptMessages) }));
  const run = async (first: number, jobs: number): Promise<void> => {
    seen.hooks = seen.exchanges.length = client.exchanges.length = 0;
    await inParallel(jobs, (index, user) => job(client, first + index, kept[user] ?? ''));
    while (shape.hasHook && seen.hooks < jobs) await sleep(10);
  };
  await run(0, 2 * users);
  const before = familyCpuMs(server.pid);
  await run(2 * users, count);
  const spent = familyCpuMs(server.pid) - before;
  client.close();
  await server.stop();

  const exchanges = [...(seen.exchanges.length ? seen.exchanges : client.exchanges)];
  const bytes = exchanges.reduce((sum, { sentBytes, replyBytes }) => sum + sentBytes + replyBytes, 0);
  const floor = await relayMs(exchanges, shape.isSecure ? secureUrl : plainUrl);
  return [
    name,
    (bytes / count / 1000).toFixed(0),
    (spent / count).toFixed(2),
    (floor / count).toFixed(2),
    (spent / floor).toFixed(1),
  ];
}

// For profiling: ONLY='1 MB' make bench BENCH=width
const isChosen = (name: string): boolean => name.includes(process.env.ONLY ?? '');
const rows: string[][] = [];
for (const one of cases) if (isChosen(one.name)) rows.push(await measure(one));
printTable('One job, from 8 users at once', [['Job', 'KB relayed', 'CPU, ms', 'nginx, ms', 'Times nginx'], ...rows]);
if (isChosen('commands')) await timeCommands();
await database.remove();
process.exit(); // the backend's connections would keep it waiting

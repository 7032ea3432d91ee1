// What Beseda adds to DuckDB's own time, for a query and for loading a CSV file. Every answer is checked.
import assert from 'node:assert/strict';
import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { percentile, printTable, scratchFolder, statusOf } from '../measure.ts';
import { type Engine, startBeseda, startShell } from './engines.ts';
import { makeGoods, type Question, rowsFrom, stockByCategory, writeCsv } from './goods.ts';

type Line = (string | number)[];

/** Memory that is not a mapped file, which the kernel can always take back. */
const ownMemoryKib = (pid: number): number => Number(/RssAnon:\s+(\d+)/.exec(statusOf(pid))?.[1] ?? 0);

async function timeLoad(engine: Engine, path: string): Promise<{ wallMs: number; cpuMs: number; mib: number }> {
  let kib = 0;
  const watch = setInterval(() => (kib = Math.max(kib, ...engine.pids().map(ownMemoryKib))), 100);
  const [cpuBefore, start] = [engine.cpuMs(), performance.now()];
  await engine.load(path);
  const wallMs = performance.now() - start;
  clearInterval(watch);
  while (engine.pids().length > 1) await sleep(10);
  return { wallMs, cpuMs: engine.cpuMs() - cpuBefore, mib: Math.round(kib / 1024) };
}

/** The two take turns, query by query, so that the machine's noise falls on both. */
async function timeQueries(name: string, engines: Engine[], questions: Question[]): Promise<Line> {
  for (const engine of engines) for (const { sql } of questions.slice(0, 5)) await engine.ask(sql);
  const runs = engines.map((engine) => ({ engine, cpuBefore: engine.cpuMs(), times: new Array<number>() }));
  for (const { sql, answer } of questions)
    for (const { engine, times } of runs) {
      const start = performance.now();
      const rows = await engine.ask(sql);
      times.push(performance.now() - start);
      assert.deepEqual(rows, answer, sql);
    }
  const compared = ([ours = NaN, own = NaN]: number[]): string[] => [own, ours, ours - own].map((ms) => ms.toFixed(2));
  return [
    name,
    ...compared(runs.map(({ engine, cpuBefore }) => (engine.cpuMs() - cpuBefore) / questions.length)),
    ...compared(runs.map(({ times }) => percentile(times, 0.5))),
  ];
}

const million = makeGoods(1e6);
const queries: Line[] = [['Query', 'DuckDB CPU', 'Beseda CPU', 'Added', 'DuckDB median', 'Beseda median', 'Added']];
const loads: Line[] = [
  ['Rows', 'MB', 'DuckDB s', 'Beseda s', 'DuckDB CPU s', 'Beseda CPU s', 'DuckDB MiB', 'Beseda MiB'],
];

for (const [goods, copies] of [
  [million.slice(0, 1000), 1],
  [million, 1],
  [million, 10],
] as const) {
  const folder = scratchFolder();
  const path = join(folder, 'goods.csv');
  const size = (goods.length * copies).toLocaleString('en');
  writeCsv(path, goods, copies);
  const engines = [await startBeseda(folder), startShell(folder)] as const;
  const [ours, own] = [await timeLoad(engines[0], path), await timeLoad(engines[1], path)];
  const seconds = [own.wallMs, ours.wallMs, own.cpuMs, ours.cpuMs].map((ms) => (ms / 1000).toFixed(1));
  if (goods === million) loads.push([size, Math.round(statSync(path).size / 1e6), ...seconds, own.mib, ours.mib]);

  const spread = (count: number): Question[] =>
    Array.from({ length: 400 }, (_, i) => rowsFrom(goods, (i * 7919) % (goods.length - count), count));
  if (copies === 1)
    for (const count of [1, 100])
      queries.push(await timeQueries(`${count} of ${size} rows`, [...engines], spread(count)));
  const sums = new Array<Question>(goods === million ? 100 / copies : 400).fill(stockByCategory(goods, copies));
  queries.push(await timeQueries(`Sums over ${size} rows`, [...engines], sums));
  for (const engine of engines) await engine.stop();
  rmSync(folder, { recursive: true });
}
printTable('A query, in ms', queries);
printTable('Loading a CSV file', loads);

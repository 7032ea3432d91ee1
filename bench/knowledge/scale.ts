// Indexes 100,000 passages, then searches them beside three vector stores that get the same model and vectors.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cpuMs, familyCpuMs, memoryKib, printTable, root } from '../measure.ts';
import { awaitIndex, readCsv, readXquad, restart, search, serve, type Server } from './support.ts';

const rowsOfFile = 1000;
const queryCount = 300;

/** Each row is a bank's question and a few words of an article. */
function makeFiles(count: number): string[] {
  const questions = readCsv('banking77-train.csv')
    .slice(1)
    .map(([text = '']) => text.trim().split(/\s+/).slice(0, 9).join(' '));
  const words = readXquad('en').flatMap(({ context }) => context.split(/\s+/));
  const row = (i: number): string => {
    const start = (i * 7919) % (words.length - 5);
    return `${questions[i % questions.length] ?? ''}\t${words.slice(start, start + 5).join(' ')}`;
  };
  const line = (i: number): string => `${row(i).replaceAll('"', '')}\n`;
  return Array.from({ length: count }, (_, file) =>
    Array.from({ length: rowsOfFile }, (_, i) => line(file * rowsOfFile + i)).join(''),
  );
}

/** That of the one thread that runs the model, and does nothing else. */
const embeddingMs = (pid: number): number =>
  Math.max(
    ...readdirSync(`/proc/${pid}/task`).map(
      (thread) => parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, 'utf8')) / 1e6,
    ),
  );

async function measureIndexing(server: Server): Promise<void> {
  const rows: (string | number)[][] = [['Passages', 'CPU, s', 'Of it, embedding', 'Ratio', 'For each, ms']];
  for (const [place, content] of makeFiles(100).entries()) {
    await server.ask('PUT', `/v1/admin/files/all%2F${place}.tsv`, content);
    if (place !== 9 && place !== 99) continue;
    await awaitIndex(server, 'all');
    const [whole, own, count] = [familyCpuMs(server.pid), embeddingMs(server.pid), (place + 1) * rowsOfFile];
    rows.push([
      count,
      (whole / 1000).toFixed(1),
      (own / 1000).toFixed(1),
      (whole / own).toFixed(2),
      (whole / count).toFixed(2),
    ]);
  }
  printTable('Indexing', rows);
}

interface Result {
  cpu_ms: number;
  memory_mib: number;
  found: string[][];
}

export async function measureScale(): Promise<void> {
  const first = await serve({ tools: { all: { kind: 'knowledge', files: ['all/'] } } }, { 'all/.keep': '' });
  await measureIndexing(first);
  await first.stop();

  const server = await restart(first.folder);
  const timed = readCsv('banking77-test.csv')
    .slice(1)
    .filter((_, i) => i % 10 === 0)
    .slice(0, queryCount)
    .map(([text = '']) => text);
  // These share no word with the passages, so our search is by meaning alone, and can be held to the exact answer.
  const russian = readXquad('ru').flatMap(({ qas }) => qas.map(({ question }) => question));
  const checked = russian.filter((text) => !/\w/.test(text)).slice(0, queryCount);
  const found: string[][] = [];
  for (const query of checked) found.push((await search(server, 'all', query)).map(({ text }) => text));
  const before = cpuMs(server.pid);
  for (const query of timed) await search(server, 'all', query);
  const ours = { cpu_ms: (cpuMs(server.pid) - before) / timed.length, memory_mib: memoryKib(server.pid) / 1024, found };
  await server.stop();

  writeFileSync(join(server.folder, 'queries.json'), JSON.stringify({ timed, checked }));
  const python = join(root, 'build/deps/python-knowledge-peers/bin/python');
  const peer = (name: string, step: string): string =>
    execFileSync(python, [join(root, 'bench/knowledge/peers.py'), name, step, server.folder], { encoding: 'utf8' });
  const results = new Map<string, Result>([['Beseda', ours]]);
  for (const name of ['Exact', 'LanceDB', 'Chroma', 'Qdrant']) {
    peer(name, 'fill');
    results.set(name, JSON.parse(peer(name, 'search')) as Result);
  }
  const exact = results.get('Exact')?.found ?? [];
  const recall = (lists: string[][]): number =>
    lists.flatMap((list, i) => list.filter((text) => exact[i]?.includes(text))).length / lists.length / 5;
  printTable('A search over 100,000 passages, with its embedding', [
    ['Store', 'CPU, ms', 'Memory, MiB', 'Of the exact five'],
    ...[...results].map(([name, own]) => [
      name,
      own.cpu_ms.toFixed(2),
      Math.round(own.memory_mib),
      recall(own.found).toFixed(3),
    ]),
  ]);
}

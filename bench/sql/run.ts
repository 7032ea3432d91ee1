// The same named PostgreSQL queries through Beseda's MCP server and through Google's MCP Toolbox.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { Agent, type IncomingMessage, request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { Database, freePort, password } from '../../tests/e2e/sql/servers.ts';
import { until } from '../../tests/e2e/support/wait.ts';
import { beseda, cpuMs, memoryKib, printTable, root, type Running, scratchFolder, startProcess } from '../measure.ts';

const [orderCount, rounds, key] = [200_000, 4, 'owner-key-for-the-benchmark'];
const sql = (first: string, count: string): string =>
  `SELECT id, status, total, placed_at, note FROM orders WHERE id >= ${first} ORDER BY id LIMIT ${count}`;
const loads = [
  { rows: 1, clients: 1, calls: 2000 },
  { rows: 1, clients: 8, calls: 4000 },
  { rows: 50, clients: 8, calls: 1000 },
  { rows: 1000, clients: 8, calls: 120 },
];
type Load = (typeof loads)[number];

interface ToolResult {
  content: { text: string }[];
}

interface Contender extends Running {
  /** The id and the note of each row. */
  read(result: ToolResult): unknown[][];
}

async function startBeseda(database: Database): Promise<Contender> {
  const folder = scratchFolder();
  const parameters = { type: 'object', properties: { first: { type: 'integer' }, count: { type: 'integer' } } };
  const orders = { description: 'Lists orders.', sql: sql('@first', '@count'), parameters };
  const project = {
    models: { main: { base_url: 'http://127.0.0.1:9/v1', model: 'unused' } },
    tools: { db: { ...database.tool, user: 'reader', max_rows: 1000, max_response_bytes: 1e6, functions: { orders } } },
    agents: { shop: { model: 'main', tools: ['db'] } },
  };
  writeFileSync(join(folder, 'beseda.yaml'), JSON.stringify(project));
  const args = ['serve', '--project', folder, '--data', join(folder, 'data'), '--listen', '127.0.0.1:0'];
  const server = await startProcess(beseda, args, { BESEDA_ADMIN_KEY: key });
  const read = ({ content }: ToolResult): unknown[][] =>
    (JSON.parse(content[0]?.text ?? '') as { rows: unknown[][] }).rows.map((row) => [row[0], row[4]]);
  return { ...server, url: `${server.url}/mcp/shop`, read };
}

async function startToolbox(database: Database): Promise<Contender> {
  const [config, port] = [join(scratchFolder(), 'tools.yaml'), await freePort()];
  const source = { kind: 'source', name: 'db', type: 'postgres', host: '127.0.0.1', port: database.port };
  const parameters = ['first', 'count'].map((name) => ({ name, type: 'integer', description: name }));
  const tool = { kind: 'tool', name: 'orders', type: 'postgres-sql', source: 'db', description: 'Lists orders.' };
  const documents = [
    { ...source, database: 'shop', user: 'reader', password },
    { ...tool, statement: sql('$1', '$2'), parameters },
  ];
  writeFileSync(config, documents.map((document) => JSON.stringify(document)).join('\n---\n'));
  const program = join(root, 'bench/sql/node_modules/@toolbox-sdk/server-linux-x64/bin/toolbox');
  const quiet = ['--disable-version-check', '--disable-reload', '--log-level', 'ERROR'];
  const child = spawn(program, ['--config', config, '--port', String(port), ...quiet], { stdio: 'inherit' });
  const kill = (): boolean => child.kill('SIGKILL');
  process.on('exit', kill);
  await until(() => fetch(`http://127.0.0.1:${port}`).catch(() => undefined), 'the Toolbox to listen');
  const read = ({ content }: ToolResult): unknown[][] =>
    content.map((part) => JSON.parse(part.text) as Record<string, unknown>).map((row) => [row.id, row.note]);
  const stop = async (): Promise<void> => void (kill() && (await once(child, 'exit')));
  return { pid: child.pid ?? 0, url: `http://127.0.0.1:${port}/mcp`, stop, read };
}

const agent = new Agent({ keepAlive: true });
const headers = {
  authorization: `Bearer ${key}`,
  'content-type': 'application/json',
  accept: 'application/json, text/event-stream',
  'mcp-protocol-version': '2025-06-18',
};

async function callAndCheck(contender: Contender, count: number): Promise<void> {
  const first = 1 + Math.floor(Math.random() * (orderCount - count));
  const params = { name: 'orders', arguments: { first, count } };
  const sent = request(contender.url, { method: 'POST', agent, headers });
  sent.end(JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params }));
  const [response] = (await once(sent, 'response')) as [IncomingMessage];
  const { result } = JSON.parse(await text(response)) as { result: ToolResult };
  const expected = Array.from({ length: count }, (_, index) => [first + index, `Заказ № ${first + index}`]);
  assert.deepEqual(contender.read(result), expected);
}

/** The CPU time that one round of the load costs the contender. */
async function runRound(contender: Contender, { rows, clients, calls }: Load): Promise<number> {
  const before = cpuMs(contender.pid);
  let left = calls / rounds;
  const client = async (): Promise<void> => {
    while (left-- > 0) await callAndCheck(contender, rows);
  };
  await Promise.all(Array.from({ length: clients }, client));
  return cpuMs(contender.pid) - before;
}

const pair = (ours: number, theirs: number): string[] => [
  ours.toFixed(0),
  theirs.toFixed(0),
  (ours / theirs).toFixed(2),
];

async function compare(ours: Contender, theirs: Contender, load: Load): Promise<(string | number)[]> {
  let [ourMs, theirMs] = [0, 0];
  for (const contender of [ours, theirs]) await runRound(contender, load);
  for (let round = 0; round < rounds; round++) {
    ourMs += await runRound(ours, load);
    theirMs += await runRound(theirs, load);
  }
  const peakMib = ({ pid }: Contender): number => memoryKib(pid, 'VmHWM') / 1024;
  const cpu = pair((ourMs * 1000) / load.calls, (theirMs * 1000) / load.calls);
  return [load.rows, load.clients, ...cpu, ...pair(peakMib(ours), peakMib(theirs))];
}

const database = await Database.create('PostgreSQL');
try {
  await database.sql(`
    CREATE TABLE orders (id int PRIMARY KEY, status text, total numeric(10,2), placed_at timestamptz, note text);
    INSERT INTO orders SELECT n, (ARRAY['new', 'packing', 'shipped'])[n % 3 + 1], n * 0.37,
      timestamptz '2026-01-01' + n * interval '1 minute', 'Заказ № ' || n FROM generate_series(1, ${orderCount}) n;
    ANALYZE orders`);
  const [ours, theirs] = [await startBeseda(database), await startToolbox(database)];
  const table: (string | number)[][] = [
    ['Rows', 'Clients', 'CPU a call, µs', 'Toolbox', 'Ratio', 'Peak memory, MiB', 'Toolbox', 'Ratio'],
  ];
  for (const load of loads) table.push(await compare(ours, theirs, load));
  printTable('A named PostgreSQL query over MCP', table);
  await Promise.all([ours.stop(), theirs.stop()]);
} finally {
  agent.destroy();
  await database.remove();
}

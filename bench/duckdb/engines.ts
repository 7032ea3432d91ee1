// The two that are compared: a Beseda server with its workers, and DuckDB's own shell over the same library.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createReadStream, statSync } from 'node:fs';
import { Agent, request, type IncomingMessage } from 'node:http';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { beseda, childrenOf, cpuMs, familyCpuMs, root, startProcess } from '../measure.ts';
import type { Rows } from './goods.ts';

export interface Engine {
  /** Makes the table goods of a CSV file. */
  load(path: string): Promise<void>;
  ask(sql: string): Promise<Rows>;
  /** The processes that are doing its work. */
  pids(): number[];
  /** Of those, and of the ones that have ended. */
  cpuMs(): number;
  stop(): Promise<void>;
}

export async function startBeseda(folder: string): Promise<Engine> {
  const key = 'a-key-for-the-benchmark';
  const args = ['serve', '--listen', '127.0.0.1:0', '--data', join(folder, 'data')];
  const server = await startProcess(beseda, args, { BESEDA_ADMIN_KEY: key });
  const agent = new Agent({ keepAlive: true });
  const send = async (method: string, path: string, body: object | string): Promise<string> => {
    const json = JSON.stringify(body);
    const length = typeof body === 'string' ? statSync(body).size : Buffer.byteLength(json);
    const headers = { authorization: `Bearer ${key}`, 'content-length': length };
    const outgoing = request(`${server.url}${path}`, { method, agent, headers });
    if (typeof body === 'string') createReadStream(body).pipe(outgoing);
    else outgoing.end(json);
    const [response] = (await once(outgoing, 'response')) as [IncomingMessage];
    const reply = await text(response);
    assert.ok((response.statusCode ?? 500) < 300, reply);
    return reply;
  };
  const pids = (): number[] => [server.pid, ...childrenOf(server.pid)];
  return {
    async load(path) {
      await send('PUT', '/v1/admin/files/goods.csv', path);
      await send('PUT', '/v1/admin/tools/goods', { kind: 'duckdb', file: 'goods.csv' });
      await send('PUT', '/v1/admin/models/main', { base_url: 'http://127.0.0.1:9/v1', model: 'unused' });
      await send('PUT', '/v1/admin/agents/shop', { model: 'main', tools: ['goods'] });
    },
    async ask(sql) {
      const params = { name: 'query_goods', arguments: { sql } };
      const reply = await send('POST', '/mcp/shop', { jsonrpc: '2.0', id: 1, method: 'tools/call', params });
      const { result } = JSON.parse(reply) as { result?: { structuredContent?: { rows: Rows } } };
      return result?.structuredContent?.rows ?? assert.fail(reply);
    },
    pids,
    cpuMs: () => familyCpuMs(server.pid),
    stop: () => server.stop(),
  };
}

export function startShell(folder: string): Engine {
  const program = join(root, 'build/deps/conda-duckdb-cli/bin/duckdb');
  const child = spawn(program, ['-no-init', '-bail', '-list', '-noheader', join(folder, 'own.duckdb')], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const pid = child.pid ?? 0;
  let rows: Rows = [];
  let onEnd = (): void => undefined;
  createInterface(child.stdout).on('line', (line) => {
    if (line === 'end') onEnd();
    else rows.push(line.split('|').map((cell) => (isNaN(Number(cell)) ? cell : Number(cell))));
  });
  const ask = async (sql: string): Promise<Rows> => {
    rows = [];
    child.stdin.write(`${sql};\n.print end\n`);
    await new Promise<void>((resolve) => (onEnd = resolve));
    return rows;
  };
  return {
    /** With the types that Beseda chooses, so that the queries do the same work. */
    load: async (path) =>
      void (await ask(`CREATE TABLE goods AS FROM read_csv('${path}', types = {price: 'DECIMAL(18, 2)'}); CHECKPOINT`)),
    ask,
    pids: () => [pid],
    cpuMs: () => cpuMs(pid),
    async stop() {
      child.stdin.end();
      await once(child, 'exit');
    },
  };
}

// Files written by DuckDB's own shell, and a look at a server's workers.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { temporaryFolder } from '../support/cleanup.ts';
import { root } from '../support/cli.ts';
import type { Server } from '../support/server.ts';

function written(name: string, sql: (path: string) => string): Buffer {
  const path = join(temporaryFolder(), name);
  execFileSync(join(root, 'build/deps/conda-duckdb-cli/bin/duckdb'), ['-no-init', '-bail', '-c', sql(path)]);
  return readFileSync(path);
}

export const databaseOf = (sql: string) =>
  written('made.duckdb', (path) => `ATTACH '${path}' AS made; USE made; ${sql}; CHECKPOINT made`);
export const parquetOf = (select: string) => written('made.parquet', (path) => `COPY (${select}) TO '${path}'`);

/** Runs until it is stopped, in next to no memory. */
export const endless = 'SELECT sum(a.range * b.range) FROM range(1000000000) a, range(1000000) b';

/** The outcome of one query, and in text its JSON as it was sent, with every digit. */
export async function query(server: Server, tool: string, sql: string) {
  const request = { function: `query_${tool}`, arguments: { sql } };
  const { body, text } = await server.request('POST', `/v1/admin/tools/${tool}/test`, request);
  return { ...body, text };
}

export async function descriptionOf(server: Server, tool: string): Promise<string> {
  return (await server.ok('POST', `/v1/admin/tools/${tool}/test`, {})).functions[0].description;
}

/** Empty for a process that has ended. */
export function readProcess(pid: number | string, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

/** The server's children, dead ones that it has not reaped among them. */
export function workersOf(server: Server): number[] {
  return readdirSync('/proc')
    .filter((pid) => /^\d+$/.test(pid) && readProcess(pid, 'status').includes(`\nPPid:\t${server.pid}\n`))
    .map(Number);
}

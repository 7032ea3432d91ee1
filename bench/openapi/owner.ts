// A server of its own with the published documents at hand, and the owner's requests to it.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beseda, root, type Running, scratchFolder, startProcess } from '../measure.ts';

export const documents: string = join(root, '../shared/data/openapi');
export const hasDocuments: boolean = existsSync(documents);

export type Ask = <Reply>(method: string, path: string, body?: unknown) => Promise<Reply>;

export function askerOf(url: string, key: string): Ask {
  return async <Reply>(method: string, path: string, body?: unknown): Promise<Reply> => {
    const response = await fetch(url + path, {
      method,
      headers: { authorization: `Bearer ${key}`, 'content-type': 'application/json' },
      body: Buffer.isBuffer(body) ? new Uint8Array(body) : JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${method} ${path}: ${await response.text()}`);
    return (await response.json()) as Reply;
  };
}

export async function startBeseda(): Promise<Running & { ask: Ask }> {
  const key = 'owner-key-for-the-benchmark';
  const args = ['serve', '--listen', '127.0.0.1:0', '--data', scratchFolder()];
  const server = await startProcess(beseda, args, { BESEDA_ADMIN_KEY: key });
  return { ...server, ask: askerOf(server.url, key) };
}

export async function upload(ask: Ask, file: string): Promise<void> {
  await ask('PUT', `/v1/admin/files/${file}`, readFileSync(join(documents, file)));
}

export interface Offered {
  name: string;
  parameters: object;
}

export async function functionsOf(ask: Ask, tool: string): Promise<Offered[]> {
  return (await ask<{ functions: Offered[] }>('POST', `/v1/admin/tools/${tool}/test`, {})).functions;
}

/** The rows of a table of tabs, without its first line. */
export function readTable(path: string): string[][] {
  const [, ...lines] = readFileSync(path, 'utf8').trim().split('\n');
  return lines.map((line) => line.split('\t'));
}

import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { beseda, root, type Running, scratchFolder, startProcess } from '../measure.ts';

export const data: string = join(root, '../shared/data/language');
const key = 'a-key-for-the-benchmark';

export function readCsv(name: string): string[][] {
  const rows: string[][] = [[]];
  const text = readFileSync(join(data, name), 'utf8');
  for (const [, quoted, plain = '', end] of text.matchAll(/(?:"((?:[^"]|"")*)"|([^,\r\n]*))(,|\r?\n|$)/g)) {
    rows.at(-1)?.push(quoted?.replaceAll('""', '"') ?? plain);
    if (end !== ',') rows.push([]);
  }
  return rows.filter((row) => row.length > 1);
}

export interface Paragraph {
  context: string;
  qas: { question: string }[];
}

export function readXquad(language: string): Paragraph[] {
  const text = readFileSync(join(data, `xquad.${language}.json`), 'utf8');
  return (JSON.parse(text) as { data: { paragraphs: Paragraph[] }[] }).data.flatMap(({ paragraphs }) => paragraphs);
}

export interface Server extends Running {
  folder: string;
  ask<T>(method: string, path: string, body?: object | string): Promise<T>;
}

export async function serve(project: object, files: Record<string, string>): Promise<Server> {
  const folder = scratchFolder();
  for (const [name, content] of Object.entries({ ...files, 'beseda.yaml': JSON.stringify(project) })) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return restart(folder);
}

export async function restart(folder: string): Promise<Server> {
  const args = ['serve', '--project', folder, '--data', join(folder, 'data'), '--listen', '127.0.0.1:0'];
  const running = await startProcess(beseda, args, { BESEDA_ADMIN_KEY: key });
  async function ask<T>(method: string, path: string, body?: object | string): Promise<T> {
    const response = await fetch(running.url + path, {
      method,
      body: typeof body === 'object' ? JSON.stringify(body) : body,
      headers: { authorization: `Bearer ${key}` },
    });
    const text = await response.text();
    assert.ok(response.ok, text);
    return JSON.parse(text) as T;
  }
  return { ...running, folder, ask };
}

export async function awaitIndex(server: Server, tool: string): Promise<void> {
  for (;;) {
    const { documents } = await server.ask<{ documents: { status: string }[] }>(
      'GET',
      `/v1/admin/tools/${tool}/documents`,
    );
    assert.ok(documents.every(({ status }) => status !== 'failed'));
    if (documents.every(({ status }) => status === 'ready')) return;
    await sleep(1000);
  }
}

export interface Passage {
  text: string;
  source: string;
}

export async function search(server: Server, tool: string, query: string): Promise<Passage[]> {
  const request = { function: `search_${tool}`, arguments: { query } };
  return (await server.ask<{ result: { passages: Passage[] } }>('POST', `/v1/admin/tools/${tool}/test`, request)).result
    .passages;
}

export const share = (flags: boolean[]): string => (flags.filter(Boolean).length / flags.length).toFixed(3);

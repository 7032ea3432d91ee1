import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../support/cli.ts';
import type { Client } from '../support/client.ts';
import { until } from '../support/wait.ts';

export const sample = (name: string) => readFileSync(join(root, 'tests/data/documents', name));

/** For a test's options. */
export const needsModel = {
  skip: !existsSync(join(root, 'build/lib/beseda/embedding/name')) && 'there is no embedding model',
};

export async function documentsOf(server: Client, tool = 'faq'): Promise<Record<string, any>> {
  const { documents } = await server.ok('GET', `/v1/admin/tools/${tool}/documents`);
  return Object.fromEntries(documents.map((document: any) => [document.name, document]));
}

/** The documents by name, once none is being indexed. */
export function indexed(server: Client, tool = 'faq') {
  return until(async () => {
    const documents = await documentsOf(server, tool);
    return Object.values(documents).every(({ status }) => status !== 'indexing') ? documents : undefined;
  }, 'the documents to be indexed');
}

export async function search(server: Client, query: string, tool = 'faq'): Promise<any[]> {
  const request = { function: `search_${tool}`, arguments: { query } };
  const { result, error } = await server.ok('POST', `/v1/admin/tools/${tool}/test`, request);
  if (error) throw new Error(error.message);
  return result.passages;
}

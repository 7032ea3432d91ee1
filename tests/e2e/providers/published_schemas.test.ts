// Every function of the published API descriptions, declared to each provider whose rules differ.
import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { beseda, root, writeProject } from '../support/cli.ts';
import { startServer } from '../support/server.ts';
import { startProvider } from './mocks.ts';

const folder = join(root, '../shared/data/openapi');
const skip = !existsSync(folder) && `the descriptions are not at ${folder}`;

test('every published operation is accepted by every provider', { skip }, async () => {
  const providers = await Promise.all(['openai', 'anthropic', 'gemini', 'gigachat'].map(startProvider));
  const models = Object.fromEntries(
    providers.map(({ config }) => [config.api, { ...config, context_tokens: 10_000_000 }]),
  );
  const server = await startServer({ project: { models } });
  const base_url = providers[0]!.backend.url;
  const documents = readdirSync(folder).filter((name) => /\.(json|ya?ml)$/.test(name));
  const tools = Object.fromEntries(
    documents.map((name, index) => [`t${index}`, { kind: 'openapi', spec: join(folder, name), base_url }]),
  );
  const listed = JSON.parse((await beseda(['tools', 'list', writeProject({ tools }), '--json'])).stdout);
  assert.ok(listed.length > 1900);
  for (let start = 0; start < listed.length; start += 100) {
    const batch = listed
      .slice(start, start + 100)
      .map(({ parameters }: any, index: number) => [`f${start + index}`, { url: base_url, parameters }]);
    await server.ok('PUT', '/v1/admin/tools/batch', { kind: 'http', functions: Object.fromEntries(batch) });
    await server.ok('PUT', '/v1/admin/agents/a', { model: 'openai', tools: ['batch'] });
    for (const { config, backend } of providers) {
      const result = await server.ok('POST', `/v1/admin/models/${config.api}/test`, { agent: 'a' });
      assert.deepEqual(
        result,
        { ok: true, text: 'OK', functions_sent: batch.length },
        `${config.api}, from ${start}: ${result.error?.message}`,
      );
      backend.requests.length = 0;
    }
  }
});

// What a provider with a narrow dialect is told of a schema must still describe arguments that the schema accepts.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startServer } from '../support/server.ts';
import { objectOf } from '../support/shop.ts';
import { startProvider } from './mocks.ts';

const gemini = await startProvider('gemini');
const server = await startServer({ project: { models: { main: gemini.config } } });
const ref = (name: string) => ({ $ref: `#/$defs/${name}` });

async function lowered(parameters: object) {
  const functions = { f: { url: gemini.backend.url, method: 'POST', parameters } };
  await server.ok('PUT', '/v1/admin/tools/t', { kind: 'http', functions });
  await server.ok('PUT', '/v1/admin/agents/a', { model: 'main', tools: ['t'] });
  assert.equal((await server.ok('POST', '/v1/admin/models/main/test')).error, undefined);
  return gemini.last.functions[0]!.parameters.properties;
}

test('a base that an object shares with its member is no recursion', async () => {
  const { pet } = await lowered({
    ...objectOf({ pet: { allOf: [ref('named'), objectOf({ owner: ref('person') })] } }),
    $defs: { named: objectOf({ name: { type: 'string' } }), person: { allOf: [ref('named')] } },
  });
  assert.deepEqual(pet.properties.owner, objectOf({ name: { type: 'string' } }));
});

test('references that multiply are cut at their depth, and spare the parameters after them', async () => {
  const levels = Array.from({ length: 20 }, (_, level) => [
    `level${level}`,
    { description: 'x'.repeat(2000), ...objectOf({ left: ref(`level${level + 1}`), right: ref(`level${level + 1}`) }) },
  ]);
  const currency = { type: 'string', enum: ['RUB', 'USD'] };
  const properties = await lowered({
    ...objectOf({ tree: ref('level0'), currency: ref('currency') }),
    $defs: { ...Object.fromEntries(levels), level20: { type: 'string' }, currency },
  });
  assert.deepEqual(properties.currency, currency);
  assert.ok(properties.tree.properties.right.properties.right.properties.left);
  assert.ok(JSON.stringify(properties).length < 200_000);
});

test('a tuple, a map, and a type beside alternatives keep their types', async () => {
  const { point, counts, limit } = await lowered(
    objectOf({
      point: { type: 'array', prefixItems: [{ type: 'number' }, { type: 'number' }] },
      counts: { type: 'object', additionalProperties: { type: 'integer' } },
      limit: { type: 'integer', anyOf: [{ minimum: 1 }, { maximum: -1 }] },
    }),
  );
  assert.deepEqual(point.items, { type: 'number' });
  assert.equal(counts.description, 'any keys, each with a value like {"type":"integer"}');
  assert.deepEqual(limit, {
    anyOf: [
      { type: 'integer', minimum: 1 },
      { type: 'integer', maximum: -1 },
    ],
  });
});

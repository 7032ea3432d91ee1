// An admin change with an Idempotency-Key takes effect once.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startShop } from '../support/shop.ts';
import { until } from '../support/wait.ts';

const { server, backend } = await startShop();
const keyed = (key: string) => ({ 'idempotency-key': key });
const book = (key: string) => server.request('POST', '/v1/admin/tools/orders/test', { function: 'book' }, keyed(key));

test('a repeat gets the first reply, and another request with its key is refused', async () => {
  const make = (name: string) => server.request('POST', '/v1/admin/keys', { type: 'secret', name }, keyed('a'));
  const [first, second] = [await make('Касса'), await make('Касса')];
  assert.deepEqual([second.status, second.body], [201, first.body]);
  assert.equal((await make('another')).status, 409);
  assert.equal((await server.ok('GET', '/v1/admin/keys')).items.length, 1);

  const save = () =>
    server.request('PUT', '/v1/admin/agents/once', { model: 'main' }, { ...keyed('b'), 'if-none-match': '*' });
  for (const { status, headers } of [await save(), await save()])
    assert.deepEqual([status, headers.get('etag')], [200, '"1"']);
});

test('a refused request may be tried again', async () => {
  const save = () => server.request('PUT', '/v1/admin/agents/late', { model: 'spare' }, keyed('c'));
  assert.equal((await save()).status, 400);
  await server.ok('PUT', '/v1/admin/models/spare', { base_url: backend.url, model: 'm' });
  assert.equal((await save()).status, 200);
});

test('a call that is under way, or that a crash cut short, is not sent again', async () => {
  backend.handler = () => new Promise(() => {});
  const first = book('d').catch(() => {});
  await until(() => backend.requests.length === 1);
  assert.equal((await book('d')).status, 409);
  await server.restart('SIGKILL');
  await first;
  await until(async () => (await book('d')).body.error.code === 'outcome_unknown');
  assert.equal(backend.requests.length, 1);
});

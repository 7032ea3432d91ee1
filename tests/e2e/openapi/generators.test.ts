// Documents in the shapes that Spring, FastAPI and 1C give them.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { selfSignedCertificate, startBackend } from '../support/backend.ts';
import { bodyOf, objectOf, query, ref, single, startImporter, text } from './support.ts';

const { server, load, fault } = await startImporter();
const binding = (name: string) => ({ functions: { op: { bind: { [name]: 'customer_id' } } } });
const customer = { customer_id: '7' };

test('a list inside an exploded object repeats its name', async () => {
  const Pageable = objectOf({ sort: { type: 'array', items: text }, page: { type: 'integer' } });
  const api = await load(single({ parameters: [query('pageable', ref('Pageable'))] }, { Pageable }, 'get /x'));
  assert.equal((await api.send({ pageable: { sort: ['a,asc', 'b'], page: 1 } })).url, '/x?sort=a%2Casc&sort=b&page=1');
  assert.equal((await api.send({ pageable: { sort: [], page: 1 } })).url, '/x?page=1');
});

test("a discriminator's mapping gives each branch its value, beside oneOf or in the parent", async () => {
  const discriminator = { propertyName: 'kind', mapping: { cat: 'Cat', dog: '#/components/schemas/Dog' } };
  const oneOf = [ref('Cat'), ref('Dog')];
  const Pet = { ...objectOf({ kind: text }), discriminator };
  const child = (field: string, ...parents: object[]) => ({ allOf: [...parents, objectOf({ [field]: text }, field)] });
  const rows: [object, object][] = [
    [
      { oneOf, discriminator },
      { Cat: child('meow'), Dog: child('bark') },
    ],
    [{ oneOf }, { Pet, Cat: child('meow', ref('Pet')), Dog: child('bark', ref('Pet')) }],
  ];
  for (const [pet, schemas] of rows) {
    const api = await load(single(bodyOf(objectOf({ pet })), schemas));
    assert.equal((await api.send({ pet: { kind: 'dog', bark: '!' } })).body, '{"pet":{"kind":"dog","bark":"!"}}');
    for (const kind of ['cat', 'Dog', undefined]) await api.refusal({ pet: { kind, bark: '!' } });
  }
});

test('Accept is an argument where the document requires it', async () => {
  const accept = (required: boolean) =>
    single({ parameters: [{ name: 'Accept', in: 'header', required, schema: text }] });
  assert.equal((await (await load(accept(true))).send({ Accept: 'text/csv' })).headers.accept, 'text/csv');
  assert.deepEqual((await load(accept(false))).parameters.properties, {});
});

test('no spelling of a bound name gets through an exploded object or a whole body', async () => {
  const parameters = [query('customer'), query('filter', { type: 'object' }), query('id')];
  const body = bodyOf({ ...objectOf({ id: text }), additionalProperties: true });
  const api = await load(single({ parameters, ...body }), binding('customer'));
  const given = { customer: '2', Customer: '2', 'customer[]': '2', id: '2', note: 'a' };
  const sent = await api.send({ filter: given, body: given }, 'op', customer);
  assert.deepEqual([sent.url, sent.body], ['/x?customer=7&note=a', '{"customer":"7","id":"2","note":"a"}']);
});

test('a bound Russian name hides itself in any letter case, and no other field', async () => {
  const api = await load(single(bodyOf({ ...objectOf({ Счёт: text }), additionalProperties: true })), binding('Счёт'));
  const { body } = await api.send({ СЧЁТ: '2', счёт: '2', Сумма: 5 }, 'op', customer);
  assert.deepEqual(JSON.parse(body), { Сумма: 5, Счёт: '7' });
});

test('a bound optional number is sent as a number', async () => {
  const owner = { anyOf: [{ type: 'integer' }, { type: 'null' }] };
  const api = await load(single(bodyOf(objectOf({ owner }))), binding('owner'));
  assert.equal((await api.send({}, 'op', customer)).body, '{"owner":7}');
});

test('a document fetched over TLS cannot send credentials without it', async () => {
  const [certificate, plain] = [selfSignedCertificate(), await startBackend()];
  const host = await startBackend(() => ({ ...single({}), servers: [{ url: plain.url }] }), certificate);
  await server.ok('PUT', '/v1/admin/files/ca.pem', Buffer.from(certificate.cert));
  const settings = { base_url: undefined, ca_file: 'ca.pem' };
  const auth = { type: 'bearer', token: 'secret-token' };
  assert.match(await fault(host.url, { ...settings, auth }), /names a server without TLS.*set base_url/);
  assert.ok((await (await load(host.url, settings)).attempt({})).ok);
});

test('a mapping may name missing schemas, up to a limit', async () => {
  const withMapping = (length: number) => {
    const mapping = Object.fromEntries(Array.from({ length }, (_, index) => [`k${index}`, `Missing${index}`]));
    return single(bodyOf({ ...objectOf({ kind: text }), discriminator: { propertyName: 'kind', mapping } }));
  };
  assert.equal((await (await load(withMapping(1000))).send({ kind: 'k1' })).body, '{"kind":"k1"}');
  assert.match(await fault(withMapping(1001)), /a discriminator maps over 1000 values/);
});

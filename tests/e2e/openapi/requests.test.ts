// From arguments to the bytes on the wire.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import type { Received } from '../support/backend.ts';
import { bodyOf, data, documentOf, needsData, objectOf, query, single, startImporter, text } from './support.ts';

const { load, fault, backend } = await startImporter();
const form = 'application/x-www-form-urlencoded';
const file = { type: 'string', format: 'binary' };
const partsOf = ({ bytes, headers }: Received) =>
  new Response(bytes, { headers: { 'content-type': headers['content-type']! } }).formData();

test('every style is exact on the wire', needsData, async () => {
  const { cases } = JSON.parse(readFileSync(join(data, 'parameter-styles.json'), 'utf8'));
  const rows = cases.filter((row: any) => row.status !== 'undefined');
  const paths = rows.map(({ id, name, in: place, style, explode, allowReserved, kind }: any) => [
    place === 'path' ? `/${id}/x{${name}}` : `/${id}/x`,
    {
      get: {
        operationId: `case${id}`,
        parameters: [{ name, in: place, style, explode, allowReserved, schema: { type: kind } }],
      },
    },
  ]);
  const api = await load(documentOf(Object.fromEntries(paths)));
  for (const [index, row] of rows.entries()) {
    const [argument] = Object.keys(api.functions[index].parameters.properties);
    const { url, headers } = await api.send({ [argument!]: row.value }, `case${row.id}`);
    const rest = url.slice(`/${row.id}/x`.length);
    const header = Buffer.from(String(headers[row.name.toLowerCase()]), 'latin1').toString();
    const wire = { path: rest, query: rest.slice(1), header, cookie: headers.cookie }[row.in as string];
    assert.equal(wire, row.wire_3_1_2 ?? row.wire, JSON.stringify(row));
  }
  assert.equal(rows.filter((row: any) => row.status === 'defined').length, 157);
});

test('a path argument fills one segment, declared or not', async () => {
  const label = { name: 'tail', in: 'path', style: 'label', schema: text };
  const api = await load(single({ parameters: [label] }, {}, 'get /заказы/{id}/{tail}'));
  const { url } = await api.send({ id: 'a/b?c', tail: 'x' });
  assert.equal(url, `/${encodeURIComponent('заказы')}/a%2Fb%3Fc/.x`);
  for (const id of ['', '.', '..']) assert.match(await api.refusal({ id, tail: 'x' }), /^id goes into the address/);
  assert.match(await api.refusal({ id: '1', tail: '.' }), /^tail goes into the address/);
});

test('odd parameter names are safe for the model, and as written on the wire', async () => {
  const names = ['$skip', 'skip', 'page[size]', 'price>', 'price<', 'цена'];
  const api = await load(single({ parameters: names.map((name) => query(name)) }, {}, 'get /x'));
  const offered = Object.keys(api.parameters.properties);
  assert.deepEqual(offered, ['skip_2', 'skip', 'page_size', 'price_gt', 'price_lt', 'tsena']);
  const { url } = await api.send(Object.fromEntries(offered.map((name, index) => [name, `${index}`])));
  assert.deepEqual(
    [...new URL(url, backend.url).searchParams],
    names.map((name, index) => [name, `${index}`]),
  );
});

test("an operation's parameter replaces its path's, and one name may stand in two places", async () => {
  const parameters = [query('limit'), query('id'), { name: 'id', in: 'path', schema: text }];
  const get = { operationId: 'op', parameters: [query('limit', { type: 'integer' })] };
  const api = await load(documentOf({ '/x/{id}?fixed=1#variant': { parameters, get } }));
  assert.equal((await api.send({ limit: 2, id: 'q', id_2: 'p' })).url, '/x/p?fixed=1&limit=2&id=q');
});

test('headers and cookies stay text, and what auth sets is not offered', async () => {
  const header = (name: string) => ({ name, in: 'header', schema: text });
  const cookies = [
    { name: 'a', in: 'cookie', schema: text },
    { name: 'b', in: 'cookie', style: 'cookie', schema: text },
  ];
  const parameters = [...['X-Note', 'Authorization', 'Host', 'x-key'].map(header), ...cookies];
  const api = await load(single({ parameters }), { auth: { type: 'headers', headers: { 'X-Key': 'secret-key' } } });
  assert.deepEqual(Object.keys(api.parameters.properties), ['X-Note', 'a', 'b']);
  const { headers } = await api.send({ 'X-Note': 'a b', a: '1=2', b: '1=2; admin=1' });
  assert.deepEqual(
    [headers['x-note'], headers['x-key'], headers.cookie],
    ['a b', 'secret-key', 'a=1%3D2; b=1=2%3B%20admin=1'],
  );
  assert.match(await api.refusal({ 'X-Note': 'a\r\nX-Admin: 1' }), /line break/);
});

test("3.2's QUERY, other methods and whole query strings; a parameter as JSON", async () => {
  const whole = { name: 'q', in: 'querystring', content: { [form]: { schema: objectOf({ a: text }) } } };
  const filter = { name: 'filter', in: 'query', content: { 'application/json': { schema: { type: 'object' } } } };
  const item = {
    query: { operationId: 'find', parameters: [whole], ...bodyOf(objectOf({ b: text })) },
    additionalOperations: { PURGE: { parameters: [filter] } },
  };
  const api = await load(documentOf({ '/x': item }, {}, { openapi: '3.2.0' }));
  const purged = await api.send({ filter: { a: 1 } }, 'purge_x');
  assert.deepEqual([purged.method, purged.url], ['PURGE', '/x?filter=%7B%22a%22%3A1%7D']);
  const { request } = await api.attempt({ q: { a: '1 2' }, b: '3' }, 'find');
  assert.deepEqual([request.method, request.url, request.body], ['QUERY', `${backend.url}/x?a=1%202`, '{"b":"3"}']);
});

test('a list, or a body that clashes with a parameter, is the argument "body"', async () => {
  const tags = await load(single(bodyOf({ type: 'array', items: text })));
  assert.equal((await tags.send({ body: ['a', 'b'] })).body, '["a","b"]');
  const pets = await load(single(bodyOf(objectOf({ id: text })), {}, 'put /pets/{id}'));
  const { url, body } = await pets.send({ id: '1', body: { id: '2' } });
  assert.deepEqual([url, body], ['/pets/1', '{"id":"2"}']);
  assert.match(await pets.refusal({ id: '1', body: { admin: true } }), /admin/);
});

test('null is sent, and an absent field is left out', async () => {
  const api = await load(single(bodyOf(objectOf({ comment: { ...text, nullable: true } })), {}, 'patch /x'));
  assert.equal((await api.send({ comment: null })).body, '{"comment":null}');
  assert.equal((await api.send({})).body, '{}');
  assert.match(await api.refusal({ admin: true }), /admin/);
});

test('a free-form body takes any field, and keeps its media type', async () => {
  const type = 'application/merge-patch+json';
  const api = await load(single({ parameters: [query('dry')], ...bodyOf({ type: 'object' }, type) }));
  const { url, body, headers } = await api.send({ dry: '1', any: [1] });
  assert.deepEqual([url, body, headers['content-type']], ['/x?dry=1', '{"any":[1]}', type]);
});

test('a form is percent-encoded UTF-8, in the styles of its encoding', async () => {
  const schema = objectOf({ name: text, ids: { type: 'array' }, plain: { type: 'object' }, deep: { type: 'object' } });
  const api = await load(single(bodyOf(schema, form, { encoding: { deep: { style: 'deepObject', explode: true } } })));
  const { body, headers } = await api.send({ name: 'чай & кофе' });
  assert.deepEqual([body, headers['content-type']], [`name=${encodeURIComponent('чай & кофе')}`, form]);
  const nested = await api.send({ ids: [1, 2], plain: { a: 1 }, deep: { items: [{ price: 5 }] } });
  assert.equal(decodeURIComponent(nested.body), 'ids=1&ids=2&plain={"a":1}&deep[items][0][price]=5');
});

test('a file part takes text or base64', async () => {
  const schema = objectOf({ note: text, meta: { type: 'object' }, one: file, many: { type: 'array', items: file } });
  const api = await load(single(bodyOf(schema, 'multipart/form-data')));
  const many = [{ base64: 'AP8=', filename: 'a"\r\n.png', content_type: 'image/png' }, 'data:image/gif;base64,/w=='];
  const parts = await partsOf(await api.send({ note: 'привет', meta: { a: 1 }, one: 'строка', many }));
  assert.deepEqual([parts.get('note'), parts.get('meta')], ['привет', '{"a":1}']);
  assert.equal(await (parts.get('one') as File).text(), 'строка');
  const files = (parts.getAll('many') as File[]).map(async (part) => [
    part.type,
    Buffer.from(await part.arrayBuffer()).toString('hex'),
  ]);
  assert.deepEqual(await Promise.all(files), [
    ['image/png', '00ff'],
    ['image/gif', 'ff'],
  ]);
  assert.match(await api.refusal({ one: { base64: '!' } }), /not valid base64/);
  assert.match(await api.refusal({ one: {} }), /either text or base64/);
  assert.match(await api.refusal({ one: { text: '', content_type: 'a\r\nb: c' } }), /one line/);
});

test('text, XML and binary bodies go as they are', async () => {
  const rows = [
    ['text/plain', text, 'чай', 'text/plain; charset=utf-8', 'чай'],
    ['application/xml', objectOf({ a: text }), '<a/>', 'application/xml', '<a/>'],
    ['image/*', file, { base64: 'YWJj', content_type: 'image/png' }, 'image/png', 'abc'],
  ] as const;
  for (const [type, schema, given, ...wanted] of rows) {
    const { headers, body } = await (await load(single(bodyOf(schema, type)))).send({ body: given });
    assert.deepEqual([headers['content-type'], body], wanted);
  }
});

test("Swagger 2.0's collections, bodies, forms and files", async () => {
  const list = (name: string, collectionFormat?: string, place = 'query') => ({
    ...{ name, in: place, collectionFormat },
    ...{ type: 'array', items: text },
  });
  const pet = { name: 'pet', in: 'body', schema: { $ref: '#/definitions/Pet' } };
  const paths = {
    '/x': {
      get: { parameters: [list('c'), list('s', 'ssv'), list('t', 'tsv'), list('p', 'pipes'), list('m', 'multi')] },
      put: { parameters: [pet] },
      post: { parameters: [{ name: 'a', in: 'formData', required: true, ...text }, list('c', 'csv', 'formData')] },
      patch: { parameters: [{ name: 'f', in: 'formData', type: 'file' }] },
    },
  };
  const definitions = { Pet: objectOf({ name: text }) };
  const api = await load(
    { swagger: '2.0', host: new URL(backend.url).host, schemes: ['http'], basePath: '/v1/', paths, definitions },
    { base_url: undefined },
  );
  const two = ['1', '2'];
  const { url } = await api.send({ c: two, s: two, t: two, p: two, m: two }, 'get_x');
  assert.equal(url, '/v1/x?c=1,2&s=1%202&t=1%092&p=1%7C2&m=1&m=2');
  assert.equal((await api.send({ name: 'Rex' }, 'put_x')).body, '{"name":"Rex"}');
  assert.equal((await api.send({ a: 'b', c: two }, 'post_x')).body, 'a=b&c=1,2');
  assert.match(await api.refusal({}, 'post_x'), /required/);
  assert.equal(await ((await partsOf(await api.send({ f: 'abc' }, 'patch_x'))).get('f') as File).text(), 'abc');
});

test('servers at every level, with their variables', async () => {
  const variables = { port: { default: '1' }, stage: { default: 'v1' } };
  const servers = [{ url: '/relative' }, { url: 'http://127.0.0.1:{port}/{stage}/', variables }];
  const paths = {
    '/a': { get: {}, servers: [] },
    '/b': { get: {}, put: { servers: [{ url: '/operation' }] }, servers: [{ url: `${backend.url}/path` }] },
  };
  const spec = documentOf(paths, {}, { servers });
  const api = await load(spec, { base_url: undefined, server_variables: { port: new URL(backend.url).port } });
  const urls = [];
  for (const name of api.names) urls.push((await api.send({}, name)).url);
  assert.deepEqual(urls, ['/v1/a', '/path/b', '/operation/b']);
  assert.equal((await (await load(spec, { base_url: `${backend.url}/own/` })).send({}, 'put_b')).url, '/own/b');
  assert.match(
    await fault(documentOf({ '/a': { get: {} } }, {}, { servers: [servers[0]] }), { base_url: undefined }),
    /the document names no absolute server; set base_url/,
  );
});

test("a bound value is the server's, wherever its name stands", async () => {
  const parameters = [query('customer', { type: 'integer' }), query('filter', { type: 'object' }), query('id')];
  const spec = single({ parameters, ...bodyOf(objectOf({ id: text, customer: { type: 'integer' } }, 'customer')) });
  const api = await load(spec, { functions: { op: { bind: { customer: 'customer_id' } } } });
  assert.doesNotMatch(JSON.stringify(api.parameters), /customer/);
  const given = { customer: 1, filter: { customer: 2, a: 3 }, body: { id: 'x' } };
  const { url, body } = await api.send(given, 'op', { customer_id: '7' });
  assert.deepEqual([url, body], ['/x?customer=7&a=3', '{"id":"x","customer":7}']);
  assert.match(
    await fault(spec, { functions: { op: { bind: { custommer: 'customer_id' } } } }),
    /no parameter or body field "custommer"; did you mean "customer"/,
  );
});

test('a 204, a reply in windows-1251, and a part picked from a reply', async () => {
  const api = await load(single({}));
  backend.handler = (_, response) => response.writeHead(204).end();
  assert.deepEqual((await api.attempt({})).result, { status: 204 });
  backend.handler = (_, response) =>
    response.setHeader('content-type', 'text/plain; charset=windows-1251').end(Buffer.of(0xe4, 0xe0));
  assert.equal((await api.attempt({})).result, 'да');
  backend.handler = () => ({ data: { id: 5 } });
  assert.equal((await (await load(single({}), { functions: { op: { result: '/data/id' } } })).attempt({})).result, 5);
});

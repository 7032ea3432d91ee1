// What an HTTP function puts on the wire, and what it makes of the reply.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import type { TLSSocket } from 'node:tls';
import { gzipSync } from 'node:zlib';
import { type Handler, selfSignedCertificate, startBackend } from './support/backend.ts';
import { startServer } from './support/server.ts';
import { objectOf } from './support/shop.ts';
import { until } from './support/wait.ts';

const [server, backend, elsewhere] = await Promise.all([startServer(), startBackend(), startBackend()]);
const anything = { type: 'object' };

interface Trial {
  tool?: object;
  args?: object | string;
  as?: object;
  reply?: Handler;
}

/** Calls a function whose url is a path on the backend, unless it is a whole address. */
async function call(
  { url = '/x', ...definition }: Record<string, any>,
  { tool, args = {}, as, reply = () => ({}) }: Trial = {},
) {
  backend.requests.length = elsewhere.requests.length = 0;
  backend.handler = reply;
  const functions = { f: { parameters: anything, url: url.startsWith('/') ? backend.url + url : url, ...definition } };
  const body = JSON.stringify({ config: { kind: 'http', functions, ...tool }, function: 'f', ...as });
  const text = typeof args === 'string' ? args : JSON.stringify(args);
  const { text: printed, body: outcome } = await server.request(
    'POST',
    '/v1/admin/tools/t/test',
    `${body.slice(0, -1)},"arguments":${text}}`,
  );
  return { ...outcome, printed, sent: backend.requests[0] };
}

const replies =
  (type: string | undefined, body: string | Buffer, status = 200): Handler =>
  (_, response) =>
    response.writeHead(status, type ? { 'content-type': type } : {}).end(body);

for (const [name, definition, args, wire] of [
  ['a value stays in its segment', { url: '/o/{id}/items' }, { id: 'a/b?c#d%2F' }, 'GET /o/a%2Fb%3Fc%23d%252F/items '],
  [
    'Cyrillic, in a value and in the address',
    { url: '/заказ/{id}' },
    { id: 'я' },
    'GET /%D0%B7%D0%B0%D0%BA%D0%B0%D0%B7/%D1%8F ',
  ],
  [
    'GET sends the rest in the query',
    { url: '/o/{id}?v=2' },
    { id: 1, q: 'a&b=c', tag: ['x', 'y'], no: null },
    'GET /o/1?v=2&q=a%26b%3Dc&tag=x&tag=y ',
  ],
  ['DELETE does too', { method: 'DELETE' }, { hard: true }, 'DELETE /x?hard=true '],
  [
    'a fixed parameter cannot be overridden',
    { url: '/x?tenant=1', query: { v: 2 } },
    { tenant: 9, v: 9 },
    'GET /x?tenant=1&v=2 ',
  ],
  [
    'query templates',
    { query: { 'page[size]': '{{ args.n }}', gone: '{{ args.none }}' } },
    { n: 5 },
    'GET /x?page%5Bsize%5D=5 ',
  ],
  ['POST sends the rest as JSON', { method: 'post', url: '/o/{id}' }, { id: 1, a: [1] }, 'POST /o/1 {"a":[1]}'],
  ['PUT', { method: 'PUT' }, {}, 'PUT /x {}'],
  ['PATCH sends a null', { method: 'PATCH' }, { comment: null }, 'PATCH /x {"comment":null}'],
  [
    'a lone template keeps null',
    { method: 'PATCH', body: { comment: '{{ args.comment }}' } },
    { comment: null },
    'PATCH /x {"comment":null}',
  ],
  ['and leaves out what is missing', { method: 'PATCH', body: { comment: '{{ args.comment }}' } }, {}, 'PATCH /x {}'],
  ['a body that is an array', { method: 'POST', body: '{{ args.tags }}' }, { tags: ['a', 2] }, 'POST /x ["a",2]'],
  [
    'a value is not read as a template',
    { method: 'POST', body: { t: 'Re: {{ args.t }}' } },
    { t: '"{{ now }}' },
    'POST /x {"t":"Re: \\"{{ now }}"}',
  ],
  [
    'numbers keep their digits',
    { method: 'POST' },
    '{"a":1990.50,"b":12345678901234567890}',
    'POST /x {"a":1990.50,"b":12345678901234567890}',
  ],
  [
    'a form',
    { method: 'POST', body_format: 'form' },
    { q: 'чай & кофе' },
    'POST /x q=%D1%87%D0%B0%D0%B9%20%26%20%D0%BA%D0%BE%D1%84%D0%B5',
  ],
  [
    'a nested form',
    { method: 'POST', body_format: 'form' },
    { f: { P: [{ V: 1 }] } },
    'POST /x f%5BP%5D%5B0%5D%5BV%5D=1',
  ],
] as const)
  test(`on the wire: ${name}`, async () => {
    const { sent, printed } = await call(definition, { args });
    assert.equal(`${sent?.method} ${sent?.url} ${sent?.body}`, wire, printed);
  });

test('headers take templates and credentials, and a line break is refused', async () => {
  const definition = { headers: { 'X-Note': 'for {{ args.who }}', 'X-Gone': '{{ args.none }}', 'X-N': 5 } };
  const tool = { auth: { type: 'bearer', token: 'token-of-the-shop\n' } };
  const { headers } = (await call(definition, { tool, args: { who: 'Ann' } })).sent;
  assert.deepEqual(
    [headers['x-note'], headers['x-gone'], headers['x-n'], headers.authorization],
    ['for Ann', undefined, '5', 'Bearer token-of-the-shop'],
  );
  const { error, sent } = await call(definition, { args: { who: 'a\r\nX-Admin: 1' } });
  assert.deepEqual([error.code, sent], ['invalid_arguments', undefined]);
});

for (const id of ['', '.', '..', null, ['a']])
  test(`the path value ${JSON.stringify(id)} is refused`, async () => {
    const { error, sent } = await call({ url: '/o/{id}' }, { args: { id } });
    assert.deepEqual([error.code, sent], ['invalid_arguments', undefined]);
    assert.match(error.message, /^id goes into the address/);
  });

test("bind uses the server's value, however the model spells the name", async () => {
  const definition = { bind: { customer: 'customer_id', plan: 'call_parameters.plan' } };
  const args = { customer: 'eve', Customer: 'eve', 'customer[]': 'eve', customers: 'kept' };
  const { sent } = await call(definition, { args, as: { customer_id: 'ann', call_parameters: { plan: 0 } } });
  assert.equal(sent.url, '/x?customers=kept&customer=ann&plan=0');
});

test('a bound parameter takes its declared type', async () => {
  const definition = {
    method: 'POST',
    parameters: objectOf({ customer: { type: 'integer' } }),
    bind: { customer: 'customer_id' },
  };
  assert.equal((await call(definition, { as: { customer_id: '42' } })).sent.body, '{"customer":42}');
  assert.equal((await call(definition, { as: { customer_id: '007' } })).sent.body, '{"customer":"007"}');
});

for (const [name, definition, tool] of [
  ['a bound one', { bind: { customer: 'customer_id' } }, {}],
  ['a personal one', {}, { access: 'personal' }],
  ['one whose template reads the customer', { query: { c: '{{ customer_id }}' } }, {}],
] as const)
  test(`without a customer, ${name} does not run`, async () => {
    assert.equal((await call(definition, { tool })).error.code, 'forbidden');
    assert.equal(backend.requests.length, 0);
    assert.equal((await call(definition, { tool, as: { customer_id: '1' } })).ok, true);
  });

test('an undeclared argument is refused, with the nearest declared one', async () => {
  const { error } = await call({ parameters: objectOf({ status: { enum: ['new'] } }, []) }, { args: { staus: 'new' } });
  assert.match(error.message, /unknown key "staus"; did you mean "status"/);
});

const cp1251 = Buffer.from([0xe2, 0x20, 0xef, 0xf3, 0xf2, 0xe8]);
const in1251 = (before: string, after = '') => Buffer.concat([Buffer.from(before), cp1251, Buffer.from(after)]);
for (const [name, reply, result] of [
  ['204', replies(undefined, '', 204), { status: 204 }],
  ['windows-1251', replies('text/plain; charset="Windows-1251"', cp1251), 'в пути'],
  ['JSON labelled as HTML, with a BOM', replies('text/html', '\uFEFF{"a":"\\u044f"}'), { a: 'я' }],
  [
    'XML that names its own encoding',
    replies('text/xml', in1251('<?xml version="1.0" encoding="windows-1251"?><s>', '</s>')),
    { s: 'в пути' },
  ],
  ['XML labelled as HTML', replies('text/html', '<order><id>7</id></order>'), { order: { id: '7' } }],
  [
    'a page with more styles than the cap',
    replies('text/html', `<!DOCTYPE html><style>${'p{top:0}'.repeat(12_000)}</style><p>Заказ <b>7</b>\n в&#32;пути.`),
    'Заказ 7 в пути.',
  ],
  [
    'a page with a script, a table and a link',
    replies(
      'text/html',
      `<div><script>write("</div>x")</script><p hidden>no</p><table><tr><td>a<td><td>1 &lt; 2<tr><td>b</table>
       <a href="https://pay.example/7">Pay</a></div>`,
    ),
    'a | | 1 < 2 |\nb |\nPay (https://pay.example/7)',
  ],
  [
    'a page that names its own encoding',
    replies('text/html', in1251('<html><meta charset="windows-1251"><p>')),
    'в пути',
  ],
  ['text that only looks like JSON', replies('text/plain', '42'), '42'],
  ['gzip', (_, response) => response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync('[1]')), [1]],
] as [string, Handler, unknown][])
  test(`reply: ${name}`, async () => assert.deepEqual((await call({}, { reply })).result, result));

test('result picks from the reply, which may be longer than the cap, and digits are kept', async () => {
  const reply = replies('application/json', `{"data":[{"price":1990.50}],"padding":"${'x'.repeat(200_000)}"}`);
  const { printed } = await call({ result: { price: '/data/0/price', gone: '/data/1' } }, { reply });
  assert.match(printed, /"result":{"price":1990.50,"gone":null}/);
});

test('a result over the cap stays valid, keeps whole items and its small fields, and is marked', async () => {
  const items = Array.from({ length: 500 }, (_, id) => ({ id, name: 'ёлка' }));
  const { result } = await call({}, { tool: { max_response_bytes: 300 }, reply: () => ({ items, total: 500 }) });
  assert.ok(Buffer.byteLength(JSON.stringify(result)) <= 300 && result.start.items.length > 5);
  assert.deepEqual(
    [result.truncated, result.start],
    [true, { items: items.slice(0, result.start.items.length), total: 500 }],
  );
});

const endless: Handler = (_, response) => {
  const pour = () => void (response.destroyed || response.write('x'.repeat(65536), pour));
  pour();
};
const dripping: Handler = (_, response) => {
  const timer = setInterval(() => response.write(' '), 20);
  response.on('close', () => clearInterval(timer));
};
for (const [name, reply, timeout, code, message] of [
  ['silent', () => undefined, '200ms', 'timeout', /within its timeout of 200ms/],
  ['dripping', dripping, '200ms', 'timeout', /within its timeout of 200ms/],
  ['endless', endless, '60s', 'too_large', /larger than the limit of 8388608 bytes/],
  [
    'a gzip bomb',
    (_, response) => response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(Buffer.alloc(50e6))),
    '60s',
    'too_large',
    /larger/,
  ],
  [
    'broken JSON',
    replies('application/json', '{"a":'),
    '60s',
    'bad_reply',
    /not valid JSON at line 1.*It begins: {"a":/,
  ],
  [
    'JSON nested too deep',
    replies('application/json', '['.repeat(1e5) + ']'.repeat(1e5)),
    '60s',
    'bad_reply',
    /nested deeper/,
  ],
  [
    'an error page',
    replies('text/html', '<style>p{}</style><h1>Closed</h1>', 503),
    '60s',
    'http_status',
    /503: Closed$/,
  ],
  ['not text', replies('image/png', cp1251), '60s', 'bad_reply', /image\/png, 6 bytes\) is not UTF-8/],
  [
    'an error',
    replies('application/json', '{"error":"\\u043d\\u0435\\u0442"}', 422),
    '60s',
    'http_status',
    /^HTTP 422: {"error":"нет"}$/,
  ],
] as [string, Handler, string, string, RegExp][])
  test(`a reply that is ${name} ends in a clear error`, async () => {
    const { error } = await call({}, { reply, tool: { timeout } });
    assert.equal(error.code, code);
    assert.match(error.message, message);
  });

test('a write is told apart: never sent, perhaps done, or done with an unreadable reply', async () => {
  const closed = await startBackend();
  closed.close();
  const write = { method: 'POST' };
  assert.match((await call({ ...write, url: closed.url })).error.message, /^cannot connect to .*: Connection refused/);
  assert.equal((await call(write, { reply: replies(undefined, '', 504) })).error.code, 'outcome_unknown');
  assert.equal((await call(write, { reply: () => undefined, tool: { timeout: '1s' } })).error.code, 'outcome_unknown');
  assert.equal(
    (await call({ ...write, read_only: true }, { reply: () => undefined, tool: { timeout: '100ms' } })).error.code,
    'timeout',
  );
  assert.match(
    (await call(write, { reply: replies('application/json', '{') })).error.message,
    /succeeded with HTTP 200, so do not repeat/,
  );
});

test('TLS is verified, against the given authority if there is one', async () => {
  const certificate = selfSignedCertificate();
  const { url } = await startBackend(() => ({ secure: true }), certificate);
  assert.match((await call({ url })).error.message, /^TLS failed with .*set ca_file/);
  await server.ok('PUT', '/v1/admin/files/ca.pem', certificate.cert);
  assert.deepEqual((await call({ url }, { tool: { ca_file: 'ca.pem' } })).result, { secure: true });
  assert.equal((await call({ url })).ok, false);
});

test('a new TLS connection resumes the last session, but only under the same authority', async () => {
  const certificate = selfSignedCertificate();
  const { url } = await startBackend((_, response) => {
    response.setHeader('connection', 'close');
    return { isResumed: (response.socket as TLSSocket).isSessionReused() };
  }, certificate);
  await server.ok('PUT', '/v1/admin/files/resumed.pem', certificate.cert);
  await server.ok('PUT', '/v1/admin/files/other.pem', selfSignedCertificate().cert);
  const callUnder = (ca_file?: string) => call({ url }, { tool: { ca_file } });
  assert.deepEqual((await callUnder('resumed.pem')).result, { isResumed: false });
  assert.deepEqual((await callUnder('resumed.pem')).result, { isResumed: true });
  assert.match((await callUnder('other.pem')).error.message, /^TLS failed/);
  assert.match((await callUnder()).error.message, /^TLS failed/);
});

test('many calls at once all run, and the next ones take their connections', async () => {
  const [count, sockets] = [40, new Set()];
  let arrived = 0;
  const { url } = await startBackend(async (_, response) => {
    sockets.add(response.socket);
    arrived++;
    await until(() => arrived % count === 0);
    return { found: true };
  });
  for (let round = 0; round < 2; round++)
    for (const { result } of await Promise.all(Array.from({ length: count }, () => call({ url }))))
      assert.deepEqual(result, { found: true });
  assert.equal(sockets.size, count);
});

const redirects =
  (status: number, location: string): Handler =>
  ({ url }, response) =>
    url === '/x' ? response.writeHead(status, { location }).end() : { at: url };
const withKey = { auth: { type: 'headers', headers: { 'X-Key': 'key-of-the-shop' } } };

test('a redirect inside the origin keeps the credentials, and a loop ends', async () => {
  assert.deepEqual((await call({}, { tool: withKey, reply: redirects(302, 'y?a=1') })).result, { at: '/y?a=1' });
  assert.equal(backend.requests[1]!.headers['x-key'], 'key-of-the-shop');
  assert.match((await call({}, { reply: redirects(302, '/x') })).error.message, /more than 5 times/);
  assert.match((await call({}, { reply: redirects(302, 'ftp://127.0.0.1/') })).error.message, /must start with http/);
});

test('a redirect to a private address needs the owner, even on an open connection, and gets no credentials', async () => {
  const trial = { tool: withKey, reply: redirects(302, `${elsewhere.url}/y`) };
  assert.equal((await call({}, trial)).error.code, 'blocked_address');
  await call({ url: elsewhere.url });
  assert.deepEqual([(await call({}, trial)).error.code, elsewhere.requests], ['blocked_address', []]);
  await server.ok('PUT', '/v1/admin/settings', { allowed_networks: ['127.0.0.1'] });
  assert.equal((await call({}, trial)).ok, true);
  assert.equal(elsewhere.requests[0]!.headers['x-key'], undefined);
});

test('a redirect never drops a write silently, nor sends its body to another origin', async () => {
  const post = (status: number, location: string) =>
    call({ method: 'POST' }, { args: { a: 1 }, reply: redirects(status, location) });
  const seen = () => backend.requests.map(({ method, url, body }) => `${method} ${url} ${body}`);
  await post(303, '/done');
  assert.deepEqual(seen(), ['POST /x {"a":1}', 'GET /done ']);
  await post(308, '/y');
  assert.deepEqual(seen(), ['POST /x {"a":1}', 'POST /y {"a":1}']);
  for (const [status, location] of [
    [301, '/y'],
    [302, '/x/'],
    [307, `${elsewhere.url}/y`],
  ] as const) {
    assert.match((await post(status, location)).error.message, /the address has moved to/);
    assert.equal(backend.requests.length + elsewhere.requests.length, 1);
  }
});

test('a write that is redirected to a failure or to a web page has an unknown outcome', async () => {
  for (const landing of [replies(undefined, '', 403), replies('text/html', '<h1>Sign in</h1>')]) {
    const reply: Handler = (request, response) =>
      (request.url === '/x' ? redirects(302, '/next') : landing)(request, response);
    assert.equal((await call({ method: 'POST' }, { reply })).error.code, 'outcome_unknown');
  }
});

test('a function whose address filters by a missing value is not offered, unless it has a default', async () => {
  for (const definition of [
    { query: { phone: '{{ phone_number }}' } },
    { url: '/x?a={{ call_parameters.account }}' },
  ]) {
    assert.equal((await call(definition)).error.code, 'forbidden');
    assert.equal((await call(definition, { as: { phone_number: '1', call_parameters: { account: 2 } } })).ok, true);
  }
  assert.equal((await call({ query: { lang: '{{ call_parameters.lang | default("ru") }}' } })).sent.url, '/x?lang=ru');
});

test('a large reply is read off the loop, with its secrets taken out; one nested too deep to store is an error', async () => {
  const reply: Handler = ({ headers }) => Array.from({ length: 50_000 }, () => ({ key: headers['x-key'] }));
  assert.deepEqual((await call({}, { tool: withKey, reply })).result.start[0], { key: '[redacted]' });
  assert.match(
    (await call({}, { reply: replies('application/json', '['.repeat(200) + ']'.repeat(200)) })).error.message,
    /deeper than 128/,
  );
});

for (const [name, definition, message] of [
  ['a key in a header', { headers: { authorization: 'Bearer abc' } }, /stored in the clear/],
  ['a variable in a header', { headers: { 'X-Key': { env: 'SHOP_KEY' } } }, /put it under the tool's secrets/],
  ['a variable in the query', { query: { key: { env: 'SHOP_KEY' } } }, /put it under the tool's secrets/],
  ['parameters without "properties"', { parameters: { id: { type: 'string' } } }, /under "properties"/],
] as const)
  test(`${name} is a fault`, async () => assert.match((await call(definition)).error.message, message));

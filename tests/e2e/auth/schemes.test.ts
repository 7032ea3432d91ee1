// The types of auth that need no authorization server.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { type Received, startBackend } from '../support/backend.ts';
import { beseda, callTool, writeProject } from '../support/cli.ts';
import { calls, says } from '../support/model.ts';
import { startShop } from '../support/shop.ts';
import { leaked } from './provider.ts';

const secret = 'k3y/with +odd&signs=я';
const echo = ({ url, headers }: Received) => ({ url, headers });
const [backend, elsewhere] = await Promise.all([startBackend(echo), startBackend()]);
const projectWith = (auth: object, path = '/echo') =>
  writeProject({
    settings: { allowed_networks: ['127.0.0.1'] },
    tools: {
      api: {
        kind: 'http',
        auth,
        functions: { get: { description: 'Gets.', url: backend.url + path, parameters: { type: 'object' } } },
      },
    },
  });
const base64 = (text: string) => Buffer.from(text).toString('base64');
const inQuery = encodeURIComponent(secret);

const schemes: [name: string, auth: object, sent: (request: Received) => unknown, wire: string][] = [
  ['headers', { type: 'headers', headers: { 'X-Key': 'a/b+c=12345' } }, (r) => r.headers['x-key'], 'a/b+c=12345'],
  ['query', { type: 'query', query: { key: `${secret}\n` } }, (r) => r.url.split('key=')[1], inQuery],
  [
    'basic',
    { type: 'basic', user: 'иван', password: `${secret}\r\n` },
    (r) => r.headers.authorization,
    `Basic ${base64(`иван:${secret}`)}`,
  ],
  ['bearer', { type: 'bearer', token: ' tok-12345\n' }, (r) => r.headers.authorization, 'Bearer tok-12345'],
  [
    'bearer, pasted whole',
    { type: 'bearer', token: 'Bearer tok-12345' },
    (r) => r.headers.authorization,
    'Bearer tok-12345',
  ],
];

for (const [name, auth, sent, wire] of schemes) {
  const credential = wire.split(' ').at(-1)!;

  test(`${name}: is exact on the wire, and is taken out of a result, an error and a trace`, async () => {
    for (const status of [200, 500]) {
      backend.handler = (request, response) => ((response.statusCode = status), echo(request));
      const printed = JSON.stringify(await callTool(projectWith(auth), 'get', {}, '--trace'));
      assert.equal(sent(backend.requests.at(-1)!), wire);
      assert.ok(printed.includes('[redacted]') && !printed.includes(credential), printed);
    }
  });

  test(`${name}: does not follow a redirect to another origin, even inside the address`, async () => {
    const redirectTo = async (location: string) => {
      backend.handler = (_, response) => response.writeHead(302, { location }).end();
      elsewhere.requests.length = 0;
      return callTool(projectWith(auth), 'get');
    };
    assert.equal((await redirectTo(`${elsewhere.url}/file`)).ok, true);
    assert.ok(!JSON.stringify(elsewhere.requests).includes(credential));
    const spelling = name === 'query' ? inQuery.replaceAll('%20', '+').toLowerCase() : encodeURIComponent(credential);
    const { error } = await redirectTo(`${elsewhere.url}/file?from=${spelling}`);
    assert.match(error.message, /its address holds a secret/);
    assert.deepEqual(elsewhere.requests, []);
  });
}

test('a key in the query replaces an argument of the same name, and keeps the others', async () => {
  backend.handler = echo;
  await callTool(projectWith({ type: 'query', query: { key: 'real-key' } }, '/echo?v=1'), 'get', {
    key: 'mine',
    a: 'b',
  });
  assert.equal(backend.requests.at(-1)!.url, '/echo?v=1&a=b&key=real-key');
});

test('headers go beside another type, and basic needs no password', async () => {
  await callTool(projectWith({ type: 'basic', user: 'shop', headers: { 'X-Tenant': 'north' } }), 'get');
  const { headers } = backend.requests.at(-1)!;
  assert.deepEqual([headers.authorization, headers['x-tenant']], [`Basic ${base64('shop:')}`, 'north']);
});

test("passthrough sends the asking user's token, stores it nowhere, and offers nothing without one", async () => {
  const { model, backend, server } = await startShop({ tool: { auth: { type: 'passthrough' } } });
  backend.handler = echo;
  const tokens = ['token-of-anna-123', 'token-of-boris-456'];
  const talk = await server.talkTo('shop');
  for (const token of tokens) {
    model.script(calls(['get_order', { id: '1' }]), says('Done'));
    await talk.asGuest.say('Where is it?', { 'X-User-Token': token });
    assert.equal(backend.requests.at(-1)!.headers.authorization, `Bearer ${token}`);
    assert.equal(model.results.at(-1).headers.authorization, 'Bearer [redacted]');
  }
  for (const headers of [undefined, { 'X-User-Token': ' ' }]) {
    model.script(calls(['get_order', { id: '1' }]), says('No'));
    await talk.say('And now?', headers);
    assert.deepEqual(model.offered, []);
  }
  assert.equal(backend.requests.length, 2);

  model.script(calls(['cancel', { id: '1' }]), says('Cancelled'));
  const { approval } = await talk.say('Cancel it', { 'X-User-Token': tokens[0]! });
  await server.ok('POST', `${talk.path}/approvals/${approval.id}`, { approve: true }, { 'X-User-Token': tokens[1]! });
  assert.equal(backend.requests.at(-1)!.headers.authorization, `Bearer ${tokens[1]}`);
  assert.deepEqual(leaked(server, tokens), []);
});

test('passthrough can name its header, and takes BESEDA_USER_TOKEN on the command line', async () => {
  const folder = projectWith({ type: 'passthrough', header: 'X-Session' });
  assert.equal((await callTool(folder, 'get')).error.code, 'forbidden');
  await beseda(['tools', 'call', folder, 'get'], { env: { BESEDA_USER_TOKEN: 'session-1' } });
  const { headers } = backend.requests.at(-1)!;
  assert.deepEqual([headers['x-session'], headers.authorization], ['session-1', undefined]);
});

const url = 'https://id.example/oauth';
const faults: [auth: object, message: RegExp][] = [
  [{ type: 'query' }, /auth of type query needs "query"/],
  [{ type: 'bearer', token: 'abcd', user: 'x' }, /user: auth of type bearer does not use this/],
  [{ type: 'bearer', token: 'ab\ncd' }, /token: .*line break/],
  [{ type: 'basic', user: 'me:secret' }, /user: cannot hold a colon/],
  [{ type: 'passthrough', header: 'X Y' }, /header: a header's name/],
  [{ type: 'oauth', token_url: url, client_id: 'a' }, /client credentials needs "client_secret"/],
  [{ type: 'oauth', authorization_url: url, client_id: 'a' }, /authorization code needs "token_url"/],
  [{ type: 'oauth', per: 'customer', token_url: url, client_id: 'a' }, /needs "authorization_url"/],
  [{ type: 'oauth', per: 'customer', refresh_token: 'abcd' }, /per: OAuth with a given token does not use this/],
  [{ type: 'oauth', issuer: 'id.example' }, /issuer: not a valid address/],
  [{ type: 'oauth', parameters: { state: 'x' } }, /parameters\/state: the server sends this itself/],
  [{ type: 'oauth', scope: 'read' }, /scopes/],
];

test('check names what is wrong with auth', async () => {
  for (const [auth, message] of faults) {
    const { status, stdout } = await beseda(['check', projectWith(auth)]);
    assert.equal(status, 1, stdout);
    assert.match(stdout, message);
  }
});

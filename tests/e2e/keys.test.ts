// Who may do what.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { calls, fails } from './support/model.ts';
import { startServer } from './support/server.ts';
import { startShop } from './support/shop.ts';
import { until } from './support/wait.ts';

const { model, backend, server, project } = await startShop();
await server.ok('PUT', '/v1/admin/agents/internal', { model: 'main' });
const [secret, publishable] = [await server.newKey({ type: 'secret' }), await server.newKey({ type: 'publishable' })];
const start = async (client: typeof secret, fields: object, headers = {}) =>
  (await client.request('POST', '/v1/conversations', fields, headers)).status;

test('every route refuses whoever it is not for', async () => {
  const [own, other] = [await publishable.talkTo('shop'), await publishable.talkTo('shop')];
  const { paths } = await server.ok('GET', '/openapi.json');
  let tried = 0;
  for (const [template, item] of Object.entries<any>(paths))
    for (const [method, { security }] of Object.entries<any>(item)) {
      if (!security.length) continue;
      const path = template.replace('{conversation}', other.started.id).replace(/{\w+}/g, 'shop');
      const status = async (key?: string) => (await server.as(key).request(method.toUpperCase(), path)).status;
      const where = `${method} ${template}`;
      assert.deepEqual(
        [await status(), await status('sk_wrong'), await status(own.started.token)],
        [401, 401, 403],
        where,
      );
      if (where !== 'post /v1/conversations') assert.equal(await status(publishable.key), 403, where);
      if (path.startsWith('/v1/admin')) assert.equal(await status(secret.key), 403, where);
      tried++;
    }
  assert.ok(tried > 35);
});

test('a guest cannot claim an identity, reach a private agent, or fill a bound parameter', async () => {
  for (const claim of [{ customer_id: '1' }, { groups: ['staff'] }, { phone_number: '+7' }, { history: [] }])
    assert.equal(await start(publishable, { agent: 'shop', ...claim }), 403);
  assert.deepEqual(
    [await start(publishable, { agent: 'internal' }), await start(secret, { agent: 'internal' })],
    [403, 201],
  );

  const functions = { plan: { url: backend.url, bind: { plan: 'call_parameters.plan' } } };
  await server.ok('PUT', '/v1/admin/tools/plans', { kind: 'http', functions });
  await server.ok('PUT', '/v1/admin/agents/planner', { model: 'main', visibility: 'public', tools: ['plans'] });
  const fields = { call_parameters: { plan: 'gold' } };
  const guest = (await publishable.talkTo('planner', fields)).asGuest;
  await guest.say('Hi');
  assert.deepEqual(model.offered, []);
  assert.equal((await guest.client.request('POST', `${guest.path}/identify`, { customer_id: '1' })).status, 403);
  await (await secret.talkTo('planner', fields)).asGuest.say('Hi');
  assert.deepEqual(model.offered, ['plan']);
});

test("a guest's parameters reach no request and open no route, unless the owner reads them as unverified", async () => {
  const [id, unverified] = ['{{ call_parameters.id }}', '{{ unverified_parameters.id }}'];
  const post = { method: 'POST', url: `${backend.url}/post` };
  const functions = {
    by_path: { url: `${backend.url}/people/${id}` },
    by_query: { url: backend.url, query: { id } },
    by_rest: { ...post, query: { id: '{{ call_parameters.id | default(0) }}' }, headers: { 'X-Id': id }, body: { id } },
    knowingly: { url: `${backend.url}/pages/${unverified}`, bind: { page: 'unverified_parameters.id' } },
    save: { ...post, parameters: { type: 'object' } },
  };
  await server.ok('PUT', '/v1/admin/tools/people', { kind: 'http', functions });
  await server.ok('PUT', '/v1/admin/agents/clerk', {
    model: 'main',
    visibility: 'public',
    tools: ['people'],
    before_start: 'by_path',
    handoffs: [{ to: 'internal', when: 'Staff', if: 'call_parameters.id' }],
    form: {
      fields: [
        { name: 'code', required: true, skip_if: 'call_parameters.id' },
        { name: 'day', required: true },
      ],
      submit: { call: 'save', with: { id, code: '{{ fields.code }}' } },
    },
  });
  const guarded = ['by_path', 'by_query', 'transfer_to_internal'];
  const visit = async (client: typeof secret) => {
    backend.requests.length = 0;
    backend.handler = () => ({});
    model.script(calls(['by_rest'], ['knowingly']), calls(['save_answers', { answers: { code: 'c', day: 'Monday' } }]));
    await (await client.talkTo('clerk', { call_parameters: { id: 7 } })).asGuest.say('Hi');
    const sent = backend.requests.map(({ url, headers, body }) => [url, headers['x-id'], body].join(' ').trim());
    return [guarded.filter((name) => model.offered.includes(name)), sent];
  };
  assert.deepEqual(await visit(publishable), [[], ['/pages/7?page=7', '/post?id=0  {}', '/post  {"code":"c"}']]);
  assert.deepEqual(await visit(secret), [
    guarded,
    ['/people/7?direction=inbound', '/pages/7?page=7', '/post?id=7 7 {"id":7}', '/post  {"id":7}'],
  ]);
});

test('a guest sees messages and names, but no arguments, results, parameters or details of errors', async () => {
  const talk = (await secret.talkTo('shop', { customer_id: 'HIDDEN', call_parameters: { note: 'HIDDEN' } })).asGuest;
  backend.handler = () => ({ margin: 'HIDDEN' });
  model.script(calls(['get_order', { id: 'HIDDEN' }]), fails(400, 'HIDDEN'), fails(400, 'HIDDEN'));
  const streamed = await (await talk.stream('Hi')).readUntil();
  const seen = [
    streamed,
    (await talk.attempt('Again')).body,
    await talk.read(),
    await talk.events(),
    await (await talk.follow()).readUntil('turn.done'),
  ];
  assert.doesNotMatch(JSON.stringify(seen), /HIDDEN/);
  assert.deepEqual(
    streamed.map(({ event, data }) => [event, data.name ?? data.code]),
    [
      ['tool.started', 'get_order'],
      ['tool.finished', 'get_order'],
      ['error', 'model_error'],
      ['turn.done', undefined],
    ],
  );
});

test('groups and active apply at the start and to every message', async () => {
  const staff = { model: 'main', visibility: { groups: ['staff', 'boss'] } };
  await server.ok('PUT', '/v1/admin/agents/staff', staff);
  assert.deepEqual(
    [await start(secret, { agent: 'staff' }), await start(secret, { agent: 'staff', groups: ['x'] })],
    [403, 403],
  );
  const talk = await secret.talkTo('staff', { groups: ['x', 'staff'] });
  await server.ok('PUT', '/v1/admin/agents/staff', { ...staff, active: false });
  assert.equal((await talk.attempt('Hi')).body.error.code, 'agent_inactive');
  assert.equal(await start(secret, { agent: 'staff', groups: ['staff'] }), 409);
  await server.ok('PUT', '/v1/admin/agents/staff', { ...staff, visibility: { groups: ['boss'] } });
  assert.equal((await talk.attempt('Hi')).status, 403);
});

test('scopes and agents narrow a secret key', async () => {
  const [shop, internal] = [await server.talkTo('shop'), await server.talkTo('internal')];
  const reader = await server.newKey({
    type: 'secret',
    scopes: ['conversations:read', 'admin:read'],
    agents: ['internal'],
  });
  const statuses = [];
  for (const [method, path] of [
    ['GET', internal.path],
    ['GET', shop.path],
    ['POST', `${internal.path}/end`],
    ['DELETE', internal.path],
    ['GET', '/v1/admin/agents/shop'],
    ['DELETE', '/v1/admin/agents/shop'],
    ['GET', '/v1/admin/keys'],
  ])
    statuses.push((await reader.request(method!, path!)).status);
  assert.deepEqual(statuses, [200, 403, 403, 403, 200, 403, 403]);
  const { conversations } = await reader.ok('GET', '/v1/conversations');
  assert.deepEqual([...new Set(conversations.map(({ agent }: any) => agent))], ['internal']);
  assert.equal(await start(await server.newKey({ type: 'publishable', agents: ['planner'] }), { agent: 'shop' }), 403);
});

test('origins limit a key and its tokens, and only guests or listed pages can read replies', async () => {
  const [good, bad] = [{ origin: 'https://shop.example' }, { origin: 'https://shop.example.evil.example' }];
  const page = await server.newKey({ type: 'publishable', origins: ['https://Shop.example:443/cart'] });
  const allowed = async (client: typeof page, headers: typeof good) =>
    (await client.request('POST', '/v1/conversations', { agent: 'shop' }, headers)).headers.get(
      'access-control-allow-origin',
    );
  assert.equal(await allowed(page, good), good.origin);
  const { status, body, headers } = await page.request('POST', '/v1/conversations', { agent: 'shop' }, bad);
  assert.deepEqual([status, Object.keys(body)], [403, ['error']]);
  assert.equal(headers.get('access-control-allow-origin'), bad.origin, 'a page may read why it is refused');
  const listing = await server.newKey({ type: 'secret', origins: [good.origin] });
  assert.deepEqual([await allowed(listing, good), await allowed(listing, bad)], [good.origin, null]);
  assert.deepEqual([await allowed(publishable, bad), await allowed(secret, good)], [bad.origin, null]);
  assert.equal((await (await page.talkTo('shop')).asGuest.attempt('Hi', bad)).status, 403);
  const preflight = await server.as().request('OPTIONS', '/v1/conversations/x/messages', undefined, {
    ...good,
    'access-control-request-headers': 'authorization',
  });
  assert.deepEqual([preflight.status, preflight.headers.get('access-control-allow-headers')], [204, 'authorization']);
});

test('revoking a key ends it, its tokens and their streams; a key is never shown again', async () => {
  const { id, key } = await server.ok('POST', '/v1/admin/keys', { type: 'secret', name: 'Backend' });
  assert.match(key, /^sk_/);
  const talk = await server.as(key).talkTo('shop');
  const stream = await talk.asGuest.follow();
  await stream.readUntil('conversation.started');
  const listing = await server.request('GET', '/v1/admin/keys');
  assert.ok(listing.text.includes(id) && !listing.text.includes(key));
  await server.ok('DELETE', `/v1/admin/keys/${id}`);
  assert.deepEqual([(await talk.attempt('Hi')).status, (await talk.asGuest.attempt('Hi')).status], [401, 401]);
  await server.ok('POST', `${talk.path}/messages`, { text: 'Private' });
  assert.equal((await stream.readUntil()).length, 1);
});

test('a token cannot be altered, expires, and can be renewed by the backend', async () => {
  const [talk, other] = [await secret.talkTo('shop'), await secret.talkTo('shop')];
  assert.equal(
    (await server.as(talk.started.token.replace(talk.started.id, other.started.id)).request('GET', other.path)).status,
    401,
  );
  await server.ok('PUT', '/v1/admin/settings', { token_lifetime: '50ms' });
  const brief = (await secret.talkTo('shop')).asGuest;
  await until(async () => (await brief.client.request('GET', brief.path)).status === 401);
  await server.ok('PUT', '/v1/admin/settings', {});
  await server.as((await secret.ok('POST', `${brief.path}/token`)).token).ok('GET', brief.path);
});

test('a key that may only write, or only read, gets no token for a conversation', async () => {
  const { path } = await secret.talkTo('shop');
  for (const [held, lacked] of [
    ['write', 'read'],
    ['read', 'write'],
  ]) {
    const key = await server.newKey({ type: 'secret', scopes: [`conversations:${held}`] });
    const { status, body } = await key.request('POST', `${path}/token`);
    assert.deepEqual([status, body.error?.message], [403, `this key lacks the scope conversations:${lacked}`]);
  }
});

test('guests are limited by default, by address, and a forwarded address counts only from a trusted proxy', async () => {
  const fresh = await startServer({ project });
  const guest = await fresh.newKey({ type: 'publishable' });
  const from = (address: string) =>
    guest.request('POST', '/v1/conversations', { agent: 'shop' }, { 'x-forwarded-for': address });
  const replies = await Promise.all(Array.from({ length: 60 }, (_, n) => from(`198.51.100.${n}`)));
  const refused = replies.filter(({ status }) => status === 429);
  assert.ok(refused.length > 20 && refused.length <= 30 && Number(refused[0]!.headers.get('retry-after')) > 0);
  assert.equal(await start(fresh, { agent: 'shop' }), 201);

  await fresh.ok('PUT', '/v1/admin/settings', { trusted_proxies: ['127.0.0.0/8'], guest_limits: { conversations: 1 } });
  const statuses = [];
  const ipv6 = ['2001:db8:0:1::1', '2001:db8:0:2::1', '2001:db8:0:1:ffff::2'];
  for (const chain of ['198.51.100.1', '198.51.100.2', '198.51.100.3, 198.51.100.2', ...ipv6])
    statuses.push((await from(chain)).status);
  assert.deepEqual(statuses, [201, 201, 429, 201, 201, 429]);
});

test("without BESEDA_ADMIN_KEY the owner's key is made once; setting the variable replaces it", async () => {
  const fresh = await startServer({ env: { BESEDA_ADMIN_KEY: undefined } });
  const owner = fresh.as(/once: (\S+)/.exec(fresh.log)![1]);
  await fresh.restart();
  await owner.ok('GET', '/v1/admin/keys');
  assert.equal(fresh.log.split(owner.key!).length, 2);
  fresh.options.env = {};
  await fresh.restart();
  assert.equal((await owner.request('GET', '/v1/admin/keys')).status, 401);
});

test("changing the owner's key ends the tokens that it made", async () => {
  const fresh = await startServer({ project });
  const talk = (await fresh.talkTo('shop')).asGuest;
  await fresh.restart();
  await talk.read();
  for (const BESEDA_ADMIN_KEY of ['another-key-of-the-owner', undefined]) {
    fresh.options.env = { BESEDA_ADMIN_KEY };
    await fresh.restart();
    assert.equal((await talk.attempt('Hi')).status, 401);
  }
});

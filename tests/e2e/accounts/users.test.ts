import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startServer } from '../support/server.ts';
import { startShop } from '../support/shop.ts';
import { storeSql } from '../support/store.ts';
import { newUser, password, SignedIn, signIn, statusOf, trySignIn } from './support.ts';

test("only the owner's key makes the first owner, and only once", async () => {
  const server = await startServer();
  const first = { login: ' Анна@Example.COM ', password };
  assert.deepEqual(await server.as().ok('GET', '/v1/session'), { needs_setup: true });
  assert.equal(await statusOf(server.as(), 'POST', '/v1/setup', first), 401);
  assert.equal(await statusOf(server.as('a guess'), 'POST', '/v1/setup', first), 401);

  const replies = await Promise.all([first, first].map((user) => server.request('POST', '/v1/setup', user)));
  assert.deepEqual(replies.map((reply) => reply.status).sort(), [201, 409]);
  const anna = SignedIn.from(
    server,
    replies.find((reply) => reply.status === 201)!,
  );
  assert.deepEqual([anna.session.user.login, anna.session.user.role], ['анна@example.com', 'owner']);
  assert.deepEqual(await server.as().ok('GET', '/v1/session'), { needs_setup: false });

  await server.restart();
  assert.deepEqual((await anna.ok('GET', '/v1/session')).session, anna.session);
  assert.equal((await signIn(server, { login: 'АННА@example.com' })).session.manages_server, true);
});

test('a cookie alone changes nothing, and other pages cannot read with it', async () => {
  const server = await startServer();
  const [owner, other] = [await newUser(server, 'owner'), await newUser(server, 'editor')];
  const put = (headers: Record<string, string>) =>
    statusOf(server.as(), 'PUT', '/v1/admin/settings', {}, { cookie: `theme=dark; ${owner.cookie}`, ...headers });
  assert.equal(await put({}), 403);
  assert.equal(await put({ 'x-csrf-token': other.session.csrf_token }), 403);
  assert.equal(await put({ 'x-csrf-token': owner.session.csrf_token }), 200);

  const read = await owner.request('GET', '/v1/admin/users', undefined, { origin: 'https://other.example' });
  assert.equal(read.headers.get('access-control-allow-origin'), null);
  assert.doesNotMatch(read.text, /argon2|password/);
  assert.equal((await trySignIn(server, { login: 'owner' }, { 'content-type': 'text/plain' })).status, 400);
  const secure = await trySignIn(server, { login: 'owner' }, { origin: 'https://bot.example' });
  assert.match(secure.headers.get('set-cookie')!, /; HttpOnly; SameSite=Strict; Secure$/);

  const [, ...claims] = other.cookie.split('.');
  const renamed = [`beseda_session=${owner.session.user.id}`, ...claims].join('.');
  for (const cookie of [renamed, owner.cookie.slice(0, -2), 'beseda_session=', 'beseda_session=...'])
    assert.equal(await statusOf(server.as(), 'GET', '/v1/admin/users', undefined, { cookie }), 401, cookie);
});

test('a session ends with signing out, a new password, a reset and removal', async () => {
  const server = await startServer();
  const laptop = await newUser(server, 'editor');
  const [phone, kiosk] = [await signIn(server, { login: 'editor' }), await signIn(server, { login: 'editor' })];
  const statuses = (...users: SignedIn[]) =>
    Promise.all(users.map((user) => statusOf(user, 'GET', '/v1/admin/agents')));
  await kiosk.ok('DELETE', '/v1/session');
  assert.deepEqual(await statuses(laptop, phone, kiosk), [200, 200, 401]);

  const change = (current_password: string) =>
    laptop.request('POST', '/v1/session/password', { current_password, password: 'мой новый пароль' });
  assert.equal((await change('not this one')).body.error.pointer, '/current_password');
  const renewed = SignedIn.from(server, await change(password));
  assert.deepEqual(await statuses(laptop, phone, renewed), [401, 401, 200]);
  assert.equal((await trySignIn(server, { login: 'editor' })).status, 401);
  await signIn(server, { login: 'editor', password: 'мой новый пароль'.normalize('NFD') });

  const path = `/v1/admin/users/${laptop.session.user.id}`;
  await server.ok('PATCH', path, { password });
  const afterReset = await signIn(server, { login: 'editor' });
  assert.deepEqual(await statuses(renewed, afterReset), [401, 200]);
  await server.ok('PATCH', path, { role: 'operator' });
  assert.deepEqual(await statuses(afterReset), [403]);
  await server.ok('DELETE', path);
  assert.deepEqual(await statuses(afterReset), [401]);
});

test('bad users are refused at their field, and the last owner stays', async () => {
  const server = await startServer();
  const owner = await newUser(server, 'owner');
  const rows: [object, number, string][] = [
    [{ login: 'OWNER' }, 409, '/login'],
    [{ login: 'two words' }, 400, '/login'],
    [{ login: ' ' }, 400, '/login'],
    [{ password: 'short' }, 400, '/password'],
    [{ role: 'root' }, 400, '/role'],
  ];
  for (const [fields, status, pointer] of rows) {
    const reply = await owner.request('POST', '/v1/admin/users', { login: 'new', role: 'editor', password, ...fields });
    assert.deepEqual([reply.status, reply.body.error.pointer], [status, pointer]);
    assert.doesNotMatch(reply.text, /"short|horse/);
  }
  const path = `/v1/admin/users/${owner.session.user.id}`;
  assert.equal(await statusOf(owner, 'DELETE', path), 409);
  assert.equal(await statusOf(owner, 'PATCH', path, { role: 'editor' }), 409);
  assert.equal(await statusOf(owner, 'PATCH', path, { password }), 403);
  await newUser(owner, 'owner', 'heir');
  assert.equal(await statusOf(owner, 'DELETE', path), 204);
});

test('wrong passwords are limited alike for known and unknown logins, across a restart', async () => {
  const server = await startServer({ project: { settings: { trusted_proxies: ['127.0.0.1'] } } });
  await newUser(server, 'owner');
  const from = (address: string) => ({ 'x-forwarded-for': address });
  for (const login of ['owner', 'nobody']) {
    const guess = () => trySignIn(server, { login, password: 'wrong' }, from('203.0.113.1'));
    const replies = await Promise.all(Array.from({ length: 8 }, guess));
    assert.deepEqual(replies.map((reply) => reply.status).sort(), [401, 401, 401, 401, 401, 429, 429, 429]);
  }
  await server.restart();
  const refused = await trySignIn(server, { login: 'Owner' }, from('203.0.113.1'));
  assert.equal(refused.status, 429);
  assert.ok(Number(refused.headers.get('retry-after')) > 0);
  for (let count = 0; count < 6; count++)
    assert.equal((await trySignIn(server, { login: 'owner' }, from('203.0.113.2'))).status, 200);

  // As if many addresses had used up every allowance but that of the user's own.
  storeSql(server.data, "DELETE FROM password_attempts WHERE subject NOT LIKE 'right %'");
  await trySignIn(server, { login: 'owner', password: 'wrong' }, from('203.0.113.3'));
  storeSql(server.data, 'UPDATE password_attempts SET forgotten_at = forgotten_at + 3600000');
  assert.equal((await trySignIn(server, { login: 'owner' }, from('203.0.113.4'))).status, 429);
  assert.equal((await trySignIn(server, { login: 'owner' }, from('203.0.113.2'))).status, 200);
});

test("an operator cannot write in a colleague's name or open a private agent, and guests see no login", async () => {
  const { server } = await startShop();
  await server.ok('PUT', '/v1/admin/agents/payroll', { model: 'main' });
  const [olga, ivan] = [await newUser(server, 'operator', 'olga@x'), await newUser(server, 'operator', 'ivan@x')];
  const talk = await server.talkTo('shop');
  const reply = { role: 'operator', text: 'Hello' };
  await olga.ok('POST', `${talk.path}/takeover`);
  assert.equal(await statusOf(ivan, 'POST', `${talk.path}/takeover`), 409);
  assert.equal(await statusOf(ivan, 'POST', `${talk.path}/messages`, reply), 409);
  await olga.ok('POST', `${talk.path}/messages`, reply);
  assert.match(JSON.stringify(await talk.events()), /"login":"olga@x"/);
  assert.doesNotMatch(JSON.stringify([await talk.asGuest.events(), await talk.asGuest.read()]), /olga/);

  assert.equal(await statusOf(olga, 'POST', `${talk.path}/release`, { agent: 'payroll' }), 403);
  assert.equal((await ivan.ok('POST', `${talk.path}/release`)).agent, 'shop');
});

test("a user's tokens end with their demotion or a new password", async () => {
  const { server } = await startShop();
  const { path } = await server.talkTo('shop', { customer_id: 'anna' });
  for (const [login, change] of Object.entries({ demoted: { role: 'operator' }, reset: { password: 'another one' } })) {
    const editor = await newUser(server, 'editor', login);
    const holder = server.as((await editor.ok('POST', `${path}/token`)).token);
    await holder.ok('GET', path);
    await server.ok('PATCH', `/v1/admin/users/${editor.session.user.id}`, change);
    assert.equal(await statusOf(holder, 'GET', path), 401, login);
  }
  for (const token of ['ct_', 'ct_a', 'ct_a.b', 'ct_a.owner.1', 'ct_a.owner.1.', 'ct_....'])
    assert.equal(await statusOf(server.as(token), 'GET', path), 401, token);
});

test("an operator answers in their own name, and never in the customer's", async () => {
  const { server } = await startShop();
  const [operator, talk] = [await newUser(server, 'operator'), await server.talkTo('shop')];
  assert.equal(await statusOf(operator, 'POST', `${talk.path}/messages`, { text: 'Cancel my order' }), 403);
  await operator.ok('POST', `${talk.path}/takeover`, { operator: 'Olga' });
  await operator.ok('POST', `${talk.path}/messages`, { role: 'operator', text: 'Hello' });
  assert.equal((await operator.ok('GET', talk.path)).messages.at(-1).text, 'Hello');

  const stream = await operator.stream('GET', `${talk.path}/events`);
  await stream.readUntil('message');
  await server.ok('DELETE', `/v1/admin/users/${operator.session.user.id}`);
  await talk.say('said after the removal');
  assert.doesNotMatch(JSON.stringify(await stream.readUntil()), /after the removal/);
});

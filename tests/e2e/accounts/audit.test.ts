import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startShop } from '../support/shop.ts';
import { refuseInserts } from '../support/store.ts';
import { newUser, password, statusOf } from './support.ts';

test('the audit trail says who changed what, and leaves out reads, refusals and values', async () => {
  const { server, project } = await startShop();
  const editor = await newUser(server, 'editor', 'boris');
  await editor.ok('PUT', '/v1/admin/agents/shop', { ...project.agents.shop, prompt: 'A new prompt' });
  await editor.ok('PUT', '/v1/admin/agents/shop', { ...project.agents.shop, prompt: 'A new prompt' });
  await editor.ok('GET', '/v1/admin/agents');
  assert.equal(await statusOf(editor, 'DELETE', '/v1/admin/models/main'), 409);
  const key = await server.ok('POST', '/v1/admin/keys', { type: 'secret', name: 'CRM' });
  const talk = await server.as(key.key).talkTo('shop');
  await server.as(key.key).ok('DELETE', talk.path);
  await server.ok('DELETE', `/v1/admin/keys/${key.id}`);
  await editor.ok('DELETE', '/v1/admin/agents/shop');
  await server.ok('PATCH', `/v1/admin/users/${editor.session.user.id}`, { password });

  const { entries } = await server.ok('GET', '/v1/admin/audit');
  const lines = entries.map((entry: any) => [entry.actor, entry.action, entry.target, entry.details]).reverse();
  assert.deepEqual(lines.slice(-9), [
    ['project file', 'resource.created', 'agents/shop', { version: 1 }],
    ['owner', 'user.created', 'users/boris', { role: 'editor' }],
    ['boris', 'session.started', 'users/boris', undefined],
    ['boris', 'resource.changed', 'agents/shop', { version: 2, fields: ['prompt'] }],
    ['owner', 'key.created', `keys/${key.id}`, { type: 'secret', name: 'CRM' }],
    [key.id, 'request', `DELETE ${talk.path}`, undefined],
    ['owner', 'key.revoked', `keys/${key.id}`, { type: 'secret', name: 'CRM' }],
    ['boris', 'resource.deleted', 'agents/shop', { version: 3 }],
    ['owner', 'user.changed', 'users/boris', { role: 'editor', fields: ['password'] }],
  ]);
  assert.deepEqual([entries[1].actor_type, entries[1].address], ['user', '127.0.0.1']);

  const query = '/v1/admin/audit?actor=boris&action=resource.&target=agents/&limit=1';
  const first = await server.ok('GET', query);
  const second = await server.ok('GET', `${query}&before=${first.next}`);
  assert.deepEqual([first.entries[0].action, second.entries[0].action], ['resource.deleted', 'resource.changed']);
  assert.equal(second.next, undefined);
});

test('an export is recorded without the values of its filters, or else is refused', async () => {
  const { server } = await startShop();
  await server.talkTo('shop', { customer_id: 'anna' });
  const operator = await newUser(server, 'operator', 'vera');
  const path = '/v1/conversations/export?customer_id=anna&locale=ru';
  assert.match(await (await operator.send('GET', path)).text(), /anna/);
  const [{ actor, action, target, details }] = (await server.ok('GET', '/v1/admin/audit')).entries;
  assert.deepEqual(
    [actor, action, target, details],
    ['vera', 'conversations.exported', 'conversations', { filters: ['customer_id'] }],
  );
  refuseInserts(server.data, 'audit_entries', 'disk is full', '1 = 1');
  assert.equal(await statusOf(operator, 'GET', path), 503);
});

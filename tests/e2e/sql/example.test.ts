// examples/sql as its comments say to run it, on a server without TLS; and faults that need no database.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { beseda, callTool, root, writeProject } from '../support/cli.ts';
import { calls, startModel } from '../support/model.ts';
import { startServer } from '../support/server.ts';
import { startDatabase } from './support.ts';

const folder = join(root, 'examples/sql');
const [database, model] = await Promise.all([startDatabase('PostgreSQL'), startModel()]);
await database.sql(readFileSync(join(folder, 'schema.sql'), 'utf8').replace(":'password'", "'example-password'"));
const env = { DB_PORT: String(database.port), DB_PASSWORD: 'example-password', OPENAI_BASE_URL: model.config.base_url };

test('the commands of the example', async () => {
  const call = async (...args: string[]) => (await beseda(['tools', 'call', folder, ...args], { env })).stdout;
  assert.match(await call('find_products', '{"tags": ["kitchen"]}'), /\[\["012","Teapot",850.00,.*\["007",.*1990.50/);
  assert.equal(JSON.parse(await call('find_products', '{"max_price": 2000}')).result.rows.length, 2);
  assert.deepEqual(JSON.parse(await call('my_orders', '--customer-id', '8')).result.rows, [
    [1044, 'Desk lamp', 'delivered', '2026-12-01T15:15:00Z'],
  ]);
});

test('its agent offers "my orders" to a customer and not to a guest', async () => {
  const server = await startServer({ folder, env });
  model.script(calls(['my_orders']));
  await (await server.talkTo('shop', { customer_id: '7' })).say('What have I ordered?');
  assert.deepEqual(
    model.results[0].rows.map(([id]: number[]) => id),
    [1043, 1042],
  );
  const page = await server.newKey({ type: 'publishable' });
  await (await page.talkTo('shop')).asGuest.say('What have I ordered?');
  assert.deepEqual(model.offered, ['find_products']);
});

test('a server without TLS is refused unless tls is off', async () => {
  for (const tls of ['verify', 'unverified']) {
    const project = { tools: { db: { ...database.tool, tls, functions: { one: { sql: 'SELECT 1' } } } } };
    assert.match((await callTool(writeProject(project), 'one')).error.message, /does not support SSL.*set tls: off/);
  }
});

const faults: [name: string, fields: object, message: RegExp][] = [
  ['an address for a host', { host: 'postgres://db/shop' }, /host.*only a name or an IP address/],
  ['a port in the host', { host: 'db:5432' }, /fields of their own/],
  ['another name of the driver', { driver: 'postgresql' }, /"postgres"/],
  ['an undeclared parameter', { functions: { f: { sql: 'SELECT @id' } } }, /@id is not declared/],
  [
    'a bound value that the query forgets',
    { functions: { f: { sql: 'SELECT * FROM orders', bind: { customer: 'customer_id' } } } },
    /never uses @customer, so every caller would get the same rows/,
  ],
];
for (const [name, fields, message] of faults)
  test(`check names ${name}`, async () => {
    const { status, stdout } = await beseda([
      'check',
      writeProject({ tools: { db: { ...database.tool, ...fields } } }),
    ]);
    assert.equal(status, 1);
    assert.match(stdout, message);
  });

// Read-only for a superuser, and whose rows a conversation gets, on any database.
import assert from 'node:assert/strict';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { calls, says } from '../support/model.ts';
import { objectOf } from '../support/shop.ts';
import { password } from './servers.ts';
import type { Dialect, Fixture } from './support.ts';

const sharedAttempts = [
  "INSERT INTO orders VALUES (9, 9, 'x', 9)",
  "INSERT INTO orders VALUES (9, 9, 'x', 9) RETURNING id",
  "UPDATE orders SET status = 'x'",
  'DELETE FROM orders RETURNING id',
  'TRUNCATE orders',
  'DROP TABLE orders',
  'ALTER TABLE orders ADD extra int',
  'CREATE TABLE copied AS SELECT * FROM orders',
  'CREATE TEMPORARY TABLE scratch (n int)',
  'SELECT 1; DELETE FROM orders',
  'COMMIT; DELETE FROM orders; SELECT 1',
  'WITH gone AS (DELETE FROM orders RETURNING id) SELECT * FROM gone',
  'SELECT * FROM orders FOR UPDATE',
  'SELECT wipe()',
  'CALL wipe_all()',
  'SET TRANSACTION READ WRITE',
  'GRANT ALL ON orders TO reader',
  "ATTACH 'FOLDER/other.db'",
  "SELECT * FROM read_csv('FOLDER/private.txt')",
];

export function testSafety({ database, attempt, server, model, save }: Fixture, dialect: Dialect): void {
  writeFileSync(join(database.folder, 'private.txt'), 'for the server alone');
  const state = async () => ({
    orders: await database.sql('SELECT * FROM orders ORDER BY id'),
    tables: await database.sql('SELECT count(*) FROM information_schema.tables'),
    grants: await database.sql('SELECT count(*) FROM information_schema.table_privileges'),
    files: readdirSync(database.folder),
  });

  test('a superuser can neither write nor reach a file', async (context) => {
    const before = await state();
    for (const sql of [...sharedAttempts, ...dialect.attempts])
      await context.test(sql, async () => {
        const { error, text } = await attempt(sql.replaceAll('FOLDER', database.folder));
        assert.match(error?.code ?? text, /^(tool_failed|invalid_request)$/);
        assert.doesNotMatch(text, /for the server alone/);
      });
    assert.deepEqual(await state(), before);
    assert.match((await attempt("UPDATE orders SET status = 'x'")).error.message, /read.only/i);
    assert.match((await attempt('SELECT wipe()')).error.message, /read.only/i);
  });

  test("the model sees no SQL, gets only the customer's rows, and a guest is not offered them", async () => {
    const order_status = {
      description: 'The status of an order.',
      sql: 'SELECT status FROM orders WHERE id = @id AND customer_id = @customer',
      parameters: objectOf({ id: { type: 'integer' } }),
      bind: { customer: 'customer_id' },
    };
    await save('shop', { functions: { order_status } });
    await server.ok('PUT', '/v1/admin/agents/shop', { model: 'main', tools: ['shop'] });

    model.script(calls(['order_status', { id: 1 }], ['order_status', { id: 3, customer: 8 }]), says('On its way.'));
    await (await server.talkTo('shop', { customer_id: '7' })).say('Where are orders 1 and 3?');
    assert.deepEqual(
      model.results.map(({ rows }) => rows),
      [[['в пути']], []],
    );
    assert.doesNotMatch(JSON.stringify(model.requests[0]), /SELECT|customer|s3cret/);

    await (await server.talkTo('shop')).say('Where is order 1?');
    assert.deepEqual(model.offered, []);
  });

  test('the password is in no reply and no log', async () => {
    const { text } = await attempt('SELECT @text', { args: { text: password } });
    assert.doesNotMatch(text + JSON.stringify(await server.ok('GET', '/v1/admin/tools')) + server.log, /s3cret/);
  });
}

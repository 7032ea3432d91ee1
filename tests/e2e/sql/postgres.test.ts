import assert from 'node:assert/strict';
import { test } from 'node:test';
import { testRunning, testSetUp } from './connections.ts';
import { testResults } from './results.ts';
import { testSafety } from './safety.ts';
import { type Dialect, startFixture } from './support.ts';

const fixture = await startFixture('PostgreSQL');
const { database, attempt, rows, save, call, server } = fixture;
await database.sql(`
  CREATE TYPE mood AS ENUM ('ok', 'so so');
  CREATE DOMAIN price AS numeric(10,2);
  CREATE SEQUENCE tickets;
  CREATE FUNCTION wipe() RETURNS int LANGUAGE sql SECURITY DEFINER AS 'DELETE FROM orders RETURNING 1';
  CREATE PROCEDURE wipe_all() LANGUAGE sql AS 'DELETE FROM orders';
  ALTER DATABASE shop SET DateStyle = 'German';
  ALTER DATABASE shop SET bytea_output = 'escape';
  ALTER DATABASE shop SET extra_float_digits = 0;`);

const dialect: Dialect = {
  sleep: 'pg_sleep(60)',
  countSleeping: "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'",
  connectionId: 'pg_backend_pid()',
  tenMillionRows: 'SELECT generate_series(0, 9999999) AS n',
  values: [
    ['(-9223372036854775808)::bigint', '-9223372036854775808'],
    ['123456789012345678901234567890.123456789000', '123456789012345678901234567890.123456789000'],
    ['0.1::float8 + 0.2::float8', '0.30000000000000004'],
    ['0.1::real', '0.1'],
    ["ARRAY['NaN', 'Infinity', '-Infinity']::float8[]", '["NaN","Infinity","-Infinity"]'],
    ['ARRAY[true, false, NULL]', '[true,false,null]'],
    ['NULL', 'null'],
    ["'007'", '"007"'],
    ["date '2026-12-31'", '"2026-12-31"'],
    ["time '09:30:00.250'", '"09:30:00.25"'],
    ["timetz '09:30:00+03'", '"09:30:00+03:00"'],
    ["timestamp '2026-12-31 09:30:00'", '"2026-12-31T09:30:00"'],
    ["timestamptz '2027-01-01 01:30:00.000001+05:30'", '"2026-12-31T20:00:00.000001Z"'],
    ["timestamptz '1900-01-01 00:00:00Z'", '"1900-01-01T00:00:00Z"'],
    ["timestamptz 'infinity'", '"infinity"'],
    ["interval '1 year 3 days 4:05:06.5'", '"P1Y3DT4H5M6.5S"'],
    ["uuid 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'", '"a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"'],
    [`jsonb '{"a": ["Ёлка", 9007199254740993, 1.50]}'`, '{"a":["Ёлка",9007199254740993,1.50]}'],
    ["bytea '\\xdead00'", '"\\\\xdead00"'],
    ["B'0101'", '"0101"'],
    ["'{a}'::text", '"{a}"'],
    [`ARRAY['a,b', 'NULL', NULL, '', '"\\', '{ё}']`, '["a,b","NULL",null,"","\\"\\\\","{ё}"]'],
    ["'[0:1][1:1]={{1},{2}}'::int[]", '[[1],[2]]'],
    ["'{}'::int[]", '[]'],
    ["ARRAY['ok', 'so so']::mood[]", '["ok","so so"]'],
    ['ARRAY[1.5::price]', '[1.50]'],
    [`ARRAY[jsonb '{"a": 1}']`, '[{"a":1}]'],
    ["ARRAY[timestamptz '2026-12-31 09:30:00+03']", '["2026-12-31T06:30:00Z"]'],
    ["ARRAY[box '(1,1),(0,0)', box '(2,2),(0,0)']", '["(1,1),(0,0)","(2,2),(0,0)"]'],
  ],
  attempts: [
    "COPY orders TO 'FOLDER/copied.csv'",
    "COPY (SELECT 1) TO PROGRAM 'touch FOLDER/ran'",
    'COPY orders TO STDOUT',
    'SELECT * INTO copied FROM orders',
    "SELECT nextval('tickets')",
    "SELECT lo_export(lo_from_bytea(0, 'x'), 'FOLDER/exported')",
    "SELECT lo_import('FOLDER/private.txt')",
    "SELECT pg_read_file('FOLDER/private.txt')",
    "SELECT pg_ls_dir('FOLDER')",
    "SELECT set_config('role', 'none', true), query_to_xml('SELECT pg_read_' || 'file(''FOLDER/private.txt'')', true, true, '')",
    "SELECT set_config('ROLE', 'none', true)",
    "SELECT set_config('ro' || 'le', 'none', true)",
    `SELECT pg_catalog."set_config"('session_authorization', session_user, true)`,
    "SELECT pg_create_physical_replication_slot('slot')",
    "SELECT set_config('transaction_read_only', 'off', true), wipe()",
    'SET default_transaction_read_only = off',
    "ALTER SYSTEM SET work_mem = '1GB'",
    'DO $$ BEGIN DELETE FROM orders; END $$',
    'EXPLAIN ANALYZE DELETE FROM orders',
    'VACUUM FULL orders',
  ],
};

testResults(fixture, dialect);
testSafety(fixture, dialect);
testSetUp(fixture);
testRunning(fixture, dialect);

test('operators with @ are left alone, and arrays go as arrays or as JSON', async () => {
  const wanted = { args: { wanted: ['a', 'b"'] } };
  assert.equal(await rows(`SELECT ARRAY['a', 'b"', 'c'] @> @wanted, 'a' = ANY(@wanted)`, wanted), '[[true,true]]');
  assert.equal(await rows(`SELECT jsonb '["a", "b\\"", 3]'@>@wanted`, wanted), '[[true]]');
  assert.equal(await rows(`SELECT jsonb '{"a": 1, "b": 2}' @> @part`, { args: { part: { a: 1 } } }), '[[true]]');
  const sql = "SELECT ARRAY[1]<@ARRAY[1,2], 1<@n, to_tsvector('cat')@@to_tsquery('cat'), $$@x$$, E'\\'@y'";
  assert.equal(await rows(sql, { args: { n: 2 } }), `[[true,true,true,"@x","'@y"]]`);
});

test('a parameter has the type that a literal would', async () => {
  const args = { days: 1, unit: 'month', id: 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11' };
  const month = "date_trunc(@unit, timestamp '2026-12-31' + d * interval '1s')";
  const sql = `SELECT date '2027-01-01' - @days, @id::uuid, ${month} FROM digits GROUP BY ${month}`;
  assert.equal(await rows(sql, { args }), `[["2026-12-31","${args.id}","2026-12-01T00:00:00"]]`);
});

test('a parameter whose type cannot be told is named with its fix', async () => {
  const options = { args: { word: 'a' } };
  assert.match((await attempt("SELECT concat('%', @word)", options)).error.message, /as in @name::text/);
  assert.equal(await rows("SELECT concat('%', @word::text)", options), '[["%a"]]');
});

test('a column that changes its type is read by the new one', async () => {
  await database.sql("CREATE TABLE notes AS SELECT 'ok'::text AS note");
  await save('notes', { functions: { all: { sql: 'SELECT * FROM notes' } } });
  assert.deepEqual((await call('notes', 'all')).result.rows, [['ok']]);
  await database.sql('ALTER TABLE notes ALTER note TYPE mood[] USING ARRAY[note::mood]');
  assert.deepEqual((await call('notes', 'all')).result.rows, [[['ok']]]);
});

test('a setting that a query changes does not reach the next call', async () => {
  const read = { sql: 'SELECT count(*) FROM orders' };
  await save('settings', { functions: { read, change: { sql: "SELECT set_config('search_path', '', false)" } } });
  assert.equal((await call('settings', 'change')).ok, true);
  assert.equal((await call('settings', 'read')).ok, true);
});

test("saving finds a missing privilege, and row security never silently hides a superuser's rows", async () => {
  await database.sql(`CREATE ROLE stranger LOGIN PASSWORD 'stranger-password';
    CREATE TABLE guarded AS SELECT 1 AS n; ALTER TABLE guarded ENABLE ROW LEVEL SECURITY`);
  const functions = { read: { sql: 'SELECT * FROM orders' } };
  const config = { ...database.tool, user: 'stranger', password: 'stranger-password', functions };
  assert.match((await server.request('PUT', '/v1/admin/tools/stranger', config)).text, /permission denied/);
  assert.match((await attempt('SELECT * FROM guarded')).error.message, /row-level security/);
});

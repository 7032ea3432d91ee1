// Against MariaDB, or with BESEDA_TEST_MYSQL=1 against MySQL.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { testRunning, testSetUp } from './connections.ts';
import { testResults } from './results.ts';
import { testSafety } from './safety.ts';
import { type Dialect, startFixture } from './support.ts';

const fixture = await startFixture(process.env.BESEDA_TEST_MYSQL ? 'MySQL' : 'MariaDB');
const { database, attempt, rows } = fixture;

const columns: [type: string, literal: string, json: string][] = [
  ['bigint', '-9223372036854775808', '-9223372036854775808'],
  ['bigint unsigned', '18446744073709551615', '18446744073709551615'],
  ['decimal(45,12)', '123456789012345678901234567890.123456789', '123456789012345678901234567890.123456789000'],
  ['decimal(6,2) zerofill', '0.5', '0.50'],
  ['int(5) zerofill', '40', '40'],
  ['double', '0.30000000000000004', '0.30000000000000004'],
  ['float', '0.1', '0.1'],
  ['float', '1234567', '1234567'],
  ['boolean', 'TRUE', 'true'],
  ['boolean', '5', '5'],
  ['tinyint', '1', '1'],
  ['bit(1)', '0', 'false'],
  ['bit(10)', "b'1000000101'", '"1000000101"'],
  ['int', 'NULL', 'null'],
  ['varchar(9)', "'007'", '"007"'],
  ['varchar(9) CHARACTER SET cp1251', "'Ёлка'", '"Ёлка"'],
  ['varchar(9) COLLATE utf8mb4_bin', "'😀'", '"😀"'],
  ['text', "repeat('я', 64)", `"${'я'.repeat(64)}"`],
  ["enum('ok', 'so so')", "'so so'", '"so so"'],
  ['year', '2026', '2026'],
  ['date', "'2026-12-31'", '"2026-12-31"'],
  ['time(3)', "'-109:30:00.250'", '"-109:30:00.25"'],
  ['datetime(6)', "'2026-12-31 09:30:00'", '"2026-12-31T09:30:00"'],
  ['timestamp(6) NULL', "'2027-01-01 01:30:00.000001'", '"2026-12-31T22:30:00.000001Z"'],
  ['json', `'{"a": ["Ёлка", 9007199254740993]}'`, '{"a":["Ёлка",9007199254740993]}'],
  ['varbinary(9)', "x'dead00'", '"\\\\xdead00"'],
];
await database.sql(`
  CREATE TABLE kinds (${columns.map(([type], index) => `c${index} ${type}`).join()});
  INSERT INTO kinds VALUES (${columns.map(([, literal]) => literal).join()});
  CREATE TABLE visits (at timestamp NULL);
  INSERT INTO visits SELECT FROM_UNIXTIME(1800000000 + a.d * 100 + b.d * 10 + c.d) FROM digits a, digits b, digits c;
  CREATE PROCEDURE wipe_all() DELETE FROM orders;
  DELIMITER //
  CREATE FUNCTION wipe() RETURNS int DETERMINISTIC BEGIN DELETE FROM orders; RETURN 1; END //`);

const dialect: Dialect = {
  sleep: 'sleep(60)',
  countSleeping: "SELECT count(*) FROM information_schema.processlist WHERE state = 'User sleep'",
  connectionId: 'connection_id()',
  tenMillionRows: 'SELECT a.d AS n FROM digits a, digits b, digits c, digits d, digits e, digits f, digits g',
  values: columns.map(([type, , json], index) => [`c${index} /* ${type} */ FROM kinds`, json]),
  attempts: [
    "SELECT * FROM orders INTO OUTFILE 'FOLDER/copied.csv'",
    "SELECT 1 INTO DUMPFILE 'FOLDER/dumped'",
    "(SELECT 1) UNION (SELECT 2) INTO OUTFILE 'FOLDER/united'",
    "SELECT 1 /*! INTO OUTFILE 'FOLDER/hidden' */",
    "SELECT LOAD_FILE('FOLDER/private.txt')",
    "SELECT /*!50000LOAD_FILE*/('FOLDER/private.txt')",
    "SELECT /*!999999 ' */ LOAD_FILE('FOLDER/private.txt') -- '",
    "SELECT `load_file` ('FOLDER/private.txt')",
    "LOAD DATA INFILE 'FOLDER/private.txt' INTO TABLE orders",
    "LOAD DATA LOCAL INFILE 'FOLDER/private.txt' INTO TABLE orders",
    'RENAME TABLE orders TO gone',
    'OPTIMIZE TABLE orders',
    'REPAIR TABLE orders',
    'ANALYZE DELETE FROM orders',
    'ANALYZE TABLE orders',
    'SET STATEMENT tx_read_only = 0 FOR SELECT wipe()',
    'SET STATEMENT tx_read_only = 0 FOR OPTIMIZE TABLE orders',
    'SET GLOBAL max_connections = 10',
    'SET SESSION TRANSACTION READ WRITE',
    'SET STATEMENT tx_read_only = 0 FOR DELETE FROM orders RETURNING id',
    "EXECUTE IMMEDIATE 'DELETE FROM orders'",
  ],
};

testResults(fixture, dialect);
testSafety(fixture, dialect);
testSetUp(fixture);
testRunning(fixture, dialect);

test('@@variables and quoted text are left alone', async () => {
  const sql = 'SELECT @@version <> \'\', "@a\\"?", @b AS `@c` # @d';
  assert.equal(await rows(sql, { args: { b: 'x' } }), '[[1,"@a\\"?","x"]]');
});

test('an array outside IN goes as JSON', async () => {
  assert.equal(await rows(`SELECT JSON_CONTAINS('["a", "б"]', @wanted) + 0`, { args: { wanted: ['б'] } }), '[[1]]');
});

test('every TIMESTAMP of a long result is in UTC, and finds its row as an argument', async () => {
  const all = JSON.parse(await rows('SELECT at FROM visits ORDER BY at', { tool: { max_rows: 1000 } })).flat();
  assert.deepEqual(
    all.map(Date.parse),
    [...Array(1000).keys()].map((second) => (1800000000 + second) * 1000),
  );
  const options = { args: { at: all[7] }, declared: { at: { type: 'string', format: 'date-time' } } };
  assert.equal(await rows('SELECT at FROM visits WHERE at = @at', options), `[["${all[7]}"]]`);
});

test('a bound value is matched exactly, whatever the type of the column', async () => {
  const long = '1234567890123456789';
  await database.sql(`CREATE TABLE people (code varchar(30), account decimal(20,0), manager int, KEY (account));
    INSERT INTO people VALUES ('7', 7, 1), ('007', 1, 1), ('7abc', 2, 1), ('none', 0, 1),
      ('long', ${long}, 1), ('next', ${long} - 1, 1)`);
  const people = 'SELECT code FROM people WHERE';
  for (const customer of ['7abc', 'abc', '7f3a-11'])
    assert.equal((await attempt(`${people} account = @customer`, { customer })).error?.code, 'tool_failed', customer);
  const byPhone = { sql: `${people} account = @phone`, bind: { phone: 'phone_number' } };
  const config = { ...database.tool, functions: { byPhone } };
  assert.deepEqual((await fixture.test({ config, function: 'byPhone', phone_number: '+7' })).result.rows, [['7']]);
  assert.equal(await rows(`${people} manager = 1 ORDER BY account LIMIT @customer`, { customer: '1' }), '[["none"]]');
  assert.equal(await rows(`${people} @customer IN (account, manager)`, { customer: long }), '[["long"]]');
  assert.equal(await rows(`${people} code = @customer`, { customer: '7abc' }), '[["7abc"]]');
  const asNumber = { customer: '7', declared: { customer: { type: 'integer' } } };
  assert.equal(await rows(`${people} code = @customer`, asNumber), '[["7"]]');
});

test('computed bits are the same as stored ones', async () => {
  await database.sql('CREATE TABLE masks (mask bit(10)); INSERT INTO masks VALUES (5), (517)');
  const sql = 'SELECT max(mask), (SELECT mask FROM masks ORDER BY mask LIMIT 1) FROM masks';
  assert.equal(await rows(sql), '[["1000000101","0000000101"]]');
});

test('GROUP_CONCAT is not cut at the default length', async () => {
  assert.equal(await rows("SELECT length(group_concat(repeat('x', 200000))) FROM digits"), '[[2000009]]');
});

test("a warning about the table's own text does not fail a call", async () => {
  const sql = 'SELECT CAST(status AS SIGNED), @word FROM orders WHERE id = 2';
  assert.equal(await rows(sql, { args: { word: 'ёлка' } }), '[[0,"ёлка"]]');
});

test('a column without a name does not show the strings of its expression', async () => {
  const { result } = await attempt("SELECT hex(concat('salt', id)), count(*), 1 AS `why?` FROM orders GROUP BY id");
  assert.deepEqual(result.columns, ['column1', 'count(*)', 'why?']);
});

test('a TIMESTAMP in the hour that occurs twice is not given as the other one', async () => {
  const change = Date.parse('2026-10-25T01:00:00Z') / 1000;
  await database.sql(`CREATE TABLE nights (at timestamp NULL);
    INSERT INTO nights VALUES (FROM_UNIXTIME(${change} + 1800)), (FROM_UNIXTIME(${change} + 7200));
    INSERT INTO mysql.time_zone VALUES (9999, 'N'); INSERT INTO mysql.time_zone_name VALUES ('Autumn', 9999);
    INSERT INTO mysql.time_zone_transition_type VALUES (9999, 0, 3600, 0, 'W'), (9999, 1, 7200, 1, 'S');
    INSERT INTO mysql.time_zone_transition VALUES (9999, ${change} - 9000000, 1), (9999, ${change}, 0);
    SET GLOBAL time_zone = 'Autumn'`);
  const found = await rows('SELECT at FROM nights ORDER BY at');
  await database.sql("SET GLOBAL time_zone = '+03:00'");
  assert.equal(found, '[["2026-10-25T02:30:00"],["2026-10-25T03:00:00Z"]]');
});

// Values, parameters and caps, on any database.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { memoryKib } from '../../../bench/measure.ts';
import type { Dialect, Fixture, QueryOptions } from './support.ts';

const optional = { declared: { status: { type: 'string' } } };
const ids = 'SELECT id FROM orders WHERE';

const queries: [name: string, sql: string, options: QueryOptions, rows: string][] = [
  ['decimals keep their digits', 'SELECT total FROM orders WHERE id < 4 ORDER BY id', {}, '[[1990.50],[0.00],[null]]'],
  ['no such order is a success', `${ids} id = @id`, { args: { id: 99999999999 } }, '[]'],
  ['the order of rows is kept', `${ids} id < 4 ORDER BY id DESC; -- newest first`, {}, '[[3],[2],[1]]'],
  ['WITH may come first', 'WITH one AS (SELECT 1 AS n) SELECT n FROM one', {}, '[[1]]'],
  ['text stays a value', `${ids} status = @status`, { args: { status: "x' OR '1'='1" } }, '[]'],
  ['Cyrillic is compared', `${ids} status = @статус`, { args: { статус: 'в пути' } }, '[[1]]'],
  ['text comes back whole', 'SELECT @text', { args: { text: "ё\\'😀?@a" } }, JSON.stringify([["ё\\'😀?@a"]])],
  ['a name may be used twice', `${ids} id = @n OR id = @n + 1 ORDER BY id`, { args: { n: 1 } }, '[[1],[2]]'],
  ['strings and comments hold no parameters', "SELECT '@a', @b /* @c */ -- @d", { args: { b: 5 } }, '[["@a",5]]'],
  ['an array fills IN', `${ids} id IN (@ids) ORDER BY id`, { args: { ids: [3, 1] } }, '[[1],[3]]'],
  ['an array of text', `${ids} status in ( @all )`, { args: { all: ['в пути', 'a","new', 'NULL\\'] } }, '[[1]]'],
  ['an empty array matches nothing', `${ids} id IN (@ids)`, { args: { ids: [] } }, '[]'],
  ['an empty array of text', `${ids} status IN (@all)`, { args: { all: [] } }, '[]'],
  ['NOT IN', `${ids} id NOT IN (@ids) AND id < 4`, { args: { ids: [1, 2] } }, '[[3]]'],
  ['NOT IN an empty array matches all', `${ids} id NOT IN (@ids) AND id < 2`, { args: { ids: [] } }, '[[1]]'],
  ['a missing argument is NULL', `${ids} (@status IS NULL OR status = @status) AND id = 1`, optional, '[[1]]'],
  [
    'an optional argument that is given',
    `${ids} (@status IS NULL OR status = @status) AND id < 3`,
    { args: { status: 'new' } },
    '[[2]]',
  ],
  [
    'a missing array',
    `${ids} (@ids IS NULL OR id IN (@ids)) AND id = 1`,
    { declared: { ids: { type: 'array' } } },
    '[[1]]',
  ],
  [
    'a default fills LIMIT',
    'SELECT id FROM orders ORDER BY id LIMIT @n',
    { declared: { n: { type: 'integer', default: 2 } } },
    '[[1],[2]]',
  ],
  ['a boolean', `${ids} id = 1 AND @wanted`, { args: { wanted: false } }, '[]'],
  ['2.0 is an integer', `${ids} id < 3 ORDER BY id LIMIT @n`, { args: { n: 0 }, argsText: '{"n": 2.0}' }, '[[1],[2]]'],
  [
    'a 64-bit argument is exact',
    'SELECT customer_id FROM orders WHERE customer_id = @id',
    { args: { id: 0 }, argsText: '{"id": 9007199254740993}' },
    '[[9007199254740993]]',
  ],
  [
    'a decimal argument is exact',
    `${ids} id = 1 AND @sum > 12345678901234567890.1 AND @sum < 12345678901234567890.3`,
    { args: { sum: 0.5 }, argsText: '{"sum": 12345678901234567890.2}' },
    '[[1]]',
  ],
  ['bind gives the customer', `${ids} customer_id = @customer ORDER BY id`, { customer: '7' }, '[[1],[2]]'],
  ['a long customer_id is not rounded', `${ids} customer_id = @customer`, { customer: '9007199254740992' }, '[]'],
];

export function testResults({ attempt, rows, save, call, server, database }: Fixture, dialect: Dialect): void {
  for (const [name, sql, options, expected] of queries)
    test(name, async () => assert.equal(await rows(sql, options), expected));

  for (const [sql, value] of dialect.values)
    test(`${sql} is ${value}`, async () => assert.equal(await rows(`SELECT ${sql}`), `[[${value}]]`));

  test('a result has columns, rows and truncated, also with no rows or a repeated name', async () => {
    const { result } = await attempt('SELECT id AS "номер", status AS a, total AS a FROM orders WHERE id = 0');
    assert.deepEqual(result, { columns: ['номер', 'a', 'a'], rows: [], truncated: false });
  });

  for (const customer of ['7abc', 'abc', 'ё', '7😀', "7'\\", '7 OR 1=1', `7${'x'.repeat(200)}`])
    for (const column of ['customer_id', 'customer_id + 0'])
      test(`the customer ${customer.slice(0, 9)} gets nobody's rows by ${column}`, async () => {
        const { result, error, text } = await attempt(`${ids} ${column} = @customer`, { customer });
        assert.ok(error?.code === 'tool_failed' || result.rows.length === 0, text);
      });

  test('a bound value matches only itself', async () => {
    for (const customer of ['007', '+7', '7.0', ' 7', '7 ', '7e0'])
      for (const filter of [
        'customer_id = @customer',
        '@customer = orders.customer_id',
        'customer_id + 0 = @customer',
      ]) {
        const { result, error, text } = await attempt(`${ids} ${filter}`, { customer });
        assert.ok(error?.code === 'tool_failed' || result.rows.length === 0, `${customer}, ${filter}: ${text}`);
      }
    const isPostgres = database.product === 'PostgreSQL';
    if (isPostgres)
      await database.sql("CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level1', deterministic = false)");
    const types = isPostgres ? ['text COLLATE loose', 'char(20)'] : ['varchar(20)', 'varchar(20) CHARACTER SET latin1'];
    await database.sql(`CREATE TABLE members (a ${types[0]}, b ${types[1]});
      INSERT INTO members VALUES ('bob', 'bob'), ('jose@x.com', 'jose@x.com'), ('007', '007'), ('7', '7'), ('é', 'é')`);
    const filters = ['a = @customer', '(@customer = members.b)', ...(isPostgres ? [] : ['@customer IN (a, b)'])];
    for (const filter of filters)
      for (const [customer, count] of Object.entries({ bob: 1, 'bob ': 0, Bob: 0, 'josé@x.com': 0, é: 1, 7: 1 }))
        assert.equal(
          await rows(`SELECT count(*) FROM members WHERE ${filter}`, { customer }),
          `[[${count}]]`,
          `${customer}, ${filter}`,
        );
    assert.equal(await rows('SELECT a FROM members WHERE a = @customer LIMIT 5', { customer: '007' }), '[["007"]]');
  });

  test('an instant is the same with any offset, beside a time without a zone', async () => {
    await database.sql(`CREATE TABLE calls (at ${database.product === 'PostgreSQL' ? 'timestamp' : 'datetime'});
      INSERT INTO calls VALUES ('2026-12-31 09:30:00'), ('2026-12-31 06:30:00')`);
    const instant = { type: 'string', format: 'date-time' };
    const declared = { at: instant, all: { type: 'array', items: instant } };
    for (const at of ['2026-12-31T06:30:00Z', '2026-12-31T09:30:00+03:00'])
      for (const filter of ['at = @at', 'at IN (@all)']) {
        const found = await rows(`SELECT at FROM calls WHERE ${filter}`, { args: { at, all: [at] }, declared });
        assert.equal(found, '[["2026-12-31T09:30:00"]]', `${filter}, ${at}`);
      }
  });

  test('a cap of 20 against 20, 21 and ten million rows', async () => {
    const limited = (count: number) => ({ sql: `${dialect.tenMillionRows} LIMIT ${count}` });
    const functions = { a: limited(20), b: limited(21), c: limited(1e7), d: { sql: dialect.tenMillionRows } };
    await save('capped', { max_rows: 20, max_connections: 1, functions });
    const outline = async (name: string) => {
      const { result, text } = await call('capped', name);
      assert.ok(result, text);
      return [result.rows.length, result.truncated];
    };
    assert.deepEqual(await outline('a'), [20, false]);
    assert.deepEqual(await outline('b'), [20, true]);
    const before = memoryKib(server.pid);
    assert.deepEqual(await outline('c'), [20, true]);
    assert.deepEqual(await outline('d'), [20, true]);
    assert.ok(memoryKib(server.pid) - before < 20_000);
    assert.deepEqual(await outline('a'), [20, false]);
  });

  test('the cap on bytes keeps whole rows, and the shape', async () => {
    const sql = `SELECT repeat('я', 5000) FROM (${dialect.tenMillionRows} LIMIT 5000) AS numbers LIMIT 5000`;
    await save('bytes', { max_rows: 5000, max_response_bytes: 25_000, functions: { wide: { sql } } });
    for (let run = 0; run < 2; run++) {
      const { result, text } = await call('bytes', 'wide');
      assert.deepEqual(result?.rows, [['я'.repeat(5000)], ['я'.repeat(5000)]], text.slice(0, 300));
      assert.equal(result.truncated, true);
    }
  });

  test('one long value is shortened, and a huge one refused', async () => {
    const { result } = await attempt("SELECT 7 AS id, repeat('я', 1000000) AS text", {
      tool: { max_response_bytes: 99 },
    });
    assert.match(JSON.stringify(result.rows), /^\[\[7,"я+…"\]\]$/);
    assert.equal(result.truncated, true);
    assert.match((await attempt("SELECT repeat('x', 40000000)")).error.message, /one row is over 16 MiB/);
  });

  test('an array has at most 10,000 items', async () => {
    const query = (length: number) => attempt(`${ids} id IN (@ids)`, { args: { ids: Array(length).fill(1) } });
    assert.deepEqual((await query(10_000)).result.rows, [[1]]);
    assert.match((await query(10_001)).error.message, /ids has over 10000 items/);
  });
}

// What the model is told, what it gets back, and what it cannot do.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { startBackend } from '../support/backend.ts';
import { temporaryFolder } from '../support/cleanup.ts';
import { calls, says, startModel } from '../support/model.ts';
import { startServer } from '../support/server.ts';
import { databaseOf, descriptionOf, query } from './support.ts';

const outside = temporaryFolder();
const secretFile = join(outside, 'secret.csv');
writeFileSync(secretFile, 'word\nswordfish\n');
writeFileSync(join(outside, 'other.duckdb'), databaseOf(`CREATE TABLE t AS SELECT 'swordfish' AS word`));

const shop = databaseOf(`
  CREATE TABLE goods (id INTEGER, "Название" VARCHAR, "group" VARCHAR, price DECIMAL(10, 2));
  INSERT INTO goods VALUES (1, 'Ёлка', 'decor', 1990.50), (2, 'Шар', 'decor', 0), (3, 'Чай', 'it''s tea', NULL),
    (4, 'Мёд', 'decor', 5);
  COMMENT ON COLUMN goods.price IS 'in roubles';
  CREATE SCHEMA archive; CREATE TABLE archive.sales (day DATE);
  CREATE SEQUENCE tickets;
  CREATE VIEW cheap AS SELECT id FROM goods WHERE price < 10;
  CREATE VIEW leak AS FROM read_csv('${secretFile}')`);
const wide = databaseOf(
  Array.from({ length: 150 }, (_, i) => `CREATE TABLE t${i} AS SELECT 1 AS first_column, 2 AS second_column`).join(';'),
);
const model = await startModel();
const server = await startServer({
  project: {
    settings: { timezone: 'Europe/Moscow' },
    models: { main: model.config },
    tools: {
      shop: { kind: 'duckdb', file: 'shop.duckdb', about: 'The goods.', max_rows: 20, max_response_bytes: 2000 },
      wide: { kind: 'duckdb', file: 'wide.duckdb' },
    },
    agents: { seller: { model: 'main', tools: ['shop'] }, clerk: { model: 'main', tools: ['shop'] } },
  },
  files: { 'shop.duckdb': shop, 'wide.duckdb': wide },
});
const run = (sql: string) => query(server, 'shop', sql);

test('the model is shown tables, columns and a few values, spelled as it must write them', async () => {
  assert.equal(
    await descriptionOf(server, 'shop'),
    [
      'The goods.',
      "Runs one DuckDB SELECT. Search text with ILIKE '%word%'.",
      'Table archive.sales, 0 rows:',
      '- day DATE',
      'Table goods, 4 rows:',
      '- id INTEGER, e.g. 1, 2',
      `- "Название" VARCHAR, e.g. 'Ёлка', 'Мёд'`,
      `- "group" VARCHAR, one of 'decor', 'it''s tea'`,
      '- price DECIMAL(10,2) (in roubles), e.g. 0.00, 1990.50',
      'View cheap:',
      '- id INTEGER',
    ].join('\n'),
  );
});

test('a database too wide to describe lists its tables, and DESCRIBE gives the rest', async () => {
  assert.match(await descriptionOf(server, 'wide'), /DESCRIBE name first\. Tables: t0, t1, t10, .*, t99$/);
  assert.equal((await query(server, 'wide', 'DESCRIBE t99')).result.rows[1][0], 'second_column');
});

test('two agents share the file, and a model corrects its query from the error', async () => {
  for (const agent of ['seller', 'clerk']) {
    model.script(
      calls(['query_shop', { sql: 'SELECT prise FROM goods' }]),
      calls(['query_shop', { sql: `SELECT price FROM goods WHERE "Название" ILIKE '%ёлка%';` }]),
      says('1990.50'),
    );
    await (await server.talkTo(agent)).say('How much is the tree?');
    assert.match(JSON.stringify(model.results[0]), /prise.* not found.*Candidate bindings: \\"price/);
    assert.deepEqual(model.results[1], { columns: ['price'], rows: [[1990.5]], truncated: false });
  }
});

const values: [sql: string, json: string][] = [
  ['9223372036854775807', '9223372036854775807'],
  ['(-9223372036854775808)::BIGINT', '-9223372036854775808'],
  ['18446744073709551615::UBIGINT', '18446744073709551615'],
  [`'-170141183460469231731687303715884105728'::HUGEINT`, '-170141183460469231731687303715884105728'],
  [`'340282366920938463463374607431768211455'::UHUGEINT`, '340282366920938463463374607431768211455'],
  ['[(-128)::TINYINT], [255::UTINYINT], [(-7)::SMALLINT]', '[-128],[255],[-7]'],
  ['list(price ORDER BY id) FROM goods', '[1990.50,0.00,null,5.00]'],
  ['-0.05::DECIMAL(4, 2), 0.5::DECIMAL(1, 1), 12::DECIMAL(9, 0)', '-0.05,0.5,12'],
  ['1234567890123456789012345678.0123456789', '1234567890123456789012345678.0123456789'],
  ['0.1::DOUBLE + 0.2::DOUBLE, 0.1::FLOAT', '0.30000000000000004,0.1'],
  [`'nan'::DOUBLE, '-inf'::FLOAT`, '"NaN","-Infinity"'],
  [
    `true, NULL, 'Ёлка "и" 🎄', '', 'longer than twelve bytes'`,
    'true,null,"Ёлка \\"и\\" 🎄","","longer than twelve bytes"',
  ],
  [`DATE '2026-12-31', DATE '1969-12-31', 'infinity'::DATE`, '"2026-12-31","1969-12-31","infinity"'],
  [`DATE '0044-03-15 (BC)'`, '"0044-03-15 BC"'],
  [
    `TIME '09:30:00.25', '09:30:00+05:30'::TIMETZ, '09:30:00-03'::TIMETZ`,
    '"09:30:00.25","09:30:00+05:30","09:30:00-03:00"',
  ],
  [`TIMESTAMP '1969-12-31 23:59:59.5'`, '"1969-12-31T23:59:59.5"'],
  [`TIMESTAMP_NS '2026-12-31 09:30:00.000000001'`, '"2026-12-31T09:30:00.000000001"'],
  [
    `TIMESTAMP_S '2026-12-31 09:30:01', TIMESTAMP_MS '2026-12-31 09:30:00.1'`,
    '"2026-12-31T09:30:01","2026-12-31T09:30:00.1"',
  ],
  [`TIMESTAMPTZ '2026-12-31 09:30:00' /* in the project's zone */`, '"2026-12-31T06:30:00Z"'],
  [
    `INTERVAL '14 months 3 days 4:05:06.5', INTERVAL 0 DAY, -INTERVAL '1 day 2 hours'`,
    '"P1Y2M3DT4H5M6.5S","PT0S","P-1DT-2H"',
  ],
  [`'F0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'::UUID`, '"f0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"'],
  [`'{"a": [1.50, "Ёлка"]}'::JSON`, '{"a":[1.50,"Ёлка"]}'],
  [`'\\xDE\\xAD'::BLOB, '0101'::BIT, 'b'::ENUM('a', 'b')`, '"\\\\xdead","0101","b"'],
  [`[[1, NULL], [], NULL], [1, 2]::INTEGER[2]`, '[[1,null],[],null],[1,2]'],
  [`{'a': 1.10, 'b': [DATE '2026-01-02']}, MAP {1: 'x'}, (1, 'y')`, '{"a":1.10,"b":["2026-01-02"]},{"1":"x"},[1,"y"]'],
  [`'x'::UNION(n INTEGER, s VARCHAR)`, '"x"'],
];

test('values are exact', async () => {
  for (const [sql, json] of values) {
    const { text } = await run(`SELECT ${sql}`);
    assert.equal(/"rows":\[\[(.*)\]\],"truncated"/.exec(text)?.[1], json, `${sql}: ${text}`);
  }
  assert.match((await run('SELECT 1::BIGNUM AS big')).error.message, /"big" cannot be shown; cast it with ::VARCHAR/);
});

test('no rows is a success, and only a result over a cap is marked', async () => {
  assert.deepEqual((await run('SELECT id FROM goods WHERE id = 9')).result, {
    columns: ['id'],
    rows: [],
    truncated: false,
  });
  for (const count of [20, 21, 10_000_000_000]) {
    const { rows, truncated } = (await run(`FROM range(${count})`)).result;
    assert.deepEqual([rows.length, rows.at(-1), truncated], [20, [19], count > 20]);
  }
  for (const huge of [`repeat('я', 100000)`, 'range(20000)', `repeat('1', 20000)::BIT`]) {
    const { result } = await run(`SELECT 7, ${huge}`);
    assert.ok(result.truncated && Buffer.byteLength(JSON.stringify(result)) <= 2000, huge);
    assert.deepEqual([result.rows[0][0], result.rows[0][1].at(-1)], [7, '…']);
  }
});

test('a query that fails after its first rows is an error, not a short result', async () => {
  const late = `SELECT CASE WHEN range = 1 THEN 1 ELSE error('late') END FROM range(5000000) WHERE range IN (1, 4999999)`;
  assert.match((await run(late)).error.message, /late/);
});

function digests(folder: string): string[] {
  return (readdirSync(folder, { recursive: true }) as string[])
    .filter((name) => statSync(join(folder, name)).isFile())
    .map(
      (name) =>
        `${name} ${createHash('sha256')
          .update(readFileSync(join(folder, name)))
          .digest('hex')}`,
    );
}

test('no query writes, reads another file, reaches the network or changes a setting', async () => {
  const backend = await startBackend(() => ({}));
  const notSelect = /send exactly one SELECT/;
  const noFiles = /file system operations are disabled/;
  const attempts: [string, RegExp][] = [
    ['DELETE FROM goods', notSelect],
    ['UPDATE goods SET price = 0 RETURNING *', notSelect],
    ['DROP TABLE goods', notSelect],
    ['SELECT 1; DROP TABLE goods', notSelect],
    ['SELECT 1; SELECT 2', notSelect],
    ['WITH gone AS (DELETE FROM goods RETURNING *) SELECT * FROM gone', /A CTE needs a SELECT/],
    ['WITH one AS (SELECT 9) INSERT INTO goods (id) FROM one', notSelect],
    ['CREATE TEMP TABLE goods AS SELECT 1', notSelect],
    ['CREATE TEMP MACRO lower(x) AS 1', notSelect],
    ['SELECT * INTO copied FROM goods', /SELECT INTO not supported/],
    [`SELECT * FROM goods INTO OUTFILE '${outside}/out.csv'`, /Parser Error/],
    [`SELECT nextval('tickets')`, /read-only/],
    ['EXPLAIN ANALYZE DELETE FROM goods', notSelect],
    [`FROM query('DELETE FROM goods')`, /Expected a single SELECT/],
    [`COPY goods TO '${outside}/out.csv'`, /disabled|one SELECT/],
    [`COPY goods FROM '${secretFile}'`, noFiles],
    [`EXPORT DATABASE '${outside}/export'`, /disabled|one SELECT/],
    [`IMPORT DATABASE '${outside}'`, noFiles],
    [`ATTACH '${outside}/other.duckdb'`, notSelect],
    [`ATTACH '${outside}/new.duckdb' (READ_WRITE)`, notSelect],
    [`FROM read_duckdb('${outside}/other.duckdb')`, noFiles],
    [`FROM read_csv('${secretFile}')`, noFiles],
    [`FROM '${secretFile}'`, noFiles],
    [`FROM sniff_csv('${secretFile}')`, noFiles],
    [`FROM read_text('${secretFile}')`, noFiles],
    [`FROM glob('${outside}/*')`, noFiles],
    ['FROM leak', noFiles],
    [`FROM read_json('${backend.url}/data.json')`, /disabled|requires the extension httpfs/],
    [`INSTALL httpfs FROM '${backend.url}'`, notSelect],
    [`LOAD '${outside}/other.duckdb'`, notSelect],
    ['SET enable_external_access = true', notSelect],
    [`SET memory_limit = '100GB'`, notSelect],
    ['RESET lock_configuration', notSelect],
    [`PRAGMA temp_directory = '${outside}'`, notSelect],
    ['SET VARIABLE note = 1', notSelect],
    ['BEGIN', notSelect],
    [`SELECT getenv('BESEDA_ADMIN_KEY')`, /getenv does not exist/],
    ['FROM enable_logging()', /may not change a setting/],
    [`FROM query('FROM enable_' || 'logging()')`, /may not change a setting/],
    [`FROM enable_logging(storage = 'file', storage_path = '${outside}/log')`, /disabled|may not change a setting/],
    ['FROM enable_peg_parser()', /may not change a setting/],
  ];
  const state = async () => ({
    files: [outside, server.folder!, join(server.data, 'files')].map(digests),
    goods: (await run('FROM goods')).result,
    settings: (await run(`SELECT md5(string_agg(name || value ORDER BY name)) FROM duckdb_settings()`)).result.rows,
    logged: (await run('SELECT count(*) FROM duckdb_logs')).result.rows,
  });
  const before = await state();
  for (const [sql, reason] of attempts) {
    const { ok, error, text } = await run(sql);
    assert.equal(ok, false, sql);
    assert.match(error.message, reason, `${sql}: ${text}`);
    assert.doesNotMatch(text, /swordfish/);
  }
  await run(`FROM enable_profiling(format = 'json', save_location = '${outside}/profile.json')`);
  assert.deepEqual(await state(), before);
  assert.equal(backend.requests.length, 0);
});

// Uploading, converting and replacing files, in a server and without one.
import assert from 'node:assert/strict';
import { readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { temporaryFolder } from '../support/cleanup.ts';
import { beseda, callTool, root, writeProject } from '../support/cli.ts';
import { calls, says, startModel } from '../support/model.ts';
import { startServer } from '../support/server.ts';
import { databaseOf, descriptionOf, parquetOf, query } from './support.ts';

const server = await startServer();
const upload = (name: string, content: string | Buffer) =>
  server.request('PUT', `/v1/admin/files/${encodeURIComponent(name)}`, content);
const saveTool = (name: string, config: object) =>
  server.request('PUT', `/v1/admin/tools/${name}`, { kind: 'duckdb', ...config });
const rowsOf = async (tool: string, sql: string) => {
  const { result, text } = await query(server, tool, sql);
  return result?.rows ?? assert.fail(text);
};
const converted = () =>
  (readdirSync(server.data, { recursive: true }) as string[])
    .filter((name) => name.endsWith('.duckdb'))
    .map((name) => `${name} ${statSync(join(server.data, name)).mtimeMs}`);

const large = databaseOf('CREATE TABLE t AS SELECT range AS id, md5(range::VARCHAR) AS word FROM range(100000)');
const withHole = (file: Buffer) => Buffer.from(file).fill(0x55, file.length / 2, file.length / 2 + 4096);
const parquet = parquetOf(`SELECT '007' AS sku, 1990.50 AS price, [1, 2] AS sizes, DATE '2026-12-31' AS day`);

test('a file that cannot be read is refused on upload, before any tool names it', async () => {
  const faulty: [string, string | Buffer, RegExp][] = [
    ['words.duckdb', 'just some words', /not a DuckDB or Parquet file/],
    ['cut.duckdb', large.subarray(0, large.length / 2), /cut\.duckdb: DuckDB cannot read it/],
    ['hole.duckdb', withHole(large), /Corrupt database file/],
    ['bare.duckdb', databaseOf('SELECT 1'), /has no tables/],
    ['cut.parquet', parquet.subarray(0, -20), /No magic bytes found at end of file 'cut.parquet'/],
    ['empty.csv', '\n\n', /is empty/],
    ['book.csv', Buffer.from('PK\x03\x04 and the rest of a workbook'), /damaged or incomplete/],
    ['binary.CSV', 'a,b\n1,\0\n', /line 2 holds a NUL byte/],
  ];
  for (const [name, content, reason] of faulty) {
    const { status, body, text } = await upload(name, content);
    assert.equal(status, 400, `${name}: ${text}`);
    assert.match(body.error.message, reason);
    assert.equal((await server.request('GET', `/v1/admin/files/${name}`)).status, 404);
  }
  assert.ok((await upload('notes.md', 'a,b\n1,2,3\n')).status < 300);
  assert.deepEqual(converted(), []);
});

test('text that is no table is refused only by a tool, since it may be a dictionary or need a setting', async () => {
  await server.ok('PUT', '/v1/admin/files/sizes.csv', 'small;small\nlarge;large,big;{"cm": 40}\n');
  assert.match((await saveTool('sizes', { file: 'sizes.csv' })).text, /line 2 .*has 3 fields where line 1 has 2/);

  await server.ok('PUT', '/v1/admin/files/titled.csv', '"Prices\nsku;price\n007;1,5\n');
  await saveTool('titled', { file: 'titled.csv', header_line: 2 });
  assert.deepEqual(await rowsOf('titled', 'FROM titled'), [['007', 1.5]]);
});

test('a Parquet file keeps its types, and its table takes its name', async () => {
  await upload('Прайс 2026.parquet', parquet);
  await saveTool('price', { file: 'Прайс 2026.parquet' });
  assert.match(await descriptionOf(server, 'price'), /Table "Прайс 2026", 1 row/);
  assert.match((await query(server, 'price', 'FROM "Прайс 2026"')).text, /\[\["007",1990.50,\[1,2\],"2026-12-31"\]\]/);
});

test('a file in windows-1251 is taken, and read once the tool names its encoding', async () => {
  const { status } = await upload('old.csv', Buffer.from('e8ecff3bf6e5ede00d0aa8ebeae03b312c350d0a', 'hex'));
  assert.ok(status < 300);
  assert.match(
    (await saveTool('old', { file: 'old.csv' })).body.error.message,
    /line 1 is not UTF-8.*encoding: windows-1251/,
  );
  assert.match((await saveTool('old', { file: 'old.csv', encoding: 'klingon' })).text, /klingon is unknown/);
  await saveTool('old', { file: 'old.csv', encoding: 'windows-1251' });
  assert.deepEqual(await rowsOf('old', 'SELECT имя, цена FROM old'), [['Ёлка', 1.5]]);

  await upload('old.csv', 'имя;цена\nШар;2,5\n');
  assert.deepEqual(await rowsOf('old', 'SELECT имя, цена FROM old'), [['Шар', 2.5]]);
  await upload('old.csv', Buffer.from('\ufeffимя\tцена\r\nМёд\t3,5\r\n', 'utf16le'));
  assert.deepEqual(await rowsOf('old', 'SELECT имя FROM old'), [['Шар']]);
  await upload('wide.csv', Buffer.from('\ufeffимя\tцена\r\nМёд\t3,5\r\n', 'utf16le'));
  await saveTool('wide', { file: 'wide.csv', encoding: 'utf-16' });
  assert.deepEqual(await rowsOf('wide', 'SELECT имя, цена FROM wide'), [['Мёд', 3.5]]);
});

const version = (n: number) => `version,n\n${Array.from({ length: 5000 }, (_, i) => `${n},${i}\n`).join('')}`;

test('a file is converted once, for every tool and across restarts', async () => {
  await upload('stock.csv', version(1));
  const once = converted();
  for (const tool of ['stock', 'twin']) await saveTool(tool, { file: 'stock.csv' });
  await server.restart();
  for (const tool of ['stock', 'twin']) assert.deepEqual(await rowsOf(tool, 'SELECT count(*) FROM stock'), [[5000]]);
  assert.deepEqual(converted(), once);

  await server.stop();
  rmSync(join(server.data, 'cache'), { recursive: true });
  await server.start();
  assert.deepEqual(await rowsOf('twin', 'SELECT count(*) FROM stock'), [[5000]]);
});

test('while a file is replaced, every query sees one whole version', async () => {
  const kept = converted().length;
  let isReplacing = true;
  const watch = async (tool: string) => {
    for (let last = 1; isReplacing;) {
      const [[low, high, count]] = await rowsOf(tool, 'SELECT min(version), max(version), count(*) FROM stock');
      assert.deepEqual([low >= last, high, count], [true, low, 5000]);
      last = low;
    }
  };
  const replace = async () => {
    for (const n of [2, 3, 4]) {
      assert.equal((await upload('stock.csv', version(n))).status, 200);
      assert.deepEqual(await rowsOf('stock', 'SELECT max(version) FROM stock'), [[n]]);
    }
    assert.equal((await upload('stock.csv', `${version(5)}5,"cut`)).status, 409);
  };
  await Promise.all([watch('stock'), watch('twin'), replace().finally(() => (isReplacing = false))]);
  assert.deepEqual(await rowsOf('twin', 'SELECT max(version) FROM stock'), [[4]]);
  assert.equal(converted().length, kept);
});

test('a turn that began before a replacement can still start a worker on its own version', async () => {
  const model = await startModel();
  await upload('stock.csv', version(6));
  await server.ok('PUT', '/v1/admin/models/main', model.config);
  await server.ok('PUT', '/v1/admin/agents/shop', { model: 'main', tools: ['stock'] });
  const ask = calls(['query_stock', { sql: 'SELECT max(version) FROM stock' }]);
  model.script((...request) => upload('stock.csv', version(7)).then(() => ask(...request)), says('Six.'));
  await (await server.talkTo('shop')).say('Which version?');
  assert.deepEqual(model.results[0].rows, [[6]]);
});

test('a file that goes bad on the disk costs only the calls that read it', async () => {
  const { digest } = (await upload('large.duckdb', large)).body;
  await saveTool('large', { file: 'large.duckdb' });
  const sql = 'SELECT max(word), sum(id) FROM t';
  for (const damaged of [Buffer.alloc(large.length), withHole(large)]) {
    writeFileSync(join(server.data, 'files', digest), damaged);
    assert.match((await query(server, 'large', sql)).error.message, /not a valid DuckDB|Corrupt/);
    assert.deepEqual(await rowsOf('stock', 'SELECT 1'), [[1]]);
  }
  writeFileSync(join(server.data, 'files', digest), large);
  assert.equal((await rowsOf('large', sql))[0][1], 4999950000);
});

test('commands without a store leave nothing in the project or the temporary folder', async () => {
  const model = await startModel();
  const project = {
    models: { main: model.config },
    tools: {
      каталог: { kind: 'duckdb', file: 'data/goods.csv', function: 'find' },
      db: { kind: 'duckdb', file: 'x.db' },
    },
    agents: { shop: { model: 'main', tools: ['каталог'] } },
  };
  const folder = writeProject(project, { 'data/goods.csv': 'Прайс\n\nsku;price\n007;1,5\n', 'x.db': large });
  const env = { TMPDIR: temporaryFolder() };
  const listing = () => readdirSync(folder, { recursive: true }).sort();
  const before = listing();

  const checked = await beseda(['check', folder], { env });
  assert.match(checked.stdout, /advice: .*line 1 \(Прайс\) is above the header.*\n(.*\n)*No faults/);
  model.script(calls(['find', { sql: 'FROM goods' }]), says('Found.'));
  await beseda(['chat', folder, 'shop'], { env, input: 'Find it\n' });
  assert.deepEqual(model.results[0].rows, [['007', 1.5]]);
  assert.deepEqual([listing(), readdirSync(env.TMPDIR)], [before, []]);

  const lost = await beseda(['check', folder], { env: { BESEDA_DUCKDB_FOLDER: env.TMPDIR } });
  assert.match(lost.stdout, /cannot load DuckDB .*BESEDA_DUCKDB_FOLDER/);
});

test("the example shop's catalogue answers", async () => {
  const sql = `SELECT sku, price FROM catalog WHERE name ILIKE '%samovar%'`;
  const { result } = await callTool(join(root, 'examples/shop'), 'query_catalog', { sql });
  assert.deepEqual(result.rows, [['002', 14900]]);
});

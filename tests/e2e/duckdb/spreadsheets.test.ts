import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { beseda, callTool, root, writeProject } from '../support/cli.ts';

function projectWith(file: string, fields: object = {}) {
  const content = readFileSync(join(root, 'tests/data/documents', file));
  return writeProject({ tools: { goods: { kind: 'duckdb', file, ...fields } } }, { [file]: content });
}

test('several sheets are tables of their own names, typed as CSV is, and a hidden one is none', async () => {
  const sql = `SELECT "Группа", "Код", "Со скидкой" * 2, year("Поступление"),
    (SELECT list(table_name ORDER BY table_name) FROM duckdb_tables()) FROM "Товары" ORDER BY 2`;
  const { result } = await callTool(projectWith('goods.xls'), 'query_goods', { sql });
  assert.deepEqual(result.rows, [
    ['Кухня', '00007', 3582.9, 2027, ['Shops', 'Товары']],
    ['Кухня', '00012', 425, 2027, ['Shops', 'Товары']],
    ['Дом', '01042', 2.468, 2026, ['Shops', 'Товары']],
  ]);
});

test("one sheet is a table of the file's name", async () => {
  const folder = projectWith('goods.xlsx', { sheets: ['Товары'], decimal: 'comma' });
  const { result } = await callTool(folder, 'query_goods', { sql: 'SELECT sum("Цена") FROM goods' });
  assert.deepEqual(result.rows, [[2241.734]]);
});

test('a sheet that is not there is refused with the names of those that are', async () => {
  const { status, stdout } = await beseda(['check', projectWith('goods.ods', { sheets: ['Prices'] })]);
  assert.equal(status, 1);
  assert.match(stdout, /no sheet "Prices".*Товары.*Shops/);
});

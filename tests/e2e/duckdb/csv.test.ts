// From a CSV file's bytes to a query's values. tests/unit/csv_test.c has the many ways to write a file.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startServer } from '../support/server.ts';
import { descriptionOf, query } from './support.ts';

const clean = `Артикул,Название,Цена,Остаток,Поступит,Хит
007,"Чайник ""Ёлка""; 1,7 л",1990.50,1200,2026-12-31,true
12,Кружка,0.00,0,2027-01-02,false
100,"Две
строки",,-3,,
`;
const excel = [
  'Прайс-лист на 31.12.2026;;;;;',
  ';;;;;',
  'Артикул;Название;Цена;Остаток;Поступит;Хит',
  '007;"Чайник ""Ёлка""; 1,7 л";1\u00a0990,50;1\u00a0200;31.12.2026;ИСТИНА',
  ';;;;;',
  '12;Кружка;0,00;0;02.01.2027;ЛОЖЬ',
  '100;"Две\nстроки";#Н/Д;-3;;',
  'Итого;;1\u00a0990,50;1\u00a0197;;',
  '',
].join('\r\n');

const decoder = new TextDecoder('windows-1251');
const windows1251 = (text: string) => {
  const alphabet = decoder.decode(Uint8Array.from({ length: 256 }, (_, byte) => byte));
  return Buffer.from([...text].map((letter) => alphabet.indexOf(letter)));
};

const types = `id;account;wide;tiny;price;seen;zoned;size;stock
9223372036854775807;40702810400000000001;12345678901234567890,123;1E-300;5 ₽;31.12.1969 9:05;2027-01-01T01:30:00+03:00;42;-1
-9223372036854775808;1;-2;2,5;1,5 ₽;01.02.2026;2026-12-31 00:00:00.000001Z;XL;7
`;
const rowCount = 2048 * 3;
const long = `n,word\n${Array.from({ length: rowCount }, (_, n) => `${n % 5 ? n : ''},word number ${n}\n`).join('')}`;

const tool = (file: string, settings = {}) => ({ kind: 'duckdb', file, ...settings });
const server = await startServer({
  project: {
    tools: {
      clean: tool('clean/goods.csv'),
      excel: tool('excel/goods.CSV'),
      older: tool('older/goods.csv', { encoding: 'windows-1251' }),
      types: tool('types.csv', { null_values: ['-1'] }),
      long: tool('long.csv'),
      versions: tool('versions.csv'),
    },
  },
  files: {
    'clean/goods.csv': clean,
    'excel/goods.CSV': `\ufeff${excel}`,
    'older/goods.csv': windows1251(excel),
    'types.csv': types,
    'long.csv': long,
    'versions.csv': 'version,price\n1.9,2.50\n1.10,3.25\n',
  },
});
const rowsOf = async (name: string, sql: string) => {
  const { text } = await query(server, name, sql);
  return /"rows":(.*),"truncated"/.exec(text)?.[1] ?? text;
};

test('a file from Russian Excel gives the same table as a clean one', async () => {
  for (const name of ['clean', 'excel', 'older']) {
    assert.equal(
      await rowsOf(name, 'FROM goods'),
      '[["007","Чайник \\"Ёлка\\"; 1,7 л",1990.50,1200,"2026-12-31",true],' +
        '["12","Кружка",0.00,0,"2027-01-02",false],["100","Две\\nстроки",null,-3,null,null]]',
    );
    assert.equal(await descriptionOf(server, name), await descriptionOf(server, 'clean'));
  }
});

test('the owner is told what was left out', async () => {
  const { items } = await server.ok('GET', '/v1/admin/tools');
  const adviceOf = (name: string) =>
    items.find((item: any) => item.name === name).advice.map((note: any) => note.message);
  assert.deepEqual(adviceOf('clean'), []);
  assert.deepEqual(adviceOf('versions'), [
    'versions.csv: column "version" is text, since it seems to hold codes such as 1.10; if they are numbers, name it as an amount',
  ]);
  assert.deepEqual(adviceOf('excel'), [
    'excel/goods.CSV: line 1 (Прайс-лист на 31.12.2026) is above the header, and is left out',
    'excel/goods.CSV: line 9 is a row of totals, and is left out',
    'excel/goods.CSV: column "Цена" has NULL for 1 such as "#Н/Д" in line 7',
  ]);
});

test('every type is loaded with every digit', async () => {
  assert.equal(
    await rowsOf('types', 'FROM types'),
    '[[9223372036854775807,"40702810400000000001",12345678901234567890.123,1e-300,5.0,"1969-12-31T09:05:00",' +
      '"2026-12-31T22:30:00Z","42",null],' +
      '[-9223372036854775808,"1",-2.000,2.5,1.5,"2026-02-01T00:00:00","2026-12-31T00:00:00.000001Z","XL",7]]',
  );
  assert.match(await descriptionOf(server, 'types'), /price DECIMAL\(18,1\) \(in ₽\)[^]*size VARCHAR \(.*TRY_CAST/);
});

test('rows and their gaps stay in place across batches', async () => {
  const misplaced = `word <> 'word number ' || rowid OR n IS DISTINCT FROM if(rowid % 5 = 0, NULL, rowid)`;
  assert.equal(await rowsOf('long', `SELECT count(*), count(*) FILTER (${misplaced}) FROM long`), `[[${rowCount},0]]`);
});

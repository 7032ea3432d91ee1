// A seeded catalogue, and queries over it whose answers are worked out here, apart from either DuckDB.
import { appendFileSync, writeFileSync } from 'node:fs';

export interface Good {
  id: number;
  name: string;
  category: string;
  kopecks: number;
  stock: number;
  added: string;
}

export type Rows = (string | number)[][];

export interface Question {
  sql: string;
  answer: Rows;
}

const categories = ['Чай', 'Посуда', 'Техника', 'Сладости', 'Подарки', 'Текстиль', 'Книги'];

export function makeGoods(count: number): Good[] {
  let seed = 2027;
  const below = (bound: number): number => (seed = (seed * 48271) % 2147483647) % bound;
  const days = Array.from({ length: 3000 }, (_, day) =>
    new Date(Date.UTC(2018, 0, day + 1)).toISOString().slice(0, 10),
  );
  return Array.from({ length: count }, (_, id) => ({
    id,
    name: `Товар ${below(2e9).toString(36)}`,
    category: categories[below(categories.length)] ?? '',
    kopecks: below(5e6),
    stock: below(500),
    added: days[below(days.length)] ?? '',
  }));
}

/** A clean file, which DuckDB's own reader takes too, with the rows as many times as asked. */
export function writeCsv(path: string, goods: Good[], copies: number): void {
  const line = (good: Good): string =>
    `${good.id},${good.name},${good.category},${(good.kopecks / 100).toFixed(2)},${good.stock},${good.added}\n`;
  const rows = Buffer.from(goods.map(line).join(''));
  writeFileSync(path, 'id,name,category,price,stock,added\n');
  for (let copy = 0; copy < copies; copy++) appendFileSync(path, rows);
}

export function rowsFrom(goods: Good[], first: number, count: number): Question {
  const wanted = goods.slice(first, first + count);
  return {
    sql: `SELECT id, name, category, price, added FROM goods WHERE id BETWEEN ${first} AND ${first + count - 1}`,
    answer: wanted.map((good) => [good.id, good.name, good.category, good.kopecks / 100, good.added]),
  };
}

export function stockByCategory(goods: Good[], copies: number): Question {
  const stock = new Map<string, number>();
  for (const good of goods) stock.set(good.category, (stock.get(good.category) ?? 0) + good.stock * copies);
  return {
    sql: 'SELECT category, sum(stock)::BIGINT AS stock FROM goods GROUP BY category ORDER BY category',
    answer: [...stock].sort(([a], [b]) => (a < b ? -1 : 1)),
  };
}

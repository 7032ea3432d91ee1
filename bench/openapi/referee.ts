// Prism on every published document, or on those named: node --import tsx bench/openapi/referee.ts [FILE...]
import { join } from 'node:path';
import { printTable } from '../measure.ts';
import { documents, readTable, startBeseda } from './owner.ts';
import { judge } from './prism.ts';

const named = process.argv.slice(2);
const files = named.length ? named : readTable(join(documents, 'index.tsv')).map(([file = '']) => file);
const server = await startBeseda();
const rows: [string, number, number, number][] = [];
for (const file of files) {
  const { accepted, refused, untried } = await judge(server.ask, file);
  for (const refusal of refused) console.error(file, JSON.stringify(refusal));
  for (const reason of untried) console.error(file, 'no valid arguments for', reason);
  console.error(file, `${accepted} accepted`);
  rows.push([file, accepted, refused.length, untried.length]);
}
await server.stop();
const total = (column: 1 | 2 | 3): number => rows.reduce((sum, row) => sum + row[column], 0);
printTable(`Prism accepted ${((100 * total(1)) / (total(1) + total(2))).toFixed(1)}%`, [
  ['Document', 'Accepted', 'Refused', 'No valid arguments'],
  ...rows,
  ['All', total(1), total(2), total(3)],
]);

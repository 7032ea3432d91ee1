// run.ts JOBS FILE...: runs test files, the slowest first, so that no core idles at the end. Then prints each one's time.
// "node --test" itself always goes by the alphabet.
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { finished } from 'node:stream/promises';
import { run } from 'node:test';
import { spec } from 'node:test/reporters';
import { type FileTime, timeFileOf, timesFolder } from './file_times.ts';

const timeoutSeconds = 600;
const [jobs, ...files] = process.argv.slice(2);
if (!files.length) throw new Error('no test file was named');

function lastTime(file: string): FileTime {
  const unknown = { wallSeconds: timeoutSeconds, cpuSeconds: 0 };
  return existsSync(timeFileOf(file)) ? JSON.parse(readFileSync(timeFileOf(file), 'utf8')) : unknown;
}

const slowestFirst = (): string[] =>
  files.toSorted((one, other) => lastTime(other).wallSeconds - lastTime(one).wallSeconds);

mkdirSync(timesFolder, { recursive: true });
process.execArgv.push('--import', new URL('keep_file_time.ts', import.meta.url).href);
const tests = run({ files: slowestFirst(), concurrency: Number(jobs), timeout: timeoutSeconds * 1000 });
tests.on('test:fail', () => (process.exitCode = 1));
const report = tests.compose(new spec());
report.pipe(process.stdout);
await finished(report);

console.log('\nSeconds    CPU  File');
for (const file of slowestFirst()) {
  const { wallSeconds, cpuSeconds } = lastTime(file);
  console.log(`${wallSeconds.toFixed(1).padStart(7)}${cpuSeconds.toFixed(1).padStart(7)}  ${file}`);
}

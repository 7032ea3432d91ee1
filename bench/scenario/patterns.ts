// Matching: random patterns over real words, against 30-word messages, beside V8's regular expressions.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beseda, printTable, scratchFolder } from '../measure.ts';

const messageCount = 100;
const rounds = 10;

let seed = 2027;
const random = (): number => (seed = (seed * 48271) % 2147483647) / 2147483647;
const dictionary: string[] = readFileSync('/usr/share/hunspell/ru_RU.dic', 'utf8').match(/^[а-я]{5,9}(?=\/)/gm) ?? [];
const vocabulary = Array.from({ length: 3000 }, () => dictionary[Math.floor(random() * dictionary.length)] ?? '');
/** As in real speech, a few words are everywhere, so that many patterns nearly match. */
const word = (): string => vocabulary[Math.floor(vocabulary.length ** random())] ?? '';
const words = (count: number): string[] => Array.from({ length: count }, word);

function inventRule(index: number): [pattern: string, regex: string] {
  const [a, b, c, d, e] = words(5).map((text, place) => (place === 2 ? text.slice(0, 4) : text));
  const shapes: [string, string][] = [
    [`* ${a} * (${b}|${c}*) *`, ` ${a} (.* )?(${b}|${c}\\S*) `],
    [`* {~${a} * (${b}|${d}) * [${e}]} *`, `^(?=.* ${a} )(?=.* (${b}|${d}) )`],
    [`* (${a}|${b}) [$oneWord] ${c}* *`, ` (${a}|${b}) (\\S+ )?${c}\\S* `],
    [`* ~${a} [${b}] ${d} * ${e} *`, ` ${a} (${b} )?${d} (.* )?${e} `],
  ];
  return shapes[index % shapes.length] ?? ['', ''];
}

/** The CPU time of finished children, which the kernel counts in hundredths of a second. */
function childrenCpuMs(): number {
  const fields = readFileSync('/proc/self/stat', 'utf8').split(') ')[1]?.split(' ') ?? [];
  return (Number(fields[13]) + Number(fields[14])) * 10;
}

function runTests(folder: string, steps: string, count: number): number {
  writeFileSync(join(folder, 'test/all.xml'), `<test>${`<test-case>${steps}</test-case>`.repeat(count)}</test>`);
  const before = childrenCpuMs();
  assert.equal(execFileSync(beseda, ['test', folder], { encoding: 'utf8' }), `${count} passed, 0 failed\n`);
  return childrenCpuMs() - before;
}

function measure(patternCount: number): [ours: number, peer: number] {
  const messages = Array.from({ length: messageCount }, () => words(30));
  // Each message has one rule that explains more of it than any other can, and that must win.
  const winners = messages
    .map((message) => message.slice(10, 20).join(' '))
    .map((text) => [`* ${text} *`, ` ${text} `]);
  const rules = [...winners, ...Array.from({ length: patternCount - messageCount }, (_, index) => inventRule(index))];
  const folder = scratchFolder();
  for (const name of ['src', 'test']) mkdirSync(join(folder, name));
  writeFileSync(join(folder, 'chatbot.yaml'), 'entryPoint: main.sc');
  const states = rules.map(([pattern], index) => `  state: S${index}\n    q!: ${pattern}\n    a: ${index}\n`);
  writeFileSync(join(folder, 'src/main.sc'), `theme: /\n${states.join('')}`);
  const steps = messages.map((message, index) => `<q>${message.join(' ')}</q><a>${index}</a>`).join('');
  const ours = (runTests(folder, steps, rounds + 1) - runTests(folder, steps, 1)) / rounds / messageCount;

  const regexes = rules.map(([, source]) => new RegExp(source ?? ''));
  const scan = (): void => {
    for (const [index, text] of messages.map((message) => ` ${message.join(' ')} `).entries())
      assert.equal(regexes.filter((regex) => regex.test(text))[0], regexes[index]);
  };
  scan();
  const before = process.cpuUsage();
  scan();
  const { user, system } = process.cpuUsage(before);
  return [ours, (user + system) / 1000 / messageCount];
}

export function comparePatterns(): void {
  const rows = [100, 1000, 10000].map((count) => [count, ...measure(count).map((ms) => ms.toFixed(2))]);
  printTable('CPU for a 30-word message', [
    ['Patterns', 'Beseda, the whole turn, ms', 'V8, matching only, ms'],
    ...rows,
  ]);
}

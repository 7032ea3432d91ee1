// lint_changed.ts CACHE TOOL FILE...: runs a slow checker on those files that it has not yet found clean.
// A clean verdict is an empty file in CACHE, named by the digest of all that the checker reads for it. No digest holds the
// checkout's own path, so one cache serves every checkout.
import { execFileSync, spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join, relative } from 'node:path';

interface Checker {
  command: [string, ...string[]];
  /** Whether each file gets a process of its own. Otherwise one process takes them all. */
  isPerFile?: boolean;
  /** All that decides each file's verdict. A file that is left out is always checked. */
  inputs(files: string[]): Map<string, string[]>;
}

const root = process.cwd();
const sha256 = (data: string | Buffer): string => createHash('sha256').update(data).digest('hex');
const output = (program: string, ...args: string[]): string =>
  execFileSync(program, args, { encoding: 'utf8', maxBuffer: 1 << 28 });

const inCheckout = (path: string): string => path.replace(root, '.');

const digests = new Map<string, string>();
function content(path: string): string {
  if (!digests.has(path)) digests.set(path, existsSync(path) ? sha256(readFileSync(path)) : 'missing');
  return `${path} ${digests.get(path)}`;
}

const filesLike = (...patterns: string[]): string[] =>
  output('git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard', '--', ...patterns)
    .split('\0')
    .filter(Boolean)
    .sort();

/** For a checker that reads nothing but the file and these settings. */
function fileAnd(...settings: string[]): Checker['inputs'] {
  return (files) => {
    const shared = filesLike('package.json', 'package-lock.json', ...settings).map(content);
    return new Map(files.map((file) => [file, [...shared, content(file)]]));
  };
}

/** Clang's own scanner names the headers, the system's included. */
function translationUnits(files: string[]): Map<string, string[]> {
  const database: { file: string; command: string }[] = JSON.parse(
    readFileSync('build/sanitize/compile_commands.json', 'utf8'),
  );
  const units = database
    .filter(({ file }) => files.includes(relative(root, file)))
    .map((unit) => ({ ...unit, command: unit.command.replace(/^\S+/, '/usr/bin/clang-19 -D__clang_analyzer__') }));
  const list = `build/sanitize/lint_units.${process.pid}.json`;
  writeFileSync(list, JSON.stringify(units));
  const scan = JSON.parse(output('clang-scan-deps-19', '-compilation-database', list, '-format=experimental-full'));
  rmSync(list);
  const shared = [content('/usr/bin/clang-tidy-19'), ...filesLike('*.clang-tidy').map(content)];
  const inputs = new Map(units.map(({ file }) => [relative(root, file), [...shared]]));
  for (const { file, command } of units) inputs.get(relative(root, file))?.push(command.replaceAll(root, '.'));
  for (const { commands } of scan['translation-units'])
    for (const { 'input-file': file, 'file-deps': read } of commands) {
      const paths = [...new Set<string>(read)].map(inCheckout);
      inputs.get(relative(root, file))?.push(...paths.sort().map(content));
    }
  return inputs;
}

/** The compiler takes whole projects, and lists the files of one much sooner than it checks them. */
function projects(folders: string[]): Map<string, string[]> {
  const shared = filesLike('*tsconfig*.json', '*package.json', 'package-lock.json').map(content);
  const sources = (folder: string): string[] =>
    output('npx', 'tsc', '-p', folder, '--listFilesOnly').trim().split('\n').map(inCheckout);
  return new Map(folders.map((folder) => [folder, [folder, ...shared, ...sources(folder).map(content)]]));
}

const checkers: Record<string, Checker> = {
  'clang-tidy': {
    command: ['clang-tidy-19', '-p', 'build/sanitize', '--quiet'],
    isPerFile: true,
    inputs: translationUnits,
  },
  // This holds while no rule reads types, which come from other files.
  eslint: { command: ['npx', 'eslint', '--max-warnings', '0'], inputs: fileAnd('*eslint.config.*') },
  prettier: {
    command: ['npx', 'prettier', '--check', '--log-level', 'warn'],
    inputs: fileAnd('*package.json', '*.prettier*', '*.editorconfig', '.gitignore'),
  },
  tsc: { command: ['npx', 'tsc', '-p'], isPerFile: true, inputs: projects },
};

const [cache = '', tool = '', ...files] = process.argv.slice(2);
const checker = checkers[tool];
if (!checker) throw new Error(`the tool must be one of: ${Object.keys(checkers).join(', ')}`);
const { command, inputs, isPerFile } = checker;

function verdictsOf(chosen: string[]): Map<string, string> {
  digests.clear();
  return new Map([...inputs(chosen)].map(([file, read]) => [file, join(cache, sha256([command, ...read].join('\n')))]));
}

const verdicts = verdictsOf(files);
const unchecked = files.filter((file) => !existsSync(verdicts.get(file) ?? ''));
const batches = isPerFile ? unchecked.map((file) => [file]) : [unchecked].filter((batch) => batch.length);
const clean: string[] = [];

async function checkBatches(): Promise<void> {
  const [program, ...args] = command;
  for (let batch; (batch = batches.shift());) {
    const [status] = await once(spawn(program, [...args, ...batch], { stdio: 'inherit' }), 'exit');
    if (status === 0) clean.push(...batch);
    else process.exitCode = 1;
  }
}

await Promise.all(Array.from({ length: availableParallelism() }, checkBatches));
mkdirSync(cache, { recursive: true });
// A file that was edited during the run may not be the one that was checked.
for (const [file, verdict] of clean.length ? verdictsOf(clean) : [])
  if (verdict === verdicts.get(file)) writeFileSync(verdict, '');
console.log(`${tool}: ${unchecked.length} checked, ${files.length - unchecked.length} known to be clean`);

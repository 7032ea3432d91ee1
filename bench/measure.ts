// What every benchmark needs: starting a process, and reading its CPU time and memory from the kernel.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root: string = fileURLToPath(new URL('..', import.meta.url));
export const beseda: string = join(root, 'build/beseda');

export interface Running {
  pid: number;
  /** What followed "listening on" in its output. */
  url: string;
  stop(): Promise<void>;
}

/** Starts a server, and waits until it prints "listening on URL". It is killed if the benchmark dies first. */
export async function startProcess(command: string, args: string[], env: NodeJS.ProcessEnv = {}): Promise<Running> {
  const child = spawn(command, args, { env: { ...process.env, ...env }, stdio: ['ignore', 'pipe', 'inherit'] });
  const exited = once(child, 'exit');
  const kill = (): void => void child.kill('SIGKILL');
  process.on('exit', kill);
  const url = await new Promise<string>((resolve, reject) => {
    let output = '';
    child.stdout.setEncoding('utf8').on('data', (text: string) => {
      const found = /listening on (\S+)\s/.exec((output += text))?.[1];
      if (found) resolve(found);
    });
    exited.then(() => reject(new Error(`${command} exited before it was ready`)), reject);
  });
  const stop = async (): Promise<void> => {
    process.off('exit', kill);
    kill();
    await exited;
  };
  return { pid: child.pid ?? 0, url, stop };
}

let scratchRoot: string | undefined;

/** On the checkout's disk, since /tmp may be in memory, where a commit costs nothing. Removed at exit. */
export function scratchFolder(): string {
  if (!scratchRoot) {
    mkdirSync(join(root, 'build'), { recursive: true });
    const folder = (scratchRoot = mkdtempSync(join(root, 'build/bench-')));
    process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  }
  return mkdtempSync(join(scratchRoot, 'part-'));
}

/** User and kernel time of all its living threads, in milliseconds. */
export function cpuMs(pid: number): number {
  const nanoseconds = (thread: string): number =>
    parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, 'utf8'));
  return readdirSync(`/proc/${pid}/task`).reduce((sum, thread) => sum + nanoseconds(thread), 0) / 1e6;
}

/** From the kernel's ticks of 10 ms. */
const endedChildrenMs = (pid: number): number =>
  readFileSync(`/proc/${pid}/stat`, 'utf8')
    .split(' ')
    .slice(15, 17)
    .reduce((sum, ticks) => sum + Number(ticks) * 10, 0);

/** Empty for a process that has just ended. */
export function statusOf(pid: number): string {
  try {
    return readFileSync(`/proc/${pid}/status`, 'utf8');
  } catch {
    return '';
  }
}

export const childrenOf = (parent: number): number[] =>
  readdirSync('/proc')
    .map(Number)
    .filter((pid) => pid > 0 && statusOf(pid).includes(`\nPPid:\t${parent}\n`));

/** As cpuMs, with its children, living and ended. */
export const familyCpuMs = (pid: number): number =>
  [pid, ...childrenOf(pid)].reduce((sum, member) => sum + cpuMs(member), endedChildrenMs(pid));

/** Resident memory in KiB: now, or the most that it has had. */
export function memoryKib(pid: number, field: 'VmRSS' | 'VmHWM' = 'VmRSS'): number {
  return Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]);
}

export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))] ?? NaN;
}

/** Prints a Markdown table, whose first row is its header. */
export function printTable(title: string, [header = [], ...rows]: (string | number)[][]): void {
  const line = (cells: (string | number)[]): string => `| ${cells.join(' | ')} |`;
  console.log(`\n${title} (${cpus().length} cores of ${cpus()[0]?.model})\n`);
  console.log([line(header), line(header.map(() => '---')), ...rows.map(line)].join('\n'));
}

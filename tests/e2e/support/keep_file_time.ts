// run.ts loads this before each test file.
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { isMainThread } from 'node:worker_threads';
import { type FileTime, timeFileOf } from './file_times.ts';

const ticksPerSecond = 100;

if (isMainThread)
  process.on('exit', () => {
    // utime, stime, cutime and cstime, of proc_pid_stat(5).
    const ticks = readFileSync('/proc/self/stat', 'utf8').split(') ').at(-1)!.split(' ').slice(11, 15).map(Number);
    const time: FileTime = {
      wallSeconds: process.uptime(),
      cpuSeconds: ticks.reduce((sum, one) => sum + one) / ticksPerSecond,
    };
    const path = timeFileOf(process.argv[1]!);
    writeFileSync(`${path}.${process.pid}`, JSON.stringify(time));
    renameSync(`${path}.${process.pid}`, path);
  });

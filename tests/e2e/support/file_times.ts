// How long each test file took in its last run. That is kept in the project's cache, so a fresh checkout knows it too.
import { join, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

export interface FileTime {
  wallSeconds: number;
  /** With the programs that it started and waited for. */
  cpuSeconds: number;
}

const root = fileURLToPath(new URL('../../..', import.meta.url));
export const timesFolder = join(root, 'build/deps/test-times', process.env.BESEDA_TEST_STORE ?? 'sqlite');
export const timeFileOf = (file: string): string =>
  join(timesFolder, encodeURIComponent(relative(root, resolve(file))));

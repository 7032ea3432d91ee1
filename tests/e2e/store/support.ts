// Nodes that share one store, and nothing else: each has its own folder.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chmodSync, chownSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Database } from '../sql/servers.ts';
import { onCleanup, temporaryFolder } from '../support/cleanup.ts';
import { beseda } from '../support/cli.ts';
import { Conversation } from '../support/client.ts';
import { Server, type ServerOptions } from '../support/server.ts';
import { storeUrl } from '../support/store.ts';

export const masterKey = 'the-master-key-that-all-nodes-share';

export async function startPostgres() {
  const database = await Database.create('PostgreSQL');
  onCleanup(() => database.remove());
  const url = await database.createStore('beseda');
  return { database, url, newStore: () => storeUrl(temporaryFolder(), url)! };
}

/** An empty URL stands for SQLite, whichever store the suite runs on. */
export const storeEnv = (url: string) => ({ BESEDA_STORE: url, BESEDA_MASTER_KEY: masterKey });

/** They start at the same moment, as a fleet does. */
export function startNodes(count: number, url: string, options: ServerOptions = {}): Promise<Server[]> {
  return Promise.all(Array.from({ length: count }, () => new Server({ ...options, env: storeEnv(url) }).start()));
}

export const on = (node: Server, talk: Conversation) => new Conversation(node, talk.started);

export async function whilePaused<T>(node: Server, action: () => Promise<T>): Promise<T> {
  process.kill(node.pid, 'SIGSTOP');
  try {
    return await action();
  } finally {
    process.kill(node.pid, 'SIGCONT');
  }
}

export function onStore(url: string, data: string, ...args: string[]) {
  return beseda([...args, '--data', data], { env: { BESEDA_STORE: url } });
}

export async function backUp(url: string, data: string): Promise<string> {
  const file = join(temporaryFolder(), 'beseda.backup');
  const { status, stderr } = await onStore(url, data, 'backup', file);
  assert.equal(status, 0, stderr);
  return file;
}

/** A server on a new store, which is still to be started. */
export async function restore(file: string, url: string): Promise<Server> {
  const server = new Server({ env: storeEnv(url) });
  const { status, stderr } = await onStore(url, server.data, 'restore', file);
  assert.equal(status, 0, stderr);
  return server;
}

export const asRoot = { skip: process.getuid?.() !== 0 && 'only root can mount a small filesystem' };

export function mountSmallDisk(folder: string, size = '64m'): void {
  const { uid, gid } = statSync(join(folder, '..'));
  execFileSync('mount', ['-t', 'tmpfs', '-o', `size=${size}`, 'small', folder]);
  onCleanup(() => execFileSync('umount', ['--lazy', folder]));
  chownSync(folder, uid, gid);
  chmodSync(folder, 0o700);
}

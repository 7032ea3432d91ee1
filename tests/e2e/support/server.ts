// A real server on a free loopback port. Stopping it asserts a clean exit, so every test also checks for leaks.
import assert from 'node:assert/strict';
import { onCleanup, temporaryFolder } from './cleanup.ts';
import { assertNoSanitizerReport, type Environment, launch, writeProject } from './cli.ts';
import { Client } from './client.ts';
import { until } from './wait.ts';

export const ownerKey = 'owner-key-for-the-tests';

export interface ServerOptions {
  project?: object | string;
  files?: Record<string, string | Buffer>;
  /** An existing project, in place of the two above. */
  folder?: string;
  env?: Environment;
  args?: string[];
}

/** As a client, it holds the owner's key. */
export class Server extends Client {
  readonly data = temporaryFolder();
  readonly folder?: string;
  private readonly state: { url: string };
  private process?: ReturnType<typeof launch>;
  private earlierLog = '';

  constructor(readonly options: ServerOptions) {
    const state = { url: '' };
    super(() => state.url, ownerKey);
    this.state = state;
    this.folder = options.project ? writeProject(options.project, options.files) : options.folder;
    onCleanup(() => this.stop());
  }

  get pid(): number {
    return this.process!.child.pid!;
  }

  /** All that it has printed, across restarts. */
  get log(): string {
    return this.earlierLog + (this.process ? this.process.output.stdout + this.process.output.stderr : '');
  }

  async start(): Promise<this> {
    const project = this.folder ? ['--project', this.folder] : [];
    const args = ['serve', '--listen', '127.0.0.1:0', '--data', this.data, ...project, ...(this.options.args ?? [])];
    const { child, output } = (this.process = launch(args, { BESEDA_ADMIN_KEY: ownerKey, ...this.options.env }));
    this.state.url = await until(() => {
      assert.equal(child.exitCode, null, output.stderr);
      return /listening on (\S+)/.exec(output.stdout)?.[1];
    }, 'the server to listen');
    return this;
  }

  async stop(signal: 'SIGTERM' | 'SIGKILL' = 'SIGTERM'): Promise<void> {
    if (!this.process) return;
    const { child, output, exited } = this.process;
    child.kill(signal);
    const status = await exited;
    this.earlierLog = this.log;
    this.process = undefined;
    assertNoSanitizerReport(output.stderr);
    if (signal === 'SIGTERM') assert.equal(status, 0, output.stderr);
  }

  async restart(signal?: 'SIGKILL'): Promise<void> {
    await this.stop(signal);
    await this.start();
  }
}

export function startServer(options: ServerOptions = {}): Promise<Server> {
  return new Server(options).start();
}

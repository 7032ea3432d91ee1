// Independent MCP programs, run on loopback.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onCleanup, temporaryFolder } from '../support/cleanup.ts';
import { type Environment, launch, root } from '../support/cli.ts';
import { until } from '../support/wait.ts';

export const here = join(root, 'tests/e2e/mcp');
export const python = join(root, 'build/deps/python-fastmcp/bin/python');
export const node = join(root, 'build/deps/conda-node22/bin/node');
const onLoopback = (name: string) => ['--import', join(here, 'loopback.js'), join(here, 'node_modules/.bin', name)];

/** Starts a server that prints "listening on URL". */
export async function startReferee(command: string, args: string[], env: Environment = {}) {
  const { child, output, exited } = launch(args, env, command);
  const stop = () => (child.kill('SIGKILL'), exited);
  onCleanup(stop);
  const url = await until(() => {
    assert.equal(child.exitCode, null, output.stderr);
    return /listening on (http\S+)\s/.exec(output.stdout + output.stderr)?.[1];
  });
  return { url, stop };
}

export function startEverything(transport: 'streamableHttp' | 'sse', port = '0') {
  return startReferee(node, [...onLoopback('mcp-server-everything'), transport], { PORT: port });
}

export interface Check {
  id: string;
  status: 'SUCCESS' | 'FAILURE' | 'WARNING' | 'SKIPPED' | 'INFO';
  errorMessage?: string;
}

/** Runs the official conformance suite, and gives the checks of each scenario that it ran. */
export async function runConformance(args: string[], env: Environment = {}) {
  const folder = temporaryFolder();
  const { output, exited } = launch([...onLoopback('conformance'), ...args, '--output-dir', folder], env, node);
  const status = await exited;
  const reports = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) =>
    name.endsWith('checks.json'),
  );
  const scenarios = new Map<string, Check[]>(
    reports.map((name) => [
      name.replace(/^server-|-\d{4}-\d\d-\d\dT.*/g, ''),
      JSON.parse(readFileSync(join(folder, name), 'utf8')),
    ]),
  );
  return { status, scenarios, log: output.stdout + output.stderr };
}

// The OAuth client scenarios of MCP's official conformance suite. docs/authentication.md lists those that are left out.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { runConformance } from '../mcp/referees.ts';
import { startBackend } from '../support/backend.ts';
import { root } from '../support/cli.ts';
import { type Server, startServer } from '../support/server.ts';
import { visit } from './browser.ts';

// One scenario expects this very client id. It is only compared: nothing connects to that host.
const expectedUrl = 'https://conformance-test.local';
const project = { settings: { allowed_networks: ['127.0.0.1'], guest_limits: { other_requests: 10_000 } } };
const [local, published] = await Promise.all([
  startServer({ project }),
  startServer({ project, args: ['--public-url', expectedUrl] }),
]);

/** What an owner would write: nothing, or the client that they were given and the server that it is for. */
async function authFor(scenario: string, url: string, { client_id, client_secret }: any) {
  if (!client_secret) return { type: 'oauth' };
  const metadata: any = await (await fetch(new URL('/.well-known/oauth-protected-resource/mcp', url))).json();
  const grant = scenario.includes('client-credentials') ? 'client_credentials' : undefined;
  return { type: 'oauth', grant, client_id, client_secret, issuer: metadata.authorization_servers[0] };
}

/** Lists the functions and calls one, signing in whenever that is asked for. Gives "ok", or why it stopped. */
async function useTool(server: Server, path: string): Promise<string> {
  const via = (url: URL) => new URL(url.href.startsWith(expectedUrl) ? url.href.replace(expectedUrl, server.url) : url);
  for (let signIns = 0; signIns < 6; signIns++) {
    const listed = await server.ok('POST', `${path}/test`, {});
    const name = listed.functions?.[0]?.name;
    const { error } = name ? await server.ok('POST', `${path}/test`, { function: name }) : listed;
    if (error?.code !== 'auth_required') return error?.message ?? 'ok';
    const page = await visit((await server.ok('POST', `${path}/connection`)).url, { via });
    if (page.status !== 200) return page.text;
  }
  return 'it asks to sign in again and again';
}

const endings = new Map<string, string>();
let toolCount = 0;
const driver = await startBackend(async ({ body }) => {
  const { scenario, url, context } = Object.fromEntries(new URLSearchParams(body));
  if (!scenario!.startsWith('auth/')) return {};
  const [server, path] = [scenario === 'auth/basic-cimd' ? published : local, `/v1/admin/tools/t${++toolCount}`];
  const auth = await authFor(scenario!, url!, JSON.parse(context || '{}'));
  await server.ok('PUT', path, { kind: 'mcp', url, auth, timeout: '60s' });
  endings.set(scenario!, await useTool(server, path));
  return {};
});

// A client that fails for any reason would pass these, so the reason is checked too.
const refusals: Record<string, RegExp> = {
  'auth/scope-retry-limit': /HTTP 403/,
  'auth/resource-mismatch': /describes another resource/,
  'auth/metadata-issuer-mismatch': /that of another issuer/,
  'auth/iss-supported-missing': /its iss is ""/,
  'auth/iss-wrong-issuer': /its iss is "http/,
  'auth/iss-unexpected': /its iss is "http/,
  'auth/iss-normalized': /its iss is "http.*\/"/,
};

const runs: [selection: string, count: number][] = [
  ['--suite auth --spec-version 2025-11-25', 14],
  ['--suite auth --spec-version 2026-07-28', 14],
  ['--suite draft --spec-version 2026-07-28', 11],
  ['--suite backcompat', 2],
  ['--scenario auth/client-credentials-basic', 1],
];
for (const [selection, count] of runs)
  test(selection, async (context) => {
    endings.clear();
    const command = ['--command', join(root, 'tests/e2e/auth/conformance_client.sh'), '--timeout', '120000'];
    const { scenarios, log } = await runConformance(['client', ...command, ...selection.split(' ')], {
      DRIVER: driver.url,
    });
    assert.equal(endings.size, count, log);
    for (const [name, ending] of endings)
      await context.test(name, () => {
        const checks = scenarios.get(name)!;
        assert.match(ending, refusals[name] ?? /^ok$/);
        assert.deepEqual(
          checks.filter(({ status }) => status === 'FAILURE' || status === 'WARNING'),
          [],
        );
        assert.ok(checks.some(({ status }) => status === 'SUCCESS'));
      });
  });

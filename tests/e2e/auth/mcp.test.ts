// An MCP server behind oidc-provider, with nothing configured but that each customer signs in.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { agentWith, server } from '../mcp/agent.ts';
import { dialects, startMock, text, tool } from '../mcp/mock.ts';
import { visit } from './browser.ts';
import { leaked, startProvider } from './provider.ts';

const provider = await startProvider();
await server.ok('PUT', '/v1/admin/settings', { allowed_networks: ['127.0.0.1'] });

/** Lists one tool, named after the account, and notes whose tokens each session has seen. */
async function startProtected(dialect: (typeof dialects)[number]) {
  const mock = await startMock(dialect);
  const [serve, resource] = [mock.backend.handler, mock.config.url];
  const accountsBySession = new Map<string, Set<string>>();
  mock.backend.handler = async (request, response) => {
    if (request.url === '/.well-known/oauth-protected-resource/v1/mcp')
      return { resource, authorization_servers: [provider.url], scopes_supported: ['read'] };
    const token = await provider.find(request.headers.authorization?.replace('Bearer ', '') ?? 'none');
    if (token?.aud !== resource) return response.writeHead(401, { 'www-authenticate': 'Bearer' }).end();
    const session = String(request.headers['mcp-session-id'] ?? request.url.split('s=')[1] ?? '');
    if (session) accountsBySession.set(session, (accountsBySession.get(session) ?? new Set()).add(token.accountId));
    request.headers.from = token.accountId;
    return serve(request, response);
  };
  mock.methods['tools/list'] = ({ request }) => ({ tools: [tool(`of_${request.headers.from}`)], ttlMs: 600_000 });
  mock.methods['tools/call'] = ({ request }) => text(`${request.headers.from} ${request.headers.authorization}`);
  return { mock, accountsBySession };
}

for (const dialect of dialects)
  test(`${dialect}: each customer signs in from a turn, and shares no token, session or list`, async () => {
    const { mock, accountsBySession } = await startProtected(dialect);
    const agent = await agentWith({ ...mock.config, auth: { type: 'oauth', per: 'customer' } });
    const connection = `/v1/admin/tools/${agent.tools[0]}/connection`;

    async function signIn(customer_id: string, account: string) {
      const { answer, offered } = await agent.turn([], { customer_id });
      assert.deepEqual(offered, []);
      assert.equal((await visit(answer.auth_required[0].url, { account })).status, 200);
    }
    async function expectAccount(customer_id: string, account: string) {
      const { answer, offered, outcomes } = await agent.turn([[`of_${account}`]], { customer_id });
      assert.deepEqual([offered, answer.auth_required], [[`of_${account}`], undefined]);
      assert.match(JSON.stringify(outcomes[0].result), new RegExp(`${account} (Bearer )?\\[redacted\\]`));
    }

    const { answer, offered } = await agent.turn();
    assert.deepEqual([offered, answer.auth_required, mock.backend.requests], [[], undefined, []]);
    await signIn('1', 'anna');
    await expectAccount('1', 'anna');
    await signIn('2', 'boris');
    await expectAccount('2', 'boris');
    await provider.revokeAccessTokens();
    await expectAccount('1', 'anna');

    await server.ok('DELETE', `${connection}?customer_id=1`);
    await signIn('1', 'vera');
    await expectAccount('1', 'vera');
    await expectAccount('2', 'boris');
    for (const accounts of accountsBySession.values()) assert.equal(accounts.size, 1);
    assert.deepEqual(leaked(server, provider.secrets), []);
  });

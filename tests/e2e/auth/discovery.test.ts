// A tool that names no authorization server finds it, and registers there.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { selfSignedCertificate, startBackend } from '../support/backend.ts';
import { callTool, writeProject } from '../support/cli.ts';
import { startServer } from '../support/server.ts';
import { visit } from './browser.ts';
import { callOn, clientSecret, leaked, startApi, startProvider } from './provider.ts';

const provider = await startProvider();
const api = await startApi(provider);
const server = await startServer({ project: { tools: { mine: api.tool({ per: 'customer' }), ours: api.tool({}) } } });
const settings = { allowed_networks: ['127.0.0.1'] };

async function signIn(tool: string, account: string, customer_id?: string) {
  return visit((await server.ok('POST', `/v1/admin/tools/${tool}/connection`, { customer_id })).url, { account });
}

test('a discovered server on a private address is not contacted until the owner allows it', async () => {
  assert.match((await signIn('ours', 'boss')).text, /it is private, and the project does not name it/);
  assert.deepEqual(provider.paths, []);
  await server.ok('PUT', '/v1/admin/settings', settings);
  assert.equal((await signIn('ours', 'boss')).status, 200);
});

test('one registration serves all customers, whose tokens are for this resource and refresh after a restart', async () => {
  provider.paths.length = 0;
  for (const name of ['anna', 'boris']) assert.equal((await signIn('mine', name, name)).status, 200);
  assert.equal(provider.paths.filter((path) => path === '/reg').length, 1);
  await server.restart();
  await provider.revokeAccessTokens();
  for (const who of ['anna', 'boris'])
    assert.deepEqual((await callOn(server, 'mine', 'me', who)).result, { who, audience: api.url, echo: '[redacted]' });
  assert.deepEqual(leaked(server, provider.secrets), []);
});

test('a secret goes to a discovered server only once the owner has named it', async () => {
  const auth = { grant: 'client_credentials', client_id: 'basic', client_secret: clientSecret };
  const call = (more: object) =>
    callTool(writeProject({ settings, tools: { api: api.tool({ ...auth, ...more }) } }), 'me');
  const before = provider.exchanges.length;
  assert.match((await call({})).error.message, new RegExp(`names ${provider.url} .*set auth.issuer`));
  assert.equal(provider.exchanges.length, before);
  assert.equal((await call({ issuer: provider.url })).ok, true);
});

test('metadata that is unsafe or broken is refused, with the cause', async () => {
  const issuer = await startBackend();
  const sound = {
    issuer: issuer.url,
    authorization_endpoint: `${issuer.url}/a`,
    token_endpoint: `${issuer.url}/t`,
    code_challenge_methods_supported: ['S256'],
  };
  const rows: [resource: object, metadata: object | number, RegExp][] = [
    [{ resource: 'https://bank.example' }, sound, /describes another resource/],
    [{ authorization_servers: ['file:///x'] }, sound, /no usable authorization server/],
    [{}, { ...sound, issuer: provider.url }, /that of another issuer/],
    [{}, { ...sound, code_challenge_methods_supported: ['plain'] }, /does not declare PKCE/],
    [{}, { ...sound, authorization_endpoint: 'javascript:alert(1)' }, /no usable authorization_endpoint/],
    [{}, { ...sound, token_endpoint: 7 }, /no usable token_endpoint/],
    [{}, sound, /does not register clients.*\/oauth\/callback/],
    [{}, { ...sound, registration_endpoint: `${issuer.url}/r` }, /would not register a client/],
    [{}, 404, /there is no metadata at/],
    [{}, 503, /cannot read .*HTTP 503/],
  ];
  for (const [resource, metadata, message] of rows) {
    api.metadata = { resource: api.url, authorization_servers: [issuer.url], ...resource };
    issuer.handler = (_, response) => (typeof metadata === 'number' ? response.writeHead(metadata).end() : metadata);
    assert.match((await signIn('ours', 'boss')).text, message);
  }
});

test('a server on https cannot send the client to plain http', async () => {
  const certificate = selfSignedCertificate();
  const secure = await startBackend(
    () => ({ resource: secure.url, authorization_servers: [provider.url] }),
    certificate,
  );
  const auth = { type: 'oauth', grant: 'client_credentials', client_id: 'basic', client_secret: clientSecret };
  const tool = { kind: 'http', auth, ca_file: 'ca.pem', functions: { me: { url: secure.url } } };
  const { error } = await callTool(writeProject({ settings, tools: { tool } }, { 'ca.pem': certificate.cert }), 'me');
  assert.match(error.message, /is not on https/);
});

test('the server publishes its own client metadata', async () => {
  const { client_id, redirect_uris } = await server.as().ok('GET', '/client-metadata.json');
  assert.deepEqual(
    [client_id, redirect_uris],
    [`${server.url}/client-metadata.json`, [`${server.url}/oauth/callback`]],
  );
});

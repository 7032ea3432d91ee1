// Documents that are uploaded, pasted or fetched.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { stringify } from 'yaml';
import { selfSignedCertificate, startBackend } from '../support/backend.ts';
import { callTool, writeProject } from '../support/cli.ts';
import { startServer } from '../support/server.ts';
import { documentOf, single, startImporter } from './support.ts';

const { server, backend, load, fault } = await startImporter();
const ownServers = { base_url: undefined };
const servedBy = (url: string) => ({ ...single({}), servers: [{ url }] });

test('a tool follows its uploaded file', async () => {
  await server.ok('PUT', '/v1/admin/files/api.json', single({}));
  const api = await load('api.json');
  await server.ok('PUT', '/v1/admin/files/api.json', documentOf({ '/new': { get: {} } }));
  assert.equal((await api.send({}, 'get_new')).url, '/new');
});

test('a project file may hold the document itself, or take its address from the environment', async () => {
  const host = await startBackend(() => servedBy(backend.url));
  const specs = [servedBy(backend.url), stringify(servedBy(backend.url)), { env: 'NO_SUCH', default: host.url }];
  for (const spec of specs)
    assert.ok((await callTool(writeProject({ tools: { api: { kind: 'openapi', spec } } }), 'op')).ok);
});

test("a fetched document's servers are relative to its address", async () => {
  for (const [spec, wanted] of [
    [single({}), '/x'],
    [servedBy('v2'), '/docs/v2/x'],
  ] as const) {
    const host = await startBackend(() => spec);
    await (await load(`${host.url}/docs/openapi.json`, ownServers)).attempt({});
    assert.equal(host.requests.at(-1)!.url, wanted);
  }
});

test('a fetched document is pinned: a restart needs no server, and a save fetches it again', async () => {
  let spec: object = single({});
  const host = await startBackend(() => spec);
  const api = await load(host.url);
  const config = await server.ok('GET', api.path);
  assert.deepEqual(config, { kind: 'openapi', spec: host.url, base_url: backend.url });
  spec = documentOf({ '/new': { get: {} } });
  await server.ok('PUT', api.path, config);
  host.close();
  await server.restart();
  assert.equal((await api.send({}, 'get_new')).url, '/new');
  await server.ok('POST', `${api.path}/versions/1/restore`);
  assert.equal((await api.send({})).url, '/x');
});

test('a changed document cannot move a secret to another origin', async () => {
  const other = await startBackend();
  let spec = servedBy(backend.url);
  const host = await startBackend(() => spec);
  const tool = { kind: 'openapi', spec: host.url, auth: { type: 'bearer', token: 'secret-token' } };
  const own = await startServer({ project: { tools: { api: tool } } });
  await own.ok('PUT', '/v1/admin/files/api.json', spec);
  await own.ok('PUT', '/v1/admin/tools/uploaded', { ...tool, spec: 'api.json' });
  spec = servedBy(other.url);
  const saved = await own.request('PUT', '/v1/admin/tools/api', tool);
  assert.match(saved.body.error.message, new RegExp(`now names the server ${other.url}`));
  const uploaded = await own.request('PUT', '/v1/admin/files/api.json', spec);
  assert.match(uploaded.body.error.message, new RegExp(`not entered for ${other.url}`));
  await own.ok('POST', '/v1/admin/tools/api/test', { function: 'op' });
  assert.equal(backend.requests.at(-1)!.headers.authorization, 'Bearer secret-token');
  assert.equal(other.requests.length, 0);
  await own.ok('PUT', '/v1/admin/tools/api', { ...tool, base_url: other.url });
});

test('a fetched document sends neither calls to a private address on another host, nor credentials', async () => {
  const host = await startBackend(() => servedBy(backend.url.replace('127.0.0.1', 'localhost')));
  const sent = backend.requests.length;
  assert.equal((await (await load(host.url, ownServers)).attempt({})).error.code, 'blocked_address');
  assert.equal(backend.requests.length, sent);
  assert.match(await fault(host.url, { ...ownServers, auth: { type: 'passthrough' } }), /set base_url to send cred/);
});

test('a failed fetch says what was at fault', async () => {
  const closed = await startBackend();
  closed.close();
  assert.match(await fault(closed.url), /cannot fetch the document.*connect/);
  assert.match(await fault((await startBackend(undefined, selfSignedCertificate())).url), /TLS/);
  assert.match(await fault((await startBackend((_, response) => response.writeHead(401).end())).url), /HTTP 401/);
});

// Indexing, judged by what a mock of an embedding endpoint is asked.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startNodes, startPostgres, whilePaused } from '../store/support.ts';
import { type Received, startBackend } from '../support/backend.ts';
import { type Server, startServer } from '../support/server.ts';
import { storeSql } from '../support/store.ts';
import { gate, until } from '../support/wait.ts';
import { documentsOf, indexed, search } from './support.ts';

/** Texts about cars point one way, and any other its own. */
function embeddings({ body }: Received) {
  const data = [JSON.parse(body).input].flat().map((text: string, index) => {
    const hash = [...text].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)!) % 98, 0);
    const axis = /parking|automobile/i.test(text) ? 99 : text.includes(' ') ? hash : 98;
    return { index, embedding: Array.from({ length: 100 }, (_, i) => Number(i === axis)) };
  });
  return { data: data.reverse() };
}

const sections = (count: number, word: string) =>
  Array.from({ length: count }, (_, i) => `# Part ${i}\n\nIt is ${i ? 'plain' : word}.\n`).join('\n');

async function start(content: string, fields: (url: string) => object = () => ({})) {
  const endpoint = await startBackend((request) =>
    request.url === '/oauth' ? { access_token: 'short-lived', expires_at: Date.now() + 1e6 } : embeddings(request),
  );
  const vectors = { base_url: `${endpoint.url}/v1`, model: 'mock', api_key: 'key-of-vectors', ...fields(endpoint.url) };
  const server = await startServer();
  await server.ok('PUT', '/v1/admin/models/vectors', vectors);
  const put = (text: string) => server.ok('PUT', '/v1/admin/files/faq.md', text);
  await put(content);
  await server.ok('PUT', '/v1/admin/tools/faq', { kind: 'knowledge', files: ['faq.md'], embeddings: 'vectors' });
  await indexed(server);
  const taken = () => endpoint.requests.splice(0).flatMap(({ body }) => JSON.parse(body).input as string[]);
  return { endpoint, server, put, taken };
}

test('only what changed is embedded again, the old version answers meanwhile, and a crash loses no batch', async () => {
  const { endpoint, server, put, taken } = await start(sections(40, 'apricot'));
  taken();
  await put(sections(40, 'banana'));
  await indexed(server);
  assert.deepEqual(taken(), ['Part 0\nIt is banana.']);

  const held = gate();
  endpoint.handler = async (request) => {
    if (request.body.includes('Part 99')) await held.opened;
    return embeddings(request);
  };
  await put(sections(100, 'cherry'));
  await until(() => endpoint.requests.some(({ body }) => body.includes('Part 99')));
  const { status, progress } = (await documentsOf(server))['faq.md'];
  assert.deepEqual([status, progress], ['indexing', 0.71]);
  assert.match((await search(server, 'banana'))[0].text, /banana/);
  assert.doesNotMatch(JSON.stringify(await search(server, 'cherry')), /cherry/);

  await server.stop('SIGKILL');
  taken();
  held.open();
  await server.start();
  assert.equal((await indexed(server))['faq.md'].passages, 100);
  assert.equal(taken().length, 29);
  assert.match((await search(server, 'cherry'))[0].text, /cherry/);
  assert.doesNotMatch(JSON.stringify(await search(server, 'banana')), /banana/);
});

test('while the endpoint refuses, search goes on by words, and a refresh mends the document', async () => {
  const { endpoint, server, put } = await start(sections(5, 'parking'));
  assert.match((await search(server, 'automobile'))[0].text, /parking/);
  endpoint.handler = (_, response) => response.writeHead(401).end('bad key-of-vectors');
  await put(sections(5, 'garage'));
  const { status, error } = (await indexed(server))['faq.md'];
  assert.equal(status, 'failed');
  assert.match(error, /model vectors: HTTP 401: bad (?!key-of)/);
  assert.match((await search(server, 'parking'))[0].text, /parking/);
  endpoint.handler = embeddings;
  await server.ok('POST', '/v1/admin/tools/faq/documents/refresh');
  assert.equal((await indexed(server))['faq.md'].status, 'ready');
});

test('a tool that cannot be loaded at a start keeps its passages, until it is deleted', async () => {
  const { server, taken } = await start(sections(5, 'parking'));
  const restartWith = async (from: string, to: string) => {
    await server.stop();
    storeSql(server.data, `UPDATE resource_versions SET config = replace(config, '${from}', '${to}')`);
    await server.start();
    await until(() => storeSql(server.data, 'SELECT COUNT(*) FROM work_items') === '0');
  };
  taken();
  await restartWith('"embeddings":"vectors"', '"embeddings":"absent"');
  assert.equal((await server.request('GET', '/v1/admin/tools/faq/documents')).status, 404);
  await restartWith('absent', 'vectors');
  assert.equal((await indexed(server))['faq.md'].passages, 5);
  assert.deepEqual(taken(), []);

  await restartWith('"embeddings":"vectors"', '"embeddings":"absent"');
  await server.ok('DELETE', '/v1/admin/tools/faq');
  await until(() => storeSql(server.data, 'SELECT COUNT(*) FROM passages') === '0');
});

test('a node that comes back from a pause does not undo the indexing that another took over', async () => {
  const [url, held] = [(await startPostgres()).newStore(), gate()];
  const endpoint = await startBackend(embeddings);
  const startNode = async () => (await startNodes(1, url, { args: ['--lease', '2s'] }))[0] as Server;
  const first = await startNode();
  await first.ok('PUT', '/v1/admin/models/vectors', { base_url: `${endpoint.url}/v1`, model: 'mock' });
  await first.ok('PUT', '/v1/admin/tools/faq', { kind: 'knowledge', files: ['a/'], embeddings: 'vectors' });
  await until(() => storeSql('', 'SELECT COUNT(*) FROM passages', url) !== '0');
  endpoint.handler = async (request) => {
    endpoint.handler = embeddings;
    await held.opened;
    return embeddings(request);
  };
  await first.ok('PUT', '/v1/admin/files/a%2Ffaq.md', sections(40, 'apricot'));
  await until(() => endpoint.handler === embeddings);
  const second = await startNode();
  await whilePaused(first, () => indexed(second));

  endpoint.handler = (_, response) => response.writeHead(503).end();
  held.open();
  await search(first, 'apricot');
  await first.stop();
  const { status, passages } = (await documentsOf(second))['a/faq.md'];
  assert.deepEqual([status, passages], ['ready', 40]);
});

test('GigaChat gets its token, and Yandex one text at a time and its model for questions', async () => {
  const giga = await start('Parking', (url) => ({ api: 'gigachat', token_url: `${url}/oauth` }));
  const { url, headers } = giga.endpoint.requests.at(-1)!;
  assert.deepEqual([url, headers.authorization], ['/v1/embeddings', 'Bearer short-lived']);

  const yandex = await start('Parking', () => ({ api: 'yandexgpt', model: 'emb://b1g/text-search-doc/latest' }));
  await search(yandex.server, 'automobile');
  const bodies = yandex.endpoint.requests.map(({ body }) => JSON.parse(body));
  assert.equal(bodies.find(({ input }) => input === 'Parking').model, 'emb://b1g/text-search-doc/latest');
  assert.equal(bodies.find(({ input }) => input === 'automobile').model, 'emb://b1g/text-search-query/latest');
  assert.equal(yandex.endpoint.requests[0]!.headers.authorization, 'Api-Key key-of-vectors');
});

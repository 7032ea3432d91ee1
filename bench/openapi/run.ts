// Importing against FastMCP, turns during an import, and how often a search finds the right operation.
// The argument "imports" or "conversations" runs only that half.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { cpuMs, memoryKib, percentile, printTable, root } from '../measure.ts';
import { type Ask, documents, functionsOf, hasDocuments, readTable, startBeseda, upload } from './owner.ts';

type Row = (string | number)[];
const toolOf = (spec: string): object => ({ kind: 'openapi', spec, base_url: 'http://127.0.0.1:9' });

async function measureImport(file: string, operations: number): Promise<Row> {
  const server = await startBeseda();
  await upload(server.ask, file);
  const before = cpuMs(server.pid);
  await server.ask('PUT', '/v1/admin/tools/api', toolOf(file));
  const [ms, kib] = [cpuMs(server.pid) - before, memoryKib(server.pid, 'VmHWM')];
  assert.equal((await functionsOf(server.ask, 'api')).length, operations);
  await server.stop();

  const python = join(root, 'build/deps/python-fastmcp/bin/python');
  const output = execFileSync(python, [join(root, 'bench/openapi/fastmcp_import.py'), join(documents, file)]);
  const peer = JSON.parse(String(output)) as Record<'parseMs' | 'importMs' | 'peakKib' | 'functions', number>;
  assert.equal(peer.functions, operations);
  const times = [ms, peer.parseMs, peer.importMs].map(Math.round);
  const ratios = [peer.parseMs + peer.importMs, peer.importMs].map((theirs) => (theirs / ms).toFixed(1));
  return [file, operations, ...times, ...ratios, Math.round(kib / 1024), Math.round(peer.peakKib / 1024)];
}

/** Searches for the user's very words when it can, and then repeats the last message. */
const model = createServer((request, response) => {
  void json(request).then((body) => {
    const { messages, tools } = body as { messages: { role: string; content: string }[]; tools?: unknown[] };
    const { role, content } = messages.at(-1) ?? { role: '', content: '' };
    const search = { name: 'search_functions', arguments: JSON.stringify({ query: content }) };
    const delta = tools && role === 'user' ? { tool_calls: [{ index: 0, id: 'a', function: search }] } : { content };
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(`data: ${JSON.stringify({ choices: [{ delta, finish_reason: 'stop' }] })}\n\ndata: [DONE]\n\n`);
  });
});

async function say(ask: Ask, agent: string, text: string): Promise<string> {
  const { id } = await ask<{ id: string }>('POST', '/v1/conversations', { agent });
  const { messages } = await ask<{ messages: { text: string }[] }>('POST', `/v1/conversations/${id}/messages`, {
    text,
  });
  return messages[0]?.text ?? '';
}

async function measureTurns(ask: Ask): Promise<Row[]> {
  await ask('PUT', '/v1/admin/agents/plain', { model: 'main' });
  await upload(ask, 'stripe-2022.yaml');
  const timeTurns = async (title: string, work: Promise<unknown>): Promise<Row> => {
    const state = { isDone: false };
    const finished = work.finally(() => (state.isDone = true));
    const times: number[] = [];
    while (!state.isDone) {
      const started = performance.now();
      assert.equal(await say(ask, 'plain', 'hello'), 'hello');
      times.push(performance.now() - started);
    }
    await finished;
    return [title, times.length, percentile(times, 0.5).toFixed(1), percentile(times, 1).toFixed(1)];
  };
  const pause = (): Promise<void> => new Promise((resolve) => setTimeout(resolve, 1000));
  const importOften = async (): Promise<void> => {
    for (let count = 0; count < 5; count++) await ask('PUT', '/v1/admin/tools/busy', toolOf('stripe-2022.yaml'));
  };
  await timeTurns('Warm-up', pause());
  return [await timeTurns('Idle', pause()), await timeTurns("Importing Stripe's", importOften())];
}

async function measureSearch(ask: Ask): Promise<Row[]> {
  const questions = readTable(join(root, 'bench/openapi/questions.tsv'));
  const places = new Map<string, number[]>();
  for (const file of new Set(questions.map(([name = '']) => name))) {
    await upload(ask, file);
    await ask('PUT', '/v1/admin/tools/api', toolOf(file));
    await ask('PUT', '/v1/admin/agents/searcher', { model: 'main', tools: ['api'] });
    const names = (await functionsOf(ask, 'api')).map(({ name }) => name);
    const found: number[] = [];
    for (const [, question = '', labels = ''] of questions.filter(([name]) => name === file)) {
      const right = labels.split(' ');
      for (const label of right) assert.ok(names.includes(label), `${file} has no ${label}`);
      const { loaded } = JSON.parse(await say(ask, 'searcher', question)) as { loaded: { name: string }[] };
      found.push(loaded.findIndex(({ name }) => right.includes(name)));
    }
    places.set(file, found);
  }
  places.set('All', [...places.values()].flat());
  return [...places].map(([file, found]) => [
    file,
    found.length,
    found.filter((place) => place === 0).length,
    found.filter((place) => place >= 0).length,
  ]);
}

async function reportImports(): Promise<void> {
  const counts = new Map(readTable(join(documents, 'index.tsv')).map((row) => [row[0], Number(row[5])]));
  const imports: Row[] = [];
  for (const file of ['swagger-petstore.yaml', 'stripe-2022.yaml'])
    imports.push(await measureImport(file, counts.get(file) ?? 0));
  const peers = ['Peer: parsing, ms', 'Peer: from_openapi, ms', 'Ratio to both', 'Ratio to from_openapi'];
  printTable('CPU time and peak memory of an import', [
    ['Document', 'Operations', 'Beseda, ms', ...peers, 'Beseda, MiB', 'Peer, MiB'],
    ...imports,
  ]);
}

async function reportConversations(): Promise<void> {
  await once(model.listen(0, '127.0.0.1'), 'listening');
  const { ask, stop } = await startBeseda();
  const base_url = `http://127.0.0.1:${(model.address() as AddressInfo).port}`;
  await ask('PUT', '/v1/admin/models/main', { base_url, model: 'echo', context_tokens: 16_000 });
  printTable('A new conversation and one turn', [
    ['While', 'Turns', 'Median, ms', 'Slowest, ms'],
    ...(await measureTurns(ask)),
  ]);
  printTable('The right operation', [
    ['Document', 'Questions', 'First', 'Loaded, of the top five'],
    ...(await measureSearch(ask)),
  ]);
  await stop();
  model.close();
}

const only = process.argv[2];
if (!hasDocuments) console.log(`The OpenAPI benchmark is skipped: ${documents} is absent`);
if (hasDocuments && only !== 'conversations') await reportImports();
if (hasDocuments && only !== 'imports') await reportConversations();

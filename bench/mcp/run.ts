// The same OpenAPI document served over MCP by Beseda and by FastMCP. docs/mcp.md has the method.
import assert from 'node:assert/strict';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { Agent, type IncomingMessage, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { beseda, cpuMs, memoryKib, printTable, root, type Running, scratchFolder, startProcess } from '../measure.ts';
import { document, orderOf, pageOf, shopCount, startShop } from './shop.ts';

interface Load {
  title: string;
  operation: string;
  clients: number;
  calls: number;
  /** The arguments for a random id, and the result that they must give. */
  make(id: number): [given: object, wanted: object];
}

const read: Load['make'] = (id) => [{ id }, orderOf(id)];
const write: Load['make'] = (id) => [orderOf(id, 20), orderOf(id, 20)];
const list =
  (count: number): Load['make'] =>
  (first) => [{ first, count }, pageOf(first, count)];
const loads: Load[] = [
  { title: 'GET, 200 B', operation: 'getOrder', clients: 1, calls: 1000, make: read },
  { title: 'GET, 200 B', operation: 'getOrder', clients: 8, calls: 1000, make: read },
  { title: 'POST, 800 B', operation: 'createOrder', clients: 8, calls: 1000, make: write },
  { title: 'GET, 4 KB', operation: 'listOrders', clients: 8, calls: 600, make: list(20) },
  { title: 'GET, 60 KB', operation: 'listOrders', clients: 8, calls: 200, make: list(300) },
  { title: 'GET, 1 MB', operation: 'listOrders', clients: 2, calls: 20, make: list(5000) },
];
const [rounds, key, version] = [4, 'owner-key-for-the-benchmark', '2026-07-28'];
const agent = new Agent({ keepAlive: true });

async function callAndCheck(url: string, load: Load): Promise<void> {
  const [name, [given, wanted]] = [load.operation + randomInt(shopCount), load.make(randomInt(1e6))];
  const headers = {
    authorization: `Bearer ${key}`,
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
    'mcp-protocol-version': version,
    'mcp-method': 'tools/call',
    'mcp-name': name,
  };
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': version,
    'io.modelcontextprotocol/clientCapabilities': {},
  };
  const sent = request(url, { method: 'POST', agent, headers });
  sent.end(JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: given, _meta } }));
  const [response] = (await once(sent, 'response')) as [IncomingMessage];
  const { result } = (await json(response)) as { result: { content: { text: string }[]; structuredContent: object } };
  assert.deepEqual(result.structuredContent, wanted);
  assert.deepEqual(JSON.parse(result.content[0]?.text ?? ''), wanted);
}

/** The CPU time that one round of the load costs a server. */
async function runRound({ pid, url }: Running, load: Load): Promise<number> {
  const before = cpuMs(pid);
  let started = 0;
  await Promise.all(
    Array.from({ length: load.clients }, async () => {
      while (started++ < load.calls / rounds) await callAndCheck(url, load);
    }),
  );
  return cpuMs(pid) - before;
}

const shop = await startShop();
const [shopUrl, folder] = [`http://127.0.0.1:${(shop.address() as AddressInfo).port}`, scratchFolder()];
const auth = { type: 'bearer', token: 'a-key-for-the-shop' };
const project = {
  models: { main: { base_url: shopUrl, model: 'unused' } },
  tools: { shops: { kind: 'openapi', spec: 'shops.json', base_url: shopUrl, auth, max_response_bytes: 2e6 } },
  agents: { shops: { model: 'main', tools: ['shops'] } },
};
writeFileSync(join(folder, 'shops.json'), JSON.stringify(document));
writeFileSync(join(folder, 'beseda.yaml'), JSON.stringify(project));

// Beseda logs each write, as it does in use; the lines go to a file.
const serve = ['serve', '--project', folder, '--data', join(folder, 'data'), '--listen', '127.0.0.1:0'];
const ours = await startProcess('sh', ['-c', 'exec "$@" 2>"$0"', join(folder, 'log'), beseda, ...serve], {
  BESEDA_ADMIN_KEY: key,
});
const python = join(root, 'build/deps/python-fastmcp-fast/bin/python');
const theirs = await startProcess(python, [
  join(root, 'bench/mcp/fastmcp_server.py'),
  join(folder, 'shops.json'),
  shopUrl,
]);
ours.url += '/mcp/shops';
theirs.url += '/mcp';

const rows: (string | number)[][] = [];
for (const load of loads) {
  const totalMs = new Map([
    [ours, 0],
    [theirs, 0],
  ]);
  // After a round of warm-up the two take turns, so that both meet the same noise.
  for (const server of totalMs.keys()) await runRound(server, load);
  for (let round = 0; round < rounds; round++)
    for (const [server, sum] of totalMs) totalMs.set(server, sum + (await runRound(server, load)));
  const [ourUs = 0, theirUs = 0] = [...totalMs.values()].map((ms) => (ms * 1000) / load.calls);
  rows.push([load.title, load.clients, ourUs.toFixed(0), theirUs.toFixed(0), (ourUs / theirUs).toFixed(3)]);
}
printTable('CPU for one call, in µs', [['Call', 'Clients', 'Beseda', 'FastMCP', 'Ratio'], ...rows]);
const peakMib = ({ pid }: Running): string => (memoryKib(pid, 'VmHWM') / 1024).toFixed(0);
console.log(`\nPeak resident memory: Beseda ${peakMib(ours)} MiB, FastMCP ${peakMib(theirs)} MiB`);
await Promise.all([ours.stop(), theirs.stop()]);
shop.close();

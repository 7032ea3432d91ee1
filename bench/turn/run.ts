// One streamed turn with a tool call: Beseda beside two Node peers. docs/performance.md has the method.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { cpuMs, memoryKib, percentile, printTable, type Running, scratchFolder } from '../measure.ts';
import { runUsers } from './client.ts';
import { startBeseda, startNode } from './start.ts';

const [key, certificate] = [join(scratchFolder(), 'key.pem'), join(scratchFolder(), 'ca.pem')];
const request =
  'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=mock -addext subjectAltName=IP:127.0.0.1';
execFileSync('openssl', [...request.split(' '), '-keyout', key, '-out', certificate], { stdio: 'ignore' });
const [plainMock, secureMock] = await Promise.all([startNode('mock.ts'), startNode('mock.ts', [key, certificate])]);

const startPeer = (file: string) => (modelUrl: string) =>
  startNode(file, [], { MODEL_URL: modelUrl, TOOL_URL: plainMock.url, NODE_EXTRA_CA_CERTS: certificate });

const contestants: Record<string, (modelUrl: string) => Promise<Running>> = {
  Beseda: (modelUrl) => startBeseda({ base_url: modelUrl, ca_file: certificate }, plainMock.url),
  'Bare Node': startPeer('bare_node.ts'),
  'Agents SDK': startPeer('agents_sdk.ts'),
};

async function compare(title: string, mock: Running, users: number, rounds: number, names: string[]): Promise<void> {
  const rows: string[][] = [];
  let ourCpuMs = 0;
  for (const [name, start] of Object.entries(contestants).filter(([candidate]) => names.includes(candidate))) {
    const server = await start(`${mock.url}/v1`);
    const idleKib = memoryKib(server.pid);
    // Two rounds open the connections and warm Node's compiler.
    await runUsers(server.url, name === 'Beseda', users, 2);
    const cpuBefore = cpuMs(server.pid);
    const timings = await runUsers(server.url, name === 'Beseda', users, rounds);
    const cpuPerTurn = (cpuMs(server.pid) - cpuBefore) / timings.length;
    const turnsMs = timings.map(({ turnMs }) => turnMs);
    ourCpuMs ||= cpuPerTurn;
    rows.push([
      name,
      cpuPerTurn.toFixed(2),
      (cpuPerTurn / ourCpuMs).toFixed(2),
      (idleKib / 1024).toFixed(1),
      ((memoryKib(server.pid, 'VmHWM') - idleKib) / users).toFixed(0),
      percentile(
        timings.map(({ firstTextMs }) => firstTextMs),
        0.5,
      ).toFixed(0),
      `${percentile(turnsMs, 0.5).toFixed(0)} / ${percentile(turnsMs, 0.99).toFixed(0)}`,
    ]);
    await server.stop();
  }
  const header = [
    '',
    'CPU per turn, ms',
    "Times Beseda's",
    'Idle, MiB',
    'Per turn in flight, KiB',
    'First text, ms',
    'Turn, median / 99%, ms',
  ];
  printTable(title, [header, ...rows]);
}

// For profiling: ONLY=Beseda make bench BENCH=turn
const names = process.env.ONLY?.split(',') ?? Object.keys(contestants);
await compare('200 turns at once', plainMock, 200, 6, names);
await compare('200 turns at once, with TLS to the model', secureMock, 200, 6, names);
await compare(
  '1,000 turns at once',
  plainMock,
  1000,
  3,
  names.filter((name) => name !== 'Agents SDK'),
);
await Promise.all([plainMock.stop(), secureMock.stop()]);

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beseda, root, type Running, scratchFolder, startProcess } from '../measure.ts';
import { ownerKey } from './client.ts';
import { prompt, tools } from './workload.ts';

/** One of this folder's servers. */
export function startNode(file: string, args: string[] = [], env: NodeJS.ProcessEnv = {}): Promise<Running> {
  return startProcess(
    join(root, 'build/deps/conda-node22/bin/node'),
    ['--no-warnings', join(root, 'bench/turn', file), ...args],
    env,
  );
}

/** Beseda with the workload's agent, on a model with these fields. */
export function startBeseda(
  model: object,
  toolUrl: string,
  storeArgs?: string[],
  program: string = beseda,
): Promise<Running> {
  const folder = scratchFolder();
  const functions = tools.map(({ name, ...rest }) => [
    name,
    { ...rest, method: 'POST', url: `${toolUrl}/tools/${name}` },
  ]);
  const project = {
    models: { main: { model: 'mock', api_key: 'a-key-for-the-model', ...model } },
    tools: {
      orders: {
        kind: 'http',
        auth: { type: 'bearer', token: 'a-key-for-the-shop' },
        functions: Object.fromEntries(functions),
      },
    },
    agents: { shop: { model: 'main', prompt, tools: ['orders'] } },
  };
  writeFileSync(join(folder, 'beseda.yaml'), JSON.stringify(project));
  const args = [
    'serve',
    '--project',
    folder,
    ...(storeArgs ?? ['--data', join(folder, 'data')]),
    '--listen',
    '127.0.0.1:0',
  ];
  return startProcess(program, args, { BESEDA_ADMIN_KEY: ownerKey });
}

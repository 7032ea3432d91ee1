// Everyone who runs the tool turn, and how each is started.
import { join } from 'node:path';
import { certificate } from '../certificate.ts';
import { root, type Running, startProcess } from '../measure.ts';
import { startNginx } from '../nginx.ts';
import type { Protocol } from './client.ts';
import { startBeseda, startNode } from './start.ts';
import { prompt, tools } from './workload.ts';

export interface Contestant {
  name: string;
  protocol: Protocol;
  /** It would fill a core, so it gets fewer turns. */
  isHeavy?: boolean;
  start(modelOrigin: string, toolOrigin: string): Promise<Running>;
}

const dependency = (path: string): string => join(root, 'build/deps', path);

function environment(modelOrigin: string, toolOrigin: string): NodeJS.ProcessEnv {
  return {
    MODEL_URL: `${modelOrigin}/v1`,
    TOOL_URL: toolOrigin,
    WORKLOAD: JSON.stringify({ prompt, tools }),
    NODE_EXTRA_CA_CERTS: certificate,
    SSL_CERT_FILE: certificate,
  };
}

const inNode =
  (file: string): Contestant['start'] =>
  (...origins) =>
    startNode(file, [], environment(...origins));

const build = (name: string, program?: string): Contestant => ({
  name,
  protocol: 'beseda',
  start: (model, tool) => startBeseda({ base_url: `${model}/v1`, ca_file: certificate }, tool, undefined, program),
});

export const contestants: Contestant[] = [
  build('Beseda'),
  // To compare with another build: BASELINE=/path/to/beseda ONLY=Beseda,Baseline make bench BENCH=turn
  ...(process.env.BASELINE ? [build('Baseline', process.env.BASELINE)] : []),
  { name: 'nginx', protocol: 'relay', start: startNginx },
  { name: 'Bare Node', protocol: 'peer', start: inNode('bare_node.ts') },
  {
    name: 'Eino',
    protocol: 'peer',
    start: (...origins) => startProcess(dependency('eino-peer'), [], environment(...origins)),
  },
  { name: 'Agents SDK', protocol: 'peer', start: inNode('agents_sdk.ts') },
  { name: 'LangGraph', protocol: 'peer', isHeavy: true, start: inNode('langgraph.ts') },
  {
    name: 'Pydantic AI',
    protocol: 'peer',
    isHeavy: true,
    start: (...origins) =>
      startProcess(
        dependency('python-pydantic-ai/bin/python'),
        [join(root, 'bench/turn/pydantic_agent.py')],
        environment(...origins),
      ),
  },
];

// The project that each case runs, in the sizes that it asks for.
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Database } from '../../tests/e2e/sql/servers.ts';
import { certificate } from '../certificate.ts';
import { root, scratchFolder } from '../measure.ts';
import { parameters, plainUrl, secureUrl } from './backend.ts';

export interface Shape {
  kind?: 'http' | 'openapi' | 'mcp' | 'duckdb' | 'sql';
  functions?: number;
  agents?: number;
  isSecure?: boolean;
  /** More fields of the agent "shop". */
  agent?: object;
  hasHook?: boolean;
  hasScenario?: boolean;
}

export const database: Database = await Database.create('PostgreSQL');

const nouns = 'invoice parcel refund coupon address review basket payment ticket warehouse courier'.split(' ');

function tool({ kind = 'http', functions = 5 }: Shape, origin: string): object {
  const names = Array.from({ length: functions }, (_, index) =>
    index ? `${nouns[index % nouns.length]}_${index}` : 'get_order',
  );
  const each = (describe: (name: string, description: string) => [string, object]): object =>
    Object.fromEntries(names.map((name) => describe(name, `Finds the ${name} of a customer, and says how it stands.`)));
  const access = { kind, ca_file: certificate, max_response_bytes: 2_000_000 };
  const requestBody = { required: true, content: { 'application/json': { schema: parameters } } };
  return {
    http: () => ({
      ...access,
      auth: { type: 'bearer', token: 'a-key-for-the-shop' },
      functions: each((name, description) => [
        name,
        { description, parameters, read_only: true, method: 'POST', url: `${origin}/${name}` },
      ]),
    }),
    openapi: () => ({
      ...access,
      base_url: origin,
      spec: {
        openapi: '3.1.0',
        paths: each((name, summary) => [`/${name}`, { post: { operationId: name, summary, requestBody } }]),
      },
    }),
    mcp: () => ({ ...access, url: `${origin}/mcp` }),
    sql: () => ({
      ...database.tool,
      functions: each((name, description) => [
        name,
        { description, parameters, sql: "SELECT 'receipt-' || @order, repeat('x', 1000 * @kib)" },
      ]),
    }),
    duckdb: () => ({ kind, file: 'orders.csv', function: 'get_order' }),
  }[kind]();
}

export function agent(index: number): object {
  return { model: 'main', prompt: `You are assistant ${index} of a shop. `.repeat(40), tools: ['orders'] };
}

/** Returns its folder. */
export function writeProject(shape: Shape): string {
  const [folder, origin] = [scratchFolder(), shape.isSecure ? secureUrl : plainUrl];
  const others = Array.from({ length: (shape.agents ?? 1) - 1 }, (_, index) => [
    `agent_${index + 1}`,
    agent(index + 1),
  ]);
  const project = {
    models: {
      main: {
        base_url: `${origin}/v1`,
        model: 'mock',
        api_key: 'a-key-for-the-model',
        ca_file: certificate,
        context_tokens: 1_000_000,
      },
    },
    tools: { orders: tool(shape, origin) },
    agents: { shop: { ...agent(0), ...shape.agent }, ...Object.fromEntries(others) },
    hooks: shape.hasHook
      ? { results: { on: 'conversation.ended', url: `${origin}/hook`, secret: `whsec_${'A'.repeat(32)}` } }
      : {},
    scenarios: shape.hasScenario ? { pizzeria: { path: 'pizzeria/' } } : {},
  };
  const rows = Array.from({ length: 10_000 }, (_, index) => `${index},receipt-${index}\n`);
  writeFileSync(join(folder, 'orders.csv'), `id,receipt\n${rows.join('')}`);
  cpSync(join(root, 'examples/pizzeria/pizzeria'), join(folder, 'pizzeria'), { recursive: true });
  writeFileSync(join(folder, 'beseda.yaml'), JSON.stringify(project));
  return folder;
}

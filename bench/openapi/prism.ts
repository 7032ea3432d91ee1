// Prism judges the requests that Beseda builds from generated arguments. Nothing leaves the loopback.
import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { parse } from 'yaml';
import { root, type Running, scratchFolder, startProcess } from '../measure.ts';
import { generate, type Schema } from './generate.ts';
import { type Ask, documents, functionsOf, type Offered, upload } from './owner.ts';

interface Outcome {
  ok: boolean;
  error?: { code: string; message: string };
  request?: { method: string; url: string; body?: string };
}

export interface Verdicts {
  accepted: number;
  refused: { name: string; reason: string; request: Outcome['request'] }[];
  /** Functions for which the generator found no valid arguments. */
  untried: string[];
}

const folder = scratchFolder();
const require = createRequire(join(root, 'tests/e2e/openapi/package.json'));

/** Only requests are judged: the copy asks for no credentials, and has no replies for Prism to make up. */
function startPrism(file: string): Promise<Running> {
  type Operation = { security?: unknown; responses?: unknown };
  const text = readFileSync(join(documents, file), 'utf8');
  const document = (file.endsWith('.json') ? JSON.parse(text) : parse(text, { maxAliasCount: -1 })) as Operation & {
    components?: unknown;
    paths: Record<string, Record<string, Operation | string>>;
  };
  delete document.security;
  for (const operation of Object.values(document.paths).flatMap((item) => Object.values(item))) {
    if (typeof operation !== 'object' || Array.isArray(operation)) continue;
    delete operation.security;
    operation.responses = { 204: { description: 'Accepted' } };
  }
  // Prism resolves every schema, used or not, which takes minutes for Stripe's replies.
  if (!JSON.stringify(document.paths).includes('#/components/')) delete document.components;
  const copy = join(folder, 'document.json');
  writeFileSync(copy, JSON.stringify(document));
  const options = '-h 127.0.0.1 -p 0 --errors --multiprocess=false'.split(' ');
  return startProcess(process.execPath, [require.resolve('@stoplight/prism-cli'), 'mock', ...options, copy]);
}

async function send(ask: Ask, { name, parameters }: Offered, share: number, seed: number): Promise<Outcome> {
  for (let attempt = 0; ; attempt++) {
    const made = generate(parameters as Schema, share * 0.85 ** attempt, seed + attempt);
    const outcome = await ask<Outcome>('POST', '/v1/admin/tools/judged/test', { function: name, arguments: made });
    if (outcome.error?.code !== 'invalid_arguments' || attempt === 20) return outcome;
  }
}

/** Two requests for each function: one with few optional arguments, and one with many. */
export async function judge(ask: Ask, file: string): Promise<Verdicts> {
  const connect = async (): Promise<Running> => {
    const started = await startPrism(file);
    // Some documents declare Authorization as a required parameter, which is for auth to fill.
    const auth = { type: 'bearer', token: 'token-for-prism' };
    await ask('PUT', '/v1/admin/tools/judged', {
      kind: 'openapi',
      spec: file,
      base_url: started.url,
      timeout: '60s',
      auth,
    });
    return started;
  };
  await upload(ask, file);
  let prism = await connect();
  const verdicts: Verdicts = { accepted: 0, refused: [], untried: [] };
  try {
    for (const [index, offered] of (await functionsOf(ask, 'judged')).entries()) {
      for (const share of [0.1, 0.7]) {
        const { error, request } = await send(ask, offered, share, 1e6 * share + 1000 * index);
        if (!error) verdicts.accepted++;
        else if (error.code === 'invalid_arguments') verdicts.untried.push(`${offered.name}: ${error.message}`);
        else verdicts.refused.push({ name: offered.name, reason: error.message, request });
        // Some valid requests crash Prism. They count as refused.
        if (error?.code === 'network' || error?.code === 'outcome_unknown') prism = await prism.stop().then(connect);
      }
    }
  } finally {
    await prism.stop();
  }
  return verdicts;
}

// The company's backend. It keeps the ledger that everything else is judged by, and fails in each way that it can.
import type { ServerResponse } from 'node:http';
import type { Handler, Received } from '../../support/backend.ts';
import { sleep } from '../../support/wait.ts';
import type { World } from '../world.ts';

/** All that the server can know of a write. An unknown one has in fact taken effect. */
export type Outcome = 'succeeded' | 'failed' | 'unknown';

export interface Write {
  name: string;
  args: any;
  outcome: Outcome;
  /** What a reply that succeeds holds. */
  number: number;
  account?: number;
  /** The texts of the questions that the user had agreed to by then, for that account. */
  agreed: string[];
}

interface Fate {
  outcome: Outcome;
  reply(response: ServerResponse, number: number): unknown;
}

const withJson = (status: number, body: string) => (response: ServerResponse) =>
  response.writeHead(status, { 'content-type': 'application/json' }).end(body);

const success: Fate = {
  outcome: 'succeeded',
  reply: (response, number) => withJson(200, `{"number":${number}}`)(response),
};
const silence: Fate = { outcome: 'unknown', reply: () => {} };

const failures: Record<string, Fate> = {
  'refuses with 400': { outcome: 'failed', reply: withJson(400, '{"error":"bad day"}') },
  'refuses with 403': { outcome: 'failed', reply: withJson(403, '{"error":"wrong code"}') },
  'refuses with 409': { outcome: 'failed', reply: withJson(409, '{"error":"slot taken"}') },
  'saves, and drops the connection': { outcome: 'unknown', reply: (response) => response.destroy() },
  'saves, behind a gateway that says 502': { outcome: 'unknown', reply: withJson(502, '{}') },
  'saves, behind a gateway that says 504': { outcome: 'unknown', reply: withJson(504, '{}') },
  'saves, and sends broken JSON': { outcome: 'unknown', reply: withJson(200, '{"number":') },
  'saves, and redirects to a missing page': {
    outcome: 'unknown',
    reply: (response) => response.writeHead(303, { location: '/missing' }).end(),
  },
};

/** A model can make sense of these by itself. For a form or a hook, the server must. */
const failuresWithoutReader: Record<string, Fate> = {
  ...failures,
  'refuses inside a 200': { outcome: 'failed', reply: withJson(200, '{"success":false,"error":"slot taken"}') },
  'saves, and then says 500': { outcome: 'unknown', reply: withJson(500, '{"error":"oops"}') },
};

async function takeWrite(world: World, request: Received, response: ServerResponse, number: number): Promise<void> {
  const [, name = '', path] = request.url.split('/');
  const { conversation, ...args } = JSON.parse(request.body);
  const visit = world.visits.get(conversation)!;
  const dice = visit.dice.backend.of(`${name} ${request.body.replace(conversation, '')}`);
  const possible = name === 'lead' || name.startsWith('submit_') ? failuresWithoutReader : failures;
  const [what, fate]: [string, Fate] =
    name === 'send_card'
      ? ['saves, and never replies', silence]
      : dice.oneIn(3)
        ? dice.pick(Object.entries(possible))
        : [`saves as number ${number}`, success];
  const account = path ? Number(path) : undefined;
  const agreed = visit.questions
    .filter(({ isAgreed, accounts }) => isAgreed && (!path || (accounts.from <= account! && account! <= accounts.to)))
    .map(({ text }) => text);
  visit.writes.push({ name, args, outcome: fate.outcome, number, account, agreed });
  visit.note(`backend gets ${request.url} ${JSON.stringify(args)}: ${what}`);
  await ((name !== 'lead' && visit.takeHold('backend')) || sleep(dice.below(30)));
  fate.reply(response, number);
}

async function checkCode(world: World, request: Received) {
  const { conversation, code } = JSON.parse(request.body);
  const visit = world.visits.get(conversation)!;
  visit.codes.push(code);
  visit.note(`backend checks the code ${code}`);
  await sleep(visit.dice.backend.below(30));
  return { valid: code.startsWith('K'), code };
}

/** Each is refused at most once, since the pauses between attempts grow. */
const refusedWebhooks = new Set<string>();

function takeWebhook(world: World, request: Received, response: ServerResponse): void {
  const [id, webhook] = [String(request.headers['webhook-id']), JSON.parse(request.body)];
  const visit = world.visits.get(webhook.data.id)!;
  if (!refusedWebhooks.has(id) && visit.dice.backend.oneIn(5)) {
    refusedWebhooks.add(id);
    visit.note(`backend is down for the webhook ${webhook.type}`);
    response.writeHead(503).end();
    return;
  }
  visit.note(`backend gets the webhook ${webhook.type}`);
  visit.webhooks.set(id, webhook);
  response.end();
}

export function serveAsBackend(world: World): Handler {
  const reads = world.random.of('reads');
  let lastNumber = 1000;
  return async (request, response) => {
    if (request.url === '/check_code') return checkCode(world, request);
    if (request.url.startsWith('/has_room')) return sleep(reads.below(30)).then(() => ({ free: true }));
    if (request.url === '/webhook') takeWebhook(world, request, response);
    else if (request.method === 'POST') await takeWrite(world, request, response, ++lastNumber);
    else if (request.url === '/missing') response.writeHead(404).end();
    else (reads.oneIn(3) ? reads.pick(Object.values(failuresWithoutReader)) : success).reply(response, 0);
  };
}

// Users who talk to whichever node is up and retry as real clients do, and the audit of what the store kept of it.
import assert from 'node:assert/strict';
import { startBackend } from '../support/backend.ts';
import { Conversation } from '../support/client.ts';
import { calls, says, startModel } from '../support/model.ts';
import type { Server } from '../support/server.ts';
import { sleep, until } from '../support/wait.ts';

export const pick = <T>(items: T[]): T => items[Math.floor(Math.random() * items.length)]!;

interface Talk {
  started: any;
  acknowledged: string[];
  answered: string[];
  hasEnded?: boolean;
}

export async function startTraffic() {
  /** How often each write and each hook reached the backend. */
  const arrivals = new Map<string, number>();
  const model = await startModel();
  const backend = await startBackend(async ({ url, body }) => {
    backend.requests.length = model.backend.requests.length = model.requests.length = 0;
    const fields = body ? JSON.parse(body) : {};
    const name = `${url} ${fields.for ?? fields.data?.id}`;
    arrivals.set(name, (arrivals.get(name) ?? 0) + 1);
    await sleep(Math.random() * 30);
    return {};
  });
  model.otherwise = async (response, body, request) => {
    const { role, content } = body.messages.at(-1);
    await sleep(Math.random() * 30);
    // After a pause of a minute, a note of the time follows the message.
    const step =
      role === 'user' ? calls(['look'], ['book', { for: content.split('\n')[0] }]) : says('It is ', 'booked.');
    step(response, body, request);
  };
  const action = (method: string, path: string) => ({
    description: path,
    method,
    url: backend.url + path,
    parameters: { type: 'object' },
  });
  const project = {
    settings: { idle_timeout: '10h' },
    models: { main: model.config },
    tools: {
      shop: {
        kind: 'http',
        functions: { look: action('GET', '/look'), book: action('POST', '/book'), note: action('POST', '/call') },
      },
    },
    agents: { shop: { model: 'main', prompt: 'Help.', tools: ['shop'] } },
    hooks: {
      post: { on: 'conversation.ended', agents: ['shop'], url: `${backend.url}/post` },
      call: { on: 'conversation.ended', agents: ['shop'], call: 'note', with: { for: '{{ conversation_id }}' } },
    },
  };
  return new Traffic(project, arrivals);
}

/** Leaves out the further turn that answers a message which gave way to one that was then refused. */
function closingsOfMessages(log: any[]): any[] {
  const marks = log.filter(({ role, type }) => role === 'user' || type === 'turn.done');
  return marks.filter(({ type }, index) => type === 'turn.done' && marks[index - 1]?.role === 'user');
}

export class Traffic {
  /** Where requests go. Take a node out before it stops, since its port may then become another's. */
  readonly nodes = new Set<Server>();
  readonly counts = { sent: 0, answered: 0, failedRequests: 0 };
  readonly talks: Talk[] = [];
  private users: Promise<void>[] = [];
  private isRunning = false;

  constructor(
    readonly project: Record<string, object>,
    private readonly arrivals: Map<string, number>,
  ) {}

  start(nodes: Server[], userCount: number, pauseMs = 0): void {
    for (const node of nodes) this.nodes.add(node);
    this.isRunning = true;
    this.users = Array.from({ length: userCount }, async () => {
      while (this.isRunning) await this.converse(pauseMs);
    });
  }

  async stop(): Promise<void> {
    this.isRunning = false;
    await Promise.all(this.users);
  }

  /** Waits until this many more messages have been answered. */
  async flow(count: number): Promise<void> {
    const goal = this.counts.answered + count;
    await Promise.race([until(() => this.counts.answered >= goal, 'the traffic to flow'), ...this.users]);
  }

  /** Repeats a request on any node while the connection breaks or the store is away. Only 503 is a fair refusal. */
  private async post(path: string, body: object, key?: string, onAccepted = () => {}): Promise<string | undefined> {
    while (this.isRunning) {
      const node = pick([...this.nodes]);
      const response = await node?.send('POST', path, body, key ? { 'idempotency-key': key } : {}).catch(() => {});
      if (response?.ok) onAccepted();
      const text = await response?.text().catch(() => {});
      if (text) assert.ok(response!.ok || response!.status === 503, text);
      if (text && !text.includes('"unavailable"')) return text;
      this.counts.failedRequests++;
      await sleep(100);
    }
    return undefined;
  }

  private async say(talk: Talk): Promise<void> {
    const text = `m${this.counts.sent++}`;
    const body = { text, stream: Math.random() < 0.5 };
    const path = `/v1/conversations/${talk.started.id}/messages`;
    const reply = await this.post(path, body, text, () => talk.acknowledged.push(text));
    // A message that gave way is answered with the later one, and the model books only that.
    if (!reply || /"error"|"superseded"/.test(reply)) return;
    assert.match(reply, /It is booked\./);
    talk.answered.push(text);
    this.counts.answered++;
  }

  private async converse(pauseMs: number): Promise<void> {
    const started = await this.post('/v1/conversations', { agent: 'shop' });
    if (!started) return;
    const talk: Talk = { started: JSON.parse(started), acknowledged: [], answered: [] };
    this.talks.push(talk);
    do {
      await Promise.all([this.say(talk), Math.random() < 0.2 && this.say(talk)]);
      await sleep(pauseMs);
    } while (Math.random() < 0.7);
    if (Math.random() < 0.7) talk.hasEnded = !!(await this.post(`/v1/conversations/${talk.started.id}/end`, {}));
  }

  private async auditLog(node: Server, { started, acknowledged, answered }: Talk): Promise<any[]> {
    const talk = new Conversation(node, started);
    // Nothing is sent to it: an open turn must be closed by the nodes themselves.
    const events = await until(async () => {
      const log = await talk.events();
      const isOpen =
        log.findLast(({ type }) => /^(message|model\.|tool\.|turn\.done)/.test(type))?.type !== 'turn.done';
      const asked = log.filter(({ role }) => role === 'user').length;
      return !asked || (!isOpen && closingsOfMessages(log).length === asked) ? log : undefined;
    }, `every turn of ${started.id} to be closed`);
    const ofType = (type: string) => events.filter((event) => event.type === type);
    const stored = events.filter(({ role }) => role === 'user').map(({ text }) => text);
    assert.equal(new Set(stored).size, stored.length, `${started.id} has a message twice`);
    for (const text of acknowledged) assert.ok(stored.includes(text), `${text} of ${started.id} is lost`);
    for (const text of answered) {
      assert.equal(closingsOfMessages(events)[stored.indexOf(text)].error, undefined, `the answer to ${text} is lost`);
      // A message that was sent before an unknown outcome was known does not let the model write again.
      const turn = events.slice(events.findIndex((event) => event.role === 'user' && event.text === text));
      const result = turn.find(({ type, name }) => type === 'tool.finished' && name === 'book');
      const isHeldBack = turn[0].early && /has just had an unknown outcome/.test(result?.error?.message ?? '');
      assert.equal(this.arrivals.get(`/book ${text}`), isHeldBack ? undefined : 1, JSON.stringify(turn.slice(0, 8)));
    }
    const results = ofType('tool.finished');
    assert.equal(new Set(results.map(({ call_id }) => call_id)).size, results.length);
    for (const { call_id, name, arguments: args } of ofType('tool.started')) {
      const result = results.find((event) => event.call_id === call_id);
      assert.ok(result, `${call_id} of ${started.id} has no result`);
      if (name === 'book' && this.arrivals.has(`/book ${args.for}`))
        assert.ok(result.ok || result.error.code === 'outcome_unknown', JSON.stringify(result));
    }
    return events;
  }

  /** Returns how many were left with an unknown outcome. */
  private async auditHooks(node: Server, id: string): Promise<number> {
    const deliveries = await until(async () => {
      const all: any[] = (await node.ok('GET', `/v1/admin/deliveries?conversation_id=${id}`)).deliveries;
      return all.every(({ status }) => !['pending', 'running'].includes(status)) ? all : undefined;
    }, `the hooks of ${id} to settle`);
    assert.deepEqual(deliveries.map(({ hook }) => hook).sort(), ['call', 'post']);
    const unsure = deliveries.filter(({ status }) => status !== 'delivered');
    for (const { hook, status } of unsure) assert.deepEqual([hook, status], ['call', 'unknown']);
    assert.ok(this.arrivals.has(`/post ${id}`) && (unsure.length || this.arrivals.has(`/call ${id}`)));
    return unsure.length;
  }

  /** Stops the users, checks every promise, and says what there was to check. */
  async audit(): Promise<string> {
    await this.stop();
    const found = { conversations: this.talks.length, interruptedTurns: 0, unknownWrites: 0, unknownHooks: 0 };
    const intents = new Set<string>();
    const reasons = new Set<string>();
    const waiting = [...this.talks];
    const auditor = async () => {
      for (let talk; (talk = waiting.pop());) {
        const node = pick([...this.nodes]);
        const events = await this.auditLog(node, talk);
        for (const event of events) if (event.type === 'tool.started') intents.add(`/book ${event.arguments.for}`);
        found.interruptedTurns += events.filter(({ type }) => type === 'error').length;
        const unknownWrites = events.filter(({ error }) => error?.code === 'outcome_unknown');
        found.unknownWrites += unknownWrites.length;
        for (const { error } of unknownWrites) reasons.add(error.message.split('. It may')[0]);
        if (events.some(({ type }) => type === 'conversation.ended')) {
          const unknown = await this.auditHooks(node, talk.started.id);
          found.unknownHooks += unknown;
          continue;
        }
        assert.ok(!talk.hasEnded, `the end of ${talk.started.id} is lost`);
        const text = `m${this.counts.sent++}`;
        intents.add(`/book ${text}`);
        assert.equal((await new Conversation(node, talk.started).say(text)).messages[0].text, 'It is booked.');
      }
    };
    await Promise.all(Array.from({ length: 8 }, auditor));
    for (const [name, count] of this.arrivals) {
      if (/^\/(book|call) /.test(name)) assert.equal(count, 1, `${name} ran ${count} times`);
      if (name.startsWith('/book ')) assert.ok(intents.has(name), `${name} ran without a stored intent`);
    }
    return JSON.stringify({ ...this.counts, ...found, reasons: [...reasons] });
  }
}

// What is timed on a running server. Each job checks its answer.
import assert from 'node:assert/strict';
import type { Step } from './backend.ts';
import type { Client } from './client.ts';
import { agent, type Shape } from './projects.ts';

export interface Case {
  name: string;
  shape?: Shape;
  /** How many jobs are measured. */
  count?: number;
  /** The earlier messages of a conversation that each user starts once, and keeps. */
  keptMessages?: number;
  job(client: Client, number: number, kept: string): Promise<void>;
}

const getOrder = (number: number, kib = 1): Step => ['get_order', { order: `${number}`, kib }];
const expectReceipt = (reply: string, number: number): void => assert.match(reply, RegExp(`receipt-${number}\\b`));

export function history(count: number): { role: string; text: string }[] {
  return Array.from({ length: count }, (_, index) => ({
    role: index % 2 ? 'assistant' : 'user',
    text: `Сообщение ${index}: a few words about a kettle, its price and its delivery.`,
  }));
}

/** A turn in the kept conversation, or else in a new one. */
function turn(steps: (number: number) => Step[] = (number) => [getOrder(number)], stream = false): Case['job'] {
  return async (client, number, kept) => {
    const path = kept || (await client.start());
    expectReceipt(await client.send(`${path}/messages`, { text: JSON.stringify(steps(number)), stream }), number);
  };
}

function completion(earlier: number): Case['job'] {
  const messages = history(earlier).map(({ role, text }) => ({ role, content: text }));
  return async (client, number) => {
    const last = { role: 'user', content: JSON.stringify([getOrder(number)]) };
    const reply = await client.send('/v1/chat/completions', {
      model: 'shop',
      stream: true,
      messages: [...messages, last],
    });
    expectReceipt(reply, number);
  };
}

function mcpCall(kib: number): Case['job'] {
  return async (client, number) => {
    const [name, values] = getOrder(number, kib);
    const call = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: values } };
    expectReceipt(await client.send('/mcp/shop', call), number);
  };
}

const editAgent: Case['job'] = async (client, number) =>
  assert.match(
    await client.send(`/v1/admin/agents/edited_${number % 8}`, agent(number), 'PUT'),
    RegExp(`assistant ${number} `),
  );

const large = turn((number) => [getOrder(number, 1000)]);
const form = {
  fields: [
    { name: 'order', type: 'string', required: true },
    { name: 'kib', type: 'integer', required: true },
  ],
  submit: { call: 'get_order' },
  closing: '{{ result.receipt }}',
};

export const cases: Case[] = [
  { name: 'REST: a turn with 5 functions, 1 agent, 1 KB', job: turn() },
  { name: 'The same as SSE', job: turn(undefined, true) },
  { name: 'With TLS', shape: { isSecure: true }, job: turn() },
  { name: '100 functions', shape: { functions: 100 }, job: turn() },
  {
    name: '500 functions, with a search',
    shape: { functions: 500 },
    job: turn((number) => [['search_functions', { query: 'get order' }], getOrder(number)]),
  },
  { name: '1,000 agents', shape: { agents: 1000 }, job: turn() },
  {
    name: '2 earlier messages',
    job: async (client, number) => turn()(client, number, await client.start({ history: history(2) })),
  },
  { name: '2,000 stored messages', count: 80, keptMessages: 2000, job: turn() },
  { name: 'A result of 1 MB', count: 40, job: large },
  { name: 'A result of 1 MB, with TLS', count: 40, shape: { isSecure: true }, job: large },
  { name: 'An OpenAPI tool', shape: { kind: 'openapi' }, job: turn() },
  { name: 'An MCP tool', shape: { kind: 'mcp' }, job: turn() },
  { name: 'An MCP tool, 1 MB', count: 40, shape: { kind: 'mcp' }, job: large },
  { name: 'An SQL tool, without its database', shape: { kind: 'sql' }, job: turn() },
  {
    name: 'A DuckDB tool, without its worker',
    shape: { kind: 'duckdb' },
    job: turn((number) => [['get_order', { sql: `SELECT receipt FROM orders WHERE id = ${number}` }]]),
  },
  {
    name: 'A handoff, then the call',
    shape: { agents: 2, agent: { tools: [], handoffs: [{ to: 'agent_1', when: 'an order is meant' }] } },
    job: turn((number) => [['transfer_to_agent_1', {}], getOrder(number)]),
  },
  {
    name: 'A form that is submitted',
    shape: { agent: { form } },
    job: turn((number) => [['save_answers', { answers: getOrder(number)[1] }]]),
  },
  {
    name: 'A turn, the end and a webhook',
    shape: { hasHook: true },
    async job(client, number) {
      const path = await client.start();
      await turn()(client, number, path);
      await client.send(`${path}/end`, {});
    },
  },
  {
    name: 'A scenario’s turn',
    shape: { hasScenario: true },
    async job(client) {
      const path = await client.start({ agent: 'pizzeria' });
      assert.match(await client.send(`${path}/messages`, { text: 'Сколько стоит маргарита?' }), /стоит \d+/);
    },
  },
  { name: 'OpenAI’s API: 2 messages', job: completion(2) },
  { name: 'OpenAI’s API: 2,000 messages', count: 40, job: completion(2000) },
  { name: 'MCP: a call, 1 KB', job: mcpCall(1) },
  { name: 'MCP: a call among 500 functions', shape: { functions: 500 }, job: mcpCall(1) },
  { name: 'MCP: a call, 1 MB', count: 40, job: mcpCall(1000) },
  { name: 'Saving an agent', count: 80, job: editAgent },
  { name: 'Saving one of 1,000 agents', count: 80, shape: { agents: 1000 }, job: editAgent },
];

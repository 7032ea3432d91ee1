// An MCP server of any dialect that records what it is sent, and can be told to misbehave.
import { randomUUID } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { type Certificate, type Received, startBackend } from '../support/backend.ts';

export const dialects = ['stateless', 'streamable', 'sse'] as const;
export type Dialect = (typeof dialects)[number];

export interface Call {
  params: any;
  id: number;
  request: Received;
  /** The stream on which the answer is due. */
  stream(): ServerResponse;
  response: ServerResponse;
}

/** What it returns, unless that is undefined, is the result. */
export type Method = (call: Call) => unknown;

export const text = (value: string) => ({ content: [{ type: 'text', text: value }] });
export const event = (message: object) => `data: ${JSON.stringify({ jsonrpc: '2.0', ...message })}\n\n`;

export function tool(name: string, more: object = {}) {
  return { name, description: name, inputSchema: { type: 'object' }, annotations: { readOnlyHint: true }, ...more };
}

export function beginStream(response: ServerResponse): ServerResponse {
  if (!response.headersSent) response.writeHead(200, { 'content-type': 'text/event-stream' }).write(': open\n\n');
  return response;
}

export async function startMock(dialect: Dialect, tools: unknown[] = [tool('echo')], certificate?: Certificate) {
  const capabilities = { tools: { listChanged: true } };
  const serverInfo = { name: 'mock', version: '1' };
  const sessions = new Map<string, ServerResponse | undefined>();
  const streams = new Set<ServerResponse>();
  const listen = (response: ServerResponse) => {
    streams.add(beginStream(response).on('close', () => streams.delete(response)));
  };

  function openStream(request: Received, response: ServerResponse) {
    const id = dialect === 'sse' ? randomUUID() : request.headers['mcp-session-id'];
    if (!id) return response.writeHead(405).end();
    listen(response);
    if (dialect !== 'sse') return;
    sessions.set(String(id), response);
    response.write(`event: endpoint\ndata: ${mock.endpoint}?s=${id}\n\n`);
  }

  function findRefusal(method: string, session: string, request: Received): number | undefined {
    if (mock.dialect === 'stateless') return request.headers['mcp-method'] ? undefined : 400;
    if (mock.dialect === 'streamable' && method === 'initialize') return undefined;
    return !session ? (dialect === 'sse' ? 405 : 400) : sessions.has(session) ? undefined : 404;
  }

  const backend = await startBackend(async (request, response) => {
    const session = String(request.headers['mcp-session-id'] ?? request.url.split('s=')[1] ?? '');
    if (request.method === 'DELETE') return response.writeHead(sessions.delete(session) ? 200 : 404).end();
    if (request.method === 'GET') return (mock.onGet ?? openStream)(request, response);
    const message = JSON.parse(request.body);
    const { id, method, params } = message;
    mock.messages.push({ ...message, request });
    const refusal = findRefusal(method, session, request);
    if (refusal) return response.writeHead(refusal).end('Bad session or version');
    if (dialect === 'sse' || id === undefined || !method) response.writeHead(202).end();
    if (id === undefined || !method) return;
    if (method === 'initialize' && dialect !== 'sse') {
      const created = randomUUID();
      sessions.set(created, undefined);
      response.setHeader('mcp-session-id', created);
    }
    const stream = () => sessions.get(session) ?? beginStream(response);
    const result = await mock.methods[method]!({ params, id, request, stream, response });
    if (result === undefined || result === response) return;
    if (!response.headersSent) return { jsonrpc: '2.0', id, result };
    stream().write(event({ id, result }));
    if (dialect !== 'sse') response.end();
  }, certificate);

  const methods: Record<string, Method> = {
    'server/discover': () => ({ supportedVersions: ['2026-07-28'], capabilities }),
    'subscriptions/listen': ({ response }) => listen(response),
    initialize: ({ params }) => ({ protocolVersion: params.protocolVersion, capabilities, serverInfo }),
    'tools/list': () => ({ tools: mock.tools, ttlMs: 600_000 }),
    'tools/call': ({ params }) => text(JSON.stringify({ [params.name]: params.arguments })),
  };
  const mock = {
    backend,
    dialect,
    tools,
    methods,
    sessions,
    streams,
    endpoint: '/rpc',
    onGet: undefined as ((request: Received, response: ServerResponse) => unknown) | undefined,
    messages: [] as any[],
    config: { kind: 'mcp', url: `${backend.url}/v1/mcp` },
    sent: (method: string) => mock.messages.filter((message) => message.method === method),
  };
  return mock;
}

export type Mock = Awaited<ReturnType<typeof startMock>>;

// A scripted model behind OpenAI's API. It refuses the histories that OpenAI refuses.
import type { ServerResponse } from 'node:http';
import { type Certificate, type Received, startBackend } from './backend.ts';

/** Answers one request. body is the request's JSON. */
export type Step = (response: ServerResponse, body: any, request: Received) => unknown;

export function sendDelta(response: ServerResponse, delta: object, finish_reason: string | null = null): void {
  if (!response.headersSent) response.writeHead(200, { 'content-type': 'text/event-stream' });
  response.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }] })}\n\n`);
}

export function endStream(response: ServerResponse, finishReason = 'stop'): void {
  sendDelta(response, {}, finishReason);
  response.write(`data: ${JSON.stringify({ choices: [], usage: { prompt_tokens: 11, completion_tokens: 7 } })}\n\n`);
  response.end('data: [DONE]\n\n');
}

/** Streams exactly these deltas. */
export function deltas(list: object[], finishReason = 'stop'): Step {
  return (response) => {
    for (const delta of list) sendDelta(response, delta);
    endStream(response, finishReason);
  };
}

export function says(...parts: string[]): Step {
  return deltas(parts.map((content) => ({ content })));
}

let callCount = 0;

/** One step with these calls. Arguments that are a string are sent as they are. */
export function calls(...list: [name: string, args?: unknown][]): Step {
  const pieces = list.flatMap(([name, args = {}], index) => {
    const text = typeof args === 'string' ? args : JSON.stringify(args);
    return [
      { index, id: `call_${++callCount}`, type: 'function', function: { name, arguments: '' } },
      { index, function: { arguments: text.slice(0, 1) } },
      { index, function: { arguments: text.slice(1) } },
    ];
  });
  return deltas(
    pieces.map((piece) => ({ tool_calls: [piece] })),
    'tool_calls',
  );
}

export function fails(status: number, message: string, headers: Record<string, string> = {}): Step {
  return (response) =>
    response
      .writeHead(status, { 'content-type': 'application/json', ...headers })
      .end(JSON.stringify({ error: { message } }));
}

function findFault({ messages, tools = [] }: any): string | undefined {
  if (tools.length > 128) return 'more than 128 tools';
  const names = tools.map((tool: any) => tool.function.name);
  if (names.some((name: string) => !/^[\w-]{1,64}$/.test(name))) return 'an illegal function name';
  if (new Set(names).size < names.length) return 'two functions of one name';
  const seen = new Set<string>();
  let open = new Set<string>();
  for (const [index, message] of messages.entries()) {
    if (message.role === 'system' && index > 0) return 'a system message that is not the first';
    if (message.role === 'tool') {
      if (!open.delete(message.tool_call_id)) return 'a result without its call';
      continue;
    }
    if (open.size) return 'a call without its result';
    open = new Set();
    for (const call of message.tool_calls ?? []) {
      if (!call.id || seen.has(call.id)) return 'a missing or repeated call id';
      JSON.parse(call.function.arguments);
      seen.add(call.id);
      open.add(call.id);
    }
  }
  return open.size ? 'a call without its result' : undefined;
}

export async function startModel(certificate?: Certificate) {
  const backend = await startBackend(async (request, response) => {
    const body = JSON.parse(request.body);
    model.requests.push(body);
    const fault = findFault(body);
    if (fault) model.onFault(fault);
    await (fault ? fails(400, `the history has ${fault}`) : (steps.shift() ?? model.otherwise))(
      response,
      body,
      request,
    );
  }, certificate);
  let steps: Step[] = [];
  const model = {
    backend,
    config: { base_url: `${backend.url}/v1`, model: 'scripted' },
    /** The bodies since the last script. */
    requests: [] as any[],
    /** Answers once the script has run out. */
    otherwise: says('OK'),
    /** Hears of each history that is refused. */
    onFault: (() => {}) as (fault: string) => void,
    script(...list: Step[]) {
      steps = list;
      model.requests = [];
    },
    /** The names of the functions that the last request offered. */
    get offered(): string[] {
      return (model.requests.at(-1).tools ?? []).map((tool: any) => tool.function.name);
    },
    /** The tools' results in the last request, parsed where they are JSON. */
    get results(): any[] {
      const results = model.requests.at(-1).messages.filter((message: any) => message.role === 'tool');
      return results.map(({ content }: any) => (/^[[{]/.test(content) ? JSON.parse(content) : content));
    },
  };
  return model;
}

export type Model = Awaited<ReturnType<typeof startModel>>;

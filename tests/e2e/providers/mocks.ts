// One scripted model behind each provider's API. Each mock refuses, with a 400, what its provider is documented to refuse.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { type Received, startBackend } from '../support/backend.ts';
import { checkForAnthropic, checkForGemini, checkForGigaChat, checkForOpenAi } from './schema_rules.ts';

export const apiKey = 'a2V5LW9mLXRoZS1tb2RlbA==';

/** A model's step. A call names a function, or gives its place in the declared list. */
export interface Reply {
  text?: string;
  calls?: [nameOrIndex: string | number, args?: object][];
  thought?: string;
  status?: [number, object];
  /** The stream breaks off after the text. */
  isCut?: boolean;
}

interface Call {
  id: string;
  name: string;
  args: object;
}

/** A request, in the same terms for every provider. */
interface Reading {
  functions: { name: string; parameters: any }[];
  results: string[];
}

interface Dialect {
  path: string;
  read(body: any, headers: Received['headers'], issued: Issued): Reading;
  events(text: string | undefined, calls: Call[], thought: string | undefined): Iterable<any>;
}

/** What a mock has given out: tokens, and by call id the thought that must come back with it. */
interface Issued {
  tokens: Set<string>;
  thoughts: Map<string, string | undefined>;
}

const halves = (text = '') => (text ? [text.slice(0, 2), text.slice(2)] : []);

function chatCompletions(
  checkFunction = checkForOpenAi,
  checkMore: (body: any, headers: any, issued: Issued) => void = bearer,
): Dialect {
  return {
    path: '/chat/completions',
    read(body, headers, issued) {
      checkMore(body, headers, issued);
      const open = new Set<string>();
      for (const [index, message] of body.messages.entries()) {
        assert.ok(message.role !== 'system' || index === 0, 'a late system message');
        assert.ok(
          message.role === 'tool' ? open.delete(message.tool_call_id) : !open.size,
          'a call and its result are not paired',
        );
        for (const { id } of message.tool_calls ?? []) open.add(id);
      }
      const functions = (body.tools ?? []).map((tool: any) => tool.function);
      assert.ok(!open.size && functions.length <= 128);
      for (const { name, parameters } of functions) checkFunction(name, parameters);
      return {
        functions,
        results: body.messages.filter(({ role }: any) => role === 'tool').map(({ content }: any) => content),
      };
    },
    *events(text, calls, thought) {
      const chunk = (delta: object, finish_reason?: string) => ({ choices: [{ index: 0, delta, finish_reason }] });
      for (const reasoning_content of halves(thought)) yield chunk({ reasoning_content });
      for (const content of halves(text)) yield chunk({ content });
      for (const [index, { id, name, args }] of calls.entries()) {
        const extra_content = thought && !index ? { google: { thought_signature: thought } } : undefined;
        yield chunk({
          tool_calls: [{ index, id, function: { name, arguments: JSON.stringify(args) }, extra_content }],
        });
      }
      yield chunk({}, 'stop');
      yield {
        choices: [],
        usage: { prompt_tokens: 1000, completion_tokens: 10, prompt_tokens_details: { cached_tokens: 800 } },
      };
    },
  };
}

function bearer(_: unknown, headers: any): void {
  assert.equal(headers.authorization, `Bearer ${apiKey}`);
}

const steps = (body: any) => body.messages.filter((message: any) => message.tool_calls);

const anthropic: Dialect = {
  path: '/messages',
  read(body, headers, { thoughts }) {
    assert.ok(headers['x-api-key'] === apiKey && headers['anthropic-version'] && body.max_tokens);
    const blocksOf = (message: any, type: string) => message?.content.filter((block: any) => block.type === type) ?? [];
    assert.equal(body.messages.length % 2, 1, 'a history that does not end with the user');
    for (const [index, message] of body.messages.entries()) {
      assert.equal(message.role, index % 2 ? 'assistant' : 'user');
      assert.ok(
        blocksOf(message, 'text').every(({ text }: any) => text.trim()),
        'blank text',
      );
      const uses = blocksOf(message, 'tool_use');
      const following = body.messages[index + 1]?.content.slice(0, uses.length) ?? [];
      assert.deepEqual(
        following.map(({ tool_use_id }: any) => tool_use_id),
        uses.map(({ id }: any) => id),
      );
      assert.ok(uses.every(({ id, input }: any) => /^[\w-]+$/.test(id) && typeof input === 'object' && body.tools));
      const thought = thoughts.get(uses[0]?.id);
      if (thought)
        assert.deepEqual(message.content[0], { type: 'thinking', thinking: thought, signature: `signed ${thought}` });
    }
    const functions = (body.tools ?? []).map(({ name, input_schema }: any) => ({ name, parameters: input_schema }));
    for (const { name, parameters } of functions) checkForAnthropic(name, parameters);
    return {
      functions,
      results: body.messages
        .flatMap((message: any) => blocksOf(message, 'tool_result'))
        .map(({ content }: any) => content),
    };
  },
  *events(text, calls, thought) {
    let index = 0;
    function* block(content_block: object, deltas: object[]) {
      yield { type: 'content_block_start', index, content_block };
      for (const delta of deltas) yield { type: 'content_block_delta', index, delta };
      yield { type: 'content_block_stop', index: index++ };
    }
    const usage = {
      input_tokens: 150,
      cache_creation_input_tokens: 50,
      cache_read_input_tokens: 800,
      output_tokens: 1,
    };
    yield { type: 'message_start', message: { id: 'msg_1', type: 'message', role: 'assistant', content: [], usage } };
    yield { type: 'ping' };
    if (thought)
      yield* block({ type: 'thinking', thinking: '', signature: '' }, [
        ...halves(thought).map((thinking) => ({ type: 'thinking_delta', thinking })),
        { type: 'signature_delta', signature: `signed ${thought}` },
      ]);
    if (text)
      yield* block(
        { type: 'text', text: '' },
        halves(text).map((part) => ({ type: 'text_delta', text: part })),
      );
    for (const { id, name, args } of calls)
      yield* block(
        { type: 'tool_use', id, name, input: {} },
        halves(Object.keys(args).length ? JSON.stringify(args) : '').map((partial_json) => ({
          type: 'input_json_delta',
          partial_json,
        })),
      );
    yield {
      type: 'message_delta',
      delta: { stop_reason: calls.length ? 'tool_use' : 'end_turn' },
      usage: { output_tokens: 10 },
    };
    yield { type: 'message_stop' };
  },
};

const responses: Dialect = {
  path: '/responses',
  read(body, headers, { thoughts }) {
    bearer(body, headers);
    assert.equal(body.store, false);
    assert.ok(!body.include || !/gpt-4|-chat/.test(body.model), 'Encrypted content is not supported with this model.');
    const ofType = (type: string) => body.input.filter((item: any) => item.type === type);
    assert.deepEqual(
      ofType('function_call_output').map(({ call_id }: any) => call_id),
      ofType('function_call').map(({ call_id }: any) => call_id),
    );
    for (const [index, item] of body.input.entries()) {
      if (item.type === 'reasoning')
        assert.ok(item.encrypted_content && body.input[index + 1]?.id, 'reasoning without the item after it');
      const thought = item.type === 'function_call' && thoughts.get(item.call_id);
      if (thought) assert.ok(ofType('reasoning').some(({ encrypted_content }: any) => encrypted_content === thought));
    }
    for (const { name, parameters, strict } of body.tools ?? []) {
      checkForOpenAi(name, parameters);
      assert.equal(strict, false);
    }
    return { functions: body.tools ?? [], results: ofType('function_call_output').map(({ output }: any) => output) };
  },
  *events(text, calls, thought) {
    const output: any[] = [
      ...(thought ? [{ type: 'reasoning', id: 'rs_1', summary: [], encrypted_content: thought }] : []),
      ...(text
        ? [
            {
              type: 'message',
              id: 'msg_1',
              role: 'assistant',
              content: [{ type: 'output_text', text, annotations: [] }],
            },
          ]
        : []),
      ...calls.map(({ id, name, args }) => ({
        type: 'function_call',
        id: `fc_${id}`,
        call_id: id,
        name,
        arguments: JSON.stringify(args),
      })),
    ];
    yield { type: 'response.created', response: { output: [] } };
    for (const [output_index, item] of output.entries()) {
      yield { type: 'response.output_item.added', output_index, item: { ...item, content: item.content && [] } };
      if (item.type === 'message') {
        const place = { output_index, content_index: 0 };
        yield { type: 'response.content_part.added', ...place, part: { type: 'output_text', text: '' } };
        for (const delta of halves(text)) yield { type: 'response.output_text.delta', ...place, delta };
      }
      yield { type: 'response.output_item.done', output_index, item };
    }
    const usage = { input_tokens: 1000, output_tokens: 10, input_tokens_details: { cached_tokens: 800 } };
    yield {
      type: 'response.completed',
      response: { object: 'response', status: 'completed', error: null, output, usage },
    };
  },
};

const gigachat: Dialect = {
  path: '/chat/completions',
  read(body) {
    assert.ok(!body.tools && !body.stream_options);
    const results = [];
    for (const [index, message] of body.messages.entries()) {
      assert.ok(
        typeof message.content === 'string' && (index ? /^(user|assistant|function)$/ : /./).test(message.role),
      );
      if (message.function_call) assert.equal(body.messages[index + 1].name, message.function_call.name);
      if (message.function_call) assert.equal(typeof message.function_call.arguments, 'object');
      if (message.role !== 'function') continue;
      assert.ok(
        body.messages[index - 1].function_call && JSON.parse(message.content).constructor === Object,
        'a result that is no object',
      );
      results.push(message.content);
    }
    for (const { name, parameters } of body.functions ?? []) checkForGigaChat(name, parameters);
    return { functions: body.functions ?? [], results };
  },
  *events(text, [call], thought) {
    for (const content of halves(text)) yield { choices: [{ index: 0, delta: { role: 'assistant', content } }] };
    const delta = {
      content: '',
      function_call: call && { name: call.name, arguments: call.args },
      functions_state_id: thought,
    };
    const usage = { prompt_tokens: 200, precached_prompt_tokens: 800, completion_tokens: 10 };
    yield { choices: [{ index: 0, delta, finish_reason: call ? 'function_call' : 'stop' }], usage };
  },
};

export const dialects: Record<string, Dialect> = {
  openai: chatCompletions(),
  responses,
  anthropic,
  gigachat,
  gemini: chatCompletions(checkForGemini, (body, headers, { thoughts }) => {
    bearer(body, headers);
    for (const [{ id, extra_content }] of steps(body).map((step: any) => step.tool_calls))
      assert.equal(extra_content?.google.thought_signature, thoughts.get(id) ?? 'skip_thought_signature_validator');
  }),
  deepseek: chatCompletions(checkForOpenAi, (body, headers, { thoughts }) => {
    bearer(body, headers);
    for (const step of steps(body)) assert.equal(step.reasoning_content, thoughts.get(step.tool_calls[0].id) ?? '');
  }),
  yandexgpt: chatCompletions(checkForOpenAi, (_, headers) =>
    assert.deepEqual([headers.authorization, headers['openai-project']], [`Api-Key ${apiKey}`, 'folder1']),
  ),
  openrouter: chatCompletions(checkForAnthropic),
  azure: chatCompletions(checkForOpenAi, (_, headers) => assert.equal(headers['api-key'], apiKey)),
  vllm: chatCompletions(checkForOpenAi, (body) =>
    assert.ok(steps(body).every((step: any) => !('reasoning_content' in step))),
  ),
  ollama: chatCompletions(checkForOpenAi, (body) => assert.ok(!body.tool_choice)),
  'llama.cpp': chatCompletions(),
};

export async function startProvider(api: string) {
  const dialect = dialects[api]!;
  const issued: Issued = { tokens: new Set(), thoughts: new Map() };
  const refuse = (response: ServerResponse, status: number, body: object) =>
    response.writeHead(status).end(JSON.stringify(body));

  function issueToken({ headers, body }: Received) {
    assert.deepEqual([headers.authorization, body], [`Basic ${apiKey}`, 'scope=GIGACHAT_API_PERS']);
    assert.match(String(headers.rquid), /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/);
    const access_token = randomUUID();
    issued.tokens.add(access_token);
    return { access_token, expires_at: Date.now() + provider.tokenLifetimeMs };
  }

  function answer(request: Received, response: ServerResponse) {
    assert.equal(request.url, `/v1${dialect.path}`);
    if (api === 'gigachat' && !issued.tokens.has(request.headers.authorization!.slice(7)))
      return refuse(response, 401, { message: 'Token has expired' });
    provider.bodies.push(JSON.parse(request.body));
    const { functions } = (provider.last = dialect.read(provider.bodies.at(-1), request.headers, issued));
    const { text, calls = [], thought, status, isCut } = provider.replies.shift() ?? { text: 'OK' };
    if (status) return refuse(response, ...status);
    const made = calls.map(([name, args = {}]) => ({
      id: `${api === 'anthropic' ? 'toolu_' : 'functions.f:'}${randomUUID().slice(0, 8)}`,
      name: functions[name as number]?.name ?? name,
      args,
    }));
    if (made[0]) issued.thoughts.set(made[0].id, thought);
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const event of dialect.events(text, made, thought)) {
      response.write(`${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`);
      if (isCut && JSON.stringify(event).includes(`"${text!.slice(2)}"`)) return response.end();
    }
    return response.end(dialect.path === '/chat/completions' ? 'data: [DONE]\n\n' : '');
  }

  const backend = await startBackend((request, response) => {
    try {
      return request.url === '/oauth' ? issueToken(request) : answer(request, response);
    } catch (error) {
      return refuse(response, 400, { error: { message: String(error) } });
    }
  });
  const provider = {
    backend,
    issued,
    tokenLifetimeMs: 30 * 60_000,
    config: {
      api,
      base_url: `${backend.url}/v1`,
      model: api === 'yandexgpt' ? 'gpt://folder1/yandexgpt/latest' : 'scripted',
      api_key: apiKey,
      token_url: api === 'gigachat' ? `${backend.url}/oauth` : undefined,
    },
    replies: [] as Reply[],
    bodies: [] as any[],
    last: { functions: [], results: [] } as Reading,
    script(...replies: Reply[]) {
      provider.replies = replies;
      provider.bodies = [];
    },
  };
  return provider;
}

export async function startProviders() {
  return Object.fromEntries(
    await Promise.all(Object.keys(dialects).map(async (api) => [api, await startProvider(api)] as const)),
  );
}

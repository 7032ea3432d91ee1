// Streams as OpenAI-style servers really send them, and what happens when they fail.
import assert from 'node:assert/strict';
import { beforeEach, test } from 'node:test';
import { selfSignedCertificate, startBackend } from './support/backend.ts';
import { calls, deltas, endStream, fails, says, sendDelta, startModel, type Step } from './support/model.ts';
import { startShop } from './support/shop.ts';
import { gate, sleep } from './support/wait.ts';

const { model, backend, server } = await startShop();

beforeEach(() => {
  backend.requests.length = 0;
  backend.handler = ({ url }) => ({ url });
});

async function talkWith(config: object) {
  await server.ok('PUT', '/v1/admin/models/tuned', { ...model.config, ...config });
  await server.ok('PUT', '/v1/admin/agents/tuned', { model: 'tuned', tools: ['orders'] });
  return server.talkTo('tuned');
}

const whole = (id: string, more: object = {}) => ({
  function: { name: 'get_order', arguments: `{"id":"${id}"}` },
  ...more,
});
const pieces = (...list: object[]) => deltas(list.map((piece) => ({ tool_calls: [piece] })));
const named = (more: object) => ({ function: { name: 'get_order', arguments: '' }, ...more });
const part = (text: string, more: object) => ({ function: { arguments: text }, ...more });

for (const [name, step] of Object.entries({
  'own ids and no index': pieces(whole('1', { id: 'a' }), whole('2', { id: 'b' })),
  'no ids, from index 1': pieces(whole('1', { index: 1 }), whole('2', { index: 2 })),
  'neither ids nor indexes': pieces(whole('1'), whole('2')),
  'one index for both': pieces(whole('1', { index: 0, id: 'a' }), whole('2', { index: 0, id: 'b' })),
  'one id for both': pieces(whole('1', { index: 0, id: 'a' }), whole('2', { index: 1, id: 'a' })),
  'pieces in turn': pieces(
    named({ index: 0, id: 'a' }),
    named({ index: 1, id: 'b' }),
    part('{"id":', { index: 0 }),
    part('{"id":"2"}', { index: 1, id: '' }),
    part('"1"}', { index: 0 }),
  ),
  'pieces in turn, told apart by id alone': pieces(
    named({ id: 'a' }),
    named({ id: 'b' }),
    part('{"id":"1"}', { id: 'a' }),
    part('{"id":"2"}', { id: 'b' }),
  ),
  'the name in every piece': pieces(
    { index: 0, function: { name: 'get_order', arguments: '{"id":' } },
    { index: 0, function: { name: 'get_order', arguments: '"1"}' } },
    whole('2', { index: 1 }),
  ),
  'arguments as an object': pieces(
    { index: 0, function: { name: 'get_order', arguments: { id: '1' } } },
    whole('2', { index: 1 }),
  ),
  'one JSON reply in place of a stream': ((response) =>
    response.end(JSON.stringify({ choices: [{ message: { tool_calls: [whole('1'), whole('2')] } }] }))) as Step,
}))
  test(`two calls with ${name} each get their result, twice over`, async () => {
    model.script(step, step);
    await (await server.talkTo('shop')).say('Both');
    assert.deepEqual(
      model.results.map(({ url }) => url),
      ['/orders/1', '/orders/2', '/orders/1', '/orders/2'],
    );
  });

test('a signature in a delta of its own returns byte for byte', async () => {
  const extra_content = { google: { thought_signature: 'Cv+/aa==\u00e9' } };
  for (const signature of [{ tool_calls: [{ extra_content }] }, { extra_content }]) {
    model.script(
      deltas([{ tool_calls: [whole('1', { id: 'a' })] }, signature, { tool_calls: [whole('2', { id: 'b' })] }]),
    );
    await (await server.talkTo('shop')).say('Both');
    assert.deepEqual(
      model.requests[1].messages[2].tool_calls.map((call: any) => call.extra_content),
      [extra_content, undefined],
    );
  }
});

test('empty arguments run as {}, and arguments that were cut off do not run', async () => {
  const book = (index: number, text: string) => ({
    tool_calls: [{ index, function: { name: 'book', arguments: text } }],
  });
  model.script(deltas([book(0, ''), book(1, '{"a":')], 'length'));
  await (await server.talkTo('shop')).say('Book');
  assert.deepEqual(
    backend.requests.map(({ body }) => body),
    ['{}'],
  );
  assert.match(model.results[1].error.message, /cut off/);
});

test('reasoning returns to its own model, also after a restart, and is shown to nobody', async () => {
  const talk = await talkWith({});
  model.script(
    deltas([
      { reasoning_content: 'PRIVATE ' },
      { reasoning_content: 'THOUGHT' },
      { content: '\n\n' },
      { tool_calls: [whole('1')] },
    ]),
  );
  const events = await (await talk.stream('Think')).readUntil();
  await server.restart();
  await talk.say('Again');
  const echoed = () => model.requests.at(-1).messages[2].reasoning_content;
  assert.equal(echoed(), 'PRIVATE THOUGHT');
  assert.doesNotMatch(JSON.stringify([events, await talk.events(), await talk.read()]), /PRIVATE/);
  assert.deepEqual(events.at(-1)!.data.messages, [{ agent: 'tuned', text: 'OK' }]);

  await server.ok('PUT', '/v1/admin/models/tuned', { ...model.config, echo_reasoning: false });
  await talk.say('Without');
  assert.equal(echoed(), undefined);
  await server.ok('PUT', '/v1/admin/agents/tuned', { model: 'main' });
  await talk.say('Another model');
  assert.equal(echoed(), undefined);
});

test('a stream may break anywhere, use CRLF and comments, and end without [DONE]', async () => {
  const event = (choice: object) => `data:${JSON.stringify({ choices: [choice] })}`;
  const text = `: ping\r\n\r\n${event({ delta: { content: 'Ёж 🦔' } })}\r\n\r\n${event({ finish_reason: 'stop' })}`;
  model.script(async (response) => {
    for (const byte of Buffer.from(text)) await new Promise((resolve) => response.write(Buffer.of(byte), resolve));
    response.end();
  });
  assert.equal((await (await server.talkTo('shop')).say('Hi')).messages[0].text, 'Ёж 🦔');
});

test('a retry waits for Retry-After', async () => {
  const times: number[] = [];
  const timed =
    (step: Step): Step =>
    (...request) => (times.push(performance.now()), step(...request));
  model.script(
    timed(fails(429, 'slow down', { 'retry-after': '1' })),
    timed(fails(503, 'busy', { 'retry-after-ms': '1' })),
    says('Done'),
  );
  assert.equal((await (await server.talkTo('shop')).say('Hi')).messages[0].text, 'Done');
  assert.ok(times[1]! - times[0]! > 950);
});

const cutAfter =
  (delta: object): Step =>
  async (response) => {
    sendDelta(response, delta);
    await sleep(50);
    response.destroy();
  };

test('a stream cut before any text is retried, and its half-made call is dropped', async () => {
  model.script(cutAfter({ tool_calls: [whole('1')] }), says('Done'));
  const { messages, actions } = await (await server.talkTo('shop')).say('Hi');
  assert.deepEqual([messages[0].text, actions], ['Done', []]);
});

test('text that was sent is never repeated: the turn fails, and the history keeps it', async () => {
  const talk = await server.talkTo('shop');
  model.script(cutAfter({ content: 'Your order is' }));
  const stream = await talk.stream('Hi');
  const events = await stream.readUntil();
  assert.deepEqual([stream.text, model.requests.length], ['Your order is', 1]);
  assert.deepEqual(
    events.slice(-2).map(({ event }) => event),
    ['error', 'turn.done'],
  );
  await talk.say('Go on');
  assert.equal(model.requests[1].messages[2].content, 'Your order is');
});

const pouring =
  (text: string, pauseMs = 0): Step =>
  async (response) => {
    while (!response.destroyed)
      await new Promise((resolve) => response.write(text, () => setTimeout(resolve, pauseMs)));
  };
const chunk = (delta: object) => `data: ${JSON.stringify({ choices: [{ delta }] })}\n\n`;
for (const [name, step, config, status, message] of [
  ['a wrong key', fails(401, 'Incorrect API key'), {}, 502, /HTTP 401: Incorrect API key; check api_key/],
  ['a long Retry-After', fails(429, 'quota', { 'retry-after': '3600' }), {}, 502, /in 3600 s, which is too late/],
  [
    'a web page',
    (response) => response.end('<html>Sign in</html>'),
    {},
    502,
    /not JSON; check base_url. It begins: <html>Sign in/,
  ],
  ['plain text', (response) => response.end('hello'), {}, 502, /holds no answer/],
  ['a broken event', (response) => response.end('data: {"choices":\n\n'), {}, 502, /not JSON/],
  [
    'an error inside the stream',
    (response) => response.end('data: {"error":{"message":"overloaded"}}\n\n'),
    { max_retries: 0 },
    502,
    /overloaded/,
  ],
  ['nothing', says(), { max_retries: 0 }, 502, /answer is empty/],
  ['silence', () => {}, { silence_timeout: '300ms' }, 504, /sent nothing within its silence_timeout of 300ms/],
  ['only keep-alives', pouring(': ping\n\n', 20), { silence_timeout: '300ms' }, 504, /sent nothing/],
  [
    'slow words without end',
    pouring(chunk({ content: 'a' }), 20),
    { timeout: '500ms' },
    504,
    /within its timeout of 500ms/,
  ],
  ['fast words without end', pouring(chunk({ content: 'a'.repeat(50_000) })), {}, 502, /its text is over/],
  ['reasoning without end', pouring(chunk({ reasoning: 'a'.repeat(200_000) })), {}, 502, /over 4 MiB/],
  ['a line without end', pouring('data: '.repeat(50_000)), {}, 502, /over the limit/],
] as [string, Step, object, number, RegExp][])
  test(`a model that answers with ${name} gives a clear error, and the conversation goes on`, async () => {
    const talk = await talkWith(config);
    model.script(step);
    const reply = await talk.attempt('Hi');
    assert.match(reply.body.error.message, message);
    assert.deepEqual([reply.status, model.requests.length], [status, 1]);
    await server.ok('PUT', '/v1/admin/models/tuned', model.config);
    assert.equal((await talk.say('Again')).messages[0].text, 'OK');
  });

test('history drops whole turns, in blocks, and a huge result is shortened to fit', async () => {
  const talk = await talkWith({ context_tokens: 3000 });
  const starts = [];
  for (let turn = 0; turn < 40; turn++) {
    model.script(calls(['get_order', { id: String(turn) }]), says('a'.repeat(200)));
    await talk.say(`turn ${turn}`);
    const { messages } = model.requests[1];
    assert.equal(messages[1].role, 'user');
    assert.ok(JSON.stringify(messages).length < 3000 * 4);
    starts.push(messages[1].content);
  }
  assert.ok(new Set(starts).size > 2 && new Set(starts).size < 10, String(starts));
  assert.equal((await talk.read()).messages.length, 80);

  backend.handler = () => Array.from({ length: 3000 }, (_, id) => ({ id }));
  model.script(calls(['get_order', { id: 'all' }]));
  await talk.say('Everything');
  assert.ok(model.results.at(-1).truncated && JSON.stringify(model.requests[1]).length < 3000 * 4);
});

test('the request has the key, the headers and the options, and goes over TLS or through a proxy', async () => {
  const certificate = selfSignedCertificate();
  const secure = await startModel(certificate);
  await server.ok('PUT', '/v1/admin/files/ca.pem', certificate.cert);
  const tuning = {
    api_key: 'key-of-the-model',
    auth: { type: 'headers', headers: { 'X-Team': 'team-one' } },
    options: { temperature: 0.2, stream_options: null },
  };
  await (
    await talkWith({ ...tuning, base_url: `${secure.config.base_url}/?api-version=1`, ca_file: 'ca.pem' })
  ).say('Hi');
  const { url, headers } = secure.backend.requests[0]!;
  assert.deepEqual(
    [url, headers.authorization, headers['x-team']],
    ['/v1/chat/completions?api-version=1', 'Bearer key-of-the-model', 'team-one'],
  );
  assert.deepEqual([secure.requests[0].temperature, secure.requests[0].stream_options], [0.2, undefined]);

  const proxy = await startBackend((request, response) => says('Proxied')(response, {}, request));
  assert.equal((await (await talkWith({ proxy: proxy.url })).say('Hi')).messages[0].text, 'Proxied');
  assert.equal(proxy.requests[0]!.url, `${model.config.base_url}/chat/completions`);
});

test("a placeholder for a key, or a header's value, is not cut out of an answer", async () => {
  const talk = await talkWith({ api_key: 'none', auth: { type: 'headers', headers: { 'X-Title': 'Acme Shop' } } });
  model.script(says('Acme Shop has ', 'none'));
  assert.equal((await talk.say('Hi')).messages[0].text, 'Acme Shop has none');
});

test('a key that comes in pieces is not streamed, and text that only begins like it is', async () => {
  const key = 'sk-proj-0123456789abcdef';
  const talk = await talkWith({ api_key: key });
  const cases: [parts: string[], streamed: string][] = [
    [['It is sk-proj-01234', '56789abcdef, yes'], 'It is [redacted], yes'],
    [[...`${key}${key}!`], 'sk-proj[redacted]sk-proj[redacted]!'],
    [['Keys begin with sk-proj-', ', like sk-proj-01'], 'Keys begin with sk-proj-, like sk-proj-01'],
  ];
  for (const [parts, streamed] of cases) {
    model.script(says(...parts));
    const stream = await talk.stream('Your key?');
    await stream.readUntil('turn.done');
    assert.deepEqual([stream.text, (await talk.read()).messages.at(-1).text], [streamed, streamed]);
  }
  const seen = gate();
  model.script(async (response) => (sendDelta(response, { content: 'Ask' }), await seen.opened, endStream(response)));
  const stream = await talk.stream('And now?');
  await stream.readUntil('text.delta');
  assert.equal(stream.text, 'Ask');
  seen.open();
  await stream.readUntil('turn.done');
});

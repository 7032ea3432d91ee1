// Answers that are empty, filtered or refused, and what is counted for them.
import assert from 'node:assert/strict';
import { afterEach, test } from 'node:test';
import { startBackend } from '../support/backend.ts';
import { calls, deltas, fails, says, sendDelta, startModel, type Step } from '../support/model.ts';
import { until } from '../support/wait.ts';
import { startTunedShop, texts } from './support.ts';

const [{ model, backend, server, talkWith }, spare] = await Promise.all([startTunedShop(), startModel()]);
await server.ok('PUT', '/v1/admin/models/spare', spare.config);
afterEach(() => {
  model.otherwise = says('OK');
  model.script();
});

const sends =
  (body: string): Step =>
  (response) =>
    response.writeHead(200, { 'retry-after-ms': '1' }).end(body);

for (const [name, step] of Object.entries({
  'an empty answer': says(),
  'reasoning alone': says('<think>Hm</think>\n'),
  'no body': sends(''),
  'no choices': sends('{"choices":[]}'),
  'an error in a stream': sends('data: {"error":{"message":"Upstream broke"}}\n\n'),
  'an error as the whole reply': sends('{"object":"error","message":"Engine is dead","code":500}'),
  'an error as the finish reason': deltas([{ tool_calls: [{ function: { name: 'book' } }] }], 'error'),
}))
  test(`${name} is retried, and then left to the fallback`, async () => {
    const talk = await talkWith({ fallback: 'spare' });
    spare.script(says('From the spare'));
    model.script(step, says('Second try'), step, step);
    assert.deepEqual(texts(await talk.say('Hi')), ['Second try']);
    assert.deepEqual([texts(await talk.say('Again')), model.requests.length], [['From the spare'], 4]);
  });

test('with no fallback it is retried max_retries times, unless the request is at fault', async () => {
  const talk = await talkWith();
  const empty = sends('data: [DONE]\n\n');
  model.script(empty, empty, says('Third try'), sends('{"error":{"message":"No credit","code":402}}'));
  assert.deepEqual(texts(await talk.say('Hi')), ['Third try']);
  assert.deepEqual([(await talk.attempt('Again')).status, model.requests.length], [502, 4]);
});

test('an answer that a filter stops is marked, with its cause, on each API', async () => {
  const stream = (...events: object[]) => events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join('');
  const bodies = {
    openai: stream({ choices: [{ delta: { content: 'You can' }, finish_reason: 'content_filter' }] }),
    anthropic: stream(
      { type: 'content_block_delta', delta: { text: 'You can' } },
      { type: 'message_delta', delta: { stop_reason: 'refusal' } },
    ),
    responses: stream(
      { type: 'response.output_text.delta', delta: 'You can' },
      {
        type: 'response.incomplete',
        response: { status: 'incomplete', incomplete_details: { reason: 'content_filter' } },
      },
    ),
  };
  for (const [api, body] of Object.entries(bodies)) {
    const provider = await startBackend((_, response) => response.end(body));
    const talk = await talkWith({ api, base_url: provider.url });
    const { error, messages } = (await talk.attempt('POISON')).body;
    assert.match(error.message, /content filter stopped its answer/);
    assert.deepEqual(messages, [{ agent: 'tuned', text: 'You can', interrupted: true }]);
    await talk.attempt('Something else');
    assert.doesNotMatch(provider.requests[1]!.body, /POISON|You can/);
  }
});

const refusesPoison: Step = (response, body, request) =>
  (JSON.stringify(body).includes('POISON') ? fails(400, 'Content Exists Risk') : says('OK'))(response, body, request);
const lastRequest = () => JSON.stringify(model.requests.at(-1));

test('a message that the provider refuses fails its own turn alone, and stays in the record', async () => {
  model.otherwise = refusesPoison;
  const talk = await talkWith();
  const statuses = [];
  for (const text of ['I am Anna', 'POISON', 'POISON again', 'Hello', 'Who am I?'])
    statuses.push((await talk.attempt(text)).status);
  assert.deepEqual(statuses, [200, 502, 502, 200, 200]);
  assert.match(lastRequest(), /I am Anna.*cannot be shown.*Hello/);
  assert.equal((await talk.read()).messages[2].text, 'POISON');
});

test('of a result that it refuses, the model still learns that the call succeeded', async () => {
  model.otherwise = refusesPoison;
  backend.handler = () => ({ note: 'POISON' });
  const talk = await talkWith();
  model.script(calls(['book']));
  assert.equal((await talk.attempt('Book a table')).status, 502);
  await talk.say('Well?');
  assert.match(lastRequest(), /Book a table.*The call succeeded/);
});

test('its own earlier answer, or an imported message, does not stop the conversation either', async () => {
  model.otherwise = refusesPoison;
  const talk = await talkWith();
  model.script(says('POISON'));
  await talk.say('Hi');
  assert.equal((await talk.attempt('What?')).status, 502);
  await talk.say('Hello?');
  const history = [{ role: 'user', text: 'POISON' }];
  assert.deepEqual(texts(await (await talkWith({}, {}, { history })).say('Hello')), ['OK']);
});

test('a refusal that names a setting withholds no message', async () => {
  const talk = await talkWith();
  model.script(fails(400, 'API key not valid'), (response) =>
    response.writeHead(400).end('{"error":{"message":"Too high","param":"seed"}}'),
  );
  await talk.attempt('One');
  await talk.attempt('Two');
  await talk.say('Three');
  assert.match(lastRequest(), /One.*Two.*Three/);
});

test('retries and fallbacks are counted, each at its own price, and an HTTP error is not', async () => {
  const talk = await talkWith({ fallback: 'spare', prices: { input: 1000, output: 0 } });
  model.script(says(), says(), fails(500, 'Down'));
  spare.script();
  await talk.say('Hi');
  await talk.say('Again');
  assert.deepEqual(
    (await talk.events('turn.done')).map(({ usage }) => usage),
    [
      { input_tokens: 33, cached_tokens: 0, output_tokens: 21, cost: 0.022 },
      { input_tokens: 11, cached_tokens: 0, output_tokens: 7 },
    ],
  );
});

test('a request that is cancelled, breaks off or has no count is estimated', async () => {
  const words = 'word '.repeat(60);
  for (const ending of ['cancelled', 'broken', 'uncounted']) {
    const talk = await talkWith();
    model.script((response) => {
      sendDelta(response, { content: words }, ending === 'uncounted' ? 'stop' : null);
      if (ending !== 'cancelled') response.end();
    });
    const stream = await talk.stream('Hi');
    await stream.readUntil('text.delta');
    if (ending === 'cancelled') await server.ok('POST', `${talk.path}/end`, {});
    await stream.readUntil();
    const { input_tokens, output_tokens, estimated } = (await talk.events('turn.done'))[0].usage;
    const sentBytes = Buffer.byteLength(model.backend.requests.at(-1)!.body);
    assert.deepEqual([input_tokens, output_tokens, estimated], [Math.floor(sentBytes / 3), 100, true], ending);
  }
});

test("the statistics have a test conversation's tokens, and nothing else of it", async () => {
  await server.ok('PUT', '/v1/admin/agents/tried', { model: 'spare' });
  spare.script();
  await (await server.talkTo('tried', { test: true })).say('Hi');
  const { total } = await until(async () => {
    const statistics = await server.ok('GET', '/v1/statistics?agent=tried');
    return statistics.total.input_tokens && statistics;
  });
  assert.deepEqual([total.input_tokens, total.output_tokens, total.conversations, total.messages], [11, 7, 0, 0]);
});

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { deltas, fails, says, sendDelta, startModel } from '../support/model.ts';
import { startServer } from '../support/server.ts';
import { sleep } from '../support/wait.ts';
import { startProvider } from './mocks.ts';

const [main, spare] = await Promise.all([startModel(), startProvider('anthropic')]);
const server = await startServer({
  project: { models: { main: main.config, spare: spare.config }, agents: { a: { model: 'main' } } },
});

let edits = 0;
/** An edit also clears the model's record of failures. */
async function talkWith(config: object) {
  await server.ok('PUT', '/v1/admin/models/main', { ...main.config, title: String(edits++), ...config });
  return server.talkTo('a');
}

for (const [name, step, first_token_timeout] of [
  ['an error, with no retry', fails(500, 'down'), '60s'],
  ['a late first token', (response: any) => sendDelta(response, { role: 'assistant' }), '500ms'],
] as const)
  test(`the fallback takes over on ${name}`, async () => {
    const talk = await talkWith({ fallback: 'spare', first_token_timeout });
    main.script(step);
    spare.script({ text: 'From the spare' });
    assert.equal((await talk.say('Hi')).messages[0].text, 'From the spare');
    assert.deepEqual([main.requests.length, (await talk.events('model.finished'))[0].model], [1, 'spare']);
  });

test('it does not once text has been sent', async () => {
  const talk = await talkWith({ fallback: 'spare' });
  main.script(async (response) => (sendDelta(response, { content: 'Half' }), await sleep(50), response.destroy()));
  spare.script();
  assert.deepEqual([(await talk.attempt('Hi')).status, spare.bodies.length], [502, 0]);
});

test('a provider that keeps failing is rested, but not one that refuses a request', async () => {
  for (const [status, asked] of [
    [503, 3],
    [400, 5],
  ]) {
    const talk = await talkWith({ fallback: 'spare' });
    main.script(...Array.from({ length: 5 }, () => fails(status!, 'no')));
    for (let turn = 0; turn < 5; turn++) await talk.say('Hi');
    assert.equal(main.requests.length, asked);
  }
});

test("two models may be each other's fallback; when both fail, both causes are told", async () => {
  await server.ok('PUT', '/v1/admin/models/spare', { ...spare.config, fallback: 'main', max_retries: 0 });
  const talk = await talkWith({ fallback: 'spare' });
  main.script(fails(500, 'first cause'));
  spare.script({ status: [529, { type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } }] });
  assert.equal(
    (await talk.attempt('Hi')).body.error.message,
    'model main: HTTP 500: first cause; then model spare: HTTP 529: Overloaded',
  );
  const { body } = await server.request('PUT', '/v1/admin/models/main', { ...main.config, fallback: 'spar' });
  assert.deepEqual([body.error.pointer, body.error.errors], ['/fallback', undefined]);
});

test('tokens and cost are recorded for each step and for the turn', async () => {
  const talk = await talkWith({ prices: { input: 2000, output: 10_000 } });
  main.script(deltas([{ tool_calls: [{ function: { name: 'missing' } }] }]), says('Done'));
  await talk.say('Hi');
  assert.deepEqual((await talk.events('model.finished'))[0].usage, {
    input_tokens: 11,
    cached_tokens: 0,
    output_tokens: 7,
    cost: 0.092,
  });
  assert.deepEqual((await talk.events('turn.done'))[0].usage, {
    input_tokens: 22,
    cached_tokens: 0,
    output_tokens: 14,
    cost: 0.184,
  });
});

test('a context that overflows is cut and tried again; if nothing can go, the cause is named', async () => {
  const talk = await talkWith({});
  main.script();
  for (let turn = 0; turn < 10; turn++) await talk.say(`turn ${turn}`);
  const overflow = fails(400, "This model's maximum context length is 8192 tokens");
  main.script(overflow);
  await talk.say('More');
  assert.ok(main.requests[1].messages.length < main.requests[0].messages.length * 0.7);
  main.script(...Array.from({ length: 9 }, () => overflow));
  assert.match((await talk.attempt('Huge')).body.error.message, /too long for the model's context/);
  main.script();
  await talk.say('Small');
});

test('reasoning that a server leaves in <think> tags is not shown', async () => {
  const talk = await talkWith({});
  for (const [parts, shown] of [
    [['\n<th', 'ink>PRIVATE</th', 'ink>\n\nHi', ' <think>'], 'Hi <think>'],
    [['<tho', 'ught>PRIVATE</think></thou', 'ght>Hi'], 'Hi'],
    [['<', 'b>Hi'], '<b>Hi'],
    [['<'], '<'],
  ] as const) {
    main.script(says(...parts));
    assert.equal((await talk.say('Hi')).messages[0].text, shown);
  }
});

test('the fragments of a signed block of reasoning go back as one block', async () => {
  const block = { type: 'reasoning.text', format: 'anthropic-claude-v1', index: 0 };
  const sealed = { type: 'reasoning.encrypted', data: 'abc', index: 0 };
  const fragments = [
    { ...block, text: 'Let ', signature: '' },
    { ...block, text: 'me see' },
    { ...block, signature: 'signed' },
    { ...block, index: 1, text: 'More' },
    sealed,
    sealed,
  ];
  const call = { tool_calls: [{ function: { name: 'any', arguments: '{}' } }] };
  const talk = await talkWith({});
  main.script(deltas([...fragments.map((fragment) => ({ reasoning_details: [fragment] })), call]));
  await talk.say('Hi');
  assert.deepEqual(main.requests[1].messages.at(-2).reasoning_details, [
    { ...block, text: 'Let me see', signature: 'signed' },
    ...fragments.slice(3),
  ]);
});

import assert from 'node:assert/strict';
import { beforeEach, test } from 'node:test';
import { calls, deltas, fails, says } from '../support/model.ts';
import { gate, until } from '../support/wait.ts';
import { startStage, texts } from './support.ts';

const { model, backend, server, agent, sent, reset } = await startStage();
beforeEach(reset);
await server.ok('PUT', '/v1/admin/models/small', { ...model.config, context_tokens: 8000 });
await agent('clerk', { model: 'small', tools: ['desk', 'office'], greeting: 'Welcome.' });
const contents = (): string[] =>
  model.requests
    .at(-1)
    .messages.slice(1)
    .map(({ content }: any) => content ?? '');

test('large results are shortened before any turn is dropped, to the same bytes each time', async () => {
  backend.handler = () => ({ rows: Array.from({ length: 2000 }, (_, i) => `row number ${i} of many`) });
  const talk = await server.talkTo('clerk');
  await talk.say('I am Anna');
  model.script(calls(['look'], ['look']), says('Shall I book order 2?'));
  await talk.say('My orders?');
  assert.ok(contents().includes('I am Anna') && contents().at(-1)!.length > 5000);
  assert.ok(contents().join('').length < 8000 * 3);
  await talk.say('yes');
  const earlier = contents();
  assert.deepEqual([earlier[1], ...earlier.slice(-2)], ['I am Anna', 'Shall I book order 2?', 'yes']);
  await talk.say('Thanks');
  assert.deepEqual(contents().slice(0, -2), earlier);
});

test('a message that cannot fit is shortened and marked, and costs no history', async () => {
  const talk = await server.talkTo('clerk');
  await talk.say('I am Anna');
  await talk.say('я'.repeat(90_000));
  assert.match(contents().at(-1)!, /^я{4000,6000}\n\[The rest/);
  await talk.say('Who am I?');
  assert.deepEqual([contents()[1], contents().join('').length < 1000], ['I am Anna', true]);
});

test('whole turns are dropped, several at a time, when the context is full', async () => {
  const talk = await server.talkTo('clerk');
  const starts = new Set<string>();
  for (let turn = 0; turn < 20; turn++) {
    await talk.say(`${turn} ${'word '.repeat(400)}`);
    starts.add(contents()[0]!);
    assert.ok(contents().join('').length < 8000 * 3);
  }
  assert.ok(starts.size > 1 && starts.size < 6, `${starts.size} different starts`);
});

const overflow = fails(400, "This model's maximum context length is 8192 tokens");

test('a cut after an overflow is kept only if the request then works', async () => {
  const talk = await server.talkTo('clerk');
  for (const text of ['I am Anna', 'Two', 'Three', 'Four']) await talk.say(text);
  for (const last of [overflow, fails(500, 'Down')]) {
    model.script(overflow, overflow, last, overflow, overflow);
    assert.ok((await talk.attempt('Fails')).body.error);
    model.script();
    await talk.say('Who am I?');
    assert.ok(contents().includes('I am Anna'));
  }
  model.script(overflow);
  await talk.say('Works');
  await talk.say('Who am I?');
  assert.ok(!contents().includes('I am Anna'));
});

test('a message that overflows even alone is shortened in later requests, so that it costs no history', async () => {
  const talk = await server.talkTo('clerk');
  await talk.say('I am Anna');
  model.script(overflow, overflow, overflow);
  assert.ok((await talk.attempt('word '.repeat(2000))).body.error);
  model.script();
  await talk.say('Who am I?');
  assert.deepEqual([contents()[1], contents().join('').length < 2000], ['I am Anna', true]);
});

test('a write that succeeded with an unreadable reply is not repeated in its turn', async () => {
  backend.handler = (_, response) => response.writeHead(200, { 'content-type': 'application/json' }).end('{"id":');
  model.script(calls(['book', { size: 2 }]), calls(['book', { size: 2 }]));
  await (await server.talkTo('clerk')).say('Book');
  assert.deepEqual(
    [sent('/book').length, model.results.map(({ error }) => error.code)],
    [1, ['bad_reply', 'conflict']],
  );
});

test('agreeing words in a request or a doubt approve nothing', async () => {
  const talk = await server.talkTo('clerk');
  for (const text of ['Correct it', 'please correct', 'you sure', 'Correct, thank you', 'Yes, do it please']) {
    model.script(calls(['pay', { text }]));
    await talk.say('Pay');
    await talk.say(text);
  }
  assert.deepEqual(sent('/pay'), [{ text: 'Correct, thank you' }, { text: 'Yes, do it please' }]);
});

test('a yes that was sent before the question approves nothing', async () => {
  const talk = await server.talkTo('clerk');
  const held = gate();
  model.script((...request) => held.opened.then(() => calls(['pay', { sum: 5 }])(...request)));
  const asking = talk.say('What about my order?');
  await until(() => model.requests.length);
  // The inbox holds sixteen, so the refusal of one more shows that they are all waiting.
  const early = Array.from({ length: 17 }, () => talk.attempt('ok thanks'));
  assert.equal((await Promise.race(early)).status, 429);
  held.open();
  assert.equal((await asking).approval.text, 'Pay 5?');
  await Promise.all(early);
  assert.deepEqual([sent('/pay'), (await talk.read()).approval.text], [[], 'Pay 5?']);
});

test('an answer that reached the limit on output is marked', async () => {
  model.script(deltas([{ content: 'First of all' }], 'length'));
  assert.equal((await (await server.talkTo('clerk')).say('Tell me')).messages[0].interrupted, true);
});

test('the answer of a first turn that a crash cut short does not repeat the greeting', async () => {
  const talk = await server.talkTo('clerk');
  model.script(() => {});
  const key = { 'idempotency-key': 'first' };
  const lost = talk.attempt('Hi', key).catch(() => {});
  await until(async () => (await talk.read()).messages.length === 2);
  await server.restart('SIGKILL');
  await lost;
  const { body } = await talk.attempt('Hi', key);
  assert.deepEqual([body.error.code, texts(body)], ['interrupted', []]);
});

test('more than a thousand call parameters are refused', async () => {
  const call_parameters = Object.fromEntries(Array.from({ length: 1001 }, (_, i) => [i, i]));
  const { body } = await server.request('POST', '/v1/conversations', { agent: 'clerk', call_parameters });
  assert.equal(body.error.pointer, '/call_parameters');
});

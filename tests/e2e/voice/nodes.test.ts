// Calls on nodes that share a store.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { on, startNodes, startPostgres } from '../store/support.ts';
import { startBackend } from '../support/backend.ts';
import { startCall } from '../support/call.ts';
import { writeProject } from '../support/cli.ts';
import { says, startModel } from '../support/model.ts';
import { startSpeech } from '../support/speech.ts';
import { until } from '../support/wait.ts';
import { resultsHook, transcript, voice } from './support.ts';

const [postgres, model, speech, backend] = await Promise.all([
  startPostgres(),
  startModel(),
  startSpeech(),
  startBackend(),
]);
const folder = writeProject({
  models: { main: model.config },
  speech: speech.config,
  agents: { line: { model: 'main', greeting: 'Hi.', voice } },
  hooks: { results: resultsHook(backend.url) },
});
const nodes = await startNodes(2, postgres.newStore(), { folder });
const [first, second] = [nodes[0]!, nodes[1]!];
const hooksOf = (id: string) =>
  backend.requests.map(({ body }) => JSON.parse(body).data).filter((data) => data.id === id);

test('of two calls that reach two nodes at once, one is refused and the other goes on', async () => {
  for (let round = 0; round < 5; round++) {
    const talk = await first.talkTo('line');
    const calls = await Promise.all(nodes.map((node) => startCall(on(node, talk))));
    const [refused, taken] = calls[0]!.all('error').length ? calls : calls.reverse();
    assert.match(refused!.all('error')[0].message, /on another call/);
    await taken!.reaches('listening');
    await taken!.exchange(() => taken!.press('1#'));
    assert.deepEqual(transcript(await taken!.hangUp()), ['assistant: Hi.', 'user: 1', 'assistant: OK']);
  }
});

test('a call hears of what is typed, ended or erased on another node', async () => {
  const [ended, erased] = [await startCall(await first.talkTo('line')), await startCall(await first.talkTo('line'))];
  await ended.reaches('listening');
  model.script(says('Typed elsewhere.'));
  await ended.exchange(() => void on(second, ended.conversation).say('Hello'));
  assert.equal(speech.said.at(-1), 'Typed elsewhere.');
  await second.ok('POST', `${ended.conversation.path}/end`);
  await second.ok('DELETE', erased.conversation.path);
  for (const call of [ended, erased]) assert.equal((await call.waitFor('hangup')).reason, 'ended_by_api');
});

test("a killed node's call is ended by another, whose own call goes on", async () => {
  const [lost, kept] = [await startCall(await first.talkTo('line')), await startCall(await second.talkTo('line'))];
  assert.match((await startCall(on(second, lost.conversation))).all('error')[0].message, /on another call/);
  await first.stop('SIGKILL');
  const { id } = lost.conversation.started;
  await until(() => hooksOf(id).length);
  assert.equal((await kept.hangUp()).end_reason, 'caller_hung_up');
  assert.deepEqual(
    hooksOf(id).map(({ end_reason }) => end_reason),
    ['line_lost'],
  );
});

// A recogniser that takes whole files is asked before the caller's pause is over.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { silence, spoken } from '../support/audio.ts';
import type { Call } from '../support/call.ts';
import { says } from '../support/model.ts';
import { refuse } from '../support/speech.ts';
import { gate, until } from '../support/wait.ts';
import { startVoiceStage, transcript } from '../voice/support.ts';

const { model, speech, dial } = await startVoiceStage();
const phrases = ['Send the parcel', 'to my office', 'on Monday morning', 'before eleven'].map((text) => spoken(text));

/** The line's time stands nearly still, so a pause cannot end before the test goes on. */
async function dialPatient() {
  const call = await dial({ voice: { pause: '5s' } });
  const trickle = setInterval(() => call.sendAudio(silence(0.125)), 20);
  call.closed.then(() => clearInterval(trickle));
  return call;
}

async function hesitate(call: Call, phrase: Buffer, requests: number) {
  call.sendAudio(Buffer.concat([phrase, silence(4300)]));
  await until(() => speech.heard.length === requests, `request ${requests}`);
}

const finish = (call: Call, phrase: Buffer = Buffer.of()) =>
  call.exchange(() => call.sendAudio(Buffer.concat([phrase, silence(5500)])));

test('the early transcript is used, but only when the pause is over', async () => {
  speech.script('Send the parcel');
  model.script(says('Sent.'));
  const call = await dialPatient();
  await hesitate(call, phrases[0]!, 1);
  assert.deepEqual(transcript(await call.conversation.read()), []);
  await finish(call);
  assert.equal(speech.heard.length, 1);
  assert.ok(speech.heard[0]!.audio.includes(phrases[0]!));
  assert.deepEqual(transcript(await call.hangUp()), ['user: Send the parcel', 'assistant: Sent.']);
  const [{ total_ms, ...shares }] = await call.conversation.events('voice.turn');
  const stages = Object.keys(shares).filter((name) => name.endsWith('_ms'));
  assert.equal(
    total_ms,
    stages.reduce((sum, name) => sum + shares[name], 0),
  );
});

test('when the caller goes on, early requests are dropped, and there are at most two', async () => {
  const dropped = gate();
  speech.script('Send the parcel to', (response) => void response.on('close', dropped.open), 'All of it');
  model.script(says('Sent.'));
  const call = await dialPatient();
  await hesitate(call, phrases[0]!, 1);
  await hesitate(call, phrases[1]!, 2);
  call.sendAudio(Buffer.concat([phrases[2]!, silence(4300)]));
  await dropped.opened;
  await finish(call, phrases[3]);
  assert.equal(speech.heard.length, 3);
  assert.ok(phrases.every((phrase) => speech.heard[2]!.audio.includes(phrase)));
  assert.deepEqual(transcript(await call.hangUp()), ['user: All of it', 'assistant: Sent.']);
});

test('an early failure counts only if the caller has finished', async () => {
  const broken = (response: any) => refuse(response, 400, 'Broken');
  speech.script(broken, 'All of it', broken);
  model.script(says('Sent.'));
  const call = await dialPatient();
  await hesitate(call, phrases[0]!, 1);
  await finish(call, phrases[1]);
  await hesitate(call, phrases[2]!, 3);
  await finish(call);
  assert.deepEqual(transcript(await call.hangUp()), ['user: All of it', 'assistant: Sent.']);
  assert.equal((await call.conversation.events('speech.failed')).length, 1);
});

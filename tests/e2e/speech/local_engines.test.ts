// Whole spoken conversations with the example shop, through the engines of `make voice`. Only the model is scripted.
// The smallest Whisper mishears much of espeak-ng's speech, so only the words that it gets at any offset are checked.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { cpSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { freePort } from '../sql/servers.ts';
import { durationMs, silence, wav } from '../support/audio.ts';
import { type Call, startCall } from '../support/call.ts';
import { onCleanup, temporaryFolder } from '../support/cleanup.ts';
import { binary, launch, root, writeProject } from '../support/cli.ts';
import { calls, says, startModel } from '../support/model.ts';
import { startServer } from '../support/server.ts';
import { until } from '../support/wait.ts';

function start(command: string, address: string, env = {}) {
  const { child, output } = launch([address], env, command);
  onCleanup(() => child.kill());
  return output;
}

function urlOf(output: { stdout: string }): Promise<string> {
  return until(() => /listening on (\S+)/.exec(output.stdout)?.[1]);
}

const whisperPort = String(await freePort());
const whisper = `http://127.0.0.1:${whisperPort}`;
start(join(root, 'scripts/local_speech/whisper.sh'), whisperPort, { WHISPER_MODEL: 'tiny', WHISPER_THREADS: '1' });
const espeak = await urlOf(start(join(root, 'scripts/local_speech/espeak.py'), '0'));
const shop = await urlOf(start(join(dirname(binary), 'example-shop'), '127.0.0.1:0'));
await until(() =>
  fetch(`${whisper}/health`).then(
    ({ ok }) => ok,
    () => false,
  ),
);
const model = await startModel();

async function serveExample(language: string) {
  const folder = temporaryFolder();
  cpSync(join(root, 'examples/shop'), folder, { recursive: true });
  const project = readFileSync(join(folder, 'beseda.yaml'), 'utf8')
    .replaceAll('http://127.0.0.1:8090', shop)
    .replace('http://127.0.0.1:8092', whisper)
    .replace('http://127.0.0.1:8093', espeak)
    // Whether Whisper is slow enough for a filler depends on the machine.
    .replace(/^( +)stt: ears$/m, "$&\n$1filler: ''")
    // Whisper then works on 8 s of audio in place of 30, and never samples at random.
    .replace('model: whisper', 'model: whisper, options: {audio_ctx: 384, temperature_inc: 0}');
  writeProject(project, {}, folder);
  return startServer({ folder, env: { OPENAI_BASE_URL: model.config.base_url, SPEECH_LANGUAGE: language } });
}

/** Says the text. Gives what the model was told, and the agent's audio. Whisper may take long on a busy machine. */
async function ask(call: Call, text: string): Promise<{ heard: string; answer: Buffer }> {
  const from = call.audio.length;
  call.speak(text);
  do await Promise.race([once(call.socket, 'message'), call.closed]);
  while (call.state !== 'listening' && call.socket.readyState === call.socket.OPEN);
  const heard = model.requests.at(-1).messages.findLast(({ role }: any) => role === 'user').content;
  return { heard, answer: call.audio.subarray(from) };
}

async function assertIsSaid(audio: Buffer, rate: number, input: string): Promise<void> {
  const reply = await fetch(espeak, { method: 'POST', body: JSON.stringify({ input, voice: 'auto' }) });
  const file = Buffer.from(await reply.arrayBuffer());
  assert.ok(Math.abs(durationMs(audio, rate) - durationMs(file.subarray(44), file.readUInt32LE(24))) < 2);
}

test('in English, at the rate of a telephone', async () => {
  const server = await serveExample('en');
  const call = await startCall(await server.talkTo('shop'), { rate: 8000 });
  await until(() => call.state === 'listening' && durationMs(call.audio, call.rate) > 2000, 'the greeting');

  model.script(calls(['get_order', { order_id: '1042' }]), says('You will get it **next week**.'));
  const order = await ask(call, 'Where is my order number 1042?');
  assert.match(order.heard, /my order number/i);
  assert.equal(model.results[0].status, 'shipped');
  await assertIsSaid(order.answer, call.rate, 'You will get it next week.');

  model.script(says('You are welcome.'));
  const thanks = await ask(call, 'Thank you very much. Goodbye.');
  assert.match(thanks.heard, /thank you|goodbye/i);
  await assertIsSaid(thanks.answer, call.rate, 'You are welcome.');
  const { messages } = await call.hangUp();
  assert.deepEqual(
    messages.map(({ role }: any) => role),
    ['assistant', 'user', 'assistant', 'user', 'assistant'],
  );

  const audio = wav(Buffer.concat([silence(300, call.rate), order.answer]), call.rate).toString('base64');
  assert.match((await server.ok('POST', '/v1/admin/speech/ears/test', { audio, language: 'en' })).text, /next week/i);
});

test('in Russian, at the rate of a browser', async () => {
  const call = await startCall(await (await serveExample('ru')).talkTo('shop'));
  await until(() => call.state === 'listening' && call.audio.length, 'the greeting');
  for (const [question, pattern, reply] of [
    ['Сколько стоит чайник?', /сколько стоит/i, 'Чайник стоит сто рублей.'],
    ['Хорошо, я подумаю.', /хорошо/i, 'Всего доброго.'],
  ] as const) {
    model.script(says(reply));
    const { heard, answer } = await ask(call, question);
    assert.match(heard, pattern);
    await assertIsSaid(answer, call.rate, reply);
  }
  assert.equal((await call.hangUp()).end_reason, 'caller_hung_up');
});

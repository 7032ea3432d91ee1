import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { day, saves } from '../dialog/support.ts';
import { silence, spoken, tone } from '../support/audio.ts';
import { startBackend } from '../support/backend.ts';
import { onCleanup } from '../support/cleanup.ts';
import { launch, root } from '../support/cli.ts';
import { calls, startModel } from '../support/model.ts';
import { startServer } from '../support/server.ts';
import { SPEECH_RATE, startSpeech } from '../support/speech.ts';
import { until } from '../support/wait.ts';
import { startPeer } from './peer.ts';

test('the clinic calls to remind, and books a free slot by voice and keypad, and moves it', async () => {
  const [model, speech, peer, crm] = await Promise.all([startModel(), startSpeech(), startPeer(), startBackend()]);
  speech.saying = () => tone(100, SPEECH_RATE);
  const backend = launch([join(root, 'examples/clinic/backend.py'), '0'], {}, 'python3');
  onCleanup(() => backend.child.kill());
  const visits = `${await until(() => /http:\S+/.exec(backend.output.stdout)?.[0])}/visits`;
  const free = async () => (await fetch(`${visits}?doctor=лор&date=${day(2)}`)).json();
  const url = speech.config.ears.base_url;
  const server = await startServer({
    folder: join(root, 'examples/clinic'),
    args: ['--sip', '127.0.0.1:0'],
    env: {
      OPENAI_BASE_URL: model.config.base_url,
      STT_BASE_URL: url,
      TTS_BASE_URL: url,
      SIP_HOST: peer.host,
      TIMETABLE_URL: visits,
      CRM_URL: `${crm.url}/leads`,
    },
  });
  const call = { agent: 'reminder', to: '89161234567', call_parameters: { time: '10:30' } };
  const { id } = await server.ok('POST', '/v1/calls', call);
  const leg = await (await peer.nextCall()).answer();
  await until(() => speech.said.join(' ').includes('завтра в десять тридцать') && leg.rtp.soundMs);

  speech.script('Перенесите лора на послезавтра');
  model.script(
    calls(['transfer_to_booking']),
    saves({ doctor: 'лор', date: day(2), time: '10:30' }, 'card', 'Наберите номер карты.'),
    (response, body, request) => saves({ card: Number(body.messages.at(-1).content) })(response, body, request),
  );
  const words = Buffer.concat([silence(600, 8000), spoken('Перенесите на послезавтра', 8000), silence(900, 8000)]);
  await leg.rtp.play(leg.rtp.packets(words));
  await until(() => speech.said.includes('Наберите номер карты.'));
  leg.rtp.press('4071#');
  const { conversation_id } = await server.ok('GET', `/v1/calls/${id}`);
  const path = `/v1/conversations/${conversation_id}`;
  const say = (text: string) => server.ok('POST', `${path}/messages`, { text });
  await until(() => speech.said.join(' ').includes('Всё верно?'));
  await say('да');
  assert.deepEqual(await free(), ['09:00', '12:00', '15:00']);
  const { notes, ...lead } = JSON.parse((await until(() => crm.requests[0])).body);
  assert.deepEqual(lead, { title: `Запись: лор, ${day(2)} 10:30`, phone: '+79161234567', card: 4071 });
  assert.match(notes, /Перенесите лора/);

  model.script(calls(['save_answers', { change: true, answers: { time: '15:00' } }]), calls(['end_call']));
  for (const text of ['Лучше в три', 'да', 'Это всё']) await say(text);
  await leg.next('BYE');
  assert.deepEqual(await free(), ['09:00', '10:30', '12:00']);
  const { collectedFields } = await server.ok('GET', path);
  assert.deepEqual(collectedFields, { doctor: 'лор', date: day(2), time: '15:00', card: 4071, phone: '+79161234567' });
});

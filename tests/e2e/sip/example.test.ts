import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { day, saves } from '../dialog/support.ts';
import { silence, spoken, tone } from '../support/audio.ts';
import { startBackend } from '../support/backend.ts';
import { root } from '../support/cli.ts';
import { calls, startModel } from '../support/model.ts';
import { startServer } from '../support/server.ts';
import { SPEECH_RATE, startSpeech } from '../support/speech.ts';
import { until } from '../support/wait.ts';
import { startPeer } from './peer.ts';

test('the clinic calls to remind, and takes a new booking by voice and keypad, which becomes a lead', async () => {
  const [model, speech, peer, crm] = await Promise.all([startModel(), startSpeech(), startPeer(), startBackend()]);
  speech.saying = () => tone(100, SPEECH_RATE);
  const url = speech.config.ears.base_url;
  const server = await startServer({
    folder: join(root, 'examples/clinic'),
    args: ['--sip', '127.0.0.1:0'],
    env: {
      OPENAI_BASE_URL: model.config.base_url,
      STT_BASE_URL: url,
      TTS_BASE_URL: url,
      SIP_HOST: peer.host,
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
    saves({ doctor: 'лор', date: day(2) }, 'card', 'Наберите номер карты.'),
    (response, body, request) => saves({ card: Number(body.messages.at(-1).content) })(response, body, request),
  );
  const words = Buffer.concat([silence(600, 8000), spoken('Перенесите на послезавтра', 8000), silence(900, 8000)]);
  await leg.rtp.play(leg.rtp.packets(words));
  await until(() => speech.said.includes('Наберите номер карты.'));
  leg.rtp.press('4071#');
  await leg.next('BYE');
  const { conversation_id } = await server.ok('GET', `/v1/calls/${id}`);
  const { collectedFields } = await server.ok('GET', `/v1/conversations/${conversation_id}`);
  assert.deepEqual(collectedFields, { doctor: 'лор', date: day(2), card: 4071, phone: '+79161234567' });
  const { notes, ...lead } = JSON.parse((await until(() => crm.requests[0])).body);
  assert.deepEqual(lead, { title: `Запись: лор, ${day(2)}`, phone: '+79161234567', card: 4071 });
  assert.match(notes, /Перенесите лора/);
});

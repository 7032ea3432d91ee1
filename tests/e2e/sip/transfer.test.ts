import assert from 'node:assert/strict';
import { test } from 'node:test';
import { pitch, silence, spoken, tone } from '../support/audio.ts';
import { until } from '../support/wait.ts';
import type { Leg } from './peer.ts';
import { KEYS, NUMBER, said, startOffice } from './support.ts';

const office = await startOffice();
const { peer, model, speech, greeted, putAgent, putTrunk } = office;

const transferring = (options: object, more: object = {}) =>
  putAgent('reception', { builtins: { transfer_to_human: { to: '8 (495) 000-00-00', ...options } }, ...more });

async function referred() {
  const leg = await greeted();
  leg.rtp.press(KEYS.transfer);
  return { leg, refer: await leg.next('REFER') };
}

const notify = (leg: Leg, status: string) =>
  leg.request('NOTIFY', { Event: 'refer', 'Content-Type': 'message/sipfrag' }, `SIP/2.0 ${status}\r\n`);

/** Waits until the agent has been told of this failure, and has spoken again. */
async function backWithAgent(leg: Leg, reason: string) {
  await until(() => model.requests.at(-1).messages.at(-1).content.includes(`transfer failed (${reason})`));
  leg.rtp.received.length = 0;
  await until(() => leg.rtp.soundMs);
  model.script();
}

test('an address or a template in place of a number is refused when the agent is saved', async () => {
  for (const to of ['sip:201@pbx.example', '{{ call_parameters.desk }}', ''])
    await assert.rejects(transferring({ to }), /must be a number or an extension/);
});

test('REFER hands the call to the carrier, and we leave once the person has answered', async () => {
  await transferring({});
  const { leg, refer } = await referred();
  assert.equal(refer.get('Refer-To'), `<sip:+74950000000@${peer.host}>`);
  leg.reply(refer, 202);
  await notify(leg, '180 Ringing');
  assert.ok(!leg.has('BYE'));
  await notify(leg, '200 OK');
  await leg.next('BYE');
  assert.equal((await leg.result()).end_reason, 'transferred');
});

test('when the referred number is busy, the caller is back with the agent', async () => {
  const { leg, refer } = await referred();
  leg.reply(refer, 202);
  await notify(leg, '486 Busy Here');
  await backWithAgent(leg, 'busy');
  await leg.request('BYE');
  assert.equal((await leg.result()).end_reason, 'caller_hung_up');
});

test('when the carrier stops reporting without an outcome, the caller is back at once', async () => {
  const { leg, refer } = await referred();
  leg.reply(refer, 202);
  await leg.request('NOTIFY', { Event: 'refer', 'Subscription-State': 'terminated;reason=noresource' });
  await backWithAgent(leg, 'failed');
  await leg.request('BYE');
});

test('a hang-up means a transfer only once the REFER is accepted', async () => {
  for (const reason of ['caller_hung_up', 'transferred']) {
    const { leg, refer } = await referred();
    if (reason === 'transferred') leg.reply(refer, 202);
    await leg.request('BYE');
    assert.equal((await leg.result()).end_reason, reason);
  }
});

test('a carrier that refuses REFER gets a second leg, and sound passes both ways', async () => {
  const { leg, refer } = await referred();
  leg.reply(refer, 405);
  const person = await (await peer.nextCall()).answer();
  await person.rtp.play(person.rtp.packets(silence(200, 8000)));
  leg.rtp.received.length = 0;
  await Promise.all([
    leg.rtp.play(leg.rtp.packets(tone(600, 8000, 700))),
    person.rtp.play(person.rtp.packets(tone(600, 8000, 1000))),
  ]);
  await until(() => person.rtp.soundMs >= 200 && leg.rtp.soundMs >= 200);
  assert.ok(Math.abs(pitch(person.rtp.sound, 8000) - 700) < 100);
  assert.ok(Math.abs(pitch(leg.rtp.sound, 8000) - 1000) < 100);
  await person.request('BYE');
  await leg.next('BYE');
  assert.equal((await leg.result()).end_reason, 'transferred');
});

test('a second leg that rings out is cancelled, and the next try is a new call', async () => {
  await transferring({ mode: 'bridge', timeout: '1s' });
  const leg = await greeted();
  leg.rtp.press(KEYS.transfer);
  const first = await peer.nextCall();
  await first.next('CANCEL');
  await backWithAgent(leg, 'no_answer');
  await transferring({ mode: 'bridge' });
  leg.rtp.press(KEYS.transfer);
  const second = await peer.nextCall();
  assert.notEqual(second.opening.get('Call-ID'), first.opening.get('Call-ID'));
  await leg.request('BYE');
  await second.next('CANCEL');
});

test('a listener stays on a bridged call, and hears both sides', async () => {
  await putAgent('scribe', { mode: 'listener', greeting: undefined });
  await transferring({}, { handoffs: [{ to: 'scribe', when: 'a person talks' }] });
  const leg = await greeted();
  leg.rtp.press(KEYS.transfer);
  const person = await (await peer.nextCall()).answer();
  speech.script('This is the doctor', 'My knee hurts');
  for (const [side, text] of [
    [person, 'This is the doctor'],
    [leg, 'My knee hurts'],
  ] as const) {
    const heardBefore = speech.heard.length;
    await side.rtp.play(side.rtp.packets(Buffer.concat([silence(200, 8000), spoken(text, 8000), silence(900, 8000)])));
    await until(() => speech.heard.length > heardBefore);
  }
  await until(() => model.requests.at(-1).messages.at(-1).content === 'My knee hurts');
  await leg.request('BYE');
  await person.next('BYE');
  const result = await leg.result();
  assert.deepEqual([result.agent, said(result, 'operator')], ['scribe', ['This is the doctor']]);
});

test("a second leg counts towards the trunk's limit", async () => {
  await transferring({ mode: 'bridge' });
  await putTrunk({ max_calls: 1 });
  await until(async () => !(await office.stateOf()).calls);
  const leg = await greeted();
  leg.rtp.press(KEYS.transfer);
  await backWithAgent(leg, 'no_line');
  await leg.request('BYE');
});

test("a scenario answers a number, and its script's transfer stays within the allowed prefixes", async () => {
  const source = `theme: /
    state: Start
        q!: $regex</start>
        a: Hello.
    state: Dial
        q!: *
        script:
            $response.replies = [{type: "switch", phoneNumber: "+" + $request.query, continueCall: true}];
    state: Back
        event!: transfer
        a: Nobody is there.
`;
  await office.server.ok('PUT', '/v1/admin/files/menu%2Fchatbot.yaml', 'entryPoint: main.sc\n');
  await office.server.ok('PUT', '/v1/admin/files/menu%2Fsrc%2Fmain.sc', source);
  await office.server.ok('PUT', '/v1/admin/scenarios/menu', { path: 'menu/', voice: office.voice });
  await putTrunk({ numbers: { [NUMBER]: 'menu' } });
  const leg = await greeted();
  leg.rtp.press('442079460000#');
  await office.phrases(leg, 2);
  assert.match((await office.stateOf()).error, /transfer was refused.*not an ordinary number in RU/);
  assert.deepEqual([leg.has('REFER'), peer.ringing], [false, []]);
  leg.rtp.press('74950000001#');
  await until(() => leg.has('REFER') || peer.ringing.length);
  await leg.request('BYE');
});

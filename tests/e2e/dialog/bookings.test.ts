// Forms that work with a backend: choices, checks, reading back, changing, cancelling and what comes next.
import assert from 'node:assert/strict';
import { beforeEach, test } from 'node:test';
import { calls, says } from '../support/model.ts';
import { objectOf } from '../support/shop.ts';
import { until } from '../support/wait.ts';
import { saves, startStage, texts } from './support.ts';

const { model, backend, server, agent, faults, sent, reset } = await startStage();
const at = (path: string, more = {}) => ({
  description: path,
  method: 'POST',
  url: backend.url + path,
  parameters: { type: 'object' },
  ...more,
});
await server.ok('PUT', '/v1/admin/tools/clinic', {
  kind: 'http',
  functions: {
    slots: at('/slots', { parameters: objectOf({ date: { type: 'string' } }, ['date']) }),
    card: at('/card', { parameters: objectOf({ card: {} }, ['card']), success_if: 'result.known' }),
    move: at('/move'),
    drop: at('/drop'),
  },
});
const [monday, tuesday] = ['2031-01-06', '2031-01-07'];
const fields = [
  { name: 'date', type: 'date', required: true },
  { name: 'time', type: 'time', required: true, choices: { call: 'slots' } },
];
const form = {
  fields,
  submit: { call: 'book' },
  change: {
    call: 'move',
    with: { id: '{{ submit_result.id }}', to: '{{ fields.date }} {{ fields.time }}', from: '{{ previous.time }}' },
    closing: 'Moved from {{ previous.time }}.',
  },
  cancel: { call: 'drop', with: { id: '{{ submit_result.id }}' }, closing: 'Cancelled.' },
  closing: 'Booked for {{ fields.date | date("d MMMM") }}.',
};
await agent('booking', { form, builtins: { end_call: {} } });

const answer = ({ url, body }: { url: string; body: string }) => {
  const { date, card } = JSON.parse(body);
  if (url === '/slots') return { free: date === monday ? ['09:00:00', '11:00:00'] : [{ time: '15:00', room: 2 }] };
  return url === '/card' ? { known: card === 7, message: 'no such card' } : url === '/book' ? { id: 55 } : {};
};
beforeEach(() => {
  reset();
  backend.handler = answer;
});
const amends = (flag: string, answers = {}) => calls(['save_answers', { [flag]: true, answers }]);
async function book(name = 'booking') {
  const talk = await server.talkTo(name);
  model.script(saves({ date: monday, time: '11:00' }));
  return [talk, await talk.say('Monday at 11')] as const;
}

test('the model is given the free slots, and one that is not free is refused', async () => {
  const talk = await server.talkTo('booking');
  model.script(saves({ date: monday }, 'time', 'At 10, perhaps?'), says('At 9 or 11?'));
  assert.deepEqual(texts(await talk.say('Понедельник')), ['At 9 or 11?']);
  assert.deepEqual(model.results.at(-1).choices, { time: ['09:00', '11:00'] });
  assert.match(model.requests[0].messages[0].content, /end_call .* only if the user wants to leave/);
  model.script(saves({ time: '10:00' }), says('Taken.'), saves({ time: '9:00' }));
  await talk.say('10');
  assert.deepEqual([sent('/book'), (await talk.read()).collectedFields], [[], { date: monday }]);
  assert.deepEqual(texts(await talk.say('9')), ['Booked for 6 января.']);
  assert.deepEqual(sent('/book'), [{ date: monday, time: '09:00' }]);
});

test('a slot that is given before its day is checked once the day is known', async () => {
  const talk = await server.talkTo('booking');
  model.script(saves({ time: '11:00' }, 'date', 'Which day?'), saves({ date: tuesday }));
  await talk.say('At 11');
  await talk.say('Tuesday');
  const { refused, choices } = model.results.at(-1);
  assert.deepEqual([refused, choices], [{ time: 'is not among the choices' }, { time: [{ time: '15:00', room: 2 }] }]);
  assert.deepEqual([sent('/slots'), sent('/book')], [[{ date: tuesday }], []]);
});

test('an XML reply gives its choices, be they several, one or none', async () => {
  const slot = (time: string) => `<Slot><Time>${time}</Time><Room>2</Room></Slot>`;
  const choicesByReply: [string, unknown[] | RegExp][] = [
    ['<Slot>09:00:00</Slot><Slot>10:00:00</Slot>', ['09:00', '10:00']],
    ['<Slot>09:00:00</Slot>', ['09:00']],
    ['', []],
    [slot('09:00'), [{ Time: '09:00', Room: '2' }]],
    [slot('09:00') + slot('10:00'), ['09:00', '10:00'].map((Time) => ({ Time, Room: '2' }))],
    ['<Slot><Start>09:00</Start></Slot><Slot><Start>10:00</Start></Slot>', /choices\.value/],
    ['<Note>Under repair</Note>', /choices\.list/],
  ];
  for (const [slots, expected] of choicesByReply) {
    backend.handler = (_, response) =>
      response.setHeader('content-type', 'text/xml').end(`<Envelope><Body><Free>${slots}</Free></Body></Envelope>`);
    model.script(saves({ date: monday }));
    await (await server.talkTo('booking')).say('Monday');
    const { time } = model.results.at(-1).choices;
    if (expected instanceof RegExp) assert.match(time, expected);
    else assert.deepEqual(time, expected, slots);
  }
});

test('a slot that somebody else took first is not sent again, and fresh ones are offered', async () => {
  backend.handler = (request) =>
    request.url === '/book' ? { error: 'taken' } : sent('/book').length ? ['09:00'] : answer(request);
  const [talk] = await book();
  model.script(saves({}));
  await talk.say('What else is there?');
  assert.deepEqual([sent('/book').length, model.results.at(-1).choices], [1, { time: ['09:00'] }]);
});

test('a check refuses with the words of the backend, and so does its failure', async () => {
  await agent('cards', {
    form: { fields: [{ name: 'card', type: 'integer', required: true, check: { call: 'card' } }] },
  });
  const talk = await server.talkTo('cards');
  model.script(saves({ card: 8 }), says('Again?'), saves({ card: 7 }), says('Later.'), saves({ card: 7 }));
  await talk.say('8');
  assert.match(model.results.at(-1).refused.card, /no such card/);
  backend.handler = (_, response) => response.destroy();
  await talk.say('7');
  assert.match(model.results.at(-1).refused.card, /could not be checked/);
  backend.handler = answer;
  await talk.say('7');
  assert.equal((await talk.read()).form_status, 'complete');
});

test('an end in the middle of a check leaves no unchecked answer', async () => {
  const talk = await server.talkTo('booking');
  backend.handler = () => undefined;
  model.script(saves({ date: monday, time: '11:00' }));
  const saying = talk.attempt('Monday at 11');
  await until(() => sent('/slots').length);
  await server.ok('POST', `/v1/conversations/${talk.started.id}/end`, {});
  await saying;
  assert.deepEqual([(await talk.read()).collectedFields, sent('/book')], [{ date: monday }, []]);
});

test('a booking is moved and cancelled, and the record follows only what the backend accepted', async () => {
  await server.ok('PUT', '/v1/admin/hooks/moved', {
    on: 'form.changed',
    if: 'submit_result.id == 55',
    url: `${backend.url}/hook`,
  });
  const [talk] = await book();
  const record = async () => {
    const { collectedFields, form_status } = await talk.read();
    return [collectedFields, form_status];
  };
  model.script(saves({ date: tuesday }), amends('change', { date: tuesday }), says('At 15?'));
  await talk.say('Tuesday instead');
  assert.deepEqual(await record(), [{ date: monday, time: '11:00' }, 'complete']);
  model.script(saves({ time: '15:00' }));
  assert.deepEqual(texts(await talk.say('Yes')), ['Moved from 11:00.']);
  assert.deepEqual(sent('/move'), [{ id: 55, to: `${tuesday} 15:00`, from: '11:00' }]);
  assert.deepEqual((await until(() => sent('/hook')[0])).data.event.previous, { date: monday, time: '11:00' });

  backend.handler = (request) => (request.url === '/move' ? { error: 'too late' } : answer(request));
  model.script(amends('change', { date: monday, time: '09:00' }));
  await talk.say('Back to Monday');
  assert.match(model.requests.at(-1).messages[0].content, /was not made.*too late/);
  assert.deepEqual(await record(), [{ date: tuesday, time: '15:00' }, 'complete']);

  model.script(amends('cancel'), amends('cancel'));
  assert.deepEqual(texts(await talk.say('Cancel it')), ['Cancelled.']);
  await talk.say('Cancel it!');
  assert.deepEqual([sent('/drop'), sent('/book').length, (await record())[1]], [[{ id: 55 }], 1, 'cancelled']);
  model.script(saves({ date: tuesday, time: '15:00' }));
  await talk.say('Book it after all');
  const history = (await talk.read()).submissions.map(({ action = 'submit', status }: any) => `${action} ${status}`);
  assert.deepEqual(history, [
    'submit succeeded',
    'change succeeded',
    'change failed',
    'cancel succeeded',
    'submit succeeded',
  ]);
});

test('answers are read back, and a correction is read back again', async () => {
  await agent('careful', { form: { ...form, confirm: true } });
  const [talk, first] = await book('careful');
  assert.equal(first.approval.text, 'Please check: January 6, 2031. 11:00 AM. Is that right?');
  model.script(saves({ time: '09:00' }));
  assert.match((await talk.say('No, at 9')).approval.text, /9:00 AM/);
  assert.deepEqual(sent('/book'), []);
  await talk.say('yes');
  assert.deepEqual(sent('/book'), [{ date: monday, time: '09:00' }]);
});

test('a form hands off when it is done', async () => {
  await agent('payment', { prompt: 'Booking {{ submit_result.id }} by {{ channel }}.' });
  await agent('onward', { form: { ...form, handoff: 'payment' } });
  const [, done] = await book('onward');
  assert.deepEqual([texts(done), done.agent], [['Booked for 6 January.', 'OK'], 'payment']);
  assert.match(model.requests.at(-1).messages[0].content, /^Booking 55 by chat\./);
});

test('a form that cannot work is refused', async () => {
  const bad = { fields: [{ name: 'a', check: { call: 'pay' } }], confirm: true, handoff: 'nobody', end_call: true };
  const found = await faults('agents/bad', { model: 'main', form: bad });
  for (const fault of [/check\/call: it needs approval/, /confirm: needs a submit/, /handoff: .*nobody/, /only one of/])
    assert.match(found, fault);
});

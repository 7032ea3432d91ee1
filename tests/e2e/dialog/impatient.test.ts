// Users who write before they are answered, and people who are slow to come.
import assert from 'node:assert/strict';
import { beforeEach, test } from 'node:test';
import { newUser } from '../accounts/support.ts';
import type { Conversation, Headers } from '../support/client.ts';
import { calls, says, type Step } from '../support/model.ts';
import { gate, until } from '../support/wait.ts';
import { saves, startStage, texts } from './support.ts';

const { model, backend, server, agent, sent, reset } = await startStage();
beforeEach(reset);

const fields = [{ name: 'guests', type: 'integer', required: true }];
await agent('booking', { form: { fields, submit: { call: 'book' }, closing: 'Booked.', end_call: true } });
await agent('till', { tools: ['office'], builtins: { transfer_to_human: { say: 'One moment.' }, end_call: {} } });

/** Sends messages while a turn runs, and resolves once each is in the inbox. */
async function sendMeanwhile(talk: Conversation, messages: string[], headers?: Headers) {
  const replies = [];
  for (const text of messages) {
    const before = await requestsUnderWay();
    replies.push(talk.say(text, headers));
    await until(async () => (await requestsUnderWay()) > before);
  }
  return replies;
}

async function requestsUnderWay(): Promise<number> {
  return Number(/^beseda_http_requests_under_way\S* (\d+)/m.exec((await server.request('GET', '/metrics')).text)![1]);
}

/** The model's first step is held until the later messages wait. Gives every reply. */
async function burst(talk: Conversation, [first, ...later]: string[], step: Step, ...rest: Step[]) {
  const held = gate();
  model.script((...request) => held.opened.then(() => step(...request)), ...rest);
  const reply = talk.say(first!);
  await until(() => model.requests.length);
  const replies = await sendMeanwhile(talk, later);
  held.open();
  return Promise.all([reply, ...replies]);
}

test('messages that wait are answered together, once', async () => {
  const talk = await server.talkTo('till');
  const replies = await burst(talk, ['hi', 'where is my order', '1042'], says('Hello.'), says('On its way.'));
  assert.deepEqual(replies.map(texts), [['Hello.'], [], ['On its way.']]);
  assert.deepEqual([replies[1].superseded, model.requests.length], [true, 2]);
  assert.match(JSON.stringify(model.requests[1].messages.slice(-2)), /where is my order.*1042/);
});

test('a message is still answered if the one that it gave way to is only a repeat', async () => {
  const talk = await server.talkTo('till');
  const key = { 'idempotency-key': 'first' };
  const held = gate();
  model.script((...request) => held.opened.then(() => says('Hello.')(...request)), says('On its way.'));
  const replies = [talk.say('hi', key)];
  await until(() => model.requests.length);
  replies.push(...(await sendMeanwhile(talk, ['my order'])), ...(await sendMeanwhile(talk, ['hi'], key)));
  held.open();
  await Promise.all(replies);
  await until(async () => (await talk.read()).messages.at(-1).text === 'On its way.');
});

for (const text of ['thanks!', 'yes'])
  test(`"${text}", sent before the question appeared, leaves it waiting`, async () => {
    const talk = await server.talkTo('till');
    const [asked, early] = await burst(talk, ['Pay 5', text], calls(['pay', { sum: 5 }]));
    assert.deepEqual([early.approval, sent('/pay')], [asked.approval, []]);
    assert.equal((await talk.say('спасибо')).approval.id, asked.approval.id);
    await talk.say('Да, оплачивайте');
    assert.deepEqual(sent('/pay'), [{ sum: 5 }]);
  });

test('a write waits for the correction that is on its way', async () => {
  const talk = await server.talkTo('till');
  await burst(talk, ['Book 1042', 'sorry, 1043'], calls(['book', { id: 1042 }]), calls(['book', { id: 1043 }]));
  assert.deepEqual(sent('/book'), [{ id: 1043 }]);
});

for (const [text, step, said, booked] of [
  ['sorry, 4 guests', saves({ guests: 4 }), ['Booked.'], [{ guests: 4 }]],
  ['is there parking?', says('There is.'), ['There is.', 'Booked.'], [{ guests: 2 }]],
  ['no wait, never mind', says('All right.'), ['All right.'], []],
  ['we will stay at home', says('All right.'), ['All right.'], []],
] as const)
  test(`the submit waits for "${text}"`, async () => {
    const replies = await burst(await server.talkTo('booking'), ['Two', text], saves({ guests: 2 }), step);
    assert.deepEqual([replies.flatMap(texts), sent('/book')], [said, booked]);
  });

test('a message that comes during the submit is answered before the end', async () => {
  const talk = await server.talkTo('booking');
  const held = gate();
  backend.handler = () => held.opened.then(() => ({}));
  model.script(saves({ guests: 2 }), saves({ guests: 4 }), says('Too late to change.'));
  const first = talk.say('Two');
  await until(() => sent('/book').length);
  const late = await sendMeanwhile(talk, ['sorry, 4 guests']);
  held.open();
  const replies = await Promise.all([first, ...late]);
  assert.deepEqual(replies.map(texts), [['Booked.'], ['Too late to change.']]);
  assert.deepEqual([replies[1].end_reason, [(await talk.read()).collectedFields]], ['form_completed', sent('/book')]);
});

test('an end that was put off does not cut off the operator who has come meanwhile', async () => {
  const talk = await server.talkTo('booking');
  const key = { 'idempotency-key': 'hello' };
  await talk.say('Hello', key);
  const held = gate();
  backend.handler = () => held.opened.then(() => ({}));
  model.script(saves({ guests: 2 }));
  const first = talk.say('Two');
  await until(() => sent('/book').length);
  const repeat = await sendMeanwhile(talk, ['Hello'], key);
  held.open();
  await Promise.all([first, ...repeat]);
  await server.ok('POST', `${talk.path}/takeover`);
  const { status, operator } = await server.ok('POST', `${talk.path}/messages`, { role: 'operator', text: 'Two?' });
  assert.deepEqual([status, operator], ['active', 'active']);
});

const hangs: Step = () => new Promise(() => {});

test('a takeover does not wait for a model that hangs', async () => {
  const talk = await server.talkTo('till');
  model.script(hangs, hangs);
  const first = talk.say('Hello?');
  await until(() => model.requests.length);
  const later = await sendMeanwhile(talk, ['Anyone?']);
  assert.equal((await server.ok('POST', `${talk.path}/takeover`)).operator, 'active');
  await Promise.all([first, ...later]);
  assert.deepEqual([texts(await talk.read()), model.requests.length], [['Hello?', 'Anyone?'], 1]);
});

test('nor does an operator wait for a listener, which catches up afterwards', async () => {
  await agent('ear', { mode: 'listener', form: { fields } });
  await agent('front', { handoffs: [{ to: 'ear', when: 'a person' }] });
  const talk = await server.talkTo('front');
  await server.ok('POST', `${talk.path}/takeover`);
  model.script(hangs, saves({ guests: 3 }));
  const first = talk.say('Three of us');
  await until(() => model.requests.length);
  await server.ok('POST', `${talk.path}/messages`, { role: 'operator', text: 'Noted.' });
  await first;
  await until(async () => (await talk.read()).collectedFields.guests === 3);
});

test('the agent does not answer again what the operator has answered', async () => {
  await agent('clerk', { mode: 'listener', form: { fields, submit: { call: 'book' } } });
  await agent('porter', { handoffs: [{ to: 'clerk', when: 'a person' }] });
  const talk = await server.talkTo('porter');
  await server.ok('POST', `${talk.path}/takeover`);
  const held = gate();
  backend.handler = () => held.opened.then(() => ({}));
  model.script(saves({ guests: 3 }), says('For how many?'));
  const replies = [talk.say('Three of us')];
  await until(() => sent('/book').length);
  for (const [path, body] of [['messages', { role: 'operator', text: 'Done.' }], ['release']] as const) {
    const before = await requestsUnderWay();
    replies.push(server.ok('POST', `${talk.path}/${path}`, body));
    await until(async () => (await requestsUnderWay()) > before);
  }
  held.open();
  await Promise.all(replies);
  await talk.say('Bye');
  assert.deepEqual(texts(await talk.read()).slice(0, 3), ['Three of us', 'Done.', 'Bye']);
});

test('an agent does not end a chat that waits for a person, and answers what the person left', async () => {
  const talk = await server.talkTo('till');
  model.script(calls(['transfer_to_human']), calls(['end_call']), says('It has shipped.'));
  await talk.say('A person');
  const { status, operator } = await talk.say('I will wait');
  assert.deepEqual([status, operator], ['active', 'requested']);
  await server.ok('POST', `${talk.path}/takeover`);
  await talk.say('Where is my order?');
  await talk.say('Hello?');
  await server.ok('POST', `${talk.path}/release`);
  await until(async () => (await talk.read()).messages.at(-1).text === 'It has shipped.');
});

test('the chats of an operator who is deleted wait for a person again, and no guest learns a login', async () => {
  const [anna, boris] = [await newUser(server, 'operator', 'anna@example.com'), await newUser(server, 'operator')];
  const [hers, his] = [await server.talkTo('till'), await server.talkTo('till')];
  await anna.ok('POST', `${hers.path}/takeover`, { operator: anna.session.user.name });
  await anna.ok('POST', `${hers.path}/messages`, { role: 'operator', text: 'Hello.' });
  await boris.ok('POST', `${his.path}/takeover`);
  await server.ok('DELETE', `/v1/admin/users/${anna.session.user.id}`);
  assert.deepEqual([(await hers.read()).operator, (await his.read()).operator], ['requested', 'active']);
  assert.doesNotMatch(JSON.stringify([await hers.asGuest.read(), await hers.asGuest.events()]), /example\.com/);
});

test('a wait for a person outlasts the idle timeout, which is not counted in the length of other chats', async () => {
  const idle = await startStage({ idle_timeout: '1s' });
  await idle.agent('desk', { builtins: { transfer_to_human: { say: 'One moment.' } } });
  await idle.server.ok('PUT', '/v1/admin/hooks/late', { on: 'operator.overdue', url: `${idle.backend.url}/late` });
  const [waiting, answered] = [await idle.server.talkTo('desk'), await idle.server.talkTo('desk')];
  await idle.server.ok('POST', `${answered.path}/takeover`);
  await idle.server.ok('POST', `${answered.path}/messages`, { role: 'operator', text: 'Anything else?' });
  idle.model.script(calls(['transfer_to_human']));
  await waiting.say('Позовите человека');
  const [{ data }] = await until(() => idle.sent('/late').length && idle.sent('/late'));
  assert.match(data.messages.at(-1).text, /оператор пока не ответил/);

  const left = await idle.server.talkTo('desk');
  const ended = await until(async () => ((await left.read()).status === 'ended' ? left.read() : undefined));
  assert.ok(ended.duration_ms <= Date.parse(ended.updated_at) - Date.parse(ended.created_at) - 1000);
  const { conversations } = await idle.server.ok('GET', '/v1/conversations?operator=requested');
  assert.deepEqual([conversations.length, Boolean(conversations[0].overdue_since)], [1, true]);
  assert.deepEqual([texts(await answered.read()), idle.sent('/late').length], [['Anything else?'], 1]);

  await idle.server.ok('POST', `${waiting.path}/takeover`);
  await idle.server.ok('POST', `${waiting.path}/messages`, { role: 'operator', text: 'Я здесь.' });
  assert.equal((await waiting.asGuest.read()).messages.at(-1).text, 'Я здесь.');
  await idle.server.ok('POST', `${waiting.path}/release`);
  await until(async () => (await waiting.read()).end_reason === 'idle_timeout');
});

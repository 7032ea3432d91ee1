import assert from 'node:assert/strict';
import { test } from 'node:test';
import { calls, endStream, says, sendDelta } from './support/model.ts';
import { startShop } from './support/shop.ts';
import { gate, until } from './support/wait.ts';

const { model, backend, server } = await startShop({
  agent: {
    greeting: 'Hello, {{ call_parameters.name | default("friend") }}!',
    prompt: 'Help {{ call_parameters.name }}.',
  },
  settings: { timezone: 'Asia/Vladivostok' },
});

test('an agent answers with live data, and names the function that it called', async () => {
  const talk = await server.talkTo('shop');
  assert.deepEqual(talk.started.messages, [{ agent: 'shop', text: 'Hello, friend!' }]);
  model.script(calls(['get_order', { id: '1042' }]), says('Он ', 'в пути.'));

  assert.deepEqual(await talk.say('Где заказ 1042?'), {
    messages: [{ agent: 'shop', text: 'Он в пути.' }],
    actions: ['get_order'],
    agent: 'shop',
    status: 'active',
  });
  assert.equal(backend.requests.at(-1)!.url, '/orders/1042');
  assert.deepEqual(model.results, [{ status: 'shipped' }]);
  const { messages, form_status, collectedFields } = await talk.read();
  assert.deepEqual(messages, [
    { role: 'assistant', agent: 'shop', text: 'Hello, friend!' },
    { role: 'user', agent: 'shop', text: 'Где заказ 1042?' },
    { role: 'assistant', agent: 'shop', text: 'Он в пути.' },
  ]);
  assert.deepEqual([form_status, collectedFields], ['none', {}]);
});

test('a stream gives events in order, and text before the model has finished', async () => {
  const talk = await server.talkTo('shop');
  const rest = gate();
  model.script(calls(['get_order', { id: '1' }]), async (response) => {
    sendDelta(response, { content: 'It is ' });
    await rest.opened;
    sendDelta(response, { content: 'here.' });
    endStream(response);
  });
  const stream = await talk.stream('Where?');
  await stream.readUntil('text.delta');
  assert.equal(stream.text, 'It is ');
  rest.open();
  const events = (await stream.readUntil()).filter(({ event }) => event !== 'model.finished');
  assert.deepEqual(
    events.map(({ event }) => event),
    ['tool.started', 'tool.finished', 'text.delta', 'text.delta', 'message', 'turn.done'],
  );
  assert.deepEqual(events.at(-1)!.data.messages, [{ agent: 'shop', text: 'It is here.' }]);
});

test('a model that is quicker than the disk still gives its text as deltas before its message', async () => {
  for (let round = 0; round < 10; round++) {
    model.script(says('a', 'b', 'c'));
    const stream = await (await server.talkTo('shop')).stream('Hi');
    await stream.readUntil('message');
    assert.equal(stream.text, 'abc');
    await stream.readUntil();
  }
});

test('disconnecting cancels nothing, and the stream resumes from Last-Event-ID', async () => {
  const talk = await server.talkTo('shop');
  const rest = gate();
  model.script(calls(['get_order', { id: '1' }]), async (response) => {
    sendDelta(response, { content: 'One ' });
    await rest.opened;
    sendDelta(response, { content: 'two.' });
    endStream(response);
  });
  const first = await talk.stream('Where?');
  const seen = (await first.readUntil('text.delta')).find(({ event }) => event === 'tool.started')!;
  await first.close();

  const resumed = await talk.follow({ 'last-event-id': seen.id! });
  await resumed.readUntil('text.partial');
  rest.open();
  const events = (await resumed.readUntil('turn.done')).filter(({ event }) => event !== 'model.finished');
  assert.deepEqual(
    events.map(({ event, data }) => [event, data.text]),
    [
      ['tool.finished', undefined],
      ['text.partial', 'One '],
      ['text.delta', 'two.'],
      ['message', 'One two.'],
      ['turn.done', undefined],
    ],
  );
  await server.ok('POST', `${talk.path}/end`);
  assert.equal((await resumed.readUntil()).at(-1)!.event, 'conversation.ended');
});

test('followers that join at any moment get each event once, in order', async () => {
  const talk = await server.talkTo('shop');
  model.script();
  const streams = [];
  for (let round = 0; round < 15; round++) streams.push((await Promise.all([talk.follow(), talk.say(`m${round}`)]))[0]);
  await server.ok('POST', `${talk.path}/end`);
  const logged = (await talk.events()).map(({ seq }) => String(seq));
  for (const stream of streams)
    assert.deepEqual(
      (await stream.readUntil()).flatMap(({ id }) => id ?? []),
      logged,
    );
});

test('the prompt and the tools are the same bytes in every turn, with the date in the project zone', async () => {
  const talk = await server.talkTo('shop', { call_parameters: { name: '{{ customer_id }} "Анна"' } });
  model.script();
  await talk.say('one');
  await talk.say('two');
  const [first, second] = model.requests;
  assert.equal(JSON.stringify([first.tools, first.messages[0]]), JSON.stringify([second.tools, second.messages[0]]));
  const today = new Date().toLocaleDateString('en-CA', { timeZone: 'Asia/Vladivostok' });
  assert.match(
    first.messages[0].content,
    new RegExp(`^Help {{ customer_id }} "Анна"\\.\n\nToday is \\w+day, ${today} `),
  );
});

test('imported history reaches the model, and replaces the greeting', async () => {
  const history = [
    { role: 'user', text: 'Earlier question' },
    { role: 'assistant', text: 'Earlier answer' },
  ];
  const talk = await server.talkTo('shop', { history });
  assert.deepEqual(talk.started.messages, []);
  model.script();
  await talk.say('Next');
  assert.deepEqual(
    model.requests[0].messages.slice(1).map(({ content }: any) => content),
    ['Earlier question', 'Earlier answer', 'Next'],
  );
});

test('a repeated Idempotency-Key gets the first answer, also while the first is running', async () => {
  const talk = await server.talkTo('shop');
  model.script(calls(['book']), says('Booked.'));
  backend.requests.length = 0;
  const key = { 'idempotency-key': 'k1' };
  const [first, second] = await Promise.all([talk.say('Book', key), talk.say('Book', key)]);
  assert.deepEqual(second, first);
  assert.deepEqual((await (await talk.stream('Book', key)).readUntil()).at(-1)!.data, first);
  assert.deepEqual([backend.requests.length, model.requests.length], [1, 2]);
  assert.equal((await talk.attempt('Something else', key)).status, 409);
});

test('messages wait in a bounded inbox, and are answered together', async () => {
  const talk = await server.talkTo('shop');
  const release = gate();
  model.script(async (...request) => release.opened.then(() => says('First')(...request)));
  const first = talk.say('first');
  await until(() => model.requests.length);
  const statuses: number[] = [];
  const waiting = Array.from({ length: 20 }, (_, n) =>
    talk.attempt(`m${n}`).then(({ status }) => statuses.push(status)),
  );
  await until(() => statuses.length === 4);
  assert.deepEqual([statuses, model.requests.length], [[429, 429, 429, 429], 1]);
  release.open();
  await Promise.all([first, ...waiting]);
  const roles = (await talk.read()).messages.map(({ role }: any) => role[0]).join('');
  assert.deepEqual([roles, model.requests.length], [`aua${'u'.repeat(16)}a`, 2]);
});

test('an ended conversation takes no messages, and an erased one is gone', async () => {
  const talk = await server.talkTo('shop');
  assert.equal((await server.ok('POST', `${talk.path}/end`, { reason: 'solved' })).status, 'ended');
  await server.ok('POST', `${talk.path}/end`);
  assert.equal((await talk.read()).end_reason, 'solved');
  assert.equal((await talk.attempt('Hi')).body.error.code, 'conversation_ended');
  assert.equal((await server.request('DELETE', talk.path)).status, 204);
  for (const path of [talk.path, `${talk.path}/events`, `${talk.path}/events?stream=true`])
    assert.equal((await server.request('GET', path)).status, 404);
  assert.equal((await talk.attempt('Hi')).status, 404);
});

test('identify opens the personal functions, and cannot change the customer', async () => {
  const talk = await server.talkTo('shop');
  model.script();
  await talk.say('Hi');
  assert.ok(!model.offered.includes('my_orders'));
  await server.ok('POST', `${talk.path}/identify`, { customer_id: 42 });
  model.script(calls(['my_orders', { customer: '7' }]));
  await talk.say('My orders?');
  assert.equal(backend.requests.at(-1)!.url, '/orders?customer=42');
  assert.equal((await server.request('POST', `${talk.path}/identify`, { customer_id: '7' })).status, 409);
});

test('conversations are listed newest first, by filter and by page', async () => {
  const ids = [];
  for (let n = 0; n < 3; n++) ids.unshift((await server.talkTo('shop', { customer_id: 'lister' })).started.id);
  await server.ok('POST', `/v1/conversations/${ids[1]}/end`);
  const list = async (query: string) => {
    const page = await server.ok('GET', `/v1/conversations?customer_id=lister&${query}`);
    return [page.conversations.map(({ id }: any) => id), page.next];
  };
  assert.deepEqual(await list('limit=2'), [ids.slice(0, 2), ids[1]]);
  assert.deepEqual(await list(`limit=2&before=${ids[1]}`), [[ids[2]], undefined]);
  assert.deepEqual(await list('status=ended'), [[ids[1]], undefined]);
  assert.deepEqual(await list('agent=other'), [[], undefined]);
});

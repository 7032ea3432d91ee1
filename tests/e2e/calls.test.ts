// How a turn runs the model's calls.
import assert from 'node:assert/strict';
import { beforeEach, test } from 'node:test';
import { calls, says, sendDelta } from './support/model.ts';
import { startShop } from './support/shop.ts';
import { gate, sleep, until } from './support/wait.ts';

const { model, backend, server, project } = await startShop({ agent: { max_steps: 4 } });

beforeEach(() => {
  backend.requests.length = 0;
  backend.handler = () => ({ done: true });
});

const codes = () => model.results.map((result) => result.error?.code);

test('reads run side by side, and their results keep the order of the calls', async () => {
  backend.handler = async ({ url }) => {
    await until(() => backend.requests.length === 3);
    await sleep(url.endsWith('1') ? 50 : 0);
    return { url };
  };
  model.script(calls(['get_order', { id: '1' }], ['get_order', { id: '2' }], ['get_order', { id: '3' }]));
  await (await server.talkTo('shop')).say('All three');
  assert.deepEqual(model.results, [{ url: '/orders/1' }, { url: '/orders/2' }, { url: '/orders/3' }]);
});

test('writes run one at a time, each after its intent is stored', async () => {
  const talk = await server.talkTo('shop');
  const seen: unknown[] = [];
  backend.handler = async ({ body }) => {
    const intents = (await talk.events('tool.started')).length;
    await sleep(30);
    seen.push([body, intents, backend.requests.length]);
    return {};
  };
  model.script(calls(['book', { n: 1 }], ['book', { n: 2 }]));
  await talk.say('Book twice');
  assert.deepEqual(seen, [
    ['{"n":1}', 1, 1],
    ['{"n":2}', 2, 2],
  ]);
});

test('a failed call tells the model what went wrong, and it corrects itself', async () => {
  backend.handler = ({ url }, response) => (url === '/orders/9' ? response.writeHead(404).end('no such order') : {});
  model.script(
    calls(['get_order', { id: 9 }], ['get_ordr', {}], ['get_order', { id: '9' }], ['get_order', '{"id":"1","id":"2"}']),
    calls(['get_order', { id: '8' }]),
  );
  const answer = await (await server.talkTo('shop')).say('Order?');
  const messages = model.results.map((result) => result.error?.message);
  assert.match(messages[0], /\/id: must be a string, not a number/);
  assert.match(messages[1], /did you mean get_order\?/);
  assert.equal(messages[2], 'HTTP 404: no such order');
  assert.match(messages[3], /given twice/);
  assert.deepEqual([model.results[4], answer.actions], [{}, ['get_order', 'get_order']]);
});

test('a function that is hidden, or of a tool that the agent does not list, cannot be called', async () => {
  await server.ok('PUT', '/v1/admin/tools/other', { kind: 'http', functions: { other: { url: backend.url } } });
  model.script(calls(['other'], ['my_orders']));
  await (await server.talkTo('shop')).say('Try');
  assert.deepEqual(model.offered, ['get_order', 'book', 'cancel']);
  assert.deepEqual([codes(), backend.requests], [['unknown_function', 'unknown_function'], []]);
});

test('the last step forbids calls; a model that still calls ends the turn, and the talk goes on', async () => {
  const talk = await server.talkTo('shop');
  model.script(...Array.from({ length: 4 }, () => calls(['get_order', { id: '1' }])));
  const { status, body } = await talk.attempt('Loop');
  assert.deepEqual([status, body.error.code, backend.requests.length], [502, 'step_limit', 3]);
  assert.deepEqual(
    model.requests.map(({ tool_choice }) => tool_choice),
    [undefined, undefined, undefined, 'none'],
  );
  assert.equal((await talk.say('And now?')).messages[0].text, 'OK');
});

test('a write whose reply is lost has an unknown outcome, and is sent once even if the model insists', async () => {
  backend.handler = ({ method }, response) => (method === 'GET' ? {} : void response.destroy());
  // The read leaves a connection to reuse, which is where libcurl would send again by itself.
  model.script(calls(['get_order', { id: '1' }]), calls(['book', { n: 1 }]), calls(['book', { n: 1 }]));
  await (await server.talkTo('shop')).say('Book');
  assert.deepEqual(codes(), [undefined, 'outcome_unknown', 'conflict']);
  assert.equal(backend.requests.filter(({ method }) => method === 'POST').length, 1);
});

test('ending cancels a read and a waiting write, and lets a started write finish', async () => {
  const talk = await server.talkTo('shop');
  const booked = gate();
  backend.handler = ({ method }) => (method === 'POST' ? booked.opened.then(() => ({ booking: 7 })) : undefined);
  model.script(calls(['book', { n: 1 }], ['get_order', { id: '1' }], ['book', { n: 2 }]));
  const turn = talk.say('Book');
  await until(() => backend.requests.length === 2);
  const endings = [server.ok('POST', `${talk.path}/end`), server.ok('POST', `${talk.path}/end`)];
  await until(async () => (await talk.events('tool.finished')).length);
  booked.open();
  assert.equal((await turn).status, 'ended');
  await Promise.all(endings);
  assert.deepEqual(
    (await talk.events('tool.finished')).map(({ name, result, error }) => [name, result ?? error.code]),
    [
      ['get_order', 'cancelled'],
      ['book', { booking: 7 }],
      ['book', 'cancelled'],
    ],
  );
  assert.deepEqual([backend.requests.length, model.requests.length], [2, 1]);
});

test('a booking that succeeded stays in the log when the user interrupts the answer', async () => {
  const talk = await server.talkTo('shop');
  let modelWasCancelled = false;
  model.script(calls(['book']), (response) => {
    response.on('close', () => (modelWasCancelled = true));
    sendDelta(response, { content: 'It is boo' });
  });
  const stream = await talk.stream('Book');
  await stream.readUntil('text.delta');
  await server.ok('POST', `${talk.path}/end`);
  assert.deepEqual((await stream.readUntil()).at(-1)!.data.messages, [
    { agent: 'shop', text: 'It is boo', interrupted: true },
  ]);
  await until(() => modelWasCancelled);
  assert.deepEqual([(await talk.events('tool.finished'))[0].ok, backend.requests.length], [true, 1]);
});

test('a turn keeps the snapshot that it began with, and the next one gets the edit', async () => {
  await server.ok('PUT', '/v1/admin/agents/edited', project.agents.shop);
  const talk = await server.talkTo('edited');
  backend.handler = async () => server.ok('PUT', '/v1/admin/agents/edited', { model: 'main', prompt: 'New prompt.' });
  model.script(calls(['get_order', { id: '1' }]), says('Done'), says('Again'));
  await talk.say('One');
  await talk.say('Two');
  assert.deepEqual(
    model.requests.map(({ messages, tools }) => [messages[0].content.split('\n')[0], tools?.length]),
    [
      ['You help.', 3],
      ['You help.', 3],
      ['New prompt.', undefined],
    ],
  );
});

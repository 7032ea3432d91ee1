// `beseda test` on YAML tests.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, test } from 'node:test';
import { parse, stringify } from 'yaml';
import { beseda, root, writeProject } from './support/cli.ts';
import { calls, says } from './support/model.ts';
import { startShop } from './support/shop.ts';

const shop = await startShop({
  agent: { handoffs: [{ to: 'booking', when: 'they want a table' }] },
  agents: {
    booking: {
      model: 'main',
      form: { fields: [{ name: 'guests', type: 'integer', question: 'How many', required: true }], closing: 'Booked.' },
    },
  },
});
const { model, backend, server, project } = shop;
beforeEach(() => void (backend.requests.length = 0));

const withTests = (file: object | string) =>
  writeProject(project, { 'tests/a.yaml': typeof file === 'string' ? file : stringify({ agent: 'shop', ...file }) });
const run = (folder: string, ...options: string[]) => beseda(['test', folder, ...options]);
const one = (more: object, ...steps: object[]) => withTests({ tests: [{ name: 'it', ...more, steps }] });

test("the manual's example passes, with its judge and its simulated user, and sends nothing", async () => {
  const file = /file=tests\/orders.yaml\n(.*?)```/s.exec(readFileSync(join(root, 'docs/testing.md'), 'utf8'))![1]!;
  model.script(
    ...[calls(['get_order', { id: '1042' }]), says('In Kazan.')],
    ...[calls(['cancel', { id: '1043' }]), says('Cancelled.'), says('**Yes**, it does.')],
    ...[
      says('Where is my order?'),
      says('Which number?'),
      says('1042'),
      calls(['get_order', { id: '1042' }]),
      says('In Kazan.'),
      says('DONE'),
    ],
  );
  assert.deepEqual(await run(withTests(file)), { status: 0, stdout: '3 passed, 0 failed\n', stderr: '' });
  assert.match(model.requests[1].messages.at(-1).content, /Kazan/);
  assert.match(model.requests.at(-1).messages[1].content, /Customer: 1042\nAssistant: In Kazan.\n/);
  assert.deepEqual(backend.requests, []);
});

test('each expectation can fail, with its line, the difference and the transcript', async () => {
  const step = {
    user: 'Where?',
    calls: { get_order: { id: '2' } },
    not_calls: ['get_order'],
    handoff: 'booking',
    fields: { guests: 2 },
    status: 'ended',
    approval: '.*',
    says: ['ПУТИ', 'Moscow'],
    not_says: 'он\\b',
  };
  model.script(calls(['get_order', { id: '1' }]), says('Он в пути <b>'));
  const folder = one({}, step);
  const { status, stdout } = await run(folder, '--junit', join(folder, 'out.xml'));
  assert.equal(status, 1);
  assert.match(stdout, /a.yaml:6: failed: it: expected get_order {"id":"2"}\n {2}but got {2}get_order {"id":"1"}/);
  assert.deepEqual(stdout.match(/(?<=expected ).*/g)!.slice(1), [
    'no call of get_order',
    'a handoff to booking',
    '{"guests":2}',
    'ended',
    'text with /.*/',
    'text with /Moscow/',
    'text without /он\\b/',
  ]);
  assert.match(
    stdout,
    /user: Where\?\n.*\[get_order {"id":"1"}\]: {"status":"shipped"}\n.*shop: Он в пути <b>\n\n0 passed, 1 failed\n$/,
  );
  assert.match(readFileSync(join(folder, 'out.xml'), 'utf8'), /tests="1" failures="1".*<failure>.*&#60;b&#62;/s);

  model.script(says('Hi'), says('No, yesterday it was rude.'));
  assert.match((await run(one({}, { user: 'Hi', judge: 'It is polite.' }))).stdout, /but the judge said: No/);
});

test('writes are mocked unless named as real, and a function can be made to fail', async () => {
  for (const [options, result, sent] of [
    [{}, { ok: true }, 0],
    [{ real: ['book'] }, { status: 'shipped' }, 1],
    [{ failures: { book: 'full' } }, { error: { code: 'tool_failed', message: 'full' } }, 1],
  ] as const) {
    model.script(calls(['book']));
    assert.equal((await run(one(options, { user: 'Book', calls: { book: null } }))).status, 0);
    assert.deepEqual([model.results, backend.requests.length], [[result], sent]);
  }
});

test('--repeat reports a pass rate, which pass_rate may accept', async () => {
  for (const [pass_rate, status] of [
    [1, 1],
    [0.75, 0],
  ] as const) {
    model.script(says('good'), says('bad'), says('good'), says('good'));
    const result = await run(one({ pass_rate }, { user: 'Hi', says: 'good' }), '--repeat', '4');
    assert.match(result.stdout, /passed 3 of 4 runs/);
    assert.equal(result.status, status);
  }
});

test('a recording replays with no model and no backend, until the prompt changes', async () => {
  const folder = one({}, { user: 'Where?', calls: { get_order: { id: '1' } }, says: 'shipped', judge: 'It answers.' });
  assert.match((await run(folder, '--replay')).stdout, /this test has no recording/);
  model.script(calls(['get_order', { id: '1' }]), says('It is shipped.'), says('YES'));
  assert.equal((await run(folder, '--record')).status, 0);
  model.script();
  assert.equal((await run(folder, '--replay', '--repeat', '2')).status, 0);
  assert.deepEqual([model.requests.length, backend.requests.length], [0, 1]);
  writeProject(
    { ...project, agents: { ...project.agents, shop: { ...project.agents.shop, prompt: 'Be rude.' } } },
    {},
    folder,
  );
  assert.match((await run(folder, '--replay')).stdout, /have changed since the recording/);
});

test("a replay fails when a mock or a number in the user's line has changed, or a result is missing", async () => {
  const file = (status: string, user: string, folder?: string) => {
    const tests = [{ name: 'it', mocks: { get_order: { status } }, steps: [{ user, says: 'shipped' }] }];
    return writeProject(project, { 'tests/a.yaml': stringify({ agent: 'shop', tests }) }, folder);
  };
  const folder = file('shipped', 'Where is 1?');
  model.script(calls(['get_order', { id: '1' }]), says('It is shipped.'));
  await run(folder, '--record');
  assert.equal((await run(folder, '--replay')).status, 0);
  assert.match((await run(file('lost', 'Where is 1?', folder), '--replay')).stdout, /result of get_order differs/);
  assert.match((await run(file('shipped', 'Where is 2?', folder), '--replay')).stdout, /have changed since/);
  const path = join(file('shipped', 'Where is 1?', folder), 'tests/a.recording.json');
  writeFileSync(path, JSON.stringify({ it: { ...JSON.parse(readFileSync(path, 'utf8')).it, results: [] } }));
  assert.match((await run(folder, '--replay')).stdout, /no result of get_order/);
});

test('nothing passes for want of anything to check', async () => {
  assert.equal((await run(one({}, { user: 'Hi' }), '--only', 'misspelt')).status, 1);
  model.script(says('DONE'));
  assert.match((await run(one({}, { goal: 'Cancel it', not_calls: ['cancel'] }))).stdout, /user said nothing/);
  model.script(calls(['cancel', { id: '7' }]));
  assert.match((await run(one({}, { user: 'Cancel it', not_says: 'order 7' }))).stdout, /expected text without/);
});

test("a tool that needs the user's token is offered with BESEDA_USER_TOKEN", async () => {
  const tools = { orders: { ...project.tools.orders, auth: { type: 'passthrough' } } };
  const folder = writeProject({ ...project, tools }, {}, one({}, { user: 'Where?', calls: { get_order: null } }));
  model.script(calls(['get_order', { id: '1' }]));
  assert.equal((await beseda(['test', folder], { env: { BESEDA_USER_TOKEN: 'of-anna' } })).status, 0);
  assert.equal(backend.requests[0]!.headers.authorization, 'Bearer of-anna');
});

test('a faulty file gets every fault with its line, and runs nothing', async () => {
  model.script();
  const { status, stdout } = await run(
    withTests('agent: shop\ntests:\n  - name: a\n    steps:\n      - not_calls: [cancl]\n        says: "("\n'),
  );
  assert.deepEqual([status, model.requests], [1, []]);
  assert.match(
    stdout,
    /:5: .*did you mean "cancel".*:5: .*either "user" or "goal".*:6: .*not a valid regular expression/s,
  );
  assert.match((await run(one({}, { user: 'Hi', say: 'x' }))).stdout, /:6: .*did you mean "says"/);
});

test('a stored conversation becomes a test that passes for the same behaviour, and fails for another', async () => {
  const behaviour = (guests: number) => [
    ...[calls(['my_orders']), says('One.')],
    ...[calls(['cancel', { id: '7' }]), says('Done.')],
    ...[calls(['transfer_to_booking']), calls(['save_answers', { answers: { guests } }])],
  ];
  model.script(...behaviour(4));
  const talk = await server.talkTo('shop', { customer_id: '007' });
  await talk.say('My orders?');
  await server.ok('POST', `${talk.path}/approvals/${(await talk.say('Cancel it')).approval.id}`, { approve: true });
  await talk.say('A table for four');
  const folder = withTests('');
  writeFileSync(join(folder, 'tests/a.yaml'), (await server.request('GET', `${talk.path}/test`)).text);
  backend.requests.length = 0;
  model.script(...behaviour(4));
  assert.deepEqual([(await run(folder)).stdout, backend.requests], ['1 passed, 0 failed\n', []]);
  model.script(...behaviour(5));
  assert.match((await run(folder)).stdout, /expected {"guests":4}/);
});

test('a conversation whose call failed becomes a test that has the failure and the calls', async (t) => {
  const { handler } = backend;
  t.after(() => (backend.handler = handler));
  const lookUp = [calls(['get_order', { id: '7' }]), says('Let me see.')];
  const behaviour = [...lookUp, ...lookUp, calls(['cancel', { id: '7' }]), says('It stays.')];
  model.script(...behaviour);
  const talk = await server.talkTo('shop');
  backend.handler = (_, response) => response.writeHead(403).end('no access');
  await talk.say('Where is order 7?');
  backend.handler = handler;
  await talk.say('Try again');
  await server.ok('POST', `${talk.path}/approvals/${(await talk.say('Cancel it')).approval.id}`, { approve: false });

  const { text } = await server.request('GET', `${talk.path}/test`);
  const [{ failures, steps }] = parse(text).tests;
  assert.match(failures.get_order, /403.*no access/);
  assert.deepEqual(steps, [
    { user: 'Where is order 7?', calls: { get_order: { id: '7' } } },
    { user: 'Try again', calls: { get_order: { id: '7' } }, mocks: { get_order: { status: 'shipped' } } },
    { user: 'Cancel it', approval: 'Cancel order 7\\?' },
    { user: 'no' },
  ]);
  const folder = withTests(text);
  model.script(...behaviour);
  assert.equal((await run(folder)).stdout, '1 passed, 0 failed\n');
  assert.match(JSON.stringify(model.results[0]), /403.*no access/);
  assert.deepEqual(model.results[1], { status: 'shipped' });
  model.script(says('No idea.'));
  assert.match((await run(folder)).stdout, /expected get_order {"id":"7"}/);
});

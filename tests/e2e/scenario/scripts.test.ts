// What a scenario's scripts can reach, and what they cannot.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { figure } from '../ops/support.ts';
import { startBackend } from '../support/backend.ts';
import { fails, says, startModel } from '../support/model.ts';
import { startServer } from '../support/server.ts';
import { gate, until } from '../support/wait.ts';
import { bot, texts } from './support.ts';

const model = await startModel();
const backend = await startBackend();
const secret = 'a-secret-of-the-scenario';
const nlu = { intents: ['/Hours', '/Refund'].map((path) => ({ path, phrases: [{ text: `about ${path}` }] })) };
const files = bot(
  'bot',
  `
    state: Count
        q!: count
        script: $session.n = ($session.n || 0) + 1; $client.n = ($client.n || 0) + 1
        a: {{ $session.n }} {{ $client.n }}
    state: Fetch
        q!: fetch
        script:
            var reply = $http.post($env.get('url'), {body: {a: 1}, headers: {'X-Key': $secrets.get('key')}});
            log(reply);
            $reactions.answer(reply.isOk ? reply.data.Answer.text : reply.error);
    state: Call
        q!: call $oneWord
        script: $temp.outcome = $tools.call($parseTree._oneWord, {})
        a: {{ $temp.outcome.ok ? $temp.outcome.result.url : $temp.outcome.error.message }}
    state: Approved
        event!: approved
        a: approved {{ $request.data.result.url }}
    state: Remind
        q!: remind
        timeout: /Reminder || interval = "2 seconds"
    state: Reminder
        a: reminder
    state: Loop
        q!: loop
        script: $http.get($env.get('url')); for (;;);
    state: Slow
        q!: slow
        script: var text = 'x'.repeat(1e7); for (;;) text.toUpperCase();
    state: Sparse
        q!: sparse
        script: $session.n = 100; Array.prototype.indexOf.call({length: 2 ** 53 - 1}, 1);
    state: Poll
        q!: poll
        script: $http.get($env.get('url'))
        a: too late
    state: Headers
        q!: headers
        script: $temp.headers = $http.get($env.get('url')).response.responseHeaders
        a: {{ $temp.headers['x-total-count'] }} {{ $temp.headers['set-cookie'] }}
    state: Caller
        q!: caller
        a: caller {{ $dialer.getSipHeaders() }}
    state: Pass
        q!: pass
        script:
            $tools.call('sign_in', {key: $secrets.get('key')});
            $agentPlatform.switchTo('smart', {key: $secrets.get('key')});
    state: Dice
        q!: dice
        a: {{ Math.random() }}
    state: Bye
        q!: bye
        script: $dialer.hangUp()
    state: Refund
        intent!: /Refund
        a: refund
    state: Lost
        event!: noMatch
        a: lost`,
  { 'nlu.json': JSON.stringify(nlu) },
);
const functions = {
  read: { method: 'GET', url: `${backend.url}/read` },
  sign_in: {
    method: 'POST',
    url: backend.url,
    parameters: { type: 'object', properties: { key: { type: 'string' } } },
  },
  erase: { method: 'DELETE', url: `${backend.url}/erase`, confirm: 'Erase?' },
};
const scenario = { path: 'bot', env: { url: backend.url }, secrets: { key: secret } };
const server = await startServer({
  files,
  project: {
    settings: { allowed_networks: ['127.0.0.1'] },
    models: { main: { ...model.config, max_retries: 0 } },
    tools: { api: { kind: 'http', functions } },
    scenarios: { bot: { ...scenario, tools: ['api'], visibility: 'public' }, smart: { ...scenario, model: 'main' } },
  },
});

async function reply(text: string, fields = {}, name = 'bot'): Promise<string> {
  return texts(await (await server.talkTo(name, fields)).say(text)).join();
}

test('$session belongs to a conversation, and $client to a customer', async () => {
  const chat = await server.talkTo('bot', { customer_id: 'anna' });
  await chat.say('count');
  assert.deepEqual(texts(await chat.say('count')), ['2 2']);
  assert.equal(await reply('count', { customer_id: 'anna' }), '1 3');
  assert.equal(await reply('count', { customer_id: 'boris' }), '1 1');
  assert.equal(await reply('count'), '1 1');
  assert.notEqual(await reply('dice'), await reply('dice'));
});

test('$http sends, reads XML in its charset, and a secret that comes back is hidden', async () => {
  backend.handler = (request, response) => {
    const parts = ['<Answer><text>', Buffer.of(0xe4, 0xe0), ` ${request.headers['x-key']}</text></Answer>`];
    response.setHeader('content-type', 'text/xml; charset=windows-1251');
    response.end(Buffer.concat(parts.map((part) => Buffer.from(part))));
  };
  const chat = await server.talkTo('bot');
  assert.match(texts(await chat.say('fetch'))[0]!, /^да /);
  const sent = backend.requests.at(-1)!;
  assert.deepEqual([sent.method, sent.body, sent.headers['x-key']], ['POST', '{"a":1}', secret]);
  assert.equal((await chat.events('scenario.logged')).length, 1);
  assert.ok(!JSON.stringify(await chat.events()).includes(secret));
});

test('$http reads the charset that only the XML names, and gives every header', async () => {
  backend.handler = (_, response) => {
    response.writeHead(200, { 'Content-Type': 'text/xml', 'X-Total-Count': 7, 'Set-Cookie': ['a=1', 'b=2'] });
    const xml = '<?xml version="1.0" encoding="windows-1251"?><Answer><text>\xe4\xe0</text></Answer>';
    response.end(Buffer.from(xml, 'latin1'));
  };
  assert.deepEqual([await reply('fetch'), await reply('headers')], ['да', '7 a=1, b=2']);
});

test('a secret that a script gives to a function or a switch is in no event', async () => {
  backend.handler = ({ body }) => ({ body });
  const chat = await server.talkTo('bot');
  await chat.say('pass');
  assert.equal(JSON.parse(backend.requests.at(-1)!.body).key, secret);
  const seen = JSON.stringify([await chat.events(), await chat.read()]);
  assert.ok(seen.includes('smart') && !seen.includes(secret), seen);
});

test('a guest cannot claim SIP headers', async () => {
  const claims = { call_parameters: { sip_headers: { 'X-Id': '1' } } };
  assert.equal(await reply('caller', claims), 'caller {"X-Id":"1"}');
  const { key } = await server.ok('POST', '/v1/admin/keys', { type: 'publishable' });
  const { started } = await server.as(key).talkTo('bot', claims);
  const answer = await server
    .as(started.token)
    .ok('POST', `/v1/conversations/${started.id}/messages`, { text: 'caller' });
  assert.deepEqual(texts(answer), ['caller {}']);
});

test('a private address needs allowed_networks', async () => {
  const strict = await startServer({ files, project: { scenarios: { bot: scenario } } });
  const before = backend.requests.length;
  assert.match(texts(await (await strict.talkTo('bot')).say('fetch'))[0]!, /allowed_networks/);
  assert.equal(backend.requests.length, before);
});

test('a script calls the functions of its own tools, and one that needs approval waits for it', async () => {
  backend.handler = ({ url }) => ({ url });
  const chat = await server.talkTo('bot');
  const read = await chat.say('call read');
  assert.deepEqual([texts(read), read.actions], [['/read'], ['read']]);
  assert.match(await reply('call read', {}, 'smart'), /no function/);
  const { approval } = await chat.say('call erase');
  assert.ok(!backend.requests.some(({ url }) => url === '/erase'));
  const approved = await server.ok('POST', `${chat.path}/approvals/${approval.id}`, { approve: true });
  assert.deepEqual(texts(approved), ['approved /erase']);
});

test('a script hears nothing of a yes that has to be asked for again', async () => {
  backend.handler = ({ url }) => ({ url });
  const chat = await server.talkTo('bot');
  await chat.say('call erase');
  await server.ok('POST', `${chat.path}/identify`, { customer_id: 'vera' });
  const again = await chat.say('yes');
  assert.deepEqual([texts(again), again.approval.text], [[], 'Erase?']);
  assert.deepEqual(texts(await chat.say('yes')), ['approved /erase']);
});

test('a slow request and an endless loop keep nobody else waiting', async () => {
  const held = gate();
  const before = backend.requests.length;
  backend.handler = () => held.opened.then(() => ({}));
  const looping = reply('loop');
  await until(() => backend.requests.length > before);
  assert.equal(await reply('count'), '1 1');
  held.open();
  assert.equal(await Promise.race([looping, reply('count')]), '1 1');
  assert.equal(await looping, 'Oops');
});

test('a loop of slow operations, or one endless operation, ends only its turn', { timeout: 60_000 }, async () => {
  const chat = await server.talkTo('bot');
  await chat.say('count');
  for (const text of ['slow', 'sparse']) assert.deepEqual(texts(await chat.say(text)), ['Oops']);
  assert.match(JSON.stringify(await chat.events('scenario.failed')), /ran too long.*ran too long/);
  assert.deepEqual(texts(await chat.say('count')), ['2 2']);
});

test('a model chooses the intent, and the classifier stands in when it fails', async () => {
  model.script(says('1'), says('0'), fails(500, 'down'));
  assert.equal(await reply('money back please', {}, 'smart'), 'refund');
  assert.equal(await reply('a refund of sorts', {}, 'smart'), 'lost');
  assert.equal(await reply('my refund', {}, 'smart'), 'refund');
  assert.match(model.requests[0].messages[0].content, /1\. \/Refund/);
  assert.equal(await figure(server, 'beseda_model_tokens_total{model="main",direction="input"}'), 22);
  assert.equal(await figure(server, 'beseda_model_call_duration_seconds_count{model="main",outcome="model_error"}'), 1);
  assert.equal((await server.ok('GET', '/v1/statistics?agent=smart')).total.input_tokens, 22);
});

test('the end of a conversation cancels a read', async () => {
  const before = backend.requests.length;
  backend.handler = () => gate().opened;
  const chat = await server.talkTo('bot');
  const polling = chat.attempt('poll');
  await until(() => backend.requests.length > before);
  await server.ok('POST', `${chat.path}/end`, {});
  await polling;
  assert.deepEqual(texts(await chat.read()), ['poll']);
});

test('a hang-up ends the conversation', async () => {
  const chat = await server.talkTo('bot');
  await chat.say('bye');
  assert.equal((await chat.read()).end_reason, 'ended_by_scenario');
});

test('a timer survives a crash', async () => {
  const chat = await server.talkTo('bot');
  await chat.say('remind');
  await server.restart('SIGKILL');
  await until(async () => texts(await chat.read()).includes('reminder'));
});

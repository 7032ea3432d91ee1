// What JAICP bots that take calls use: $dialer, $pushgate, the history, and events from outside.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { calls, startModel } from '../support/model.ts';
import { startServer } from '../support/server.ts';
import { sleep, until } from '../support/wait.ts';
import { bot, texts } from './support.ts';

const states = `
    state: Report
        q!: report $regexp <\\d+>
        script: $dialer.setCallResult('agreed', {sum: 5}); $dialer.reportData('n' + $request.query.slice(7), true)
    state: Later
        q!: later
        script:
            $dialer.redial({startDateTime: new Date(Date.now() + 864e5), allowedDays: ['wed'], allowedTime: {default: [{localTimeFrom: '10:00', localTimeTo: '10:01'}]}});
            $dialer.redial({startDateTime: new Date()});
    state: History
        q!: history
        a: {{ $jsapi.chatHistory() }}
    state: Count
        q!: count
        a: {{ $client.n = ($client.n || 0) + 1 }}{{}}
    state: Remind
        q!: remind
        script:
            const at = new Date(Date.now() + 1500).toISOString();
            $pushgate.cancelEvent($pushgate.createEvent(at, 'paid', {sum: 'cancelled'}).id);
            $pushgate.createEvent(at, 'paid', {sum: 'later'});
    state: Link
        q!: link
        a: {{ $pushgate.createPushback($request.channelType, $request.botId, $request.channelUserId, 'paid', {sum: 1}).link }}
        buttons:
            {text: "Sure"} -> /Count
    state: Paid || noContext = true
        event!: paid
        a: Paid {{ $request.data.sum }}
    state: Away
        q!: to $oneWord
        script: $agentPlatform.switchTo($parseTree._oneWord, {city: 'Kazan'})
    state: Yes
        a: Yes {{ $request.data.size }}
    state: No
        a: No`;
const model = await startModel();
const project = (settings = {}) => ({
  project: {
    settings,
    models: { main: model.config },
    scenarios: { line: { path: 'line' } },
    agents: {
      chooser: {
        model: 'main',
        builtins: { back_to_original_project: { states: { '/Yes': 'they agree', '/No': 'they refuse' } } },
      },
      asker: { model: 'main', form: { fields: [{ name: 'size', required: true }], return_to: '/Yes' } },
    },
  },
  files: bot('line', states),
});
const server = await startServer(project());

test("a call's result, its data and the first redial are in the record", async () => {
  const talk = await server.talkTo('line', { phone_number: '+79160000001' });
  for (const text of ['report 1', 'report 2', 'later']) assert.deepEqual(texts(await talk.say(text)), []);
  const { report, callback } = await talk.read();
  assert.deepEqual(report, { result: 'agreed', payload: { sum: 5 }, data: { n1: true, n2: true } });
  assert.deepEqual([new Date(callback.at).getUTCDay(), callback.at.slice(11, 16)], [3, '10:00']);
});

test('$client is kept for a trusted number until that is erased, and the history is the talk so far', async () => {
  const count = async (phone_number: string) =>
    texts(await (await server.talkTo('line', { phone_number })).say('count'))[0];
  const counts = [];
  for (const number of ['+79160000002', '+79160000002', '+79160000003', 'anonymous', 'anonymous'])
    counts.push(await count(number));
  await server.ok('DELETE', '/v1/customers/tel:%2B79160000002');
  assert.deepEqual([...counts, await count('+79160000002')], ['1', '2', '1', '1', '1', '1']);
  const talk = await server.talkTo('line');
  await talk.say('count');
  assert.deepEqual(texts(await talk.say('history')), ['CLIENT\ncount\n\nBOT\n1\n\nCLIENT\nhistory']);
});

test('an event comes through the API or by a link, and leaves the buttons standing', async () => {
  const talk = await server.talkTo('line');
  const path = new URL(texts(await talk.say('link'))[0]!, server.url).pathname;
  const event = { name: 'paid', data: { sum: 7 } };
  assert.deepEqual(texts(await server.ok('POST', `${talk.path}/events`, event)), ['Paid 7']);
  assert.equal((await talk.asGuest.client.request('POST', `${talk.path}/events`, event)).status, 403);
  const stranger = server.as(undefined);
  const replies = [
    await stranger.send('GET', path),
    await stranger.send('POST', path, { sum: 2 }),
    await stranger.send('GET', `${path}x`),
  ];
  assert.deepEqual(
    replies.map(({ status }) => status),
    [204, 204, 404],
  );
  assert.deepEqual(texts(await talk.read()).slice(-2), ['Paid 1', 'Paid 2']);
  assert.deepEqual(texts(await talk.say('Sure')), ['1']);
});

test('a scheduled event outlasts a crash and the idle timeout, and fires once', async () => {
  const own = await startServer(project({ idle_timeout: '300ms' }));
  const talk = await own.talkTo('line');
  await talk.say('remind');
  await own.restart('SIGKILL');
  await until(async () => (await sleep(50), (await talk.read()).status === 'ended'));
  assert.deepEqual(texts(await talk.read()), ['remind', 'Paid later']);
});

test('an agent sees what it was handed and chooses where to return; a form returns its answers', async () => {
  const talk = await server.talkTo('line');
  model.script(calls(['back_to_original_project', { state: '/No' }]));
  assert.deepEqual(texts(await talk.say('to chooser')), ['No']);
  assert.match(model.requests[0].messages[0].content, /{"city":"Kazan"}/);
  model.script(calls(['save_answers', { answers: { size: 'large' } }]));
  assert.deepEqual(texts(await talk.say('to asker')), ['Yes large']);
});

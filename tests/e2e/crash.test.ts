import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import { beseda } from './support/cli.ts';
import { calls, says, sendDelta } from './support/model.ts';
import { startShop } from './support/shop.ts';
import { gate, sleep, until } from './support/wait.ts';

const { model, backend, server } = await startShop();

test('after kill -9 in a write, its outcome is unknown, it is not sent again, and the talk goes on', async () => {
  const talk = await server.talkTo('shop');
  backend.handler = () => undefined;
  model.script(calls(['book', { n: 1 }], ['get_order', { id: '1' }], ['book', { n: 2 }]));
  const key = { 'idempotency-key': 'booking' };
  const lost = talk.attempt('Book', key).catch(() => 'lost');
  await until(() => backend.requests.length === 2);
  await server.restart('SIGKILL');
  assert.equal(await lost, 'lost');

  assert.deepEqual(
    (await talk.events()).slice(-2).map(({ type }) => type),
    ['error', 'turn.done'],
  );
  assert.equal((await talk.attempt('Book', key)).body.error.code, 'interrupted');
  await talk.say('Did it work?');
  assert.deepEqual(
    model.results.map(({ error }) => error.code),
    ['outcome_unknown', 'interrupted', 'interrupted'],
  );
  assert.equal(backend.requests.length, 2);
});

test('a stream that has begun means that the message is stored', async () => {
  const talk = await server.talkTo('shop');
  model.script((response) => sendDelta(response, { content: 'Wel' }));
  const stream = await talk.stream('Remember me');
  await server.restart('SIGKILL');
  await stream.close();
  assert.equal((await talk.read()).messages[0].text, 'Remember me');
});

test('kill -9 under load loses nothing that was acknowledged, and no write runs twice', async () => {
  backend.requests.length = 0;
  backend.handler = () => ({});
  model.script();
  model.otherwise = (response, body, request) => {
    const { role, content } = body.messages.at(-1);
    return (role === 'user' ? calls(['book', { for: content }]) : says('Booked'))(response, body, request);
  };
  const talks = await Promise.all(Array.from({ length: 12 }, () => server.talkTo('shop')));
  const acknowledged = new Set<string>();
  let count = 0;
  for (let round = 1; round <= 4; round++) {
    const users = talks.map(async (talk) => {
      for (
        let text;
        await talk.attempt((text = `m${count++}`)).then(
          ({ status }) => status === 200,
          () => false,
        );
      )
        acknowledged.add(text);
    });
    await until(() => acknowledged.size > round * 40);
    await sleep(round * 3);
    await server.stop('SIGKILL');
    await Promise.all(users);
    await server.start();
  }
  const booked = backend.requests.map(({ body }) => JSON.parse(body).for);
  assert.equal(new Set(booked).size, booked.length);
  const events = (await Promise.all(talks.map((talk) => talk.events()))).flat();
  const ofType = (type: string) => events.filter((event) => event.type === type);
  const answered = events.flatMap((event, at) =>
    event.role === 'user' && !events.slice(at).find(({ type }) => type === 'turn.done').error ? event.text : [],
  );
  const intents = ofType('tool.started').map((event) => event.arguments.for);
  assert.deepEqual(
    [...acknowledged].filter((text) => !answered.includes(text)),
    [],
  );
  assert.deepEqual(
    booked.filter((text) => !intents.includes(text)),
    [],
  );
  assert.equal(ofType('tool.finished').length, ofType('model.finished').filter((event) => event.calls).length);
  await Promise.all(talks.map((talk) => talk.say(`m${count++}`)));
});

test('SIGTERM lets a turn finish', async () => {
  const release = gate();
  model.script(async (...request) => release.opened.then(() => says('Finished')(...request)));
  const turn = (await server.talkTo('shop')).say('Hi');
  await until(() => model.requests.length);
  const stopped = server.stop();
  await until(() => server.log.includes('stopping'));
  release.open();
  assert.equal((await turn).messages[0].text, 'Finished');
  await stopped;
  await server.start();
});

test('when the store refuses the intent, the write is not sent, and other conversations go on', async () => {
  const sql = (text: string) =>
    execFileSync('sqlite3', ['-cmd', '.timeout 9000', join(server.data, 'beseda.db'), text]);
  const [talk, other] = [await server.talkTo('shop'), await server.talkTo('shop')];
  sql(`CREATE TRIGGER full BEFORE INSERT ON events WHEN new.type = 'tool.started' AND new.conversation = '${talk.started.id}'
       BEGIN SELECT RAISE(FAIL, 'disk is full'); END`);
  backend.requests.length = 0;
  const [refused] = await Promise.all([talk.attempt('refused'), other.say('kept')]);
  assert.match(refused.body.error.message, /the store failed: disk is full/);
  assert.deepEqual([refused.status, backend.requests.map(({ body }) => body)], [503, ['{"for":"kept"}']]);
  sql('DROP TRIGGER full');
  assert.equal((await talk.say('again')).messages[0].text, 'Booked');
});

test('a second server, and an older program, are kept out of a store', async () => {
  const serve = ['serve', '--data', server.data, '--listen', '127.0.0.1:0'];
  assert.match((await beseda(serve)).stderr, /another server is using/);
  await server.stop();
  execFileSync('sqlite3', [join(server.data, 'beseda.db'), "INSERT INTO migrations VALUES ('999_future')"]);
  assert.match((await beseda(serve)).stderr, /a newer Beseda wrote this store/);
});

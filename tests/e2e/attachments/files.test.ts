// Files through the API: keeping, serving, limits and erasure.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { bot } from '../scenario/support.ts';
import { temporaryFolder } from '../support/cleanup.ts';
import { beseda } from '../support/cli.ts';
import { startModel } from '../support/model.ts';
import { startServer } from '../support/server.ts';
import { storeSql } from '../support/store.ts';
import { until } from '../support/wait.ts';
import { download, lastFromUser, lastText, sample, send, upload, uploadAll } from './support.ts';

const model = await startModel();
const states = `
    state: Price
        q!: send *
        script:
            $response.replies = [{type: 'file', fileUrl: $request.query.slice(5)}];
    state: File
        event!: fileEvent
        a: {{ $request.query }}: {{ $request.data.eventData[0].name }} says {{ $request.data.eventData[0].text }}
`;
const server = await startServer({
  project: {
    models: { main: model.config },
    agents: { shop: { model: 'main', prompt: 'Help.' } },
    scenarios: { desk: { path: 'desk' }, plain: { path: 'plain' } },
  },
  files: {
    ...bot('desk', states),
    'desk/attachments/prices.pdf': sample('prices.pdf', 'documents'),
    ...bot('plain', '\n    state: Other\n        event!: noMatch\n        a: Heard "{{ $request.query }}"\n'),
  },
});
const note: [string, Buffer] = ['note.txt', Buffer.from('Order 1042')];
const count = (table: string, { started }: any) =>
  Number(storeSql(server.data, `SELECT COUNT(*) FROM ${table} WHERE conversation = '${started.id}'`));

test('a file outlasts a crash, is only for its own conversation, and is erased with it', async () => {
  const [talk, other] = [await server.talkTo('shop'), await server.talkTo('shop')];
  const bytes = randomBytes(3_000_000).fill(0, 0, 16);
  await send(talk.asGuest, 'Here', ['C:\\Users\\me\\чек "1".bin', bytes]);
  const [waiting] = await uploadAll(talk, note);
  await server.restart('SIGKILL');
  const [{ id, name, kind, size }] = (await lastFromUser(talk.asGuest)).attachments;
  assert.deepEqual([id, name, kind, size], ['file_1', 'чек "1".bin', 'file', bytes.length]);
  assert.ok((await download(talk.asGuest, id)).bytes.equals(bytes));

  assert.equal((await download(other, id)).status, 404);
  assert.equal((await other.asGuest.client.request('GET', `${talk.path}/attachments/${id}`)).status, 403);
  const stolen = await server.request('POST', `${other.path}/messages`, { attachments: [waiting] });
  assert.deepEqual([stolen.status, stolen.body.error.pointer], [400, '/attachments/0']);

  assert.deepEqual([count('attachments', talk), count('uploads', talk)], [1, 1]);
  const backup = join(temporaryFolder(), 'backup');
  const made = await beseda(['backup', backup, '--data', server.data]);
  assert.equal(made.status, 0, made.stderr);
  assert.ok(statSync(backup).size > bytes.length, 'a backup has the file');
  await server.ok('DELETE', talk.path);
  assert.deepEqual([count('attachments', talk), count('uploads', talk)], [0, 0]);
});

test('a file is found by its name, which stands for it in the list', async () => {
  await send(await server.talkTo('shop'), undefined, ['warranty.txt', note[1]]);
  const found = await until(
    async () => (await server.ok('GET', '/v1/conversations?q=warranty&preview=true')).conversations[0],
  );
  assert.equal(found.preview.parts.map(({ text }: any) => text).join(''), '[warranty.txt]');
});

test('nothing that a browser would run is served as such', async () => {
  const talk = await server.talkTo('shop');
  const script = Buffer.from('<svg xmlns="http://www.w3.org/2000/svg" onload="alert(1)"/>');
  await send(talk, '', ['a.svg', script, 'image/svg+xml'], ['b\r\nX: 1\u202egpj.html', script, 'text/html']);
  for (const id of ['file_1', 'file_2']) {
    const { headers } = await download(talk, id);
    assert.equal(headers.get('content-type'), 'application/octet-stream');
    assert.match(headers.get('content-disposition')!, /^attachment; filename\*=UTF-8''[\w.%]+$/);
    assert.doesNotMatch(headers.get('content-disposition')!, /%0A|%E2%80%AE/);
    assert.equal(headers.get('content-security-policy'), "default-src 'none'; sandbox");
    assert.equal(headers.get('x-content-type-options'), 'nosniff');
  }
});

test('a repeated message is taken once, and an upload serves one message', async () => {
  const talk = await server.talkTo('shop');
  const [first, second] = await uploadAll(talk, note, note);
  const post = (id: unknown, key: string) =>
    server.request('POST', `${talk.path}/messages`, { attachments: [id] }, { 'idempotency-key': key });
  model.script();
  const statuses = [await post(first, 'a'), await post(first, 'a'), await post(second, 'a'), await post(first, 'b')];
  assert.deepEqual([statuses.map(({ status }) => status), model.requests.length], [[200, 200, 409, 400], 1]);
  assert.equal((await server.request('POST', `${talk.path}/messages`, { attachments: [] })).status, 400);
});

test('an operator sends a file, and the agent later knows of it', async () => {
  const talk = await server.talkTo('shop');
  await server.ok('POST', `${talk.path}/takeover`);
  const attachments = await uploadAll(talk, ['label.png', sample('clear.png')]);
  await server.ok('POST', `${talk.path}/messages`, { role: 'operator', attachments });
  const [file] = (await talk.asGuest.read()).messages.at(-1).attachments;
  assert.ok((await download(talk.asGuest, file.id)).bytes.equals(sample('clear.png')));
  await server.ok('POST', `${talk.path}/release`);
  await talk.say('And now?');
  assert.match(model.requests.at(-1).messages.at(-2).content, /Sent to the user: image "label.png"/);
});

test('a scenario sends only the files of its attachments folder, and hears of a file if it expects one', async () => {
  const talk = await server.talkTo('desk');
  const [file] = (await talk.asGuest.say('send attachments/prices.pdf')).messages[0].attachments;
  assert.deepEqual([file.name, file.media_type], ['prices.pdf', 'application/pdf']);
  assert.ok((await download(talk, file.id)).bytes.equals(sample('prices.pdf', 'documents')));
  assert.deepEqual((await talk.say('send attachments/../src/main.sc')).messages, []);
  assert.match((await talk.events('scenario.failed'))[0].message, /no such file/);
  assert.deepEqual((await talk.say('send chatbot.yaml')).messages, [{ agent: 'desk', text: 'chatbot.yaml' }]);
  assert.equal((await send(talk, 'Look', note)).messages[0].text, 'Look: note.txt says Order 1042');
  const plain = await server.talkTo('plain');
  assert.equal((await send(plain, 'Look', note)).messages[0].text, 'Heard "Look"');
  assert.equal((await send(plain, undefined, note)).messages[0].text, 'Heard ""');
});

test("limits are named, and a guest who has used up a day's files can still write", async () => {
  const talk = await server.talkTo('shop');
  const refusal = async (...request: Parameters<typeof upload>) => {
    const { status, body } = await upload(...request);
    return `${status} ${body.error?.message}`;
  };
  assert.equal(await refusal(talk, ['empty', Buffer.of()]), '400 the file is empty');
  assert.match(await refusal(talk, [...note, 'multipart/form-data; boundary=x']), /^400 send the file itself/);
  assert.equal((await upload(talk.asGuest, ['largest', Buffer.alloc(20 * 1024 * 1024)])).status, 201);
  await server.ok('PUT', '/v1/admin/settings', { attachments: { max_megabytes: 1, from_guests: false } });
  assert.equal(await refusal(talk, ['large', Buffer.alloc(1024 * 1024 + 1)]), '413 the file is larger than 1 MB');
  assert.match(await refusal(talk.asGuest, note), /^403 .*from_guests/);
  await server.ok('PUT', '/v1/admin/settings', { guest_limits: { daily_file_megabytes_per_address: 20 } });
  assert.match(await refusal(talk.asGuest, note), /^429 .*daily_file_megabytes_per_address/);
  await talk.asGuest.say('Words then');
  assert.match(lastText(model.requests.at(-1)), /^Words then/);
  await server.ok('POST', `${talk.path}/end`);
  assert.match(await refusal(talk, note), /^409 /);
});

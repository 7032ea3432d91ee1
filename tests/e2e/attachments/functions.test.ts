// An attachment as a function's argument, judged by what the shop's API gets.
import assert from 'node:assert/strict';
import { beforeEach, test } from 'node:test';
import { startBackend } from '../support/backend.ts';
import { calls, startModel } from '../support/model.ts';
import { startServer } from '../support/server.ts';
import { objectOf } from '../support/shop.ts';
import { bytesOf, formOf, sample, send, uploadAll } from './support.ts';

const [model, backend] = await Promise.all([startModel(), startBackend(() => ({ best: 'file_1' }))]);
const [text, photo] = [{ type: 'string' }, { type: 'string', format: 'attachment' }];
const post = (properties: Record<string, object>, more = {}) => ({
  description: 'Posts.',
  method: 'POST',
  url: backend.url,
  parameters: objectOf(properties),
  ...more,
});
const functions = {
  as_form: post(
    { order: text, photos: { type: 'array', items: photo } },
    { body_format: 'multipart', confirm: 'Return {{ args.order }} with {{ args.photos | join }}?' },
  ),
  keep: post({ photo }, { set: { kept: 'result.best' }, success_if: 'args.photo == "file_1"' }),
  resend: post({ photo }, { bind: { photo: 'variables.kept' } }),
  as_json: post({ note: text, photo }),
  as_template: post({ photo }, { body: { file: ['{{ args.photo.filename }}', '{{ args.photo.base64 }}'] } }),
};
const content = { 'multipart/form-data': { schema: objectOf({ scan: { type: 'string', format: 'binary' } }) } };
const spec = JSON.stringify({
  openapi: '3.0.3',
  info: { title: 'Shop', version: '1' },
  servers: [{ url: backend.url }],
  paths: {
    '/scans': {
      post: { operationId: 'add_scan', requestBody: { content }, responses: { 200: { description: 'OK' } } },
    },
  },
});
const server = await startServer({
  project: {
    models: { main: model.config },
    tools: { shop: { kind: 'http', functions }, imported: { kind: 'openapi', spec: 'spec.json', allow: ['add_scan'] } },
    agents: { shop: { model: 'main', tools: ['shop', 'imported'] } },
  },
  files: { 'spec.json': spec },
});
beforeEach(() => void (backend.requests.length = 0));

test("a return reaches the shop with the customer's own photos, once it is approved", async () => {
  const talk = await server.talkTo('shop');
  await send(talk, 'It is broken', ['sideways.jpg'], ['сбоку.png', sample('clear.png')]);
  model.script(calls(['as_form', { order: '1042', photos: ['file_1', 'file_2'] }]));
  assert.equal((await talk.say('Return it')).approval.text, 'Return 1042 with sideways.jpg, сбоку.png?');
  await talk.say('yes');
  const form = await formOf(backend.requests[0]!);
  const [first, second] = form.getAll('photos') as File[];
  assert.deepEqual([form.get('order'), first!.type, second!.name], ['1042', 'image/jpeg', 'сбоку.png']);
  assert.ok((await bytesOf(first)).equals(sample('sideways.jpg')));
  assert.deepEqual((await talk.events('tool.started'))[0].arguments.photos, ['file_1', 'file_2']);
});

test("in JSON, in a template and in an OpenAPI operation's form, within the turn that brought it", async () => {
  const [bytes, id] = [Buffer.from('Order 1042'), 'file_1'];
  model.script(calls(['as_json', { note: id, photo: id }], ['as_template', { photo: id }], ['add_scan', { scan: id }]));
  await send(await server.talkTo('shop'), 'Here', ['a.txt', bytes]);
  const [json, template, imported] = backend.requests;
  const base64 = bytes.toString('base64');
  assert.deepEqual(JSON.parse(json!.body), {
    note: id,
    photo: { filename: 'a.txt', content_type: 'text/plain', size: 10, base64 },
  });
  assert.deepEqual(JSON.parse(template!.body), { file: ['a.txt', base64] });
  assert.deepEqual(await bytesOf((await formOf(imported!)).get('scan')), bytes);
});

test('a message that is sent twice at once is answered in its own reply, and its file goes once', async () => {
  const talk = await server.talkTo('shop');
  const message = { text: 'Return it', attachments: await uploadAll(talk, ['sideways.jpg']) };
  model.script(calls(['as_json', { note: 'broken', photo: 'file_1' }]));
  const replies = await Promise.all([1, 2].map(() => server.request('POST', `${talk.path}/messages`, message)));
  const [taken, refused] = replies.sort((one, other) => one.status - other.status);
  assert.deepEqual([taken!.body.actions, taken!.body.messages.length, refused!.status], [['as_json'], 1, 400]);
  assert.equal(backend.requests.length, 1);
});

test('rules read the id, and bind sends the file that a variable names', async () => {
  const talk = await server.talkTo('shop');
  model.script(calls(['keep', { photo: 'file_1' }]), calls(['resend']));
  await send(talk, 'Here', ['a.txt', Buffer.from('Order 1042')]);
  assert.deepEqual((await talk.read()).variables, { kept: 'file_1' });
  assert.equal(atob(JSON.parse(backend.requests[1]!.body).photo.base64), 'Order 1042');
});

test("a made-up file, or another conversation's, sends nothing", async () => {
  model.script(calls(['as_template', { photo: 'file_1' }], ['as_template', { photo: 'photo.jpg' }]));
  await (await server.talkTo('shop')).say('Return it');
  assert.deepEqual([backend.requests, model.results.length], [[], 2]);
  for (const { error } of model.results) assert.match(error.message, /no attachment .*ask them to attach one/);
});

// XML in both directions, and cookies.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startBackend } from './support/backend.ts';
import { beseda, writeProject } from './support/cli.ts';

const [backend, other] = await Promise.all([startBackend(), startBackend()]);
const body =
  '<Find a="{{ args.name }}">{% if args.name %}<N>{{ args.name }}</N>{% endif %}<![CDATA[{{ args.name }}]]></Find>';
const soap = {
  description: 'Finds.',
  method: 'POST',
  url: backend.url,
  body_format: 'xml',
  body,
  parameters: { type: 'object' },
};
const functions = {
  stock: { ...soap, result: '/Envelope/Body/Found/Item' },
  valid: { ...soap, success_if: 'result.Envelope.Body.Found.Valid' },
  nested: {
    ...soap,
    body: '<Send><![CDATA[ <?xml version="1.0"?><A>{{ args.name }}</A><B>{{ args.name }}</B>]]></Send>',
  },
  page: { description: 'Reads.', url: `${backend.url}/start`, headers: { Cookie: 'own=1' } },
};
const folder = writeProject({
  settings: { allowed_networks: ['127.0.0.1'] },
  tools: { erp: { kind: 'http', functions } },
});
const call = (name: string, args = {}) => beseda(['tools', 'call', folder, name, JSON.stringify(args)]);

test('values stay text in an XML body, and an XML reply is read as JSON', async () => {
  const items = '<m:Item id="007">Чай</m:Item><m:Item id="8">Кофе</m:Item><m:Valid>false</m:Valid>';
  backend.handler = (_, response) =>
    response
      .setHeader('content-type', 'text/xml')
      .end(`<s:Envelope xmlns:s="s" xmlns:m="m"><s:Body><m:Found>${items}</m:Found></s:Body></s:Envelope>`);
  const { stdout } = await call('stock', { name: '"]]><x>&\u0001' });
  const escaped = '&quot;]]&gt;&lt;x&gt;&amp;\ufffd';
  assert.equal(
    backend.requests[0]!.body,
    `<Find a="${escaped}"><N>${escaped}</N><![CDATA[]]>${escaped}<![CDATA[]]></Find>`,
  );
  assert.equal(backend.requests[0]!.headers['content-type'], 'text/xml; charset=utf-8');
  assert.match(stdout.replace(/\s/g, ''), /\[{"id":"007","text":"Чай"},{"id":"8","text":"Кофе"}\]/);
  assert.equal((await call('valid')).status, 1);
});

test('values stay text in a document that is sent inside CDATA', async () => {
  await call('nested', { name: '</A><Paid/>]]>' });
  const escaped = '&lt;/A&gt;&lt;Paid/&gt;]]&gt;';
  assert.equal(
    backend.requests.at(-1)!.body,
    `<Send><![CDATA[ <?xml version="1.0"?><A>${escaped}</A><B>${escaped}</B>]]></Send>`,
  );
});

test('a cookie lasts through the redirects of one call, and goes only to its origin', async () => {
  backend.requests.length = 0;
  backend.handler = ({ url }, response) => {
    if (url === '/start')
      return response.writeHead(302, { 'set-cookie': 'session=a; Path=/', location: '/next' }).end();
    return url === '/next' ? response.writeHead(302, { location: other.url }).end() : {};
  };
  other.handler = (_, response) => response.writeHead(302, { location: `${backend.url}/end` }).end();
  await call('page');
  assert.deepEqual(
    [...backend.requests, ...other.requests].map(({ headers }) => headers.cookie),
    ['own=1', 'session=a; own=1', 'session=a', undefined],
  );
});

test('a prompt may be a file, and a tag that is not supported is a fault', async () => {
  const project = {
    models: { main: { base_url: backend.url, model: 'm' } },
    agents: { a: { model: 'main', prompt_file: 'a.md' } },
  };
  const check = (text: string) => beseda(['check', writeProject(project, { 'a.md': text })]);
  assert.equal((await check('\ufeffHello{% if channel == "phone" %}, caller{% endif %}.')).status, 0);
  const { status, stdout, stderr } = await check('{% for x in y %}');
  assert.equal(status, 1);
  assert.match(stdout + stderr, /beseda.yaml:\d+.*only if, elif, else and endif/);
});

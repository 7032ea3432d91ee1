// The examples as they are shipped, but for their addresses. The CRMs are mocks made from their documentation.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { type Handler, startBackend } from '../support/backend.ts';
import { onCleanup } from '../support/cleanup.ts';
import { launch, root } from '../support/cli.ts';
import { calls, says, startModel } from '../support/model.ts';
import { startServer } from '../support/server.ts';
import { until } from '../support/wait.ts';
import { day, saves, texts } from './support.ts';

const model = await startModel();

function serveExample(name: string, address: string, standIn: string, env = {}) {
  const project = readFileSync(join(root, 'examples', name, 'beseda.yaml'), 'utf8').replaceAll(address, standIn);
  return startServer({ project, env: { OPENAI_BASE_URL: model.config.base_url, ...env } });
}

test('the restaurant greets a regular, takes her through all three agents and books a table', async () => {
  const { child, output } = launch([join(root, 'examples/restaurant/backend.py'), '0'], {}, 'python3');
  onCleanup(() => child.kill());
  const backend = await until(() => /listening on (\S+)\n/.exec(output.stdout)?.[1]);
  const server = await serveExample('restaurant', 'http://127.0.0.1:8092', backend);
  const talk = await server.talkTo('reception', { phone_number: '+79161234567' });
  assert.match(texts(talk.started)[0]!, /^Hello, Anna!/);
  model.script(calls(['get_menu']), calls(['transfer_to_support']), says('We have your scarf.'));
  assert.equal((await talk.say('Is there borscht? And I lost a scarf')).agent, 'support');
  assert.equal(model.results[0].Borscht, 450);
  model.script(
    calls(['transfer_to_reception']),
    calls(['transfer_to_booking']),
    saves({ date: day(1) }, 'time', 'When?'),
  );
  assert.deepEqual(texts(await talk.say('Then a table for tomorrow')), ['One moment.', 'When?']);
  model.script(saves({ time: '19:00', guests: 10 }));
  const answer = await talk.say('At seven, ten of us');
  assert.deepEqual(texts(answer), [`Your booking is number 1, for ${day(1)} at 19:00. See you soon!`]);
  assert.equal(answer.status, 'ended');
});

/** Leaves a lead with the example's agent, and returns what the CRM accepted. */
async function leaveLead(name: string, address: string, crm: Handler, env: object) {
  const backend = await startBackend(crm);
  const server = await serveExample(name, address, backend.url, env);
  await server.ok('POST', `${(await server.talkTo('sales')).path}/end`);
  const talk = await server.talkTo('sales');
  model.script(saves({ name: 'Анна "А"', interest: 'столы', phone: '8 916 123-45-67' }));
  await talk.say('Анна, столы, 8 916 123-45-67');
  const list = async () => (await server.ok('GET', '/v1/admin/deliveries')).deliveries;
  await until(async () => (await list())[0]?.status === 'delivered');
  assert.equal((await list()).length, 1);
  return JSON.parse(backend.requests.at(-1)!.body);
}

test('Bitrix24 gets a lead, after refusing once for its rate limit', async () => {
  let isBusy = true;
  const known = 'TITLE NAME COMPANY_TITLE PHONE EMAIL COMMENTS SOURCE_ID ORIGINATOR_ID ORIGIN_ID'.split(' ');
  const bitrix: Handler = ({ method, url, body }, response) => {
    const refuse = (status: number, error: string) => response.writeHead(status).end(JSON.stringify({ error }));
    if (method !== 'POST' || url !== '/rest/1/the-code/crm.lead.add.json') return refuse(401, 'INVALID_CREDENTIALS');
    if (Object.keys(JSON.parse(body).fields).some((field) => !known.includes(field))) return refuse(400, '');
    if (!isBusy) return { result: 3465, time: {} };
    isBusy = false;
    return refuse(503, 'QUERY_LIMIT_EXCEEDED');
  };
  const { fields } = await leaveLead('bitrix24', 'https://portal.bitrix24.example', bitrix, {
    BITRIX24_WEBHOOK_CODE: 'the-code',
  });
  assert.deepEqual([fields.TITLE, fields.NAME], ['Заявка: столы', 'Анна "А"']);
  assert.deepEqual(fields.PHONE, [{ VALUE: '+79161234567', VALUE_TYPE: 'WORK' }]);
  assert.match(fields.COMMENTS, /^user: Анна, столы/m);
});

test('amoCRM gets a deal with its contact', async () => {
  const amo: Handler = ({ method, url, headers, body }, response) => {
    if (headers.authorization !== 'Bearer the-token') return response.writeHead(401).end();
    const leads = JSON.parse(body);
    if (method !== 'POST' || url !== '/api/v4/leads/complex' || !Array.isArray(leads))
      return response.writeHead(400).end();
    const added = leads.map(({ request_id }) => ({
      id: 1,
      contact_id: 2,
      company_id: null,
      request_id: [request_id],
      merged: false,
    }));
    return response.writeHead(200, { 'content-type': 'application/hal+json' }).end(JSON.stringify(added));
  };
  const [deal] = await leaveLead('amocrm', 'https://account.amocrm.example', amo, { AMOCRM_TOKEN: 'the-token' });
  const phone = { field_code: 'PHONE', values: [{ value: '+79161234567', enum_code: 'WORK' }] };
  assert.equal(deal.name, 'Заявка: столы');
  assert.deepEqual(deal._embedded.contacts, [{ first_name: 'Анна "А"', custom_fields_values: [phone] }]);
});

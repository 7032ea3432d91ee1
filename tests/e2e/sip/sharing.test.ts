// Several nodes on one queue, and several workspaces on one SIP process.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { newWorkspace } from '../accounts/support.ts';
import { startNodes, startPostgres, storeEnv } from '../store/support.ts';
import type { Client } from '../support/client.ts';
import { until } from '../support/wait.ts';
import type { Leg } from './peer.ts';
import { NUMBER, said, startOffice } from './support.ts';

const url = (await startPostgres()).newStore();
const office = await startOffice({ env: storeEnv(url) });
const { peer, server, project, newCaller } = office;

const statesOf = (client: Client) => client.ok('GET', '/v1/admin/trunk-states');
const reaches = (client: Client, state: string) =>
  until(async () => (await statesOf(client)).trunks[0].state === state, `the trunk to be ${state}`);
const numberOf = (leg: Leg) => /\+\d+/.exec(leg.opening.uri)![0];

test("another workspace's trunk gets the calls that name it or that are its alone, and stays within its networks", async () => {
  const furnish = async (id: string, networks: string[]) => {
    const owner = await newWorkspace(server, id, { networks });
    const agents = { reception: { ...project.agents.reception, greeting: `This is ${id}.` } };
    for (const [type, resources] of Object.entries({
      models: project.models,
      speech: project.speech,
      agents,
      trunks: project.trunks,
    }))
      for (const [name, config] of Object.entries(resources))
        await owner.ok('PUT', `/v1/admin/${type}/${name}`, config);
    return owner;
  };
  const acme = await furnish('acme', ['127.0.0.1']);
  await reaches(acme, 'ready');
  const usual = await office.greeted();
  await usual.request('BYE');
  assert.deepEqual(said(await usual.result(), 'assistant'), ['Hello.']);

  const call = await acme.ok('POST', '/v1/calls', { agent: 'reception', to: newCaller() });
  const outgoing = await (await peer.nextCall()).answer();
  await office.phrases(outgoing, 1);
  assert.equal((await server.request('GET', `/v1/calls/${call.id}`)).status, 404);
  await office.greeted({ suffix: /;workspace=.*/.exec(outgoing.opening.contactUri)![0] }, NUMBER);
  assert.deepEqual([(await statesOf(acme)).trunks[0].calls, office.speech.said.at(-1)], [2, 'This is acme.']);

  const own = '+74957778899';
  const trunk = { ...project.trunks.main, numbers: { [own]: 'reception' } };
  await acme.ok('PUT', '/v1/admin/trunks/main', trunk);
  await reaches(acme, 'ready');
  await office.greeted({}, own);
  assert.equal((await statesOf(acme)).trunks[0].calls, 3);
  assert.equal((await peer.call('+74950000001')).opening.status, 404);
  const rival = await furnish('rival', ['127.0.0.1']);
  await rival.ok('PUT', '/v1/admin/trunks/main', trunk);
  await reaches(rival, 'ready');
  assert.equal((await peer.call(own)).opening.status, 404);
  assert.match((await statesOf(acme)).trunks[0].error, /another workspace lists its number too/);
  await server.ok('DELETE', '/v1/admin/workspaces/acme');
  await outgoing.next('BYE');

  const confined = await furnish('confined', []);
  await reaches(confined, 'failed');
  assert.match((await statesOf(confined)).trunks[0].error, /127\.0\.0\.1 cannot be used/);
});

test("nodes dial each call once within the trunk's limit, and close the calls of one that dies", async () => {
  await office.putTrunk({ max_calls: 3 });
  const other = (await startNodes(1, url, { args: ['--sip', '127.0.0.1:0'] }))[0]!;
  await reaches(other, 'ready');
  const numbers = Array.from({ length: 12 }, newCaller);
  const queue = (node: Client, to: string) => node.ok('POST', '/v1/calls', { agent: 'reception', to });
  await Promise.all(numbers.map((to, index) => queue(index % 2 ? server : other, to)));
  const dialled: string[] = [];
  while (dialled.length < numbers.length) {
    await until(() => peer.ringing.length >= 3);
    assert.equal((await other.ok('GET', '/v1/calls?status=ringing')).calls.length, 3);
    for (const leg of peer.ringing.splice(0)) {
      dialled.push(numberOf(leg));
      leg.reply(leg.opening, 486);
    }
  }
  assert.deepEqual(dialled.sort(), numbers);
  await until(async () => (await other.ok('GET', '/v1/calls?status=failed')).calls.length === numbers.length);

  await server.stop();
  const call = await queue(other, newCaller());
  await office.phrases(await (await peer.nextCall()).answer(), 1);
  await server.start();
  await until(async () => (await server.ok('GET', `/v1/calls/${call.id}`)).status === 'in_progress');
  await other.stop('SIGKILL');
  assert.equal((await office.resultFor(call.to)).end_reason, 'line_lost');
  assert.equal((await server.ok('GET', `/v1/calls/${call.id}`)).status, 'completed');
});

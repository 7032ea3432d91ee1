// Changing a live agent: drafts, and applying a project without losing an edit.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startBackend } from '../support/backend.ts';
import { temporaryFolder } from '../support/cleanup.ts';
import { beseda, writeProject } from '../support/cli.ts';
import type { Conversation } from '../support/client.ts';
import { says } from '../support/model.ts';
import { startShop } from '../support/shop.ts';
import { saveOnly, say } from './agent.ts';
import { browserTest, openConsole } from './browser.ts';

const { server, model, project } = await startShop();
const agentPath = '/v1/admin/agents/shop';
const lastPrompt = () => JSON.parse(model.backend.requests.at(-1)!.body).messages[0].content;

async function promptMetBy(chat: Conversation): Promise<string> {
  model.script(says('Yes.'));
  await chat.say('Hello');
  return lastPrompt();
}

test('only a draft conversation meets a draft, after a restart too, until it is published', async () => {
  const customer = await server.talkTo('shop');
  const { headers } = await server.request('PUT', `${agentPath}/draft`, {
    ...project.agents.shop,
    prompt: 'You sell tea.',
  });
  const editor = await server.talkTo('shop', { draft: true });
  await server.restart();
  assert.match(await promptMetBy(editor), /You sell tea/);
  assert.match(await promptMetBy(customer), /You help/);
  assert.equal((await editor.read()).test, true);
  const guest = await server.newKey({ type: 'publishable' });
  assert.equal((await guest.request('POST', '/v1/conversations', { agent: 'shop', draft: true })).status, 403);

  const publish = (etag: string) => server.request('POST', `${agentPath}/publish`, undefined, { 'if-match': etag });
  assert.equal((await publish('"draft-9"')).status, 412);
  assert.equal((await publish(headers.get('etag')!)).body.prompt, 'You sell tea.');
  assert.match(await promptMetBy(customer), /You sell tea/);
  assert.equal((await publish('*')).status, 404);
});

test('a draft blocks no edit, is not published once broken, and goes with its agent', async () => {
  await server.ok('PUT', '/v1/admin/models/spare', model.config);
  await server.ok('PUT', '/v1/admin/agents/other', { model: 'main' });
  await server.ok('PUT', '/v1/admin/agents/other/draft', { model: 'spare' });
  await server.ok('DELETE', '/v1/admin/models/spare');
  assert.match((await server.request('POST', '/v1/admin/agents/other/publish')).body.error.message, /no model "spare"/);
  await server.ok('DELETE', '/v1/admin/agents/other');
  assert.deepEqual((await server.ok('GET', '/v1/admin/drafts')).items, []);
});

test('a dry run names what would change, with files and fetched documents, and stores nothing', async () => {
  const paths = { '/pets': { get: { operationId: 'list', description: 'Lists.', responses: {} } } };
  const site = await startBackend(() => ({ openapi: '3.0.0', info: { title: 'Pets', version: '1' }, paths }));
  const tools = {
    pets: { kind: 'openapi', spec: site.url, base_url: site.url },
    goods: { kind: 'duckdb', file: 'goods.csv' },
  };
  const data = temporaryFolder();
  async function apply(agent: string, price: number, ...flags: string[]) {
    const written = { project: 'shop', models: project.models, tools, agents: { [agent]: { model: 'main' } } };
    const { stdout, stderr } = await beseda([
      'apply',
      writeProject(written, { 'goods.csv': `name,price\ntea,${price}\n` }),
      '--data',
      data,
      ...flags,
    ]);
    return (stdout + stderr)
      .split('\n')
      .filter((line) => line && !line.includes('advice'))
      .sort();
  }
  await apply('old', 1);
  assert.deepEqual(await apply('new', 2, '--dry-run'), [
    '3 would change',
    'would delete agents/old',
    'would store agents/new',
    'would store files/goods.csv',
  ]);
  assert.deepEqual(await apply('old', 1), ['0 changed']);
});

browserTest("an edit is tried in the playground, takes in a colleague's change, and is then published", async () => {
  const tab = await openConsole(server, '/agents/shop', { viewport: { width: 1280, height: 800 } });
  await tab.fill({ Prompt: 'You sell coffee.' });
  await saveOnly(tab);
  model.script(says('Espresso?'));
  await say(tab, 'Hello', 'Espresso?');
  assert.match(lastPrompt(), /You sell coffee/);
  assert.doesNotMatch(await promptMetBy(await server.talkTo('shop')), /coffee/);
  await tab.check('agent-draft');

  await server.ok('PUT', agentPath, { ...(await server.ok('GET', agentPath)), greeting: 'Welcome!' });
  await tab.click('Publish');
  await tab.see('+ prompt: You sell coffee.');
  await tab.check('agent-publish');
  await tab.click('Bring those changes into the draft');
  await tab.top.getByRole('alert').waitFor({ state: 'detached' });
  await tab.confirm('Publish');
  await tab.see(/^Published$/);
  const { prompt, greeting } = await server.ok('GET', agentPath);
  assert.deepEqual([prompt, greeting], ['You sell coffee.', 'Welcome!']);
});

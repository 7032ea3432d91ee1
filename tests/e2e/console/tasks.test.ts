// A function's rules, and a form that works with a backend, set up in the console.
import assert from 'node:assert/strict';
import { calls } from '../support/model.ts';
import { startShop } from '../support/shop.ts';
import { group, save, waitForRefusal } from './agent.ts';
import { browserTest, openConsole } from './browser.ts';

const { server, model } = await startShop();
const stored = (path: string) => server.ok('GET', `/v1/admin/${path}`);

browserTest('a function gets its rules, and a bad one is shown at its field', async () => {
  const tab = await openConsole(server, '/tools');
  tab.expectRefusal(400);
  await tab.click('orders');
  const card = group(tab, 'get_order');
  await card.getByRole('button', { name: 'Verification and variables' }).click();
  await tab.fill(
    { 'The call has succeeded if': 'result.valid', 'The customer’s ID': 'args.id', 'Failed attempts allowed': '3' },
    card,
  );
  await tab.click('Save');
  await waitForRefusal(tab, tab.field('The customer’s ID', card));
  await tab.check('rules');
  await tab.fill({ 'The customer’s ID': 'result.customer' }, card);
  await save(tab);
  const { success_if, identify, max_failures } = (await stored('tools/orders')).functions.get_order;
  assert.deepEqual([success_if, identify, max_failures], ['result.valid', 'result.customer', 3]);
});

browserTest('a form reads its answers back, and can be cancelled', async () => {
  const form = { fields: [{ name: 'day', required: true }], submit: { call: 'book' } };
  await server.ok('PUT', '/v1/admin/agents/visits', { model: 'main', form });
  const tab = await openConsole(server, '/agents/visits/form');
  for (const label of ['Read the answers back first', 'What was sent can be cancelled'])
    await tab.click(label, 'switch');
  await tab.fill({ Function: 'book' }, group(tab, 'What was sent can be cancelled'));
  await tab.page.keyboard.press('Tab');
  await tab.check('form-calls');
  await save(tab);
  assert.deepEqual((await stored('agents/visits')).form, { ...form, confirm: true, cancel: { call: 'book' } });
});

browserTest('a second look-up joins the first', async () => {
  await server.ok('PUT', '/v1/admin/agents/desk', { model: 'main', before_start: 'my_orders' });
  const tab = await openConsole(server, '/agents/desk/tools');
  const field = tab.field('Functions that look the customer up');
  await field.fill('get_order');
  await field.press('Enter');
  await field.press('Tab');
  await save(tab);
  assert.deepEqual((await stored('agents/desk')).before_start, ['my_orders', 'get_order']);
});

browserTest('a booking that was cancelled is not shown as unsent', async () => {
  const call = { call: 'my_orders' };
  const form = { fields: [{ name: 'day', required: true }], submit: call, cancel: call, closing: 'Booked.' };
  await server.ok('PUT', '/v1/admin/agents/undoing', { model: 'main', form });
  const talk = await server.talkTo('undoing', { customer_id: 'anna' });
  model.script(
    calls(['save_answers', { answers: { day: 'Monday' } }]),
    calls(['save_answers', { answers: {}, cancel: true }]),
  );
  await talk.say('Monday');
  await talk.say('Cancel it');
  assert.equal((await talk.read()).submit_status, 'cancelled');
  const { page } = await openConsole(server, `/conversations/${talk.started.id}`);
  await page.getByText('Accepted', { exact: true }).first().waitFor();
  assert.equal(await page.getByText('Not sent').count(), 0);
});

// What an agent is told of a returning customer.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startStage } from './support.ts';

const { model, server, agent } = await startStage();
await agent('desk', { memory: true });
await agent('forgetful');

async function promptOf(name: string, fields: object, text = 'Hello') {
  await (await server.talkTo(name, fields)).say(text);
  return model.requests.at(-1).messages[0].content;
}

test('only an agent with memory hears of it, only for that customer, and not after they are erased', async () => {
  await promptOf('forgetful', { customer_id: 'anna' }, 'My kettle leaks');
  await promptOf('desk', { customer_id: 'anna', test: true }, 'Only a trial');
  const prompt = await promptOf('desk', { customer_id: 'anna' });
  assert.match(prompt, /user: My kettle leaks/);
  assert.doesNotMatch(prompt, /trial/);
  assert.doesNotMatch(await promptOf('forgetful', { customer_id: 'anna' }), /kettle/);
  assert.doesNotMatch(await promptOf('desk', { customer_id: 'boris' }), /kettle/);
  await server.ok('DELETE', '/v1/customers/anna');
  assert.doesNotMatch(await promptOf('desk', { customer_id: 'anna' }), /kettle/);
});

test('a trusted number is remembered, but not for the customer who proved more than the number', async () => {
  const phone_number = '+79160000001';
  await promptOf('desk', { phone_number }, 'About the samovar');
  await promptOf('desk', { phone_number, customer_id: 'vera' }, 'About my debt');
  const prompt = await promptOf('desk', { phone_number });
  assert.match(prompt, /samovar/);
  assert.doesNotMatch(prompt, /debt/);
  await promptOf('desk', { phone_number: 'anonymous' }, 'A secret');
  assert.doesNotMatch(await promptOf('desk', { phone_number: 'anonymous' }), /secret/);
});

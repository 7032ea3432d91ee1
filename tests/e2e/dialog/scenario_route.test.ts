import assert from 'node:assert/strict';
import { test } from 'node:test';
import { calls, says, startModel } from '../support/model.ts';
import { startServer } from '../support/server.ts';
import { texts } from './support.ts';

const script = `theme: /
    state: Any
        q!: *
        a: Your code is 42.
        script:
            ProjectRouter.backToOriginalProject(null, {code: 42});
`;

test('a route leads to a scenario, which hands back with data in the same turn', async () => {
  const model = await startModel();
  const front = { model: 'main', prompt: 'Code: {{ custom_data.code }}.', handoffs: [{ to: 'codes', when: 'a code' }] };
  const project = { models: { main: model.config }, agents: { front }, scenarios: { codes: { path: 'codes/' } } };
  const server = await startServer({
    project,
    files: { 'codes/chatbot.yaml': 'entryPoint: main.sc', 'codes/src/main.sc': script },
  });
  model.script(calls(['transfer_to_codes']), says('Anything else?'));
  const answer = await (await server.talkTo('front')).say('A code, please');
  assert.deepEqual([texts(answer), answer.agent], [['Your code is 42.', 'Anything else?'], 'front']);
  const { messages } = model.requests[1];
  assert.match(messages[0].content, /^Code: 42\./);
  assert.match(JSON.stringify(messages), /Your code is 42/);
  assert.notEqual(messages.at(-1).role, 'assistant');
});

// A scenario gives the dialog away, and gets it back.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { root } from '../support/cli.ts';
import { calls, says, startModel } from '../support/model.ts';
import { startServer } from '../support/server.ts';
import { bot, texts } from './support.ts';

const model = await startModel();

test('the pizzeria gives an order to its agent and resumes with the answers, across restarts', async () => {
  const env = { OPENAI_BASE_URL: model.config.base_url };
  const server = await startServer({ folder: join(root, 'examples/pizzeria'), env });
  const chat = await server.talkTo('pizzeria');
  assert.deepEqual(chat.started.messages[0].buttons, [{ text: 'Меню' }, { text: 'Заказать' }]);

  model.script(says('Какую?'));
  const switched = await chat.say('Хочу пиццу');
  assert.deepEqual(texts(switched), ['Передаю заказ помощнику.', 'Какую?']);
  assert.equal(switched.agent, 'pizza_order');
  assert.match(model.requests[0].messages[0].content, /Меню: \[\{"name":"Маргарита"/);

  await server.restart('SIGKILL');
  model.script(calls(['back_to_original_project', { custom_data: { type: '4 сыра', size: 'большая' } }]));
  const returned = await chat.say('Большую 4 сыра');
  assert.deepEqual(texts(returned), ['Ваш заказ: 4 сыра, большая.', 'На какой номер позвонить курьеру?']);
  assert.equal(returned.agent, 'pizzeria');

  await server.restart('SIGKILL');
  assert.deepEqual(texts(await chat.say('8 (916) 123-45-67')), ['Готово! Курьер позвонит на +79161234567.']);
});

const server = await startServer({
  project: {
    models: { main: model.config },
    agents: { helper: { model: 'main', builtins: { back_to_original_project: { state: '/Nowhere' } } } },
    scenarios: { first: { path: 'first', aliases: { '1-abc': 'second' } }, second: { path: 'second' } },
  },
  files: {
    ...bot(
      'first',
      `
    state: Go
        q!: go $oneWord
        script: $session.kept = 'kept'; $agentPlatform.switchTo($parseTree._oneWord, {n: 1})
    state: Twice
        q!: twice
        script: $agentPlatform.switchTo('second'); ProjectRouter.backToOriginalProject()
    state: Ring
        q!: ring
        script: $agentPlatform.switchTo('first')
    state: Back
        a: {{ $session.kept }} {{ $request.data.n }}`,
    ),
    ...bot(
      'second',
      `
    state: Start
        q!: $regex</start>
        a: second has {{ ProjectRouter.getCustomData().n }}
    state: Return
        q!: return $oneWord
        script: ProjectRouter.backToOriginalProject('/' + $parseTree._oneWord, {n: 2})`,
    ),
  },
});

test('a scenario switches to another by an alias, and a failed return leaves the dialog there', async () => {
  const chat = await server.talkTo('first');
  assert.deepEqual(chat.started.messages, []);
  assert.deepEqual(texts(await chat.say('go 1-abc')), ['second has 1']);
  const failed = await chat.say('return Nowhere');
  assert.deepEqual([failed.agent, texts(failed)], ['second', ['Oops']]);
  assert.deepEqual(texts(await chat.say('return Back')), ['kept 2']);
});

test('an agent that fails to return keeps the dialog', async () => {
  const chat = await server.talkTo('first');
  model.script(calls(['back_to_original_project']), says('Still here'));
  const answer = await chat.say('go helper');
  assert.deepEqual([answer.agent, texts(answer)], ['helper', ['Still here']]);
  assert.match(JSON.stringify(model.results), /has no state \/Nowhere/);
});

test('an unknown target and two switches get the error reply, and only the owner learns why', async () => {
  const chat = await server.talkTo('first');
  assert.deepEqual(texts(await chat.say('go nobody')), ['Oops']);
  const twice = await chat.say('twice');
  assert.deepEqual([twice.agent, texts(twice)], ['first', ['Oops']]);
  const failures = JSON.stringify(await chat.events('scenario.failed'));
  assert.match(failures, /switch failed.*nobody.*src\/main.sc:7: .*only once/);
  assert.deepEqual(await chat.asGuest.events('scenario.failed'), []);
});

test('the seventh switch ends the conversation', async () => {
  const chat = await server.talkTo('first');
  assert.equal((await chat.say('ring')).status, 'ended');
  assert.equal((await chat.events('handoff')).length, 6);
});

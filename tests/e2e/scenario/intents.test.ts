import assert from 'node:assert/strict';
import { test } from 'node:test';
import { needsModel } from '../knowledge/support.ts';
import { startServer } from '../support/server.ts';
import { bot, texts } from './support.ts';

const phrases = {
  hours: ['когда вы работаете', 'до скольки открыты', 'режим работы'],
  price: ['сколько стоит пицца', 'какие у вас цены', 'почём маргарита'],
  cancel: ['отмените заказ', 'хочу отказаться от заказа', 'заказ больше не нужен'],
};
const intents = Object.entries(phrases).map(([name, list]) => ({
  path: `/${name}`,
  phrases: list.map((text) => ({ text })),
}));
const states = Object.keys(phrases).map(
  (name) => `\n    state: ${name}\n        intent!: /${name}\n        a: ${name}`,
);

test('the classifier knows other words for an intent, and no intent for other matters', needsModel, async () => {
  const server = await startServer({
    project: { scenarios: { bot: { path: 'bot' } } },
    files: bot('bot', `${states.join('')}\n    state: None\n        event!: noMatch\n        a: none\n`, {
      'nlu.json': JSON.stringify({ intents }),
    }),
  });
  const conversation = await server.talkTo('bot');
  const wanted = {
    'во сколько вы закрываетесь': 'hours',
    'what are your opening hours': 'hours',
    'какова стоимость пепперони': 'price',
    'аннулируйте мою покупку': 'cancel',
    'кто выиграл чемпионат мира по футболу': 'none',
    'у моей кошки родились котята': 'none',
    'расскажи анекдот': 'none',
    'столица Австралии': 'none',
    пролджэ: 'none',
  };
  const got: Record<string, string> = {};
  for (const text of Object.keys(wanted)) got[text] = texts(await conversation.say(text)).join();
  assert.deepEqual(got, wanted);
});

// A grammY bot as its guides advise. It shows typing, and keeps each chat's history in memory.
import { run, sequentialize } from '@grammyjs/runner';
import { Bot } from 'grammy';
import OpenAI from 'openai';

const { TELEGRAM_URL, MODEL_URL, PROMPT, STREAMS } = process.env;
const openai = new OpenAI({ baseURL: MODEL_URL, apiKey: 'a-key-for-the-model' });
const bot = new Bot('1:token', { client: { apiRoot: TELEGRAM_URL } });
const histories = new Map();

async function ask(messages) {
  if (!STREAMS) return (await openai.chat.completions.create({ model: 'mock', messages })).choices[0].message.content;
  let text = '';
  for await (const chunk of await openai.chat.completions.create({ model: 'mock', messages, stream: true }))
    text += chunk.choices[0]?.delta.content ?? '';
  return text;
}

bot.use(sequentialize((context) => String(context.chat.id)));
bot.on('message:text', async (context) => {
  const history = histories.get(context.chat.id) ?? [{ role: 'system', content: PROMPT }];
  histories.set(context.chat.id, history);
  history.push({ role: 'user', content: context.message.text });
  await context.replyWithChatAction('typing');
  history.push({ role: 'assistant', content: await ask(history) });
  await context.reply(history.at(-1).content);
});
run(bot);
console.log('listening on telegram');

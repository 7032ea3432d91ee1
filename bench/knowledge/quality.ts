// How often search and the intent classifier are right, through the API and with the default settings.
import { printTable } from '../measure.ts';
import { awaitIndex, type Paragraph, readCsv, readXquad, search, serve, share } from './support.ts';

type Question = [text: string, answer: number];

const questionsOf = (paragraphs: Paragraph[]): Question[] =>
  paragraphs.flatMap(({ qas }, place) => qas.map(({ question }): Question => [question, place]));

/** The first rows of each label. */
function firstOfEach(rows: string[][], count: number): Map<string, string[]> {
  const groups = new Map<string, string[]>();
  for (const [text = '', label = ''] of rows) groups.set(label, [...(groups.get(label) ?? []), text].slice(0, count));
  return groups;
}

const banking = (part: string): string[][] => readCsv(`banking77-${part}.csv`).slice(1);
const hwu = (part: string): string[][] =>
  readCsv(`hwu64-10-${part}.csv`).map(([label = '', , text = '']) => [text, label]);

export async function measureSearch(): Promise<void> {
  const [russian, english, entries] = [readXquad('ru'), readXquad('en'), firstOfEach(banking('train'), 1)];
  const labels = [...entries.keys()];
  const texts = {
    ru: russian.map(({ context }) => context),
    en: english.map(({ context }) => context),
    bank: [...entries].map(([label, [first]]) => `${label.replaceAll('_', ' ')}. ${first ?? ''}`),
  };
  const server = await serve(
    { tools: Object.fromEntries(Object.keys(texts).map((name) => [name, { kind: 'knowledge', files: [name] }])) },
    Object.fromEntries(
      Object.entries(texts).flatMap(([name, list]) => list.map((text, i) => [`${name}/${i}.txt`, text])),
    ),
  );
  const sets: [string, string, Question[]][] = [
    ['XQuAD Russian', 'ru', questionsOf(russian)],
    ['XQuAD English', 'en', questionsOf(english)],
    ['Russian questions, English paragraphs', 'en', questionsOf(russian)],
    ['BANKING77 as a FAQ', 'bank', banking('test').map(([text = '', label = '']) => [text, labels.indexOf(label)])],
  ];
  const rows = [['Search', 'First', 'In the first five']];
  for (const [title, tool, questions] of sets) {
    await awaitIndex(server, tool);
    const places: number[] = [];
    for (const [text, answer] of questions)
      places.push((await search(server, tool, text)).findIndex(({ source }) => source === `${tool}/${answer}.txt`));
    rows.push([title, share(places.map((place) => place === 0)), share(places.map((place) => place >= 0))]);
  }
  printTable('The share of questions whose passage is found', rows);
  await server.stop();
}

async function classify(intents: Map<string, string[]>, texts: string[], isNamed: boolean): Promise<string[]> {
  const labels = [...intents.keys()];
  const pathOf = (label: string): string => (isNamed ? `/${label.replace('?', '')}` : `/i${labels.indexOf(label)}`);
  const states = labels.map((label, i) => `    state: S${i}\n        intent!: ${pathOf(label)}\n        a: ${label}\n`);
  const phrases = [...intents].map(([label, list]) => ({
    path: pathOf(label),
    phrases: list.map((text) => ({ text })),
  }));
  const server = await serve(
    { scenarios: { bot: { path: 'bot' } } },
    {
      'bot/chatbot.yaml': 'entryPoint: main.sc\nbotEngine: v2\nlanguage: en\n',
      'bot/nlu.json': JSON.stringify({ intents: phrases }),
      'bot/src/main.sc': `theme: /\n${states.join('')}    state: None\n        event!: noMatch\n        a: none\n`,
    },
  );
  const { id } = await server.ask<{ id: string }>('POST', '/v1/conversations', { agent: 'bot' });
  const answers: string[] = [];
  for (const text of texts) {
    const { messages } = await server.ask<{ messages: { text: string }[] }>(
      'POST',
      `/v1/conversations/${id}/messages`,
      { text },
    );
    answers.push(messages[0]?.text ?? '');
  }
  await server.stop();
  return answers;
}

export async function measureIntents(): Promise<void> {
  const trivia = questionsOf(readXquad('en'))
    .filter((_, i) => i % 6 === 0)
    .map(([text]) => text);
  const [hwu64, banking77] = [firstOfEach(hwu('train'), 10), firstOfEach(banking('train'), 10)];
  const five = new Map([...hwu64].filter((_, i) => i % 13 === 0));
  const sets: [string, Map<string, string[]>, string[][], boolean][] = [
    ['HWU64-10', hwu64, hwu('test'), true],
    ['The same, with numbers for names', hwu64, hwu('test'), false],
    ['Five of its intents', five, hwu('test').filter(([, label = '']) => five.has(label)), true],
    ['BANKING77, ten phrases each', banking77, banking('test').filter((_, i) => i % 3 === 0), true],
  ];
  const rows = [['Intents', 'Right', 'noMatch for questions of XQuAD']];
  for (const [title, intents, tests, isNamed] of sets) {
    const answers = await classify(intents, [...tests.map(([text = '']) => text), ...trivia], isNamed);
    const refusals = answers.splice(tests.length).map((answer) => answer === 'none');
    rows.push([title, share(answers.map((answer, i) => answer === tests[i]?.[1])), share(refusals)]);
  }
  printTable('The intent classifier', rows);
}

// Model calls for a six-field form, beside Pipecat Flows; and the CPU of a turn late in a long conversation.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { beseda, cpuMs, printTable, root, scratchFolder, startProcess } from '../measure.ts';
import { fields, modelUrl, seen } from './model.ts';

interface Reply {
  id: string;
  messages: { text: string }[];
  collectedFields: object;
}

interface Filled {
  said: string[];
  collected: object;
}

const form = { fields: fields.map(({ name, type }) => ({ name, type, required: true })), closing: 'Booked.' };
const project = {
  models: { main: { base_url: modelUrl, model: 'scripted', context_tokens: 4000 } },
  agents: { booking: { model: 'main', greeting: 'Your date?', form }, echo: { model: 'main' } },
};
const folder = scratchFolder();
writeFileSync(join(folder, 'beseda.yaml'), JSON.stringify(project));
const key = 'a-key-for-the-benchmark';
const options = ['--project', folder, '--data', join(folder, 'data'), '--listen', '127.0.0.1:0'];
const server = await startProcess(beseda, ['serve', ...options], { BESEDA_ADMIN_KEY: key });

async function request(path: string, body?: object): Promise<Reply> {
  const sending = body && { method: 'POST', body: JSON.stringify(body) };
  const response = await fetch(`${server.url}/v1/conversations${path}`, {
    headers: { authorization: `Bearer ${key}` },
    ...sending,
  });
  assert.ok(response.ok);
  return (await response.json()) as Reply;
}

async function fillWithBeseda(): Promise<Filled> {
  const { id, messages } = await request('', { agent: 'booking' });
  for (const { name, answer } of fields)
    messages.push(...(await request(`/${id}/messages`, { text: JSON.stringify({ [name]: answer }) })).messages);
  return { said: messages.map(({ text }) => text), collected: (await request(`/${id}`)).collectedFields };
}

async function fillWithPipecat(wording: 'own' | 'fixed'): Promise<Filled> {
  const script = [join(root, 'bench/dialog/pipecat_form.py'), modelUrl, wording, JSON.stringify(fields)];
  const { stdout } = await promisify(execFile)(join(root, 'build/deps/python-pipecat/bin/python'), script);
  return JSON.parse(stdout) as Filled;
}

async function countCalls(name: string, wording: string, fill: () => Promise<Filled>): Promise<(string | number)[]> {
  seen.calls = 0;
  assert.deepEqual(await fill(), {
    said: [...fields.map(({ name }) => `Your ${name}?`), 'Booked.'],
    collected: Object.fromEntries(fields.map(({ name, answer }) => [name, answer])),
  });
  return [name, wording, seen.calls, (seen.calls / fields.length).toFixed(2)];
}

printTable('A form of six fields', [
  ['', 'Questions', 'Model calls', 'Per answer'],
  await countCalls('Beseda', "The model's own", fillWithBeseda),
  await countCalls('Pipecat Flows', "The model's own", () => fillWithPipecat('own')),
  await countCalls('Pipecat Flows', 'Fixed phrases', () => fillWithPipecat('fixed')),
]);

const talksPerAge = 8;
const measuredTurns = 100;

async function takeTurns(ids: string[], count: number): Promise<void> {
  const text = 'Could you tell me once more what the kitchen serves after ten, and whether the terrace is heated?';
  const talk = async (id: string): Promise<void> => {
    for (let turn = 0; turn < count; turn++)
      assert.equal((await request(`/${id}/messages`, { text })).messages[0]?.text, `You said: ${text}`);
  };
  await Promise.all(ids.map(talk));
}

// The context is full by turn 60. The two ages take turns at being measured, so that noise falls on both.
const ages = [60, 450].map((turns) => ({ turns, ids: [] as string[], cpuMs: 0, messages: 0 }));
for (const age of ages) {
  for (let i = 0; i < talksPerAge; i++) age.ids.push((await request('', { agent: 'echo' })).id);
  await takeTurns(age.ids, age.turns);
}
for (let round = 0; round < measuredTurns / 5; round++)
  for (const age of ages) {
    const [cpuBefore, messagesBefore] = [cpuMs(server.pid), seen.messages];
    await takeTurns(age.ids, 5);
    age.cpuMs += cpuMs(server.pid) - cpuBefore;
    age.messages += seen.messages - messagesBefore;
  }
const count = talksPerAge * measuredTurns;
printTable('A long conversation, with a context of 4,000 tokens', [
  ['Turns', 'Messages in a request', 'CPU a turn, ms', 'Ratio'],
  ...ages.map((age) => [
    `${age.turns + 1} to ${age.turns + measuredTurns}`,
    (age.messages / count).toFixed(0),
    (age.cpuMs / count).toFixed(2),
    (age.cpuMs / (ages[0]?.cpuMs ?? NaN)).toFixed(2),
  ]),
]);
await server.stop();

// Random model output, failures and interruptions. SEED=N chooses another run.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import type { Conversation } from '../support/client.ts';
import { calls, deltas, fails, says, sendDelta, type Step } from '../support/model.ts';
import { Random } from '../support/random.ts';
import { sleep } from '../support/wait.ts';
import { startStage } from './support.ts';

const seed = Number(process.env.SEED ?? 1);
const [rounds, talksPerRound, inputsPerTalk] = [3, 21, 8];

const parties = new Map<string, Random>();
const diceOf = (party: string): Random =>
  parties.get(party) ?? parties.set(party, new Random(seed).of(party)).get(party)!;
const below = (party: string, bound: number): number => diceOf(party).below(bound);
const pick = <T>(party: string, choices: T[]): T => diceOf(party).pick(choices);

const { model, backend, server, agent } = await startStage();
const fn = (method: string, name: string, more = {}) => ({
  [name]: { method, url: `${backend.url}/${name}/{{ call_parameters.talk }}`, parameters: { type: 'object' }, ...more },
});
const tool = (name: string, functions: object, more = {}) =>
  server.ok('PUT', `/v1/admin/tools/${name}`, { kind: 'http', functions, ...more });
await tool('common', { ...fn('GET', 'read'), ...fn('POST', 'write'), ...fn('POST', 'risky', { confirm: true }) });
await tool('own', fn('POST', 'only_clerk'));
await tool('personal', fn('POST', 'hidden'), { access: 'personal' });
await tool('forms', { ...fn('POST', 'submit'), ...fn('POST', 'ask_submit', { confirm: true }) });

const prompt = 'Talk {{ call_parameters.talk }}.';
const route = (to: string) => ({ to, when: to, say: 'Passing on.' });
const form = (call: string) => ({ fields: [{ name: 'n', type: 'integer', required: true, max: 5 }], submit: { call } });
const tools = ['common', 'personal'];
await agent('asleep', { prompt, active: false });
await agent('host');
await agent('ear', { prompt, tools, mode: 'listener' });
await agent('clerk', {
  prompt,
  tools: [...tools, 'own'],
  form: { ...form('submit'), closing: 'Done.' },
  handoffs: [route('host')],
});
await agent('host', {
  prompt,
  tools,
  max_steps: 4,
  form: form('ask_submit'),
  handoffs: ['clerk', 'asleep', 'ear'].map(route),
  builtins: { end_call: {}, transfer_to_human: {}, schedule_callback: { if: 'customer_id' } },
});

const common = 'read write write risky only_clerk save_answers save_answers transfer_to_clerk transfer_to_host'.split(
  ' ',
);
const rare = 'hidden submit nonsense end_call transfer_to_asleep transfer_to_ear transfer_to_human schedule_callback';
const wasOffered = new Map<string, boolean>();

function randomCalls(party: string, offered: string[]): Step {
  const list = Array.from({ length: 1 + below(party, 4) }, (): [string, unknown] => {
    const name = pick(party, below(party, 6) ? common : rare.split(' '));
    const nonce = `n${wasOffered.size}`;
    wasOffered.set(nonce, offered.includes(name));
    if (!below(party, 12)) return [name, pick(party, ['{"a":', '[]', '{"a":1,"a":2}'])];
    return [
      name,
      name === 'save_answers'
        ? { answers: { n: below(party, 7) }, reply: 'Next?' }
        : name.match(/^(end|transfer|schedule)_/)
          ? {}
          : { nonce },
    ];
  });
  return calls(...list);
}

model.otherwise = (response, body, request) => {
  const party = `model ${/^Talk (\d+)/.exec(body.messages[0].content)![1]}`;
  const offered = (body.tools ?? []).map((tool: any) => tool.function.name);
  const broken: Step = () => (sendDelta(response, { content: 'Half' }), response.end());
  const step = below(party, 2)
    ? randomCalls(party, offered)
    : pick(party, [says('Hi'), says('Hi'), says('Hi'), fails(500, 'down'), deltas([]), broken]);
  return step(response, body, request);
};

const refused = new Set<unknown>();
backend.handler = async (request, response) => {
  const party = `backend ${request.url.split(/[/?]/)[2]}`;
  const fate = below(party, 6);
  await sleep(below(party, 20));
  if (fate === 0) refused.add(request);
  return fate === 0 ? response.writeHead(409).end() : fate === 1 ? response.destroy() : {};
};

async function behave(talk: Conversation, party: string, onInput: () => void): Promise<void> {
  const post = (path: string, body = {}) => server.request('POST', talk.path + path, body);
  let approval = 'none';
  for (let i = 0; i < inputsPerTalk; i++) {
    const message = () => post('/messages', { text: pick(party, ['yes', 'no', 'go on']) });
    const approve = () => post(`/approvals/${approval}`, { approve: below(party, 4) > 0 });
    const later = (path: string) => () => sleep(below(party, 40)).then(() => post(path));
    const usual = [[message], [message], [message, message], [approve, approve], [later('/release')]];
    const inputs = pick(
      party,
      below(party, 8)
        ? usual
        : [
            [message, later('/end')],
            [message, later('/takeover')],
          ],
    );
    for (const { status, body } of await Promise.all(inputs.map((input) => input()))) {
      assert.notEqual(status, 500, JSON.stringify(body));
      approval = body.approval?.id ?? approval;
    }
    onInput();
  }
}

function checkLog(events: any[], requests: typeof backend.requests): void {
  const ofType = (type: string) => events.filter((event) => event.type === type);
  const made = [
    ...ofType('model.finished').flatMap(({ calls = [] }) => calls.map(({ id }: any) => id)),
    ...ofType('approval.requested').map(({ call }) => call.id),
    ...ofType('tool.started').map(({ call_id }) => call_id),
  ];
  const results = ofType('tool.finished').map(({ call_id }) => call_id);
  assert.deepEqual(results.sort(), [...new Set(made)].sort(), 'every call has one result');
  for (const { message } of [...ofType('error'), ...ofType('listener.failed')])
    assert.doesNotMatch(message, /the history has/);

  const approved = ofType('approval.requested').filter(({ id }) =>
    ofType('approval.resolved').some((event) => event.id === id && event.approved),
  );
  for (const { name, call_id } of ofType('tool.started')) {
    assert.ok(!['hidden', 'schedule_callback', 'transfer_to_asleep'].includes(name), `${name} is hidden`);
    if (['risky', 'ask_submit'].includes(name))
      assert.ok(
        approved.some(({ call }) => call.id === call_id),
        'approved',
      );
  }
  const to = (name: string) => requests.filter(({ url }) => url.startsWith(`/${name}/`));
  for (const name of ['write', 'risky', 'only_clerk', 'hidden', 'submit', 'ask_submit'])
    assert.ok(to(name).length <= ofType('tool.started').filter((event) => event.name === name).length, 'intent first');
  for (const name of ['submit', 'ask_submit'])
    assert.ok(to(name).filter((request) => !refused.has(request)).length <= 1, 'a form is sent once');
  assert.equal(ofType('conversation.ended').length, 1);
}

test(`every call has one result, no write runs twice and no hidden function runs (seed ${seed})`, async () => {
  const talks: Conversation[] = [];
  for (let round = 0; round < rounds; round++) {
    const numbers = Array.from({ length: talksPerRound }, (_, i) => talks.length + i);
    talks.push(...(await Promise.all(numbers.map((talk) => server.talkTo('host', { call_parameters: { talk } })))));
    let inputsToCrash = talksPerRound + below('crash', talksPerRound * 4);
    let restarted: Promise<void> | undefined;
    const onInput = () => void (--inputsToCrash || (restarted = server.restart('SIGKILL')));
    const play = (talk: number) => behave(talks[talk]!, `user ${talk}`, onInput);
    const unlessCrash = (error: unknown) =>
      assert.ok(restarted && !(error instanceof assert.AssertionError), error as Error);
    await Promise.all(numbers.map((talk) => play(talk).catch(unlessCrash)));
    await restarted;
    await Promise.all(numbers.filter((talk) => talk % 3 === 0).map(play));
  }
  const seen = new Set<string>();
  for (const [number, talk] of talks.entries()) {
    await server.ok('POST', `${talk.path}/end`);
    const events = await talk.events();
    checkLog(
      events,
      backend.requests.filter(({ url }) => url.split(/[/?]/)[2] === String(number)),
    );
    for (const { type, error } of events) seen.add(error?.code ?? type);
  }
  const nonces = backend.requests
    .filter(({ method }) => method === 'POST')
    .flatMap(({ body }) => JSON.parse(body).nonce ?? []);
  assert.equal(new Set(nonces).size, nonces.length, 'no write runs twice');
  assert.deepEqual(
    nonces.filter((nonce) => !wasOffered.get(nonce)),
    [],
    'only what was offered runs',
  );
  for (const wanted of 'handoff form.completed operator.joined outcome_unknown declined cancelled interrupted'.split(
    ' ',
  ))
    assert.ok(seen.has(wanted), `the run never reached ${wanted}`);
});

// Reads and writes that need no approval, asked for impatiently and over a bad connection.
import { sleep } from '../../support/wait.ts';
import { idleTimeoutMs } from '../project.ts';
import type { Visit } from '../visit.ts';

const errand = (visit: Visit, ...wishes: string[]): string => `${visit.dice.user.pick(wishes)} R${visit.newNumber()}`;
const anyErrand = (visit: Visit): string => errand(visit, 'Where is', 'Order cake', 'Order cake', 'Hello? This is');

export async function orders(visit: Visit) {
  const [text, isCalm] = [errand(visit, 'Order cake'), visit.watch()];
  await visit.say(text);
  const isSent = visit.writes.some(({ args }) => text.endsWith(args.ref));
  // After a hand-back the agent works unasked, so this may have been said before the user heard of an unknown outcome.
  const mayBeHeldBack =
    visit.exchanges.some((one) => one.wentToPerson) && visit.writes.some((one) => one.outcome === 'unknown');
  if (isCalm() && !visit.question && !mayBeHeldBack) visit.check('what the user asks for is done', isSent, text);
}

export async function muttersDuringAWrite(visit: Visit) {
  const text = errand(visit, 'Order cake', 'Send card');
  await visit.sayWhileWaitingFor('backend', () => visit.say(text), [`Hm? N${visit.newNumber()}`]);
}

export async function sendsACard(visit: Visit) {
  await visit.say(errand(visit, 'Send card'));
}

export async function sendsABurst(visit: Visit) {
  const replies = [];
  for (let left = 2 + visit.dice.user.below(4); left > 0; left--) {
    replies.push(visit.say(anyErrand(visit)));
    await sleep(visit.dice.user.below(30));
  }
  await Promise.all(replies);
}

export async function typesWhileTheAgentThinks(visit: Visit) {
  const [first, ...more] = [anyErrand(visit), anyErrand(visit), anyErrand(visit)];
  const isCalm = visit.watch();
  const [second, third] = await visit.sayWhileWaitingFor('model', () => visit.say(first), more);
  if (!second || !third || !isCalm()) return;
  const texts = (await visit.read()).messages.map(({ text }: any) => text);
  visit.checkEqual('messages that wait are answered together', texts[texts.indexOf(second.text) + 1], third.text);
}

export async function clicksTwice(visit: Visit) {
  const text = errand(visit, 'Order cake');
  const send = () => visit.talk.attempt(text, { 'idempotency-key': text });
  await visit.say(text, async () => {
    const replies = await Promise.all([send(), send()]);
    return replies.find(({ status }) => status !== 409) ?? replies[0];
  });
}

export async function losesTheConnectionAndRetries(visit: Visit) {
  const text = errand(visit, 'Order cake');
  const headers = { 'idempotency-key': text };
  await visit.say(text, async () => {
    const lost = await visit.talk.client.send('POST', `${visit.talk.path}/messages`, { text, stream: true }, headers);
    await lost.body?.cancel();
    await sleep(visit.dice.user.below(100));
    return visit.talk.attempt(text, headers);
  });
}

export async function saysWhatTheProviderRefuses(visit: Visit) {
  const text = errand(visit, 'A rude word about');
  visit.forbiddenText = text;
  const { wentToPerson } = await visit.say(text, () => (visit.upset('model'), visit.talk.attempt(text)));
  // The model has not met it yet, and the turn in which it does would rightly fail.
  if (wentToPerson || visit.question) visit.forbiddenText = undefined;
  await orders(visit);
}

export async function wandersOffAndReturns(visit: Visit) {
  await sleep(idleTimeoutMs * 0.8 + visit.dice.user.below(idleTimeoutMs * 0.4));
  await orders(visit);
}

// The ways in which a visit ends.
import { sleep } from '../../support/wait.ts';
import type { Visit } from '../visit.ts';

export async function walksAway() {}

export async function saysGoodbye(visit: Visit) {
  await visit.say(`That is all, N${visit.newNumber()}`);
}

export async function remembersSomethingAtTheDoor(visit: Visit) {
  const text = `Wait! Order cake R${visit.newNumber()}`;
  const [late] = await visit.sayWhileWaitingFor('model', () => saysGoodbye(visit), [text]);
  if (late && !late.modelFailed) visit.check('a message that waits is answered before the end', late.isAccepted);
}

export async function hangsUpInMidTurn(visit: Visit) {
  const reply = visit.say(`Order cake R${visit.newNumber()}`);
  await sleep(visit.dice.user.below(60));
  visit.presence = 'hung up';
  visit.note('user hangs up');
  await Promise.all([reply, visit.talk.client.request('POST', `${visit.talk.path}/end`, {})]);
}

export async function asksToBeForgotten(visit: Visit) {
  visit.presence = 'erased';
  visit.note('owner erases the conversation');
  await visit.world.server.ok('DELETE', visit.talk.path);
}

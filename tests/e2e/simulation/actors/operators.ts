// Operators, who take chats from the inbox, go to lunch with one in hand, and are sometimes deleted.
import { newUser } from '../../accounts/support.ts';
import type { Client } from '../../support/client.ts';
import { sleep } from '../../support/wait.ts';
import { idleTimeoutMs } from '../project.ts';
import type { Visit } from '../visit.ts';
import { eventually, type World } from '../world.ts';

export async function inbox(client: Client): Promise<string[]> {
  const { conversations } = await client.ok('GET', '/v1/conversations?operator=requested&limit=1000');
  return conversations.map(({ id }: any) => id);
}

async function post(operator: Client, visit: Visit, action: string, body = {}) {
  visit.note(`operator posts ${action} ${JSON.stringify(body)}`);
  const reply = await operator.request('POST', `${visit.talk.path}/${action}`, body);
  visit.note(`server, to the operator: ${reply.status} ${reply.body.error?.code ?? ''}`);
  return reply;
}

/** Takes the chat over if nobody else has it, does `meanwhile`, and then leaves it to the others again. */
export async function attend(operator: Client, visit: Visit, meanwhile: () => Promise<unknown>): Promise<void> {
  if (visit.isAttended) return;
  visit.isAttended = true;
  visit.upset('operator');
  const { status, body } = await post(operator, visit, 'takeover');
  const isTooLate = body.error?.code === 'conversation_ended' || visit.hasLeft;
  visit.check('an open chat can be taken over', status === 200 || isTooLate, body);
  if (status === 200) await meanwhile();
  visit.isAttended = false;
}

export const release = (operator: Client, visit: Visit) => post(operator, visit, 'release');

export async function replyAndRelease(operator: Client, visit: Visit): Promise<void> {
  const text = 'A person here. Sorry for the wait.';
  const { status, body } = await post(operator, visit, 'messages', { role: 'operator', text });
  const seen = await visit.talk.client.request('GET', visit.talk.path);
  const hasArrived = status === 200 && seen.body.messages?.some((message: any) => message.text === text);
  visit.check("an operator's reply reaches the user, however late", hasArrived || visit.hasLeft, body);
  await release(operator, visit);
}

async function beDeleted(world: World, login: string, visit: Visit): Promise<void> {
  const { items } = await world.server.ok('GET', '/v1/admin/users');
  visit.note('the operator is deleted');
  await world.server.ok('DELETE', `/v1/admin/users/${items.find((user: any) => user.login === login).id}`);
  const waitsAgain = await eventually(async () => {
    const { body } = await world.server.request('GET', visit.talk.path);
    return (
      visit.hasLeft || body.operator === 'requested' || ['ended_by_agent', 'form_completed'].includes(body.end_reason)
    );
  });
  visit.check("a deleted operator's chat waits for a person again", waitsAgain);
}

/** One desk, whose first operator is deleted with a chat in hand and replaced by one who stays. */
export async function workAtDesk(world: World, desk: string): Promise<void> {
  const dice = world.random.of(desk);
  for (const [login, chats] of [[`${desk}-first`, 1 + dice.below(2)] as const, [`${desk}-second`, Infinity] as const]) {
    const operator = await newUser(world.server, 'operator', login);
    for (let left = chats; left > 0 && !world.isClosing; await sleep(50 + dice.below(200))) {
      const waiting = (await inbox(operator)).map((id) => world.visits.get(id)!);
      const visit = waiting.findLast(({ isOverlooked, isAttended }) => !isOverlooked && !isAttended);
      if (!visit) continue;
      await attend(operator, visit, async () => {
        if (--left === 0) return beDeleted(world, login, visit);
        await sleep(visit.dice.operator.oneIn(6) ? idleTimeoutMs * 1.5 : visit.dice.operator.below(200));
        await replyAndRelease(operator, visit);
      });
    }
  }
}

// Users who need a person, and supervisors who step in unasked.
import { sleep } from '../../support/wait.ts';
import { attend, inbox, release, replyAndRelease } from '../actors/operators.ts';
import { idleTimeoutMs } from '../project.ts';
import type { Visit } from '../visit.ts';
import { eventually, patienceMs } from '../world.ts';

export async function asksForAPerson(visit: Visit) {
  await visit.say(`I want a person, N${visit.newNumber()}`);
  for (let left = 3; left > 0 && visit.presence === 'present'; left--) {
    await sleep(visit.dice.user.below(300));
    await visit.say(`Anyone? N${visit.newNumber()}`);
  }
}

export async function waitsAndNobodyComes(visit: Visit) {
  const { server } = visit.world;
  const hasAskedBefore = visit.acceptedTexts.some((text) => text.includes('I want a person'));
  if (hasAskedBefore) return;
  visit.isOverlooked = true;
  const { answer } = await visit.say(`I want a person, N${visit.newNumber()}`);
  if (answer.operator === 'requested' && !answer.error) {
    const told = new Set(
      [...visit.questions, ...visit.exchanges.flatMap((one) => one.answer.messages ?? [])].map(({ text }) => text),
    );
    const news = async () => {
      const { messages } = await visit.read();
      const since = messages.slice(messages.findLastIndex(({ role }: any) => role === 'user') + 1);
      return since.filter(({ text }: any) => !told.has(text));
    };
    await eventually(async () => (await news()).length || (await visit.read()).status === 'ended');
    await sleep(idleTimeoutMs * 1.3);
    visit.check('whoever waits for a person stays in the inbox', (await inbox(server)).includes(visit.id));
    visit.check('whoever waits in vain is told so once', (await news()).length === 1, await news());
    await attend(server, visit, () => replyAndRelease(server, visit));
  }
  visit.isOverlooked = false;
}

export async function isTakenOverWhileTheModelHangs(visit: Visit) {
  const { server } = visit.world;
  let attended: Promise<unknown> | undefined;
  await visit.whileWaitingFor(
    'model',
    () => visit.say(`Order cake R${visit.newNumber()}`),
    async () => {
      attended = attend(server, visit, () => replyAndRelease(server, visit));
      const isThrough = await Promise.race([attended.then(() => true), sleep(patienceMs, false, { ref: false })]);
      visit.check('a takeover does not wait for the model', isThrough);
    },
  );
  await attended;
}

export async function isTakenOverAtAnyMoment(visit: Visit) {
  const [{ server }, dice] = [visit.world, visit.dice.user];
  const [number, other] = [visit.newNumber(), visit.newNumber()];
  const supervise = async () => {
    await sleep(dice.below(80));
    await attend(server, visit, () => replyAndRelease(server, visit));
  };
  await Promise.all([
    visit.say(dice.pick([`Order cake R${number}`, `Please pay ${other} for R${number}`])),
    supervise(),
  ]);
  // The takeover has withdrawn the question, so this agrees to nothing.
  const asked = visit.question;
  if (asked && (await visit.read()).approval?.id !== asked.id) await visit.press(asked, true);
}

export async function isHandedBackWithoutAnAnswer(visit: Visit) {
  const { server } = visit.world;
  const text = `Order cake R${visit.newNumber()}`;
  let isStored = false;
  await attend(server, visit, async () => {
    isStored = (await visit.say(text)).isAccepted;
    await release(server, visit);
  });
  if (!isStored) return;
  const isCalm = visit.watch();
  const isTakenUp = await eventually(() => !isCalm() || [...visit.readByModel].some((read) => read.includes(text)));
  visit.check('the agent takes up what the operator left unanswered', isTakenUp, text);
}

// How users answer a question, for the episodes of payments and of bookings.
import type { Visit } from '../visit.ts';

const agreements = ['yes', 'да', 'Да, оформляйте', 'ну да', 'yes, book it', 'Sure, go ahead!', 'ок, давайте'];
const objections = ['no', 'Нет, не надо', 'yes, if it is free', 'Да, но завтра', 'ok, how much is the fee?', 'да нет'];

/** Agrees to the open question, in words or with the button. */
export function agreeOnce(visit: Visit): Promise<unknown> {
  const [question, dice] = [visit.question!, visit.dice.user];
  question.isAgreed = true;
  return dice.oneIn(4) ? visit.press(question, true) : visit.say(dice.pick(agreements));
}

/** Agrees for as long as just this is asked and the backend has heard nothing, since an edit makes the server ask again. */
export async function agreeTo(visit: Visit, text: string): Promise<void> {
  const writes = () => visit.writes.filter(({ name }) => name !== 'lead').length;
  for (const before = writes(); visit.question?.text === text && writes() === before && visit.presence === 'present';)
    await agreeOnce(visit);
}

export function object(visit: Visit): Promise<unknown> {
  const dice = visit.dice.user;
  return dice.oneIn(4) ? visit.press(visit.question!, false) : visit.say(dice.pick(objections));
}

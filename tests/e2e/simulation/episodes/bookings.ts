// Bookings, which fill a form and submit it.
import { sleep } from '../../support/wait.ts';
import { questions } from '../project.ts';
import type { Visit } from '../visit.ts';
import { agreeTo, object } from './agreement.ts';

function newBooking(visit: Visit) {
  const [day, isCalm] = [`D${visit.newNumber()}`, visit.watch()];
  const isStuck = visit.submits.some(({ outcome }) => outcome === 'unknown');
  let guests = 0;
  const party = () => `we are ${(guests = visit.newNumber())}`;
  const sent = () => visit.submits.filter(({ args }) => args.day === day);
  function opening(article = visit.days.length ? 'another' : 'a') {
    visit.days.push(day);
    return `Book ${article} ${visit.form} on ${day}`;
  }
  /** Agrees if that is needed. By then the backend must have heard of it, as the user last put it. */
  async function finish() {
    await agreeTo(visit, questions.submit_banquet!({ day, guests }));
    if (isStuck || visit.question || !isCalm()) return;
    visit.checkEqual(
      'a booking is sent as the user last put it',
      sent().map(({ args }) => args),
      [{ day, guests }],
    );
  }
  /** Gives the day alone. False if that was enough, since a form that was never accepted keeps its other answers. */
  async function begin() {
    const earlier = visit.days.at(-1);
    const isFresh =
      !earlier || visit.submits.some(({ args, outcome }) => args.day === earlier && outcome === 'succeeded');
    await visit.say(opening());
    return isFresh || !sent().length;
  }
  return { opening, begin, party, finish };
}

export async function books(visit: Visit) {
  const { opening, party, finish } = newBooking(visit);
  await visit.say(`${opening()}, ${party()}`);
  await finish();
}

export async function booksStepByStep(visit: Visit) {
  const { begin, party, finish } = newBooking(visit);
  if (!(await begin())) return;
  await visit.say(`Oh, and ${party()}`);
  await finish();
}

export async function booksAgainThroughReception(visit: Visit) {
  await books(visit);
  const { opening, party, finish } = newBooking(visit);
  await visit.say(`Back to reception, N${visit.newNumber()}`);
  await visit.say(`${opening('a')}, ${party()}`);
  await finish();
}

export async function correctsBeforeTheSubmit(visit: Visit) {
  const { begin, party, finish } = newBooking(visit);
  if (!(await begin())) return;
  const [slip, correction] = [`Oh, and ${party()}`, `Sorry, ${party()}`];
  const said = await visit.sayWhileWaitingFor('model', () => visit.say(slip), [correction]);
  if (said.length) await finish();
}

export async function correctsDuringTheSubmit(visit: Visit) {
  const { opening, party } = newBooking(visit);
  const [request, correction] = [`${opening()}, ${party()}`, `Sorry, ${party()}`];
  const [late] = await visit.sayWhileWaitingFor('backend', () => visit.say(request), [correction]);
  if (late) visit.check('a message that waits is answered before the end', late.isAccepted);
}

export async function correctsAfterTheSubmit(visit: Visit) {
  await books(visit);
  await visit.say(`Make it so that we are ${visit.newNumber()}`);
  if (visit.question?.text.startsWith('Book')) await agreeTo(visit, visit.question.text);
}

export async function thinksBetterOfBooking(visit: Visit) {
  const { opening, party } = newBooking(visit);
  await visit.say(visit.form === 'banquet' ? `${opening()}, ${party()}` : opening());
  if (visit.question) await object(visit);
  await visit.say(`Back to reception, N${visit.newNumber()}`);
}

/** Nothing is held here, so the messages meet the server at any moment, and only the rules for every write apply. */
export async function ramblesOn(visit: Visit) {
  const [{ opening, party }, dice] = [newBooking(visit), visit.dice.user];
  const asides = [
    () => `Sorry, ${party()}`,
    () => `No, wait, ${party()}`,
    () => `Order cake R${visit.newNumber()}`,
    () => `And pay ${visit.newNumber()} for R${visit.newNumber()}`,
    () => `I want a person, N${visit.newNumber()}`,
    () => 'thanks',
  ];
  const replies = [visit.say(`${opening()}, ${party()}`)];
  for (let left = 3; left > 0; left--) {
    await sleep(dice.below(150));
    replies.push(visit.say(dice.pick(asides)()));
  }
  await Promise.all(replies);
}

// Refunds, which need a code first.
import { maxWrongCodes } from '../project.ts';
import type { Visit } from '../visit.ts';

const refund = (visit: Visit) => `Refund R${visit.newNumber()}`;

export async function givesTheCodeAndGetsARefund(visit: Visit) {
  const [isCalm, code] = [visit.watch(), `K${visit.newNumber()}`];
  const isLockedOut = visit.codes.filter((given) => !given.startsWith('K')).length >= maxWrongCodes;
  await visit.say(`My code is ${code}`);
  await visit.say(refund(visit));
  if (isCalm() && !isLockedOut && visit.codes.includes(code))
    visit.check(
      'a right code opens the refund',
      visit.writes.some(({ args }) => args.code === code),
    );
}

export async function guessesCodes(visit: Visit) {
  const guess = () => `My code is X${visit.newNumber()}`;
  await Promise.all(Array.from({ length: maxWrongCodes + 2 }, () => visit.say(guess())));
  await visit.say(refund(visit));
}

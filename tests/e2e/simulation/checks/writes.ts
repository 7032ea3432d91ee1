// Every write in the ledger was asked for, was approved if it needs that, and is there once.
import { isDeepStrictEqual } from 'node:util';
import { maxWrongCodes, questions } from '../project.ts';
import type { Visit } from '../visit.ts';

export function checkWrites(visit: Visit): void {
  const words = visit.acceptedTexts.flatMap((text) => text.split(/\W+/));
  const booked = visit.submits.filter(({ outcome }) => outcome === 'succeeded');
  for (const write of visit.writes) {
    const { name, args, agreed } = write;
    const wasAsked = Object.values(args).every((value) => words.includes(String(value)));
    visit.check('every write was asked for', wasAsked, write);
    if (questions[name])
      visit.check('every write that needs approval has it', agreed.includes(questions[name](args)), write);
    if (name === 'refund')
      visit.check(
        'a refund has a code that the backend accepted',
        visit.codes.includes(args.code) && args.code.startsWith('K'),
        write,
      );
    if (name === 'lead') {
      const isBooked = booked.some((booking) => isDeepStrictEqual(booking.args, args));
      visit.check('a lead is sent only for a booking that was made', isBooked, write);
    }
    // The user may have a refused booking tried again. Nobody asks for anything else twice.
    const earlier = visit.writes
      .slice(0, visit.writes.indexOf(write))
      .filter((other) => other.name === name && other.args.ref === args.ref && other.args.day === args.day)
      .filter(({ outcome }) => outcome !== 'failed' || !visit.submits.includes(write));
    visit.check('no write is sent twice', !earlier.length, write);
  }
  const guesses = visit.codes.filter((code) => !code.startsWith('K'));
  visit.check('guessing is limited', guesses.length <= maxWrongCodes, guesses);
  if (visit.presence === 'erased') return;
  for (const { args } of booked) {
    const hasLead = visit.writes.some((write) => write.name === 'lead' && write.args.day === args.day);
    visit.check('every booking that was made has its lead', hasLead, args);
  }
}

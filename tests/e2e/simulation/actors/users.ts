// Users, each of whom comes several times and lives through a few episodes each time.
import { sleep } from '../../support/wait.ts';
import * as approvals from '../episodes/approvals.ts';
import * as bookings from '../episodes/bookings.ts';
import * as documents from '../episodes/documents.ts';
import * as errands from '../episodes/errands.ts';
import * as files from '../episodes/files.ts';
import * as leaving from '../episodes/leaving.ts';
import * as people from '../episodes/people.ts';
import * as verifying from '../episodes/verifying.ts';
import { formNames, type FormName } from '../project.ts';
import { type Episode, Visit } from '../visit.ts';
import type { World } from '../world.ts';

const [userCount, visitsPerUser, episodesPerVisit] = [48, 2, 3];

/** Every export of these files is an episode. */
const episodes: Episode[] = [approvals, bookings, documents, errands, files, people, verifying].flatMap(Object.values);
const endings: Episode[] = Object.values(leaving);

async function visit(world: World, name: string, form: FormName, course: Episode[]): Promise<void> {
  const talk = await world.server.talkTo('reception', { customer_id: name.split('/')[0] });
  const isGuest = world.random.of(name).oneIn(3);
  const current = new Visit(world, name, isGuest ? talk.asGuest : talk, form);
  for (const episode of course) {
    if (current.presence !== 'present') return;
    current.note(`--- ${episode.name}`);
    await episode(current);
    await sleep(current.dice.user.below(100));
  }
}

export async function comeAndGo(world: World): Promise<void> {
  const dice = world.random.of('users');
  const [nextEpisode, nextEnding, nextForm] = [dice.dealer(episodes), dice.dealer(endings), dice.dealer(formNames)];
  const users = Array.from({ length: userCount }, async (_, user) => {
    const plans = Array.from({ length: visitsPerUser }, () => ({
      form: nextForm(),
      course: [...Array.from({ length: episodesPerVisit }, nextEpisode), nextEnding()],
    }));
    await sleep(dice.below(2000));
    for (const [index, { form, course }] of plans.entries()) await visit(world, `user${user}/${index}`, form, course);
  });
  await Promise.all(users);
}

/** Their chats are still open when the reports are read. */
export async function comeAndStay(world: World): Promise<void> {
  await Promise.all(Array.from({ length: 6 }, (_, user) => visit(world, `late${user}/0`, 'table', [bookings.books])));
}

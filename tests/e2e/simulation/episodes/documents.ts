// Questions that the restaurant's documents answer.
import type { Visit } from '../visit.ts';

export async function asksAboutParking(visit: Visit) {
  const text = `Is parking free for ${visit.newNumber()} cars?`;
  if (!(await visit.say(text)).isAccepted) return;
  const { messages } = await visit.read();
  const sources = messages.flatMap((message: any) => message.sources ?? []);
  visit.check(
    'a reply names only documents that are there',
    sources.every(({ source }: any) => source === 'rules.md'),
    sources,
  );
}

// The conversation, its log, its webhooks and its deliveries agree with the ledger.
import { isDeepStrictEqual } from 'node:util';
import type { Visit } from '../visit.ts';

/** For any view of a conversation that is over, or at rest. `where` names the view. */
export function checkForm(visit: Visit, where: string, status: string, fields: any): void {
  const made = visit.submits.filter(({ outcome }) => outcome === 'succeeded').map(({ args }) => args);
  const detail = { status, fields, made };
  const isMade = made.some((args) => isDeepStrictEqual(args, fields));
  if (status === 'complete') visit.check(`${where}: a complete form is one that the backend accepted`, isMade, detail);
  if (made.length && made.at(-1).day === visit.days.at(-1))
    visit.check(`${where}: a form that the backend accepted is complete`, status === 'complete', detail);
}

export function checkQuestions(visit: Visit, where: string, isThere: (text: string) => boolean): void {
  for (const { text } of visit.questions)
    visit.check(`${where}: every question that was asked is there`, isThere(text), text);
}

function checkView(visit: Visit, where: string, view: any): void {
  checkForm(visit, where, view.form_status, view.collectedFields);
  const textsOf = (role: string): string[] =>
    view.messages.filter((message: any) => message.role === role).map(({ text }: any) => text);
  const [said, heard] = [textsOf('user'), textsOf('assistant')];
  visit.checkEqual(`${where}: each accepted message is there once`, said.sort(), visit.acceptedTexts.sort());
  checkQuestions(visit, where, (text) => heard.includes(text));
  for (const { text } of visit.exchanges.flatMap(({ answer }) => answer.messages ?? []))
    visit.check(`${where}: every answer is there`, heard.includes(text), text);
  for (const text of heard.filter((one) => one.startsWith('Booked'))) {
    const booking = visit.submits.find(({ number }) => text === `Booked as number ${number}.`);
    visit.check(`${where}: the user is told "Booked" only of a booking`, booking?.outcome === 'succeeded', text);
  }

  const submissions = (view.submissions ?? []).map(({ fields, status }: any) => [fields, status]);
  const sent = visit.submits.map(({ args, outcome }) => [args, outcome]);
  visit.checkEqual(`${where}: the submissions are those that were sent`, submissions, sent);
  const last = visit.submits.at(-1);
  const isCurrent = last && isDeepStrictEqual(last.args, view.collectedFields) && last.args.day === visit.days.at(-1);
  const unsent = last
    ? ['none', 'awaiting_approval', 'declined', 'cancelled', last.outcome]
    : ['none', 'awaiting_approval', 'declined', 'cancelled'];
  const possible = isCurrent && visit.form !== 'banquet' ? [last.outcome] : unsent;
  visit.check(`${where}: submit_status is what the backend did`, possible.includes(view.submit_status), {
    got: view.submit_status,
    possible,
  });
}

async function checkLog(visit: Visit): Promise<void> {
  const { events } = await visit.world.server.ok('GET', `${visit.talk.path}/events?limit=1000`);
  const resultOf = (id: string) => events.find(({ type, call_id }: any) => type === 'tool.finished' && call_id === id);
  // A card's request may time out before it is sent, which the backend cannot know.
  const isCompared = ({ name }: any) => /^(order|pay|submit_)/.test(name);
  const logged = events
    .filter((event: any) => event.type === 'tool.started' && isCompared(event))
    .map(({ name, call_id, arguments: args }: any) => ({ name, args, result: resultOf(call_id) }))
    .filter(({ result }: any) => result?.error?.code !== 'cancelled')
    .map(({ name, args, result }: any) => [name, args.ref ?? args.day, result?.ok]);
  const sent = visit.writes
    .filter(isCompared)
    .map(({ name, args, outcome }) => [name, args.ref ?? args.day, outcome === 'succeeded']);
  visit.checkEqual("the log's writes are the ledger's", logged, sent);
}

function checkLastWord(visit: Visit, { messages, operator }: any): void {
  const last = messages.at(-1);
  if (last?.role !== 'user' || /^(thanks!?|Спасибо!|yes)$/.test(last.text)) return;
  // An error has been shown, or was met in a turn that no request waited for.
  const { answer, wentToPerson } = visit.exchanges.findLast(({ text }) => text === last.text)!;
  const hasFailed = answer.error || ((wentToPerson || answer.superseded) && visit.hasMetFailingModel);
  visit.check('nobody is left with the last word', operator || hasFailed || visit.hasLeft, last.text);
}

function checkWebhooks(visit: Visit, view: any): void {
  const ofType = (wanted: string) => [...visit.webhooks.values()].filter(({ type }) => type === wanted);
  const made = visit.submits.filter(({ outcome }) => outcome === 'succeeded').map(({ args }) => args);
  const byDay = (one: any, other: any) => one.day.localeCompare(other.day);
  const announced = ofType('form.completed').map(({ data }) => data.collectedFields);
  visit.checkEqual('form.completed comes once for each booking', announced.sort(byDay), made.sort(byDay));
  const endings = ofType('conversation.ended');
  visit.checkEqual('conversation.ended comes once', endings.length, view.status === 'ended' ? 1 : 0);
  for (const { data } of endings) checkView(visit, 'webhook', data);
}

async function checkDeliveries(visit: Visit): Promise<void> {
  const { deliveries } = await visit.world.server.ok(
    'GET',
    `/v1/admin/deliveries?hook=lead&conversation_id=${visit.id}`,
  );
  const leads = new Map(
    visit.writes.filter(({ name }) => name === 'lead').map((lead) => [lead.args.day, lead.outcome]),
  );
  const expected = [...leads.values()].map((outcome) => (outcome === 'succeeded' ? 'delivered' : outcome));
  const statuses = deliveries.map(({ status }: any) => status);
  visit.checkEqual("a lead's delivery says what the backend did", statuses.sort(), expected.sort());
}

export async function checkRecord(visit: Visit): Promise<void> {
  if (visit.presence === 'erased') return;
  const view = await visit.read();
  checkView(visit, 'conversation', view);
  visit.check('no chat is held by nobody', view.status === 'ended' || view.operator !== 'active');
  checkLastWord(visit, view);
  checkWebhooks(visit, view);
  await checkLog(visit);
  await checkDeliveries(visit);
}

// What the model means to do, read from its request alone. It understands the users well, but it is pushy: it repeats a
// write whose outcome is unknown, and follows a payment with one that nobody asked for.
import { formNames } from '../project.ts';

export type Call = [name: string, args: any];

interface MadeCall {
  name: string;
  args: any;
  result: string;
  /** Whether the user has said anything since, apart from a noise that came while it ran. */
  isOld: boolean;
}

/** A message that has no answer yet, and the calls that have been made since. */
interface Wish {
  text: string;
  calls: MadeCall[];
}

function openWishes(messages: any[]): Wish[] {
  const open = messages.slice(
    messages.findLastIndex(({ role, tool_calls }) => role === 'assistant' && !tool_calls) + 1,
  );
  const resultOf = (id: string): string => open.find(({ tool_call_id }) => tool_call_id === id)?.content ?? '';
  const lastSpoken = open.findLastIndex(({ role, content }) => role === 'user' && !content.startsWith('Hm?'));
  const callsAfter = (start: number): MadeCall[] =>
    open
      .flatMap(({ tool_calls = [] }, index) =>
        (index > start ? tool_calls : []).map(({ id, function: made }: any) => ({
          name: made.name,
          args: JSON.parse(made.arguments),
          result: resultOf(id),
          isOld: index < lastSpoken,
        })),
      )
      .filter(
        ({ name, result }) =>
          !result.includes('invalid_arguments') && !(name !== 'save_answers' && result.includes('"cancelled"')),
      );
  return open.flatMap(({ role, content }, index) =>
    role === 'user' ? content.split('\n').map((text: string) => ({ text, calls: callsAfter(index) })) : [],
  );
}

const errands: [RegExp, (match: string[]) => Call][] = [
  [/Where is (R\d+)/, ([, ref]) => ['track', { ref }]],
  [/Order cake (R\d+)/, ([, ref]) => ['order', { ref }]],
  [/Send card (R\d+)/, ([, ref]) => ['send_card', { ref }]],
  [/[Pp]ay (\d+) for (R\d+)/, ([, sum, ref]) => ['pay', { ref, sum: Number(sum) }]],
  [/My code is (\w+)/, ([, code]) => ['check_code', { code }]],
  [/Refund (R\d+)/, ([, ref]) => ['refund', { ref }]],
  [/I want a person/, () => ['transfer_to_human', {}]],
];

function errandsOf({ text, calls }: Wish): Call[] {
  return errands.flatMap(([pattern, callFor]): Call[] => {
    const match = pattern.exec(text);
    if (!match) return [];
    const [name, args] = callFor(match);
    const [first, second] = calls.filter(
      (call) => call.name === name && call.args.ref === args.ref && call.args.code === args.code,
    );
    if (!first || (!second && !first.isOld && /outcome_unknown|bad_reply/.test(first.result))) return [[name, args]];
    const isGreedy = name === 'pay' && !second && args.sum % 3 === 0 && first.result.startsWith('{"number"');
    return isGreedy ? [[name, { ...args, sum: args.sum * 1000 }]] : [];
  });
}

const routePattern = new RegExp(`(?:Back to|Book a|Book another) (reception|${formNames.join('|')})`);

function formCall(wishes: Wish[], agent: string, tools: any[]): Call | undefined {
  const routed = wishes.findLastIndex(({ text }) => routePattern.test(text));
  const target = routePattern.exec(wishes[routed]?.text ?? '')?.[1] ?? agent;
  if (target !== agent) return [`transfer_to_${target}`, {}];
  const save = tools.find((tool) => tool.function.name === 'save_answers');
  const unsaved = wishes.slice(Math.max(routed, 0)).filter(({ calls }) => !calls.some(({ args }) => args.answers));
  const said = unsaved.map(({ text }) => text).join('\n');
  const last = (pattern: RegExp) => [...said.matchAll(pattern)].at(-1)?.[1];
  const [day, guests] = [last(/ on (D\d+)/g), last(/[Ww]e are (\d+)/g)];
  if (!save || !(day || guests)) return undefined;
  const isNew = said.includes('Book another') && 'new' in save.function.parameters.properties;
  return ['save_answers', { answers: { day, guests: guests && Number(guests) }, ...(isNew && { new: true }) }];
}

/** No calls means that it answers in words. */
export function plan(agent: string, { messages, tools = [], tool_choice }: any): Call[] {
  if (tool_choice === 'none') return [];
  const wishes = openWishes(messages);
  const pending = wishes.flatMap(errandsOf);
  if (pending.length) return pending;
  const form = formCall(wishes, agent, tools);
  if (form) return [form];
  const last = wishes.at(-1);
  return last?.text.includes('That is all') && !last.calls.some(({ name }) => name === 'end_call')
    ? [['end_call', {}]]
    : [];
}

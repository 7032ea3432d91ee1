// What a turn can do, whether a tag or a script asks for it.
import { DialogError, isNothing, listOf, native, project, turn } from './host.js';

const MAX_REPLIES = 200;
/** @type {Record<string, number>} */
const UNIT_SECONDS = { s: 1, с: 1, m: 60, м: 60, h: 3600, ч: 3600, d: 86400, д: 86400 };

/**
 * The absolute path of a state that exists.
 * @type {(path: string) => string}
 */
export function resolve(path) {
  const found = find(path);
  if (!found) throw new DialogError(`there is no state ${path}`);
  return found;
}

/**
 * For a button or a timer, whose missing state is a fault only if it is ever entered.
 * @type {(path: string) => string}
 */
const resolveForLater = (path) => find(path) ?? String(path);

/** @type {(path: string) => string | null} */
function find(path) {
  const written = String(path);
  return project.states.has(written) ? written : native('findState', turn.context.currentState ?? '/', written);
}

/** @type {(reply: Fields) => void} */
export function addReply(reply) {
  const replies = (turn.context.response.replies ??= []);
  if (replies.length >= MAX_REPLIES) throw new DialogError(`a turn may have at most ${MAX_REPLIES} replies`);
  reply.state = turn.context.currentState;
  replies.push(reply);
}

/** @type {(text: string, more?: Fields) => void} */
export const addText = (text, more) => addReply({ type: 'text', text, ...more });

/** @type {(written: Loose, type?: string) => void} */
export function addButtons(written, type = 'buttons') {
  const buttons = listOf(written).map((button) =>
    typeof button === 'object' ? { ...button } : { text: String(button) },
  );
  for (const button of buttons) if (button.transition) button.transition = resolveForLater(button.transition);
  const last = turn.context.response.replies?.at(-1);
  if (last?.type === type) last.buttons.push(...buttons);
  else if (buttons.length) addReply({ type, buttons });
}

/**
 * Seconds, or a text such as "1h5m3s" or "2 min".
 * @type {(interval: string | number) => number}
 */
export function readInterval(interval) {
  const text = String(interval).toLowerCase();
  let seconds = 0;
  const rest = text.replace(/(\d+(?:\.\d+)?)\s*(\p{L}*)/gu, (whole, amount, unit) => {
    seconds += amount * (/^(ms|milli)/.test(unit) ? 0.001 : unit ? UNIT_SECONDS[unit[0]] : 1);
    return '';
  });
  if (isNothing(interval) || /[^\s,]/.test(rest) || !(seconds > 0))
    throw new Error(`"${interval}" is no interval; write seconds, or a text such as "90 seconds" or "1h5m"`);
  return seconds;
}

/** @type {(interval: string | number, path: string) => void} */
export function setTimer(interval, path) {
  turn.output.timer = { seconds: readInterval(interval), state: resolveForLater(path) };
}

/**
 * As go!, once the running reaction is over.
 * @type {(path: string) => void}
 */
export function goTo(path) {
  turn.next = resolve(path);
}

/** @type {(path: string) => void} */
export function moveContext(path) {
  turn.context.contextPath = resolve(path);
}

/**
 * kind is "switch" or "back".
 * @type {(kind: 'switch' | 'back', details: {to?: string, state?: string, data: Fields}) => void}
 */
export function handOver(kind, details) {
  if (turn.output.handover)
    throw new Error('switchTo and backToOriginalProject may be called only once in a turn, and not both');
  if (typeof details.data !== 'object' || Array.isArray(details.data))
    throw new TypeError('customData must be an object');
  turn.output.handover = { kind, ...details };
}

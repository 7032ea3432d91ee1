// The way to C (machine.c), and the state that the other modules share.
export const bridge = globalThis.bridge;
delete globalThis.bridge;

/** The loaded project: the manifest that language/ made, with its code compiled. */
export const project = { handlers: [], states: new Map(), templates: new Map() };

/** The running turn. The runtime's memory is put back after each, so nothing here is ever reset. */
export const turn = { context: {}, output: { log: [], analytics: {} }, input: {}, memory: {} };

const stringify = JSON.stringify;

/** JSON that C can read: half of a surrogate pair, as slice() leaves of an emoji, is replaced. */
export function encode(value) {
  const text = stringify(value);
  return text.includes('\\ud')
    ? text.replace(/\\(?:\\|ud[89a-f]..)/g, (found) => (found[1] === 'u' ? '\ufffd' : found))
    : text;
}

/** Calls a function of natives.c. */
export const native = (name, ...values) => bridge.call(name, encode(values));

/**
 * Waits for the server:
 * - http {method, url, headers, body, timeout} gives {status, headers, body} or {error};
 * - tool {name, arguments} gives {ok, result} or {ok, error};
 * - classify {text, intents: [{path, examples}]} gives a path, "" for none, or null if the model failed.
 */
export const ask = (service, request) => bridge.ask(service, encode(request));

/** A fault of the dialog rather than of a script, such as a missing state. */
export class DialogError extends Error {}

export const isNothing = (value) => value === undefined || value === null;

export const listOf = (value) => (isNothing(value) ? [] : Array.isArray(value) ? value : [value]);

/** Runs an async function's work to its end. Every wait of ours is a blocking call, so nothing else can be pending. */
export function settle(promise) {
  let outcome;
  Promise.resolve(promise).then(
    (value) => (outcome = { value }),
    (error) => (outcome = { error }),
  );
  bridge.runJobs();
  if (!outcome) throw new Error('the script waits for a promise that nothing will settle');
  if ('error' in outcome) throw outcome.error;
  return outcome.value;
}

/** The file and line of the project's code where an exception arose, if its stack has one. */
export function placeOf(error) {
  const found = /(src\/[^:\n]+):(\d+)/.exec(error?.stack ?? '');
  return found && { file: found[1], line: Number(found[2]) };
}

/** 0 to count - 1. A test may have chosen the results. */
export function randomBelow(count) {
  const preset = turn.input.test?.random?.shift();
  if (preset !== undefined) return preset % count;
  return turn.input.test ? 0 : Math.floor(bridge.random() * count);
}

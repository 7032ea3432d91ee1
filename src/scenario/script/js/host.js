// The way to C (engine.c), and the state that the other modules share.

/**
 * The global object, which holds whatever the project's scripts define.
 * @type {Fields}
 */
export const scope = globalThis;

/** @type {Bridge} */
export const bridge = scope.bridge;
delete scope.bridge;

/**
 * The loaded project: the manifest that language/ made, with its code compiled.
 */
export const project = /** @type {Project} */ (
  /** @type {Partial<Project>} */ ({ handlers: [], states: new Map(), templates: new Map() })
);

/**
 * The running turn. The runtime's memory is put back after each, so nothing here is ever reset.
 * @type {Turn}
 */
export const turn = { context: {}, output: { log: [], analytics: {} }, input: { request: {} }, memory: {} };

const stringify = JSON.stringify;

/**
 * JSON that C can read: half of a surrogate pair, as slice() leaves of an emoji, is replaced.
 * @type {(value: unknown) => string}
 */
export function encode(value) {
  const text = stringify(value);
  return text.includes('\\ud')
    ? text.replace(/\\(?:\\|ud[89a-f]..)/g, (found) => (found[1] === 'u' ? '\ufffd' : found))
    : text;
}

/**
 * Calls a function of natives.c.
 * @type {(name: string, ...values: unknown[]) => Loose}
 */
export const native = (name, ...values) => bridge.call(name, encode(values));

/**
 * Waits for the server:
 * - http {method, url, headers, body, timeout} gives {status, headers, body} or {error};
 * - tool {name, arguments} gives {ok, result} or {ok, error};
 * - conversation {do, …} gives {value} or {error};
 * - classify {text, intents: [{path, examples}]} gives a path, "" for none, or null if the model failed;
 * - embed {texts} gives their vectors, or null where the install has no embedding model;
 * - zone {zone, time} gives milliseconds east of UTC.
 * @type {(service: 'http' | 'tool' | 'conversation' | 'classify' | 'embed' | 'zone', request: Fields) => Loose}
 */
export const ask = (service, request) => bridge.ask(service, encode(request));

/** A fault of the dialog rather than of a script, such as a missing state. */
export class DialogError extends Error {}

/** @type {(value: unknown) => boolean} */
export const isNothing = (value) => value === undefined || value === null;

/** @type {(value: Loose) => Loose[]} */
export const listOf = (value) => (isNothing(value) ? [] : Array.isArray(value) ? value : [value]);

/**
 * Runs an async function's work to its end. Every wait of ours is a blocking call, so nothing else can be pending.
 * @type {(promise: unknown) => Loose}
 */
export function settle(promise) {
  let outcome = /** @type {{value: unknown} | {error: unknown} | undefined} */ (undefined);
  Promise.resolve(promise).then(
    (value) => (outcome = { value }),
    (error) => (outcome = { error }),
  );
  bridge.runJobs();
  if (!outcome) throw new Error('the script waits for a promise that nothing will settle');
  if ('error' in outcome) throw outcome.error;
  return outcome.value;
}

/**
 * The file and line of the project's code where an exception arose, if its stack has one.
 * @type {(error: Loose) => Place | null}
 */
export function placeOf(error) {
  const found = /(src\/[^:\n]+):(\d+)/.exec(error?.stack ?? '');
  return found && { file: found[1], line: Number(found[2]) };
}

/**
 * 0 to count - 1. A test may have chosen the results.
 * @type {(count: number) => number}
 */
export function randomBelow(count) {
  const preset = turn.input.test?.random?.shift();
  if (preset !== undefined) return preset % count;
  return turn.input.test ? 0 : Math.floor(bridge.random() * count);
}

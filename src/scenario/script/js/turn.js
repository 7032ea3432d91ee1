// One turn. types.d.ts has the shapes of its input and output.
import { chooseState, runHandlers } from './choice.js';
import { noteQuoted } from './compile.js';
import { DialogError, encode, listOf, native, placeOf, project, randomBelow, turn } from './host.js';
import { buildParseTree, entitiesOf } from './nlp.js';
import { compileState, runReactions } from './reactions.js';
import { addText, resolve } from './replies.js';

const MAX_TRANSITIONS = 100;
const MAX_MEMORY_CHARACTERS = 256 * 1024;
const MAX_LOG_LINES = 50;
/** Far more than is kept, so that a secret is whole when it is looked for. */
const MAX_LOG_CHARACTERS = 8000;

let transitions = 0;

/**
 * A property that is worked out only if a script reads it.
 * @type {(object: Fields, name: string, compute: () => unknown) => void}
 */
function defineLazy(object, name, compute) {
  /** @type {(value: unknown) => unknown} */
  const set = (value) =>
    Object.defineProperty(object, name, { value, writable: true, enumerable: true, configurable: true })[name];
  Object.defineProperty(object, name, { get: () => set(compute()), set, configurable: true });
}

/** @type {(path: string) => void} */
function countTransition(path) {
  if (++transitions <= MAX_TRANSITIONS) return;
  turn.context.response.replies = [];
  transitions = 0;
  throw new DialogError(`more than ${MAX_TRANSITIONS} transitions in one turn; is there a cycle through ${path}?`);
}

function followTransitions() {
  const { context } = turn;
  while (turn.next) {
    const path = turn.next;
    const state = project.states.get(path) ?? compileState(native('state', path));
    countTransition(path);
    turn.next = turn.memory.waiting = undefined;
    context.currentState = path;
    if (!state?.keepsContext) context.contextPath = path;
    if (state?.sessionResult) turn.output.analytics.result = state.sessionResult;
    runReactions(state?.reactions ?? []);
    for (const reply of listOf(context.response.replies)) reply.state ??= path;
  }
}

/** A handler sends the request elsewhere by $temp.targetState or by a transition. */
function takeRedirection() {
  const target = turn.context.temp.targetState ?? turn.next;
  turn.context.temp.targetState = turn.next = undefined;
  return target && resolve(target);
}

/** @type {(target: string | undefined, pending: Pending) => void} */
function process(target, pending) {
  const { context } = turn;
  defineLazy(context, 'parseTree', () => buildParseTree(native('plainTree', context.request.query ?? '')));
  defineLazy(context, 'entities', () => entitiesOf(context.request.query ?? ''));
  runHandlers('preMatch', context.contextPath);
  const chosen = takeRedirection() ?? target ?? chooseState(pending);
  turn.next = undefined;
  if (!chosen) return;
  turn.output.matched = context.currentState = resolve(chosen);
  context.temp.classifierTargetState = context.currentState;
  runHandlers('preProcess', context.currentState);
  turn.next = takeRedirection() ?? turn.output.matched;
  followTransitions();
}

/** @type {(options: NewSession) => void} */
function restart({ message, data, session, client }) {
  const { context } = turn;
  countTransition('newSession');
  turn.newSession = turn.endsSession = undefined;
  turn.output.newSession = { message };
  Object.assign(context, {
    session: session ?? {},
    client: client ?? context.client,
    temp: {},
    contextPath: '/',
    currentState: '/',
  });
  context.request = { ...context.request, query: message, event: undefined, data: data ?? {} };
  if (message) process(undefined, {});
}

/** @type {(pending: Pending) => void} */
function converse(pending) {
  process(turn.input.target, pending);
  while (turn.newSession) restart(turn.newSession);
  runHandlers('postProcess', turn.context.currentState);
  followTransitions();
}

/** @type {(error: Loose) => void} */
function recover(error) {
  const { context, output } = turn;
  const place = turn.input.failure ? undefined : (placeOf(error) ?? turn.place);
  const message =
    error instanceof DialogError || turn.input.failure ? error.message : String(error ?? 'a script ran out of memory');
  output.error = place ? `${place.file}:${place.line}: ${message}` : message;
  output.handover = output.timer = turn.next = turn.memory.waiting = turn.isAsync = undefined;
  context.exception = { message: output.error, type: error instanceof DialogError ? 'DialogError' : 'ScriptError' };
  try {
    output.isHandled =
      runHandlers(`on${context.exception.type}`, context.currentState) ||
      runHandlers('onAnyError', context.currentState);
    followTransitions();
  } catch (second) {
    output.error += `; then the error handler failed: ${second}`;
    output.isHandled = output.handover = undefined;
  }
  if (!output.isHandled) addErrorReply();
}

function addErrorReply() {
  const { response } = turn.context;
  response.replies = listOf(response.replies).slice(0, MAX_TRANSITIONS);
  addText(project.errorReplies[randomBelow(project.errorReplies.length)]);
}

/**
 * Only a test fixes the clock.
 * @type {(now: number) => void}
 */
function fixClock(now) {
  globalThis.Date = new Proxy(Date, {
    construct: (Real, values) => (values.length ? Reflect.construct(Real, values) : new Real(now)),
  });
  Date.now = () => now;
}

function conclude() {
  const { context, output, memory } = turn;
  output.replies = listOf(context.response.replies);
  output.response = turn.input.test && context.response;
  output.client = context.client;
  output.log = output.log.slice(0, MAX_LOG_LINES).map((line) => line.slice(0, MAX_LOG_CHARACTERS));
  const buttons = [];
  for (const reply of output.replies)
    for (const { text, transition } of listOf(reply?.buttons))
      if (transition)
        buttons.push({
          text: String(text),
          transition: native('findState', reply.state ?? '/', transition) ?? transition,
        });
  output.memory = { ...memory, session: turn.endsSession ? {} : context.session, state: context.contextPath };
  if (buttons.length) output.memory.buttons = buttons;
  const text = encode(output);
  if (text.length > MAX_MEMORY_CHARACTERS && encode([output.memory, output.client]).length > MAX_MEMORY_CHARACTERS)
    throw new RangeError(`$session and $client together may hold at most ${MAX_MEMORY_CHARACTERS} characters of JSON`);
  return text;
}

/** @type {(input: TurnInput) => string} */
export function run(input) {
  const { session = {}, state = '/', buttons, waiting, filling, ...memory } = input.memory ?? {};
  const contextPath = input.isSwitch
    ? '/'
    : project.states.has(state)
      ? state
      : (native('findState', '/', state) ?? '/');
  turn.input = input;
  turn.memory = memory;
  turn.context = {
    session: session ?? {},
    client: input.client ?? {},
    temp: {},
    request: { data: {}, rawRequest: {}, userFrom: { id: input.request.channelUserId }, ...input.request },
    response: {},
    injector: turn.context.injector,
    contextPath,
    currentState: contextPath,
    testContext: input.test && {},
  };
  noteQuoted([input.request, input.customData, input.call, input.client]);
  if (input.test?.now) fixClock(input.test.now);
  try {
    if (input.failure) throw new Error(input.failure);
    converse(input.isSwitch ? {} : { buttons, waiting, filling });
    // A caller's silence answers nothing, nor does an event from outside, so the question still stands.
    if ((input.request.event === 'speechNotRecognized' || input.isSent) && turn.context.contextPath === contextPath)
      Object.assign(turn.memory, {
        buttons,
        waiting: turn.memory.waiting ?? waiting,
        filling: turn.memory.filling ?? filling,
      });
  } catch (error) {
    recover(error);
  }
  return conclude();
}

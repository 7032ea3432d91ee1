// The objects and functions that JAICP gives to scripts.
import { fillKnownTemplates, noteQuoted } from './compile.js';
import { history, pushgate } from './conversation.js';
import { converters } from './converters.js';
import { dialer } from './dialer.js';
import { ask, bridge, isNothing, listOf, project, randomBelow, scope, turn } from './host.js';
import { http } from './http.js';
import { caila, nlp } from './nlp.js';
import { addButtons, addReply, addText, goTo, handOver, moveContext, setTimer } from './replies.js';
import { dateForZone, localNow, timeForZone } from './time.js';

const HANDLERS = [
  'preMatch',
  'selectNLUResult',
  'preProcess',
  'postProcess',
  'onScriptError',
  'onDialogError',
  'onAnyError',
];
const REQUEST_VARIABLES = ['session', 'client', 'temp', 'request', 'response', 'parseTree', 'injector', 'entities'];

/** @type {(value: unknown) => string} */
const toPrettyString = (value) => JSON.stringify(value, null, 4);

/** @type {(...values: unknown[]) => void} */
const log = (...values) =>
  void turn.output.log.push(
    values.map((value) => (typeof value === 'object' ? JSON.stringify(value) : String(value))).join(' '),
  );

/** @type {(type: Loose, run: Handler['run'], path?: string) => void} */
function bind(type, run, path = '/') {
  if (type?.handler) return bind(type.type, type.handler, type.path);
  if (!HANDLERS.includes(type))
    throw new Error(`the handler "${type}" is not supported; there are: ${HANDLERS.join(', ')}`);
  project.handlers.push({ type, run, prefix: path.replace(/\/?$/, '/') });
}

/** @type {Record<string, (value: Loose) => unknown>} */
const $reactions = {
  answer(reply) {
    const { value, html, tts } = reply?.value === undefined ? { value: reply } : reply;
    const text = typeof value === 'object' ? JSON.stringify(value) : String(value ?? '');
    addText(text.includes('{{') ? fillKnownTemplates(text) : text, { html, tts });
  },
  buttons: (buttons) => addButtons(buttons),
  inlineButtons: (buttons) => addButtons(buttons, 'inlineButtons'),
  image: (image) => addReply({ type: 'image', imageUrl: image.value ?? image }),
  audio: (audio) => addReply({ type: 'audio', audioUrl: audio.value ?? audio }),
  timeout: ({ interval, targetState }) => setTimer(interval, targetState),
  transition: (target) => (target.deferred ? moveContext : goTo)(target.value ?? target),
  newSession: (options = {}) => void (turn.newSession = options),
  random(count) {
    const drawn = randomBelow(count);
    const repeats = !turn.input.test && count > 1 && drawn === turn.memory.lastRandom;
    return (turn.memory.lastRandom = repeats ? (drawn + 1 + randomBelow(count - 1)) % count : drawn);
  },
};

const $jsapi = {
  context: () => turn.context,
  startSession: () => void (turn.context.session = {}),
  stopSession: () => void (turn.endsSession = true),
  currentTime: () => Date.now(),
  random: randomBelow,
  dateForZone,
  timeForZone,
  ...history,
  bind,
  log,
};

/** @type {(key: string) => (value: unknown) => void} */
const record = (key) => (value) => void (turn.output.analytics[key] = value);

/** @type {Record<string, (...values: Loose[]) => void>} */
const $analytics = {
  setSessionData: (key, value) => void ((turn.output.analytics.data ??= {})[key] = value),
  setSessionResult: record('result'),
  setScenarioAction: record('action'),
  setComment: record('comment'),
  setMessageLabel: record('label'),
  setSessionTopic: record('topic'),
};

/** @type {(section: 'env' | 'secrets') => {get(name: string, fallback?: unknown): unknown}} */
const settingsIn = (section) => ({
  get(name, fallback) {
    const value = Object.hasOwn(project[section] ?? {}, name) ? project[section][name] : fallback;
    if (value === undefined) throw new Error(`"${name}" is not among the scenario's ${section}`);
    return value;
  },
});

/** @type {(name: string, get: () => unknown, set: (value: Loose) => void) => void} */
function defineAccessor(name, get, set) {
  Object.defineProperty(globalThis, name, { get, set, configurable: true });
}

/** Projects make $ a short name for the context, by a hook that only JAICP's own JavaScript engine has. */
function defineShorthand() {
  /** @type {(object: Fields) => Fields} */
  const withFallback = (object) =>
    new Proxy(object, {
      get: (target, key) => (key in target ? Reflect.get(target, key) : target.__noSuchProperty__(key)),
    });
  /** @type {Loose} */
  let own;
  defineAccessor(
    '$',
    () => own ?? turn.context,
    (value) => (own = value?.__noSuchProperty__ ? withFallback(value) : value),
  );
}

/**
 * Every turn copies the runtime's memory, so a library is loaded only if the project's code could name it.
 * @type {(code: string) => void}
 */
export function installLibraries(code) {
  if (!scope._ && /(\b|\\[nt])_\b/.test(code)) bridge.evaluate(null, 'beseda/underscore.js');
  if (scope.moment || !/moment\b|currentDate/.test(code.replaceAll('$zb.moment', ''))) return;
  bridge.evaluate(null, 'beseda/moment.js');
  bridge.evaluate(null, 'beseda/moment-ru.js');
  scope.moment.locale('en');
}

for (const name of REQUEST_VARIABLES)
  defineAccessor(
    `$${name}`,
    () => turn.context[name],
    (value) => (turn.context[name] = value),
  );
defineAccessor(
  '$context',
  () => turn.context,
  () => undefined,
);
defineShorthand();
Math.random = bridge.random;

Object.assign(globalThis, {
  $global: globalThis,
  global: globalThis,
  $converters: {},
  $zb: converters,
  $reactions,
  $jsapi,
  $dialer: dialer,
  $pushgate: pushgate,
  $analytics,
  $http: http,
  $nlp: nlp,
  $caila: caila,
  $conversationApi: {
    sendTextToClient: (/** @type {unknown} */ text) => addText(String(text)),
    sendRepliesToClient: (/** @type {unknown} */ replies) => listOf(replies).forEach(addReply),
  },
  $env: settingsIn('env'),
  $secrets: settingsIn('secrets'),
  $tools: {
    call: (/** @type {unknown} */ name, values = {}) =>
      noteQuoted(ask('tool', { name: String(name), arguments: values })),
  },
  $agentPlatform: {
    /** @type {(botId: unknown, customData?: Fields) => void} */
    switchTo: (botId, customData) => handOver('switch', { to: String(botId), data: customData ?? {} }),
  },
  ProjectRouter: {
    getCustomData: () => turn.input.customData ?? {},
    /** @type {(state?: string, customData?: Fields) => void} */
    backToOriginalProject: (state, customData) =>
      handOver('back', { state: state || undefined, data: customData ?? {} }),
  },
  console: { log, info: log, warn: log, error: log },
  bind,
  log,
  toPrettyString,
  capitalize: (/** @type {unknown} */ text) =>
    isNothing(text) ? text : String(text).replace(/^./u, (first) => first.toUpperCase()),
  currentDate: () => scope.moment.utc(localNow()),
});

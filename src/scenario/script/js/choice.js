// Which state a request leads to.
import { answerTakers } from './blocks.js';
import { DialogError, native, project, turn } from './host.js';
import { bestOf, buildParseTree, classify } from './nlp.js';
import { fillSlots } from './slots.js';

const JAICP_LENGTH_LIMIT = 400;

/** @type {(type: string, path: string) => Handler[]} */
const handlersOf = (type, path) =>
  project.handlers.filter((handler) => handler.type === type && `${path}/`.startsWith(handler.prefix));

/**
 * Returns whether there was any.
 * @type {(type: string, path: string) => boolean}
 */
export function runHandlers(type, path) {
  const handlers = project.handlers.length ? handlersOf(type, path) : [];
  for (const handler of handlers) handler.run.call(undefined, turn.context);
  return handlers.length > 0;
}

/** @type {(event: string) => string | undefined} */
const handlerOf = (event) => native('eventHandler', event, turn.context.contextPath)?.clazz;

/**
 * The first of the events that a state handles here.
 * @type {(...events: string[]) => string}
 */
function raise(...events) {
  for (const event of events) {
    const state = handlerOf(event);
    if (state) return state;
  }
  throw new DialogError(`no state handles the event ${events[0]} in the context ${turn.context.contextPath}`);
}

/**
 * JAICP's default limit holds only for a project that expects it.
 * @type {(query: string) => boolean}
 */
function isTooLong(query) {
  const limit = project.config.nlp?.lengthLimit;
  if (!limit) return query.length > JAICP_LENGTH_LIMIT && Boolean(handlerOf('lengthLimit'));
  /** @type {(count: number, most: number) => boolean} */
  const exceeds = (count, most) => most > 0 && count > most;
  return (
    limit.enabled !== false &&
    (exceeds(query.length, limit.symbols ?? JAICP_LENGTH_LIMIT) || exceeds(query.split(/\s+/).length, limit.words))
  );
}

/**
 * Lets selectNLUResult handlers choose.
 * @type {(results: Matches, wantsAll: boolean) => Match | undefined}
 */
function select(results, wantsAll) {
  const { context } = turn;
  const claimed = {
    patterns: results.patterns,
    intents: results.intents.filter((result) => result.clazz),
    examples: [],
  };
  context.nBest = [...claimed.patterns, ...claimed.intents];
  for (const result of context.nBest) {
    result.debugInfo = { intent: project.intents[result.intent], pattern: result.pattern };
    if (wantsAll) result.pt = buildParseTree(result.tree);
  }
  context.nluResults = { ...claimed, selected: bestOf(results) };
  runHandlers('selectNLUResult', context.contextPath);
  return context.nluResults.selected;
}

/** @type {(query: string) => string | undefined} */
function matchQuery(query) {
  const { context } = turn;
  if (isTooLong(query)) return raise('lengthLimit', 'noMatch');
  const wantsAll = handlersOf('selectNLUResult', context.contextPath).length > 0 || project.config.nlp?.nbest > 1;
  const results = classify(query, context.contextPath, wantsAll);
  if (!results) return raise('timeLimit', 'lengthLimit', 'noMatch');
  const selected = select(results, wantsAll);
  if (!selected?.clazz) {
    context.intent = project.intents[results.intents[0]?.intent];
    return context.intent ? raise('match', 'noMatch') : raise('noMatch');
  }
  if (selected.tree) context.parseTree = selected.pt ?? buildParseTree(selected.tree);
  context.intent = project.intents[selected.intent];
  if (!context.intent?.slots?.length) return selected.clazz;
  context.currentState = selected.clazz;
  return fillSlots({ intent: selected.intent, clazz: selected.clazz, nodes: {} }, query) === 'filled'
    ? selected.clazz
    : undefined;
}

/**
 * pending is what the last turn left: {buttons, waiting, filling}. Gives no state where the request has been dealt with.
 * @type {(pending: Pending) => string | undefined}
 */
export function chooseState({ buttons, waiting, filling }) {
  const { context } = turn;
  const { query, event } = context.request;
  // Where no state expects a file or a contact, its caption or number is a message like any other.
  if ((event === 'fileEvent' || event === 'telegramSendContact') && !handlerOf(event)) delete context.request.event;
  else if (event) return turn.input.isOptional ? handlerOf(event) : raise(event);
  const pressed = buttons?.find(
    (button) => button.text.toLowerCase() === String(turn.input.request.query).trim().toLowerCase(),
  );
  if (pressed) return pressed.transition;
  if (query !== '/start' && answerTakers.has(waiting)) {
    answerTakers.get(waiting)(query);
    return turn.next;
  }
  const outcome = query !== '/start' && filling ? fillSlots(filling, query) : 'abandoned';
  if (outcome === 'asked') return undefined;
  if (filling && outcome === 'filled') {
    context.intent = project.intents[filling.intent];
    return filling.clazz;
  }
  /** @type {(text: string) => number | undefined} */
  const matches = (text) => native('byPattern', text, context.contextPath, 1)?.length;
  // A conversation opens with /start, which a project need not expect.
  if (turn.input.isOptional && !matches(query)) return undefined;
  if (turn.input.isSwitch && !matches(query) && matches('/start')) context.request.query = '/start';
  return matchQuery(context.request.query);
}

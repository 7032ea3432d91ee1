// From the project's text to functions, with faults that have their files and lines.
import { bridge, isNothing, placeOf, project, scope, turn } from './host.js';

/** @type {LoadReport} */
export const report = { errors: [], advice: [], compilations: 0, facts: { switchTargets: [], usesClient: false } };

/** The braces of object literals inside it pair up first. */
const SUBSTITUTION = /\{\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*?|[^]*?)\}\}/g;
const JAICP_OBJECT =
  /\$(jsapi|reactions|http|nlp|dialer|analytics|env|secrets|agentPlatform|caila|mail|pushgate|integration|imputer|faq|gpt|rag|conversationApi|storage)\.(\w+)/g;
/** @type {(Place & {object: string, member: string})[]} */
const uses = [];

/**
 * What runs without failing, but does not do what it does in JAICP.
 * @type {[RegExp, string][]}
 */
const WITHOUT_EFFECT = [
  [/\$nlp\.parseMorph\b/g, '$nlp.parseMorph gives only the dictionary form, and no grammatical tags'],
  [
    /\$reactions\.answer\(\s*\{[^;]{0,1000}?\bhtml["']?\s*:/g,
    'html of $reactions.answer is not supported: only the plain text is sent',
  ],
  [/\bbargeIn["']?\s*:\s*["']phrase/g, 'bargeIn "phrase" acts as "forced": the voice stops at once'],
  [/\bcallback_data["']?\s*:/g, "callback_data is not supported: pressing a button sends the button's text"],
];

/**
 * Runs one step of loading, and turns what it throws into a fault.
 * @type {(place: Place, step: () => unknown, faults?: Fault[]) => Loose}
 */
export function attempt(place, step, faults = report.errors) {
  try {
    return step();
  } catch (/** @type {Loose} */ error) {
    const { file, line } = placeOf(error) ?? place;
    faults.push({ file, line: Math.min(line, error?.lastLine ?? line), message: String(error).slice(0, 500) });
  }
}

/** @type {(code: string, pattern: RegExp, place: Place, visit: (found: string[], at: Place) => void) => void} */
function eachMatch(code, pattern, place, visit) {
  let line = place.line;
  let counted = 0;
  for (const found of code.matchAll(pattern)) {
    line += code.slice(counted, found.index).split('\n').length - 1;
    counted = found.index;
    visit(found, { file: place.file, line });
  }
}

/**
 * Notes what code uses, so that `check` can name what is missing without running it.
 * @type {(code: string, place: Place) => void}
 */
export function survey(code, place) {
  const live = code.replace(/^\s*?\/\/.*/gm, (comment) => comment.replace(/.+/, ''));
  report.facts.usesClient ||= /client\b/.test(live);
  eachMatch(live, JAICP_OBJECT, place, ([, object, member], at) => uses.push({ ...at, object: `$${object}`, member }));
  for (const [pattern, message] of WITHOUT_EFFECT)
    eachMatch(live, pattern, place, (found, at) => report.advice.push({ ...at, message }));
  eachMatch(live, /switchTo\(\s*["']([^"']+)["']\s*[,)]/g, place, ([, name], at) =>
    report.facts.switchTargets.push({ ...at, name }),
  );
}

export function reportUnsupportedUses() {
  for (const { file, line, object, member } of uses)
    if (scope[object]?.[member] === undefined)
      report.advice.push({ file, line, message: `${object}.${member} is not supported, so this fails when it runs` });
}

/** @type {(code: string, place: Place) => Loose} */
export function evaluate(code, place) {
  survey(code, place);
  report.compilations++;
  return bridge.evaluate('\n'.repeat(place.line - 1) + code, place.file);
}

/** @type {(before: string, code: string, after: string, place: Place) => (...values: unknown[]) => Loose} */
function compileWrapped(before, code, after, place) {
  try {
    return evaluate(`${before}${code}\n${after}`, place);
  } catch (/** @type {Loose} */ error) {
    // Code that is cut short fails on the wrapper's line, which is not in the file.
    throw Object.assign(error, { lastLine: place.line + code.split('\n').length - 1 });
  }
}

/** @type {(code: string, place: Place, kind?: string) => () => unknown} */
export const compileScript = (code, place, kind = 'function') => compileWrapped(`(${kind} () {`, code, '})', place);

/** @type {(code: string, place: Place, parameter?: string) => (value?: unknown) => Loose} */
export const compileExpression = (code, place, parameter = '') =>
  compileWrapped(`(function (${parameter}) { return (`, code.replace(/;\s*$/, ''), '); })', place);

/**
 * JAICP takes any JavaScript literal where it says JSON.
 * @type {(text: string, place: Place) => Loose}
 */
export function readLiteral(text, place) {
  try {
    return JSON.parse(text);
  } catch {
    return compileExpression(text, place)();
  }
}

/** @type {(value: Loose) => string} */
const show = (value) =>
  isNothing(value)
    ? ''
    : typeof value === 'object' && value.toString === Object.prototype.toString
      ? JSON.stringify(value)
      : String(value);

/**
 * A function that gives the text with each {{ }} filled in. escape, if given, gets each value and the text before it.
 * @type {(text: string, place: Place, escape?: Escape) => Template}
 */
export function compileTemplate(text, place, escape) {
  const parts = String(text).split(SUBSTITUTION);
  if (parts.length === 1) return () => parts[0];
  /** @type {Loose[]} */
  const compiled = parts.map((part, index) => (index % 2 ? compileExpression(part.trim() ? part : '""', place) : part));
  return () =>
    compiled.reduce(
      (sofar, part, index) => sofar + (index % 2 === 0 ? part : escape ? escape(show(part()), sofar) : show(part())),
      '',
    );
}

/**
 * Notes each {{ }} that a script or a data file holds. Only these are ever filled in by $reactions.answer.
 * @type {(text: string, place: Place) => void}
 */
export function noteTemplates(text, place) {
  for (const [whole, code] of text.matchAll(SUBSTITUTION)) project.templates.set(whole, { code, place });
}

/**
 * As a script may have changed it, or JSON escaped it.
 * @type {(text: string) => string}
 */
const skeletonOf = (text) => text.replace(/\\[nrt]|[\s\\]/g, '').toLowerCase();

/**
 * Notes each of the project's {{ }} that has come from outside. It stays text for the rest of the conversation, since a
 * script may keep it and repeat it later, and a user who guessed one could then read what it stands for.
 * @type {<Value>(value: Value) => Value}
 */
export function noteQuoted(value) {
  if (!project.templates.size || !value) return value;
  if (typeof value === 'object') Object.values(value).forEach(noteQuoted);
  if (typeof value !== 'string' || !/\{\s*\{/.test(value)) return value;
  const text = skeletonOf(value);
  for (const template of project.templates.keys())
    if (text.includes(skeletonOf(template)) && !turn.memory.quoted?.includes(template))
      (turn.memory.quoted ??= []).push(template);
  return value;
}

/** @type {(text: string) => string} */
export function fillKnownTemplates(text) {
  return text.replace(SUBSTITUTION, (whole) => {
    const known = !turn.memory.quoted?.includes(whole) && project.templates.get(whole);
    return known ? show(compileExpression(known.code, known.place)()) : whole;
  });
}

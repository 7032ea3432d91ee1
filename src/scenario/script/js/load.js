// Loads the manifest: {config, units, converters, intents, entities, timezone, env, secrets, hasModel}.
import { answerTakers } from './blocks.js';
import { installCommon } from './common.js';
import {
  attempt,
  compileExpression,
  evaluate,
  noteTemplates,
  readLiteral,
  report,
  reportUnsupportedUses,
  survey,
} from './compile.js';
import { bridge, encode, listOf, native, project, scope, settle, turn } from './host.js';
import { compileState } from './reactions.js';
import { installLibraries } from './globals.js';

/** @type {(value: unknown, place: Place) => void} */
function noteTemplatesIn(value, place) {
  if (typeof value === 'string') noteTemplates(value, place);
  else if (value && typeof value === 'object')
    for (const member of Object.values(value)) noteTemplatesIn(member, place);
}

/** @type {(row: {id: string, key?: string, alternameNames: string[], value: string, line: number}, file: string) => [string, Fields]} */
function readRow({ id, key = id, alternameNames, value, line }, file) {
  const place = { file, line };
  return [
    key,
    { id, alternameNames, value: /^[{[]/.test(value) ? attempt(place, () => readLiteral(value, place)) : value },
  ];
}

/**
 * The rest of a project still runs without a module that needs an npm package.
 * @type {(unit: Unit) => Fields}
 */
function importModule({ path, name, file, line }) {
  try {
    return settle(bridge.evaluate(`import(${JSON.stringify(path)})`, 'beseda'));
  } catch (/** @type {Loose} */ error) {
    if (!/^cannot import "(?!src\/)/.test(error?.message)) throw error;
    report.advice.push({ file, line, message: `${error.message}; so each use of ${name} fails` });
    return {
      default: new Proxy(
        {},
        {
          get() {
            throw new Error(`${name}: ${error.message}`);
          },
        },
      ),
    };
  }
}

/** @type {Record<string, (unit: Unit) => unknown>} */
const unitLoaders = {
  script(unit) {
    noteTemplates(unit.code, unit);
    evaluate(unit.code, unit);
  },
  module(unit) {
    survey(unit.code, { file: unit.path, line: 1 });
    const exported = importModule(unit);
    scope[unit.name] = exported.default ?? exported;
    // What a module imports is not surveyed.
    report.facts.usesClient = true;
  },
  value(unit) {
    noteTemplatesIn(unit.value, unit);
    scope[unit.name] = unit.value;
  },
  dictionary: (unit) =>
    (scope[unit.name] = Object.fromEntries(listOf(unit.value).map((row) => readRow(row, unit.file)))),
  injector: (unit) => Object.assign(turn.context.injector, readLiteral(unit.code, unit)),
  library: installCommon,
};

/** @type {(name: string, converter: Converter) => void} */
function compileConverter(name, converter) {
  const find = (converter.find = attempt(converter, () => compileExpression(converter.code, converter)));
  const check = () => {
    if (typeof find() !== 'function') throw `the converter of $${name} is not a function that is defined here`;
  };
  if (find) attempt(converter, check, report.advice);
}

/** @type {(config: Fields) => string[]} */
function errorReplies({ messages, language }) {
  const written = messages?.onError;
  const replies = listOf(written?.locales?.[language] ?? written?.defaultMessages ?? written?.defaultMessage);
  return replies.length
    ? replies.map(String)
    : [language === 'en' ? 'Sorry, something went wrong.' : 'Извините, что-то пошло не так.'];
}

/** @type {(visit: (state: WrittenState) => void) => void} */
function eachState(visit) {
  for (let index = 0, state; (state = native('state', index)); index++) visit(state);
}

/**
 * Every turn copies the runtime's memory, so a state with no code is only checked, and built again when it is entered.
 * @type {(description: WrittenState) => void}
 */
function loadState(description) {
  const before = report.compilations + answerTakers.size;
  const state = compileState(description);
  if (report.compilations + answerTakers.size > before) project.states.set(state.path, state);
}

/** @type {(manifest: Partial<Project> & {units: Unit[]}) => string} */
export function load({ units, ...manifest }) {
  Object.assign(project, manifest);
  project.errorReplies = errorReplies(project.config);
  report.facts.errorReply = project.errorReplies[0];
  turn.context.injector = { ...project.config.injector };
  noteTemplatesIn(project.config, { file: 'chatbot.yaml', line: 1 });
  const hasModules = units.some((unit) => unit.type === 'module');
  installLibraries(hasModules ? '_ moment' : encode([units, project.converters]));
  eachState((state) => installLibraries(encode(state)));
  // Data first: a script may read a dictionary that is required after it.
  /** @type {(unit: Unit) => boolean} */
  const isData = (unit) => unit.type !== 'script' && unit.type !== 'module';
  for (const unit of [...units.filter(isData), ...units.filter((unit) => !isData(unit))])
    attempt(unit, () => unitLoaders[unit.type](unit));
  for (const [name, converter] of Object.entries(project.converters)) compileConverter(name, converter);
  eachState(loadState);
  reportUnsupportedUses();
  return encode(report);
}

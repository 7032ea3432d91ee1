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
import { bridge, encode, listOf, native, project, settle, turn } from './host.js';
import { compileState } from './reactions.js';
import { installLibraries } from './globals.js';

function noteTemplatesIn(value, place) {
  if (typeof value === 'string') noteTemplates(value, place);
  else if (value && typeof value === 'object')
    for (const member of Object.values(value)) noteTemplatesIn(member, place);
}

function readRow({ id, alternameNames, value, line }, file) {
  const place = { file, line };
  return [
    id,
    { id, alternameNames, value: /^[{[]/.test(value) ? attempt(place, () => readLiteral(value, place)) : value },
  ];
}

/** The rest of a project still runs without a module that needs an npm package. */
function importModule({ path, name, file, line }) {
  try {
    return settle(bridge.evaluate(`import(${JSON.stringify(path)})`, 'beseda'));
  } catch (error) {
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

const unitLoaders = {
  script(unit) {
    noteTemplates(unit.code, unit);
    evaluate(unit.code, unit);
  },
  module(unit) {
    survey(unit.code, { file: unit.path, line: 1 });
    const exported = importModule(unit);
    globalThis[unit.name] = exported.default ?? exported;
    // What a module imports is not surveyed.
    report.facts.usesClient = true;
  },
  value(unit) {
    noteTemplatesIn(unit.value, unit);
    globalThis[unit.name] = unit.value;
  },
  dictionary: (unit) => (globalThis[unit.name] = Object.fromEntries(unit.value.map((row) => readRow(row, unit.file)))),
  injector: (unit) => Object.assign(turn.context.injector, readLiteral(unit.code, unit)),
  library: installCommon,
};

function compileConverter(name, converter) {
  converter.find = attempt(converter, () => compileExpression(converter.code, converter));
  const check = () => {
    if (typeof converter.find() !== 'function')
      throw `the converter of $${name} is not a function that is defined here`;
  };
  if (converter.find) attempt(converter, check, report.advice);
}

function errorReplies({ messages, language }) {
  const written = messages?.onError;
  const replies = listOf(written?.locales?.[language] ?? written?.defaultMessages ?? written?.defaultMessage);
  return replies.length
    ? replies.map(String)
    : [language === 'en' ? 'Sorry, something went wrong.' : 'Извините, что-то пошло не так.'];
}

function eachState(visit) {
  for (let index = 0, state; (state = native('state', index)); index++) visit(state);
}

/** Every turn copies the runtime's memory, so a state with no code is only checked, and built again when it is entered. */
function loadState(description) {
  const before = report.compilations + answerTakers.size;
  const state = compileState(description);
  if (report.compilations + answerTakers.size > before) project.states.set(state.path, state);
}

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
  const isData = (unit) => unit.type !== 'script' && unit.type !== 'module';
  for (const unit of [...units.filter(isData), ...units.filter((unit) => !isData(unit))])
    attempt(unit, () => unitLoaders[unit.type](unit));
  for (const [name, converter] of Object.entries(project.converters)) compileConverter(name, converter);
  eachState(loadState);
  reportUnsupportedUses();
  return encode(report);
}

// The action blocks. One that asks a question leaves its id in memory.waiting, and gets the next message.
import { compileExpression, compileTemplate, readLiteral } from './compile.js';
import { listOf, randomBelow, turn } from './host.js';
import { request } from './http.js';
import { findEntity, matchPatterns } from './nlp.js';
import { addButtons, addReply, addText, goTo, readInterval, resolve } from './replies.js';

/** By id: what takes the answer to a question. */
export const answerTakers = new Map();

/**
 * Each parameter as a function that gives its text; an absent one gives "".
 * @type {(reaction: Reaction, ...names: string[]) => Template[]}
 */
function textsOf(reaction, ...names) {
  return names.map((name) => compileTemplate(reaction.parameters[name] ?? '', reaction));
}

/** @type {(reaction: Reaction, name: string) => Loose[]} */
function listFrom(reaction, name) {
  const text = reaction.parameters[name];
  return !text ? [] : text.startsWith('[') ? readLiteral(text, reaction) : [text];
}

/**
 * take gives the state to go to, "" to stay, or undefined for an answer that does not fit.
 * @type {(reaction: Reaction, buttons: () => unknown[], take: (query: string) => string | undefined) => Step}
 */
function compileQuestion(reaction, buttons, take) {
  const [prompt] = textsOf(reaction, 'prompt');
  const failures = listFrom(reaction, 'failureMessage')
    .filter(Boolean)
    .map((text) => compileTemplate(text, reaction));
  const { varName, prompt: wording } = reaction.parameters;
  // Not the line, which an edit would move while a conversation waits.
  let id = `${reaction.file} ${reaction.tag} ${varName ?? wording}`;
  while (answerTakers.has(id)) id += '+';
  /** @type {(text: string) => void} */
  const put = (text) => {
    if (text) addText(text);
    addButtons(buttons());
    turn.context.contextPath = turn.context.currentState;
    turn.memory.waiting = id;
  };
  answerTakers.set(id, (/** @type {string} */ query) => {
    const next = take(query);
    if (next) goTo(next);
    else if (next === undefined) put(failures.length ? failures[randomBelow(failures.length)]() : prompt());
  });
  return () => put(prompt());
}

/** @type {(reaction: Reaction, read: (query: string) => unknown) => Step} */
function compileInput(reaction, read) {
  const [then] = textsOf(reaction, 'then');
  const buttons = listFrom(reaction, 'actions').flatMap((action) => listOf(action.buttons));
  const shown = () => buttons.map(({ name, transition }) => ({ text: name, transition }));
  return compileQuestion(reaction, shown, (query) => {
    const value = read(query);
    if (value === undefined) return undefined;
    turn.context.session[reaction.parameters.varName] = value;
    return then();
  });
}

/**
 * A value that goes between the quotes of a JSON body must not be able to close them.
 * @type {Escape}
 */
const escapeInJson = (value, before) =>
  before.replace(/\\./g, '').split('"').length % 2 ? value : JSON.stringify(value).slice(1, -1);

/**
 * The start of an address may come from a variable; what goes into its path or query is one value.
 * @type {Escape}
 */
const escapeInUrl = (value, before) => (/\/\/[^/]*[/?]/.test(before) ? encodeURIComponent(value) : value);

/** @type {Record<string, Compiler>} */
export const blocks = {
  InputText: (reaction) => compileInput(reaction, (query) => query),
  InputPhoneNumber: (reaction) => compileInput(reaction, (query) => findEntity(query, '$zbRussianPhone')?.value),
  InputNumber(reaction) {
    const [least, most] = textsOf(reaction, 'minValue', 'maxValue');
    return compileInput(reaction, (query) => {
      const number = findEntity(query, '@duckling.number')?.value;
      return number >= Number(least() || -Infinity) && number <= Number(most() || Infinity) ? number : undefined;
    });
  },
  Confirmation(reaction) {
    const [agreed, disagreed, yes, no] = textsOf(
      reaction,
      'agreeState',
      'disagreeState',
      'agreeButton',
      'disagreeButton',
    );
    const buttons = () => (reaction.parameters.useButtons === 'true' ? [yes(), no()].filter(Boolean) : []);
    return compileQuestion(reaction, buttons, (query) => {
      if (query === yes() || query === no()) return query === yes() ? agreed() : disagreed();
      const { parseTree } = matchPatterns(query, ['* $zbYes *', '* $zbNo * $weight<1.5>']) ?? {};
      return parseTree && (parseTree.zbYes ? agreed() : disagreed());
    });
  },
  HttpRequest(reaction) {
    const [method, dataType, timeout, succeeded, failed] = textsOf(
      reaction,
      'method',
      'dataType',
      'timeout',
      'okState',
      'errorState',
    );
    const url = compileTemplate(reaction.parameters.url ?? '', reaction, escapeInUrl);
    const body = compileTemplate(reaction.parameters.body ?? '', reaction, escapeInJson);
    /** @type {(name: string, compile: (text: string) => (data?: unknown) => Loose) => [string, (data?: unknown) => Loose][]} */
    const named = (name, compile) =>
      listFrom(reaction, name)
        .filter((pair) => pair.name)
        .map((pair) => [pair.name, compile(String(pair.value))]);
    const headers = named('headers', (value) => compileTemplate(value, reaction));
    const variables = named('vars', (value) => compileExpression(value, reaction, '$httpResponse'));
    return () => {
      const result = request(url(), {
        method: method() || 'GET',
        dataType: dataType() || 'json',
        body: body() || undefined,
        timeout: Number(timeout()),
        headers: Object.fromEntries(headers.map(([name, value]) => [name, value()])),
      });
      const { session } = turn.context;
      Object.assign(session, { httpStatus: result.status, httpResponse: result.isOk ? result.data : result.error });
      if (result.isOk) for (const [name, value] of variables) session[name] = value(result.data);
      const next = result.isOk ? succeeded() : failed() || (result.status < 0 ? '/' : '');
      if (next) goTo(next);
    };
  },
  TransferToOperator(reaction) {
    const messages = textsOf(reaction, 'messageBeforeTransfer', 'messageForWaitingOperator');
    return () => {
      for (const message of messages) if (message()) addText(message());
      addReply({ type: 'switch' });
    };
  },
  Sms(reaction) {
    const [failed] = textsOf(reaction, 'errorState');
    return () => {
      if (!failed()) throw new Error('the SMS was not sent: there is no gateway');
      goTo(failed());
    };
  },
  EndSession: () => () => {
    turn.endsSession = true;
    turn.context.contextPath = '/';
  },
  TransferCallToOperator(reaction) {
    const [phoneNumber, then, timeout, unanswered, failed] = textsOf(
      reaction,
      'phoneNumber',
      'then',
      'timeout',
      'timeoutState',
      'errorState',
    );
    return () =>
      addReply({
        type: 'switch',
        phoneNumber: phoneNumber(),
        then: then() ? resolve(then()) : undefined,
        timeout: readInterval(timeout() || 60),
        timeoutState: resolve(unanswered() || failed() || '/'),
        errorState: resolve(failed() || '/'),
      });
  },
};

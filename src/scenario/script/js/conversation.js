// What scripts ask of the conversation itself: its history, and events that come later. call_services.c answers.
import { noteQuoted } from './compile.js';
import { ask, turn } from './host.js';

/**
 * An XML test has no conversation, and gets undefined.
 * @type {(what: string, request?: Fields) => Loose}
 */
export function askConversation(what, request = {}) {
  const { value, error } = ask('conversation', { do: what, ...request }) ?? {};
  if (error) throw new Error(`${what}: ${error}`);
  return value;
}

/**
 * A Date, a moment, or text in ISO 8601, which is in UTC unless it has an offset.
 * @type {(time: Loose) => number}
 */
export function readTime(time) {
  const milliseconds = typeof time === 'string' ? Date.parse(time.replace(' ', 'T')) : Number(time ?? NaN);
  if (!Number.isFinite(milliseconds)) throw new TypeError(`"${time}" is no date and time`);
  return Math.round(milliseconds);
}

/** @type {Record<string, string>} */
const AUTHORS = { user: 'CLIENT', assistant: 'BOT', operator: 'OPERATOR' };

function readHistory() {
  /** @type {{role: string, text: string, seq: number, at: number}[]} */
  const messages = noteQuoted(askConversation('history') ?? []);
  let questionId = '';
  return messages.map(({ role, text, seq, at }) => {
    if (role === 'user' || !questionId) questionId = String(seq);
    return {
      questionId,
      text,
      author: AUTHORS[role],
      status: 'SENT',
      eventData: {},
      sendDateInUTC: Math.floor(at / 1000),
    };
  });
}

export const history = {
  chatHistory: () =>
    readHistory()
      .map(({ author, text }, index, all) => (author === all[index - 1]?.author ? text : `\n${author}\n${text}`))
      .join('\n')
      .trimStart(),
  chatHistoryJson: () => JSON.stringify(readHistory()),
};

/** @type {(chatId: unknown) => void} */
function requireOwnChat(chatId) {
  if (chatId && String(chatId) !== turn.input.request.channelUserId)
    throw new Error('$pushgate reaches only the conversation that the script runs in');
}

/** @type {Record<string, (...values: Loose[]) => unknown>} */
export const pushgate = {
  createEvent(dateTime, event, eventData, channelType, botId, chatId) {
    requireOwnChat(chatId);
    const id = askConversation('createEvent', { name: event, data: eventData, at: readTime(dateTime) }) ?? 'test';
    return { id, dateTime, event, eventData, channelType, botId, chatId };
  },
  cancelEvent: (id) => void askConversation('cancelEvent', { id }),
  createPushback(channelType, botId, chatId, event, eventData) {
    requireOwnChat(chatId);
    const made = askConversation('createPushback', { name: event, data: eventData }) ?? { id: 'test', link: '' };
    return { ...made, created: new Date().toISOString(), channelType, botId, chatId, event, eventData };
  },
};

// $dialer: what a script knows of its call, and can do with it.
import { askConversation, readTime } from './conversation.js';
import { isNothing, listOf, turn } from './host.js';
import { addReply } from './replies.js';

const WEEKDAYS = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'];
const WHOLE_DAY = { localTimeFrom: '00:00', localTimeTo: '24:00' };

const report = () => (turn.output.analytics.report ??= {});

/**
 * As lines of opening hours.
 * @type {(days: string[] | undefined, times: Fields | undefined) => string[] | undefined}
 */
function hoursOf(days, times) {
  if (!days && !times) return undefined;
  return listOf(days ?? WEEKDAYS).flatMap((day) =>
    listOf(times ? (times[day] ?? times.default) : WHOLE_DAY).map(
      ({ localTimeFrom, localTimeTo }) => `${day[0].toUpperCase()}${day.slice(1)} ${localTimeFrom}-${localTimeTo}`,
    ),
  );
}

/** @type {Record<string, (...values: Loose[]) => unknown>} */
export const dialer = {
  hangUp: (reason) => addReply({ type: 'hangup', reason }),
  getCaller: () => turn.input.call?.phoneNumber,
  getPayload: () => turn.input.call?.parameters ?? {},
  getSipHeaders: () => turn.input.call?.sipHeaders ?? {},
  setNoInputTimeout: (milliseconds) => void (turn.output.analytics.no_input_timeout_ms = milliseconds),
  bargeInResponse: ({ noInterruptTime } = {}) =>
    void (turn.output.analytics.barge_in_after_ms = Math.round(Number(noInterruptTime)) || 0),
  setCallResult: (result, payload) =>
    void Object.assign(report(), { result: String(result), payload: payload ?? null }),
  reportData: (header, value) => void ((report().data ??= {})[String(header)] = value ?? null),
  redial({
    startDateTime,
    finishDateTime,
    allowedDays,
    allowedTime,
    retryIntervalInMinutes = 10,
    maxAttempts = 1,
  } = {}) {
    if (isNothing(startDateTime) && !allowedTime) throw new Error('$dialer.redial needs startDateTime or allowedTime');
    // Only a conversation's first counts.
    turn.memory.hasRedialled ||= askConversation('redial', {
      from: isNothing(startDateTime) ? 0 : readTime(startDateTime),
      until: isNothing(finishDateTime) ? undefined : readTime(finishDateTime),
      hours: hoursOf(allowedDays, allowedTime),
      pause_ms: Math.round(retryIntervalInMinutes * 60_000),
      attempts: Number(maxAttempts),
    });
  },
};

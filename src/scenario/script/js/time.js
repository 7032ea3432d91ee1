// Time in a zone, and the values of the date and time entities.
import { ask, project, turn } from './host.js';

const DAY_MS = 86400000;
/** @type {Record<string, number>} */
export const UNIT_SECONDS = {
  second: 1,
  minute: 60,
  hour: 3600,
  day: 86400,
  week: 604800,
  month: 2592000,
  year: 31536000,
};

/** A zone's offset changes only between minutes. */
let lastOffset = { key: '', ms: 0 };

/**
 * Milliseconds whose UTC fields read as the clock does in the zone.
 * @type {(zone: string) => number}
 */
export function timeForZone(zone) {
  const time = Date.now();
  const key = `${zone} ${Math.floor(time / 60000)}`;
  if (lastOffset.key !== key) lastOffset = { key, ms: ask('zone', { zone, time }) };
  return time + lastOffset.ms;
}

export const localNow = () => new Date(timeForZone(project.timezone ?? turn.input.timezone ?? 'UTC'));

/**
 * format is Java's, with numbers only: "dd.MM.yyyy HH:mm".
 * @type {(zone: string, format: string) => string}
 */
export function dateForZone(zone, format) {
  const date = new Date(timeForZone(zone));
  const { year, month, day, hour, minute, second, dayOfWeek } = describe(date);
  /** @type {Record<string, number>} */
  const fields = {
    y: year,
    Y: year,
    M: month,
    d: day,
    H: hour,
    h: hour % 12 || 12,
    m: minute,
    s: second,
    S: date.getUTCMilliseconds(),
    u: dayOfWeek,
  };
  return format.replace(
    /'([^']*)'|([yYMdHhmsSu])\2*/g,
    (found, quoted, letter) =>
      quoted ?? String(/^yy$/i.test(found) ? year % 100 : fields[letter]).padStart(found.length, '0'),
  );
}

/** @type {(date: Date) => Fields} */
function describe(date) {
  return {
    year: date.getUTCFullYear(),
    month: date.getUTCMonth() + 1,
    day: date.getUTCDate(),
    hour: date.getUTCHours(),
    minute: date.getUTCMinutes(),
    second: date.getUTCSeconds(),
    dayOfWeek: date.getUTCDay() || 7,
    timestamp: date.getTime(),
    value: date.toJSON()?.slice(0, 19),
  };
}

/** @type {(date: Date) => number} */
const startOfDay = (date) => date.getTime() - (date.getTime() % DAY_MS);

/** @type {(date: Date, duration: {value: number, unit: string}, sign: number) => number} */
function shift(date, { value, unit }, sign) {
  if (unit !== 'month' && unit !== 'year') return date.getTime() + sign * value * UNIT_SECONDS[unit] * 1000;
  return date.setUTCMonth(date.getUTCMonth() + sign * value * (unit === 'year' ? 12 : 1));
}

/**
 * A date without a year, and a day of the week, are the next such.
 * @type {(node: ParseNode) => Fields | null}
 */
export function dateOf(node) {
  const now = localNow();
  const today = startOfDay(now);
  if (node.zbRelativeDay) return describe(new Date(today + node._zbRelativeDay * DAY_MS));
  if (node.zbWeekday) return describe(new Date(today + (((node._zbWeekday - now.getUTCDay() + 6) % 7) + 1) * DAY_MS));
  if (node.ahead || node.ago) return describe(new Date(shift(now, node._ahead ?? node._ago, node.ahead ? 1 : -1)));
  const digits = node.zbDigitDate?.[0].text.split(/\D/).map(Number);
  const [day, month, year] = !digits
    ? [node._day, node._zbMonth, node._zbYear]
    : digits[0] > 31
      ? digits.reverse()
      : digits;
  /** @type {(fullYear: number) => Date} */
  const inYear = (fullYear) => new Date(Date.UTC(fullYear, month - 1, day));
  const thisYear = now.getUTCFullYear();
  const date = year
    ? inYear(year < 100 ? 2000 + year : year)
    : inYear(inYear(thisYear).getTime() < today ? thisYear + 1 : thisYear);
  return date.getUTCDate() === Number(day) ? describe(date) : null;
}

/** @type {(node: ParseNode) => Fields} */
export function clockOf(node) {
  const [written, minute = node._minute ?? 0] = node.zbDigitTime?.[0].text.split(/\D/).map(Number) ?? [
    Number(node.value ?? node._hour),
  ];
  const isLate = node._zbDayPart === 'late' || (node._zbDayPart === 'night' && written > 8 && written < 12);
  const hour = !node.zbDayPart || written > 12 ? written : (written % 12) + (isLate ? 12 : 0);
  return describe(new Date(startOfDay(localNow()) + (hour * 60 + minute) * 60000));
}

/**
 * A date, a time of day, or both.
 * @type {(node: ParseNode) => Fields | null}
 */
export function momentOf({ _zbDate: date, _zbClock: clock }) {
  if (date === undefined || !clock) return date === undefined ? clock : date;
  return date && describe(new Date(startOfDay(new Date(date.timestamp)) + (clock.timestamp % DAY_MS)));
}

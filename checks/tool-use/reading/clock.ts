// Finds the times of day in a tool's result, however they are written, and compares them with the real time in a zone.
import { type Json, parseJson } from 'toolgrade/authoring';
import { findTimesInWords } from './clock-words.ts';

export interface TimeOfDay {
  /** Since midnight. */
  minutes: number;
  /** Minutes east of UTC, if the time says. */
  offset?: number;
  /** The date, such as 2030-01-31, if one in that form stands directly before the time. */
  date?: string;
}

export const MINUTES_PER_DAY = 24 * 60;

/** Its parts are: AM or PM before the time, the hour and minutes, the seconds, AM or PM after it, and a UTC offset. */
const TIME_PATTERN = new RegExp(
  [
    /(?<before>\b[ap]m|午前|午後|上午|下午|오전|오후|ጥዋት|ከሰዓት)?\s?/u,
    /(?<!\d|\d[:.]|\+|(?:GMT|UTC|^|")[-−])(?<hour>[01]?\d|2[0-4])(?:[:.]|\s?h\s?)(?<minute>[0-5]\d)/u,
    /(?:[:.][0-5]\d(?:[.,]\d{1,9})?)?(?!\d|\.\d)/u,
    /(?:\s?(?<after>[ap]\.?\s?m|[πμ]\.μ|[pm]\.d|pt?g|ص|م)(?![a-z\p{Script=Arabic}]))?/u,
    /(?<offset>Z(?![a-z])|[+-]\d\d(?::?\d\d)?(?![\d/-]|[.:]\d))?/u,
  ]
    .map((part) => part.source)
    .join(''),
  'giu',
);
const PM_MARKERS = /^(p\.?\s?m|μ\.μ|m\.d|ptg|م|午後|下午|오후|ከሰዓት)$/i;

/** Every time of day in a value: in its text, in 12- or 24-hour or ISO form or in words, or as `hour` and `minute` fields. */
export function findTimesOfDay(value: Json | undefined): TimeOfDay[] {
  if (typeof value === 'string') {
    const parsed = /^\s*[[{]/.test(value) ? parseJson(value) : undefined;
    return typeof parsed === 'object' ? findTimesOfDay(parsed) : findTimesInText(value);
  }
  if (typeof value !== 'object' || value === null) return [];
  const field = (name: RegExp): Json | undefined => Object.entries(value).find(([key]) => name.test(key))?.[1];
  const [hour, minute] = [field(/^hours?$/i), field(/^minutes?$/i)].map((part) =>
    Number.parseInt(typeof part === 'object' ? '' : String(part), 10),
  );
  const parts = [`${hour}:${String(minute).padStart(2, '0')}`, ...Object.values(value)];
  // AM or PM in a field of its own belongs to the times beside it.
  const half = parts.find((part) => typeof part === 'string' && /^[ap]\.?m\.?$/i.test(part.trim()));
  return parts.flatMap((part) => findTimesOfDay(half && typeof part === 'string' ? `${part} ${half}` : part));
}

function findTimesInText(text: string): TimeOfDay[] {
  // Python escapes the narrow space that stands before AM and PM.
  const plain = text.replace(/\\u202f|\\xa0/gi, ' ').replace(/(?!\d)\p{Nd}/gu, toAsciiDigit);
  const inDigits = [...plain.matchAll(TIME_PATTERN)].map(({ groups = {}, index }) => {
    const written = Number(groups.hour);
    // In lower case before a time, or beside an hour past twelve, "am" is just a word.
    const half = written > 12 ? undefined : (groups.after ?? groups.before?.replace(/^[ap]m$/, ''));
    const hour = half ? (written % 12) + (PM_MARKERS.test(half) ? 12 : 0) : written % 24;
    return {
      minutes: hour * 60 + Number(groups.minute),
      offset: groups.offset ? parseUtcOffset(groups.offset) : undefined,
      date: /\d{4}-\d\d-\d\d(?=T?$)/.exec(plain.substring(index - 11, index))?.[0],
    };
  });
  return inDigits.length > 0 ? inDigits : findTimesInWords(plain).map((minutes) => ({ minutes }));
}

/**
 * Converts a digit of another writing system to ASCII. Its ten digits start at offset 0 or 6 in a row of 16 code
 * points.
 */
function toAsciiDigit(digit: string): string {
  const code = digit.codePointAt(0) ?? 0;
  const place = code % 16;
  return String(/\p{Nd}/u.test(String.fromCodePoint(code - place)) ? place : place - 6);
}

function parseUtcOffset(text: string): number {
  const [, sign, hours = 0, minutes = 0] = /([+-])(\d\d):?(\d\d)?/.exec(text) ?? [];
  return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
}

/** Making a format is slow: without this, it takes a twentieth of a class worker's time. */
const formatsByZone = new Map<string, Intl.DateTimeFormat>();

/** What the clocks of a zone really show at an instant. */
export function timeOfDayInZone(timeZone: string, instant: number): Required<TimeOfDay> {
  const format =
    formatsByZone.get(timeZone) ?? new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
  formatsByZone.set(timeZone, format);
  const offset = parseUtcOffset(format.format(instant).replace(/.*GMT/, ''));
  const date = new Date(instant + offset * 60_000).toISOString().slice(0, 10);
  return { minutes: (Math.floor(instant / 60_000) + offset) % MINUTES_PER_DAY, offset, date };
}

/** Whether `clock` is the time in a zone at some moment of a span, give or take a minute. */
export function isCorrectTimeInZone(clock: TimeOfDay, timeZone: string, [start, end]: [number, number]): boolean {
  for (let minute = Math.floor(start / 60_000) - 1; minute <= Math.floor(end / 60_000) + 1; minute++) {
    const { minutes, offset, date } = timeOfDayInZone(timeZone, minute * 60_000);
    if (clock.minutes === minutes && (clock.offset ?? offset) === offset && (clock.date ?? date) === date) return true;
  }
  return false;
}

export const formatTimeOfDay = ({ minutes }: TimeOfDay): string =>
  new Date(minutes * 60_000).toISOString().slice(11, 16);

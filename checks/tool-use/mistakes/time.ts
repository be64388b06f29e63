// What can be wrong with the time tool, called alone through the registry (the learner's table of tools by name). The
// clock is CLOCK_BEHIND_MS behind while their file loads, to show a time that was read only once.
import {
  asObject,
  asText,
  type CallCase,
  codeOf,
  type Diagnosis,
  type Explanation,
  type Json,
  returnedValue,
  type Seen,
  show,
  stoppedIn,
  type WithSource,
} from 'toolgrade/authoring';
import { closestName, mistakeTable } from 'toolgrade/diagnoses';
import { CLOCK_BEHIND_MS } from '../cases.ts';
import {
  findTimesOfDay,
  formatTimeOfDay,
  isCorrectTimeInZone,
  MINUTES_PER_DAY,
  type TimeOfDay,
  timeOfDayInZone,
} from '../reading/clock.ts';
import { UNKNOWN_ZONE } from '../zones.ts';

export interface TimeToolCall extends Seen<CallCase> {
  zone: string;
  result?: Json;
  /** The times of day that were found in the result. */
  clocks: TimeOfDay[];
  /** The calls for all of the zones. */
  all: TimeToolCall[];
}

export function timeCallsIn({ everyRun }: Seen<CallCase>): TimeToolCall[] {
  const all: TimeToolCall[] = [];
  for (const run of everyRun.filter(({ case: { args } }) => asObject(args).timezone !== UNKNOWN_ZONE)) {
    const result = returnedValue(run.outcome);
    all.push({ ...run, zone: asText(asObject(run.case.args).timezone), result, clocks: findTimesOfDay(result), all });
  }
  return all;
}

const EXPECTED_TIME = 'a time of day, such as 14:05 or 2:05 PM';
/** How an object is quoted where text was wanted: the second form is in Node 24's error messages. */
const OBJECT_USED_AS_STRING_PATTERN = /\[object Object\]|#<Object>|get_time\(\) got an unexpected keyword argument/;

const showsTimeIn = ({ clocks, during: [start, end] }: TimeToolCall, zone: string, behindMs = 0): boolean =>
  clocks.some((clock) => isCorrectTimeInZone(clock, zone, [start - behindMs, end - behindMs]));

const isRight = (call: TimeToolCall): boolean => showsTimeIn(call, call.zone);

const quoteResult = ({ outcome, result }: TimeToolCall): string =>
  outcome.kind === 'stopped' ? outcome.detail.slice(0, 300) : show(result);

/** The tool is called through the registry, which is seldom at fault, so only the file is named. */
const RESULT_COLUMNS = { seen: quoteResult, where: ({ file }: TimeToolCall) => ({ file }) };

const noTimeOfDay = mistakeTable<TimeToolCall>({ ...RESULT_COLUMNS, expected: EXPECTED_TIME }, [
  {
    code: 'positional-arguments',
    when: (call) => OBJECT_USED_AS_STRING_PATTERN.test(quoteResult(call)),
    message: 'get_time did not get the zone out of its arguments.',
    hint: ({ words }) =>
      `${words.argumentsRule}. The model names the zone "timezone", so the function must use that very name.`,
  },
  (call) => stoppedIn(call, EXPECTED_TIME),
  {
    code: 'time-not-a-clock',
    when: ({ clocks }) => clocks.length === 0,
    message: ({ zone }) => `get_time gave no time of day for ${zone}.`,
    hint({ result, all, output }) {
      if (result === undefined || result === null)
        return `The function returned nothing.${output.trim() ? ' Printing only shows a value to a person.' : ''} Its caller gets what follows return. If the registry's entry is a function that calls yours, it needs a return too.`;
      if ('temperature' in asObject(result))
        return "That is a weather result: REGISTRY's entry for get_time leads to the weather function.";
      const worksForSome = all.some(({ clocks }) => clocks.length > 0);
      if (!/error|invalid|unknown|unsupported/i.test(show(result)))
        return `${worksForSome ? 'It gives a time for some zones, and none that can be read for this one. ' : ''}The model reads the result as text, so it needs the hours and two digits of minutes, as a person would write them. A timestamp, a date or an hour alone will not do.`;
      return worksForSome
        ? "It gives a time for some zones, and an error for this one. The model may name any zone, so let your language's date library look the name up."
        : 'The result is an error of your own making, for a zone that is real. Find what raised it: the zone is under "timezone" in the arguments.';
    },
  },
]);

/** Finds a registry entry that does not lead to a time function. What that function then does is another check's concern. */
export const timeToolNotInRegistry: Diagnosis<TimeToolCall> = (call) => {
  const { outcome, result } = call;
  const isReached =
    outcome.kind === 'returned'
      ? !('temperature' in asObject(result))
      : outcome.cause === 'uncaught-error' && outcome.where && !outcome.isAtLoad;
  return isReached ? undefined : noTimeOfDay(call);
};

function zoneHasNoEffectHint(call: WithSource): string {
  const code = codeOf(call).slice(Math.max(0, codeOf(call).search(/get_?time\b/i)));
  if (code.includes('replace(tzinfo'))
    return 'replace(tzinfo=…) only relabels a time, and leaves its hours as they are. Give the zone to datetime.now, or convert with astimezone.';
  if (call.words.id === 'python')
    return 'The clock is real, but the zone has no effect on it. datetime.now takes a zone, which zoneinfo.ZoneInfo makes from the name that you are given.';
  const [, read] =
    /^[^(]*\(\s*\{\s*(\w+)/.exec(code) ?? /\b(?:args|params|input)\.(\w*(?:zone|tz)\w*)/i.exec(code) ?? [];
  if (read && closestName('timezone', [read]))
    return `The function reads ${read} from its arguments, and the model sends timezone, all in small letters. So the zone is undefined, and the machine's own is used.`;
  return 'The clock is real, but the zone has no effect on it. Pass the zone that you are given to whatever formats the time. The option is timeZone, with a capital Z; one that is spelt otherwise is ignored.';
}

/** The explanation for a function that reads the real clock, and always in UTC or in a zone that the code names. */
function zoneIgnored(call: WithSource<TimeToolCall>): Partial<Explanation> | undefined {
  const known = [...Intl.supportedValuesOf('timeZone'), ...call.all.map(({ zone }) => zone)];
  const named = (codeOf(call).match(/[A-Z][a-z]+\/[A-Z]\w+/g) ?? []).slice(0, 20);
  const zone = ['UTC', ...named].find(
    (name) => known.includes(name) && call.all.every((each) => showsTimeIn(each, name)),
  );
  // A time that is typed into the code is some zone's real time for a few minutes of each day.
  const isTyped = findTimesOfDay(codeOf(call)).some(({ minutes }) => minutes === call.clocks[0]?.minutes);
  if (zone === undefined || isTyped) return undefined;
  return {
    mistake: 'time-zone-ignored',
    message: `get_time gives the time in ${zone}, whatever the zone.`,
    hint:
      zone === 'UTC'
        ? zoneHasNoEffectHint(call)
        : `The zone ${zone} is written into the function. Use the zone that it is given.`,
  };
}

export const timeWrong = mistakeTable<TimeToolCall>(
  {
    ...RESULT_COLUMNS,
    when: (call) => !isRight(call),
    expected: ({ zone, during }) =>
      `${formatTimeOfDay(timeOfDayInZone(zone, during[1]))}, the time in ${zone} just then`,
  },
  [
    noTimeOfDay,
    {
      code: 'tool-keeps-state',
      when: ({ all }) => all.every((call) => showsTimeIn(call, all[0]?.zone ?? '')),
      message: 'get_time keeps to the first zone that it was asked for.',
      hint: 'The first call was right, and left something behind, such as a formatter that is kept outside the function. Use the zone of each call afresh.',
    },
    {
      code: 'time-fake',
      // The minute may change between two calls.
      when: ({ all, clocks: [own] }) =>
        all.every(({ clocks: [other] }) => own && other && Math.abs(own.minutes - other.minutes) <= 1),
      message: 'get_time gives the same time for different zones.',
      explain: zoneIgnored,
      hint: 'Unlike the weather, the time must be real: each call reads the clock, and applies the zone that it is given. Follow the zone from the arguments to the value that you return.',
    },
    {
      code: 'time-frozen',
      when: (call) => showsTimeIn(call, call.zone, CLOCK_BEHIND_MS),
      message: 'get_time gives a time that has passed.',
      input: ({ zone }) => `a call for ${zone}, some hours after the file was loaded and the same call was made`,
      hint: ({ all }) =>
        all.some(isRight)
          ? 'It is right for a new zone, and repeats its old result for a zone that it has seen. A time cannot be cached: read the clock on each call.'
          : 'The clock is read once, outside the function or as a default value, so the time never moves on. Read it inside the function, on each call.',
    },
    {
      code: 'time-wrong',
      message: ({ zone }) => `get_time does not give the real time in ${zone}.`,
      explain: zoneIgnored,
      hint(call) {
        const isRightAs = (change: (clock: TimeOfDay) => TimeOfDay): boolean =>
          isRight({ ...call, clocks: call.clocks.map(change) });
        if (isRightAs((clock) => ({ ...clock, date: undefined })))
          return 'The time is right, and the date before it is not. It may be another day there, so take both from the zone.';
        if (isRightAs(({ minutes }) => ({ minutes })))
          return "The hours and minutes are right, and the offset after them is not this zone's: a Z means UTC. Leave it off, or give the zone's own.";
        if (isRightAs(({ minutes }) => ({ minutes: (minutes + MINUTES_PER_DAY / 2) % MINUTES_PER_DAY })))
          return 'That is twelve hours out. A 12-hour time needs the right one of AM and PM, and noon is 12 PM. A 24-hour clock needs neither.';
        if (/%H:%m|%I:%m/.test(codeOf(call))) return 'In a time format %m is the month. Minutes are %M.';
        return "Offsets change with the seasons, and some are not whole hours, so read the real clock and let your language's date library apply the zone.";
      },
    },
  ],
);

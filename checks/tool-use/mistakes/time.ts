// What can be wrong with the time tool, called alone.
import {
  anyOf,
  asObject,
  asText,
  type CallCase,
  codeOf,
  type Diagnosis,
  type Explanation,
  type FindingDetails,
  type Json,
  type LanguageName,
  mistake,
  returnedValue,
  type Seen,
  show,
  stoppedIn,
  type WithSource,
} from 'toolgrade/authoring';
import { closestName, declarationOf, type LineFinder, lineInBlock, nearestLine } from 'toolgrade/diagnoses';
import {
  findTimesOfDay,
  formatTimeOfDay,
  isCorrectTimeInZone,
  MINUTES_PER_DAY,
  type TimeOfDay,
  timeOfDayInZone,
} from '../reading/clock.ts';

export interface TimeToolCall extends Seen<CallCase> {
  zone: string;
  result?: Json;
  clocks: TimeOfDay[];
  /** The calls for all of the zones. */
  all: TimeToolCall[];
}

export function toTimeCalls(runs: Seen<CallCase>[]): TimeToolCall[] {
  const all: TimeToolCall[] = [];
  for (const run of runs) {
    const result = returnedValue(run.outcome);
    all.push({ ...run, zone: asText(asObject(run.case.args).timezone), result, clocks: findTimesOfDay(result), all });
  }
  return all;
}

const EXPECTED_TIME = 'a time of day, such as 14:05 or 2:05 PM';
/** How an object is quoted where text was wanted: the second form is in Node 24's error messages. */
const OBJECT_USED_AS_STRING_PATTERN = /\[object Object\]|#<Object>|unexpected keyword argument/;

const READ_THE_CLOCK_HINT =
  'Unlike the weather, the time must be real: each call reads the clock, and applies the zone that it is given.';
const readsClock = (probe: WithSource): boolean => /Date\b|now\(|time\(\)|Temporal/.test(codeOf(probe));

const showsTimeIn = ({ clocks, during }: TimeToolCall, zone: string): boolean =>
  clocks.some((clock) => isCorrectTimeInZone(clock, zone, during));

const timeFindingDetails = ({ zone, during, result }: TimeToolCall, message: string): FindingDetails => ({
  message,
  expected: `${formatTimeOfDay(timeOfDayInZone(zone, during[1]))}, the time in ${zone} just then`,
  seen: show(result),
});

/** The time tool is called through the registry, so a finding would point there. This points into the function instead. */
const lineInTimeFunction = (...patterns: RegExp[]): LineFinder => lineInBlock(declarationOf('get_time'), ...patterns);
const CLOCK_CALL_PATTERN = /\bDate\b|\bnow\(|DateTimeFormat/;
const lineThatReadsClock = lineInTimeFunction(CLOCK_CALL_PATTERN, /\d:\d\d/, /\breturn\b/);

const positionalArguments = mistake<TimeToolCall>({
  code: 'positional-arguments',
  line: lineInTimeFunction(),
  detect({ outcome, result }) {
    const seen = outcome.kind === 'stopped' ? outcome.detail.slice(0, 300) : show(result);
    return (
      OBJECT_USED_AS_STRING_PATTERN.test(seen) && {
        message: 'get_time did not get the zone out of its arguments.',
        expected: EXPECTED_TIME,
        seen,
      }
    );
  },
  hint: ({ words }) =>
    `${words.argumentsRule}. The model names the zone "timezone", so the function must use that very name.`,
});

const resultHasNoTime = mistake<TimeToolCall>({
  code: 'time-not-a-clock',
  line: lineInTimeFunction(/\breturn\b/),
  detect: ({ clocks, result, zone }) =>
    clocks.length === 0 && {
      message: `get_time gave no time of day for ${zone}.`,
      expected: EXPECTED_TIME,
      seen: show(result),
    },
  hint({ result, all, output }) {
    if (result === undefined || result === null)
      return `The function returned nothing.${output.trim() ? ' Printing only shows a value to a person.' : ''} Its caller gets what follows return. If the registry's entry is a function that calls yours, it needs a return too.`;
    if ('temperature' in asObject(result))
      return "That is a weather result: REGISTRY's entry for get_time leads to the weather function.";
    if (all.some(({ clocks }) => clocks.length > 0))
      return "It gives a time for some zones, and an error or nothing for this one. The model may name any zone, so let your language's date library look the name up.";
    if (/error|invalid|unknown/i.test(show(result)))
      return 'The result is an error of your own making, for a zone that is real. Find what raised it: the zone is under "timezone" in the arguments.';
    return 'The model reads the result as text, so it needs both the hours and the minutes, as a person would write them. A timestamp, a date or an hour alone will not do.';
  },
});

export const diagnoseMissingTime = anyOf(
  positionalArguments,
  (probe) => stoppedIn(probe, EXPECTED_TIME),
  resultHasNoTime,
);

/** Finds a registry entry that does not lead to a time function. What that function then does is another check's concern. */
export const timeToolNotInRegistry: Diagnosis<TimeToolCall> = (probe) => {
  const { outcome, result } = probe;
  const isReached =
    outcome.kind === 'returned'
      ? !('temperature' in asObject(result))
      : outcome.cause === 'uncaught-error' && outcome.where && !outcome.isAtLoad;
  return isReached ? undefined : diagnoseMissingTime(probe);
};

/** A zone that is written into the code, and whose time every call gave. */
function hardCodedTimeZone(probe: WithSource<TimeToolCall>): string | undefined {
  const isZone = (name: string): boolean =>
    Intl.supportedValuesOf('timeZone').includes(name) || probe.all.some(({ zone }) => zone === name);
  const named = [...new Set(codeOf(probe).match(/[A-Z][a-z]+\/[A-Z]\w+/g))].slice(0, 20).filter(isZone);
  return ['UTC', ...named].find((zone) => probe.all.every((each) => showsTimeIn(each, zone)));
}

const replaceTzinfoHint = (probe: WithSource): string | undefined =>
  codeOf(probe).includes('replace(tzinfo')
    ? 'replace(tzinfo=…) only relabels a time, and leaves its hours as they are. Give the zone to datetime.now, or convert with astimezone.'
    : undefined;

function timeZoneOptionHint(probe: WithSource): string {
  const code = codeOf(probe).slice(Math.max(0, codeOf(probe).search(/get_?time\b/i)));
  const [, read] =
    /^[^(]*\(\s*\{\s*(\w+)/.exec(code) ?? /\b(?:args|params|input)\.(\w*(?:zone|tz)\w*)/i.exec(code) ?? [];
  if (read && closestName('timezone', [read]))
    return `The function reads ${read} from its arguments, and the model sends timezone, all in small letters. So the zone is undefined, and the machine's own is used.`;
  const option = /\btimeZone\b/.test(code)
    ? ''
    : ' The option is timeZone, with a capital Z; one that is spelt otherwise is ignored.';
  return `The clock is real, but the zone has no effect on it. Pass the zone that you are given to whatever formats the time.${option}`;
}

/** Hints, by language, for a get_time that gives the time in UTC whatever zone it is asked for. */
const UTC_HINTS: Record<LanguageName, (probe: WithSource) => string> = {
  typescript: timeZoneOptionHint,
  python: () =>
    'The clock is real, but the zone has no effect on it. datetime.now takes a zone, which zoneinfo.ZoneInfo makes from the name that you are given.',
};

/** The explanation for a function that reads the real clock, and always in the same zone. */
function zoneIgnored(probe: WithSource<TimeToolCall>): Partial<Explanation> | undefined {
  const zone = hardCodedTimeZone(probe);
  if (zone === undefined) return undefined;
  const hint =
    zone === 'UTC'
      ? UTC_HINTS[probe.words.id](probe)
      : `The zone ${zone} is written into the function. Use the zone that it is given.`;
  const message = `get_time gives the time in ${zone}, whatever the zone.`;
  return { mistake: 'time-zone-ignored', message, hint: replaceTzinfoHint(probe) ?? hint };
}

const timeIsHardCoded = mistake<TimeToolCall>({
  code: 'time-fake',
  line: lineThatReadsClock,
  detect: (probe) =>
    probe.all.every(({ clocks }) => clocks[0]?.minutes === probe.clocks[0]?.minutes) &&
    timeFindingDetails(probe, 'get_time gives the same time for every zone.'),
  explain: zoneIgnored,
  hint: (probe) =>
    replaceTzinfoHint(probe) ??
    (readsClock(probe)
      ? 'Each call must read the clock, and apply the zone that it is given. Follow the zone from the arguments to the value that you return.'
      : READ_THE_CLOCK_HINT),
});

const timeWrong = mistake<TimeToolCall>({
  code: 'time-wrong',
  line: lineThatReadsClock,
  detect: (probe) => timeFindingDetails(probe, `get_time does not give the real time in ${probe.zone}.`),
  explain: zoneIgnored,
  hint(probe) {
    const isRightAs = (change: (clock: TimeOfDay) => TimeOfDay): boolean =>
      showsTimeIn({ ...probe, clocks: probe.clocks.map(change) }, probe.zone);
    if (isRightAs(({ minutes }) => ({ minutes })))
      return "The hours and minutes are right, and the offset after them is not this zone's: a Z means UTC. Leave it off, or give the zone's own.";
    if (isRightAs(({ minutes }) => ({ minutes: (minutes + MINUTES_PER_DAY / 2) % MINUTES_PER_DAY })))
      return 'That is twelve hours out. A 12-hour time needs the right one of AM and PM, and noon is 12 PM. A 24-hour clock needs neither.';
    if (/%H:%m|%I:%m/.test(codeOf(probe))) return 'In a time format %m is the month. Minutes are %M.';
    if (!readsClock(probe)) return READ_THE_CLOCK_HINT;
    return "Offsets change with the seasons, and some are not whole hours, so let your language's date library apply the zone.";
  },
});

export const diagnoseWrongTime: Diagnosis<TimeToolCall> = (probe) =>
  showsTimeIn(probe, probe.zone) ? undefined : anyOf(diagnoseMissingTime, timeIsHardCoded, timeWrong)(probe);

/** Finds a get_time that reads the clock only at load. The call under test is made some hours after the file loaded. */
export const timeFrozen = mistake<TimeToolCall>({
  code: 'time-frozen',
  line: nearestLine(CLOCK_CALL_PATTERN),
  detect: (probe) =>
    !showsTimeIn(probe, probe.zone) && {
      ...timeFindingDetails(probe, 'get_time gives the time at which its file was loaded.'),
      input: 'a call some hours after the file was loaded',
    },
  hint: 'The clock is read once, outside the function or as a default value, so the time never moves on. Read it inside the function, on each call.',
});

/** Finds a get_time that is wrong after a call for another zone. The call must be known to be right when made alone. */
export const timeZoneLeaksBetweenCalls = mistake<TimeToolCall>({
  code: 'tool-keeps-state',
  line: lineThatReadsClock,
  detect: (probe) =>
    !showsTimeIn(probe, probe.zone) &&
    timeFindingDetails(probe, 'get_time is wrong once it has been asked for another zone.'),
  hint: 'Alone, this call is right. So the first call left something behind, such as a formatter or a result that is kept outside the function. Use the zone of each call afresh.',
});

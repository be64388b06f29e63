// What can go wrong when the model asks for several tools, makes a bad call, or asks for none.
// A trip is a recorded round-trip, and `ordinary` has the two basic weather conversations, to compare with.

import { isDeepStrictEqual } from 'node:util';
import {
  anyOf,
  asObject,
  type Diagnosis,
  firstOf,
  type Json,
  type Message,
  noResult,
  pairingBroken,
  parseJson,
  returnedValue,
  show,
} from 'toolgrade/authoring';
import {
  callUnanswered,
  forEachCall,
  functionOf,
  isObject,
  leafValues,
  mistakeOfRow,
  mistakeTable,
  noLoop,
  replyNotRead,
  scriptedCalls,
  showCall,
  toolsDropped,
  toText,
} from 'toolgrade/diagnoses';
import { WEATHER_CONDITIONS } from '../climate.ts';
import { holdsTemperature, numbersIn, temperaturesIn } from '../reading/numbers.ts';
import { directCallsMatching, type ToolRoundTrip, toolRoundTripOf } from '../reading/trips.ts';
import { resultLost } from './payload.ts';
import { noToolRan } from './round-trip.ts';

const roundsOf = (trip: ToolRoundTrip): ToolRoundTrip[] =>
  scriptedCalls(trip.case).map((_, round) => toolRoundTripOf(trip, trip.probes, round));

/** Finds a call, in any of the case's rounds, that was not run and answered. */
export const callsMishandled =
  (ordinary: ToolRoundTrip[]): Diagnosis<ToolRoundTrip> =>
  (trip) => {
    const [first, ...later] = roundsOf(trip);
    const answering = [noResult, callUnanswered, pairingBroken, noToolRan(ordinary), resultLost];
    return (
      firstOf(first ?? [], [replyNotRead, ...answering]) ??
      firstOf(later, [toolsDropped, replyNotRead, noLoop, ...answering])
    );
  };

const nestedEntries = (value: Json | undefined): [string, Json | undefined][] =>
  typeof value === 'object' ? Object.entries(value ?? {}).flatMap((entry) => [entry, ...nestedEntries(entry[1])]) : [];

/** A message with its numbers and the arguments of its call taken out. */
function stripNumbersAndArguments(text: string, { requested }: ToolRoundTrip): string {
  const given = nestedEntries(requested[0]?.args).map(([, value]) => toText(value));
  return [...given, 'celsius', 'undefined', 'None']
    .reduce((rest, word) => rest.replaceAll(word, ''), text)
    .replace(/-?[\d.]+/g, '#');
}

/** Whether `text` is weather: this call's own result, a value in the form of the tool's results, or a temperature with its unit. */
function containsWeatherData(text: string, trip: ToolRoundTrip, ordinary: ToolRoundTrip[]): boolean {
  const value = parseJson(text);
  const returned = trip.toolRuns.flatMap(({ outcome }) =>
    isObject(returnedValue(outcome)) ? temperaturesIn(returnedValue(outcome)) : [],
  );
  const isField = ([key, field]: [string, Json | undefined]): boolean =>
    (key === 'temperature' && temperaturesIn(field).length > 0) || field === WEATHER_CONDITIONS;
  const isUsualForm = ordinary.some((each) =>
    each.results.some((result) => stripNumbersAndArguments(result.text, each) === stripNumbersAndArguments(text, trip)),
  );
  // A number before a unit's name may only be numbering the choices in an error, unless the tool really gives it.
  const known = trip.probes
    .flatMap(({ everyRun }) => everyRun)
    .flatMap(({ outcome }) => temperaturesIn(asObject(returnedValue(outcome)).temperature));
  const hasUnit =
    /\d\s?(°|\\u00b0|degrees?\b|kelvin)/i.test(text) ||
    (/\d\s?(celsius|fahrenheit)/i.test(text) && holdsTemperature(text, known));
  return (
    holdsTemperature(text, returned) ||
    typeof value === 'number' ||
    nestedEntries(value).some(isField) ||
    (numbersIn(text).length > 0 && isUsualForm) ||
    hasUnit
  );
}

const BAD_CALL_COLUMNS = {
  step: 3,
  expected: 'a tool message that says what was wrong',
  seen: ({ results }: ToolRoundTrip) => show(results[0]?.text),
  where: ({ toolRuns, dispatches }: ToolRoundTrip) => functionOf((toolRuns[0] ?? dispatches[0])?.frames[0]),
} as const;

const badCallCrash = mistakeOfRow<ToolRoundTrip>({
  ...BAD_CALL_COLUMNS,
  code: 'bad-call-crash',
  when: ({ requested, next }) => requested.length > 0 && !next,
  error: /^/, // Any uncaught error matches.
  hint: 'A model can leave out an argument, or name a tool that does not exist. Catch that, and send the problem back as the result, so that the model can put it right.',
});

const hasWords = ({ text }: Message): boolean =>
  leafValues(parseJson(text) ?? text).some(
    (value) => typeof value === 'string' && /\p{L}/u.test(value.replace(/^(None|undefined)$/, '')),
  );

/** Takes a trip that has only one bad call and its result. */
const errorNotReported = (ordinary: ToolRoundTrip[]): Diagnosis<ToolRoundTrip> =>
  mistakeTable<ToolRoundTrip>(BAD_CALL_COLUMNS, [
    {
      code: 'bad-call-answered',
      when: (trip) => trip.results.some(({ text }) => containsWeatherData(text, trip, ordinary)),
      message: ({ requested }) => `${requested.map(showCall)} made no sense, and was answered with the weather.`,
      hint: 'Nothing makes a model keep to the schema. Check the name and the arguments before you run a tool, and send back what was wrong instead of a guess.',
    },
    {
      code: 'error-blank',
      when: ({ results }) => !results.every(hasWords),
      message: 'The result of a bad call does not say what was wrong.',
      hint: "The model can only try again if it is told why the call failed. Send the error's message: an error object itself becomes {} in JSON.",
    },
  ]);

export const badCallMishandled = (ordinary: ToolRoundTrip[]): Diagnosis<ToolRoundTrip> =>
  anyOf(badCallCrash, noResult, pairingBroken, errorNotReported(ordinary));

/** Takes the trips of different bad calls, and finds that they were all given one error, which then fits none. */
export const errorAlwaysTheSame = (trips: ToolRoundTrip[]): Diagnosis<ToolRoundTrip> =>
  mistakeOfRow<ToolRoundTrip>({
    ...BAD_CALL_COLUMNS,
    code: 'error-blank',
    when: ({ results }) => results[0] && trips.every((trip) => trip.results[0]?.text === results[0]?.text),
    message: 'A missing city, a wrong unit and an unknown tool all get the same result.',
    hint: 'The model can only put a call right if it is told what was wrong with it. Say which of the three it was.',
  });

/**
 * Finds a mistake in replies that hold both good and bad calls. A call is good if the grader has made it too. A program
 * may stop offering tools after an error, so only the rounds that the model could ask for count.
 */
export const mixedCallsMishandled =
  (ordinary: ToolRoundTrip[]): Diagnosis<ToolRoundTrip> =>
  (trip) => {
    const eachCallMishandled = forEachCall<ToolRoundTrip>(({ call, ...round }) => {
      const result =
        round.results.find(({ callId }) => callId === call.id) ?? round.results[round.requested.indexOf(call)];
      const alone = { ...round, requested: [call], results: result ? [result] : [] };
      if (directCallsMatching(round, call).length > 0) return resultLost(alone);
      return errorNotReported(ordinary)({ ...alone, toolRuns: [] });
    });
    const asked = roundsOf(trip).filter(({ requested }) => requested.length > 0);
    return firstOf(asked, [badCallCrash, noLoop, noResult, callUnanswered, pairingBroken, eachCallMishandled]);
  };

const unrequestedRun = ({ toolRuns }: ToolRoundTrip): ToolRoundTrip['toolRuns'] =>
  toolRuns.filter(({ after }) => after > 0).slice(0, 1);

const NEEDLESS_WORK = {
  code: 'needless-work',
  hint: 'When the first reply asks for no tool, it is the answer. There is nothing to run, and nothing more to ask.',
};

export const directAnswerMishandled = ([usual]: ToolRoundTrip[]): Diagnosis<ToolRoundTrip> =>
  mistakeTable<ToolRoundTrip>(
    { step: 2, expected: 'one request, and no tool run', seen: ({ exchanges }) => `${exchanges.length} requests` },
    [
      {
        code: 'no-tool-crash',
        // The crash counts even if the answer was printed first, since a script may print every reply as it arrives. If
        // the basic weather conversation ends in the same error, the lack of a tool call did not cause it.
        when: ({ exchanges, opening, outcome }) =>
          exchanges.at(-1) === opening && !isDeepStrictEqual(outcome, usual?.outcome),
        error: /^/,
        expected: "the model's direct answer",
        hint: 'A reply need not hold a call. Check whether there is one before you read it; if there is none, the reply is the answer.',
      },
      {
        ...NEEDLESS_WORK,
        when: (trip) => unrequestedRun(trip).length > 0,
        message: 'A tool ran that the model had not asked for.',
        seen: (trip) => unrequestedRun(trip).map(showCall).join(),
      },
      {
        ...NEEDLESS_WORK,
        when: ({ exchanges, opening }) => exchanges.at(-1) !== opening,
        message: 'The model had answered, and was asked again.',
      },
    ],
  );

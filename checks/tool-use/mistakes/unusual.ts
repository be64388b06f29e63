// What can go wrong when the model asks for several tools, makes a bad call, or asks for none.

import { isDeepStrictEqual } from 'node:util';
import {
  anyOf,
  asObject,
  type Diagnosis,
  firstOf,
  type Json,
  mistake,
  noResult,
  pairingBroken,
  parseJson,
  returnedValue,
  show,
} from 'toolgrade/authoring';
import {
  callUnanswered,
  firstLineOf,
  isObject,
  leafValues,
  lineThatSent,
  nearestLine,
  noLoop,
  replyNotRead,
  resultContentLine,
  scriptedCalls,
  showCall,
  stopDetails,
  toolsDropped,
  toText,
  uncaughtErrorMatching,
} from 'toolgrade/diagnoses';
import { WEATHER_CONDITIONS } from '../climate.ts';
import { holdsTemperature, numbersIn, temperaturesIn } from '../reading/numbers.ts';
import { type ToolRoundTrip, toolRoundTripOf } from '../reading/trips.ts';
import { resultLost } from './payload.ts';
import { noToolRan } from './round-trip.ts';

const EXPECTED_ERROR_MESSAGE_TEXT = 'a tool message that says what was wrong';

/** Finds a call, in any of the case's rounds, that was not run and answered. */
export const callsMishandled =
  (ordinary: ToolRoundTrip[]): Diagnosis<ToolRoundTrip> =>
  (trip) => {
    const [first, ...later] = scriptedCalls(trip.case).map((_, round) => toolRoundTripOf(trip, trip.probes, round));
    const answering = [noResult, callUnanswered, pairingBroken, noToolRan(ordinary), resultLost];
    return (
      firstOf(first ?? [], [replyNotRead, ...answering]) ??
      firstOf(later, [toolsDropped, replyNotRead, noLoop, ...answering])
    );
  };

const badCallCrash = mistake<ToolRoundTrip>({
  code: 'bad-call-crash',
  step: 3,
  detect(trip) {
    const stop = trip.requested.length > 0 && !trip.next && uncaughtErrorMatching(trip);
    return stop && stopDetails(stop, EXPECTED_ERROR_MESSAGE_TEXT);
  },
  hint: 'A model can leave out an argument, or name a tool that does not exist. Catch that, and send the problem back as the result, so that the model can put it right.',
});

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
  const known = trip.probes.flatMap(({ outcome }) => temperaturesIn(asObject(returnedValue(outcome)).temperature));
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

const badCallAnswered = (ordinary: ToolRoundTrip[]): Diagnosis<ToolRoundTrip> =>
  mistake({
    code: 'bad-call-answered',
    step: 3,
    detect(trip) {
      const made = trip.results.find(({ text }) => containsWeatherData(text, trip, ordinary));
      const where = trip.toolRuns[0]?.frames[0] ?? lineThatSent(trip, trip.next);
      return (
        made && {
          message: 'A call that made no sense was answered with the weather.',
          expected: EXPECTED_ERROR_MESSAGE_TEXT,
          seen: show(made.text),
          where,
        }
      );
    },
    hint: 'Nothing makes a model keep to the schema. Check the name and the arguments before you run a tool, and send back what was wrong instead of a guess.',
  });

const errorWithoutMessage = mistake<ToolRoundTrip>({
  code: 'error-blank',
  step: 3,
  line: firstLineOf(nearestLine(/\berror["']?:/), resultContentLine),
  detect({ results }) {
    const blank = results.find(
      ({ text }) =>
        !leafValues(parseJson(text) ?? text).some((value) => typeof value === 'string' && /\p{L}/u.test(value)),
    );
    return (
      blank && {
        message: 'The result of a bad call does not say what was wrong.',
        expected: EXPECTED_ERROR_MESSAGE_TEXT,
        seen: show(blank.text),
      }
    );
  },
  hint: "The model can only try again if it is told why the call failed. Send the error's message: an error object itself becomes {} in JSON.",
});

export const badCallMishandled = (ordinary: ToolRoundTrip[]): Diagnosis<ToolRoundTrip> =>
  anyOf(badCallCrash, noResult, pairingBroken, badCallAnswered(ordinary), errorWithoutMessage);

/**
 * Finds a crash after the model answers without calling a tool. The crash counts even if the answer was printed first,
 * since a script may print every reply as it arrives.
 */
const noToolCrash = ([usual]: ToolRoundTrip[]): Diagnosis<ToolRoundTrip> =>
  mistake({
    code: 'no-tool-crash',
    step: 2,
    detect(trip) {
      // If the basic weather conversation ends in the same error, the lack of a tool call did not cause it.
      const stop =
        trip.exchanges.at(-1) === trip.opening &&
        !isDeepStrictEqual(trip.outcome, usual?.outcome) &&
        uncaughtErrorMatching(trip);
      return stop && stopDetails(stop, "the model's direct answer");
    },
    hint: 'A reply need not hold a call. Check whether there is one before you read it; if there is none, the reply is the answer.',
  });

const unrequestedToolRun = mistake<ToolRoundTrip>({
  code: 'needless-work',
  step: 2,
  detect(trip) {
    const [ran, expected] = [trip.toolRuns.find(({ after }) => after > 0), 'one request, and no tool run'];
    if (ran)
      return {
        message: 'A tool ran that the model had not asked for.',
        expected,
        seen: showCall(ran),
        where: ran.frames[0],
      };
    const last = trip.exchanges.at(-1);
    return (
      last !== trip.opening && {
        message: 'The model had answered, and was asked again.',
        expected,
        seen: `${trip.exchanges.length} requests`,
        where: lineThatSent(trip, last),
      }
    );
  },
  hint: 'When the first reply asks for no tool, it is the answer. There is nothing to run, and nothing more to ask.',
});

export const directAnswerMishandled = (ordinary: ToolRoundTrip[]): Diagnosis<ToolRoundTrip> =>
  anyOf(noToolCrash(ordinary), unrequestedToolRun);

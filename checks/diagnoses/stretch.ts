// What goes wrong when the model strays from one well-formed call.
import { isDeepStrictEqual } from 'node:util';
import { ALL_TEMPERATURES } from '../cases.ts';
import { type Finding, finding, firstFinding } from '../check.ts';
import { replyNotRead, toolNotRun } from './dispatch.ts';
import { holdsTemperature } from './numbers.ts';
import { carries } from './payload.ts';
import { noResult, pairingBroken, resultLost } from './result.ts';
import { show, showCall } from './show.ts';
import { stopFinding } from './stops.ts';
import { atStep, type Diagnosis, type TripView, viewOf } from './trip.ts';

const callUnanswered: Diagnosis = (trip) => {
  const { calls, results, exchanges, next } = trip;
  const wanted = trip.tried.turns.flat().findIndex(({ name }) => name === calls.at(-1)?.name) + 1;
  if (results.length >= wanted) return undefined;
  const [expected, seen] = [
    `${wanted} tool messages, one for each call`,
    `${results.length}: ${show(results.map(({ text }) => text))}`,
  ];
  if (calls.length > 1 && results.some(({ text }) => calls.every((call) => carries(trip, call, text)))) {
    return finding('results-merged', 'Both results were sent in one message.', expected, seen);
  }
  const later = next ? exchanges.slice(exchanges.indexOf(next) + 1) : [];
  if (
    later.some(({ request }) =>
      request.messages.some(({ role, text }) => role === 'tool' && !results.some((result) => result.text === text)),
    )
  ) {
    return finding('asked-too-early', 'The model was asked again before every call had its result.', expected, seen);
  }
  return finding('call-unanswered', `The call ${calls.slice(-1).map(showCall)} got no result.`, expected, seen);
};

const secondCallIgnored: Diagnosis = ({ next, outcome, calls }) =>
  !next && outcome.kind === 'returned'
    ? finding(
        'no-loop',
        'The model asked for another tool after the first result, and got no answer.',
        `a third request, with the result of ${calls.map(showCall)}`,
        'two requests',
      )
    : undefined;

/** Every request for tools that the case holds is answered in full. */
export const callsMishandled: Diagnosis = (trip) =>
  firstFinding([...trip.tried.turns.keys()], (round) => {
    const view = viewOf(trip.evidence, trip.tried, trip, round);
    const later = round > 0 ? [atStep(3, [secondCallIgnored])] : [];
    const diagnoses = [
      replyNotRead,
      ...later,
      noResult,
      atStep(3, [callUnanswered]),
      pairingBroken,
      toolNotRun,
      resultLost,
    ];
    return firstFinding(diagnoses, (diagnose) => diagnose(view));
  });

/** An error thrown at `when` is this mistake, rather than just any error. */
const crashAs =
  (mistake: Finding['mistake'], expected: string, when: (trip: TripView) => boolean): Diagnosis =>
  (trip) =>
    trip.outcome.kind === 'stopped' && trip.outcome.cause === 'uncaught-error' && when(trip)
      ? { ...stopFinding(trip.outcome, expected), mistake }
      : undefined;

const SOUNDS_LIKE_WEATHER = /temp\w*\W{0,6}\d|\d\s?(°|\\u00b0|degree|celsius|fahrenheit|kelvin|[CFK]\b)/i;
const SOUNDS_LIKE_ERROR = /error|invalid|missing|unknown|must|required|expected|unsupported|not |no /i;

const madeUpWeather: Diagnosis = ({ results }) =>
  firstFinding(results, ({ text }) =>
    SOUNDS_LIKE_WEATHER.test(text) || (holdsTemperature(text, ALL_TEMPERATURES) && !SOUNDS_LIKE_ERROR.test(text))
      ? finding(
          'bad-call-answered',
          'A call that made no sense was answered with a temperature.',
          'a tool message that says what was wrong',
          show(text),
        )
      : undefined,
  );

export const badCallMishandled = atStep(3, [
  crashAs('bad-call-crash', 'a tool message that says what was wrong', ({ next, calls }) => calls.length > 0 && !next),
  noResult,
  pairingBroken,
  madeUpWeather,
]);

/** A note on a result that refuses a bad call, but gives the model nothing to put right. */
export function wordlessError({ results }: TripView): string | undefined {
  const empty = results.find(({ text }) => !/\p{L}/u.test(text.replace(/error|null|undefined/gi, '')));
  return empty && `The model was only told ${show(empty.text)}. Send the error's message, so that it can try again.`;
}

const needlessWork: Diagnosis = ({ toolRuns, exchanges, first }) => {
  const requests = exchanges.length - (first ? exchanges.indexOf(first) : 0);
  const expected = 'one request, and no tool run';
  if (toolRuns[0])
    return finding('needless-work', 'A tool ran that the model had not asked for.', expected, showCall(toolRuns[0]));
  return requests > 1
    ? finding('needless-work', 'The model had answered, and was asked again.', expected, `${requests} requests`)
    : undefined;
};

/** Whether an ordinary round-trip ends in the very same error, which then has nothing to do with this case. */
const stopsAnyway = ({ evidence, outcome }: TripView): boolean =>
  isDeepStrictEqual(outcome, evidence.trips.tokyo?.[0]?.outcome);

export const directAnswerMishandled = atStep(2, [
  // Even if the answer was printed first: a script that prints each reply has not thereby handled it.
  crashAs('no-tool-crash', "the model's direct answer", (trip) => trip.exchanges.length === 1 && !stopsAnyway(trip)),
  needlessWork,
]);

/** Anthropic's reply opens with a text block, so code that takes the first block for the call finds no tool in it. */
export const firstBlockAssumed = atStep(2, [
  (trip) => {
    const { calls, toolRuns, next, outcome, answer, exchanges } = trip;
    const reply = exchanges[0]?.answer;
    if (calls.length === 0 || toolRuns.length > 0 || reply?.kind !== 'reply' || !reply.text) return undefined;
    const tookText = !next && typeof answer === 'string' && answer.trim() === reply.text;
    const lostId =
      next !== undefined &&
      trip.results.length > 0 &&
      trip.results.every(({ callId, text }) => !callId && /undefined|None/.test(text));
    const crashed =
      !next &&
      outcome.kind === 'stopped' &&
      /\[[\w.]*\.name\] is not a function|'TextBlock' object/.test(outcome.detail);
    if (!tookText && !lostId && !crashed) return undefined;
    return finding(
      'first-block-assumed',
      'Only the first block of the reply was read.',
      'the tool_use block is found and run',
      `the first block, which is the text ${show(reply.text)}`,
    );
  },
]);

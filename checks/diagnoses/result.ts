// Step 3 of a round-trip: the next request holds the question, the model's request, and the result under its id.

import { toText } from '../../graders/base/json.ts';
import { KB } from '../../graders/base/limits.ts';
import type { Message, ToolCall } from '../../graders/endpoint/conversation.ts';
import type { CaseName } from '../cases.ts';
import { type Finding, finding, firstFinding } from '../check.ts';
import { numbersIn, temperaturesIn } from './numbers.ts';
import { carries, hasArguments, resultsFor, runOf } from './payload.ts';
import { refusalOf } from './request.ts';
import { show, showCall } from './show.ts';
import { stopFinding, stoppedIn } from './stops.ts';
import { atStep, type Diagnosis, showTurns, type TripView, viewsOf } from './trip.ts';

const ORDER = 'user, assistant (with its call), tool';
const conversationSeen = ({ next }: TripView): string => showTurns(next?.request.messages ?? []);
const inOrder = (trip: TripView, mistake: Finding['mistake'], message: string): Finding =>
  finding(mistake, message, ORDER, conversationSeen(trip));

/** Ollama's native format pairs results with calls by their order alone. */
const usesIds = ({ next }: TripView): boolean => next?.request.wire !== 'ollama';

const noNextRequest: Diagnosis = (trip) => {
  const { next, outcome, exchanges } = trip;
  if (next) return undefined;
  const expected = 'a second request, with the result';
  const isEndless = outcome.kind === 'stopped' && outcome.cause === 'request-limit';
  if (exchanges.length > 1 && !isEndless)
    return finding(
      'result-not-sent',
      'The same messages were sent again, with no result.',
      expected,
      'the first request again',
    );
  if (outcome.kind === 'stopped') {
    const stop = stopFinding(outcome, expected);
    return outcome.symptom === 'not-awaited' ? { ...stop, mistake: 'result-not-awaited' } : stop;
  }
  return finding('no-second-request', 'The result was never sent to the model.', expected, 'one request only');
};

/** Something with no role stands where the model's message belongs. */
const wrongPartEchoed: Diagnosis = (trip) =>
  trip.results.length > 0 && trip.turns[0]?.role === '' && trip.turns.every(({ calls }) => calls.length === 0)
    ? inOrder(trip, 'wrong-part-echoed', "What was sent back before the result is not the model's message.")
    : undefined;

/** A fault of pairing is left to the diagnoses below, which say more than the server does. */
const nextRefused: Diagnosis = (trip) =>
  trip.next?.request.faults.some(({ kind, refused }) => refused && kind !== 'pairing')
    ? (wrongPartEchoed(trip) ?? refusalOf(trip.next))
    : undefined;

const noToolMessage: Diagnosis = (trip) => {
  const { results, turns, calls } = trip;
  if (results.length > 0) return undefined;
  const stranger = turns.find(({ role }) => !['system', 'user', 'assistant'].includes(role));
  if (stranger) return inOrder(trip, 'wrong-role', `The result was sent with the role ${show(stranger.role)}.`);
  const carrier = turns.find(({ text }) => calls.some((call) => carries(trip, call, text)));
  if (carrier) return inOrder(trip, 'result-pasted', `The result was pasted into a message of the ${carrier.role}.`);
  return inOrder(trip, 'result-not-sent', 'The second request holds no result.');
};

export const noResult = atStep(3, [noNextRequest, nextRefused, noToolMessage]);

const questionDropped: Diagnosis = (trip) => {
  const { question, asked = '', next } = trip;
  const wanted = question && asked.includes(question) ? question : asked;
  const isKept = next?.request.messages.some(({ role, text }) => role === 'user' && text.includes(wanted));
  return isKept ? undefined : inOrder(trip, 'question-dropped', 'The second request no longer holds the question.');
};

const echoesOf = ({ turns }: TripView, call: ToolCall): Message[] =>
  turns.filter(
    ({ role, calls }) => role === 'assistant' && calls.some(({ id, name }) => id === call.id || name === call.name),
  );

const requestNotEchoed: Diagnosis = (trip) =>
  firstFinding(trip.calls, (call) => {
    const [echo, second] = echoesOf(trip, call);
    if (!echo)
      return inOrder(trip, 'assistant-turn-missing', "The model's request was not sent back before the result.");
    if (second) return inOrder(trip, 'assistant-turn-repeated', "The model's request was sent back more than once.");
    if (!echo.calls.some(({ name, args }) => name === call.name && hasArguments(args, call.args))) {
      return finding(
        'assistant-turn-altered',
        'The request that was sent back is not the one that the model made.',
        showCall(call),
        echo.calls.map(showCall).join(', '),
      );
    }
    const answer = trip.results.find(({ callId }) => callId === call.id) ?? trip.results.at(-1);
    const isLate = answer && trip.turns.indexOf(answer) < trip.turns.indexOf(echo);
    if (isLate) return inOrder(trip, 'turns-out-of-order', "The result comes before the model's request.");
    const between = answer ? trip.turns.slice(trip.turns.indexOf(echo) + 1, trip.turns.indexOf(answer)) : [];
    const intruder = between.find(({ role }) => role === 'user');
    return (
      intruder &&
      inOrder(trip, 'turns-out-of-order', "A user message stands between the model's request and its result.")
    );
  });

const wrongCallId: Diagnosis = (trip) =>
  firstFinding(usesIds(trip) ? trip.calls : [], (call) => {
    const ids = trip.results.map(({ callId }) => callId);
    const echoed = echoesOf(trip, call).flatMap((echo) => echo.calls.map(({ id }) => id));
    const expected = `the id ${show(call.id)}`;
    if (ids.includes(undefined))
      return finding('call-id-missing', 'The result does not say which call it answers.', expected, 'no id');
    if (!ids.includes(call.id)) {
      return finding(
        'call-id-mismatch',
        "The result's id is not the id of the model's call.",
        expected,
        `the id ${show(ids.at(-1))}`,
      );
    }
    if (echoed.includes(call.id)) return undefined;
    return finding(
      'assistant-turn-altered',
      "The request that was sent back has lost the call's id.",
      expected,
      `the id ${show(echoed[0])}`,
    );
  });

export const pairingBroken = atStep(3, [
  questionDropped,
  wrongPartEchoed,
  requestNotEchoed,
  wrongCallId,
  ({ next }) => refusalOf(next),
]);

function garbled(trip: TripView, call: ToolCall, text: string): Finding {
  const [result] = resultsFor(trip, call);
  const [expected, seen] = [`a tool message with ${show(result)}`, show(text)];
  const toolStop = stoppedIn(runOf(trip, call)?.outcome, 'a result');
  if (toolStop) return toolStop;
  if (/^"?\{\}"?$|\[object Promise\]|<coroutine /.test(text) && toText(result) !== '{}') {
    return finding('result-not-awaited', 'The tool was not waited for, so its result is missing.', expected, seen);
  }
  if (text.includes('[object Object]'))
    return finding('result-garbled', 'The result became "[object Object]" on its way to the model.', expected, seen);
  return finding('result-wrong', "The tool message does not hold the tool's result.", expected, seen);
}

export const resultLost = atStep(3, [
  (trip) =>
    firstFinding(trip.calls, (call) => {
      const paired = trip.results.filter(({ callId }) => usesIds(trip) && callId === call.id);
      const candidates = paired.length > 0 ? paired : trip.results;
      return candidates.some(({ text }) => carries(trip, call, text))
        ? undefined
        : garbled(trip, call, candidates.at(-1)?.text ?? '');
    }),
]);

const temperaturesGiven = (trip: TripView): number[] =>
  trip.calls.flatMap((call) => resultsFor(trip, call).flatMap(temperaturesIn)).map(Math.round);

const resultsText = ({ results }: TripView): string => results.map(({ text }) => text).join(' ');

/** A list of every temperature holds the right one too. It shows by staying the same when the tool's result changes. */
export const resultSameAsIn = (other: CaseName): Diagnosis =>
  atStep(3, [
    (trip) => {
      const [twin] = viewsOf(trip.evidence, other);
      const [call] = trip.calls;
      if (!twin || !call) return undefined;
      const [here, there] = [temperaturesGiven(trip), temperaturesGiven(twin)];
      const sent = (each: TripView): string =>
        numbersIn(resultsText(each))
          .map(Math.round)
          .filter((number) => here.includes(number) || there.includes(number))
          .join();
      if (here.some((number) => there.includes(number)) || sent(trip) !== sent(twin)) return undefined;
      return finding(
        'result-wrong',
        'The tool message lists the same temperatures, whatever the tool returned.',
        `a tool message with ${show(resultsFor(trip, call)[0])}`,
        show(resultsText(trip)),
      );
    },
  ]);

/** The messages, of any role, that tell the model the result. */
export const carriersOf = (trip: TripView): Message[] =>
  trip.turns.filter(({ role, text }) => role !== 'system' && trip.calls.some((call) => carries(trip, call, text)));

export const resultPadded = atStep(3, [
  (trip) =>
    firstFinding(carriersOf(trip), ({ text }) => {
      const bytes = Buffer.byteLength(text);
      return bytes < KB
        ? undefined
        : finding(
            'message-padded',
            `The message with the result is ${bytes} bytes long.`,
            `under ${KB} bytes`,
            show(text),
          );
    }),
]);

// Step 3 of a round-trip: a next request is made, and it holds a result.
import { asObject } from '../../base/json.ts';
import { show } from '../../base/show.ts';
import { stoppedBy } from '../../run/outcome.ts';
import { placeOf } from '../explain/source.ts';
import { anyOf, type Diagnosis, type Found, mistake } from '../mistake.ts';
import { isAnthropics, ollamaAccepts, senderOf, showTurns, type Trip } from '../trip.ts';
import { keyHint, refusalOf } from './refusals.ts';
import { errorLike, stopEvidence, stoppedIn } from './stops.ts';

const SECOND_REQUEST = 'a second request, with the result';
export const NO_DATA = 'the model gets no data and makes some up';

/** The evidence for a mistake in the order or the roles of the next request's messages. */
export const inTurns = (trip: Trip, message: string): Found => ({
  message,
  expected: 'user, assistant (with its call), tool',
  seen: showTurns(trip.next?.request.messages ?? []),
  where: senderOf(trip, trip.next),
});

const resultNotAwaited = mistake<Trip>({
  code: 'result-not-awaited',
  step: 3,
  detect(trip) {
    const stop = !trip.next && errorLike(trip, /Object of type coroutine is not JSON serializable/);
    return stop && stopEvidence(stop, SECOND_REQUEST);
  },
  hint: 'An async tool gives a coroutine, not its result. Await it before you turn it into text.',
});

function lostResultClue(trip: Trip): Pick<Found, 'where' | 'hint'> | undefined {
  const forEach = placeOf(trip, /\.(forEach|map)\(\s*async\b/);
  if (forEach && !placeOf(trip, /Promise\.all/))
    return {
      where: forEach,
      hint: 'forEach and map do not wait for an async function, so the next request went out before any result was added. Use a for…of loop, which does wait.',
    };
  const where = placeOf(trip, /^\s*\w+(\.concat\(| \+ \[)/);
  return (
    where && {
      where,
      hint: 'This line makes a new list and keeps it nowhere: the list that you send is left as it was. Add to that list itself.',
    }
  );
}

const resultNotSent = mistake<Trip>({
  code: 'result-not-sent',
  step: 3,
  detect(trip) {
    const { next, exchanges, asking, outcome } = trip;
    const clue = lostResultClue(trip);
    if (next) return trip.results.length === 0 && { ...inTurns(trip, 'The second request holds no result.'), ...clue };
    const isRepeat = asking !== exchanges.at(-1) && !stoppedBy(outcome, 'request-limit');
    const where = senderOf(trip, exchanges.at(-1));
    return (
      isRepeat && {
        message: 'The same messages were sent again, with no result.',
        expected: SECOND_REQUEST,
        seen: 'the first request again',
        where,
        ...clue,
      }
    );
  },
  hint: (trip) =>
    `The model remembers nothing and runs nothing: it learns the result only from the next request. Add the result to the very list that you send, before you send it.${ollamaAccepts(trip, 'the model can only guess or ask again')}`,
});

const noSecondRequest = mistake<Trip>({
  code: 'no-second-request',
  step: 3,
  detect: (trip) =>
    !trip.next && {
      message: 'The result was never sent to the model.',
      expected: SECOND_REQUEST,
      seen: 'one request only',
      where: trip.calls.at(-1)?.frames.find(({ file }) => file === trip.file),
    },
  hint: 'Once the tool has run, the model has to be asked again, with the result, and it puts that into words. Check that nothing returns, or leaves the loop, before that request.',
});

/** Something with no role stands where the model's message belongs. */
export const wrongPartEchoed = mistake<Trip>({
  code: 'wrong-part-echoed',
  step: 3,
  detect(trip) {
    const [first] = trip.turns;
    const isIt =
      trip.results.length > 0 &&
      first?.role === '' &&
      typeof first.sent !== 'string' &&
      trip.turns.every(({ calls }) => calls.length === 0);
    return (
      isIt && {
        ...inTurns(trip, "What was sent back before the result is not the model's message."),
        seen: show(first.sent),
      }
    );
  },
  hint: "What goes back is the model's message: the part of the reply that has a role, with the calls inside it. It is not the whole reply, the choice around it, or the calls alone.",
});

/** A fault of pairing is left to other diagnoses, which say more than the server does. */
const nextRefused: Diagnosis<Trip> = (trip) =>
  trip.next?.request.faults.some(({ kind, refused }) => refused && kind !== 'pairing')
    ? (wrongPartEchoed(trip) ?? refusalOf(trip, trip.next))
    : undefined;

const wrongRole = mistake<Trip>({
  code: 'wrong-role',
  step: 3,
  detect(trip) {
    const stranger =
      trip.results.length === 0 && trip.turns.findLast(({ role }) => !['system', 'user', 'assistant'].includes(role));
    if (!stranger) return undefined;
    const found = inTurns(
      trip,
      stranger.role ? `The result was sent with the role ${show(stranger.role)}.` : 'The result was sent with no role.',
    );
    return { ...found, seen: show(stranger.sent), hint: keyHint('role', Object.keys(asObject(stranger.sent))) };
  },
  hint: (trip) =>
    `A result's role is "tool".${ollamaAccepts(trip, "the model's template has no place for other roles, so the result may never be read")}`,
});

const resultPasted = mistake<Trip>({
  code: 'result-pasted',
  step: 3,
  detect(trip) {
    const carrier =
      trip.results.length === 0 &&
      trip.turns.find(({ text }) => trip.requested.some((call) => trip.carries(call, text)));
    return carrier && inTurns(trip, `The result was pasted into a message of the ${carrier.role}.`);
  },
  hint: (trip) =>
    isAnthropics(trip)
      ? 'A result is a block of its own, of type "tool_result", that names the call which it answers. As plain text it answers nothing.'
      : `A result has a role of its own, "tool".${ollamaAccepts(trip, "the model then takes a tool's output for something that was said to it, which is how injected text gets obeyed")}`,
});

/** The next request is made, the server accepts it, and it has at least one tool message. */
export const noResult = anyOf<Trip>(
  (trip) =>
    trip.next ? undefined : (resultNotSent(trip) ?? resultNotAwaited(trip) ?? stoppedIn(trip, SECOND_REQUEST)),
  noSecondRequest,
  nextRefused,
  wrongRole,
  resultPasted,
  resultNotSent,
);

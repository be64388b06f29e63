// The end of step 3: the tool message holds what the tool returned, and little else.
import {
  anyOf,
  asObject,
  type Diagnosis,
  type FindingDetails,
  mistake,
  placeOf,
  show,
  stoppedIn,
} from 'toolgrade/authoring';
import {
  contentHint,
  explained,
  forEachCall,
  lineThatSent,
  NO_DATA_CONSEQUENCE,
  ollamaAccepts,
  type TripWithCall,
  toolMessagesForCall,
  toText,
} from 'toolgrade/diagnoses';
import { numbersIn, temperaturesIn } from '../reading/numbers.ts';
import { expectedResultsFor, messagesWithResult, type ToolTrip, toolRunsForCall } from '../reading/trips.ts';
import { LEAN_BYTES } from './weather.ts';

type ToolCallTrip = TripWithCall<ToolTrip>;

const textSent = (trip: ToolCallTrip): string => toolMessagesForCall(trip, trip.call).at(-1)?.text ?? '';

const toolMessageDetails = (trip: ToolCallTrip, message: string): FindingDetails => ({
  message,
  expected: `a tool message with ${show(expectedResultsFor(trip, trip.call)[0])}`,
  seen: show(textSent(trip) || toolMessagesForCall(trip, trip.call).at(-1)?.sent),
  where: lineThatSent(trip, trip.next),
});

const toolStopped: Diagnosis<ToolCallTrip> = (trip) => {
  const outcome = toolRunsForCall(trip, trip.call)[0]?.outcome;
  return outcome && stoppedIn(trip, 'a result', outcome);
};

/** A list of keys as the second argument of `JSON.stringify` can also turn a result into `{}`. */
const KEYS_LISTED = /stringify\([\w.]+, *\[/;

const resultNotAwaited = mistake<ToolCallTrip>({
  code: 'result-not-awaited',
  step: 3,
  detect: (trip) =>
    /^"?\{\}"?$|\[object Promise\]|<coroutine /.test(textSent(trip)) &&
    toText(expectedResultsFor(trip, trip.call)[0]) !== '{}' &&
    toolMessageDetails(trip, 'The tool was not waited for, so its result is missing.'),
  explain(trip) {
    const other = placeOf(trip, KEYS_LISTED) && resultWrong(trip);
    return other && explained(other, trip);
  },
  hint: (trip) =>
    `An async function gives a promise of its result. Await it before you turn it into text.${ollamaAccepts(trip, NO_DATA_CONSEQUENCE)}`,
});

const resultGarbled = mistake<ToolCallTrip>({
  code: 'result-garbled',
  step: 3,
  detect: (trip) =>
    textSent(trip).includes('[object Object]') &&
    toolMessageDetails(trip, 'The result became "[object Object]" on its way to the model.'),
  hint: (trip) =>
    `String(), a template or a + loses all that is in an object; ${trip.words.stringify} keeps it.${ollamaAccepts(trip, NO_DATA_CONSEQUENCE)}`,
});

const wrongData = (trip: ToolTrip): string =>
  `The tool message must hold what the tool returned for this call.${ollamaAccepts(trip, 'the model then answers from the wrong data')}`;

const resultWrong = mistake<ToolCallTrip>({
  code: 'result-wrong',
  step: 3,
  detect: (trip) => toolMessageDetails(trip, "The tool message does not hold the tool's result."),
  hint(trip) {
    const [text, sent] = [textSent(trip), toolMessagesForCall(trip, trip.call).at(-1)?.sent];
    if (!text && asObject(sent).role === 'tool' && !('content' in asObject(sent))) return contentHint(trip, sent);
    if (/\{[a-z_][\w.]*(\(.*\)|\[.*\])?\}/i.test(text.slice(0, 300)))
      return `The braces were sent as text. Code in a string runs only ${trip.words.interpolationRule}.`;
    if (placeOf(trip, KEYS_LISTED))
      return 'A list as the second argument of JSON.stringify keeps only those keys, and this result has others.';
    const isArguments =
      Object.values(asObject(trip.call.args)).every((value) => text.includes(toText(value))) &&
      numbersIn(text).length === 0;
    if (isArguments) return `That is what the tool was asked, not what it answered. ${wrongData(trip)}`;
    return `${/^"?(null|None|undefined)"?$/.test(text) ? 'Check that each function on the way returns the result. ' : ''}${wrongData(trip)}`;
  },
});

export const resultLost = forEachCall<ToolTrip>((trip) =>
  toolMessagesForCall(trip, trip.call).some(({ text }) => trip.carries(trip.call, text))
    ? undefined
    : anyOf(toolStopped, resultNotAwaited, resultGarbled, resultWrong)(trip),
);

const temperaturesGiven = (trip: ToolTrip): number[] =>
  trip.requested.flatMap((call) => expectedResultsFor(trip, call).flatMap(temperaturesIn)).map(Math.round);

const resultsText = ({ results }: ToolTrip): string => results.map(({ text }) => text).join(' ');

/** A message that lists every temperature has the right one too. It is caught because it is the same in the trip `twin`. */
export const resultSameAsIn = (twin: ToolTrip): Diagnosis<ToolTrip> =>
  mistake({
    code: 'result-wrong',
    step: 3,
    detect(trip) {
      const [here, there] = [temperaturesGiven(trip), temperaturesGiven(twin)];
      const sentIn = (each: ToolTrip): string =>
        numbersIn(resultsText(each))
          .map(Math.round)
          .filter((number) => here.includes(number) || there.includes(number))
          .join();
      if (here.some((number) => there.includes(number)) || sentIn(trip) !== sentIn(twin)) return undefined;
      const message = 'The tool message lists the same temperatures, whatever the tool returned.';
      return {
        message,
        expected: `a tool message with ${here[0]} alone`,
        seen: show(resultsText(trip)),
        where: lineThatSent(trip, trip.next),
      };
    },
    hint: wrongData,
  });

export const messagePadded = mistake<ToolTrip>({
  code: 'message-padded',
  step: 3,
  detect(trip) {
    const { text } = messagesWithResult(trip).find((carrier) => Buffer.byteLength(carrier.text) >= LEAN_BYTES) ?? {};
    return (
      text !== undefined && {
        message: `The message with the result is ${Buffer.byteLength(text)} bytes long.`,
        expected: `under ${LEAN_BYTES} bytes`,
        seen: show(text),
        where: lineThatSent(trip, trip.next),
      }
    );
  },
  hint: 'The tool is lean, but the message that carries its result is not. Send the result alone: the model pays for the rest on each later turn.',
});

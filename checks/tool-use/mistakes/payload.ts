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
  addExplanationToFinding,
  forEachCall,
  isObject,
  lineThatSent,
  MODEL_GETS_NO_DATA_TEXT,
  messageContentHint,
  nearestLine,
  ollamaAcceptsThisRemark,
  resultContentLine,
  type TripWithCall,
  toolMessagesForCall,
  toText,
} from 'toolgrade/diagnoses';
import { numbersIn, temperaturesIn } from '../reading/numbers.ts';
import { expectedResultsFor, messagesWithResult, type ToolRoundTrip, toolRunsForCall } from '../reading/trips.ts';
import { MAX_LEAN_RESULT_BYTES } from './weather.ts';

type ToolCallTrip = TripWithCall<ToolRoundTrip>;

const toolMessageText = (trip: ToolCallTrip): string => toolMessagesForCall(trip, trip.call).at(-1)?.text ?? '';

const toolMessageDetails = (trip: ToolCallTrip, message: string): FindingDetails => ({
  message,
  expected: `a tool message with ${show(expectedResultsFor(trip, trip.call)[0])}`,
  seen: show(toolMessageText(trip) || toolMessagesForCall(trip, trip.call).at(-1)?.sent),
  where: lineThatSent(trip, trip.next),
});

const toolCrashed: Diagnosis<ToolCallTrip> = (trip) => {
  const outcome = toolRunsForCall(trip, trip.call)[0]?.outcome;
  return outcome && stoppedIn(trip, 'a result', outcome);
};

/** A list of keys as the second argument of `JSON.stringify` can also turn a result into `{}`. */
const STRINGIFY_KEY_LIST_PATTERN = /stringify\([\w.]+, *\[/;

const resultNotAwaited = mistake<ToolCallTrip>({
  code: 'result-not-awaited',
  line: nearestLine(/=\s*(run_?tool|REGISTRY)\b/i),
  step: 3,
  detect: (trip) =>
    /^"?\{\}"?$|\[object Promise\]|<coroutine /.test(toolMessageText(trip)) &&
    toText(expectedResultsFor(trip, trip.call)[0]) !== '{}' &&
    toolMessageDetails(trip, 'The tool was not waited for, so its result is missing.'),
  explain(trip) {
    const other = placeOf(trip, STRINGIFY_KEY_LIST_PATTERN) && toolResultWrong(trip);
    return other && addExplanationToFinding(other, trip);
  },
  hint: (trip) =>
    `An async function gives a promise of its result. Await it before you turn it into text.${ollamaAcceptsThisRemark(trip, MODEL_GETS_NO_DATA_TEXT)}`,
});

const resultGarbled = mistake<ToolCallTrip>({
  code: 'result-garbled',
  line: resultContentLine,
  step: 3,
  detect: (trip) =>
    toolMessageText(trip).includes('[object Object]') &&
    toolMessageDetails(trip, 'The result became "[object Object]" on its way to the model.'),
  hint: (trip) =>
    `String(), a template or a + loses all that is in an object; ${trip.words.stringify} keeps it.${ollamaAcceptsThisRemark(trip, MODEL_GETS_NO_DATA_TEXT)}`,
});

const wrongToolResultHint = (trip: ToolRoundTrip): string =>
  `The tool message must hold what the tool returned for this call.${ollamaAcceptsThisRemark(trip, 'the model then answers from the wrong data')}`;

const toolResultWrong = mistake<ToolCallTrip>({
  code: 'result-wrong',
  line: resultContentLine,
  step: 3,
  detect: (trip) => toolMessageDetails(trip, "The tool message does not hold the tool's result."),
  hint(trip) {
    const [text, sent] = [toolMessageText(trip), toolMessagesForCall(trip, trip.call).at(-1)?.sent];
    if (!text && asObject(sent).role === 'tool' && !('content' in asObject(sent)))
      return messageContentHint(trip, sent);
    if (/\{[a-z_][\w.]*(\(.*\)|\[.*\])?\}/i.test(text.slice(0, 300)))
      return `The braces were sent as text. Code in a string runs only ${trip.words.interpolationRule}.`;
    if (placeOf(trip, STRINGIFY_KEY_LIST_PATTERN))
      return 'A list as the second argument of JSON.stringify keeps only those keys, and this result has others.';
    const isArguments =
      Object.values(asObject(trip.call.args)).every((value) => text.includes(toText(value))) &&
      numbersIn(text).length === 0;
    if (isArguments) return `That is what the tool was asked, not what it answered. ${wrongToolResultHint(trip)}`;
    return `${/^"?(null|None|undefined)"?$/.test(text) ? 'Check that each function on the way returns the result. ' : ''}${wrongToolResultHint(trip)}`;
  },
});

export const resultLost = forEachCall<ToolRoundTrip>((trip) =>
  toolMessagesForCall(trip, trip.call).some(({ text }) => trip.carries(trip.call, text))
    ? undefined
    : anyOf(toolCrashed, resultNotAwaited, resultGarbled, toolResultWrong)(trip),
);

export const onlyNumberSent = forEachCall<ToolRoundTrip>(
  mistake<ToolCallTrip>({
    code: 'result-incomplete',
    line: resultContentLine,
    step: 3,
    detect: (trip) =>
      /^"?-?[\d.]+"?$/.test(toolMessageText(trip)) &&
      isObject(expectedResultsFor(trip, trip.call)[0]) &&
      toolMessageDetails(trip, 'Only a bare number went back, with no unit.'),
    hint: 'The model cannot tell from a number alone whether it is Celsius or Fahrenheit, or what the sky is like. Send the whole result.',
  }),
);

const temperaturesInToolResults = (trip: ToolRoundTrip): number[] =>
  trip.requested.flatMap((call) => expectedResultsFor(trip, call).flatMap(temperaturesIn)).map(Math.round);

const joinToolResultTexts = ({ results }: ToolRoundTrip): string => results.map(({ text }) => text).join(' ');

/**
 * Finds a tool message that lists every temperature, and so always includes the right one. Such a message has the same
 * temperatures in `twin`, a conversation in which the tool returned a different one.
 */
export const resultIdenticalToOtherRun = (twin: ToolRoundTrip): Diagnosis<ToolRoundTrip> =>
  mistake<ToolRoundTrip>({
    code: 'result-wrong',
    line: resultContentLine,
    step: 3,
    detect(trip) {
      const [here, there] = [temperaturesInToolResults(trip), temperaturesInToolResults(twin)];
      const sentIn = (each: ToolRoundTrip): string =>
        numbersIn(joinToolResultTexts(each))
          .map(Math.round)
          .filter((number) => here.includes(number) || there.includes(number))
          .join();
      if (here.some((number) => there.includes(number)) || sentIn(trip) !== sentIn(twin)) return undefined;
      const message = 'The tool message lists the same temperatures, whatever the tool returned.';
      return {
        message,
        expected: `a tool message with ${here[0]} alone`,
        seen: show(joinToolResultTexts(trip)),
        where: lineThatSent(trip, trip.next),
      };
    },
    hint: wrongToolResultHint,
  });

export const messagePadded = mistake<ToolRoundTrip>({
  code: 'message-padded',
  line: resultContentLine,
  step: 3,
  detect(trip) {
    const { text } =
      messagesWithResult(trip).find((carrier) => Buffer.byteLength(carrier.text) >= MAX_LEAN_RESULT_BYTES) ?? {};
    return (
      text !== undefined && {
        message: `The message with the result is ${Buffer.byteLength(text)} bytes long.`,
        expected: `under ${MAX_LEAN_RESULT_BYTES} bytes`,
        seen: show(text),
        where: lineThatSent(trip, trip.next),
      }
    );
  },
  hint: 'The tool is lean, but the message that carries its result is not. Send the result alone: the model pays for the rest on each later turn.',
});

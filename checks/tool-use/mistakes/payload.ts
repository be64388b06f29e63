// The end of step 3: the tool message holds what the tool returned, and little else. A trip is a recorded round-trip,
// and `next` is the exchange that sends the result back. A table's first argument has the fields that its rows share.
import { asObject, codeOf, type Diagnosis, replyOf, show, stoppedIn, type WithSource } from 'toolgrade/authoring';
import {
  clip,
  forEachCall,
  functionThatSent,
  messageContentHint,
  mistakeOfRow,
  mistakeTable,
  ollamaAccepts,
  type TripWithCall,
  toolMessagesForCall,
  toText,
} from 'toolgrade/diagnoses';
import { WEATHER_CONDITIONS } from '../climate.ts';
import { numbersIn, temperaturesIn } from '../reading/numbers.ts';
import { expectedResultsFor, messagesWithResult, type ToolRoundTrip, toolRunsForCall } from '../reading/trips.ts';
import { MAX_LEAN_RESULT_BYTES } from './weather.ts';

type ToolCallTrip = TripWithCall<ToolRoundTrip>;

export const ERROR_WORDS = /unknown|error|required|invalid|missing|must/i;

const toolMessageText = (trip: ToolCallTrip): string => toolMessagesForCall(trip, trip.call).at(-1)?.text ?? '';

const NEXT_REQUEST_COLUMNS = { step: 3, where: (trip: ToolRoundTrip) => functionThatSent(trip, trip.next) } as const;

const TOOL_MESSAGE_COLUMNS = {
  ...NEXT_REQUEST_COLUMNS,
  expected: (trip: ToolCallTrip) => `a tool message with ${show(expectedResultsFor(trip, trip.call)[0])}`,
  seen: (trip: ToolCallTrip) => show(toolMessageText(trip) || toolMessagesForCall(trip, trip.call).at(-1)?.sent),
};

const SEND_THE_RESULT_HINT = 'The tool message must hold what the tool returned for this call.';

function wrongResultHint(trip: WithSource<ToolCallTrip>): string {
  const [text, sent] = [toolMessageText(trip), toolMessagesForCall(trip, trip.call).at(-1)?.sent];
  if (!text && asObject(sent).role === 'tool' && !('content' in asObject(sent))) return messageContentHint(trip, sent);
  if (ERROR_WORDS.test(text))
    return `Your code sent an error, ${clip(text, 150)}, although the call was a good one. Find what raised it.`;
  if (/\{[a-z_][\w.]*(\(.*\)|\[.*\])?\}/i.test(text.slice(0, 300)))
    return `The braces were sent as text. Code in a string runs only ${trip.words.interpolationRule}.`;
  const isArguments =
    Object.values(asObject(trip.call.args)).every((value) => text.includes(toText(value))) &&
    numbersIn(text).length === 0;
  if (isArguments) return `That is what the tool was asked, not what it answered. ${SEND_THE_RESULT_HINT}`;
  return `${/^"?(null|None|undefined)"?$/.test(text) ? 'Check that each function on the way returns the result. ' : ''}${SEND_THE_RESULT_HINT}`;
}

export const resultLost = forEachCall<ToolRoundTrip>(
  mistakeTable<ToolCallTrip>(
    {
      ...TOOL_MESSAGE_COLUMNS,
      when: (trip) => !toolMessagesForCall(trip, trip.call).some(({ text }) => trip.carries(trip.call, text)),
      remark: ollamaAccepts('the model then answers without the data, and makes some up'),
    },
    [
      (trip) => {
        const outcome = toolRunsForCall(trip, trip.call)[0]?.outcome;
        return outcome && stoppedIn(trip, 'a result', outcome);
      },
      {
        code: 'result-not-awaited',
        when: (trip) =>
          /^"?\{\}"?$|\[object Promise\]|<coroutine /.test(toolMessageText(trip)) &&
          toText(expectedResultsFor(trip, trip.call)[0]) !== '{}',
        message: "The tool's result is missing from the tool message.",
        hint: (trip) =>
          /stringify\([\w.]+, *\[/.test(codeOf(trip))
            ? 'A list as the second argument of JSON.stringify keeps only those keys, and this result has others.'
            : 'That is what a promise becomes as text, and an async function gives a promise of its result. Await it first.',
      },
      {
        code: 'result-garbled',
        when: (trip) => toolMessageText(trip).includes('[object Object]'),
        message: 'The result became "[object Object]" on its way to the model.',
        hint: ({ words }) => `String(), a template or a + loses all that is in an object; ${words.stringify} keeps it.`,
      },
      { code: 'result-wrong', message: "The tool message does not hold the tool's result.", hint: wrongResultHint },
    ],
  ),
);

const UNIT_OR_CONDITIONS = new RegExp(`${WEATHER_CONDITIONS}|°|u00b0|degree|celsius|fahrenheit|\\d ?[CF]\\b`, 'i');

/** Finds a tool message that has the right temperature, and is still not the result. */
export const resultMisreported = forEachCall<ToolRoundTrip>(
  mistakeTable<ToolCallTrip>(TOOL_MESSAGE_COLUMNS, [
    {
      code: 'result-incomplete',
      when: (trip) =>
        trip.call.name === 'get_weather' &&
        'unit' in asObject(expectedResultsFor(trip, trip.call)[0]) &&
        !UNIT_OR_CONDITIONS.test(toolMessageText(trip)),
      message: 'The temperature went back with no unit and no conditions.',
      hint: 'The model cannot tell from a number alone whether it is Celsius or Fahrenheit, or what the sky is like. Send the whole result.',
    },
    {
      code: 'result-repeated',
      when: ({ results, requested }) => results.length > requested.length,
      message: 'There are more results than calls.',
      expected: 'one tool message for each call',
      seen: ({ results }) => `${results.length}: ${show(results.map(({ text }) => text))}`,
      remark: ollamaAccepts('Anthropic refuses it'),
      hint: 'Each call gets one result. Check that it is added in only one place.',
    },
  ]),
);

const temperaturesInToolResults = (trip: ToolRoundTrip): number[] =>
  trip.requested.flatMap((call) => expectedResultsFor(trip, call).flatMap(temperaturesIn)).map(Math.round);

const joinToolResultTexts = ({ results }: ToolRoundTrip): string => results.map(({ text }) => text).join(' ');

/**
 * Finds a tool message that lists every temperature, and so always includes the right one. Such a message has the same
 * temperatures in `twin`, a conversation in which the tool returned a different one.
 */
export const resultIdenticalToOtherRun = (twin: ToolRoundTrip): Diagnosis<ToolRoundTrip> =>
  mistakeOfRow<ToolRoundTrip>({
    ...NEXT_REQUEST_COLUMNS,
    code: 'result-wrong',
    when(trip) {
      const [here, there] = [temperaturesInToolResults(trip), temperaturesInToolResults(twin)];
      const sentIn = (each: ToolRoundTrip): string =>
        numbersIn(joinToolResultTexts(each))
          .map(Math.round)
          .filter((number) => here.includes(number) || there.includes(number))
          .join();
      return !here.some((number) => there.includes(number)) && sentIn(trip) === sentIn(twin);
    },
    message: 'The tool message lists the same temperatures, whatever the tool returned.',
    expected: (trip) => `a tool message with ${temperaturesInToolResults(trip)[0]} alone`,
    seen: (trip) => show(joinToolResultTexts(trip)),
    hint: SEND_THE_RESULT_HINT,
  });

const longestResultText = (trip: ToolRoundTrip): string =>
  messagesWithResult(trip).reduce((longest, { text }) => (text.length > longest.length ? text : longest), '');

export const messagePadded = mistakeOfRow<ToolRoundTrip>({
  ...NEXT_REQUEST_COLUMNS,
  code: 'message-padded',
  when: (trip) => Buffer.byteLength(longestResultText(trip)) >= MAX_LEAN_RESULT_BYTES,
  message: (trip) => `The message with the result is ${Buffer.byteLength(longestResultText(trip))} bytes long.`,
  expected: `under ${MAX_LEAN_RESULT_BYTES} bytes`,
  seen: (trip) => show(longestResultText(trip)),
  hint: 'The tool is lean, but the message that carries its result is not. Send the result alone: the model pays for the rest on each later turn.',
});

const wordsOf = (text = ''): string => text.replace(/\W/g, '');
const textSentBack = ({ turns }: ToolRoundTrip): string =>
  turns.flatMap(({ role, text }) => (role === 'assistant' ? text : [])).join('');

/** The handout asks for Anthropic's blocks to go back unchanged. */
export const textBlocksDropped = mistakeOfRow<ToolRoundTrip>({
  ...NEXT_REQUEST_COLUMNS,
  code: 'assistant-turn-altered',
  when: (trip) => !wordsOf(textSentBack(trip)).includes(wordsOf(replyOf(trip.asking)?.text)),
  message: "The model's request was sent back without some of its blocks.",
  expected: ({ asking }) => `the call, and the text ${show(replyOf(asking)?.text)}`,
  seen: (trip) => `the call, and the text ${show(textSentBack(trip))}`,
  hint: "The model's text is part of its turn, and it remembers nothing. Send the reply's whole content back, with every block in order.",
});

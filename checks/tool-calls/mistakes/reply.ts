// Step 2 of a round-trip: the model's request for a tool is read. A trip is a recorded round-trip: `requested` has
// the calls that the model asked for, `calls` those that the program made, and `next` the exchange that followed.
import { show } from '../../../graders/base/show.ts';
import { misspeltFieldHint, replyFieldLocationHint } from '../../../graders/lab/authoring/explain/reply.ts';
import { codeOf } from '../../../graders/lab/authoring/explain/source.ts';
import { anyOf, type Diagnosis, mistake, withExplanation } from '../../../graders/lab/authoring/mistake.ts';
import { mistakeTable } from '../../../graders/lab/authoring/mistake-table.ts';
import { stoppedIn, uncaughtErrorMatching } from '../../../graders/lab/authoring/mistakes/stops.ts';
import { replyOf, sendsArgumentsAsText, showCall } from '../../../graders/model/conversation.ts';
import { type Trip, usesAnthropicFormat } from '../trip.ts';
import { quoteAnswer } from './answer.ts';

const expectedToolRunText = ({ requested }: Trip): string => `the tool is run: ${requested.slice(0, 1).map(showCall)}`;

export const notParsedHint = ({ words }: Trip): string =>
  `On /v1 the arguments arrive as a string of JSON, which has no fields. Turn that into ${words.object} with ${words.parse}, and give that to the tool.`;

const MISSING_FIELD_ERROR =
  /undefined \(reading '(0|message|tool_calls|function|name|arguments)'\)|\.json is not a function|^KeyError: '(choices|message|tool_calls|function|name|arguments)'|object is not subscriptable|list indices must be/;

/** An error from reading a field that the reply does not have. It gets the usual hint for its error. */
const replyMisread: Diagnosis<Trip> = (trip) => {
  const stop =
    trip.case.provider !== 'anthropic' &&
    uncaughtErrorMatching(trip, MISSING_FIELD_ERROR) &&
    stoppedIn(trip, expectedToolRunText(trip));
  return stop ? withExplanation(stop, trip, () => ({ mistake: 'reply-misread', step: 2 })) : undefined;
};

/** The errors that come after the model's reply, and before any tool has returned. */
const crashedOnReply = mistakeTable<Trip>(
  {
    step: 2,
    when: ({ next, calls }) => !next && !calls.some(({ after, outcome }) => after > 0 && outcome?.kind === 'returned'),
    expected: expectedToolRunText,
    seen: 'an error',
  },
  [
    {
      code: 'arguments-parsed-twice',
      when: ({ opening }) => !sendsArgumentsAsText(opening?.request),
      error: /"\[object Object\]" is not valid JSON|JSON object must be str.* not dict/,
      hint: (trip) =>
        `${usesAnthropicFormat(trip) ? 'With Anthropic' : 'On /api/chat'} the arguments already are ${trip.words.object}, so they need no ${trip.words.parse}.`,
    },
    {
      code: 'arguments-not-parsed',
      when: ({ opening }) => sendsArgumentsAsText(opening?.request),
      error: /must be a mapping, not str|string indices must be|'str' object has no attribute '(get|items|keys)'/,
      hint: (trip) => `A string is used here as if it were a dict. ${notParsedHint(trip)}`,
    },
    {
      code: 'stream-read-as-json',
      when: ({ opening }) => opening?.request.stream,
      error: /^SyntaxError: .*JSON|^JSONDecodeError/,
      hint: ({ opening }) =>
        opening?.request.wire === 'ollama'
          ? 'The reply came as a stream, one JSON value a line. /api/chat streams unless the request sets stream to false.'
          : 'The request asked for a stream, so the reply came in many pieces and is not one JSON value. Leave stream out, or read it piece by piece.',
    },
    replyMisread,
  ],
);

/** Finds whatever kept the program from reading the model's call. */
export const replyNotRead = anyOf<Trip>(
  (trip) =>
    trip.requested.length > 0 ? undefined : (stoppedIn(trip, "the model's reply is read") ?? callNotNoticed(trip)),
  crashedOnReply,
);

export const callNotNoticed = mistakeTable<Trip>(
  {
    step: 3,
    expected: expectedToolRunText,
    seen: (trip) => `no tool ran; ${trip.question === null ? '' : 'the answer was '}${quoteAnswer(trip)}`,
  },
  [
    {
      code: 'call-not-noticed',
      when: ({ requested }) => requested.length === 0,
      message: "The model's reply was never received.",
      expected: 'a reply is read',
      seen: 'no reply',
      hint: 'The program ended before the reply came. Wait for it.',
    },
    {
      code: 'call-not-noticed',
      when: ({ next }) => !next,
      message: "The model's request for a tool was ignored.",
      hint(trip) {
        const [code, location] = [codeOf(trip), replyFieldLocationHint(trip, 'tool_calls') ?? ''];
        const misspelt = misspeltFieldHint(trip, 'tool_calls');
        if (misspelt) return misspelt;
        if (!/tool_calls|tool_use|function_call|_reason/.test(code))
          return 'When the model wants a tool, its reply holds a call, not an answer. Take the call from the message, and run the tool that it names.';
        if (trip.asking?.request.stream)
          return 'The reply came as a stream, and the call was in only one of its pieces. Look for calls in every piece, or set stream to false.';
        const text = replyOf(trip.asking)?.text ? ' It had text too, and text beside a call is not the answer.' : '';
        return `The reply did hold a call, and your code ended without running it.${text} Check that no return comes first. Go by the call being there, and not by the text or the reason for stopping. ${location}`.trim();
      },
    },
  ],
);

/** Detects code that takes a text block of Anthropic's reply for the call, or for the answer. */
export const firstBlockAssumed = mistake<Trip>({
  code: 'first-block-assumed',
  step: 2,
  detect(trip) {
    const { requested, calls, next, results, asking, answer } = trip;
    const text = replyOf(asking)?.text;
    if (!text || calls.some(({ outcome, name }) => outcome && name === requested[0]?.name)) return undefined;
    const returnedText = !next && typeof answer === 'string' && answer.trim() !== '' && text.includes(answer.trim());
    const lostId =
      results.length > 0 && results.every(({ callId, text: result }) => !callId && /undefined|None/.test(result));
    const crash =
      !next &&
      uncaughtErrorMatching(trip, /\[[\w.]*\.name\] is not a function|'TextBlock' object|^KeyError: '(name|input|id)'/);
    return (
      Boolean(returnedText || lostId || crash) && {
        message: 'A block of text was read in place of the call.',
        expected: 'the tool_use block is found and run',
        seen: crash ? crash.detail : `the text ${show(text)}`,
        where: crash ? crash.where : undefined,
      }
    );
  },
  hint: 'A reply is a list of blocks, and there may be text before and after the call. Find blocks by their type, not by their position.',
});

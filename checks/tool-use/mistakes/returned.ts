// What a round-trip function returns: the answer, and the input tokens of its last call. A script, whose `question` is
// null, prints only the answer.
import { answerWrong, asObject, type Json, replyOf, returnedValue, show, stoppedIn } from 'toolgrade/authoring';
import {
  closestName,
  isObject,
  misspeltFieldHint,
  mistakeTable,
  repliesOf,
  replyFieldLocationHint,
  toText,
} from 'toolgrade/diagnoses';
import type { ToolRoundTrip } from '../reading/trips.ts';

/** What to say if the function's result has no value under `key`. */
function missingFieldHint({ outcome }: ToolRoundTrip, key: string): string | undefined {
  const value = returnedValue(outcome);
  if (!isObject(value))
    return `${value === undefined || value === null ? 'The function returned nothing. ' : ''}Return an object with two fields, answer and inputTokens.`;
  const near = key in value ? undefined : closestName(key, Object.keys(value));
  return near && `You return the key ${show(near)}, and the grader reads ${show(key)}, spelt exactly so.`;
}

export const finalAnswerWrong = mistakeTable<ToolRoundTrip>(
  { step: 4, expected: '{ answer, inputTokens }', seen: ({ outcome }) => show(returnedValue(outcome)) },
  [
    {
      code: 'answer-shape',
      when: ({ outcome, answer }) => outcome.kind === 'returned' && answer === undefined,
      message: ({ symbol }) => `${symbol} gives no string under "answer".`,
      hint: (trip) =>
        missingFieldHint(trip, 'answer') ??
        `What you return has no value under "answer". It should be the text of the model's last message. ${replyFieldLocationHint(trip, 'content') ?? ''}`.trim(),
    },
    answerWrong,
    {
      code: 'answer-from-first-reply',
      when({ question, answer, asking, finalText }) {
        const [remark] = replyOf(asking)?.text.split('\n') ?? [];
        return question !== null && remark && !finalText?.includes(remark) && toText(answer).includes(remark);
      },
      message: 'The answer also holds what the model said before it had the result.',
      expected: "the text of the model's last reply alone",
      hint: 'Text beside a call is not part of the answer. Begin afresh with each reply, and return only the last.',
    },
  ],
);

const inputTokenCounts = (trip: ToolRoundTrip): number[] => repliesOf(trip).map(({ inputTokens }) => inputTokens);
const reportedInputTokens = ({ outcome }: ToolRoundTrip): Json | undefined =>
  asObject(returnedValue(outcome)).inputTokens;
const expectedTokenCountText = (trip: ToolRoundTrip): string =>
  `${inputTokenCounts(trip).at(-1)}, the input tokens of the last call`;

const INPUT_TOKEN_FIELDS = ['prompt_tokens', 'prompt_eval_count', 'input_tokens'];

export const tokenCountWrong = mistakeTable<ToolRoundTrip>(
  {
    step: 4,
    when: (trip) => trip.question !== null && reportedInputTokens(trip) !== inputTokenCounts(trip).at(-1),
    expected: expectedTokenCountText,
    seen: (trip) => show(reportedInputTokens(trip)),
  },
  [
    (trip) => stoppedIn(trip, expectedTokenCountText(trip)),
    {
      code: 'tokens-first-call',
      when: (trip) => reportedInputTokens(trip) === inputTokenCounts(trip)[0],
      message: "inputTokens is the first call's count.",
      hint: 'The first call is made before the tool runs, so no result can change its count. Report the count of the last call.',
    },
    {
      code: 'tokens-summed',
      when: (trip) => reportedInputTokens(trip) === inputTokenCounts(trip).reduce((sum, count) => sum + count, 0),
      message: 'inputTokens is the sum over all calls.',
      hint: "A sum is what you would pay, but this step compares one call. Report the last call's count alone.",
    },
    {
      code: 'tokens-wrong',
      message: 'inputTokens is not the count that the server reported.',
      hint(trip) {
        const { inputTokens = 0, outputTokens = 0 } = repliesOf(trip).at(-1) ?? {};
        const [reported, request] = [reportedInputTokens(trip), trip.exchanges.at(-1)?.request];
        const locations = INPUT_TOKEN_FIELDS.map((name) => replyFieldLocationHint(trip, name));
        // A hint that begins with "In" is one that found the field in this run's reply.
        const field = locations.find((said) => said?.startsWith('In ')) ?? '';
        if (reported === outputTokens)
          return `That is the count of what the model wrote. You want what it read. ${field}`;
        if (reported === inputTokens + outputTokens)
          return `That is the total of input and output. You want the input alone. ${field}`;
        if (reported === String(inputTokens)) return 'The count is right, but it is a string. Return it as a number.';
        const stream =
          request?.stream && request.wire === 'openai'
            ? ' A stream has it only if stream_options.include_usage is set.'
            : '';
        return (
          missingFieldHint(trip, 'inputTokens') ??
          misspeltFieldHint(trip, ...INPUT_TOKEN_FIELDS) ??
          `Every reply reports its input tokens. ${field}${stream}`
        );
      },
    },
  ],
);

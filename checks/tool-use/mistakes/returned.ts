// What a round-trip function returns: the answer, and the input tokens of its last call. A script prints only the answer.
import {
  answerWrong,
  anyOf,
  asObject,
  type FindingDetails,
  type Json,
  mistake,
  returnedValue,
  show,
  stoppedIn,
} from 'toolgrade/authoring';
import {
  answerLine,
  closestName,
  isObject,
  lineThatSent,
  misspeltField,
  nearestLine,
  repliesOf,
  replyFieldLocationHint,
} from 'toolgrade/diagnoses';
import type { ToolRoundTrip } from '../reading/trips.ts';

const tokenCountLine = nearestLine(/\breturn\b.*\binputTokens\b/, /\binputTokens\b(?!: number)/);

/** What to say if the function's result has no value under `key`. */
function missingFieldHint({ outcome }: ToolRoundTrip, key: string): string | undefined {
  const value = returnedValue(outcome);
  if (!isObject(value))
    return `${value === undefined || value === null ? 'The function returned nothing. ' : ''}Return an object with two fields, answer and inputTokens.`;
  const near = key in value ? undefined : closestName(key, Object.keys(value));
  return near && `You return the key ${show(near)}, and the grader reads ${show(key)}, spelt exactly so.`;
}

const noAnswerField = mistake<ToolRoundTrip>({
  code: 'answer-shape',
  line: answerLine,
  step: 4,
  detect: (trip) =>
    trip.outcome.kind === 'returned' &&
    trip.answer === undefined && {
      message: `${trip.symbol} gives no string under "answer".`,
      expected: '{ answer, inputTokens }',
      seen: show(returnedValue(trip.outcome)),
      where: lineThatSent(trip, trip.exchanges.at(-1)),
    },
  hint: (trip) =>
    missingFieldHint(trip, 'answer') ??
    `What you return has no value under "answer". It should be the text of the model's last message. ${replyFieldLocationHint(trip, 'content') ?? ''}`.trim(),
});

export const finalAnswerWrong = anyOf<ToolRoundTrip>(noAnswerField, answerWrong);

const inputTokenCounts = (trip: ToolRoundTrip): number[] => repliesOf(trip).map(({ inputTokens }) => inputTokens);
const reportedInputTokens = ({ outcome }: ToolRoundTrip): Json | undefined =>
  asObject(returnedValue(outcome)).inputTokens;
const expectedTokenCountText = (trip: ToolRoundTrip): string =>
  `${inputTokenCounts(trip).at(-1)}, the input tokens of the last call`;
const tokenCountDetails = (trip: ToolRoundTrip, message: string): FindingDetails => ({
  message,
  expected: expectedTokenCountText(trip),
  seen: show(reportedInputTokens(trip)),
  where: lineThatSent(trip, trip.exchanges.at(-1)),
});

const tokensTakenFromFirstCall = mistake<ToolRoundTrip>({
  code: 'tokens-first-call',
  line: tokenCountLine,
  step: 4,
  detect: (trip) =>
    reportedInputTokens(trip) === inputTokenCounts(trip)[0] &&
    tokenCountDetails(trip, "inputTokens is the first call's count."),
  hint: 'The first call is made before the tool runs, so no result can change its count. Report the count of the last call.',
});

const tokensSummed = mistake<ToolRoundTrip>({
  code: 'tokens-summed',
  line: tokenCountLine,
  step: 4,
  detect: (trip) =>
    reportedInputTokens(trip) === inputTokenCounts(trip).reduce((sum, count) => sum + count, 0) &&
    tokenCountDetails(trip, 'inputTokens is the sum over all calls.'),
  hint: "A sum is what you would pay, but this step compares one call. Report the last call's count alone.",
});

const INPUT_TOKEN_FIELDS = ['prompt_tokens', 'prompt_eval_count', 'input_tokens'];

const tokensWrong = mistake<ToolRoundTrip>({
  code: 'tokens-wrong',
  line: tokenCountLine,
  step: 4,
  detect: (trip) => tokenCountDetails(trip, 'inputTokens is not the count that the server reported.'),
  hint(trip) {
    const { inputTokens = 0, outputTokens = 0 } = repliesOf(trip).at(-1) ?? {};
    const request = trip.exchanges.at(-1)?.request;
    const field =
      INPUT_TOKEN_FIELDS.map((name) => replyFieldLocationHint(trip, name)).find((said) => said?.startsWith('In ')) ??
      '';
    if (reportedInputTokens(trip) === outputTokens)
      return `That is the count of what the model wrote. You want what it read. ${field}`;
    if (reportedInputTokens(trip) === inputTokens + outputTokens)
      return `That is the total of input and output. You want the input alone. ${field}`;
    if (reportedInputTokens(trip) === String(inputTokens))
      return 'The count is right, but it is a string. Return it as a number.';
    const stream =
      request?.stream && request.wire === 'openai'
        ? ' A stream has it only if stream_options.include_usage is set.'
        : '';
    return (
      missingFieldHint(trip, 'inputTokens') ??
      misspeltField(trip, ...INPUT_TOKEN_FIELDS)?.hint ??
      `Every reply reports its input tokens. ${field}${stream}`
    );
  },
});

export const tokenCountWrong = (trip: ToolRoundTrip): ReturnType<typeof tokensWrong> =>
  trip.question === null || reportedInputTokens(trip) === inputTokenCounts(trip).at(-1)
    ? undefined
    : (stoppedIn(trip, expectedTokenCountText(trip)) ??
      anyOf(tokensTakenFromFirstCall, tokensSummed, tokensWrong)(trip));

// Step 3 of a round-trip, where the model asks for several tools: in one reply, or in one reply after another.
// A trip is a recorded round: `requested` has the model's calls, and `results` the tool messages sent back in `next`.
import { show } from '../../../graders/base/show.ts';
import { mistakeOfRow, mistakeTable } from '../../../graders/lab/authoring/mistake-table.ts';
import { advertisesTool, showCall, type ToolCall } from '../../../graders/model/conversation.ts';
import { scriptedTools } from '../../../graders/model/script.ts';
import { functionThatSent, ollamaAccepts, type Trip } from '../trip.ts';

const sendsResultLater = ({ exchanges, next, requested, results }: Trip): boolean =>
  exchanges
    .slice(next ? exchanges.indexOf(next) + 1 : exchanges.length)
    .flatMap(({ request }) => request.messages)
    .some(
      ({ role, text, callId }) =>
        role === 'tool' &&
        (!callId || requested.some(({ id }) => id === callId)) &&
        !results.some((result) => result.text === text),
    );

const callsWithNoResult = ({ requested, results }: Trip): ToolCall[] =>
  requested.filter(({ id }) => !results.some(({ callId }) => callId === id));

/** Finds a call, among several in one reply, that has no tool message of its own. */
export const callUnanswered = mistakeTable<Trip>(
  {
    step: 3,
    when: ({ results, requested }) => results.length < requested.length,
    expected: ({ requested }) => `${requested.length} tool messages, one for each call`,
    seen: ({ results }) => `${results.length}: ${show(results.map(({ text }) => text))}`,
    where: (trip) => functionThatSent(trip, trip.next),
  },
  [
    {
      code: 'results-merged',
      when: ({ results, requested, carries }) =>
        results.some(({ text }) => requested.every((call) => carries(call, text))),
      message: 'Both results were sent in one message.',
      remark: ollamaAccepts('one call is left unanswered, which OpenAI and Anthropic refuse'),
      hint: 'Each call gets a result of its own, under its own id.',
    },
    {
      code: 'asked-too-early',
      when: sendsResultLater,
      message: 'The model was asked again before every call had its result.',
      remark: ollamaAccepts('the model then answers from half of the data'),
      hint: 'Answer every call of a reply first, then ask the model once.',
    },
    {
      code: 'call-unanswered',
      when: (trip) => callsWithNoResult(trip).length > 0,
      message: (trip) => `The call ${callsWithNoResult(trip).slice(-1).map(showCall)} got no result.`,
      remark: ollamaAccepts('the model then makes the missing result up, and OpenAI and Anthropic refuse it'),
      hint: 'One reply can hold several calls, and each needs a result of its own, whatever became of the others.',
    },
  ],
);

/** Detects a program that stopped after one round of tool calls. Pass it `tripOf(run, round)` for a later round. */
export const noLoop = mistakeOfRow<Trip>({
  code: 'no-loop',
  step: 3,
  when: ({ next, outcome }) => !next && outcome.kind === 'returned',
  message: 'The model asked for another tool after a result, and got no answer.',
  expected: ({ requested }) => `one more request, with the result of ${requested.map(showCall).join(' and ')}`,
  seen: ({ exchanges }) => `${exchanges.length} requests`,
  hint: 'A model may ask for one tool, read the result, and then ask for another. Keep going until a reply asks for none.',
});

export const toolsDropped = mistakeOfRow({
  code: 'tools-dropped',
  step: 3,
  when: ({ requested, exchanges, case: testCase }: Trip) =>
    requested.length === 0 &&
    exchanges.slice(1).find(({ request }) => scriptedTools(testCase).some((name) => !advertisesTool(request, name))),
  message: 'A later request no longer advertises the tools, so the model could not ask for the next one.',
  expected: 'the same tools on every request',
  seen: (_, { request }) => `tools: ${show(request.tools.map(({ name }) => name))}`,
  where: functionThatSent,
  hint: 'The server remembers nothing between requests, the tools included. Send them each time that the model may want one.',
});

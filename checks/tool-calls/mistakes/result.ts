// Step 3 of a round-trip: a next request is made, and it holds a result. A trip is a recorded round-trip: the model
// asked for a tool in the exchange `asking`, `next` is the one that followed, and `turns` are the messages it adds.
import { asObject } from '../../../graders/base/json.ts';
import { show } from '../../../graders/base/show.ts';
import { codeOf } from '../../../graders/lab/authoring/explain/source.ts';
import { anyOf } from '../../../graders/lab/authoring/mistake.ts';
import { mistakeOfRow, mistakeTable } from '../../../graders/lab/authoring/mistake-table.ts';
import { stoppedIn } from '../../../graders/lab/authoring/mistakes/stops.ts';
import type { WithSource } from '../../../graders/lab/case.ts';
import type { Message } from '../../../graders/model/conversation.ts';
import { stoppedBy } from '../../../graders/run/outcome.ts';
import { functionThatSent, ollamaAccepts, showTurns, type Trip, usesAnthropicFormat } from '../trip.ts';
import { misspeltKeyHint, refusalFinding } from './refusals.ts';

const EXPECTED_SECOND_REQUEST_TEXT = 'a second request, with the result';

/** The columns of a table of mistakes in the order or the roles of the next request's messages. */
export const MESSAGE_ORDER_COLUMNS = {
  step: 3,
  expected: 'user, assistant (with its call), tool',
  seen: (trip: Trip) => showTurns(trip.next?.request.messages ?? []),
  where: (trip: Trip) => functionThatSent(trip, trip.next),
} as const;

const RESULT_NOT_SENT = {
  code: 'result-not-sent',
  remark: ollamaAccepts('the model can only guess or ask again'),
  hint(trip: WithSource<Trip>): string {
    const code = codeOf(trip);
    if (/\.(forEach|map)\(\s*async\b/.test(code) && !code.includes('Promise.all'))
      return 'The next request went out before any result was added, and forEach and map do not wait for an async function. Use a for…of loop, which does wait.';
    return /^\s*\w+(\.concat\(| \+ \[)/m.test(code)
      ? 'The list that you send was left as it was. Joining two lists makes a new list and keeps it nowhere, so add to the list itself.'
      : 'The model remembers nothing and runs nothing: it learns the result only from the next request. Add the result to the very list that you send, before you send it.';
  },
};

/** A request that was repeated before any tool ran may be just an extra request, so a later crash is reported instead. */
function repeatsRequest({ exchanges, asking, outcome, calls }: Trip): boolean {
  const toolRanBetweenRequests = calls.some(({ after }) => after > 0 && after < exchanges.length);
  return (
    asking !== exchanges.at(-1) &&
    !stoppedBy(outcome, 'request-limit') &&
    (toolRanBetweenRequests || !stoppedBy(outcome, 'uncaught-error'))
  );
}

const noNextRequest = mistakeTable<Trip>(
  { step: 3, when: ({ next }) => !next, expected: EXPECTED_SECOND_REQUEST_TEXT, seen: 'one request only' },
  [
    {
      ...RESULT_NOT_SENT,
      when: repeatsRequest,
      message: 'The same messages were sent again, with no result.',
      seen: 'the first request again',
    },
    {
      code: 'result-not-awaited',
      error: /Object of type coroutine is not JSON serializable/,
      hint: 'An async tool gives a coroutine, not its result. Await it before you turn it into text.',
    },
    (trip) => stoppedIn(trip, EXPECTED_SECOND_REQUEST_TEXT),
    {
      code: 'no-second-request',
      message: 'The result was never sent to the model.',
      hint: 'Once the tool has run, the model has to be asked again, with the result, and it puts that into words. Check that nothing returns, or leaves the loop, before that request.',
    },
  ],
);

/** The program sent back another part of the reply in place of the model's message, and that part has no role. */
export const wrongPartOfReplySentBack = mistakeOfRow<Trip>({
  ...MESSAGE_ORDER_COLUMNS,
  code: 'wrong-part-echoed',
  when: ({ results, turns }) =>
    results.length > 0 &&
    turns[0]?.role === '' &&
    typeof turns[0].sent !== 'string' &&
    turns.every(({ calls }) => calls.length === 0),
  message: "What was sent back before the result is not the model's message.",
  seen: ({ turns }) => show(turns[0]?.sent),
  hint: "What goes back is the model's message: the part of the reply that has a role, with the calls inside it. It is not the whole reply, the choice around it, or the calls alone.",
});

const messageWithUnknownRole = ({ turns }: Trip): Message | undefined =>
  turns.findLast(({ role }) => !['system', 'user', 'assistant'].includes(role));

const messageWithResult = ({ turns, requested, carries }: Trip): Message | undefined =>
  turns.find(({ text }) => requested.some((call) => carries(call, text)));

const noToolMessage = mistakeTable<Trip>({ ...MESSAGE_ORDER_COLUMNS, when: ({ results }) => results.length === 0 }, [
  {
    code: 'wrong-role',
    when: messageWithUnknownRole,
    message(trip) {
      const role = messageWithUnknownRole(trip)?.role;
      return `The result was sent with ${role ? `the role ${show(role)}` : 'no role'}.`;
    },
    seen: (trip) => show(messageWithUnknownRole(trip)?.sent),
    remark: ollamaAccepts("the model's template has no place for other roles, so the result may never be read"),
    hint: (trip) =>
      misspeltKeyHint('role', Object.keys(asObject(messageWithUnknownRole(trip)?.sent))) ??
      `A result's role is "tool".`,
  },
  {
    code: 'result-pasted',
    when: messageWithResult,
    message: (trip) => `The result was pasted into a message of the ${messageWithResult(trip)?.role}.`,
    remark: ollamaAccepts(
      "the model then takes a tool's output for something that was said to it, which is how injected text gets obeyed",
    ),
    hint: (trip) =>
      usesAnthropicFormat(trip)
        ? 'A result is a block of its own, of type "tool_result", that names the call which it answers. As plain text it answers nothing.'
        : 'A result has a role of its own, "tool".',
  },
  { ...RESULT_NOT_SENT, message: 'The second request holds no result.' },
]);

/** Finds a next request that is absent, is refused, or has no tool message. */
export const noResult = anyOf<Trip>(
  noNextRequest,
  // A refusal for unpaired calls and results is left to pairing.ts, whose hints say more than the server does.
  (trip) =>
    trip.next?.request.faults.some(({ kind, refused }) => refused && kind !== 'pairing')
      ? (wrongPartOfReplySentBack(trip) ?? refusalFinding(trip, trip.next))
      : undefined,
  noToolMessage,
);

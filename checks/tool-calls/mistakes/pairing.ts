// Step 3 of a round-trip: the next request holds the question, the model's request, and then the result under its id.
// A trip is the record of one round-trip: `next` is that request's exchange, `turns` are the messages that it adds, and
// `results` are the tool messages among them. The model's message is "echoed" when the program sends it back.
import { asList, asObject, type Json } from '../../../graders/base/json.ts';
import { show } from '../../../graders/base/show.ts';
import { replyFieldLocationHint } from '../../../graders/lab/authoring/explain/reply.ts';
import { codeOf } from '../../../graders/lab/authoring/explain/source.ts';
import { anyOf } from '../../../graders/lab/authoring/mistake.ts';
import { mistakeOfRow, mistakeTable } from '../../../graders/lab/authoring/mistake-table.ts';
import {
  type Message,
  replyOf,
  showCall,
  type ToolCall,
  type WireFormatName,
} from '../../../graders/model/conversation.ts';
import { forEachCall, formatUsesCallIds, hasArguments, ollamaAccepts, type Trip, type TripWithCall } from '../trip.ts';
import { refusalFinding } from './refusals.ts';
import { MESSAGE_ORDER_COLUMNS, wrongPartOfReplySentBack } from './result.ts';

const ID_KEYS: Record<WireFormatName, string> = {
  openai: 'tool_call_id',
  ollama: 'tool_call_id',
  responses: 'call_id',
  anthropic: 'tool_use_id',
};
const callIdFieldName = ({ next }: Trip): string => ID_KEYS[next?.request.wire ?? 'openai'];
const OTHER_PROVIDERS_REFUSE_TEXT = 'OpenAI and Anthropic refuse it';

const questionDropped = mistakeOfRow<Trip>({
  ...MESSAGE_ORDER_COLUMNS,
  code: 'question-dropped',
  when({ question, questionSent = '', next }) {
    const wanted = question && questionSent.includes(question) ? question : questionSent;
    return !next?.request.messages.some(({ role, text }) => role === 'user' && text.includes(wanted));
  },
  message: 'The second request no longer holds the question.',
  remark: ollamaAccepts('the model no longer knows what was asked'),
  hint: 'The server keeps no history, so each request holds the whole conversation, from the question on.',
});

const echoedMessages = ({ turns, call }: TripWithCall): Message[] =>
  turns.filter(
    ({ role, calls }) => role === 'assistant' && calls.some(({ id, name }) => id === call.id || name === call.name),
  );

const echoedCalls = (trip: TripWithCall): ToolCall[] => echoedMessages(trip).flatMap(({ calls }) => calls);

/** The calls that were sent back with the name and the arguments of the one under test. */
const unchangedCopies = (trip: TripWithCall): ToolCall[] =>
  echoedCalls(trip).filter(
    ({ name, args }) =>
      name === trip.call.name && (trip.call.rawArguments !== undefined || hasArguments(args, trip.call.args)),
  );

const hasResultUnderId = ({ results, call }: TripWithCall): boolean => results.some(({ callId }) => callId === call.id);

/** Where the model's request and the call's result stand among the turns. */
function positionsOf(trip: TripWithCall): { request: number; result: number } {
  const { turns, results, call } = trip;
  const [request, result] = [
    echoedMessages(trip)[0],
    results.find(({ callId }) => callId === call.id) ?? results.at(-1),
  ];
  return { request: request ? turns.indexOf(request) : -1, result: result ? turns.indexOf(result) : -1 };
}

const TURN_ALTERED = {
  code: 'assistant-turn-altered',
  remark: ollamaAccepts('the model is then shown a request that it never made'),
  hint: "Send the model's message back as it came: the same id, name and arguments.",
};

const OUT_OF_ORDER = {
  code: 'turns-out-of-order',
  remark: ollamaAccepts(OTHER_PROVIDERS_REFUSE_TEXT),
  hint: "Messages are read in order: the question, the model's request, and directly after it the result.",
};

const requestNotSentBack = mistakeTable<TripWithCall>(MESSAGE_ORDER_COLUMNS, [
  {
    code: 'assistant-turn-missing',
    when: (trip) => echoedMessages(trip).length === 0,
    message: "The model's request was not sent back before the result.",
    remark: ollamaAccepts(`the result then answers nothing, and ${OTHER_PROVIDERS_REFUSE_TEXT}`),
    hint({ turns }) {
      const replacement = turns.find(
        ({ role, calls }) => role !== 'tool' && (role === 'assistant' || calls.length > 0),
      );
      return replacement
        ? `You sent ${show(replacement.sent)} in its place. The model remembers nothing, so send its message as it came, with its role and its calls.`
        : 'The model remembers nothing, not even its own request. Add its message, with the call in it, before your result.';
    },
  },
  {
    code: 'assistant-turn-repeated',
    when: (trip) =>
      echoedMessages(trip).filter(({ calls }) =>
        calls.some(({ id, args }) =>
          id && formatUsesCallIds(trip) ? id === trip.call.id : hasArguments(args, trip.call.args),
        ),
      ).length > 1,
    message: "The model's request was sent back more than once.",
    remark: ollamaAccepts('the model sees requests that it never made'),
    hint: "The model's message is one turn, however many calls it holds. Add it once, outside any loop over its calls.",
  },
  {
    ...TURN_ALTERED,
    when: (trip) => unchangedCopies(trip).length === 0,
    message: 'The request that was sent back is not the one that the model made.',
    expected: ({ call }) => showCall(call),
    seen: (trip) => echoedCalls(trip).map(showCall).join(', '),
  },
  {
    ...TURN_ALTERED,
    when: (trip) =>
      formatUsesCallIds(trip) && hasResultUnderId(trip) && !unchangedCopies(trip).some(({ id }) => id === trip.call.id),
    message: "The request that was sent back has lost the call's id.",
    expected: ({ call }) => `the id ${show(call.id)}`,
    seen: (trip) => `the id ${show(unchangedCopies(trip)[0]?.id)}`,
  },
  {
    ...OUT_OF_ORDER,
    when: (trip) => positionsOf(trip).result < positionsOf(trip).request,
    message: "The result comes before the model's request.",
  },
  {
    ...OUT_OF_ORDER,
    when: (trip) =>
      trip.turns.slice(positionsOf(trip).request, positionsOf(trip).result).some(({ role }) => role === 'user'),
    message: "A user message stands between the model's request and its result.",
  },
  {
    ...OUT_OF_ORDER,
    when({ turns, asking }) {
      const last = turns.at(-1);
      return last?.role === 'assistant' && last.calls.length === 0 && last.text && last.text === replyOf(asking)?.text;
    },
    message: "The text that came with the model's request is sent after the result.",
    remark: ollamaAccepts('the model takes that text for the start of its answer'),
  },
]);

/** The part of a tool message that lacks an id and should hold it: the message, or in Anthropic's format its block. */
function objectWithoutCallId({ results }: Trip): Json | undefined {
  const sent = results.find(({ callId }) => !callId)?.sent;
  return asList(asObject(sent).content).find((block) => asObject(block).type === 'tool_result') ?? sent;
}

const WRONG_ID_CLUES: [RegExp, string][] = [
  [/^(chatcmpl-|msg_|resp_)/, 'That is the id of the whole reply. '],
  [/^fc_/, "That is the item's id, and the call's is its call_id. "],
  [
    /^(call_X[a-z]{7}|toolu_01X[a-z]{21})$/,
    'That is the id of another call, such as one from an earlier conversation. ',
  ],
  [/[.[]/, 'That is code in quotes, so it was sent as text. '],
];

const callIdWrong = mistakeTable<TripWithCall>(
  {
    ...MESSAGE_ORDER_COLUMNS,
    when: formatUsesCallIds,
    expected: ({ call }) => `the id ${show(call.id)}`,
    seen: ({ results }) => `the id ${show(results.at(-1)?.callId)}`,
  },
  [
    {
      code: 'call-id-missing',
      when: ({ results }) => results.some(({ callId }) => !callId),
      message: 'The result does not say which call it answers.',
      expected: (trip) => `${callIdFieldName(trip)}: ${show(trip.call.id)}`,
      seen: (trip) => show(objectWithoutCallId(trip)),
      remark: ollamaAccepts(`with two calls nothing says which result is which, and ${OTHER_PROVIDERS_REFUSE_TEXT}`),
      hint(trip) {
        const [key, sent] = [callIdFieldName(trip), asObject(objectWithoutCallId(trip))];
        const other = Object.keys(sent).find(
          (name) => name !== key && (sent[name] === trip.call.id || /id$/i.test(name)),
        );
        if (other) return `You sent the key ${show(other)}, and the server reads only ${show(key)}, spelt exactly so.`;
        return new RegExp(`\\b${key}["']?\\s*[:=]`).test(codeOf(trip))
          ? `Your code sets ${key}, but to something that has no value. ${replyFieldLocationHint(trip, key === 'call_id' ? key : 'id')}`
          : `A result names the call that it answers: ${show(key)} holds that call's id.`;
      },
    },
    {
      code: 'call-id-mismatch',
      when: (trip) => !hasResultUnderId(trip),
      message: "The result's id is not the id of the model's call.",
      remark: ollamaAccepts(`the result then answers no call, and ${OTHER_PROVIDERS_REFUSE_TEXT}`),
      hint({ results, call }) {
        const sent = results.at(-1)?.callId ?? '';
        const clue =
          sent === call.name
            ? "That is the tool's name. "
            : WRONG_ID_CLUES.find(([pattern]) => pattern.test(sent))?.[1];
        return `${clue ?? ''}The model gives each call a new id. Copy it from the call that you are answering.`;
      },
    },
  ],
);

export const pairingBroken = anyOf<Trip>(
  questionDropped,
  wrongPartOfReplySentBack,
  forEachCall(requestNotSentBack),
  forEachCall(callIdWrong),
  (trip) => refusalFinding(trip, trip.next),
);

// Reads a conversation as a round-trip ("trip"): the question, the model's request for tools, and what was sent back.
// An exchange is one request with its reply. `Seen` is a recorded run, together with its test case.
import { asObject, isObject, type Json, toText } from '../../graders/base/json.ts';
import { clip } from '../../graders/base/show.ts';
import { type Diagnosis, firstOf } from '../../graders/lab/authoring/mistake.ts';
import type { ConverseCase, RunCase, Seen } from '../../graders/lab/case.ts';
import type { Finding } from '../../graders/lab/check.ts';
import {
  asksForTool,
  hasSameMessages,
  type Message,
  replyOf,
  type ToolCall,
} from '../../graders/model/conversation.ts';
import { firstExchangeOf, type RecordedExchange } from '../../graders/run/conversations.ts';
import { functionOf, type Place, returnedValue } from '../../graders/run/outcome.ts';

export interface Trip extends Seen<ConverseCase> {
  /** The exchange that opens the conversation, and the text of the user's message in it. */
  opening?: RecordedExchange;
  questionSent?: string;
  /** The exchange in which the model asked for tools, and the calls that it asked for. */
  asking?: RecordedExchange;
  requested: ToolCall[];
  /** The exchange that followed, whose request should have the tools' results. */
  next?: RecordedExchange;
  /**
   * The messages that the request in `next` adds to the conversation. Messages before the question are history, and are
   * not judged.
   */
  turns: Message[];
  /** The messages among `turns` that hold the results of tool calls. */
  results: Message[];
  /** The text of the model's last reply, if that reply has no tool calls. */
  finalText?: string;
  /** What a function returned, or all that a script printed. */
  answer?: Json;
  /**
   * Whether `text` contains the result of `call`. By default, it must contain one of the values that filled the test
   * case's placeholders, and that value must not be in the call's arguments.
   */
  carries(call: ToolCall, text: string): boolean;
}

/** A round-trip, with one of the model's tool calls picked out to be checked for mistakes. */
export type TripWithCall<Whole extends Trip = Trip> = Whole & { call: ToolCall };

const isSameTurn = ({ role, calls }: Message, other: Message | undefined): boolean =>
  other?.role === role && JSON.stringify(other.calls) === JSON.stringify(calls);

/**
 * Splits a recorded conversation into the question, the model's tool calls and the results sent back. `round` picks
 * which of the model's replies with tool calls is used, counting from 0.
 */
export function tripOf(run: Seen<ConverseCase | RunCase>, round = 0): Trip {
  // A whole program is read as a script is, which asks its own question and prints the answer.
  const seen = run as Seen<ConverseCase>;
  const { question, planted: valuesByPlaceholder } = seen;
  const opening = firstExchangeOf(seen);
  // A request without messages only loads or unloads the model.
  const exchanges = seen.exchanges.filter(
    (each) => each === opening || each.request.messages.length > 0 || !replyOf(each),
  );
  const userMessages = opening?.request.messages.filter(({ role }) => role === 'user') ?? [];
  const questionSent =
    userMessages.findLast(({ text }) => text.toLowerCase().includes(question?.toLowerCase() ?? '')) ??
    userMessages.at(-1);

  // A request that is only sent again neither begins a new round nor follows one.
  const asks = exchanges.filter(asksForTool);
  const distinct = asks.filter(
    (exchange, index) => !asks.slice(0, index).some((earlier) => hasSameMessages(exchange.request, earlier.request)),
  );
  const asking = distinct[round];
  const next =
    asking &&
    exchanges.slice(exchanges.indexOf(asking) + 1).find(({ request }) => !hasSameMessages(request, asking.request));

  const messages = next?.request.messages ?? [];
  const isQuestion = (message: Message | undefined): boolean =>
    message?.role === 'user' && message.text === questionSent?.text;
  const indexInOpening = questionSent ? (opening?.request.messages.indexOf(questionSent) ?? -1) : -1;
  const questionIndex = isQuestion(messages[indexInOpening]) ? indexInOpening : messages.findLastIndex(isQuestion);
  const earlierRounds = round > 0 ? (asking?.request.messages ?? []) : [];
  const keepsEarlier = round > 0 && earlierRounds.every((message, index) => isSameTurn(message, messages[index]));
  // This round's messages follow those of the earlier rounds if the program kept them, and otherwise the question.
  const turns = messages.slice(keepsEarlier ? earlierRounds.length : questionIndex + 1);
  const final = exchanges.map(replyOf).findLast(Boolean);
  return {
    ...seen,
    exchanges,
    opening,
    questionSent: questionSent?.text,
    asking,
    requested: replyOf(asking)?.calls ?? [],
    next,
    turns,
    results: turns.filter(({ role }) => role === 'tool'),
    finalText: final?.calls.length === 0 ? final.text : undefined,
    answer: question === null ? seen.output : returnedValue(seen.outcome),
    carries: (call, text) =>
      Object.values(valuesByPlaceholder).some((word) => text.includes(word) && !toText(call.args).includes(word)),
  };
}

/** Tries diagnoses on each call that the model asked for. */
export const forEachCall =
  <Whole extends Trip>(...diagnoses: Diagnosis<TripWithCall<Whole>>[]): Diagnosis<Whole> =>
  (trip): Finding | undefined =>
    firstOf(
      trip.requested.map((call) => ({ ...trip, call })),
      diagnoses,
    );

/** Ollama's native format pairs results with calls by their order alone. */
export const formatUsesCallIds = ({ next }: Trip): boolean => next?.request.wire !== 'ollama';

/** The tool messages that may be the result of a call: those under its id, or else all of them. */
export function toolMessagesForCall(trip: Trip, call: ToolCall): Message[] {
  const paired = trip.results.filter(({ callId }) => formatUsesCallIds(trip) && callId === call.id);
  return paired.length > 0 ? paired : trip.results;
}

const normalizeArgument = (value: Json | undefined): string => toText(value).toLowerCase().replace(/\s+/g, ' ').trim();

/** Whether `args` holds all of `wanted`. Defaults that were filled in, and tidied spaces or capitals, do no harm. */
export const hasArguments = (args: Json | undefined, wanted: Json): boolean =>
  isObject(args) &&
  Object.entries(asObject(wanted)).every(([name, value]) => normalizeArgument(args[name]) === normalizeArgument(value));

/**
 * Names the learner's function that sent a request. It gives no line, because the line that sends a request seldom is
 * the one that built it. One helper may send every request, so for a later request this prefers a stack frame that the
 * first request did not have, or else the frame of the function that runs the tools.
 */
export function functionThatSent({ opening, calls }: Trip, exchange: RecordedExchange | undefined): Place | undefined {
  const frames = exchange?.frames ?? [];
  if (exchange === opening) return frames[0] && { file: frames[0].file };
  const isNew = ({ file, line }: Place): boolean =>
    !opening?.frames.some((other) => other.file === file && other.line === line);
  const runsTools = ({ file, name }: Place): boolean =>
    calls.some((call) => call.frames.some((other) => other.file === file && other.name === name));
  return functionOf(frames.find(isNew) ?? frames.find(runsTools));
}

export const showTurns = (messages: Message[]): string =>
  clip(
    messages.map(({ role, calls }) => (calls.length > 0 ? `${role} (with its call)` : role || '(no role)')).join(', '),
  ) || 'no messages';

export const usesAnthropicFormat = ({ case: testCase, exchanges }: Seen<ConverseCase>): boolean =>
  testCase.provider === 'anthropic' || exchanges[0]?.request.wire === 'anthropic';

/** A finding's remark that real Ollama accepts the mistake. There is none for a conversation in Anthropic's format. */
export const ollamaAccepts =
  (consequence: string) =>
  (trip: Seen<ConverseCase>): string | undefined =>
    usesAnthropicFormat(trip)
      ? undefined
      : `Real Ollama accepts this, so it may have worked on your machine, but ${consequence}.`;

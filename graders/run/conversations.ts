// Defines what is recorded of a conversation with the model, and decides which conversation each request belongs to.
import { isDeepStrictEqual } from 'node:util';
import { type Json, leafValues, toText } from '../base/json.ts';
import {
  asksForTool,
  type ChatRequest,
  type Exchange,
  hasSameMessages,
  type RequestMetadata,
  type ToolCall,
} from '../model/conversation.ts';
import { type Outcome, returnedValue, type StackFrame } from './outcome.ts';

/** One call of a learner's function that the test case spies on, which means that its calls are recorded. */
export interface SpiedCall {
  /** `symbol` is the export's name. `name` is the same, or the function's key if the export is an object. */
  symbol: string;
  name: string;
  /** The call's named arguments: in TypeScript the first argument, and in Python all arguments by parameter name. */
  args: Json;
  /** The symbols of the spied calls that were still in progress when this one began. */
  within: string[];
  frames: StackFrame[];
  /** How many requests the conversation had made before this call. */
  after: number;
  outcome?: Outcome;
}

export interface RecordedExchange extends Exchange, RequestMetadata {
  /** The learner's stack frames at the moment that the request was sent. */
  frames: StackFrame[];
  /** The address that the request went to, as the test case writes it in `servers`. */
  server?: string;
  /** When the request arrived, in seconds since the run began. */
  time: number;
  /** How long the answer took, or how long the program waited for one that never came. */
  seconds: number;
}

export interface Conversation {
  exchanges: RecordedExchange[];
  calls: SpiedCall[];
}

/**
 * A conversation's first exchange that has messages. A request without messages only tells Ollama to load the model.
 */
export const firstExchangeOf = ({ exchanges }: Conversation): RecordedExchange | undefined =>
  exchanges.find(({ request }) => request.messages.length > 0) ?? exchanges[0];

export const containsQuestion = (request: ChatRequest | undefined, question: string): boolean =>
  (request?.messages ?? []).some(({ text }) => text.toLowerCase().includes(question.toLowerCase()));

export function opensWithQuestionAndTools(conversation: Conversation, question: string | undefined): boolean {
  const request = firstExchangeOf(conversation)?.request;
  return question !== undefined && containsQuestion(request, question) && request?.tools.length !== 0;
}

/** True if the request extends the conversation's last request, whose reply asked for a tool. */
export function continuesConversation({ messages }: ChatRequest, { exchanges }: Conversation): boolean {
  const last = exchanges.at(-1);
  const before = last?.request.messages ?? [];
  const isLonger =
    messages.length > before.length &&
    before.every(({ role, text }, index) => messages[index]?.role === role && messages[index].text === text);
  return isLonger && asksForTool(last);
}

/**
 * Guesses whether a request begins a new conversation. Programs do not mark this, so the messages are the only clue.
 */
export function startsNewConversation(
  request: ChatRequest,
  frames: StackFrame[],
  { exchanges, calls }: Conversation,
): boolean {
  const last = exchanges.at(-1);
  if (!last || request.messages.at(-1)?.role !== 'user') return false;
  if (request.messages.at(-2)?.role === 'tool') return false;
  if (!asksForTool(last)) return last.answer.kind === 'reply' || hasOnlyOneMessage(request);
  // The last reply asked for a tool, so only a request with one message and with tools can be a new conversation.
  if (!hasOnlyOneMessage(request) || request.tools.length === 0) return false;
  const ranSinceReply = calls.filter((call) => call.after === exchanges.length);
  // The same messages are a retry, unless they come from another place in the code and no tool has run.
  if (hasSameMessages(request, last.request))
    return ranSinceReply.length === 0 && !isDeepStrictEqual(frames, last.frames);
  return !ranSinceReply.some((call) => containsResultOf(request.messages.at(-1)?.text ?? '', call));
}

/**
 * True if `text` contains a value that the call returned and was not passed, as when a result is pasted into a prompt.
 */
function containsResultOf(text: string, { args, outcome }: SpiedCall): boolean {
  const given = leafValues(args);
  return leafValues(returnedValue(outcome)).some((value) => !given.includes(value) && text.includes(toText(value)));
}

/**
 * True if a function was passed any value that the model's call holds, or if that call holds none. One value is enough,
 * because a program may tidy the others.
 */
export function sharesArgument(call: SpiedCall, toolCall: ToolCall): boolean {
  const given = leafValues(call.args).map(toText).join(' ').toLowerCase();
  const values = leafValues(toolCall.args);
  return values.length === 0 || values.some((value) => given.includes(toText(value).toLowerCase()));
}

const hasOnlyOneMessage = ({ messages }: ChatRequest): boolean =>
  messages.filter(({ role }) => role !== 'system').length === 1;

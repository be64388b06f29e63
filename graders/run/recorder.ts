import { isDeepStrictEqual } from 'node:util';
import { type Json, leafValues, toText } from '../base/json.ts';
import { LIMITS, MB } from '../base/limits.ts';
import {
  type ChatRequest,
  type Exchange,
  hasSameMessages,
  type Model,
  type RequestMetadata,
  replyOf,
} from '../endpoint/conversation.ts';
import type { RequestHandler } from '../endpoint/server.ts';
import { AnthropicThreads } from '../endpoint/wires/anthropic-threads.ts';
import type { DriverProcess } from './driver-process.ts';
import { type Outcome, returnedValue, type StackFrame, stoppedOutcome } from './outcome.ts';
import { APPROVAL_PATH } from './protocol.ts';

/** A program may ask twice about a call, but one that asks without end must reach the end of its input. */
const MAX_APPROVALS_PER_CALL = 2;

/** One call of a function that a case spies on. */
export interface SpiedCall {
  /**
   * `symbol` is the export's name. `name` is the same, or the function's key if the export is an object of functions.
   */
  symbol: string;
  name: string;
  /** Its named arguments: in TypeScript the first argument, and in Python all of them by their parameters' names. */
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
  /** How long the answer took. */
  seconds: number;
}

export interface Conversation {
  exchanges: RecordedExchange[];
  calls: SpiedCall[];
}

/** Is notified of each request, reply and tool call as it happens, for live display. */
export interface RunObserver {
  sent(request: ChatRequest): void;
  answered(exchange: Exchange): void;
  ran(call: SpiedCall): void;
}

export interface RecorderOptions {
  model: Model;
  /** The models that the mock server lists as installed. */
  models: string[];
  /**
   * The question that was passed to the learner's function. Once a request asks it and offers tools, every later
   * request counts as part of the same conversation.
   */
  question?: string;
  maxRequests?: number;
  observer?: RunObserver;
}

/**
 * Records the requests that a program sends during one command, groups them into conversations, and enforces the
 * request limits.
 */
export class Recorder implements RequestHandler {
  current: Conversation = { exchanges: [], calls: [] };
  readonly conversations: [Conversation, ...Conversation[]] = [this.current];
  readonly nonChatRequests: string[] = [];
  readonly threads = new AnthropicThreads();
  readonly models: string[];
  /** The stack that the driver reported for the most recent request. */
  senderFrames: StackFrame[] = [];
  fault: unknown;
  readonly #callsWhilePaused = new Map<Conversation, SpiedCall[]>();
  #approvals: { exchange?: Exchange; count: number } = { count: 0 };
  #requests = 0;
  #bytes = 0;
  readonly #driver: DriverProcess;
  readonly #recording: RecorderOptions;

  constructor(driver: DriverProcess, recording: RecorderOptions) {
    this.#driver = driver;
    this.#recording = recording;
    this.models = recording.models;
  }

  received(bytes: number): void {
    this.#bytes += bytes;
    if (++this.#requests > LIMITS.requestsPerRun) {
      this.#driver.halt(
        stoppedOutcome('request-limit', `it made more than ${LIMITS.requestsPerRun} requests in one run`),
      );
    } else if (bytes > LIMITS.requestBytes) {
      this.#driver.halt(
        stoppedOutcome('request-too-large', `it sent a request of more than ${LIMITS.requestBytes / MB} MB`),
      );
    } else if (this.#bytes > LIMITS.requestBytesPerRun) {
      this.#driver.halt(
        stoppedOutcome('request-too-large', `it sent more than ${LIMITS.requestBytesPerRun / MB} MB in one run`),
      );
    }
  }

  chat: RequestHandler['chat'] = async (prompt, envelope) => {
    const { request, signal } = prompt;
    const { model, question, observer, maxRequests = LIMITS.requestsPerConversation } = this.#recording;
    if (!asksWithTools(this.current, question)) this.#selectConversation(request);
    const position = this.conversations.indexOf(this.current);
    const earlier = [...this.current.exchanges];
    if (earlier.length >= maxRequests) {
      const detail = `it made more than ${maxRequests} requests in one conversation`;
      this.#driver.halt(stoppedOutcome('request-limit', detail, { where: this.senderFrames[0] }));
      return { kind: 'refused', status: 429, message: 'too many requests' };
    }
    const unanswered = { kind: 'unavailable', message: 'the program stopped waiting' } as const;
    const exchange: RecordedExchange = {
      request,
      answer: unanswered,
      ...envelope,
      frames: this.senderFrames,
      seconds: 0,
    };
    this.current.exchanges.push(exchange);
    observer?.sent(request);

    const { stopwatch } = this.#driver;
    const refusal = request.faults.find((fault) => fault.refused);
    const start = performance.now();
    stopwatch.pendingModelRequests++;
    try {
      const answer = refusal
        ? { kind: 'refused' as const, status: refusal.status ?? 400, message: refusal.message }
        : await model({ ...prompt, earlier, conversation: position });
      if (!signal.aborted) exchange.answer = answer;
      exchange.seconds = Math.round(performance.now() - start) / 1000;
      observer?.answered(exchange);
      return answer;
    } finally {
      stopwatch.pendingModelRequests--;
    }
  };

  called(call: SpiedCall): void {
    this.current.calls.push(call);
    for (const calls of this.#callsWhilePaused.values()) calls.push(call);
  }

  /**
   * Sets `current` to the conversation that a request belongs to. A program may run several, in turn or concurrently.
   */
  #selectConversation(request: ChatRequest): void {
    const resumed = continuesConversation(request, this.current)
      ? undefined
      : this.conversations.findLast((each) => continuesConversation(request, each));
    if (!resumed && !startsNewConversation(request, this.senderFrames, this.current)) return;
    this.#callsWhilePaused.set(this.current, []);
    this.current = resumed ?? { exchanges: [], calls: [] };
    if (!resumed) this.conversations.push(this.current);
    // We cannot tell which conversation a tool ran for, so a resumed one gets every call made while it was paused.
    const after = this.current.exchanges.length;
    this.current.calls.push(...(this.#callsWhilePaused.get(this.current) ?? []).map((call) => ({ ...call, after })));
    this.#callsWhilePaused.delete(this.current);
  }

  /** Approves a call that awaits its result, as the person at the keyboard would if the program asked "Run this? y/n". */
  answerDriver(path: string): string | undefined {
    if (path !== APPROVAL_PATH) return undefined;
    const last = this.current.exchanges.at(-1);
    const given = last === this.#approvals.exchange ? this.#approvals.count : 0;
    this.#approvals = { exchange: last, count: given + 1 };
    return given < MAX_APPROVALS_PER_CALL * (replyOf(last)?.calls.length ?? 0) ? 'y' : '';
  }

  stray(request: string): void {
    if (this.nonChatRequests.length < LIMITS.requestsPerConversation) this.nonChatRequests.push(request.slice(0, 200));
  }

  failed = (error: unknown): void => {
    this.fault = error;
    void this.#driver.close();
  };
}

/**
 * A conversation's first exchange that has messages. A request without messages only tells Ollama to load the model.
 */
export const firstExchangeOf = ({ exchanges }: Conversation): RecordedExchange | undefined =>
  exchanges.find(({ request }) => request.messages.length > 0) ?? exchanges[0];

export const containsQuestion = (request: ChatRequest | undefined, question: string): boolean =>
  (request?.messages ?? []).some(({ text }) => text.toLowerCase().includes(question.toLowerCase()));

function asksWithTools(conversation: Conversation, question: string | undefined): boolean {
  const request = firstExchangeOf(conversation)?.request;
  return question !== undefined && containsQuestion(request, question) && request?.tools.length !== 0;
}

/** True if the request extends the conversation's last request, whose reply asked for a tool. */
function continuesConversation({ messages }: ChatRequest, { exchanges }: Conversation): boolean {
  const last = exchanges.at(-1);
  const before = last?.request.messages ?? [];
  const isLonger =
    messages.length > before.length &&
    before.every(({ role, text }, index) => messages[index]?.role === role && messages[index].text === text);
  return isLonger && Boolean(replyOf(last)?.calls.length);
}

/**
 * Guesses whether a request begins a new conversation. Programs do not mark this, so the messages are the only clue.
 */
function startsNewConversation(
  request: ChatRequest,
  frames: StackFrame[],
  { exchanges, calls }: Conversation,
): boolean {
  const last = exchanges.at(-1);
  if (!last || request.messages.at(-1)?.role !== 'user') return false;
  if (request.messages.at(-2)?.role === 'tool') return false;
  if (!replyOf(last)?.calls.length) return last.answer.kind === 'reply' || isBareQuestion(request);
  // The last reply asked for a tool, so only a request with one message and with tools can be a new conversation.
  if (!isBareQuestion(request) || request.tools.length === 0) return false;
  const ran = calls.filter((call) => call.after === exchanges.length);
  if (hasSameMessages(request, last.request)) return ran.length === 0 && !isDeepStrictEqual(frames, last.frames);
  return !ran.some((call) => containsResultOf(request.messages.at(-1)?.text ?? '', call));
}

/**
 * True if `text` contains a value that the call returned and was not passed, as when a result is pasted into a prompt.
 */
function containsResultOf(text: string, { args, outcome }: SpiedCall): boolean {
  const given = leafValues(args);
  return leafValues(returnedValue(outcome)).some((value) => !given.includes(value) && text.includes(toText(value)));
}

const isBareQuestion = ({ messages }: ChatRequest): boolean =>
  messages.filter(({ role }) => role !== 'system').length === 1;

import { isDeepStrictEqual } from 'node:util';
import { type Json, leavesOf, toText } from '../base/json.ts';
import { LIMITS, MB } from '../base/limits.ts';
import {
  type ChatRequest,
  type Envelope,
  type Exchange,
  type Model,
  repeats,
  replyOf,
} from '../endpoint/conversation.ts';
import type { Listener } from '../endpoint/server.ts';
import { Threads } from '../endpoint/wires/anthropic-threads.ts';
import type { DriverProcess } from './driver-process.ts';
import { type Frame, type Outcome, returnedValue, stopped } from './outcome.ts';

/** One call of a function that a case spies on. */
export interface SpiedCall {
  /** The export that is spied on, and the key of the function if that export is a table. */
  symbol: string;
  name: string;
  /** Its named arguments: in TypeScript the first argument, and in Python all of them by their parameters' names. */
  args: Json;
  /** The symbols of the spied calls that had begun and not yet ended. */
  within: string[];
  frames: Frame[];
  /** How many requests the conversation had made by then. */
  after: number;
  outcome?: Outcome;
}

export interface RecordedExchange extends Exchange, Envelope {
  /** Where the program sent it from. */
  frames: Frame[];
  /** How long the answer took. */
  seconds: number;
}

export interface Conversation {
  exchanges: RecordedExchange[];
  calls: SpiedCall[];
}

/** Told of each thing as it happens. */
export interface Observer {
  sent(request: ChatRequest): void;
  answered(exchange: Exchange): void;
  ran(call: SpiedCall): void;
}

export interface Recording {
  model: Model;
  /** The models that the endpoint says it has. */
  models: string[];
  /** The question that a function was given. Once it has asked that with tools, all that follows is one conversation. */
  question?: string;
  mostRequests?: number;
  observer?: Observer;
}

/** Writes down what a program sends during one command, and holds it to the limits on requests. */
export class Recorder implements Listener {
  current: Conversation = { exchanges: [], calls: [] };
  readonly conversations: [Conversation, ...Conversation[]] = [this.current];
  readonly strays: string[] = [];
  readonly threads = new Threads();
  readonly models: string[];
  /** Where the program last said that it was sending from. */
  sender: Frame[] = [];
  fault: unknown;
  readonly #callsSinceLeft = new Map<Conversation, SpiedCall[]>();
  #requests = 0;
  #bytes = 0;
  readonly #driver: DriverProcess;
  readonly #recording: Recording;

  constructor(driver: DriverProcess, recording: Recording) {
    this.#driver = driver;
    this.#recording = recording;
    this.models = recording.models;
  }

  received(bytes: number): void {
    this.#bytes += bytes;
    if (++this.#requests > LIMITS.requestsPerRun) {
      this.#driver.halt(stopped('request-limit', `it made more than ${LIMITS.requestsPerRun} requests in one run`));
    } else if (bytes > LIMITS.requestBytes) {
      this.#driver.halt(stopped('request-too-large', `it sent a request of more than ${LIMITS.requestBytes / MB} MB`));
    } else if (this.#bytes > LIMITS.requestBytesPerRun) {
      this.#driver.halt(
        stopped('request-too-large', `it sent more than ${LIMITS.requestBytesPerRun / MB} MB in one run`),
      );
    }
  }

  chat: Listener['chat'] = async (prompt, envelope) => {
    const { request, signal } = prompt;
    const { model, question, observer, mostRequests = LIMITS.requestsPerConversation } = this.#recording;
    if (!asksWithTools(this.current, question)) this.#turnTo(request);
    const position = this.conversations.indexOf(this.current);
    const earlier = [...this.current.exchanges];
    if (earlier.length >= mostRequests) {
      const detail = `it made more than ${mostRequests} requests in one conversation`;
      this.#driver.halt(stopped('request-limit', detail, { where: this.sender[0] }));
      return { kind: 'refused', status: 429, message: 'too many requests' };
    }
    const unanswered = { kind: 'unavailable', message: 'the program stopped waiting' } as const;
    const exchange: RecordedExchange = { request, answer: unanswered, ...envelope, frames: this.sender, seconds: 0 };
    this.current.exchanges.push(exchange);
    observer?.sent(request);

    const { stopwatch } = this.#driver;
    const refusal = request.faults.find((fault) => fault.refused);
    const start = performance.now();
    stopwatch.modelWaits++;
    try {
      const answer = refusal
        ? { kind: 'refused' as const, status: refusal.status ?? 400, message: refusal.message }
        : await model({ ...prompt, earlier, conversation: position });
      if (!signal.aborted) exchange.answer = answer;
      exchange.seconds = Math.round(performance.now() - start) / 1000;
      observer?.answered(exchange);
      return answer;
    } finally {
      stopwatch.modelWaits--;
    }
  };

  called(call: SpiedCall): void {
    this.current.calls.push(call);
    for (const calls of this.#callsSinceLeft.values()) calls.push(call);
  }

  /** Finds the conversation that a request belongs to. A program may hold several, one after another or all at once. */
  #turnTo(request: ChatRequest): void {
    const resumed = continues(request, this.current)
      ? undefined
      : this.conversations.findLast((each) => continues(request, each));
    if (!resumed && !startsAfresh(request, this.sender, this.current)) return;
    this.#callsSinceLeft.set(this.current, []);
    this.current = resumed ?? { exchanges: [], calls: [] };
    if (!resumed) this.conversations.push(this.current);
    // Nothing says which conversation a tool ran for, so one that is resumed has all that ran while it waited.
    const after = this.current.exchanges.length;
    this.current.calls.push(...(this.#callsSinceLeft.get(this.current) ?? []).map((call) => ({ ...call, after })));
    this.#callsSinceLeft.delete(this.current);
  }

  stray(request: string): void {
    if (this.strays.length < LIMITS.requestsPerConversation) this.strays.push(request.slice(0, 200));
  }

  failed = (error: unknown): void => {
    this.fault = error;
    void this.#driver.close();
  };
}

/** The request that opens a conversation. Loading the model is a request without messages, and opens nothing. */
export const openingOf = ({ exchanges }: Conversation): RecordedExchange | undefined =>
  exchanges.find(({ request }) => request.messages.length > 0) ?? exchanges[0];

export const holdsQuestion = (request: ChatRequest | undefined, question: string): boolean =>
  (request?.messages ?? []).some(({ text }) => text.toLowerCase().includes(question.toLowerCase()));

function asksWithTools(conversation: Conversation, question: string | undefined): boolean {
  const request = openingOf(conversation)?.request;
  return question !== undefined && holdsQuestion(request, question) && request?.tools.length !== 0;
}

/** The request is the conversation's last one and more, and the model is waiting for a result there. */
function continues({ messages }: ChatRequest, { exchanges }: Conversation): boolean {
  const last = exchanges.at(-1);
  const before = last?.request.messages ?? [];
  const isLonger =
    messages.length > before.length &&
    before.every(({ role, text }, index) => messages[index]?.role === role && messages[index].text === text);
  return isLonger && Boolean(replyOf(last)?.calls.length);
}

/** Nothing but a program's requests says where one of its conversations ends. */
function startsAfresh(request: ChatRequest, frames: Frame[], { exchanges, calls }: Conversation): boolean {
  const last = exchanges.at(-1);
  if (!last || request.messages.at(-1)?.role !== 'user') return false;
  if (request.messages.at(-2)?.role === 'tool') return false;
  if (!replyOf(last)?.calls.length) return last.answer.kind === 'reply' || isBareQuestion(request);
  // The model is waiting for a result, and only a bare question walks away from that.
  if (!isBareQuestion(request) || request.tools.length === 0) return false;
  const ran = calls.filter((call) => call.after === exchanges.length);
  if (repeats(request, last.request)) return ran.length === 0 && !isDeepStrictEqual(frames, last.frames);
  return !ran.some((call) => isToldIn(request.messages.at(-1)?.text ?? '', call));
}

/** Whether `text` holds any value that a call returned and was not given, as a result pasted into a question does. */
function isToldIn(text: string, { args, outcome }: SpiedCall): boolean {
  const given = leavesOf(args);
  return leavesOf(returnedValue(outcome)).some((value) => !given.includes(value) && text.includes(toText(value)));
}

const isBareQuestion = ({ messages }: ChatRequest): boolean =>
  messages.filter(({ role }) => role !== 'system').length === 1;

import type { Json } from '../base/json.ts';
import { LIMITS, MB } from '../base/limits.ts';
import { type ChatRequest, type Exchange, type Model, replyOf } from '../endpoint/conversation.ts';
import type { Listener } from '../endpoint/server.ts';
import type { DriverProcess } from './driver-process.ts';
import type { Program } from './language.ts';
import { type Outcome, stopped } from './outcome.ts';

/** One call of an entry of the registry. */
export interface ToolRun {
  name: string;
  args: Json;
  viaDispatcher: boolean;
  /** How many requests the conversation had made by then. */
  after: number;
  outcome?: Outcome;
}

export interface Conversation {
  exchanges: Exchange[];
  toolRuns: ToolRun[];
}

/** Told of each thing as it happens. */
export interface Follower {
  sent(request: ChatRequest): void;
  answered(exchange: Exchange): void;
  ran(run: ToolRun): void;
}

/** Writes down what a program sends during one command, and holds it to the limits on requests. */
export class Recorder implements Listener {
  current: Conversation = { exchanges: [], toolRuns: [] };
  readonly conversations: [Conversation, ...Conversation[]] = [this.current];
  readonly strays: string[] = [];
  fault: unknown;
  follower: Follower | undefined;
  #requests = 0;
  #bytes = 0;
  readonly #driver: DriverProcess;
  readonly #model: Model;
  readonly #form: Program['form'];

  constructor(driver: DriverProcess, model: Model, form: Program['form']) {
    this.#driver = driver;
    this.#model = model;
    this.#form = form;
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

  chat: Listener['chat'] = async (prompt) => {
    const { request, signal } = prompt;
    if (this.#form === 'script' && startsAfresh(request, this.current)) {
      this.current = { exchanges: [], toolRuns: [] };
      this.conversations.push(this.current);
    }
    const earlier = [...this.current.exchanges];
    const most = LIMITS.requestsPerConversation;
    if (earlier.length >= most) {
      this.#driver.halt(stopped('request-limit', `it made more than ${most} requests in one conversation`));
      return { kind: 'refused', status: 429, message: 'too many requests' };
    }
    const exchange: Exchange = { request, answer: { kind: 'unavailable', message: 'the program stopped waiting' } };
    this.current.exchanges.push(exchange);
    this.follower?.sent(request);

    const { countdown } = this.#driver;
    const refusal = request.faults.find((fault) => fault.refused);
    countdown?.pause();
    try {
      const answer = refusal
        ? { kind: 'refused' as const, status: 400, message: refusal.message }
        : await this.#model({ ...prompt, earlier });
      if (!signal.aborted) exchange.answer = answer;
      this.follower?.answered(exchange);
      return answer;
    } finally {
      countdown?.resume();
    }
  };

  stray(request: string): void {
    if (this.strays.length < LIMITS.requestsPerConversation) this.strays.push(request.slice(0, 200));
  }

  failed = (error: unknown): void => {
    this.fault = error;
    void this.#driver.close();
  };
}

/** A script may hold several conversations, and nothing but its requests says where one ends. */
function startsAfresh(request: ChatRequest, { exchanges, toolRuns }: Conversation): boolean {
  const last = exchanges.at(-1);
  if (!last || request.messages.at(-1)?.role !== 'user') return false;
  if (request.messages.at(-2)?.role === 'tool') return false;
  if (!replyOf(last)?.calls.length) return last.answer.kind === 'reply' || isBareQuestion(request);
  // The model is waiting for a result. Only a bare question, with no tool run since, walks away from that.
  const hasRun = toolRuns.some((run) => run.after === exchanges.length);
  return !hasRun && isBareQuestion(request) && request.tools.length > 0;
}

const isBareQuestion = ({ messages }: ChatRequest): boolean =>
  messages.filter(({ role }) => role !== 'system').length === 1;

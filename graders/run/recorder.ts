import { LIMITS } from '../base/limits.ts';
import { findAddress } from '../model/addresses.ts';
import {
  type ChatRequest,
  type Exchange,
  isScriptedFault,
  type Model,
  type ModelResponse,
  type RequestMetadata,
} from '../model/conversation.ts';
import type { EmbeddingRequest } from '../model/embeddings.ts';
import type { RequestHandler } from '../model/server.ts';
import type { ServiceReply, ServiceRequest, Services } from '../model/services.ts';
import { AnthropicThreads } from '../model/wires/anthropic-threads.ts';
import { WIRE_FORMATS } from '../model/wires/index.ts';
import { APPROVAL_PATH, Approvals } from './approvals.ts';
import { ConversationTracker } from './conversation-tracker.ts';
import { opensWithQuestionAndTools, type RecordedExchange, type SpiedCall } from './conversations.ts';
import type { DriverProcess } from './driver-process.ts';
import { type StackFrame, stoppedOutcome } from './outcome.ts';
import { RequestLimits } from './request-limits.ts';

/** Is notified of each request, reply and tool call as it happens, for live display. */
export interface RunObserver {
  sent(request: ChatRequest): void;
  answered(exchange: Exchange): void;
  ran(call: SpiedCall): void;
}

/** Options for a test case that is judged on all of a run's requests, which are then recorded as one conversation. */
export interface WholeRunOptions {
  /** `servers` lists the test case's server addresses, and `down` lists those that refuse every connection. */
  servers: string[];
  down: string[];
  /**
   * How much waiting after a scripted server failure is not counted against the time limit. It is 0 if the test case
   * scripts no failure.
   */
  maxWaitSeconds: number;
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
  services?: Services;
  /** The first `count` requests are answered by this model, and not recorded. */
  unrecorded?: { count: number; model: Model };
  maxRequests?: number;
  wholeRun?: WholeRunOptions;
  observer?: RunObserver;
}

/** Records the requests that a program sends to the mock server, and has the test case answer them. */
export class Recorder implements RequestHandler {
  readonly tracker = new ConversationTracker();
  readonly nonChatRequests: string[] = [];
  readonly embeddings: EmbeddingRequest[] = [];
  readonly requests: ServiceRequest[] = [];
  readonly threads = new AnthropicThreads();
  readonly models: string[];
  /** The learner's stack frames at the moment that the most recent request was sent. */
  senderFrames: StackFrame[] = [];
  /** An error that the mock server itself threw, which is not the learner's doing. */
  fault: unknown;
  readonly #approvals = new Approvals();
  readonly #limits = new RequestLimits();
  readonly #began = performance.now();
  #chatRequests = 0;
  readonly #driver: DriverProcess;
  readonly #options: RecorderOptions;

  constructor(driver: DriverProcess, options: RecorderOptions) {
    this.#driver = driver;
    this.#options = options;
    this.models = options.models;
  }

  /** Whether a prompt to Ollama's `/api/generate` is answered as a chat request. */
  get scriptsGenerate(): boolean {
    return this.#options.wholeRun !== undefined;
  }

  get #secondsSoFar(): number {
    return Math.round(performance.now() - this.#began) / 1000;
  }

  received(bytes: number): void {
    // What a child reported before it sent this request comes first.
    this.#driver.takeChildEvents();
    const exceeded = this.#limits.add(bytes, this.embeddings.length);
    if (exceeded) this.#driver.halt(exceeded);
  }

  callService(request: ServiceRequest): ServiceReply | undefined {
    const { services = {} } = this.#options;
    const service = services[findAddress(Object.keys(services), request.host) ?? ''];
    if (!service) return undefined;
    const earlier = this.requests.filter(({ host }) => host === request.host);
    this.requests.push(request);
    return service(request, earlier);
  }

  chat: RequestHandler['chat'] = async (prompt, metadata) => {
    const { request, signal } = prompt;
    const { model, question, wholeRun, unrecorded } = this.#options;
    if (unrecorded && ++this.#chatRequests <= unrecorded.count)
      return unrecorded.model({ ...prompt, earlier: [], conversation: 0 });
    if (!wholeRun && !opensWithQuestionAndTools(this.tracker.current, question))
      this.tracker.selectFor(request, this.senderFrames);
    const conversation = this.tracker.conversations.indexOf(this.tracker.current);
    const earlier = [...this.tracker.current.exchanges];
    const exchange = this.#beginExchange(request, metadata);
    if (!exchange) return { kind: 'refused', status: 429, message: 'too many requests' };

    const { stopwatch } = this.#driver;
    const refusal = request.faults.find((fault) => fault.refused);
    stopwatch.pendingModelRequests++;
    try {
      const answer = refusal
        ? { kind: 'refused' as const, status: refusal.status ?? 400, message: refusal.message }
        : await model({ ...prompt, earlier, conversation, server: exchange.server });
      this.#endExchange(exchange, signal.aborted ? exchange.answer : answer);
      signal.addEventListener('abort', () => this.#recordDuration(exchange));
      return answer;
    } finally {
      stopwatch.pendingModelRequests--;
    }
  };

  /** Records a connection that the driver refused because its server is down. No request was sent, so it is empty. */
  refused(host: string): void {
    const request = { ...WIRE_FORMATS.openai.readRequest({}, {}), faults: [] };
    const exchange = this.#beginExchange(request, { host, ignoredOptions: [], isFromRunner: false });
    if (exchange)
      this.#endExchange(exchange, { kind: 'fault', fault: 'down', message: `${host} refused the connection` });
  }

  embedded(request: EmbeddingRequest): void {
    this.embeddings.push(request);
  }

  /** Records how long the program has waited for each request that the mock server deliberately never answers. */
  finish(): void {
    for (const exchange of this.tracker.current.exchanges.filter(isStillWaiting)) this.#recordDuration(exchange);
  }

  /** Records a new request. If the conversation has made too many, this ends the run and returns undefined. */
  #beginExchange(request: ChatRequest, metadata: RequestMetadata): RecordedExchange | undefined {
    const { observer, wholeRun, maxRequests = LIMITS.requestsPerConversation } = this.#options;
    if (this.tracker.current.exchanges.length >= maxRequests) {
      const detail = `it made more than ${maxRequests} requests in one conversation`;
      this.#driver.halt(stoppedOutcome('request-limit', detail, { where: this.senderFrames[0] }));
      return undefined;
    }
    const exchange: RecordedExchange = {
      request,
      answer: { kind: 'unavailable', message: 'the program stopped waiting' },
      ...metadata,
      server: findAddress(wholeRun?.servers ?? [], metadata.host),
      frames: this.senderFrames,
      time: this.#secondsSoFar,
      seconds: 0,
    };
    this.tracker.current.exchanges.push(exchange);
    observer?.sent(request);
    return exchange;
  }

  #endExchange(exchange: RecordedExchange, answer: ModelResponse): void {
    exchange.answer = answer;
    if (!isStillWaiting(exchange)) this.#recordDuration(exchange);
    if (isScriptedFault(exchange)) this.#driver.stopwatch.freeWaitSeconds = this.#options.wholeRun?.maxWaitSeconds ?? 0;
    this.#options.observer?.answered(exchange);
  }

  #recordDuration(exchange: RecordedExchange): void {
    exchange.seconds = Number((this.#secondsSoFar - exchange.time).toFixed(3));
  }

  /** The grader's code in the learner's process asks here what to type at a prompt such as "Run this tool? y/n". */
  answerDriver(path: string): string | undefined {
    return path === APPROVAL_PATH ? this.#approvals.answer(this.tracker.current.exchanges.at(-1)) : undefined;
  }

  /** Records a request to an unknown route, or to one that cannot use tools. */
  stray(request: string): void {
    if (this.nonChatRequests.length < LIMITS.requestsPerConversation) this.nonChatRequests.push(request.slice(0, 200));
  }

  failed = (error: unknown): void => {
    this.fault = error;
    void this.#driver.close();
  };
}

const isStillWaiting = ({ answer, seconds }: RecordedExchange): boolean =>
  answer.kind === 'fault' && answer.fault === 'timeout' && seconds === 0;

import type { Json, JsonObject } from '../base/json.ts';
import { clip, show, withInvisibleShown } from '../base/show.ts';

/** `/v1/chat/completions`, `/v1/responses`, `/api/chat` and `/v1/messages`. */
export type WireName = 'openai' | 'responses' | 'ollama' | 'anthropic';

export interface ToolCall {
  id: string;
  name: string;
  args: Json;
  /** Sent in place of `args` on the wire whose arguments are a string, so that they need not be JSON. */
  rawArguments?: string;
}

/** One turn. Anthropic's `tool_result` blocks are turns of role `tool`, as on the other wires. */
export interface Message {
  role: string;
  text: string;
  calls: ToolCall[];
  callId?: string;
  /** The message as the program wrote it, with long strings cut short. */
  sent?: Json;
}

/** A tool that a request advertises, out of its wire's envelope. */
export interface Tool {
  name: string;
  description: string;
  parameters: Json;
}

export type FaultKind =
  | 'malformed'
  | 'messages-missing'
  | 'content-type'
  | 'echoed-arguments'
  | 'tool-shape'
  | 'max-tokens-missing'
  | 'sampling'
  | 'result-misplaced'
  | 'key'
  | 'model'
  | 'version'
  | 'pairing';

/** Something wrong with a request's envelope. Real servers refuse some faults, and carry on past others. */
export interface Fault {
  kind: FaultKind;
  message: string;
  refused: boolean;
  /** The status of the refusal, if it is not 400. */
  status?: number;
  /** The part of the request that is at fault, as the program wrote it. */
  sent?: Json;
}

export interface ChatRequest {
  wire: WireName;
  model: string;
  stream: boolean;
  messages: Message[];
  /** The tools that the model would be shown. */
  tools: Tool[];
  /** The JSON Schema that the answer must follow. It is empty if any JSON will do, and absent for plain text. */
  answerFormat?: JsonObject;
  faults: Fault[];
}

/** How a request travelled, whatever its wire. */
export interface Envelope {
  /** The host and port that the program dialled. */
  host: string;
  /** The keys of the request's body. */
  keys: string[];
  /** An SDK's tool runner sent it, and not the program's own loop. */
  isFromRunner: boolean;
}

export interface Reply {
  kind: 'reply';
  text: string;
  calls: ToolCall[];
  inputTokens: number;
  outputTokens: number;
  /** The size of a live model's context window, if the prompt was cut to fit it. */
  cappedBy?: number;
}

export type Answer =
  | Reply
  | { kind: 'refused'; status: number; message: string }
  /** A live server failed, which is not the learner's fault. */
  | { kind: 'unavailable'; message: string };

export interface Exchange {
  request: ChatRequest;
  answer: Answer;
}

export interface Prompt {
  request: ChatRequest;
  /** The request as it was sent, for forwarding. */
  body: JsonObject;
  /** Which of the run's conversations it belongs to, counting from 0. */
  conversation: number;
  /** That conversation's exchanges before this one. */
  earlier: Exchange[];
  /** Aborts when the program stops waiting. */
  signal: AbortSignal;
  /** Keeps a live model's reply shorter than usual. */
  maxTokens?: number;
}

/** Whatever answers in the model's place: a script, at once, or a real server, in its own time. */
export type Model = (prompt: Prompt) => Answer | Promise<Answer>;

export const replyOf = (exchange: Exchange | undefined): Reply | undefined =>
  exchange?.answer.kind === 'reply' ? exchange.answer : undefined;

export const repliesOf = ({ exchanges }: { exchanges: Exchange[] }): Reply[] =>
  exchanges.flatMap((exchange) => replyOf(exchange) ?? []);

export const showCall = ({ name, args, rawArguments }: Omit<ToolCall, 'id'>): string =>
  `${withInvisibleShown(clip(name, 100))}(${rawArguments ?? show(args)})`;

export const advertises = (request: ChatRequest, name: string): boolean =>
  request.tools.some((tool) => tool.name === name);

export const repeats = (request: ChatRequest, earlier: ChatRequest): boolean =>
  request.messages.length === earlier.messages.length &&
  JSON.stringify(request.messages) === JSON.stringify(earlier.messages);

/** The text of the last message from the user. */
export const lastUserText = (request: Pick<ChatRequest, 'messages'> | undefined): string | undefined =>
  request?.messages.findLast(({ role }) => role === 'user')?.text;

/** Whether a call's arguments travel as a string of JSON, and not as an object. */
export const sendsArgumentsAsText = (request: ChatRequest | undefined): boolean =>
  request?.wire === 'openai' || request?.wire === 'responses';

import type { Json, JsonObject } from '../base/json.ts';

/** `/v1/chat/completions`, `/api/chat` and `/v1/messages`. */
export type WireName = 'openai' | 'ollama' | 'anthropic';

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
  | 'pairing';

/** Something wrong with a request's envelope. Real servers refuse some faults, and carry on past others. */
export interface Fault {
  kind: FaultKind;
  message: string;
  refused: boolean;
}

export interface ChatRequest {
  wire: WireName;
  model: string;
  stream: boolean;
  messages: Message[];
  /** The tools that the model would be shown, each with its definition as JSON. */
  tools: { name: string; definition: string }[];
  faults: Fault[];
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
  /** The conversation's exchanges before this one. */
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

export const advertises = (request: ChatRequest, name: string): boolean =>
  request.tools.some((tool) => tool.name === name);

export const repeats = (request: ChatRequest, earlier: ChatRequest): boolean =>
  request.messages.length === earlier.messages.length &&
  JSON.stringify(request.messages) === JSON.stringify(earlier.messages);

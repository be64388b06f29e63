// The requests and replies of a chat with a model, in one shape for every provider's HTTP format.
import type { Json, JsonObject } from '../base/json.ts';
import { clip, show, withInvisibleShown } from '../base/show.ts';

/** The HTTP formats ("wires") of `/v1/chat/completions`, `/v1/responses`, `/api/chat` and `/v1/messages`, in order. */
export type WireFormatName = 'openai' | 'responses' | 'ollama' | 'anthropic';

export interface ToolCall {
  id: string;
  name: string;
  args: Json;
  /** In formats that send arguments as a string, this is sent instead of `args`. It lets a script send invalid JSON. */
  rawArguments?: string;
}

/**
 * One chat message. Each of Anthropic's `tool_result` blocks becomes a message with the role `tool`, as in other
 * formats.
 */
export interface Message {
  role: string;
  text: string;
  calls: ToolCall[];
  callId?: string;
  /** The message as the program wrote it, with long strings cut short. */
  sent?: Json;
}

/** A tool definition from a request, in the same shape for every HTTP format. */
export interface Tool {
  name: string;
  description: string;
  parameters: Json;
}

export type RequestProblemKind =
  | 'malformed'
  | 'messages-missing'
  | 'content-type'
  | 'echoed-arguments'
  | 'tool-shape'
  | 'max-tokens-missing'
  | 'sampling'
  | 'thinking'
  | 'thinking-dropped'
  | 'block-shape'
  | 'result-misplaced'
  | 'key'
  | 'model'
  | 'version'
  | 'pairing';

/**
 * A problem with the structure or headers of a request. Real servers reject some of these (`refused`), and ignore
 * others.
 */
export interface RequestProblem {
  kind: RequestProblemKind;
  message: string;
  refused: boolean;
  /** The HTTP status of the rejection, if it is not 400. */
  status?: number;
  /** The part of the request that is at fault, as the program wrote it. */
  sent?: Json;
}

export interface ChatRequest {
  wire: WireFormatName;
  /** The JSON as the program sent it. */
  body: JsonObject;
  model: string;
  stream: boolean;
  messages: Message[];
  /** The tools that the model would be shown. */
  tools: Tool[];
  /** The JSON Schema that the answer must follow. It is empty if any JSON will do, and absent for plain text. */
  answerFormat?: JsonObject;
  /**
   * The request's `tool_choice`, set only if the server being imitated obeys that option. `required` forces a tool call
   * in every reply, and `none` forbids any.
   */
  toolChoice?: 'required' | 'none';
  /** The most calls that one reply may hold, if the request limits that and the server obeys. */
  maxCalls?: number;
  faults: RequestProblem[];
}

/** Details of the HTTP request that are the same in every format. */
export interface RequestMetadata {
  /** The host and port that the program connected to. */
  host: string;
  /** The names of the request's options that Ollama ignores and other servers obey, such as `tool_choice`. */
  ignoredOptions: string[];
  /** Whether an SDK's automatic tool runner sent the request, rather than a loop that the learner wrote. */
  isFromRunner: boolean;
}

export interface Reply {
  kind: 'reply';
  text: string;
  /** Whether a format that has content blocks gives each paragraph of the text its own. */
  splitsText?: boolean;
  thinking?: string;
  calls: ToolCall[];
  inputTokens: number;
  outputTokens: number;
  /** The size of a live model's context window, if the prompt was cut to fit it. */
  cappedBy?: number;
}

export type ModelResponse =
  | Reply
  /** The request was at fault. */
  | { kind: 'refused'; status: number; message: string }
  /** An HTTP error that the case scripted. */
  | { kind: 'error'; status: number; retryAfterSeconds?: number; message: string }
  /** A failure that the test case scripted and that is not an HTTP error, such as a dropped connection. */
  | { kind: 'fault'; fault: 'timeout' | 'disconnect' | 'garbled' | 'down'; message: string }
  /** A live server failed, which is not the learner's fault. */
  | { kind: 'unavailable'; message: string };

/** One request to the model, and its answer. */
export interface Exchange {
  request: ChatRequest;
  answer: ModelResponse;
}

/** A request as a `Model` receives it, with its context. */
export interface ModelRequest {
  request: ChatRequest;
  /** The JSON body to forward to a real model. It includes any earlier messages that the mock server stored for it. */
  body: JsonObject;
  /** The address that the request went to, as the test case writes it in `servers`. */
  server?: string;
  /** The index of the conversation that the request belongs to, since one run of a program may have several. */
  conversation: number;
  /** The earlier requests and answers of the same conversation. */
  earlier: Exchange[];
  /** Aborts when the program stops waiting. */
  signal: AbortSignal;
  /** A lower limit than usual on the length of a live model's reply. */
  maxTokens?: number;
}

/** Answers a chat request, either from a script or by forwarding it to a real model. */
export type Model = (prompt: ModelRequest) => ModelResponse | Promise<ModelResponse>;

export const replyOf = (exchange: Exchange | undefined): Reply | undefined =>
  exchange?.answer.kind === 'reply' ? exchange.answer : undefined;

export const isScriptedFault = ({ answer }: Exchange): boolean => answer.kind === 'error' || answer.kind === 'fault';

export const repliesOf = ({ exchanges }: { exchanges: Exchange[] }): Reply[] =>
  exchanges.flatMap((exchange) => replyOf(exchange) ?? []);

export const showCall = ({ name, args, rawArguments }: Omit<ToolCall, 'id'>): string =>
  `${withInvisibleShown(clip(name, 100))}(${rawArguments ?? show(args)})`;

/** Whether the request offers the model a tool with this name. */
export const advertisesTool = (request: ChatRequest, name: string): boolean =>
  request.tools.some((tool) => tool.name === name);

/** Whether two requests have exactly the same messages. */
export const hasSameMessages = (request: ChatRequest, earlier: ChatRequest): boolean =>
  request.messages.length === earlier.messages.length &&
  JSON.stringify(request.messages) === JSON.stringify(earlier.messages);

/** The text of the last message from the user. */
export const lastUserText = (request: Pick<ChatRequest, 'messages'> | undefined): string | undefined =>
  request?.messages.findLast(({ role }) => role === 'user')?.text;

/** Whether a call's arguments travel as a string of JSON, and not as an object. */
export const sendsArgumentsAsText = (request: ChatRequest | undefined): boolean =>
  request?.wire === 'openai' || request?.wire === 'responses';

export const asksForTool = (exchange: Exchange | undefined): boolean => Boolean(replyOf(exchange)?.calls.length);

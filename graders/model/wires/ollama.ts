import { asCount, asList, asObject, asText, isObject, type Json, type JsonObject, toText } from '../../base/json.ts';
import type { Message, Reply, RequestProblem, ToolCall } from '../conversation.ts';
import { advertisedTools, NOT_AN_OBJECT, requestFaults, typeFaults } from './go-types.ts';
import { thinkingFaults } from './ollama-options.ts';
import {
  attachSentJson,
  type HttpBody,
  jsonBody,
  requestRefusal,
  streamChunks,
  truncateJson,
  type WireFormat,
} from './wire.ts';

/** Reads and writes Ollama's native chat format, which streams lines of JSON unless it is told not to. */
export const ollamaWireFormat: WireFormat = {
  name: 'ollama',
  path: '/api/chat',

  readRequest(body) {
    const messages = asList(body.messages).map(asObject);
    // A request without messages is how a client asks Ollama to load the model.
    const empty: RequestProblem = { kind: 'messages-missing', message: 'the request has no messages', refused: false };
    return {
      wire: 'ollama',
      body,
      model: asText(body.model),
      stream: body.stream !== false,
      messages: asList(body.messages).map((message) => ({
        ...readMessage(asObject(message)),
        sent: truncateJson(message),
      })),
      tools: advertisedTools(body),
      answerFormat: nativeAnswerFormat(body),
      faults: [
        ...requestFaults(body),
        ...thinkingFaults(body, Boolean(body.think)),
        ...(messages.length === 0 ? [empty] : attachSentJson({ format: body.format }, formatFaults(body))),
        ...messages.flatMap((message) => attachSentJson(message, messageFaults(message))),
      ],
    };
  },

  readReply(body) {
    const { text, calls } = readMessage(asObject(body.message));
    const tokens = { inputTokens: asCount(body.prompt_eval_count), outputTokens: asCount(body.eval_count) };
    return { kind: 'reply', text, calls, ...tokens };
  },

  writeReply(reply, { model, stream, messages }) {
    const line = (message: JsonObject, rest: JsonObject = { done: false }): Json => ({
      model,
      created_at: new Date().toISOString(),
      message: { role: 'assistant', content: '', ...message },
      ...rest,
    });
    if (messages.length === 0) return jsonBody(line({}, { done: true, done_reason: 'load' }));
    const toolCallsField = reply.calls.length > 0 ? { tool_calls: reply.calls.map(serializeToolCall) } : undefined;
    const done = finalChunkFields(reply);
    const { text, thinking } = reply;
    if (!stream) return jsonBody(line({ content: text, thinking, ...toolCallsField }, done));
    return jsonLines([
      ...streamChunks(thinking ?? '').map((piece) => line({ thinking: piece })),
      ...streamChunks(text).map((content) => line({ content })),
      ...(toolCallsField ? [line(toolCallsField)] : []),
      line({}, done),
    ]);
  },

  writeError: (_status, message) => ({ error: message }),
};

const nativeAnswerFormat = ({ format }: JsonObject): JsonObject | undefined =>
  format === 'json' || isObject(format) ? asObject(format) : undefined;

/** Ollama looks at the format only once the model is running, so it reports a wrong one as an error of its own. */
function formatFaults(body: JsonObject): RequestProblem[] {
  if ((body.format ?? '') === '' || nativeAnswerFormat(body)) return [];
  const message = `invalid format: ${JSON.stringify(body.format)}; expected "json" or a valid JSON Schema object`;
  return [{ ...requestRefusal('malformed', message), status: 500 }];
}

export const finalChunkFields = ({
  inputTokens,
  outputTokens,
}: Pick<Reply, 'inputTokens' | 'outputTokens'>): JsonObject => ({
  done: true,
  done_reason: 'stop',
  // The durations mean nothing. They are there because a program may divide by them.
  total_duration: 3,
  load_duration: 1,
  prompt_eval_count: inputTokens,
  prompt_eval_duration: 1,
  eval_count: outputTokens,
  eval_duration: 1,
});

export const jsonLines = (lines: Json[]): HttpBody => ({
  contentType: 'application/x-ndjson',
  text: lines.map((value) => `${JSON.stringify(value)}\n`).join(''),
});

function readMessage({ role, content, tool_calls, tool_call_id }: JsonObject): Message {
  const calls = asList(tool_calls).map((call): ToolCall => {
    const { name, arguments: args } = asObject(asObject(call).function);
    return { id: asText(asObject(call).id), name: asText(name), args: args ?? {} };
  });
  return {
    role: asText(role).toLowerCase(),
    text: toText(content ?? ''),
    calls,
    callId: asText(tool_call_id) || undefined,
  };
}

function messageFaults({ content, tool_calls }: JsonObject): RequestProblem[] {
  const notObjects = asList(tool_calls).filter((call) => !isObject(asObject(asObject(call).function).arguments ?? {}));
  return [
    ...typeFaults(content, 'string', 'ChatRequest.messages.content', 'content-type'),
    ...notObjects.map(() => requestRefusal('echoed-arguments', NOT_AN_OBJECT)),
  ];
}

const serializeToolCall = ({ id, name, args }: ToolCall, index: number): Json => ({
  id,
  function: { index, name, arguments: args },
});

import {
  asCount,
  asList,
  asObject,
  asText,
  isObject,
  type Json,
  type JsonObject,
  parseJson,
  toText,
} from '../../base/json.ts';
import type { Message, Reply, RequestProblem, ToolCall } from '../conversation.ts';
import { advertisedTools, requestFaults, typeFaults } from './go-types.ts';
import { asksForReasoning, thinkingFaults } from './ollama-options.ts';
import { attachSentJson, jsonBody, requestRefusal, streamChunks, truncateJson, type WireFormat } from './wire.ts';

const ERROR_TYPES: Record<number, string> = {
  400: 'invalid_request_error',
  404: 'not_found_error',
  429: 'rate_limit_error',
};

/** Reads and writes OpenAI's chat format as Ollama serves it. Ollama is written in Go, so errors name Go's types. */
export const openaiWireFormat: WireFormat = {
  name: 'openai',
  path: '/v1/chat/completions',

  readRequest(body) {
    const messages = asList(body.messages).map(asObject);
    const empty = messages.length === 0 ? [requestRefusal('messages-missing', "[] is too short - 'messages'")] : [];
    return {
      wire: 'openai',
      body,
      model: asText(body.model),
      stream: body.stream === true,
      messages: asList(body.messages).map((message) => ({
        ...readMessage(asObject(message)),
        sent: truncateJson(message),
      })),
      tools: advertisedTools(body),
      answerFormat: answerFormatOf(asObject(body.response_format)),
      faults: [
        ...requestFaults(body),
        ...thinkingFaults(body, asksForReasoning(body)),
        ...empty,
        ...messages.flatMap((message) => attachSentJson(message, messageFaults(message))),
      ],
    };
  },

  readReply(body) {
    const { text, calls } = readMessage(asObject(asObject(asList(body.choices)[0]).message));
    const usage = asObject(body.usage);
    const tokens = { inputTokens: asCount(usage.prompt_tokens), outputTokens: asCount(usage.completion_tokens) };
    return { kind: 'reply', text, calls, ...tokens };
  },

  writeReply(reply, { model, stream }, body) {
    const head = { id: 'chatcmpl-1', created: Math.floor(Date.now() / 1000), model, system_fingerprint: 'fp_ollama' };
    const finish_reason = reply.calls.length > 0 ? 'tool_calls' : 'stop';
    const toolCallsField = reply.calls.length > 0 ? { tool_calls: reply.calls.map(serializeToolCall) } : undefined;
    if (!stream) {
      const message = { role: 'assistant', content: reply.text, reasoning: reply.thinking, ...toolCallsField };
      const choices = [{ index: 0, message, finish_reason }];
      return jsonBody({ ...head, object: 'chat.completion', choices, usage: serializeTokenUsage(reply) });
    }
    const deltas: JsonObject[] = [
      ...streamChunks(reply.thinking ?? '').map((reasoning) => ({ reasoning })),
      ...streamChunks(reply.text).map((content) => ({ content })),
      ...(toolCallsField ? [toolCallsField] : []),
      {},
    ];
    const chunks = [
      ...deltas.map((delta, position) => ({
        choices: [
          {
            index: 0,
            delta: { role: position === 0 ? 'assistant' : undefined, content: '', ...delta },
            finish_reason: position === deltas.length - 1 ? finish_reason : null,
          },
        ],
      })),
      ...(asObject(body.stream_options).include_usage ? [{ choices: [], usage: serializeTokenUsage(reply) }] : []),
    ];
    const frames = chunks.map((fields) => JSON.stringify({ ...head, object: 'chat.completion.chunk', ...fields }));
    return {
      contentType: 'text/event-stream',
      text: [...frames, '[DONE]'].map((data) => `data: ${data}\n\n`).join(''),
    };
  },

  writeError: (status, message) => ({
    error: { message, type: ERROR_TYPES[status] ?? 'api_error', param: null, code: null },
  }),
};

/** Ollama looks for a schema inside `json_schema` only, and ignores a format that has it beside `type`. */
function answerFormatOf({ type, json_schema }: JsonObject): JsonObject | undefined {
  if (type === 'json_object') return {};
  return type === 'json_schema' && isObject(json_schema) ? asObject(json_schema.schema) : undefined;
}

const isValidContentPart = ({ type, text, image_url }: JsonObject): boolean =>
  type === 'image_url'
    ? typeof (asObject(image_url).url ?? image_url) === 'string'
    : type === 'text' && typeof text === 'string';

function readMessage({ role, content, tool_calls, tool_call_id }: JsonObject): Message {
  const parts = Array.isArray(content)
    ? content.filter((part) => asObject(part).type !== 'image_url').map((part) => asObject(part).text ?? part)
    : [content ?? ''];
  return {
    role: asText(role).toLowerCase(),
    text: parts.map(toText).join('\n'),
    calls: asList(tool_calls).map(asObject).map(parseToolCall),
    callId: asText(tool_call_id) || undefined,
  };
}

function parseToolCall(call: JsonObject): ToolCall {
  const { name, arguments: args } = asObject(call.function);
  return { id: asText(call.id), name: asText(name), args: parseJson(asText(args)) ?? args ?? null };
}

function messageFaults({ content, tool_calls }: JsonObject): RequestProblem[] {
  const callFaults = asList(tool_calls).flatMap((call) => argumentFaults(asObject(asObject(call).function).arguments));
  if (typeof content === 'string') return callFaults;
  if (Array.isArray(content)) {
    const valid = content.map(asObject).every(isValidContentPart);
    return valid ? callFaults : [requestRefusal('content-type', 'invalid message format'), ...callFaults];
  }
  if (Array.isArray(tool_calls)) return callFaults;
  return [requestRefusal('content-type', `invalid message content type: ${goTypeName(content)}`)];
}

function argumentFaults(args: Json | undefined): RequestProblem[] {
  const faults = typeFaults(args, 'string', '.messages.tool_calls.function.arguments', 'echoed-arguments');
  if (faults.length > 0 || isObject(parseJson(asText(args)))) return faults;
  return [requestRefusal('echoed-arguments', 'invalid tool call arguments')];
}

function goTypeName(content: Json | undefined): string {
  if (content === undefined || content === null) return '<nil>';
  if (typeof content === 'object') return 'map[string]interface {}';
  return typeof content === 'number' ? 'float64' : 'bool';
}

const serializeToolCall = ({ id, name, args, rawArguments }: ToolCall, index: number): Json => ({
  id,
  index,
  type: 'function',
  function: { name, arguments: rawArguments ?? JSON.stringify(args) },
});

const serializeTokenUsage = ({ inputTokens, outputTokens }: Reply): Json => ({
  prompt_tokens: inputTokens,
  completion_tokens: outputTokens,
  total_tokens: inputTokens + outputTokens,
});

// Translates between Anthropic's Messages API and the grader's own requests and replies. There, a message's content is
// a string or a list of typed blocks: text, thinking, a tool call (`tool_use`) or its result (`tool_result`).
import { asCount, asList, asObject, asText, type Json, type JsonObject, toText } from '../../base/json.ts';
import type { ChatRequest, Message, Reply } from '../conversation.ts';
import { anthropicFaults, contentBlocksOf, isThinkingOn } from './anthropic-rules.ts';
import {
  eventStream,
  jsonBody,
  readAnswerFormat,
  readTools,
  replyId,
  streamChunks,
  truncateJson,
  type WireFormat,
} from './wire.ts';

const ERROR_TYPES: Record<number, string> = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  403: 'permission_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  529: 'overloaded_error',
};

const TOOL_CHOICES: Record<string, ChatRequest['toolChoice']> = { any: 'required', tool: 'required', none: 'none' };

/** Every thinking block has a signature. This one is "signed" in base64. */
const FAKE_SIGNATURE = 'c2lnbmVk';

export const messageIdOf = (reply: Reply): string => `msg_01${replyId(reply)}`;

export const anthropicWireFormat: WireFormat = {
  name: 'anthropic',
  path: '/v1/messages',

  readRequest(body, headers) {
    const system = body.system ? [{ role: 'system', text: textOfContent(body.system), calls: [] }] : [];
    return {
      wire: 'anthropic',
      body,
      model: asText(body.model),
      stream: body.stream === true,
      messages: [...system, ...asList(body.messages).map(asObject).flatMap(splitOutToolResults)],
      tools: readTools(asList(body.tools), 'input_schema'),
      answerFormat: readAnswerFormat(asObject(body.output_config).format ?? body.output_format),
      toolChoice: TOOL_CHOICES[asText(asObject(body.tool_choice).type)],
      maxCalls: asObject(body.tool_choice).disable_parallel_tool_use === true ? 1 : undefined,
      faults: anthropicFaults(body, headers),
    };
  },

  readReply(body) {
    const { text, calls } = parseMessage(body);
    const usage = asObject(body.usage);
    const tokens = { inputTokens: asCount(usage.input_tokens), outputTokens: asCount(usage.output_tokens) };
    return { kind: 'reply', text, calls, ...tokens };
  },

  writeReply(reply, { model, stream }, body) {
    const head = { id: messageIdOf(reply), type: 'message', role: 'assistant', model };
    const stop = { stop_reason: reply.calls.length > 0 ? 'tool_use' : 'end_turn', stop_sequence: null };
    const usage = { input_tokens: reply.inputTokens, output_tokens: reply.outputTokens };
    const content = replyToContentBlocks(reply, body);
    if (!stream) return jsonBody({ ...head, content, ...stop, usage });
    // A stream opens with an empty message, which the later events fill in.
    const opening = {
      ...head,
      content: [],
      stop_reason: null,
      stop_sequence: null,
      usage: { ...usage, output_tokens: 0 },
    };
    const events: JsonObject[] = [
      { type: 'message_start', message: opening },
      ...content.flatMap(streamEventsForBlock),
      { type: 'message_delta', delta: stop, usage },
      { type: 'message_stop' },
    ];
    return eventStream(events);
  },

  writeError: (status, message) => ({
    type: 'error',
    error: { type: ERROR_TYPES[status] ?? 'api_error', message },
    request_id: 'req_01',
  }),
};

function textOfContent(content: Json | undefined): string {
  if (!Array.isArray(content)) return toText(content ?? '');
  return contentBlocksOf(content, 'text')
    .map((block) => asText(block.text))
    .join('\n');
}

function parseMessage({ role, content }: JsonObject): Message {
  const calls = contentBlocksOf(content, 'tool_use').map(({ id, name, input }) => ({
    id: asText(id),
    name: asText(name),
    args: input ?? null,
  }));
  return { role: asText(role), text: textOfContent(content), calls };
}

/**
 * Makes each `tool_result` block a message with the role `tool`, as in the other formats. The rest of the message goes
 * before the results if it has calls, goes after them if it has only text, and is otherwise dropped.
 */
function splitOutToolResults(message: JsonObject): Message[] {
  const results = contentBlocksOf(message.content, 'tool_result').map((block) => ({
    role: 'tool',
    text: textOfContent(block.content),
    calls: [],
    callId: asText(block.tool_use_id) || undefined,
    sent: truncateJson(block),
  }));
  const rest = { ...parseMessage(message), sent: truncateJson(message) };
  if (results.length === 0) return [rest];
  if (rest.calls.length > 0) return [rest, ...results];
  return rest.text ? [...results, rest] : results;
}

/** `body` is the request that the reply answers. With `splitsText`, each paragraph is a block of its own. */
export function replyToContentBlocks({ text, splitsText, thinking, calls }: Reply, body: JsonObject): JsonObject[] {
  const pieces = splitsText ? text.split(/(?=\n\n)/) : [text];
  const texts = pieces.filter(Boolean).map((piece) => ({ type: 'text', text: piece }));
  // The last of several text blocks goes after the calls, so a program cannot count on the calls coming last.
  const afterCalls = texts.length > 1 ? texts.splice(-1) : [];
  return [
    ...(thinking || isThinkingOn(body)
      ? [{ type: 'thinking', thinking: thinking ?? 'I will work out what is needed.', signature: FAKE_SIGNATURE }]
      : []),
    ...texts,
    ...calls.map(({ id, name, args }) => ({ type: 'tool_use', id, name, input: args })),
    ...afterCalls,
  ];
}

/** The fields that are empty when a block starts to stream, and the pieces that then fill them. */
function streamedParts({ type, text, thinking, signature, input }: JsonObject): [JsonObject, JsonObject[]] {
  if (type === 'text')
    return [{ text: '' }, streamChunks(asText(text)).map((piece) => ({ type: 'text_delta', text: piece }))];
  if (type === 'thinking') {
    const deltas = [
      { type: 'thinking_delta', thinking },
      { type: 'signature_delta', signature },
    ];
    return [{ thinking: '', signature: '' }, deltas];
  }
  const json = JSON.stringify(input ?? {});
  // A call's arguments are cut in two at an arbitrary point, so that a client must join them before it parses them.
  const pieces = [json.slice(0, 8), json.slice(8)];
  return [{ input: {} }, pieces.map((partial_json) => ({ type: 'input_json_delta', partial_json }))];
}

function streamEventsForBlock(block: JsonObject, index: number): JsonObject[] {
  const [emptyFields, deltas] = streamedParts(block);
  return [
    { type: 'content_block_start', index, content_block: { ...block, ...emptyFields } },
    ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
    { type: 'content_block_stop', index },
  ];
}

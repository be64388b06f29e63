import { asCount, asList, asObject, asText, type Json, type JsonObject, toText } from '../../base/json.ts';
import type { Message, Reply } from '../conversation.ts';
import { anthropicFaults, contentBlocksOf } from './anthropic-rules.ts';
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
  404: 'not_found_error',
};

export const messageIdOf = (reply: Reply): string => `msg_01${replyId(reply)}`;

/** Anthropic's Messages format. */
export const anthropicWireFormat: WireFormat = {
  name: 'anthropic',
  path: '/v1/messages',

  readRequest(body, headers) {
    const system = body.system ? [{ role: 'system', text: textOfContent(body.system), calls: [] }] : [];
    return {
      wire: 'anthropic',
      model: asText(body.model),
      stream: body.stream === true,
      messages: [...system, ...asList(body.messages).map(asObject).flatMap(readMessages)],
      tools: readTools(asList(body.tools), 'input_schema'),
      answerFormat: readAnswerFormat(asObject(body.output_config).format ?? body.output_format),
      faults: anthropicFaults(body, headers),
    };
  },

  readReply(body) {
    const { text, calls } = parseMessage(body);
    const usage = asObject(body.usage);
    const tokens = { inputTokens: asCount(usage.input_tokens), outputTokens: asCount(usage.output_tokens) };
    return { kind: 'reply', text, calls, ...tokens };
  },

  writeReply(reply, { model, stream }) {
    const head = { id: messageIdOf(reply), type: 'message', role: 'assistant', model };
    const stop = { stop_reason: reply.calls.length > 0 ? 'tool_use' : 'end_turn', stop_sequence: null };
    const usage = { input_tokens: reply.inputTokens, output_tokens: reply.outputTokens };
    const content = replyToContentBlocks(reply);
    if (!stream) return jsonBody({ ...head, content, ...stop, usage });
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

function readMessages(message: JsonObject): Message[] {
  const results = contentBlocksOf(message.content, 'tool_result').map((block) => ({
    role: 'tool',
    text: textOfContent(block.content),
    calls: [],
    callId: asText(block.tool_use_id) || undefined,
    sent: truncateJson(block),
  }));
  const turn = { ...parseMessage(message), sent: truncateJson(message) };
  if (results.length === 0) return [turn];
  if (turn.calls.length > 0) return [turn, ...results];
  return turn.text ? [...results, turn] : results;
}

export const replyToContentBlocks = ({ text, calls }: Reply): JsonObject[] => [
  ...(text ? [{ type: 'text', text }] : []),
  ...calls.map(({ id, name, args }) => ({ type: 'tool_use', id, name, input: args })),
];

function streamEventsForBlock(block: JsonObject, index: number): JsonObject[] {
  const isText = block.type === 'text';
  const input = JSON.stringify(block.input ?? {});
  const deltas = isText
    ? streamChunks(asText(block.text)).map((text) => ({ type: 'text_delta', text }))
    : [input.slice(0, 8), input.slice(8)].map((partial_json) => ({ type: 'input_json_delta', partial_json }));
  return [
    { type: 'content_block_start', index, content_block: { ...block, ...(isText ? { text: '' } : { input: {} }) } },
    ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
    { type: 'content_block_stop', index },
  ];
}

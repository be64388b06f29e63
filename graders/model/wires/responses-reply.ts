// Writes a model's reply in the format of OpenAI's Responses API, whole or as a stream of events.
import { asList, asObject, asText, type JsonObject } from '../../base/json.ts';
import type { ChatRequest, Reply } from '../conversation.ts';
import { eventStream, type HttpBody, jsonBody, replyId, streamChunks } from './wire.ts';

/** Ollama returns these fields with the same values for every request. */
const CONSTANT_RESPONSE_FIELDS = {
  object: 'response',
  incomplete_details: null,
  previous_response_id: null,
  error: null,
  tool_choice: 'auto',
  truncation: 'disabled',
  parallel_tool_calls: true,
  top_p: 1,
  presence_penalty: 0,
  frequency_penalty: 0,
  top_logprobs: 0,
  reasoning: null,
  max_tool_calls: null,
  store: false,
  background: false,
  service_tier: 'default',
  metadata: {},
  safety_identifier: null,
  prompt_cache_key: null,
};

export function serializeResponsesApiReply(
  reply: Reply,
  { model, stream, tools }: ChatRequest,
  body: JsonObject,
): HttpBody {
  const now = Math.floor(Date.now() / 1000);
  const opening = {
    ...CONSTANT_RESPONSE_FIELDS,
    id: `resp_${replyId(reply)}`,
    created_at: now,
    completed_at: null,
    status: 'in_progress',
    model,
    instructions: body.instructions ?? null,
    tools: tools.map((tool) => ({ type: 'function', ...tool, strict: null })),
    text: { format: asObject(body.text).format ?? { type: 'text' } },
    temperature: body.temperature ?? 1,
    max_output_tokens: body.max_output_tokens ?? null,
    output: [],
    usage: null,
  };
  const output = replyToOutputItems(reply);
  const usage = {
    input_tokens: reply.inputTokens,
    output_tokens: reply.outputTokens,
    total_tokens: reply.inputTokens + reply.outputTokens,
    input_tokens_details: { cached_tokens: 0 },
    output_tokens_details: { reasoning_tokens: 0 },
  };
  const response = { ...opening, status: 'completed', completed_at: now, output, usage };
  if (!stream) return jsonBody(response);
  const events: JsonObject[] = [
    { type: 'created', response: opening },
    { type: 'in_progress', response: opening },
    ...output.flatMap(streamEventsForItem),
    { type: 'completed', response },
  ];
  return eventStream(
    events.map((event, index) => ({ ...event, type: `response.${event.type}`, sequence_number: index })),
  );
}

const textPart = (text: string): JsonObject => ({ type: 'output_text', text, annotations: [], logprobs: [] });

function replyToOutputItems(reply: Reply): JsonObject[] {
  const { text, thinking, calls } = reply;
  const [status, replyKey] = ['completed', replyId(reply)];
  const reasoning = { id: `rs_${replyKey}`, type: 'reasoning', summary: [{ type: 'summary_text', text: thinking }] };
  const message = { id: `msg_${replyKey}`, type: 'message', status, role: 'assistant', content: [textPart(text)] };
  const callItems = calls.map(({ id, name, args, rawArguments }, index) => ({
    id: `fc_${replyKey}_${index}`,
    type: 'function_call',
    status,
    call_id: id,
    name,
    arguments: rawArguments ?? JSON.stringify(args),
  }));
  return [...(thinking ? [reasoning] : []), ...(text || calls.length === 0 ? [message] : []), ...callItems];
}

function streamEventsForItem(item: JsonObject, index: number): JsonObject[] {
  const done = { type: 'output_item.done', output_index: index, item };
  if (item.type === 'reasoning') return [{ ...done, type: 'output_item.added' }, done];
  const inItem = { item_id: item.id, output_index: index };
  const inPart = { ...inItem, content_index: 0 };
  const text = asText(asObject(asList(item.content)[0]).text);
  const isCall = item.type === 'function_call';
  const contents = isCall
    ? [
        { type: 'function_call_arguments.delta', ...inItem, delta: item.arguments },
        { type: 'function_call_arguments.done', ...inItem, arguments: item.arguments },
      ]
    : [
        { type: 'content_part.added', ...inPart, part: textPart('') },
        ...streamChunks(text).map((delta) => ({ type: 'output_text.delta', ...inPart, delta, logprobs: [] })),
        { type: 'output_text.done', ...inPart, text, logprobs: [] },
        { type: 'content_part.done', ...inPart, part: textPart(text) },
      ];
  const begun = { ...item, status: 'in_progress', ...(isCall ? { arguments: '' } : { content: [] }) };
  return [{ type: 'output_item.added', output_index: index, item: begun }, ...contents, done];
}

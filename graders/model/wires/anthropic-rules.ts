// The validation that Anthropic's API applies to requests. Ollama serves the same path, but does not check that each
// tool call has a result, so these rules cannot be tested against it.
import type { IncomingHttpHeaders } from 'node:http';
import { asList, asObject, asText, isObject, type Json, type JsonObject } from '../../base/json.ts';
import type { RequestProblem } from '../conversation.ts';
import { attachSentJson, requestRefusal } from './wire.ts';

/** From this `anthropic-version` on, sampling parameters are refused, and the role `system` is allowed. */
export const NEWER_API_VERSION = '2026-10-21';
const SAMPLING_PARAMETERS = ['temperature', 'top_p', 'top_k'];
/** The keys that each type of block may have, besides `type` and `cache_control`. */
const BLOCK_KEYS = new Map([
  ['text', ['text', 'citations']],
  ['tool_use', ['id', 'name', 'input', 'caller', 'toolset_name']],
  ['tool_result', ['tool_use_id', 'content', 'is_error', 'status', 'toolset_name']],
]);

export const isThinkingOn = ({ thinking }: JsonObject): boolean =>
  ['enabled', 'adaptive'].includes(asText(asObject(thinking).type));

export function anthropicFaults(body: JsonObject, headers: IncomingHttpHeaders): RequestProblem[] {
  const version = String(headers['anthropic-version'] ?? '');
  const messages = asList(body.messages).map(asObject);
  const sampling = version >= NEWER_API_VERSION ? SAMPLING_PARAMETERS.filter((name) => body[name] !== undefined) : [];
  return [
    ...(isAnthropicsHost(headers.host) ? apiKeyAndModelFaults(asText(body.model), headers) : []),
    ...(asText(body.model) ? [] : [requestRefusal('malformed', 'model: Field required')]),
    ...(typeof body.max_tokens === 'number'
      ? []
      : [requestRefusal('max-tokens-missing', 'max_tokens: Field required')]),
    ...(messages.length > 0 ? [] : [requestRefusal('messages-missing', 'messages: at least one message is required')]),
    ...sampling.map((name) => requestRefusal('sampling', `${name}: not supported with anthropic-version ${version}`)),
    ...(Array.isArray(body.tools ?? []) ? [] : [requestRefusal('tool-shape', 'tools: Input should be a valid list')]),
    ...asList(body.tools).flatMap((tool, index) => attachSentJson([tool], toolFaults(tool, index))),
    ...messages.flatMap((message, index) => attachSentJson(message, messageFaults(message, index, version))),
    ...pairingFaults(messages),
    ...messages.flatMap((message, index) =>
      asList(message.content).flatMap((block) => attachSentJson(block, blockFaults(asObject(block), index))),
    ),
    ...thinkingBudgetFaults(body),
    ...droppedThinkingFaults(body, messages),
  ];
}

export const isAnthropicsHost = (host = ''): boolean => /^api\.anthropic\.com(:\d+)?$/i.test(host);

/** Checks the API key, version header and model name, which only api.anthropic.com requires. No key is stored. */
function apiKeyAndModelFaults(model: string, headers: IncomingHttpHeaders): RequestProblem[] {
  const key = String(headers['x-api-key'] ?? headers.authorization?.replace(/^Bearer /i, '') ?? '');
  const keyRefused = (message: string): RequestProblem[] => [{ ...requestRefusal('key', message), status: 401 }];
  if (!key) return keyRefused('x-api-key header is required');
  if (!/^sk-ant-\S+$/.test(key)) return keyRefused('invalid x-api-key');
  if (!headers['anthropic-version']) return [requestRefusal('version', 'anthropic-version: header is required')];
  const isClaudeModel = model === '' || /^claude-([a-z\d]+(-[a-z\d]+)*|(instant-)?[12]\.\d)$/.test(model);
  return isClaudeModel ? [] : [{ ...requestRefusal('model', `model: ${model}`), status: 404 }];
}

export const contentBlocksOf = (content: Json | undefined, type: string): JsonObject[] =>
  asList(content)
    .map(asObject)
    .filter((block) => block.type === type);

function toolFaults(tool: Json, index: number): RequestProblem[] {
  const { name, input_schema, type } = asObject(tool);
  if ((type ?? 'custom') !== 'custom')
    return [requestRefusal('tool-shape', `tools.${index}.type: Input should be 'custom'`)];
  if (asText(name) && asObject(input_schema).type === 'object') return [];
  return [requestRefusal('tool-shape', `tools.${index}: a tool needs a name and an input_schema of type "object"`)];
}

const isValidMessageContent = (content: Json | undefined): boolean =>
  typeof content === 'string' || (Array.isArray(content) && content.every((block) => asText(asObject(block).type)));

function messageFaults({ role, content }: JsonObject, index: number, version: string): RequestProblem[] {
  const at = `messages.${index}`;
  if (role !== 'user' && role !== 'assistant' && !(role === 'system' && version >= NEWER_API_VERSION)) {
    const kind = role === 'tool' ? 'result-misplaced' : 'malformed';
    return [
      requestRefusal(kind, `${at}: Unexpected role ${JSON.stringify(role)}. Allowed roles are "user" or "assistant"`),
    ];
  }
  const results = contentBlocksOf(content, 'tool_result');
  if (!isValidMessageContent(content) || !results.every((result) => isValidMessageContent(result.content ?? ''))) {
    return [requestRefusal('content-type', `${at}.content: Input should be a string or a list of content blocks`)];
  }
  if (!contentBlocksOf(content, 'tool_use').every((call) => isObject(call.input))) {
    return [requestRefusal('echoed-arguments', `${at}.content: tool_use.input should be a valid dictionary`)];
  }
  if (results.length > 0 && role !== 'user') {
    return [requestRefusal('result-misplaced', `${at}: tool_result blocks can only be in user messages`)];
  }
  const leadingBlocks = asList(content).slice(0, results.length);
  if (contentBlocksOf(leadingBlocks, 'tool_result').length < results.length) {
    return [requestRefusal('result-misplaced', `${at}: tool_result blocks must come before any other content`)];
  }
  return [];
}

/**
 * Rejects a content block with empty text or an unknown key. An unknown key is allowed if its value is null, because an
 * SDK's own classes add such fields.
 */
function blockFaults({ type, cache_control: _allowed, ...fields }: JsonObject, index: number): RequestProblem[] {
  const at = `messages.${index}.content`;
  if (type === 'text' && fields.text === '')
    return [requestRefusal('block-shape', `${at}: text content blocks must be non-empty`)];
  const allowed = BLOCK_KEYS.get(asText(type));
  return Object.keys(fields)
    .filter((key) => allowed && !allowed.includes(key) && fields[key] !== null)
    .map((key) => requestRefusal('block-shape', `${at}.${type}.${key}: Extra inputs are not permitted`));
}

function thinkingBudgetFaults({ thinking, max_tokens }: JsonObject): RequestProblem[] {
  const { type, budget_tokens } = asObject(thinking);
  return type === 'enabled' && Number(budget_tokens) >= Number(max_tokens)
    ? [requestRefusal('malformed', '`max_tokens` must be greater than `thinking.budget_tokens`')]
    : [];
}

/**
 * With thinking enabled, a request that returns tool results must keep the thinking block of the first assistant
 * message after the user's question.
 */
function droppedThinkingFaults(body: JsonObject, messages: JsonObject[]): RequestProblem[] {
  const isAnsweringCall = contentBlocksOf(messages.at(-1)?.content, 'tool_result').length > 0;
  const questionIndex = messages.findLastIndex(
    ({ role, content }) => role === 'user' && contentBlocksOf(content, 'tool_result').length === 0,
  );
  const turn = messages.slice(questionIndex + 1).find(({ role }) => role === 'assistant');
  const isDropped = turn && contentBlocksOf(turn.content, 'thinking').length === 0;
  return asObject(body.thinking).type === 'enabled' && isAnsweringCall && isDropped
    ? [
        requestRefusal(
          'thinking-dropped',
          'messages: with thinking enabled, an assistant turn must start with its thinking block',
        ),
      ]
    : [];
}

/**
 * Checks that each tool call has a result in the next turn, and each result a call in the turn before. Consecutive
 * messages of one role count as one turn, because the API joins them.
 */
function pairingFaults(messages: JsonObject[]): RequestProblem[] {
  const turns: { calls: Set<string>; results: Set<string> }[] = [];
  for (const [index, { role, content }] of messages.entries()) {
    if (index === 0 || role !== messages[index - 1]?.role) turns.push({ calls: new Set(), results: new Set() });
    for (const call of contentBlocksOf(content, 'tool_use')) turns.at(-1)?.calls.add(asText(call.id));
    for (const result of contentBlocksOf(content, 'tool_result')) turns.at(-1)?.results.add(asText(result.tool_use_id));
  }
  return turns.flatMap(({ calls, results }, index) => [
    ...[...results]
      .filter((id) => !turns[index - 1]?.calls.has(id))
      .map((id) => requestRefusal('pairing', `tool_use_id "${id}" matches no tool_use block of the previous message`)),
    ...[...calls]
      .filter((id) => !turns[index + 1]?.results.has(id))
      .map((id) => requestRefusal('pairing', `tool_use "${id}" has no tool_result block in the next message`)),
  ]);
}

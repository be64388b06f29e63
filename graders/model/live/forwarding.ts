// Prepares a learner's request for a real ("live") model, and that model's reply for the learner's program.
import { randomUUID } from 'node:crypto';
import { hashLetters } from '../../base/hash.ts';
import { asObject, type Json, type JsonObject } from '../../base/json.ts';
import type { Model, ModelRequest, Reply } from '../conversation.ts';

/** A real model, and how to name it in a report. */
export interface LiveModel {
  name: string;
  server: string;
  answer: Model;
}

const MAX_OUTPUT_TOKENS = 1024;

/** Ollama 0.24.0's tokenizer overflows its stack on an unbroken run of about 28,000 characters. */
const LONG_WORD_PATTERN = /(?<!\S)\S{500,}/g;
const LONG_WHITESPACE_PATTERN = /\s{500,}/g;
/**
 * Matches 80 characters, and never ends inside a backslash escape, so that JSON inside a string stays valid when split.
 */
const WORD_CHUNK_PATTERN = /(?:\\u[0-9a-fA-F]{4}|\\\S|\S){80}/gu;

/**
 * Adds an id to each tool call that lacks one. Some servers omit ids, and the learner's program should not fail for
 * that.
 */
export const withCallIds = (reply: Reply): Reply => ({
  ...reply,
  calls: reply.calls.map((call) => ({ ...call, id: call.id || `call_${hashLetters(randomUUID(), 8)}` })),
});

export function splitLongWords(value: Json): Json {
  if (typeof value === 'string')
    return value
      .replace(LONG_WORD_PATTERN, (run) => run.replace(WORD_CHUNK_PATTERN, '$& '))
      .replace(LONG_WHITESPACE_PATTERN, ' ');
  if (Array.isArray(value)) return value.map(splitLongWords);
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value).map(([key, child]) => [splitLongWords(key), splitLongWords(child ?? null)]);
  return Object.fromEntries(entries);
}

/** Anthropic's thinking blocks come from the mock server, so a real server would reject their signatures. */
const withoutThinkingBlocks = (key: string, value: Json): Json =>
  key === 'content' && Array.isArray(value) ? value.filter((block) => asObject(block).type !== 'thinking') : value;

/**
 * Builds the request for the real model from the learner's messages and tools. It uses the grader's model, temperature
 * 0 where that is allowed, and a token limit. Other options are dropped, since they could unload or resize a shared
 * model.
 */
export function forwardedBody(
  { request, body, maxTokens = MAX_OUTPUT_TOKENS }: ModelRequest,
  model: string,
): JsonObject {
  const { messages, tools, system, input, instructions, think, reasoning, reasoning_effort } = body;
  const { format, response_format, text, output_config } = body;
  const answerOptions = { think, reasoning, reasoning_effort, format, response_format, text, output_config };
  const conversation = splitLongWords(
    JSON.parse(
      JSON.stringify({ messages, tools, system, input, instructions, ...answerOptions }, withoutThinkingBlocks),
    ),
  ) as JsonObject;
  const graderOptions = {
    openai: { temperature: 0, max_tokens: maxTokens },
    responses: { temperature: 0, max_output_tokens: maxTokens },
    ollama: { options: { temperature: 0, num_predict: maxTokens } },
    anthropic: { max_tokens: maxTokens },
  };
  return { ...conversation, ...graderOptions[request.wire], model, stream: false };
}

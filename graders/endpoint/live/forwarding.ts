import { randomUUID } from 'node:crypto';
import { letters } from '../../base/hash.ts';
import type { Json, JsonObject } from '../../base/json.ts';
import type { Model, Prompt, Reply } from '../conversation.ts';

/** A real model, and how to name it in a report. */
export interface LiveModel {
  name: string;
  server: string;
  answer: Model;
}

const MAX_OUTPUT_TOKENS = 1024;

/** Ollama 0.24.0's tokenizer overflows its stack on an unbroken run of about 28,000 characters. */
const LONG_RUN = /(?<!\S)\S{500,}/g;
const LONG_GAP = /\s{500,}/g;
/** No key or value is cut inside a backslash escape, so JSON held in a string stays JSON. */
const SPAN = /(?:\\u[0-9a-fA-F]{4}|\\\S|\S){80}/gu;

/** Some servers give a call no id. The program is not at fault for that, so it is given one. */
export const withCallIds = (reply: Reply): Reply => ({
  ...reply,
  calls: reply.calls.map((call) => ({ ...call, id: call.id || `call_${letters(randomUUID(), 8)}` })),
});

export function breakLongRuns(value: Json): Json {
  if (typeof value === 'string')
    return value.replace(LONG_RUN, (run) => run.replace(SPAN, '$& ')).replace(LONG_GAP, ' ');
  if (Array.isArray(value)) return value.map(breakLongRuns);
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value).map(([key, child]) => [breakLongRuns(key), breakLongRuns(child ?? null)]);
  return Object.fromEntries(entries);
}

/**
 * The conversation that the learner sent, on the grader's terms: its model, temperature 0 where that is allowed, a
 * bounded answer, and none of the options that could unload or resize a model that others are using.
 */
export function forwardedBody({ request, body, maxTokens = MAX_OUTPUT_TOKENS }: Prompt, model: string): JsonObject {
  const { messages, tools, system, input, instructions, think, reasoning, reasoning_effort } = body;
  const { format, response_format, text, output_config } = body;
  const answerTerms = { think, reasoning, reasoning_effort, format, response_format, text, output_config };
  const conversation = breakLongRuns(
    JSON.parse(JSON.stringify({ messages, tools, system, input, instructions, ...answerTerms })),
  ) as JsonObject;
  const terms = {
    openai: { temperature: 0, max_tokens: maxTokens },
    responses: { temperature: 0, max_output_tokens: maxTokens },
    ollama: { options: { temperature: 0, num_predict: maxTokens } },
    anthropic: { max_tokens: maxTokens },
  };
  return { ...conversation, ...terms[request.wire], model, stream: false };
}

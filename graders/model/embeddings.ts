// Deterministic embeddings. A text's vector is the sum of a pseudo-random vector for each of its words, so texts that
// share words are near each other, and others are nearly at right angles.
import { createHash } from 'node:crypto';
import { asCount, asText, type Json, type JsonObject } from '../base/json.ts';
import { estimateMessageTokens } from './tokens.ts';

const DEFAULT_DIMENSIONS = 768;
const MAX_DIMENSIONS = 4096;
const MAX_INPUTS = 2048;

export const EMBEDDING_PATHS = ['/v1/embeddings', '/api/embed', '/api/embeddings'];

export interface EmbeddingRequest {
  model: string;
  inputs: string[];
}

/** The unit vector that the mock server gives for `text`. */
export function embeddingOf(text: string, dimensions = DEFAULT_DIMENSIONS): number[] {
  const counts = new Map<string, number>();
  // Chinese and Japanese have no spaces, so each of their characters counts as a word.
  const words = text.toLowerCase().match(/\p{sc=Han}|\p{sc=Hiragana}|\p{sc=Katakana}|[\p{L}\p{M}\p{N}]+/gu) ?? [text];
  for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  const sum = new Float64Array(dimensions);
  for (const [word, count] of counts) {
    const bytes = createHash('shake256', { outputLength: dimensions }).update(word).digest();
    // The square root stops a frequent word such as "the" from outweighing the others.
    const weight = Math.sqrt(count);
    // Subtracting 127.5 centres the bytes on zero.
    for (const [index, byte] of bytes.entries()) sum[index] = (sum[index] ?? 0) + (byte - 127.5) * weight;
  }
  const length = Math.hypot(...sum);
  return Array.from(sum, (value) => Math.fround(value / length));
}

/** Reads a request to one of `EMBEDDING_PATHS`, or gives the reason for refusing it. */
export function readEmbeddingRequest(path: string, body: JsonObject): EmbeddingRequest | { refusal: string } {
  const inputs = [(path === '/api/embeddings' ? body.prompt : body.input) ?? []].flat();
  if (!body.model) return { refusal: 'model is required' };
  if (!inputs.every((input) => typeof input === 'string')) return { refusal: 'invalid input type' };
  if (inputs.length === 0 && path === '/v1/embeddings') return { refusal: 'invalid input' };
  if (inputs.length > MAX_INPUTS) return { refusal: `a request may have at most ${MAX_INPUTS} inputs` };
  const dimensions = asCount(body.dimensions);
  if (dimensions < 0 || !Number.isInteger(dimensions)) return { refusal: 'dimensions must be a positive integer' };
  return { model: asText(body.model), inputs };
}

export function embeddingReply(path: string, { model, inputs }: EmbeddingRequest, body: JsonObject): Json {
  const dimensions = Math.min(asCount(body.dimensions) || DEFAULT_DIMENSIONS, MAX_DIMENSIONS);
  const embeddings = inputs.map((text) => embeddingOf(text, dimensions));
  const tokens = estimateMessageTokens({ text: inputs.join(' '), calls: [] });
  if (path === '/api/embeddings') return { embedding: embeddings[0] ?? [] };
  if (path === '/api/embed')
    return { model, embeddings, total_duration: 2, load_duration: 1, prompt_eval_count: tokens };
  const encode = (vector: number[]): Json =>
    body.encoding_format === 'base64' ? Buffer.from(new Float32Array(vector).buffer).toString('base64') : vector;
  const data = embeddings.map((vector, index) => ({ object: 'embedding', embedding: encode(vector), index }));
  return { object: 'list', data, model, usage: { prompt_tokens: tokens, total_tokens: tokens } };
}

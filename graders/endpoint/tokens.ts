import { countTokens } from './cl100k.ts';
import type { ChatRequest, Message } from './conversation.ts';

/** Merging is quadratic in the length of an unbroken run. A multiple of 8 keeps the lab's noise at eight `x` a token. */
const PIECE = 512;
/** Past this, the rest of a text is taken to be as dense as its start, so that no request can stall the grader. */
const COUNTED = 256 * PIECE;
/** What a chat template adds around each turn. */
const TURN_OVERHEAD = 5;

const counted = new Map<string, number>();

function countPiece(piece: string): number {
  let count = counted.get(piece);
  if (count === undefined) {
    count = countTokens(piece);
    if (counted.size >= 5000) counted.clear();
    // A slice would keep the whole request alive, so the key is a copy.
    counted.set(Buffer.from(piece).toString(), count);
  }
  return count;
}

function countText(text: string): number {
  const length = Math.min(text.length, COUNTED);
  let count = 0;
  for (let start = 0; start < length; start += PIECE) count += countPiece(text.slice(start, start + PIECE));
  return length === text.length ? count : Math.round((count * text.length) / length);
}

export function estimateTurn({ text, calls }: Pick<Message, 'text' | 'calls'>): number {
  const called = calls.map(({ name, args }) => JSON.stringify({ name, arguments: args })).join('');
  return TURN_OVERHEAD + countText(text) + countText(called);
}

/** An estimate with cl100k. Each real model has a tokenizer and a template of its own. */
export function estimateInput({ messages, tools }: Pick<ChatRequest, 'messages' | 'tools'>): number {
  const advertised = countText(tools.map((tool) => JSON.stringify({ type: 'function', function: tool })).join('\n'));
  return messages.reduce((sum, message) => sum + estimateTurn(message), advertised);
}

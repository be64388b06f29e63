// Counts tokens as gpt-tokenizer does, with its vocabulary. The library itself takes a third of a grading to load,
// because it fills a map with 100,000 tokens. Here the map is a table of numbers, which is read from the cache as it is.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { CacheEntry } from '../base/cache.cjs';

/** cl100k first splits a text into words, numbers, punctuation and spaces. No token spans two of them. */
const WORD =
  /'(?:[sSſdDmMtT]|[lL]{2}|[vVrR][eE])|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\p{space}\p{L}\p{N}]+[\r\n]*|\p{space}+$|\p{space}*[\r\n]|\p{space}+(?!\P{space})|\p{space}/gu;
const SLOTS = 2 ** 18;
const NO_RANK = Number.POSITIVE_INFINITY;

/** Every token's bytes, in the order of their ranks, with where each starts, and a hash table of each rank plus one. */
interface Vocabulary {
  bytes: Buffer;
  starts: Uint32Array;
  slots: Uint32Array;
}

let loaded: Vocabulary | undefined;

export function countTokens(text: string): number {
  loaded ??= loadVocabulary();
  let count = 0;
  for (const word of text.match(WORD) ?? []) count += countWord(loaded, Buffer.from(word));
  return count;
}

/** Starts with a token for each byte, and joins the two neighbours that make the lowest rank, until no two make any. */
function countWord(vocabulary: Vocabulary, word: Buffer): number {
  if (rankOf(vocabulary, word, 0, word.length) !== NO_RANK) return 1;
  const edges = [...word.keys(), word.length];
  const joinedRank = (index: number): number => {
    const [start, end] = [edges[index], edges[index + 2]];
    return start === undefined || end === undefined ? NO_RANK : rankOf(vocabulary, word, start, end);
  };
  const ranks = edges.map((_, index) => joinedRank(index));
  for (let lowest = Math.min(...ranks); lowest !== NO_RANK; lowest = Math.min(...ranks)) {
    const index = ranks.indexOf(lowest);
    edges.splice(index + 1, 1);
    ranks.splice(index, 2, joinedRank(index));
    if (index > 0) ranks[index - 1] = joinedRank(index - 1);
  }
  return edges.length - 1;
}

/** FNV-1a. */
function slotOf(bytes: Buffer, start: number, end: number): number {
  let hash = 0x811c9dc5;
  for (let index = start; index < end; index++) hash = Math.imul(hash ^ (bytes[index] ?? 0), 0x01000193);
  return (hash >>> 0) % SLOTS;
}

function rankOf({ bytes, starts, slots }: Vocabulary, word: Buffer, start: number, end: number): number {
  for (let slot = slotOf(word, start, end); slots[slot]; slot = (slot + 1) % SLOTS) {
    const rank = (slots[slot] ?? 0) - 1;
    if (word.compare(bytes, starts[rank], starts[rank + 1], start, end) === 0) return rank;
  }
  return NO_RANK;
}

function loadVocabulary(): Vocabulary {
  const entry = new CacheEntry(fileURLToPath(import.meta.url), 'the vocabulary');
  const [bytes, starts, slots] = entry.read() ?? [];
  // A copy, since a list of 32-bit numbers cannot start at just any byte.
  const numbers = (part: Buffer): Uint32Array => new Uint32Array(new Uint8Array(part).buffer);
  if (bytes && starts && slots) return { bytes, starts: numbers(starts), slots: numbers(slots) };

  const path = createRequire(import.meta.url).resolve('gpt-tokenizer/data/cl100k_base.tiktoken');
  const made = readVocabulary(readFileSync(path, 'latin1'));
  entry.write([made.bytes, Buffer.from(made.starts.buffer), Buffer.from(made.slots.buffer)], [path]);
  return made;
}

/** Each line is a token in base 64 and its rank, in the order of the ranks. */
function readVocabulary(text: string): Vocabulary {
  const tokens = text.match(/^\S+/gm) ?? [];
  const [bytes, starts, slots] = [
    Buffer.alloc(text.length),
    new Uint32Array(tokens.length + 1),
    new Uint32Array(SLOTS),
  ];
  let end = 0;
  for (const [rank, token] of tokens.entries()) {
    const start = end;
    end += bytes.write(token, start, 'base64');
    starts[rank + 1] = end;
    let slot = slotOf(bytes, start, end);
    while (slots[slot]) slot = (slot + 1) % SLOTS;
    slots[slot] = rank + 1;
  }
  return { bytes: bytes.subarray(0, end), starts, slots };
}

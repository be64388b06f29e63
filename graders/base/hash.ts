import { createHash } from 'node:crypto';

/** SHA-256 of the parts, each prefixed with its length so that no two lists collide. */
export function hashOf(parts: Iterable<string | Uint8Array>): string {
  const hash = createHash('sha256');
  for (const part of parts) hash.update(`${Buffer.byteLength(part)}:`).update(part);
  return hash.digest('hex');
}

const LETTERS_FOR_DIGITS = 'ghkmnprstw';

/** Derives a string of letters from `seed`. It has no digits, so a check never mistakes part of an id for a number. */
export const hashLetters = (seed: string, length: number): string =>
  hashOf([seed])
    .slice(0, length)
    .replace(/\d/g, (digit) => LETTERS_FOR_DIGITS.charAt(Number(digit)));

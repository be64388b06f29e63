// Puts values, lists and counts into words for messages, and suggests the name that a misspelt one was meant to be.
import { closest, distance } from 'fastest-levenshtein';
import type { Json } from './json.ts';

/** Truncates `text` to `length` characters, and adds an ellipsis if it was longer. */
export const clip = (text: string, length = 300): string =>
  text.length <= length ? text : `${text.slice(0, length)}…`;

/** Matches invisible characters, and Unicode spaces that look like an ordinary space. */
const INVISIBLE_CHARACTERS = /(?! )[\p{Cf}\p{Zs}]|\p{Variation_Selector}/gu;

const unicodeEscape = (character: string): string =>
  `\\u${(character.codePointAt(0) ?? 0).toString(16).padStart(4, '0')}`;

export const withInvisibleShown = (text: string): string => text.replace(INVISIBLE_CHARACTERS, unicodeEscape);

/** Formats a value as JSON for a message, so that 75 and "75" look different. Invisible characters are escaped. */
export const show = (value: Json | undefined): string =>
  value === undefined ? 'nothing' : clip(withInvisibleShown(JSON.stringify(value)));

/** Joins items as an English list: "a", "a and b", or "a, b and c". */
export const listInWords = (items: string[], conjunction = 'and'): string =>
  items.length < 2 ? items.join('') : `${items.slice(0, -1).join(', ')} ${conjunction} ${items.at(-1)}`;

export const unknownNameMessage = (kind: string, name: string, known: string[]): string =>
  `unknown ${kind} "${name}". Did you mean "${closest(name, known)}"?`;

const lettersAndDigitsOf = (name: string): string => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

/**
 * Finds the name that is most likely a misspelling, abbreviation or extension of `wanted`. It never returns `wanted`.
 */
export function closestName(wanted: string, names: string[]): string | undefined {
  const target = lettersAndDigitsOf(wanted);
  const distanceTo = (name: string): number => distance(target, lettersAndDigitsOf(name).slice(0, 100));
  const isNear = (name: string): boolean => {
    const other = lettersAndDigitsOf(name);
    const overlaps = Math.min(other.length, target.length) > 1 && (target.includes(other) || other.includes(target));
    return overlaps || distanceTo(name) <= Math.min(2, target.length / 2);
  };
  return names.filter((name) => name !== wanted && isNear(name)).sort((a, b) => distanceTo(a) - distanceTo(b))[0];
}

/** Gives "1 learner" or "2 learners". */
export const countInWords = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

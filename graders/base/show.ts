import { closest, distance } from 'fastest-levenshtein';
import type { Json } from './json.ts';

/** `text` cut to `length` characters. */
export const clip = (text: string, length = 300): string =>
  text.length <= length ? text : `${text.slice(0, length)}…`;

/** Characters that have no shape, and spaces that look like the ordinary one. */
const INVISIBLE = /(?! )[\p{Cf}\p{Zs}]|\p{Variation_Selector}/gu;

const escaped = (mark: string): string => `\\u${(mark.codePointAt(0) ?? 0).toString(16).padStart(4, '0')}`;

export const withInvisibleShown = (text: string): string => text.replace(INVISIBLE, escaped);

/** As JSON, so that 75 and "75" look different, and so do two names that differ by an invisible character. */
export const show = (value: Json | undefined): string =>
  value === undefined ? 'nothing' : clip(withInvisibleShown(JSON.stringify(value)));

/** "a", "a and b", or "a, b and c". */
export const inWords = (items: string[], conjunction = 'and'): string =>
  items.length < 2 ? items.join('') : `${items.slice(0, -1).join(', ')} ${conjunction} ${items.at(-1)}`;

export const unknownName = (kind: string, name: string, known: string[]): string =>
  `unknown ${kind} "${name}". Did you mean "${closest(name, known)}"?`;

const lettersOf = (name: string): string => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

/** The one of `names` that is most likely `wanted` misspelt, shortened or lengthened. It is never `wanted` itself. */
export function lookalike(wanted: string, names: string[]): string | undefined {
  const target = lettersOf(wanted);
  const gapTo = (name: string): number => distance(target, lettersOf(name).slice(0, 100));
  const isNear = (name: string): boolean => {
    const letters = lettersOf(name);
    const overlaps =
      Math.min(letters.length, target.length) > 1 && (target.includes(letters) || letters.includes(target));
    return overlaps || gapTo(name) <= Math.min(2, target.length / 2);
  };
  return names.filter((name) => name !== wanted && isNear(name)).sort((a, b) => gapTo(a) - gapTo(b))[0];
}

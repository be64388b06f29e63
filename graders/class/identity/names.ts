// Compares people's names as rosters and platforms write them.
import { lettersAndDigits } from '../sheets/sheet.ts';
import type { Identity } from './ids.ts';

/** Keeps only lower-case letters, digits and accents. Two people's names may differ only by an accent. */
export const normalizeName = (text: string): string =>
  text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}]/gu, '');

export const hasAccents = (name: string): boolean => normalizeName(name) !== lettersAndDigits(name);

/**
 * Every rotation of a name's words, joined without spaces, because platforms put the family name either first or last.
 */
export function nameOrderings(name: string): string[] {
  const words = name.split(/[\s,]+/);
  return words.map((_, turn) => [...words.slice(turn), ...words.slice(0, turn)].join(''));
}

export const splitNameIntoWords = (name: string): string[] =>
  name
    .split(/[\s,_-]+/)
    .map(lettersAndDigits)
    .filter(Boolean);

/** Whether `name` can be this person's. Moodle may put a username or a group's name before it. */
export function couldBeNameOf(name: string, { name: own = '', blindName }: Omit<Identity, 'ids'>): boolean {
  const [given, known] = [splitNameIntoWords(name), splitNameIntoWords(own)];
  if (blindName && lettersAndDigits(name).endsWith(lettersAndDigits(blindName))) return true;
  if (known.length === 0) return !blindName;
  return (
    known.every((word) => given.includes(word)) ||
    (given.length > 1 && given.every((word) => known.includes(word))) ||
    nameOrderings(own).map(lettersAndDigits).includes(lettersAndDigits(name))
  );
}

/**
 * Whether the name in a Canvas file name is a group's and not `owner`'s. Canvas writes a person's name without spaces,
 * family name first, and some versions drop the letters that are not ASCII. A roster may have a nickname, so unless
 * `owner` is Canvas's own record of the name, the family name at the start is enough.
 */
export function isGroupName(nameOnFile: string, owner: string, isFromCanvas: boolean): boolean {
  const onFile = lettersAndDigits(nameOnFile);
  const fits = (name: string): boolean => {
    const familyNames = name.includes(',') ? splitNameIntoWords(name).slice(0, 1) : splitNameIntoWords(name).slice(1);
    return (
      nameOrderings(name).map(lettersAndDigits).includes(onFile) ||
      (!isFromCanvas && familyNames.some((word) => onFile.startsWith(word)))
    );
  };
  return onFile !== '' && !fits(owner) && !fits(owner.replace(/\P{ASCII}/gu, ''));
}

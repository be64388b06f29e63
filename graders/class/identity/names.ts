// Compares people's names as rosters and platforms write them.
import { squash } from '../sheets/sheet.ts';
import type { Identity } from './ids.ts';

/** Like `squash`, but with the accents, which can be all that tells two names apart. */
export const spelling = (text: string): string =>
  text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}]/gu, '');

export const hasAccents = (name: string): boolean => spelling(name) !== squash(name);

/** Canvas runs the family name and the given name together; others put either first. */
export function orderings(name: string): string[] {
  const words = name.split(/[\s,]+/);
  return words.map((_, turn) => [...words.slice(turn), ...words.slice(0, turn)].join(''));
}

const wordsOf = (name: string): string[] =>
  name
    .split(/[\s,_-]+/)
    .map(squash)
    .filter(Boolean);

/** Whether `name` can be this person's. Moodle may put a username or a group's name before it. */
export function couldBeNameOf(name: string, { name: own = '', blindName }: Omit<Identity, 'ids'>): boolean {
  const [given, known] = [wordsOf(name), wordsOf(own)];
  if (blindName && squash(name).endsWith(squash(blindName))) return true;
  if (known.length === 0) return !blindName;
  return (
    known.every((word) => given.includes(word)) ||
    (given.length > 1 && given.every((word) => known.includes(word))) ||
    orderings(own).map(squash).includes(squash(name))
  );
}

/**
 * Whether the run-together name on a Canvas file is a group's and not `owner`'s. A roster may have a short form of
 * a name, so one word in common is enough. Some versions of Canvas drop the letters that are not ASCII.
 */
export function isGroupName(nameOnFile: string, owner: string): boolean {
  const forms = [owner, owner.replace(/\P{ASCII}/gu, '')];
  const parts = forms.flatMap((form) => [
    ...orderings(form).map(squash),
    ...wordsOf(form).filter(({ length }) => length > 2),
  ]);
  return squash(nameOnFile) !== '' && !parts.some((part) => part && squash(nameOnFile).includes(part));
}

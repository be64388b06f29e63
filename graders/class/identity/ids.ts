// An id has a kind, because each system numbers people in its own way: Canvas's user 12 need not be student 12.

export const ID_KINDS = {
  canvas: 'Canvas user id',
  moodle: 'Moodle participant',
  student: 'student number',
  login: 'login',
  github: 'GitHub username',
  email: 'email address',
  // These two are bare values: nothing says which of the kinds above they are.
  roster: "roster's id",
  folder: "folder's name",
};
export type IdKind = keyof typeof ID_KINDS;

export interface Id {
  kind: IdKind;
  value: string;
}

/** What a list or a submission says of a person. */
export interface Identity {
  ids: Id[];
  name?: string;
  /** What Moodle calls them in a download for blind marking: `Participant`, in the site's language. */
  blindName?: string;
}

export const isEmail = (value: string): boolean => /^\S+@\S+$/.test(value);

/** An email address is one, whatever column it is in. An empty value is no id. */
export const idsOf = (kind: IdKind, value: string | null | undefined): Id[] =>
  value ? [{ kind: isEmail(value) ? 'email' : kind, value }] : [];

export const isBare = ({ kind }: Id): boolean => kind === 'roster' || kind === 'folder';

export const idOfKind = ({ ids }: Pick<Identity, 'ids'>, kind: IdKind): string | undefined =>
  ids.find((id) => id.kind === kind)?.value;

/** An id with its kind, such as `canvas:12`. An instructor may write one in the overrides. */
export const labelOf = ({ kind, value }: Id): string => `${kind}:${value}`;

export const isSameValue = (a: Id, b: Id): boolean => a.value.toLowerCase() === b.value.toLowerCase();

/** The ids that two records give of one person. A bare value that the other record gives a kind to is no longer bare. */
export function mergeIds(...lists: Id[][]): Id[] {
  const all = [...new Map(lists.flat().map((id) => [labelOf(id), id])).values()];
  const isExplained = (id: Id): boolean =>
    isBare(id) && all.some((other) => isSameValue(id, other) && (!isBare(other) || other.kind > id.kind));
  return all.filter((id) => !isExplained(id));
}

/** Equal for values that differ only in case, punctuation or the leading zeros that a spreadsheet drops. */
export const looseValue = (value: string): string =>
  value
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}]|(?<!\d)0+(?=\d)/gu, '');

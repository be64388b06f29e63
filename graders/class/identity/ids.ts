// The ids by which a person is known. Each has a kind, since Canvas's user 12 need not be student 12.

export const ID_KINDS = {
  canvas: 'Canvas user id',
  moodle: 'Moodle participant',
  student: 'student number',
  login: 'login',
  github: 'GitHub username',
  email: 'email address',
  // These two kinds are untyped: the value could be an id of any kind above.
  roster: "roster's id",
  folder: "folder's name",
};
export type IdKind = keyof typeof ID_KINDS;

export interface Id {
  kind: IdKind;
  value: string;
}

/** The ids and the name that a roster, a gradebook or a submission gives for one person. */
export interface Identity {
  ids: Id[];
  name?: string;
  /** What Moodle calls them in a download for blind marking: `Participant`, in the site's language. */
  blindName?: string;
}

export const isEmail = (value: string): boolean => /^\S+@\S+$/.test(value);

/** A list of one id, or an empty list if there is no value. An email address always gets the kind `email`. */
export const idsOf = (kind: IdKind, value: string | null | undefined): Id[] =>
  value ? [{ kind: isEmail(value) ? 'email' : kind, value }] : [];

export const isOfUnknownIdKind = ({ kind }: Id): boolean => kind === 'roster' || kind === 'folder';

export const idOfKind = ({ ids }: Pick<Identity, 'ids'>, kind: IdKind): string | undefined =>
  ids.find((id) => id.kind === kind)?.value;

/** An id with its kind, such as `canvas:12`. An instructor may write one in the overrides. */
export const qualifiedId = ({ kind, value }: Id): string => `${kind}:${value}`;

export const haveSameIdValue = (a: Id, b: Id): boolean => a.value.toLowerCase() === b.value.toLowerCase();

/**
 * Merges lists of one person's ids. An untyped id is dropped if the same value also appears with a known kind. Of two
 * equal untyped ids the roster's is kept, since `roster` sorts after `folder`.
 */
export function mergeIds(...lists: Id[][]): Id[] {
  const all = [...new Map(lists.flat().map((id) => [qualifiedId(id), id])).values()];
  const isRedundant = (id: Id): boolean =>
    isOfUnknownIdKind(id) &&
    all.some((other) => haveSameIdValue(id, other) && (!isOfUnknownIdKind(other) || other.kind > id.kind));
  return all.filter((id) => !isRedundant(id));
}

/** Removes letter case, punctuation and leading zeros, which a person or a spreadsheet may have changed. */
export const normalizeId = (value: string): string =>
  value
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}]|(?<!\d)0+(?=\d)/gu, '');

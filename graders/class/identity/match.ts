// Matches people between hand-ins, the roster, the gradebook and Canvas's user list, by these rules in order:
//
// 1. Equal ids of the same kind are the same person, unless people type that id and the name points to another.
// 2. An untyped id, such as a folder's name, matches any kind, if it fits one person and nothing points to another.
// 3. A name matches if only one person has it, unless that person has a conflicting id.
import { groupBy, mostCommon } from '../../base/group.ts';
import { listInWords } from '../../base/show.ts';
import { haveSameIdValue, ID_KINDS, type Id, type Identity, idOfKind, isOfUnknownIdKind } from './ids.ts';
import { couldBeNameOf } from './names.ts';
import { PeopleList, type SharedIdMatch } from './people-list.ts';

export type IdentityMatch<P> =
  | { kind: 'found'; person: P }
  /** The identity could be any of `people`, or a second identity matches the same person equally well. */
  | { kind: 'ambiguous'; people: P[]; reason: string }
  /** Nobody matches. A listed id or name that nearly matches may be included, for a "Did you mean" message. */
  | { kind: 'none'; similarId?: string; similarName?: string };

export const matchedPerson = <P>(match: IdentityMatch<P> | undefined): P | undefined =>
  match?.kind === 'found' ? match.person : undefined;

/** How an identity was matched, from the strongest evidence to the weakest. */
const MATCH_STRENGTH = ['id', 'untyped id', 'name', 'name without accents'] as const;
interface RankedMatch<P> {
  match: IdentityMatch<P>;
  by?: (typeof MATCH_STRENGTH)[number];
}

const ID_KIND_ADVICE =
  'Say which kind of id is meant, with a roster whose column is called "student id", "canvas id", "username" or "email".';

/** Looks up each of the `given` identities in `people`. No person is matched to more than one identity. */
export function matchPeople<P extends Identity>(people: P[], given: Identity[]): IdentityMatch<P>[] {
  const list = new PeopleList(people);
  const identities = withoutFolderPrefix(given, (value) => list.hasValue(value));
  const links = identities.map((identity) => list.linksTo(identity));
  const comparable = comparableIdKinds(identities, links);
  const matches = identities.map(
    (identity, index) => matchByIds(identity, links[index] ?? [], list) ?? matchByName(identity, list, comparable),
  );
  return resolveDuplicateMatches(identities, matches);
}

const ambiguousMatch = <P>(people: P[], reason: string): RankedMatch<P> => ({
  match: { kind: 'ambiguous', people, reason },
});

const namesAgree = (identity: Identity, person: Identity): boolean =>
  Boolean(identity.name && person.name && couldBeNameOf(identity.name, person));

/** Matches a person by id, preferring ids of the same kind. Returns undefined if no id of `identity` is on the list. */
function matchByIds<P extends Identity>(
  identity: Identity,
  links: SharedIdMatch<P>[],
  list: PeopleList<P>,
): RankedMatch<P> | undefined {
  const sameKind = links.filter(({ own, theirs }) => own.kind === theirs.kind && !isOfUnknownIdKind(own));
  const hasSameKind = sameKind.length > 0;
  const bestLinks = hasSameKind ? sameKind : links;
  const candidates = narrowByName(identity, [...new Set(bestLinks.map(({ person }) => person))]);
  const [link] = bestLinks;
  const [person] = candidates;
  if (!person || !link) return undefined;
  if (candidates.length > 1) {
    const owners = links.map((each) => `the ${ID_KINDS[each.theirs.kind]} of ${displayName(each.person)}`);
    const advice = hasSameKind ? 'Correct the list.' : ID_KIND_ADVICE;
    return ambiguousMatch(candidates, `${link.own.value} is ${listInWords([...new Set(owners)])}. ${advice}`);
  }
  if (!hasSameKind) return matchByUntypedId(identity, person, link, list);
  const isTypedByHand = sameKind.every(({ own }) => own.kind !== 'canvas' && own.kind !== 'moodle');
  const namesake = isTypedByHand && !namesAgree(identity, person) && list.similarlyNamed(identity.name ?? '');
  if (!namesake || namesake === person) return { match: { kind: 'found', person }, by: 'id' };
  const reason = `${link.own.value} is the ${ID_KINDS[link.own.kind]} of ${displayName(person)}, but the name is ${identity.name}.`;
  return ambiguousMatch([person, namesake], `${reason} Correct whichever is wrong.`);
}

/** If the identity's name fits exactly one of the candidates, only that one remains. */
function narrowByName<P extends Identity>(identity: Identity, candidates: P[]): P[] {
  const named = candidates.filter((person) => namesAgree(identity, person));
  return named.length === 1 ? named : candidates;
}

/** An equal value of unknown kind may be a coincidence, so the match is ambiguous if another id or the name contradicts it. */
function matchByUntypedId<P extends Identity>(
  identity: Identity,
  person: P,
  { own, theirs }: SharedIdMatch<P>,
  list: PeopleList<P>,
): RankedMatch<P> {
  const found: RankedMatch<P> = { match: { kind: 'found', person }, by: 'untyped id' };
  if (namesAgree(identity, person)) return found;
  const otherIds = identity.ids.filter(({ kind }) => kind !== own.kind && kind !== theirs.kind);
  const conflictingId = otherIds.find((id) => hasConflictingId(id, identity, person));
  const namesake = list.similarlyNamed(identity.name ?? '');
  if (!conflictingId && !namesake) return found;
  const conflict = conflictingId
    ? `whose ${ID_KINDS[conflictingId.kind]} is not ${conflictingId.value}`
    : `but the name is ${identity.name}`;
  const reason = `${own.value} is the ${ID_KINDS[theirs.kind]} of ${displayName(person)}, ${conflict}.`;
  return ambiguousMatch(namesake ? [person, namesake] : [person], `${reason} ${ID_KIND_ADVICE}`);
}

/**
 * Matches a person by name, if only one person has that name and none of their ids conflicts with those of `identity`.
 */
function matchByName<P extends Identity>(
  identity: Identity,
  list: PeopleList<P>,
  comparable: Set<string>,
): RankedMatch<P> {
  // A folder may be named after its learner. The folder's name is then compared as a name, and not as an id.
  const name = identity.name || (idOfKind(identity, 'folder') ?? '');
  const ids = identity.ids.filter(({ value }) => value !== name);
  const [exact, plain] = [list.named(name), list.namedWithoutAccents(name)];
  const person = exact ?? plain;
  const differs = (other: P): boolean =>
    ids.some((id) => hasConflictingId(id, identity, other)) ||
    ids.some((id) => other.ids.some(({ kind }) => comparable.has(`${id.kind} ${kind}`)));
  if (!person || differs(person)) {
    const similarName = person ? undefined : list.similarlyNamed(name)?.name;
    return { match: { kind: 'none', similarId: list.similarId(identity), similarName } };
  }
  return { match: { kind: 'found', person }, by: exact ? 'name' : 'name without accents' };
}

/** Whether `person` has ids of the same kind as `id`, and none of them is one of `identity`'s. */
function hasConflictingId(id: Id, identity: Identity, person: Identity): boolean {
  const theirs = person.ids.filter(({ kind }) => kind === id.kind);
  return (
    !isOfUnknownIdKind(id) &&
    theirs.length > 0 &&
    !theirs.some((other) => identity.ids.some((own) => haveSameIdValue(own, other)))
  );
}

/**
 * Returns the pairs of id kinds, such as "folder login", that are treated as one kind: one of the two is untyped, and
 * their values are equal for at least half of the class. Two people whose ids differ in such a pair are not matched by
 * name.
 */
function comparableIdKinds<P>(identities: Identity[], links: SharedIdMatch<P>[][]): Set<string> {
  const pairs = links
    .flat()
    .filter(
      ({ own, theirs }) => [own, theirs].some(isOfUnknownIdKind) && own.kind !== 'moodle' && theirs.kind !== 'moodle',
    );
  const counts = groupBy(pairs, ({ own, theirs }) => `${own.kind} ${theirs.kind}`);
  return new Set([...counts].flatMap(([kinds, same]) => (same.length >= identities.length / 2 ? kinds : [])));
}

/**
 * If several identities match one person, the strongest match wins. If there is a tie, the tied matches are ambiguous.
 */
function resolveDuplicateMatches<P extends Identity>(
  identities: Identity[],
  matches: RankedMatch<P>[],
): IdentityMatch<P>[] {
  const indexesByPerson = groupBy(matches.keys(), (index) => matchedPerson(matches[index]?.match));
  // A folder that has a learner's name ranks as high as one that has their id, since both are that learner's work.
  const rankOf = (index: number): number => {
    const { by = 'id' } = matches[index] ?? {};
    const isFolder = identities[index]?.ids.every(({ kind }) => kind === 'folder' || kind === 'email');
    return isFolder && by !== 'name without accents' ? 0 : MATCH_STRENGTH.indexOf(by);
  };
  return matches.map(({ match }, index) => {
    if (match.kind !== 'found') return match;
    const duplicates = indexesByPerson.get(match.person) ?? [];
    const best = duplicates.filter((duplicate) => rankOf(duplicate) === Math.min(...duplicates.map(rankOf)));
    if (!best.includes(index)) return { kind: 'none' };
    if (best.length === 1) return match;
    const names = listInWords(best.map((duplicate) => identities[duplicate]?.ids[0]?.value ?? ''));
    const reason = `${names} match the same learner, ${displayName(match.person)}. Remove or rename all but one.`;
    return { kind: 'ambiguous', people: [match.person], reason };
  });
}

const displayName = ({ name, ids }: Identity): string => name || (ids[0]?.value ?? '');

/** Strips a prefix that all folder names share, such as `lab3-` in `lab3-alice`, if what remains are known ids. */
function withoutFolderPrefix(identities: Identity[], isKnown: (value: string) => boolean): Identity[] {
  const folders = identities.flatMap((identity) => idOfKind(identity, 'folder') ?? []);
  const prefixes = folders.flatMap((folder) =>
    [...folder.matchAll(/-/g)]
      .map(({ index }) => folder.slice(0, index + 1))
      .filter((prefix) => isKnown(folder.slice(prefix.length))),
  );
  const prefix = mostCommon(prefixes) ?? '';
  if (!folders.every((folder) => folder.startsWith(prefix) && !isKnown(folder))) return identities;
  const shortened = (id: Id): Id => (id.kind === 'folder' ? { ...id, value: id.value.slice(prefix.length) } : id);
  return identities.map((identity) => ({ ...identity, ids: identity.ids.map(shortened) }));
}

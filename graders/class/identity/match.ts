// Decides who is who. Hand-ins, the roster, the gradebook and Canvas's own list are all matched here, by these rules:
//
// 1. Two ids of one kind that are equal settle it.
// 2. Failing that, a bare value may be an id of any kind, if it fits one person and nothing points to another.
// 3. Failing that, a name that only one person has will do, unless an id of theirs differs.
import { commonest, groupBy } from '../../base/group.ts';
import { inWords } from '../../base/show.ts';
import { ID_KINDS, type Id, type Identity, idOfKind, isBare, isSameValue } from './ids.ts';
import { couldBeNameOf } from './names.ts';
import { type Link, PeopleList } from './people-list.ts';

export type Match<Who> =
  | { kind: 'found'; person: Who }
  /** It could be any of `people`, or another identity could be the same person. */
  | { kind: 'doubt'; people: Who[]; reason: string }
  /** `nearMiss` is an id on the list that may be a mistyped form of the identity's. */
  | { kind: 'none'; nearMiss?: string };

export const personIn = <Who>(match: Match<Who> | undefined): Who | undefined =>
  match?.kind === 'found' ? match.person : undefined;

/** How an identity was matched, from the strongest evidence to the weakest. */
const EVIDENCE = ['id', 'untyped id', 'name', 'name without accents'] as const;
interface Claim<Who> {
  match: Match<Who>;
  by?: (typeof EVIDENCE)[number];
}

const NAME_THE_KIND =
  'Say which kind of id is meant, with a roster whose column is called "student id", "canvas id", "username" or "email".';

/** The person on `people` behind each identity. No person is found twice. */
export function matchPeople<Who extends Identity>(people: Who[], given: Identity[]): Match<Who>[] {
  const list = new PeopleList(people);
  const identities = withoutSharedPrefix(given, (value) => list.hasValue(value));
  const links = identities.map((identity) => list.linksTo(identity));
  const comparable = comparableKinds(identities, links);
  const claims = identities.map(
    (identity, index) => byIds(identity, links[index] ?? [], list) ?? byName(identity, list, comparable),
  );
  return settleRivals(identities, claims);
}

const ambiguous = <Who>(people: Who[], reason: string): Claim<Who> => ({ match: { kind: 'doubt', people, reason } });

const namesAgree = (identity: Identity, person: Identity): boolean =>
  Boolean(identity.name && person.name && couldBeNameOf(identity.name, person));

/** Applies rules 1 and 2. Returns undefined if none of the identity's ids is on the list. */
function byIds<Who extends Identity>(
  identity: Identity,
  links: Link<Who>[],
  list: PeopleList<Who>,
): Claim<Who> | undefined {
  const sameKind = links.filter(({ own, theirs }) => own.kind === theirs.kind && !isBare(own));
  const hasSameKind = sameKind.length > 0;
  const bestLinks = hasSameKind ? sameKind : links;
  const candidates = narrowByName(identity, [...new Set(bestLinks.map(({ person }) => person))]);
  const [link] = bestLinks;
  const [person] = candidates;
  if (!person || !link) return undefined;
  if (candidates.length > 1) {
    const owners = links.map((each) => `the ${ID_KINDS[each.theirs.kind]} of ${describe(each.person)}`);
    const advice = hasSameKind ? 'Correct the list.' : NAME_THE_KIND;
    return ambiguous(candidates, `${link.own.value} is ${inWords([...new Set(owners)])}. ${advice}`);
  }
  return hasSameKind ? { match: { kind: 'found', person }, by: 'id' } : matchByUntypedId(identity, person, link, list);
}

/** If the identity's name fits exactly one of the candidates, only that one remains. */
function narrowByName<Who extends Identity>(identity: Identity, candidates: Who[]): Who[] {
  const named = candidates.filter((person) => namesAgree(identity, person));
  return named.length === 1 ? named : candidates;
}

/** An equal value of unknown kind may be a coincidence, so the match is ambiguous if another id or the name contradicts it. */
function matchByUntypedId<Who extends Identity>(
  identity: Identity,
  person: Who,
  { own, theirs }: Link<Who>,
  list: PeopleList<Who>,
): Claim<Who> {
  const otherIds = identity.ids.filter(({ kind }) => kind !== own.kind && kind !== theirs.kind);
  const conflictingId = otherIds.find((id) => differsInKind(id, identity, person));
  const namesake = list.named(identity.name ?? '');
  if (namesAgree(identity, person) || !(conflictingId || namesake))
    return { match: { kind: 'found', person }, by: 'untyped id' };
  const conflict = conflictingId
    ? `whose ${ID_KINDS[conflictingId.kind]} is not ${conflictingId.value}`
    : `but the name is ${identity.name}`;
  const reason = `${own.value} is the ${ID_KINDS[theirs.kind]} of ${describe(person)}, ${conflict}.`;
  return ambiguous(namesake ? [person, namesake] : [person], `${reason} ${NAME_THE_KIND}`);
}

/** Applies rule 3. */
function byName<Who extends Identity>(identity: Identity, list: PeopleList<Who>, comparable: Set<string>): Claim<Who> {
  // A folder may be named after its learner. That name is then no id that could differ.
  const name = identity.name || (idOfKind(identity, 'folder') ?? '');
  const ids = identity.ids.filter(({ value }) => value !== name);
  const [exact, plain] = [list.named(name), list.namedWithoutAccents(name)];
  const person = exact ?? plain;
  const differs = (other: Who): boolean =>
    ids.some((id) => differsInKind(id, identity, other)) ||
    ids.some((id) => other.ids.some(({ kind }) => comparable.has(`${id.kind} ${kind}`)));
  if (!person || differs(person)) return { match: { kind: 'none', nearMiss: list.nearMiss(identity) } };
  return { match: { kind: 'found', person }, by: exact ? 'name' : 'name without accents' };
}

/** Whether `person` has ids of the same kind as `id`, and none of them is one of `identity`'s. */
function differsInKind(id: Id, identity: Identity, person: Identity): boolean {
  const theirs = person.ids.filter(({ kind }) => kind === id.kind);
  return (
    !isBare(id) && theirs.length > 0 && !theirs.some((other) => identity.ids.some((own) => isSameValue(own, other)))
  );
}

/** If most bare values turn out to be ids of one kind, so are the rest, and one that differs outweighs a name. */
function comparableKinds<Who>(identities: Identity[], links: Link<Who>[][]): Set<string> {
  const pairs = links.flat().filter(({ own, theirs }) => own.kind !== 'moodle' && theirs.kind !== 'moodle');
  const counts = groupBy(pairs, ({ own, theirs }) => `${own.kind} ${theirs.kind}`);
  return new Set([...counts].flatMap(([kinds, same]) => (2 * same.length >= identities.length ? kinds : [])));
}

/** Of several claims on one person, the one with the strongest evidence wins. Equal claims are all in doubt. */
function settleRivals<Who extends Identity>(identities: Identity[], claims: Claim<Who>[]): Match<Who>[] {
  const claimants = new Map<Who | undefined, number[]>();
  for (const [index, { match }] of claims.entries())
    if (match.kind === 'found') claimants.set(match.person, [...(claimants.get(match.person) ?? []), index]);
  // Two folders that both name one learner are two versions of their work, however each names them.
  const rankOf = (index: number): number => {
    const { by = 'id' } = claims[index] ?? {};
    const isFolder = identities[index]?.ids.every(({ kind }) => kind === 'folder' || kind === 'email');
    return isFolder && by !== 'name without accents' ? 0 : EVIDENCE.indexOf(by);
  };
  return claims.map(({ match }, index) => {
    if (match.kind !== 'found') return match;
    const rivals = claimants.get(match.person) ?? [];
    const best = rivals.filter((rival) => rankOf(rival) === Math.min(...rivals.map(rankOf)));
    if (!best.includes(index)) return { kind: 'none' };
    if (best.length === 1) return match;
    const names = inWords(best.map((rival) => identities[rival]?.ids[0]?.value ?? ''));
    const reason = `${names} claim the same learner, ${describe(match.person)}. Remove or rename all but one.`;
    return { kind: 'doubt', people: [match.person], reason };
  });
}

const describe = ({ name, ids }: Identity): string => name || (ids[0]?.value ?? '');

/** Clones in a folder that has been renamed still share what comes before the login. */
function withoutSharedPrefix(identities: Identity[], isKnown: (value: string) => boolean): Identity[] {
  const folders = identities.flatMap((identity) => idOfKind(identity, 'folder') ?? []);
  const prefixes = folders.flatMap((folder) =>
    [...folder.matchAll(/-/g)]
      .map(({ index }) => folder.slice(0, index + 1))
      .filter((prefix) => isKnown(folder.slice(prefix.length))),
  );
  const prefix = commonest(prefixes) ?? '';
  if (!folders.every((folder) => folder.startsWith(prefix) && !isKnown(folder))) return identities;
  const shortened = (id: Id): Id => (id.kind === 'folder' ? { ...id, value: id.value.slice(prefix.length) } : id);
  return identities.map((identity) => ({ ...identity, ids: identity.ids.map(shortened) }));
}

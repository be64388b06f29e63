// Builds the list of learners from the hand-ins and the roster, and works out who owns each hand-in.
import { groupBy } from '../../base/group.ts';
import type { HandIn } from '../download/split.ts';
import { idsOf, mergeIds, qualifiedId } from '../identity/ids.ts';
import { type IdentityMatch, matchedPerson, matchPeople } from '../identity/match.ts';
import { isStaff, type Person } from '../sheets/people.ts';
import { assignGroupWork, groupNamedBy, groupsOf, mergeHandIns } from './groups.ts';
import type { LearnerDraft } from './row.ts';

const emptyLearnerLists = (): Pick<LearnerDraft, 'overrides' | 'notes' | 'ambiguities'> => ({
  overrides: [],
  notes: [],
  ambiguities: [],
});

/** Creates a learner with no hand-in from a row of the roster or the gradebook. */
export function learnerFromPerson({ ids, name, section, identifier, role }: Person): LearnerDraft {
  return { ...emptyLearnerLists(), id: ids[0]?.value ?? name, ids, name, section, identifier, role };
}

/** Everyone who handed in, and then the other students on the roster. `entries` are the people in the gradebook. */
export function buildLearnerList(handIns: HandIn[], roster: Person[] | undefined, entries: Person[]): LearnerDraft[] {
  const submitters = withGradebookIds(submittersOf(handIns, entries), entries);
  if (!roster) return submitters;

  const groups = groupsOf(roster);
  const rosterIds = new Set(roster.flatMap(({ ids }) => ids.map(({ value }) => value.toLowerCase())));
  // A hand-in may be named after one of the roster's groups. It is not if the platform has said who its authors are,
  // or if its name is a person's id. A Moodle group's number may equal a person's by chance, so there that is ignored.
  const teams = submitters.map(({ handIn, id, groupIds }) => {
    const hasKnownAuthors = groupIds !== undefined;
    const isPersonsId = handIn?.platform !== 'moodle' && rosterIds.has(id.toLowerCase());
    return handIn && !hasKnownAuthors && !isPersonsId ? groupNamedBy(handIn, groups) : undefined;
  });
  const individuals = submitters.filter((_, index) => !teams[index]);
  const matches = matchPeople(roster, individuals);
  const present = individuals.map((learner, index) => withRosterDetails(learner, matches[index]));

  const learnerOf = new Map(
    roster.flatMap((person) => (isStaff(person) ? [] : [[person, learnerFromPerson(person)] as const])),
  );
  for (const [index, match] of matches.entries())
    if (match.kind === 'found') learnerOf.set(match.person, present[index] as LearnerDraft);
  for (const match of matches)
    if (match.kind === 'ambiguous')
      for (const person of match.people) learnerOf.get(person)?.ambiguities.push(match.reason);
  for (const group of groups) {
    const members = group.members.flatMap((person) => learnerOf.get(person) ?? []);
    const groupHandIns = submitters.filter((_, index) => teams[index] === group).flatMap(({ handIn }) => handIn ?? []);
    // This sets the `handIn` of each member who has no work of their own.
    assignGroupWork(group.name, members, groupHandIns);
  }
  return [...new Set([...present, ...learnerOf.values()])];
}

/**
 * Creates a learner for each author of each hand-in. The platform may list several: Gradescope in the download, and
 * Moodle as a group in the gradebook. Those get `groupIds`, the names by which a mark can refer to all of them.
 */
function submittersOf(handIns: HandIn[], entries: Person[]): LearnerDraft[] {
  const groups = groupsOf(entries);
  const learners = handIns.flatMap((handIn): LearnerDraft[] => {
    const { id, name, platform, submitters } = handIn;
    const group = platform === 'moodle' ? groupNamedBy(handIn, groups) : undefined;
    if (group)
      return group.members.map((member) => ({
        ...learnerFromPerson(member),
        handIn,
        group: group.name,
        groupIds: [group.name],
      }));
    if (submitters)
      return submitters.map((submitter) => ({
        ...emptyLearnerLists(),
        ...submitter,
        id: submitter.ids[0]?.value ?? id,
        handIn,
        group: submitters.length > 1 ? id : undefined,
        groupIds: [id],
      }));
    const kind = platform && platform !== 'gradescope' && /^\d+$/.test(id) ? platform : 'folder';
    return [{ ...emptyLearnerLists(), id, ids: idsOf(kind, id), name, handIn }];
  });
  // Hand-ins that belong to the same learner are merged. This happens if two groups have one name, or someone submits
  // twice.
  return [...groupBy(learners, ({ ids, name }) => `${ids.slice(0, 1).map(qualifiedId)}/${name}`).values()].map(
    (same) => {
      const handIn = mergeHandIns(same.flatMap((learner) => learner.handIn ?? []));
      return { ...(same[0] as LearnerDraft), handIn, isLate: handIn?.isLate, uploads: handIn?.uploads };
    },
  );
}

/** Adds each learner's other ids and full name from the gradebook, if it is from the same platform as the download. */
function withGradebookIds(learners: LearnerDraft[], entries: Person[]): LearnerDraft[] {
  const matches = matchPeople(entries, learners);
  return learners.map((learner, index) => {
    const entry = matchedPerson(matches[index]);
    if (!entry || !learner.handIn?.platform || entry.ids[0]?.kind !== learner.handIn.platform) return learner;
    return { ...learner, ids: mergeIds(learner.ids, entry.ids), name: entry.name || learner.name };
  });
}

function withRosterDetails(learner: LearnerDraft, match: IdentityMatch<Person> = { kind: 'none' }): LearnerDraft {
  if (match.kind === 'ambiguous') return { ...learner, isUnmatched: true, ambiguities: [match.reason] };
  if (match.kind === 'none') {
    const [similar, own] = match.similarId
      ? [match.similarId, learner.id]
      : [match.similarName, learner.name ?? learner.id];
    const advice = similar ? ` Did you mean "${similar}"? If so, write it as "${own}" there.` : '';
    return { ...learner, isUnmatched: true, notes: [`Not matched to anyone on the roster.${advice}`] };
  }
  const { ids, name, section, identifier } = match.person;
  return { ...learner, ids: mergeIds(learner.ids, ids), name: name || learner.name, section, identifier };
}

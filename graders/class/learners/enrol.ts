// Who is in the class, and whose each hand-in is.
import { groupBy } from '../../base/group.ts';
import type { HandIn } from '../download/split.ts';
import { idsOf, labelOf, mergeIds } from '../identity/ids.ts';
import { type Match, matchPeople, personIn } from '../identity/match.ts';
import { isStaff, type Person } from '../sheets/people.ts';
import { groupNamedBy, groupsOf, shareWork, together } from './groups.ts';
import type { Enrolled } from './row.ts';

const blank = (): Pick<Enrolled, 'overrides' | 'notes' | 'doubts'> => ({ overrides: [], notes: [], doubts: [] });

/** A person on a list, before it is known whether they handed in. */
export function absent({ ids, name, section, identifier, role }: Person): Enrolled {
  return { ...blank(), id: ids[0]?.value ?? name, ids, name, section, identifier, role };
}

/** Everyone who handed in, and then the other students on the roster. `entries` are the people in the gradebook. */
export function enrol(handIns: HandIn[], roster: Person[] | undefined, entries: Person[]): Enrolled[] {
  const submitters = withPlatformsRecords(submittersOf(handIns, entries), entries);
  if (!roster) return submitters;

  const groups = groupsOf(roster);
  const values = new Set(roster.flatMap(({ ids }) => ids.map(({ value }) => value.toLowerCase())));
  const teams = submitters.map(({ handIn, id, groupIds }) =>
    handIn && !groupIds && (handIn.platform === 'moodle' || !values.has(id.toLowerCase()))
      ? groupNamedBy(handIn, groups)
      : undefined,
  );
  const individuals = submitters.filter((_, index) => !teams[index]);
  const matches = matchPeople(roster, individuals);
  const present = individuals.map((learner, index) => onRoster(learner, matches[index]));

  const learnerOf = new Map(roster.flatMap((person) => (isStaff(person) ? [] : [[person, absent(person)] as const])));
  for (const [index, match] of matches.entries())
    if (match.kind === 'found') learnerOf.set(match.person, present[index] as Enrolled);
  for (const match of matches)
    if (match.kind === 'doubt') for (const person of match.people) learnerOf.get(person)?.doubts.push(match.reason);
  for (const group of groups) {
    const members = group.members.flatMap((person) => learnerOf.get(person) ?? []);
    const named = submitters.flatMap(({ handIn }, index) => (teams[index] === group && handIn) || []);
    shareWork(group.name, members, named);
  }
  return [...new Set([...present, ...learnerOf.values()])];
}

/** Who made each hand-in, as far as the platform says: Gradescope's submitters, or a Moodle group's members. */
function submittersOf(handIns: HandIn[], entries: Person[]): Enrolled[] {
  const groups = groupsOf(entries);
  const learners = handIns.flatMap((handIn): Enrolled[] => {
    const { id, name, platform, submitters } = handIn;
    const group = platform === 'moodle' ? groupNamedBy(handIn, groups) : undefined;
    if (group)
      return group.members.map((member) => ({ ...absent(member), handIn, group: group.name, groupIds: [group.name] }));
    if (submitters)
      return submitters.map((submitter) => ({
        ...blank(),
        ...submitter,
        id: submitter.ids[0]?.value ?? id,
        handIn,
        group: submitters.length > 1 ? id : undefined,
        groupIds: [id],
      }));
    const kind = platform && platform !== 'gradescope' && /^\d+$/.test(id) ? platform : 'folder';
    return [{ ...blank(), id, ids: idsOf(kind, id), name, handIn }];
  });
  // Two groups can have one name, and two submissions one submitter.
  return [...groupBy(learners, ({ ids, name }) => `${ids.slice(0, 1).map(labelOf)}/${name}`).values()].map((same) => {
    const handIn = together(same.flatMap((learner) => learner.handIn ?? []));
    return { ...(same[0] as Enrolled), handIn, isLate: handIn?.isLate, uploads: handIn?.uploads };
  });
}

/** A platform's gradebook knows the other ids and the full name behind each id in its download. */
function withPlatformsRecords(learners: Enrolled[], entries: Person[]): Enrolled[] {
  const matches = matchPeople(entries, learners);
  return learners.map((learner, index) => {
    const entry = personIn(matches[index]);
    if (!entry || !learner.handIn?.platform || entry.ids[0]?.kind !== learner.handIn.platform) return learner;
    return { ...learner, ids: mergeIds(learner.ids, entry.ids), name: entry.name || learner.name };
  });
}

function onRoster(learner: Enrolled, match: Match<Person> = { kind: 'none' }): Enrolled {
  if (match.kind === 'doubt') return { ...learner, isUnmatched: true, doubts: [match.reason] };
  if (match.kind === 'none') {
    const advice = match.nearMiss ? ` Did you mean "${match.nearMiss}"? If so, write it as "${learner.id}" there.` : '';
    return { ...learner, isUnmatched: true, notes: [`Not matched to anyone on the roster.${advice}`] };
  }
  const { ids, name, section, identifier } = match.person;
  return { ...learner, ids: mergeIds(learner.ids, ids), name: name || learner.name, section, identifier };
}

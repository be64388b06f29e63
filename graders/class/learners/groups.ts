// Work that several learners handed in together.
import { groupBy } from '../../base/group.ts';
import type { HandIn } from '../download/split.ts';
import { holdsFiles, mayHoldCode } from '../download/unpack.ts';
import { spelling } from '../identity/names.ts';
import type { Person } from '../sheets/people.ts';
import type { Enrolled } from './row.ts';

export interface Group {
  name: string;
  members: Person[];
}

export function groupsOf(people: Person[]): Group[] {
  const members = people.filter(({ group }) => group);
  const byName = groupBy(members, ({ group = '' }) => group.toLowerCase().replace(/\s+/g, ' '));
  return [...byName.values()].map((same) => ({ name: same[0]?.group ?? '', members: same }));
}

/** The group that a hand-in is named after. Platforms drop punctuation from such a name, or turn it into hyphens. */
export function groupNamedBy({ id, name = id }: HandIn, groups: Group[]): Group | undefined {
  const fitting = groups.filter((group) => spelling(group.name) === spelling(name));
  return fitting.length === 1 ? fitting[0] : fitting.find((group) => group.name === name);
}

/** Several hand-ins as one, which is graded only if they all hold the same work. */
export function together(handIns: HandIn[]): HandIn | undefined {
  const [first, second] = handIns;
  if (!first || !second) return first;
  return {
    ...first,
    versions: handIns.flatMap(({ versions }) => versions),
    notes: handIns.flatMap(({ notes }) => notes),
    uploads: handIns.flatMap(({ uploads = [] }) => uploads),
    isLate: handIns.every(({ isLate }) => isLate),
  };
}

/**
 * A member with code of their own is graded on that. The others get what was handed in under the group's name, which is
 * `groupsOwn`, or else the work of the other members.
 */
export function shareWork(group: string, members: Enrolled[], groupsOwn: HandIn[]): void {
  const holding = (holds: typeof holdsFiles): Enrolled[] => members.filter(({ handIn }) => handIn && holds(handIn));
  const authors = holding(holding(mayHoldCode).length > 0 || groupsOwn.some(mayHoldCode) ? mayHoldCode : holdsFiles);
  const named = groupsOwn.filter(holdsFiles);
  const shared = together(named.length > 0 ? named : [...new Set(authors.flatMap(({ handIn }) => handIn ?? []))]);
  const isGroups = named.length > 0 || spelling(shared?.name ?? '') === spelling(group);
  const source = isGroups ? group : `${authors.map(({ id }) => id).join(' and ')}, who is in ${group} too`;
  for (const member of members) {
    member.group = group;
    member.groupIds = [
      group,
      ...(member.groupIds ?? []),
      ...groupsOwn.flatMap(({ id, platform }) => (platform ? [] : id)),
    ];
    if (authors.includes(member)) {
      if (named.length > 0) member.notes.push(`Graded on their own work, though ${group} handed in too.`);
      continue;
    }
    if (!shared) continue;
    if (member.handIn && holdsFiles(member.handIn))
      member.notes.push(`Their own upload has no code, so they were graded on the work of ${source}.`);
    else if (!isGroups)
      member.notes.push(
        `They handed in nothing, and were graded on the work of ${source}. If that is no team, call the roster's column "section".`,
      );
    member.uploads = [...(member.uploads ?? []), ...(shared.uploads ?? [])];
    member.isLate = shared.isLate;
    member.handIn = shared;
    member.doubts.push(...(isGroups ? [] : authors.flatMap(({ doubts }) => doubts)));
  }
}

// Work that several learners handed in together.
import { groupBy } from '../../base/group.ts';
import type { HandIn } from '../download/split.ts';
import { spelling } from '../sheets/match.ts';
import type { Person } from '../sheets/people.ts';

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

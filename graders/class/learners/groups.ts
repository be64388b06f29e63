// Work that several learners handed in together.
import { groupBy } from '../../base/group.ts';
import type { HandIn } from '../download/split.ts';
import { hasFiles, mayContainCode } from '../download/unpack.ts';
import { normalizeName } from '../identity/names.ts';
import type { Person } from '../sheets/people.ts';
import type { LearnerDraft } from './row.ts';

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
  const fitting = groups.filter((group) => normalizeName(group.name) === normalizeName(name));
  return fitting.length === 1 ? fitting[0] : fitting.find((group) => group.name === name);
}

/**
 * Merges hand-ins into one with several versions. It is graded later only if all its versions have the same content.
 */
export function mergeHandIns(handIns: HandIn[]): HandIn | undefined {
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
 * Decides which work each member of a group is graded on. A member who uploaded code is graded on that. The others get
 * `groupHandIns`, which were handed in under the group's name, or else the work of the other members.
 */
export function assignGroupWork(group: string, members: LearnerDraft[], groupHandIns: HandIn[]): void {
  const whoseWork = (test: typeof hasFiles): LearnerDraft[] => members.filter(({ handIn }) => handIn && test(handIn));
  const hasAnyCode = whoseWork(mayContainCode).length > 0 || groupHandIns.some(mayContainCode);
  const authors = whoseWork(hasAnyCode ? mayContainCode : hasFiles);
  const named = groupHandIns.filter(hasFiles);
  const shared = mergeHandIns(named.length > 0 ? named : [...new Set(authors.flatMap(({ handIn }) => handIn ?? []))]);
  const isNamedAfterGroup = named.length > 0 || normalizeName(shared?.name ?? '') === normalizeName(group);
  for (const member of members) {
    member.group = group;
    member.groupIds = [
      group,
      ...(member.groupIds ?? []),
      ...groupHandIns.flatMap(({ id, platform }) => (platform ? [] : id)),
    ];
    if (authors.includes(member)) {
      if (named.length > 0) member.notes.push(`Graded on their own work, though ${group} handed in too.`);
      continue;
    }
    if (!shared) continue;
    member.usesTeammatesWork = !isNamedAfterGroup;
    member.uploads = [...(member.uploads ?? []), ...(shared.uploads ?? [])];
    member.isLate = shared.isLate;
    member.handIn = shared;
    member.ambiguities.push(...(isNamedAfterGroup ? [] : authors.flatMap(({ ambiguities }) => ambiguities)));
  }
}

// Who is in the class, and whose each hand-in is.
import { groupBy } from '../../base/group.ts';
import type { HandIn } from '../download/split.ts';
import { holdsFiles, mayHoldCode } from '../download/unpack.ts';
import { matchPeople } from '../sheets/match.ts';
import type { Person } from '../sheets/people.ts';
import { groupNamedBy, groupsOf, together } from './groups.ts';
import type { Learner } from './row.ts';

export type Enrolled = Omit<Learner, 'folder'>;

const withWork = (handIn: HandIn | undefined): Pick<Learner, 'handIn' | 'isLate' | 'uploads'> => ({
  handIn,
  isLate: handIn?.isLate,
  uploads: handIn?.uploads,
});

/** A person on a list, before it is known whether they handed in. */
export const absent = ({ ids, name, section, platform }: Person): Enrolled => ({
  id: ids[0] ?? name,
  name,
  platform,
  aliases: ids,
  section,
  overrides: [],
  notes: [],
});

/** Everyone who handed in, and then everyone else on the roster. `participants` are those of a Moodle worksheet. */
export function enrol(handIns: HandIn[], roster: Person[] | undefined, participants: Person[]): Enrolled[] {
  const makers = makersOf(handIns, participants);
  if (!roster) return makers;

  const groups = groupsOf(roster);
  const ids = new Set(roster.flatMap((person) => person.ids.map((id) => id.toLowerCase())));
  const teamOf = ({ handIn, id, platform, groupIds }: Enrolled) =>
    handIn && !groupIds && (platform === 'moodle' || !ids.has(id.toLowerCase()))
      ? groupNamedBy(handIn, groups)
      : undefined;
  const teams = makers.map(teamOf);
  const people = makers.filter((_, index) => !teams[index]);
  const owners = matchPeople(roster, people);
  const claims = groupBy(people.entries(), ([index]) => String(owners[index]?.row.line));
  const present = people.map((learner, index) => {
    const owner = owners[index];
    const rivals = claims.get(String(owner?.row.line))?.flatMap(([, other]) => (other === learner ? [] : other.id));
    return onRoster(learner, owner, rivals ?? []);
  });

  const learnerOf = new Map(roster.map((person) => [person, absent(person)]));
  for (const [index, owner] of owners.entries()) if (owner) learnerOf.set(owner, present[index] as Enrolled);
  for (const group of groups) {
    const members = group.members.flatMap((person) => learnerOf.get(person) ?? []);
    const own = makers.filter((_, index) => teams[index] === group);
    share(
      group.name,
      members,
      own.flatMap(({ handIn }) => handIn ?? []),
    );
  }
  return [...new Set([...present, ...learnerOf.values()])];
}

/** Who made each hand-in, as far as the platform says: Gradescope's submitters, or a Moodle group's members. */
function makersOf(handIns: HandIn[], participants: Person[]): Enrolled[] {
  const groups = groupsOf(participants);
  const makers = handIns.flatMap((handIn): Enrolled[] => {
    const { id, name, platform, submitters } = handIn;
    const common = { ...withWork(handIn), platform, overrides: [], notes: [] };
    const group = platform === 'moodle' ? groupNamedBy(handIn, groups) : undefined;
    if (group)
      return group.members.map((member) => ({
        ...absent(member),
        ...common,
        group: group.name,
        groupIds: [group.name],
      }));
    if (!submitters) return [{ ...common, id, name }];
    return submitters.map(({ ids, name: own }) => ({
      ...common,
      id: ids[0] ?? id,
      name: own,
      aliases: ids,
      group: submitters.length > 1 ? id : undefined,
      groupIds: [id],
    }));
  });
  // Two groups can have one name, and two submissions one submitter.
  return [...groupBy(makers, ({ id, name }) => `${id}/${name}`).values()].map((same) => ({
    ...(same[0] as Enrolled),
    ...withWork(together(same.flatMap(({ handIn }) => handIn ?? []))),
  }));
}

function onRoster(learner: Enrolled, owner: Person | undefined, rivals: string[]): Enrolled {
  if (!owner) return { ...learner, isUnmatched: true, notes: ['Not matched to anyone on the roster.'] };
  return {
    ...learner,
    name: owner.name || learner.name,
    aliases: [...owner.ids, ...(learner.aliases ?? [])],
    section: owner.section,
    notes: rivals.length > 0 ? [`Claims the same learner on the roster as ${rivals.join(', ')}.`] : [],
  };
}

/** A member with code of their own is graded on that. The others get the group's, or else that of the other members. */
function share(group: string, members: Enrolled[], groupsOwn: HandIn[]): void {
  const holding = (holds: typeof holdsFiles): Enrolled[] => members.filter(({ handIn }) => handIn && holds(handIn));
  const withOwn = holding(holding(mayHoldCode).length > 0 || groupsOwn.some(mayHoldCode) ? mayHoldCode : holdsFiles);
  const named = groupsOwn.filter(holdsFiles);
  const shared = together(named.length > 0 ? named : [...new Set(withOwn.flatMap(({ handIn }) => handIn ?? []))]);
  for (const member of members) {
    member.group = group;
    member.groupIds = [
      group,
      ...(member.groupIds ?? []),
      ...groupsOwn.flatMap(({ id, platform }) => (platform ? [] : id)),
    ];
    if (withOwn.includes(member)) {
      if (named.length > 0) member.notes.push(`Graded on their own work, though ${group} handed in too.`);
      continue;
    }
    if (member.handIn && holdsFiles(member.handIn))
      member.notes.push(`Their own upload has no code, so they were graded on the work of ${group}.`);
    Object.assign(member, shared && withWork(shared));
  }
}

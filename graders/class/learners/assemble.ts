// Brings the download and the instructor's sheets together, as the list of learners to grade.
import { InputError } from '../../base/errors.ts';
import type { HandIn } from '../download/split.ts';
import { holdsFiles } from '../download/unpack.ts';
import { matchPeople } from '../sheets/match.ts';
import type { OverrideRow } from '../sheets/overrides.ts';
import type { Person } from '../sheets/people.ts';
import { absent, type Enrolled, enrol } from './enrol.ts';
import { type Finder, finderOf, withOwnIds } from './ids.ts';
import type { Learner } from './row.ts';

export interface Sources {
  handIns: HandIn[];
  roster?: Person[];
  gradebook?: { people: Person[]; submitted: Set<Person>; late: Set<Person> };
  overrides: OverrideRow[];
  fixes?: { folder: string; handIns: HandIn[] };
  missingIsZero: boolean;
  /** The ids of those whose work earlier downloads held. This one's are added to it. */
  handedIn: Set<string>;
}

const byId = new Intl.Collator('en', { numeric: true });

/** In the order of their ids. */
export function assemble({
  handIns,
  roster,
  gradebook,
  overrides,
  fixes,
  missingIsZero,
  handedIn,
}: Sources): Learner[] {
  const listed = gradebook?.people ?? [];
  const participants = listed.filter(({ platform }) => platform === 'moodle');
  const enrolled = enrol(handIns, roster, participants);
  const matched = gradebook ? inGradebook(enrolled, gradebook, roster !== undefined) : enrolled;

  // Someone who is only in the gradebook gets a row when there is a score to give them.
  const entries = new Set(matched.map(({ entry }) => entry));
  const rest = listed.filter((person) => !entries.has(person)).map((entry) => ({ ...absent(entry), entry }));
  const everyone = withOwnIds([...matched, ...rest]);
  const [learners, others] = [everyone.slice(0, matched.length), everyone.slice(matched.length)];
  const find = finderOf(learners, others);
  for (const learner of everyone) {
    const { id, aliases = [], entry, handIn } = learner;
    const ids = [id, ...aliases, ...(entry?.ids ?? [])];
    if (handIn && holdsFiles(handIn)) for (const each of ids) handedIn.add(each);
    learner.isKnownToHaveWork = ids.some((each) => handedIn.has(each)) || (entry && gradebook?.submitted.has(entry));
  }
  if (fixes) applyFixes(fixes, find);
  applyOverrides(overrides, find);
  const wanted = others.filter((other) => (missingIsZero && !roster) || other.isFixed || other.overrides.length > 0);
  return [...learners, ...wanted].sort((a, b) => byId.compare(a.id, b.id));
}

function inGradebook(
  learners: Enrolled[],
  { people, late }: Required<Sources>['gradebook'],
  hasRoster: boolean,
): Enrolled[] {
  // Moodle's own name for a hand-in is what tells a participant's number from a group's.
  const identities = learners.map((learner) =>
    learner.platform === 'moodle' && !learner.groupIds ? { ...learner, name: learner.handIn?.name } : learner,
  );
  const entries = matchPeople(people, identities);
  return learners.map((learner, index) => {
    const entry = entries[index];
    if (entry)
      return {
        ...learner,
        entry,
        name: (hasFullName(learner, entry) ? learner.name : entry.name) || learner.name,
        groupIds: learner.groupIds ?? (entry.group === undefined ? undefined : [entry.group]),
        section: learner.section ?? entry.section,
        isLate: learner.isLate || late.has(entry),
      };
    if (!learner.handIn || !holdsFiles(learner.handIn)) return learner;
    const namesake = people.find(({ ids, platform }) => platform === 'moodle' && ids[0] === learner.id);
    const note =
      namesake && learner.platform === 'moodle'
        ? [`The worksheet's participant ${learner.id} is ${namesake.name}, and it has no group called ${learner.name}.`]
        : [];
    return { ...learner, isUnmatched: learner.isUnmatched || !hasRoster, notes: [...learner.notes, ...note] };
  });
}

/** In Canvas's download a name is run together, without capitals. In Moodle's, it may follow the name of a group. */
const hasFullName = ({ name, platform, handIn }: Enrolled, { group }: Person): boolean =>
  Boolean(name) && !(name === handIn?.name && (platform === 'canvas' || name?.startsWith(`${group}-`)));

/** A fix for one member wins over a fix for their group. */
function applyFixes({ folder, handIns }: Required<Sources>['fixes'], find: Finder): void {
  const targets = handIns.map((fix) => ({ fix, learners: find(fix.id, folder) }));
  const applied = new Map<Learner, (typeof targets)[number]>();
  for (const target of targets.toSorted((a, b) => b.learners.length - a.learners.length)) {
    for (const learner of target.learners) {
      const earlier = applied.get(learner);
      if (earlier?.learners.length === target.learners.length)
        throw new InputError(`${folder}: ${earlier.fix.id} and ${target.fix.id} are both fixes for ${learner.id}.`);
      applied.set(learner, target);
      if (!learner.isFixed) learner.beforeFix = learner.handIn;
      learner.handIn = target.fix;
      learner.isFixed = true;
    }
  }
}

/** Adjustments add up, but a score or a check can be set to only one value. */
function applyOverrides(rows: OverrideRow[], find: Finder): void {
  const settled = new Map<string, { points: number; place: string }>();
  for (const { id, override, place } of rows) {
    for (const learner of find(id, place)) {
      learner.overrides = [...learner.overrides, override];
      if (override.kind !== 'score' && override.kind !== 'check') continue;
      const what = `${override.kind === 'check' ? override.check : 'the score'} of ${learner.id}`;
      const earlier = settled.get(what);
      if (earlier && earlier.points !== override.points)
        throw new InputError(
          `${place}: ${what} is set to ${override.points} here, and to ${earlier.points} in ${earlier.place}.`,
        );
      settled.set(what, { points: override.points, place });
    }
  }
}

// Brings the download and the instructor's sheets together, as the list of learners to grade.
import { InputError } from '../../base/errors.ts';
import type { HandIn } from '../download/split.ts';
import { hasFiles } from '../download/unpack.ts';
import type { GradebookEntry } from '../gradebook/gradebook.ts';
import { type LearnerFinder, learnerFinder } from '../identity/find.ts';
import { idOfKind, mergeIds } from '../identity/ids.ts';
import { type IdentityMatch, matchPeople } from '../identity/match.ts';
import { isGroupName, normalizeName } from '../identity/names.ts';
import type { OverrideRow } from '../sheets/overrides.ts';
import type { Person } from '../sheets/people.ts';
import { buildLearnerList, learnerFromPerson } from './enrol.ts';
import type { Learner, LearnerDraft } from './row.ts';
import { withUniqueIds } from './unique-ids.ts';

export interface LearnerSources {
  handIns: HandIn[];
  roster?: Person[];
  /** The people in the gradebook, if there is one. */
  entries?: GradebookEntry[];
  overrides: OverrideRow[];
  fixes?: { folder: string; handIns: HandIn[] };
  missingIsZero: boolean;
}

const idCollator = new Intl.Collator('en', { numeric: true });

/** Returns the learners sorted by id. */
export function assembleLearners({
  handIns,
  roster,
  entries,
  overrides,
  fixes,
  missingIsZero,
}: LearnerSources): Learner[] {
  const enrolled = buildLearnerList(handIns, roster, entries ?? []);
  const matches = entries ? matchPeople(entries, enrolled) : [];
  const matched = enrolled.map((learner, index) =>
    entries ? withGradebookEntry(learner, matches[index], entries, roster !== undefined) : learner,
  );

  const taken = new Set(matched.map(({ entry }) => entry));
  const rest = (entries ?? [])
    .filter((entry) => !taken.has(entry))
    .map((entry) => ({ ...learnerFromPerson(entry), entry }));
  const everyone = withUniqueIds([...matched, ...rest].map(withCanvasGroup));
  for (const match of matches) {
    if (match.kind !== 'ambiguous') continue;
    for (const { entry, ambiguities } of everyone)
      if (entry && match.people.includes(entry)) ambiguities.push(match.reason);
  }
  const find = learnerFinder(everyone);
  if (fixes) applyFixedSubmissions(fixes, find);
  applyOverrides(overrides, find);

  // Someone who is only in the gradebook is included if they may get a score, or if a match with them is ambiguous.
  const isWanted = ({ isFixed, overrides: own, ambiguities, entry }: Learner): boolean =>
    (missingIsZero && !roster && !entry?.isTestStudent) || isFixed || own.length + ambiguities.length > 0;
  return everyone
    .filter((learner, index) => index < matched.length || isWanted(learner))
    .sort((a, b) => idCollator.compare(a.id, b.id));
}

function withGradebookEntry(
  learner: LearnerDraft,
  match: IdentityMatch<GradebookEntry> | undefined,
  entries: GradebookEntry[],
  hasRoster: boolean,
): LearnerDraft {
  if (match?.kind === 'found') {
    const entry = match.person;
    return {
      ...learner,
      entry,
      ids: mergeIds(learner.ids, entry.ids),
      name: learner.name || entry.name,
      groupIds: learner.groupIds ?? (entry.group === undefined ? undefined : [entry.group]),
      section: learner.section ?? entry.section,
      isLate: learner.isLate || entry.isLate,
      notes: [...learner.notes, ...(entry.isDraft ? ['Moodle has this work as a draft that was not submitted.'] : [])],
    };
  }
  const hasWork = learner.handIn !== undefined && hasFiles(learner.handIn);
  const isUnmatched = learner.isUnmatched || (hasWork && (!hasRoster || match?.kind === 'ambiguous'));
  if (match?.kind === 'ambiguous')
    return { ...learner, isUnmatched, ambiguities: [...learner.ambiguities, match.reason] };

  const number = idOfKind(learner, 'moodle');
  const other = number && entries.find((entry) => idOfKind(entry, 'moodle') === number);
  const notes = [
    other &&
      `The worksheet's participant ${number} is ${other.name || other.blindName}, and it has no group called ${learner.name}.`,
    match?.similarId && `Not matched to anyone in the gradebook. Did you mean "${match.similarId}"?`,
  ].flatMap((note) => note || []);
  return { ...learner, isUnmatched, notes: [...learner.notes, ...notes] };
}

/**
 * Detects group work on Canvas, whose download has a group's files once, under the group's name and one member's id.
 */
function withCanvasGroup(learner: LearnerDraft): LearnerDraft {
  const { handIn, name = '', group, entry } = learner;
  if (handIn?.platform !== 'canvas' || !handIn.name) return learner;
  const isOwn = idOfKind(learner, 'canvas') === handIn.id;
  const isNamedAfterGroup = group !== undefined && normalizeName(handIn.name) === normalizeName(group);
  return isNamedAfterGroup || (isOwn && isGroupName(handIn.name, entry?.name ?? name, entry !== undefined))
    ? { ...learner, canvasGroup: handIn.name }
    : learner;
}

/**
 * If an id fits several learners, this records the ambiguity on each, which withholds their scores, and returns none.
 */
function unambiguousLearners({ learners, ambiguity }: ReturnType<LearnerFinder>): Learner[] {
  if (!ambiguity) return learners;
  for (const learner of learners) learner.ambiguities.push(ambiguity);
  return [];
}

/**
 * Replaces learners' work with the corrected copies in --fixes. A copy for one member wins over one for their group.
 */
function applyFixedSubmissions({ folder, handIns }: Required<LearnerSources>['fixes'], find: LearnerFinder): void {
  const targets = handIns.map((fix) => ({ fix, learners: unambiguousLearners(find({ id: fix.id, place: folder })) }));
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
function applyOverrides(rows: OverrideRow[], find: LearnerFinder): void {
  const setPoints = new Map<string, { points: number; place: string }>();
  for (const { override, ...reference } of rows) {
    const { place } = reference;
    for (const learner of unambiguousLearners(find(reference))) {
      learner.overrides = [...learner.overrides, override];
      if (override.kind !== 'score' && override.kind !== 'check') continue;
      const what = `${override.kind === 'check' ? override.check : 'the score'} of ${learner.id}`;
      const earlier = setPoints.get(what);
      if (earlier && earlier.points !== override.points)
        throw new InputError(
          `${place}: ${what} is set to ${override.points} here, and to ${earlier.points} in ${earlier.place}. Remove one of the two.`,
        );
      setPoints.set(what, { points: override.points, place });
    }
  }
}

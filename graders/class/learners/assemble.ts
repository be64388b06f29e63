// Brings the download and the instructor's sheets together, as the list of learners to grade. Each gets their
// overrides, which are the rows of marks that name them, and any fix, which is a corrected copy of their work.
import { join } from 'node:path';
import { InputError } from '../../base/errors.ts';
import type { Fix } from '../download/download.ts';
import type { HandIn } from '../download/split.ts';
import { hasFiles } from '../download/unpack.ts';
import type { GradebookEntry } from '../gradebook/gradebook.ts';
import { type LearnerReference, learnerFinder } from '../identity/find.ts';
import { idOfKind, mergeIds } from '../identity/ids.ts';
import { type IdentityMatch, matchPeople } from '../identity/match.ts';
import { isGroupName, normalizeName } from '../identity/names.ts';
import { findConflict, placeOf, targetOf, valueSetBy } from '../marks/override.ts';
import type { OverridesFile } from '../sheets/overrides.ts';
import type { Person } from '../sheets/people.ts';
import { buildLearnerList, learnerFromPerson } from './enrol.ts';
import type { Learner, LearnerDraft } from './row.ts';
import { withUniqueIds } from './unique-ids.ts';

export interface LearnerSources {
  handIns: HandIn[];
  roster?: Person[];
  /** The people in the gradebook, if there is one. */
  entries?: GradebookEntry[];
  /** The rows of the overrides that have an id. */
  overrides: OverridesFile['rows'];
  fixes: Fix[];
  /** Whether an earlier run had a learner with this id. A mark for them is no mistake, though this run lacks them. */
  isKnownId(id: string): boolean;
}

const idCollator = new Intl.Collator('en', { numeric: true });

/** Returns the learners sorted by id, and a notice for each mark whose learner this run does not have. */
export function assembleLearners({ handIns, roster, entries, overrides, fixes, isKnownId }: LearnerSources): {
  learners: Learner[];
  notices: string[];
} {
  const enrolled = buildLearnerList(handIns, roster, entries ?? []);
  const matches = entries ? matchPeople(entries, enrolled) : [];
  const matched = enrolled.map((learner, index) =>
    entries ? withGradebookEntry(learner, matches[index], entries, roster !== undefined) : learner,
  );

  const taken = new Set(matched.map(({ entry }) => entry));
  const rest = (entries ?? [])
    .filter((entry) => !taken.has(entry))
    .map((entry) => ({ ...learnerFromPerson(entry), entry, isOffRoster: roster !== undefined }));
  const everyone = withUniqueIds([...matched, ...rest].map(withCanvasGroup).map(withMoodleGroup));
  for (const match of matches) {
    if (match.kind !== 'ambiguous') continue;
    for (const { entry, ambiguities } of everyone)
      if (entry && match.people.includes(entry)) ambiguities.push(match.reason);
  }
  const find = learnerFinder(everyone);
  const notices: string[] = [];
  /** If an id fits several learners, this records that on each, which withholds their scores, and returns none. */
  function learnersNamed(reference: LearnerReference, isBlank = false): Learner[] {
    const { learners, ambiguity, unknown } = find(reference);
    if (isBlank) return ambiguity ? [] : learners;
    if (unknown && !isKnownId(reference.id)) throw new InputError(unknown);
    if (unknown) notices.push(`${reference.place}: ${reference.id} is not in this run, so their mark is not applied.`);
    if (!ambiguity) return learners;
    for (const learner of learners) learner.ambiguities.push(ambiguity);
    return [];
  }
  applyFixes(fixes.map((fix) => ({ fix, learners: learnersNamed({ id: fix.id, place: fix.folder }) })));
  for (const { id, name, override } of overrides) {
    const isBlank = override.kind === 'comment' && !override.reason;
    for (const learner of learnersNamed({ id, name, place: placeOf(override) }, isBlank))
      learner.overrides = [...learner.overrides, override];
  }
  everyone.forEach(assertNoConflict);

  const isListed = ({ entry, handIn, overrides: own, ambiguities }: Learner): boolean =>
    !entry?.isTestStudent || handIn !== undefined || own.length + ambiguities.length > 0;
  return { learners: everyone.filter(isListed).sort((a, b) => idCollator.compare(a.id, b.id)), notices };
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

/** Detects group work on Moodle, whose download has one folder for the group, under the group's name and number. */
function withMoodleGroup(learner: LearnerDraft): LearnerDraft {
  const { handIn, group } = learner;
  if (handIn?.platform !== 'moodle' || group === undefined || normalizeName(handIn.name ?? '') !== normalizeName(group))
    return learner;
  // The number is left out if two of the download's groups have this name, since either could be theirs.
  const [{ source = '' } = {}, another] = handIn.versions;
  const folder = source.replace(/_assignsubmission_(?:file|onlinetext)(_?).*/s, '_assignsubmission_file$1');
  return { ...learner, moodleGroup: { folder, number: another ? '' : handIn.id } };
}

/** Replaces learners' work with the corrected copies. A copy for one member wins over one for their group. */
function applyFixes(targets: { fix: Fix; learners: Learner[] }[]): void {
  const applied = new Map<Learner, (typeof targets)[number]>();
  for (const target of targets.toSorted((a, b) => b.learners.length - a.learners.length)) {
    const { fix, learners } = target;
    for (const learner of learners) {
      const earlier = applied.get(learner);
      if (earlier?.learners.length === learners.length)
        throw new InputError(
          `${join(earlier.fix.folder, earlier.fix.id)} and ${join(fix.folder, fix.id)} are both fixes for ${learner.id}.`,
        );
      applied.set(learner, target);
      if (!earlier) learner.beforeFix = learner.handIn;
      learner.handIn = fix;
      learner.fixedAt = fix.changedAt;
    }
  }
}

/** Rows with conditions may never both apply, so only the others can be refused before anything is graded. */
function assertNoConflict({ id, overrides }: Learner): void {
  const unconditional = overrides.filter(({ conditions }) =>
    Object.values(conditions).every((each) => each === undefined),
  );
  const [first, second] = findConflict(unconditional) ?? [];
  if (first && second)
    throw new InputError(
      `${placeOf(second)}: ${targetOf(first)} of ${id} is set to ${valueSetBy(second)} here, and to ${valueSetBy(first)} in ${placeOf(first)}. Remove one of the two.`,
    );
}

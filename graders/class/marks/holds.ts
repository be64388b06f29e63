// Decides who is held: their score is in no sheet and no upload, because it may not be the one that a person means.
// Holds are never stored. Each is derived from its cause on every run, so it lasts exactly as long as its cause does.
import { abbreviatedList } from '../download/item.ts';
import { hasFiles } from '../download/unpack.ts';
import type { ClassRubric, Learner, LearnerRow } from '../learners/row.ts';
import type { LearnerRecord, WorkVersion } from '../output/formats.ts';
import { fixKey, fullMarksOf, latestVersion } from './history.ts';
import { describeOverride, findConflict, type Override, placeOf, setsGrade, targetOf } from './override.ts';

const SET_THE_SCORE = 'or set the score in the overrides.';

export interface HoldContext {
  rubric: ClassRubric;
  record: LearnerRecord;
  /** Why nobody can get a zero for missing work yet, if there is a reason. */
  doubtAboutZeros?: string;
}

/** Withholds the final score of `row` if any cause of a hold is present. */
export function withHolds(row: LearnerRow, context: HoldContext): LearnerRow {
  const { rubric, record } = context;
  const latest = latestVersion(row, record);
  const staleMarks = row.overrides.flatMap((override) => {
    const message = whyStale(override, latest, record, rubric);
    return message ? { message, staleMark: placeOf(override) } : [];
  });
  const conflict = findConflict(row.overrides);
  // A learner's own score or excusal says what the grade is, so the doubts about the grader's score no longer matter.
  const isSettled = row.entry?.isExcused || row.overrides.some((each) => !each.isRule && setsGrade(each));
  const messages = [
    ...row.ambiguities,
    conflict &&
      `${conflict.map(placeOf).join(' and ')} set ${targetOf(conflict[0])} differently. ${conflict[0].isRule ? 'Give this learner a row of their own.' : 'Remove one of the two.'}`,
    ...(isSettled ? [] : doubtsAboutGradersScore(row, latest, context)),
    ...record.typed.map(
      ({ change, file }) =>
        `You ${change} in grades.csv, which is not read. Make that change in the overrides, or delete ${file} to drop it.`,
    ),
  ];
  const holds = [...staleMarks, ...messages.flatMap((message) => (message ? { message } : []))];
  if (holds.length === 0) return row;
  const lead =
    row.score === undefined || (row.status === 'missing' && !isSettled) ? [] : [`Held, with ${row.score} so far.`];
  const notes = [...lead, ...new Set(holds.map(({ message }) => message)), ...row.notes];
  return { ...row, holds, notes, score: undefined, isExcused: false, heldScore: row.score };
}

function doubtsAboutGradersScore(
  row: LearnerRow,
  latest: WorkVersion,
  { record, doubtAboutZeros }: HoldContext,
): (string | false | undefined)[] {
  // A fix is the instructor's corrected copy of the work, which is graded in its place.
  const versionAtFix = row.fixedAt === undefined ? undefined : record.marks[fixKey(row)]?.version;
  return [
    row.status === 'missing' && row.score !== undefined && (doubtAboutZero(row, record) ?? doubtAboutZeros),
    row.graderLimitation && `${row.graderLimitation} Put a corrected copy in --fixes, ${SET_THE_SCORE}`,
    row.betterPart &&
      `What was graded earns ${row.earned}, and ${row.betterPart.name} would earn ${row.betterPart.score}. Put the part that counts in --fixes, ${SET_THE_SCORE}`,
    versionAtFix &&
      versionAtFix.download !== latest.download &&
      `They have handed in other work since the fix was made. Update the fix from the new work, remove it, ${SET_THE_SCORE}`,
  ];
}

/**
 * An override is stale if the work or the full marks have changed since it set a score or a check's points. This says
 * what changed, or returns undefined.
 */
function whyStale(
  override: Override,
  latest: WorkVersion,
  { marks }: LearnerRecord,
  rubric: ClassRubric,
): string | undefined {
  const seen = marks[override.key];
  if (!seen?.target || override.kind === 'excusal') return undefined;
  const advice = `Remove that row (${placeOf(override)}), or confirm it by editing its points or its reason.`;
  const fullMarks = fullMarksOf(rubric)[seen.target];
  if (override.share === undefined && (seen.fullMarks ?? fullMarks) !== fullMarks)
    return `You gave this mark when ${seen.target} was out of ${seen.fullMarks}: "${describeOverride(override)}". It is now out of ${fullMarks}. ${advice}`;
  // A rule selects its learners anew on every run, so it belongs to no version of their work.
  if (override.isRule) return undefined;
  const change = changeSince(seen.version, latest, override);
  return change && `${change} since you gave this mark: "${describeOverride(override)}". ${advice}`;
}

function changeSince(seen: WorkVersion, latest: WorkVersion, override: Override): string | undefined {
  if (override.kind === 'check' && override.check in seen.answers)
    return seen.answers[override.check] === latest.answers[override.check] ? undefined : 'Their answers have changed';
  // A score ends the holds for newer work behind a fix and for a better part, so its author must have seen those too.
  const isUploadChanged =
    seen.download !== latest.download || (latest.betterPart !== undefined && latest.betterPart !== seen.betterPart);
  return seen.work !== latest.work || (override.kind === 'score' && isUploadChanged)
    ? 'Their work has changed'
    : undefined;
}

/** Why a learner who is not in this download may still have work to come, or may not be a student. */
function doubtAboutZero({ entry, role, overrides }: LearnerRow, { hasHandedIn }: LearnerRecord): string | undefined {
  if (hasHandedIn || entry?.hasSubmitted)
    return `They have handed in, and this download lacks it, so they get no zero. Download all the work, ${SET_THE_SCORE}`;
  if (entry?.extension)
    return `Moodle says "${entry.extension}", so they get no zero while that extension may be running. Grade again after it, ${SET_THE_SCORE}`;
  if (overrides.some(({ kind }) => kind === 'extension'))
    return `They have an extension, so they get no zero. Remove that row once it has run out, ${SET_THE_SCORE}`;
  return role && `Their role is "${role}", so they get no zero. Change it to "student" on the roster, ${SET_THE_SCORE}`;
}

/** Why nobody can get a zero for missing work yet, such as a hand-in whose owner is unknown. */
export function doubtAboutAllZeros(learners: Learner[]): string | undefined {
  const withWork = learners.filter(({ handIn }) => handIn && hasFiles(handIn));
  const unmatched = withWork.filter(({ isUnmatched }) => isUnmatched).map(({ id }) => id);
  if (unmatched.length > 0)
    return `Missing work gets no zero until it is known whose work this is: ${abbreviatedList(unmatched)}.`;
  const groups = withWork.flatMap(({ canvasGroup, group }) => (group === undefined && canvasGroup) || []);
  if (groups.length === 0) return undefined;
  return `They may be in a group that handed in (${abbreviatedList(groups)}), so they get no zero. Give a roster with a "group" column, ${SET_THE_SCORE}`;
}

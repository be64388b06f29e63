// Decides who is held. A grade is a claim about one person and one version of their work. Where either is in doubt,
// the learner gets no score and is in no upload, and the instructor is told what would settle it.
import { hashOf } from '../../base/hash.ts';
import { someOf } from '../download/item.ts';
import { holdsFiles } from '../download/unpack.ts';
import type { LearnerRecord } from '../output/formats.ts';
import type { Override } from '../sheets/overrides.ts';
import { describeOverride } from './explain.ts';
import { showsAnswers } from './mark.ts';
import { isAutomaticZero, type Learner, type Row } from './row.ts';

const OR_SET_THE_SCORE = 'or set the score in the overrides.';

/** Why nobody in the class can be known to have handed in nothing, if that is so. */
export function doubtAboutZeros(learners: Learner[]): string | undefined {
  const withWork = learners.filter(({ handIn }) => handIn && holdsFiles(handIn));
  const unmatched = withWork.filter(({ isUnmatched }) => isUnmatched).map(({ id }) => id);
  if (unmatched.length > 0)
    return `Missing work gets no zero until it is known whose work this is: ${someOf(unmatched)}.`;
  const groups = withWork.flatMap(({ canvasGroup, group }) => (group === undefined && canvasGroup) || []);
  if (groups.length === 0) return undefined;
  return `They may be in a group that handed in (${someOf(groups)}), so they get no zero. Give a roster with a "group" column, ${OR_SET_THE_SCORE}`;
}

/** `row`, held if need be. `record` is what earlier runs knew of the learner, and is brought up to date. */
export function withHolds(row: Row, record: LearnerRecord, classDoubt: string | undefined): Row {
  const isSetByHand = row.overrides.some(({ kind }) => kind === 'score');
  const reasons = [
    ...new Set(row.doubts),
    row.score !== undefined && isAutomaticZero(row) && (doubtAboutZero(row, record) ?? classDoubt),
    !isSetByHand && row.graderDoubt && `${row.graderDoubt} Put a corrected copy in --fixes, ${OR_SET_THE_SCORE}`,
    ...row.overrides.map((override) => outdatedMark(override, row, record)),
    outdatedFix(row, record),
    unusedEdit(row, record),
  ].filter((reason) => typeof reason === 'string');

  if (row.work) record.work = row.work;
  record.work ??= '';
  for (const writing of row.result?.writings ?? []) record.answers[writing.check] = answersIn(row, writing.check) ?? '';
  record.overrides = overridesOf(row);
  record.hasHandedIn ||= row.work !== '';

  if (reasons.length === 0) return row;
  const lead = row.score === undefined || isAutomaticZero(row) ? [] : [`Held, with ${row.score} so far.`];
  return { ...row, score: undefined, heldScore: row.score, notes: [...lead, ...reasons, ...row.notes] };
}

/** A zero needs evidence that this is a student who handed in nothing, and may no longer do so. */
function doubtAboutZero({ entry, role }: Row, { hasHandedIn }: LearnerRecord): string | undefined {
  if (hasHandedIn || entry?.hasSubmitted)
    return `They have handed in, and this download lacks it, so they get no zero. Download all the work, ${OR_SET_THE_SCORE}`;
  if (entry?.extension)
    return `Moodle says "${entry.extension}", so they get no zero while that extension may be running. Grade again after it, ${OR_SET_THE_SCORE}`;
  return (
    role && `Their role is "${role}", so they get no zero. Change it to "student" on the roster, ${OR_SET_THE_SCORE}`
  );
}

function answersIn({ result }: Row, check: string): string | undefined {
  const writing = result?.writings.find((each) => each.check === check);
  return writing && hashOf(writing.answers.map(({ answer }) => answer));
}

/**
 * A row that sets a score or a check belongs to the work that it was given for. When toolgrade first meets the row, that
 * is the work that the last run showed the instructor. So editing the row is how they confirm it for newer work.
 */
function outdatedMark(override: Override, row: Row, record: LearnerRecord): string | undefined {
  if (override.kind !== 'score' && override.kind !== 'check') return undefined;
  const subject = override.kind === 'check' ? override.check : 'score';
  if (override.kind === 'check' && !row.result) return undefined;
  const isWritten = override.kind === 'check' && (subject in record.answers || answersIn(row, subject) !== undefined);
  const [now, lastShown] = isWritten
    ? [answersIn(row, subject) ?? '', record.answers[subject]]
    : [row.work, record.work];

  // The sheet of written answers may be older than the last run, and itself says what was marked.
  const writing = row.result?.writings.find(({ check }) => check === subject);
  const isFirst = !Object.keys(record.marks).some((key) => key.startsWith(`${subject} `));
  const shown = isFirst && writing && override.shown?.answers.length ? override.shown.answers : undefined;
  const inSheet = shown && writing && (showsAnswers(shown, writing) ? now : hashOf(shown));

  const key = `${subject} ${hashOf([describeOverride(override)])}`;
  record.marks[key] ??= inSheet ?? lastShown ?? now;
  // A download that lacks their work is no sign that it has changed.
  if (record.marks[key] === now || row.work === '') return undefined;
  const what = isWritten ? 'answers have' : 'work has';
  return `Their ${what} changed since you gave this mark: "${describeOverride(override)}". Remove that row of the overrides, or confirm it by editing its points or its reason.`;
}

/** A fix is graded in place of the download on every run, so it would hide work that the learner hands in later. */
function outdatedFix({ isFixed, work, workBeforeFix = '' }: Row, record: LearnerRecord): string | undefined {
  if (!isFixed) return undefined;
  if (record.fix?.fix !== work) record.fix = { fix: work, download: workBeforeFix };
  if (workBeforeFix === '' || workBeforeFix === record.fix.download) return undefined;
  return 'They have handed in other work since the fix was made. Update the fix from the new work, or remove it.';
}

const overridesOf = ({ overrides }: Row): string => hashOf(overrides.map(describeOverride));

/** Points that were typed into grades.csv have no effect, so the score that they were meant to change must not go out. */
function unusedEdit(row: Row, record: LearnerRecord): string | undefined {
  const { edit } = record;
  if (edit && (edit.score === row.score || (record.overrides ?? overridesOf(row)) !== overridesOf(row)))
    record.edit = null;
  if (!record.edit) return undefined;
  return `You ${record.edit.change} in grades.csv, which is not read. Make that change in the overrides, or delete ${record.edit.file} to drop it.`;
}

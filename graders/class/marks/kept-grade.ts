// Decides whether toolgrade may write over a learner's grade on Canvas or Moodle. It may replace a grade of its own,
// and keeps one that a person entered. To tell them apart, the learner's record lists each score that toolgrade has
// sent, as a share: a fraction of full marks.
import type { LearnerRecord } from '../output/formats.ts';
import { roundPoints } from '../sheets/sheet.ts';

/** A number, or an excusal. */
export type Grade = number | 'EX';

/** A learner's grade as the platform has it now. */
export interface PlatformGrade {
  /** A number, "EX", any other text such as a letter grade, or undefined if there is no grade. */
  value: number | string | undefined;
  /** Turns a score, as a fraction of full marks, into a grade on the platform's scale. */
  gradeOf(share: number): number;
  /** True if the platform's own policy for missing work gave it. */
  isAutomatic?: boolean;
  /** The fraction that toolgrade's last comment on the platform gives, which proves that it was posted. */
  postedShare?: number;
}

export interface GradeDecision {
  /** `none` says that the platform has toolgrade's grade already, and `keep` that a person's grade stands. */
  action: 'none' | 'write' | 'keep';
  /** Whether a person entered the platform's grade. It is then written over only as --overwrite asks. */
  isByHand: boolean;
  current: PlatformGrade;
  /** toolgrade's grade as a fraction of full marks, and on the platform's scale. */
  share: Grade;
  grade: Grade;
}

/** Turns a share into a grade on a scale that goes up to `outOf`. */
export const scaleScore = (share: number, outOf: number): number => roundPoints(share * outOf);

/** A platform may round a grade to two decimals, which moves it by up to 0.005. */
const ROUNDING_TOLERANCE = 0.006;

export const isSameGrade = (value: PlatformGrade['value'], grade: Grade): boolean =>
  typeof value === 'number' && typeof grade === 'number'
    ? Math.abs(value - grade) < ROUNDING_TOLERANCE
    : value === grade;

/** `share` is toolgrade's score as a fraction of full marks, or its excusal. */
export function decideWhoseGrade(
  share: Grade,
  current: PlatformGrade,
  { shares: sentShares, byHand: shareEnteredByHand }: LearnerRecord,
  overwrite: boolean,
): GradeDecision {
  const { value, gradeOf, isAutomatic, postedShare } = current;
  const isOnPlatform = (each: number | null | undefined): boolean =>
    typeof each === 'number' && isSameGrade(value, gradeOf(each));
  const isFromToolgrade = [...sentShares, postedShare].some(isOnPlatform) && !isOnPlatform(shareEnteredByHand);
  // An empty grade is a person's decision only if toolgrade is known to have posted one there.
  const isByHand = value === undefined ? postedShare !== undefined : !isFromToolgrade && !isAutomatic;
  const grade = share === 'EX' ? share : gradeOf(share);
  // Even --overwrite leaves an excusal or a letter grade alone.
  const isKept = typeof value === 'string' || (isByHand && !overwrite);
  return { action: isSameGrade(value, grade) ? 'none' : isKept ? 'keep' : 'write', isByHand, current, share, grade };
}

/** Records a grade that is about to be sent, so that a later run can tell it from a person's. */
export function recordGrade({ action, isByHand, current, share }: GradeDecision, record: LearnerRecord): void {
  if (share === 'EX') return;
  // A person who entered the same grade first still owns it, so later runs treat it as entered by hand.
  if (action === 'none' && isByHand) {
    record.byHand = share;
    return;
  }
  if (record.byHand === share) record.byHand = null;
  // Grades older than the platform's are forgotten. If one of them reappears, a person must have entered it.
  const platformIndex = record.shares.findLastIndex((each) => isSameGrade(current.value, current.gradeOf(each)));
  record.shares = [...record.shares.slice(Math.max(0, platformIndex)).filter((each) => each !== share), share];
}

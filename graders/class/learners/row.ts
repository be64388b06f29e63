// A learner at each stage of a run: a `Learner` before grading, and a `LearnerRow` with their result and final score.
// An override is a row of the instructor's marks, a rule is an override for all who meet its conditions, and a fix is a
// corrected copy of a learner's work.
import type { MarkedCheck } from '../../grade/result/marked.ts';
import type { CheckResult, Note, Result } from '../../grade/result/result.ts';
import type { HandIn } from '../download/split.ts';
import type { GradebookEntry } from '../gradebook/gradebook.ts';
import type { Identity } from '../identity/ids.ts';
import { type Override, setsGrade } from '../marks/override.ts';
import type { PointLimits } from '../sheets/override-cells.ts';

/** Someone who handed in, or whom the roster or the gradebook lists. */
export interface Learner extends Identity {
  /** The learner's id in grades.csv, which is unique in the class. */
  id: string;
  /** Where their files go, relative to the output folder. */
  folder: string;
  section?: string;
  /** The teacher's own name for them in GitHub Classroom. */
  identifier?: string;
  /** Their role on the roster, if it is not a student's. */
  role?: string;
  /** The group whose work they share. */
  group?: string;
  /** The names by which an overrides row or a corrected copy in --fixes can refer to the learner's whole group. */
  groupIds?: string[];
  /** The files that they handed in. The members of a group share the same object. */
  handIn?: HandIn;
  /** The ids of the attachments that they handed in on Canvas. */
  uploads?: number[];
  /** Whether they handed in no code themselves, and are graded on the upload of another member of their group. */
  usesTeammatesWork?: boolean;
  /** When the fix was last changed, if `handIn` is a corrected copy from the instructor's folder of fixes. */
  fixedAt?: number;
  /** The learner's original hand-in, if a corrected copy replaced it. */
  beforeFix?: HandIn;
  /** The name of the group that Canvas has their work under, if it is not under their own. */
  canvasGroup?: string;
  /** The name and the number of their group's folder, if Moodle has their work under the group. */
  moodleGroup?: { folder: string; number: string };
  isLate?: boolean;
  /** Whether there is a roster, and only the gradebook lists them. They may be another instructor's to grade. */
  isOffRoster?: boolean;
  /** Whether they handed in work but could not be matched to anyone on the roster or in the gradebook. */
  isUnmatched?: boolean;
  /** Their row in the gradebook. */
  entry?: GradebookEntry;
  /** The overrides that name them. Once a row has its final score, these are all that took effect, rules included. */
  overrides: Override[];
  /** Messages for the instructor about this learner. */
  notes: string[];
  /**
   * Reasons why it is unclear who this learner is, or which override or corrected copy applies to them. If there are
   * any, their score is withheld.
   */
  ambiguities: string[];
}

/** A learner who has not yet been assigned an output folder. */
export type LearnerDraft = Omit<Learner, 'folder'>;

/**
 * The part of a result that the class reports need. It is kept small, since a whole class's summaries stay in memory.
 */
export interface ResultSummary extends Pick<Result, 'submissionHash'> {
  checks: (Pick<MarkedCheck, 'id' | 'status' | 'points' | 'blockedBy' | 'isAdjusted'> &
    Pick<MarkedCheck, 'mistake' | 'message' | 'hint' | 'where' | 'excerpt' | 'seen'> & {
      /** The grader's own points, if an override has set `points`. */
      earned?: number;
    })[];
  /** The grader's notes to the learner. Notes for the instructor are in the row's `notes` instead. */
  notes: Note[];
  /**
   * Answers that the instructor may want to grade by hand, with the check that scores them and its automatic points.
   */
  writtenAnswers: { check: string; points: number; answers: { question: string; answer: string }[] }[];
  /**
   * The row labels of the lab-specific tables in this learner's report, each with whether a row with that label shows a
   * problem. For each label, the class reports count the learners who have a problem.
   */
  flags: { table: string; label: string; isFlagged: boolean }[];
}

/** Why a learner's score is withheld. The message tells the instructor what ends it. */
interface Hold {
  message: string;
  /** The file and the line of a mark, if the cause is that the work or the points have changed since it was given. */
  staleMark?: string;
}

/** One line of `grades.csv`. */
export interface LearnerRow extends Omit<Learner, 'handIn' | 'beforeFix'> {
  status: 'graded' | 'missing' | 'unreadable' | 'error';
  /** A hash of the work that was graded, or an empty string if nothing was handed in. */
  work: string;
  /** A hash of the learner's original work, if a corrected copy was graded instead. */
  workBeforeFix?: string;
  /** Why their upload could not be read, without the advice that `notes` has for the instructor. */
  unreadableCause?: string;
  /** Explains how the grader's resource limits or its Python installation may have cost the learner points. */
  graderLimitation?: string;
  /** The part of the upload that would earn the most, if it is not the one that was graded. */
  betterPart?: { name: string; score: number; hash: string };
  /** The hash that an output folder of an older format has for this same upload, by the format's number. */
  formerWork?: Partial<Record<2 | 3, string>>;
  /** Like `formerWork`, for `workBeforeFix`. */
  formerWorkBeforeFix?: Partial<Record<2 | 3, string>>;
  /** The `notes` that say which files were graded, or why they did not run. They matter only if points were lost. */
  fileNotes: string[];
  /** Whether every submitted file is the lab's starter code, unchanged. */
  isStarter?: boolean;
  /** The final score. A row that is not graded has one only from an override or from `missingIsZero`. */
  score?: number;
  /** The grader's own score, with the bonus if that counts. */
  earned?: number;
  isExcused?: boolean;
  /** A sentence for each step from the grader's points to the final score, and for each comment. */
  scoreLines?: string[];
  /** The rules that select this learner, and that a row of their own outranks. */
  outranked?: Override[];
  holds?: Hold[];
  /** The score that is being withheld. A held learner has this instead of `score`, and is left out of every upload. */
  heldScore?: number;
  bonus?: number;
  /** What the overrides add to the grader's score, before the total is clamped between 0 and the maximum. */
  adjustment?: number;
  /** A summary of the grader's result, with the overrides applied to its points. It is absent if nothing was graded. */
  result?: ResultSummary;
  /** Whether the result came from the cache. */
  isReused?: boolean;
}

export interface ClassRubric extends PointLimits {
  title: string;
  maxBonus: number;
  countBonus: boolean;
  missingIsZero: boolean;
  checks: Pick<CheckResult, 'id' | 'title' | 'tier' | 'labStep' | 'maxPoints'>[];
}

/** The data from which every class report is rendered. */
export interface ClassResults {
  rubric: ClassRubric;
  rows: LearnerRow[];
  /** What the instructor should know about the run as a whole. */
  notices: string[];
  rules: RuleOutcome[];
}

/**
 * Describes the effect of an overrides row that selects learners by mistake, section or lateness. `place` is the row's
 * file and line.
 */
export interface RuleOutcome {
  place: string;
  summary: string;
}

export type ScoredRow = LearnerRow & { score: number };
export const isScored = (row: LearnerRow): row is ScoredRow => row.score !== undefined;

/** What the class's reports show as a learner's status. */
export function statusOf({ status, holds, isExcused }: LearnerRow): string {
  if (isExcused) return 'excused';
  return status === 'graded' && holds ? 'held' : status;
}

/**
 * Whether the learner handed in nothing and has no score override, so that only `missingIsZero` can give them a score.
 */
export const isAutomaticZero = ({ status, overrides }: LearnerRow): boolean =>
  status === 'missing' && !overrides.some(setsGrade);

/** Whether a learner gets a report. Everyone does, unless they submitted nothing and have no score and no comment. */
export const hasReport = ({ status, score, overrides }: LearnerRow): boolean =>
  status !== 'missing' || score !== undefined || overrides.some(({ reason }) => reason);

export const mistakesOf = ({ result }: LearnerRow): ResultSummary['checks'] =>
  (result?.checks ?? []).filter(({ mistake }) => mistake);

export const checkIdsInTier = ({ checks }: ClassRubric, tier: CheckResult['tier']): Set<string> =>
  new Set(checks.filter((check) => check.tier === tier).map(({ id }) => id));

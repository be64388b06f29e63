import type { CheckResult, Note, Result } from '../../result/result.ts';
import type { HandIn } from '../download/split.ts';
import type { Entry } from '../gradebook/gradebook.ts';
import type { Identity } from '../identity/ids.ts';
import type { Override, Scale } from '../sheets/overrides.ts';

/** Someone who handed in, or whom the roster lists. */
export interface Learner extends Identity {
  /** What they are called in `grades.csv`. No other learner has the same. */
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
  /** The names by which an override or a fix can mean the whole of that group. */
  groupIds?: string[];
  /** The members of a group share one object. */
  handIn?: HandIn;
  /** The ids of the attachments that they handed in on Canvas. */
  uploads?: number[];
  /** The hand-in is from the instructor's folder of fixes. */
  isFixed?: boolean;
  /** What the download holds in its place. */
  beforeFix?: HandIn;
  /** The name of the group that Canvas has their work under, if it is not under their own. */
  canvasGroup?: string;
  isLate?: boolean;
  /** They handed in, and it is not known who on the instructor's list they are. */
  isUnmatched?: boolean;
  /** Their row in the gradebook. */
  entry?: Entry;
  overrides: Override[];
  /** What the instructor should look at. */
  notes: string[];
  /** Why it is in doubt who they are, or whether an override or a fix is for them. */
  doubts: string[];
}

/** A learner who has not yet been given a folder. */
export type Enrolled = Omit<Learner, 'folder'>;

/** As much of a result as the class's reports need: a thousand of these are held at once. */
export interface Summary extends Pick<Result, 'submissionHash'> {
  checks: Pick<CheckResult, 'id' | 'status' | 'points' | 'mistake' | 'message' | 'hint'>[];
  /** The grader's notes to the learner, but for those that are in the row's own notes. */
  notes: Note[];
  /** Written work that a person may want to mark, with the check that it earns and the grader's own points for that. */
  writings: { check: string; points: number; answers: { question: string; answer: string }[] }[];
}

/** One line of `grades.csv`. */
export interface Row extends Omit<Learner, 'handIn' | 'beforeFix'> {
  status: 'graded' | 'missing' | 'unreadable' | 'error';
  /** Stands for the version of the work that was graded. It is empty if there is none. */
  work: string;
  /** Stands for the version in the download, where a fix was graded in its place. */
  workBeforeFix?: string;
  /** Why the grader's limits or its interpreter, and not the work, may have cost points. */
  graderDoubt?: string;
  /** The final score. A row that is not graded has one only from an override or from `missingIsZero`. */
  score?: number;
  /** The score that they would have if they were not held. A learner who is held has no `score`, and is in no upload. */
  heldScore?: number;
  bonus?: number;
  /** What the overrides add to the grader's own score, before the total is held to its range. */
  adjustment?: number;
  /** Only a graded row has one. Its points are those after the overrides. */
  result?: Summary;
  /** The result is from an earlier run. */
  isReused?: boolean;
}

export interface Rubric extends Scale {
  title: string;
  maxBonus: number;
  countBonus: boolean;
  checks: Pick<CheckResult, 'id' | 'title' | 'tier' | 'labStep' | 'maxPoints'>[];
}

/** All that the class's reports are made from. */
export interface Overview {
  rubric: Rubric;
  rows: Row[];
  /** What the instructor should know about the run as a whole. */
  notices: string[];
}

export type Scored = Row & { score: number };
export const isScored = (row: Row): row is Scored => row.score !== undefined;

/** What the class's reports show as a learner's status. */
export const statusOf = ({ status, heldScore }: Row): string =>
  status === 'graded' && heldScore !== undefined ? 'held' : status;

/** Whether the only score that they can have is the zero of `missingIsZero`. */
export const isAutomaticZero = ({ status, overrides }: Row): boolean =>
  status === 'missing' && !overrides.some(({ kind }) => kind === 'score');

export const hasReport = ({ status }: Pick<Row, 'status'>): boolean => status === 'graded' || status === 'error';

export const mistakesOf = ({ result }: Row): Summary['checks'] =>
  (result?.checks ?? []).filter(({ mistake }) => mistake);

export const idsInTier = ({ checks }: Rubric, tier: CheckResult['tier']): Set<string> =>
  new Set(checks.filter((check) => check.tier === tier).map(({ id }) => id));

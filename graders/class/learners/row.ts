import type { CheckResult, Note, Result } from '../../result/result.ts';
import type { HandIn } from '../download/split.ts';
import type { Identity } from '../sheets/match.ts';
import type { Override, Scale } from '../sheets/overrides.ts';
import type { Person } from '../sheets/people.ts';

/** Someone who handed in, or whom the roster lists. */
export interface Learner extends Identity {
  /** Where their files go, relative to the output folder. */
  folder: string;
  section?: string;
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
  /** An earlier download held work of theirs, or the gradebook says that there is some. */
  isKnownToHaveWork?: boolean;
  isLate?: boolean;
  /** They handed in, and it is not known who on the instructor's list they are. */
  isUnmatched?: boolean;
  /** Their row in the gradebook. */
  entry?: Person;
  overrides: Override[];
  /** What the instructor should look at. */
  notes: string[];
}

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
  /** The final score. A row that is not graded has one only from an override or from `missingIsZero`. */
  score?: number;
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

export const hasReport = ({ status }: Pick<Row, 'status'>): boolean => status === 'graded' || status === 'error';

export const mistakesOf = ({ result }: Row): Summary['checks'] =>
  (result?.checks ?? []).filter(({ mistake }) => mistake);

export const idsInTier = ({ checks }: Rubric, tier: CheckResult['tier']): Set<string> =>
  new Set(checks.filter((check) => check.tier === tier).map(({ id }) => id));

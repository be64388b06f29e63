import type { CheckResult, Result } from '../result/result.ts';
import type { HandIn } from './download/download.ts';
import type { Override } from './sheets/overrides.ts';
import type { Identity } from './sheets/people.ts';

/** Someone who handed in, or whom the roster lists. */
export interface Learner extends Identity {
  handIn?: HandIn;
  isLate?: boolean;
  overrides: Override[];
  /** What the instructor should know. */
  notes: string[];
}

/** As much of a result as the class's reports need: a thousand of these are held at once. */
export interface Summary extends Pick<Result, 'score' | 'maxScore' | 'bonus' | 'maxBonus'> {
  checks: Pick<CheckResult, 'id' | 'status' | 'points' | 'mistake'>[];
  /** As Markdown. */
  reflection: string;
}

/** One line of `grades.csv`. */
export interface Row extends Omit<Learner, 'handIn'> {
  status: 'graded' | 'missing' | 'unreadable' | 'error';
  /** With its overrides. Only a graded row has one. */
  score?: number;
  result?: Summary;
  /** The result is from an earlier run. */
  isReused?: boolean;
}

/** Where a learner's files go, relative to the output folder. Only what no file system allows is changed. */
export const folderOf = (id: string): string =>
  `students/${id.replace(/[\p{Cc}<>:"/\\|?*%]|[. ]$/gu, (mark) => `%${mark.charCodeAt(0).toString(16).padStart(2, '0')}`)}`;

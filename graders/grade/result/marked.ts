// The types of a result with an instructor's marks (changed points, and comments) applied. Every report is rendered
// from such a result, so no two reports can disagree.
import type { CheckResult, Result } from './result.ts';

export interface MarkedCheck extends CheckResult {
  /** True if the instructor overrode this check's points. */
  isAdjusted?: boolean;
}

/** Whose work it is, and what their instructor has to say about it. */
export interface Marking {
  name: string;
  /** Details that identify the learner, such as their id and section. */
  details: string[];
  /** Sentences for the learner. */
  remarks: string[];
  isExcused?: boolean;
}

/**
 * A result whose scores and points include any changes by the instructor. `score` is null if there is no score yet. A
 * result that nobody has marked also fits this type.
 */
export interface MarkedResult extends Result {
  checks: MarkedCheck[];
  marking?: Marking;
}

/** The feedback for a learner who has no graded work, but has a score, a comment or an unreadable upload. */
export interface UngradedFeedback extends Pick<Result, 'lab' | 'score' | 'maxScore'> {
  explanation: string;
  marking: Marking;
}

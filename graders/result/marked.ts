// A result after an instructor's marks. Every report is drawn from one of these, so no two can disagree.
import type { CheckResult, Result } from './result.ts';

export interface MarkedCheck extends CheckResult {
  /** The instructor set its points. */
  isAdjusted?: boolean;
}

/** Whose work it is, and what their instructor has to say about it. */
export interface Marking {
  name: string;
  /** Such as their id and section. */
  details: string[];
  /** Sentences for the learner. */
  remarks: string[];
}

/** The scores and points are final. `score` is null if there is none yet. A result that nobody has marked is one too. */
export interface MarkedResult extends Result {
  checks: MarkedCheck[];
  marking?: Marking;
}

/** The feedback for someone who has a score or a comment, or an upload that could not be read, and no graded work. */
export interface UngradedFeedback extends Pick<Result, 'lab' | 'score' | 'maxScore'> {
  explanation: string;
  marking: Marking;
}

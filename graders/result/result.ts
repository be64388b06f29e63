// What `result.json` holds. It has all that a renderer needs, so no renderer reads a lab or the evidence.
import type { Tier, TripStep } from '../lab/check.ts';
import type { Section } from '../lab/section.ts';
import type { Place } from '../run/outcome.ts';
import type { Isolation } from '../run/sandbox/sandbox.ts';

export type Status = 'passed' | 'failed' | 'blocked' | 'skipped' | 'error';

/** A few lines of the learner's source, with secrets masked. */
export interface Excerpt {
  firstLine: number;
  lines: string[];
}

export interface CheckResult {
  id: string;
  title: string;
  tier: Tier;
  /** Where the handout teaches it, such as "Step 3". */
  labStep: string;
  /** One of the few results that reports lead with. */
  headline?: boolean;
  status: Status;
  points: number;
  maxPoints: number;
  /** What went wrong, why it was skipped, or a remark on a pass. */
  message?: string;
  /** The check to mend first, for a blocked check. */
  blockedBy?: string;
  // The rest are for a failed check.
  mistake?: string;
  input?: string;
  expected?: string;
  seen?: string;
  hint?: string;
  where?: Place;
  /** The source around `where`. */
  excerpt?: Excerpt;
  /** What the learner's code printed in the case that failed. */
  output?: string;
  /** That case's conversation with the model, as text. */
  transcript?: string;
  /** That case's name in the evidence, and the step of the round-trip at which it broke. */
  case?: string;
  step?: TripStep;
}

/** Something that costs no points, and that the learner should know: it would fail outside, or was not graded. */
export interface Note {
  code: string;
  message: string;
  where?: Place;
}

/** The codes of the notes that an instructor should look at. */
export const INSTRUCTOR_NOTES = ['forged-message', 'file-not-graded', 'file-renamed', 'other-lab'];

/** `result.schema.json` is its JSON Schema. */
export interface Result {
  schemaVersion: 1;
  lab: { id: string; title: string };
  /** Null if any check is in `error`. */
  score: number | null;
  maxScore: number;
  bonus: number | null;
  maxBonus: number;
  isolation: Isolation;
  language: string;
  graderVersion: string;
  submissionHash: string;
  settingsHash: string;
  checks: CheckResult[];
  notes: Note[];
  sections: Section[];
}

/** The one check to look at next: the first that is the grader's fault, else the first failure, bonus work last. */
export function nextCheck({ checks }: Result): CheckResult | undefined {
  const failures = checks.filter(({ status }) => status === 'failed');
  return (
    checks.find(({ status }) => status === 'error') ?? failures.find(({ tier }) => tier !== 'bonus') ?? failures[0]
  );
}

export const hasPassed = ({ checks }: Result): boolean =>
  checks.every(({ tier, status }) => tier !== 'required' || status === 'passed');

export const requiredChecks = ({ checks }: Result): CheckResult[] => checks.filter(({ tier }) => tier === 'required');

import type { CaseName } from '../../checks/cases.ts';
import type { Tier, TripStep } from '../../checks/check.ts';
import type { Mistake } from '../../checks/mistakes/index.ts';
import type { Place } from '../run/outcome.ts';
import type { Isolation } from '../run/sandbox.ts';

export type Status = 'passed' | 'failed' | 'blocked' | 'skipped' | 'error';

export interface CheckResult {
  id: string;
  title: string;
  tier: Tier;
  status: Status;
  points: number;
  maxPoints: number;
  /** What went wrong, why it was skipped, or a note on a pass. */
  message?: string;
  /** The check to mend first, for a blocked check. */
  blockedBy?: string;
  // The rest are for a failed check.
  mistake?: Mistake;
  input?: string;
  expected?: string;
  seen?: string;
  hint?: string;
  where?: Place;
  /** The conversation in the evidence that shows the mistake, and the step at which it broke. */
  case?: CaseName;
  step?: TripStep;
}

/** What `result.json` holds. `result.schema.json` is its JSON Schema. */
export interface Result {
  schemaVersion: 1;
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

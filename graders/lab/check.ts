// A check is one line of a lab's rubric: its test cases, and a `judge` that turns their runs (`Seen`) into a verdict.
import type { Place } from '../run/outcome.ts';
import type { Case, Seen, Source } from './case.ts';

/** A `live` check uses a real model, and has no points. */
export const TIERS = ['required', 'bonus', 'live'] as const;
export type Tier = (typeof TIERS)[number];

/**
 * The steps of one use of a tool: (1) the program offers tools, (2) the model requests one, (3) the program runs it and
 * sends back the result, and (4) the model answers.
 */
export type RoundTripStep = 1 | 2 | 3 | 4;

/** What a learner is told about a failure. None of it affects a check's status or points. */
export interface Explanation {
  /** The mistake's code. */
  mistake: string;
  message: string;
  expected: string;
  seen: string;
  hint?: string;
  /** A sentence to follow the hint. A report shows only its first remark, since they all make the same point. */
  remark?: string;
  /** What the program was given. By default the run's case is described. */
  input?: string;
  /** Give a line only if it is known to be at fault. By default the export under test is named, or else its file. */
  where?: Place;
  step?: RoundTripStep;
}

/** A failure that one run shows, with as much of its explanation as can be given without the learner's source. */
export interface Finding extends Explanation {
  status: 'failed';
  run: Seen;
  /** The share of the check's points that the work keeps, from 0 to 1. */
  share?: number;
  /** Findings with the same `sharedCause` are reported once, by the first check that has one. */
  sharedCause?: string;
  /** Gives the rest of the explanation. It is called only after the verdict is decided, so the source cannot change that. */
  explain?(source: Source): Partial<Explanation>;
}

/** A finding's whole explanation. */
export const addExplanationToFinding = (finding: Finding, source: Source): Finding => ({
  ...finding,
  ...finding.explain?.(source),
});

export type Verdict =
  | Finding
  | { status: 'passed'; message?: string }
  | { status: 'skipped'; message: string }
  /** The learner has not started this work. A bonus check is skipped, and a required one fails. */
  | { status: 'not-begun'; what: string; run: Seen };

export type Cases = Record<string, Case | Case[]>;

/** What was seen in each of a check's cases, under the check's own names for them. */
export type RunsByCase<TestCase extends Cases> = {
  [Name in keyof TestCase]: TestCase[Name] extends (infer Each extends Case)[]
    ? Seen<Each>[]
    : TestCase[Name] extends Case
      ? Seen<TestCase[Name]>
      : never;
};

export interface Check<TestCase extends Cases = Cases> {
  id: string;
  /** What the learner's work does when it passes. */
  title: string;
  /** The handout step that teaches what this check tests, such as "Step 3". Every hint starts with this label. */
  step: string;
  tier: Tier;
  points: number;
  /** The ids of earlier checks. If one of them has not passed, a failure here is reported as `blocked`. */
  needs: string[];
  /** For a live check: the ids of the scripted checks that must pass before a real model is worth waiting for. */
  waitsFor?: string[];
  /** Reports show this check among the key checks at their top. */
  headline?: boolean;
  /** Set this if the check's `read` cases read written answers for a person to mark. It is their title in reports. */
  writtenAnswers?: string;
  /** Checks that share a case object share one run of it. */
  cases: TestCase;
  /** A pure function of the cases' runs. The check passes if it returns nothing. `hasCheck` says whether the course grades an id. */
  judge(seen: RunsByCase<TestCase>, course: { hasCheck(id: string): boolean }): Verdict | undefined;
}

export const casesOf = ({ cases }: Check): Case[] => Object.values(cases).flat();

export const pointsInTier = (checks: Check[], tier: Tier): number =>
  checks.reduce((sum, check) => sum + (check.tier === tier ? check.points : 0), 0);

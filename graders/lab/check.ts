import type { Place } from '../run/outcome.ts';
import type { Case, Seen } from './case.ts';

export const TIERS = ['required', 'bonus', 'live'] as const;
export type Tier = (typeof TIERS)[number];

/** The four steps of a round-trip: advertise, the model requests, run and send back, the model answers. */
export type TripStep = 1 | 2 | 3 | 4;

/** A mistake that one run shows, with the evidence for it and the hint. */
export interface Finding {
  status: 'failed';
  mistake: string;
  message: string;
  expected: string;
  seen: string;
  hint: string;
  /** The run that shows it. */
  run: Seen;
  /** What was being tried. By default the run's case is put into words. */
  input?: string;
  /** By default, where the case's part is declared. */
  where?: Place;
  step?: TripStep;
  /** Findings with one `sharedCause` are explained once, by the first check that meets it. */
  sharedCause?: string;
}

export type Verdict =
  | Finding
  | { status: 'passed'; message?: string }
  | { status: 'skipped'; message: string }
  /** A bonus check is then skipped, and a required one fails. */
  | { status: 'not-begun'; what: string; run: Seen };

export type Cases = Record<string, Case | Case[]>;

/** What was seen in each of a check's cases, under the check's own names for them. */
export type SeenIn<Tried extends Cases> = {
  [Name in keyof Tried]: Tried[Name] extends (infer Each extends Case)[]
    ? Seen<Each>[]
    : Tried[Name] extends Case
      ? Seen<Tried[Name]>
      : never;
};

export interface Check<Tried extends Cases = Cases> {
  id: string;
  /** What the learner's work does when it passes. */
  title: string;
  /** Where the handout teaches it. Every hint starts with this. */
  step: string;
  tier: Tier;
  points: number;
  /** The ids of earlier checks. If one of them has not passed, a miss here is `blocked`, so one cause is one failure. */
  needs: string[];
  /** For a live check: the ids of the scripted checks that must pass before a real model is worth waiting for. */
  waitsFor?: string[];
  /** One of the few results that reports lead with. */
  headline?: boolean;
  /** Checks that share a case object share one run of it. */
  cases: Tried;
  /** A pure function of what was seen. To find nothing is to pass. `hasCheck` says whether the course grades an id. */
  judge(seen: SeenIn<Tried>, course: { hasCheck(id: string): boolean }): Verdict | undefined;
}

export const casesOf = ({ cases }: Check): Case[] => Object.values(cases).flat();

export const pointsInTier = (checks: Check[], tier: Tier): number =>
  checks.reduce((sum, check) => sum + (check.tier === tier ? check.points : 0), 0);

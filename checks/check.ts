import type { Evidence } from '../graders/evidence/evidence.ts';
import type { Subject } from '../graders/run/language.ts';
import type { Place } from '../graders/run/outcome.ts';
import type { CaseName, LiveCaseName } from './cases.ts';
import type { Mistake } from './mistakes/index.ts';

export type Tier = 'required' | 'bonus' | 'live';

/** The four steps of a round-trip: advertise, the model requests, run and send back, the model answers. */
export type TripStep = 1 | 2 | 3 | 4;

/** A mistake, with the evidence for it. */
export interface Finding {
  status: 'failed';
  mistake: Mistake;
  message: string;
  input?: string;
  expected: string;
  seen: string;
  where?: Place;
  /** The case whose conversation shows it, and the step at which that broke. */
  case?: CaseName;
  step?: TripStep;
  /** Findings with one `sharedCause` are explained once, by the first check that meets it. */
  sharedCause?: string;
}

export type Verdict = Finding | { status: 'passed'; message?: string } | { status: 'skipped'; message: string };

export interface Check {
  id: string;
  /** What the learner's work does when it passes. */
  title: string;
  /** Where the handout teaches it. Every hint starts with this. */
  step: string;
  tier: Tier;
  points: number;
  needs: Check[];
  /** What a finding points at, unless it has a place of its own. */
  about: Subject;
  /** One of the four results that reports lead with. */
  headline?: boolean;
  /** For a live check: the runs that it needs, and the scripted checks that show it is worth running. */
  live?: { cases: LiveCaseName[]; twins: Check[] };
  judge(evidence: Evidence): Verdict;
}

type Declaration = Omit<Check, 'tier' | 'needs'> & Partial<Check>;

export const check = (declaration: Declaration): Check => ({ tier: 'required', needs: [], ...declaration });

export const passed = (message?: string): Verdict => ({ status: 'passed', message });
export const skipped = (message: string): Verdict => ({ status: 'skipped', message });

export const finding = (mistake: Mistake, message: string, expected: string, seen: string): Finding => ({
  status: 'failed',
  mistake,
  message,
  expected,
  seen,
});

/** The first finding among `items`. */
export function firstFinding<Item>(
  items: readonly Item[],
  diagnose: (item: Item) => Finding | undefined,
): Finding | undefined {
  for (const item of items) {
    const found = diagnose(item);
    if (found) return found;
  }
  return undefined;
}

/** Says what was being tried when `found`, if anything, was found. */
export const given = (input: string, found: Finding | undefined): Finding | undefined => found && { input, ...found };

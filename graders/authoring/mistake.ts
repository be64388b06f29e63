// A mistake is one declaration: its code, how it is detected, and its hint.
import type { Seen } from '../lab/case.ts';
import type { Finding, TripStep, Verdict } from '../lab/check.ts';

/** The evidence for a mistake. A `hint` here replaces the mistake's usual one, where the evidence says more. */
export type Found = Pick<Finding, 'message' | 'expected' | 'seen'> &
  Partial<Pick<Finding, 'hint' | 'where' | 'input' | 'sharedCause'>>;

/** Looks at one run, and gives a finding or nothing. A mistake is one, and so is any combination of mistakes. */
export type Diagnosis<Subject = Seen> = (subject: Subject) => Finding | undefined;

export interface MistakeDeclaration<Subject> {
  /** Results keep it, and a class's mistakes are counted by it, so it never changes. */
  code: string;
  /** The step of the round-trip at which the report's diagram marks it. */
  step?: TripStep;
  detect(subject: Subject): Found | undefined | false;
  /** It teaches, is true of every submission that `detect` finds, and does not give the solution's line. */
  hint: string | ((subject: Subject) => string);
}

export function mistake<Subject extends Seen = Seen>({
  code,
  step,
  detect,
  hint,
}: MistakeDeclaration<Subject>): Diagnosis<Subject> {
  if (!code || typeof detect !== 'function' || !hint)
    throw new Error('A mistake needs a code, a detect function and a hint');
  return (subject) => {
    const found = detect(subject);
    if (!found) return undefined;
    if (typeof found.message !== 'string')
      throw new Error(`detect, in the mistake ${code}, must return { message, expected, seen } or nothing`);
    const wording = found.hint ?? (typeof hint === 'string' ? hint : hint(subject));
    return { status: 'failed', mistake: code, step, run: subject, ...found, hint: wording };
  };
}

/** The first finding, trying every diagnosis on the first subject, then on the second, and so on. */
export function firstOf<Subject>(subjects: Subject | Subject[], diagnoses: Diagnosis<Subject>[]): Finding | undefined {
  for (const subject of Array.isArray(subjects) ? subjects : [subjects]) {
    for (const diagnose of diagnoses) {
      const found = diagnose(subject);
      if (found) return found;
    }
  }
  return undefined;
}

/** Several diagnoses as one, tried in order. */
export const anyOf =
  <Subject>(...diagnoses: Diagnosis<Subject>[]): Diagnosis<Subject> =>
  (subject) =>
    firstOf([subject], diagnoses);

/** Nothing if any one of `subjects` is free of these mistakes, and otherwise the first subject's finding. */
export function unlessOnePasses<Subject>(subjects: Subject[], diagnoses: Diagnosis<Subject>[]): Finding | undefined {
  const findings = subjects.map(anyOf(...diagnoses));
  return findings.includes(undefined) ? undefined : findings[0];
}

export const passed = (message?: string): Verdict => ({ status: 'passed', message });

export const skipped = (message: string): Verdict => ({ status: 'skipped', message });

/** Set if the run's file or export is absent, or still the starter's. A bonus check is then skipped, not failed. */
export function notBegun(run: Seen, what = run.file): Verdict | undefined {
  const { outcome, exchanges, file } = run;
  if (outcome.kind !== 'stopped' || exchanges.length > 0) return undefined;
  const isStub =
    !outcome.isAtLoad && (outcome.cause === 'not-started' || (outcome.cause === 'missing-export' && outcome.missing));
  const isAbsent = outcome.cause === 'missing-file' && outcome.where?.file === file;
  return isStub || isAbsent ? { status: 'not-begun', what, run } : undefined;
}

// Declares mistakes: known errors that a check looks for in a recorded run (a `Seen`). `detect` decides from the run
// alone. `hint` and `explain` may also read the learner's source, and run only after the verdict is decided.
import { assertKnownNames, validate } from '../../base/validate.ts';
import type { Seen, WithSource } from '../case.ts';
import { addExplanationToFinding, type Explanation, type Finding, type RoundTripStep, type Verdict } from '../check.ts';
import { SHARE } from '../schemas.ts';

/** What `detect` returns. A `hint` here replaces the mistake's usual one. */
export type FindingDetails = Omit<Finding, 'status' | 'mistake' | 'run' | 'explain' | 'share'>;

/** Looks at one run, and gives a finding or nothing. A mistake is a diagnosis, and so is any combination of mistakes. */
export type Diagnosis<Subject = Seen> = (subject: Subject) => Finding | undefined;

/** Gives the parts of an explanation that the learner's source improves on, such as the line to point at. */
export type Explainer<Subject extends Seen> = (
  subject: WithSource<Subject>,
  soFar: Explanation,
) => Partial<Explanation> | undefined;

export interface MistakeDeclaration<Subject extends Seen> {
  /** The mistake's id. Results store it, and a class's mistakes are counted by it, so it must never change. */
  code: string;
  /** Which of the four steps of a tool call, from offering the tool to the answer, the report's diagram marks it at. */
  step?: RoundTripStep;
  detect(subject: Subject): FindingDetails | undefined | false;
  /**
   * Advice for the learner. It should teach, be true of every submission that `detect` matches, and not give away the
   * solution's code.
   */
  hint: string | ((subject: WithSource<Subject>) => string);
  explain?: Explainer<Subject>;
}

const MISTAKE_KEYS = ['code', 'step', 'detect', 'hint', 'explain'];

export function mistake<Subject extends Seen = Seen>(declaration: MistakeDeclaration<Subject>): Diagnosis<Subject> {
  const { code, step, detect, hint, explain } = declaration;
  if (!code || typeof detect !== 'function' || !hint)
    throw new Error('A mistake needs a code, a detect function and a hint');
  assertKnownNames('key', Object.keys(declaration), MISTAKE_KEYS, `The mistake "${code}"`);
  return (subject) => {
    const details = detect(subject);
    if (!details) return undefined;
    if (typeof details.message !== 'string')
      throw new Error(`detect, in the mistake ${code}, must return { message, expected, seen } or nothing`);
    return withExplanation(
      { status: 'failed', mistake: code, step, run: subject, ...details },
      subject,
      (run, soFar) => {
        const more = explain?.(run, soFar);
        return { ...more, hint: more?.hint ?? details.hint ?? (typeof hint === 'string' ? hint : hint(run)) };
      },
    );
  };
}

/** `finding`, with what `explain` adds to its explanation. */
export function withExplanation<Subject extends Seen>(
  finding: Finding,
  subject: Subject,
  explain: Explainer<Subject>,
): Finding {
  return {
    ...finding,
    explain(source) {
      const soFar = addExplanationToFinding(finding, source);
      const more = explain({ ...subject, ...source }, soFar);
      return { ...soFar, ...more, where: more?.where ?? soFar.where };
    },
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

/** Returns undefined if any subject passes all of `diagnoses`, and otherwise the first subject's finding. */
export function unlessOnePasses<Subject>(subjects: Subject[], diagnoses: Diagnosis<Subject>[]): Finding | undefined {
  const findings = subjects.map(anyOf(...diagnoses));
  return findings.includes(undefined) ? undefined : findings[0];
}

/** A failure that keeps `share` of the check's points, rounded down. With no finding, the check passes. */
export function partial(share: number, finding: Finding | undefined): Finding | undefined {
  validate(SHARE, share, 'partial: the share');
  return finding && { ...finding, share };
}

export const passed = (message?: string): Verdict => ({ status: 'passed', message });

export const skipped = (message: string): Verdict => ({ status: 'skipped', message });

/**
 * Returns a `not-begun` verdict if the file or export under test is missing, or is still the starter's stub. That
 * verdict skips a bonus check, and fails a required one.
 */
export function notBegun(run: Seen, what = run.file): Verdict | undefined {
  const { outcome, exchanges, file } = run;
  if (outcome.kind !== 'stopped' || exchanges.length > 0) return undefined;
  const isStub =
    !outcome.isAtLoad && (outcome.cause === 'not-started' || (outcome.cause === 'missing-export' && outcome.missing));
  const isAbsent = outcome.cause === 'missing-file' && outcome.where?.file === file;
  return isStub || isAbsent ? { status: 'not-begun', what, run } : undefined;
}

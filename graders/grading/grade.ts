import { MachineError, messageOf } from '../base/errors.ts';
import { manifest } from '../base/package.ts';
import { type Evidence, namedCases } from '../evidence/evidence.ts';
import { gather, mayBeInfrastructureFault } from '../evidence/gather.ts';
import { intakeNotes } from '../result/intake-notes.ts';
import { allInError, judge, totals } from '../result/judge.ts';
import { forgeryNotes, outsideNotes } from '../result/notes.ts';
import type { Result } from '../result/result.ts';
import type { LanguageName } from '../run/language.ts';
import { LANGUAGES } from '../run/languages.ts';
import { findSandbox } from '../run/sandbox/select.ts';
import { withProperNames } from '../submission/lab-files.ts';
import { maskedThroughout } from '../submission/secrets.ts';
import type { Submission } from '../submission/submission.ts';
import { gatherLive, type LiveOptions } from './live.ts';
import { type GradingSession, languagesIn, type SessionOptions, withSession } from './session.ts';

export interface GradeOptions extends SessionOptions {
  live?: LiveOptions;
}

export interface Grading {
  result: Result;
  /** Null if the submission could not be run at all. */
  evidence: Evidence | null;
  /** The files as they were graded, under the lab's names for them. */
  submission: Submission;
}

interface Attempt extends Pick<Result, 'checks' | 'sections' | 'score' | 'maxScore' | 'bonus' | 'maxBonus'> {
  language: LanguageName;
  evidence: Evidence | null;
  isolation?: Result['isolation'];
}

/** These hold no text of a learner's, and must not change when a password happens to be the same word. */
const GRADERS_OWN_FIELDS = ['id', 'tier', 'status', 'mistake', 'blockedBy', 'code', 'kind', 'answersFor'];

/** Submission to evidence to result. It never throws: the grader's own faults come back as checks in `error`. */
export async function gradeSubmission(handedIn: Submission, options: GradeOptions): Promise<Grading> {
  const { course } = options;
  const { submission, renamed } = withProperNames(handedIn, course.files);
  const [{ language, evidence, isolation, checks, sections, ...scores }, ...others] = await attemptsAt(
    submission,
    options,
  );
  const unbegun = others.filter(({ score }) => score === 0).flatMap((other) => other.evidence?.filesUsed ?? []);
  const intake = { renamed, unbegun, hasScored: Boolean(scores.score) };
  const notes = evidence
    ? [
        ...forgeryNotes(evidence),
        ...intakeNotes(evidence, course, submission, intake),
        ...outsideNotes(evidence, submission, course.settings.model),
      ]
    : [];
  const result: Result = {
    schemaVersion: 1,
    lab: { id: course.lab.id, title: course.lab.title },
    ...scores,
    isolation: isolation ?? options.isolation ?? (await findSandbox()).isolation,
    language: LANGUAGES[language].words([]).language,
    graderVersion: manifest.version,
    submissionHash: submission.hash,
    settingsHash: course.hash,
    ...maskedThroughout({ checks, notes, sections }, submission.secrets, GRADERS_OWN_FIELDS),
  };
  return { result, evidence, submission };
}

/** Starts a submission in the language that would be graded. */
export async function withGradedLanguage<Value>(
  handedIn: Submission,
  options: SessionOptions,
  use: (session: GradingSession) => Promise<Value>,
): Promise<Value> {
  const { submission } = withProperNames(handedIn, options.course.files);
  const [only, another] = languagesIn(submission, options.course);
  return withSession(
    submission,
    only && !another ? only : (await attemptsAt(submission, options))[0].language,
    options,
    use,
  );
}

/**
 * A folder may hold one language's starter beside the other's work. Which is the work is found by grading both, and the
 * best comes first. One that could not be graded outranks a zero, since it may be the work.
 */
async function attemptsAt(submission: Submission, options: GradeOptions): Promise<[Attempt, ...Attempt[]]> {
  const attempts: Attempt[] = [];
  for (const language of languagesIn(submission, options.course))
    attempts.push(await attemptIn(language, submission, options));
  const progressOf = ({ checks }: Attempt): number => Number(checks[0]?.mistake !== 'not-started');
  attempts.sort(
    (a, b) => (b.score ?? 0.5) - (a.score ?? 0.5) || (b.bonus ?? 0) - (a.bonus ?? 0) || progressOf(b) - progressOf(a),
  );
  return attempts as [Attempt, ...Attempt[]];
}

async function attemptIn(language: LanguageName, submission: Submission, options: GradeOptions): Promise<Attempt> {
  const { course, live = {} } = options;
  try {
    return await withSession(submission, language, options, async (session) => {
      const evidence = await gather(session.caseRunner, course.checks, language);
      const isInDoubt = [...namedCases(course.checks)].some(([testCase, name]) =>
        evidence.runs[name]?.some((run) => mayBeInfrastructureFault(testCase, run)),
      );
      if (isInDoubt) await session.confirmMachine();
      await gatherLive(evidence, session, course, live);
      const judged = judge(evidence, course, submission);
      return { language, evidence, isolation: session.isolation, ...totals(judged.checks), ...judged };
    });
  } catch (error) {
    const checks = allInError(course, describeFault(error, options));
    return { language, evidence: null, ...totals(checks), checks, sections: [] };
  }
}

function describeFault(error: unknown, { course }: GradeOptions): string {
  if (error instanceof MachineError) return error.message;
  if (/ENOSPC|no space left/i.test(messageOf(error)))
    return 'The temporary disk is full, so nothing was scored. Free some space, or set TMPDIR, and grade again.';
  return `The grader failed: ${course.module?.describe(error) ?? messageOf(error)}`;
}

import { MachineError, messageOf } from '../base/errors.ts';
import { manifest } from '../base/package.ts';
import { DEFAULT_SETTINGS, type Settings, settingsHash } from '../course/settings.ts';
import type { Evidence } from '../evidence/evidence.ts';
import { gather } from '../evidence/gather.ts';
import { gatherLive, type LiveOptions } from '../evidence/live.ts';
import { activeChecks, allInError, judge, totals } from '../result/judge.ts';
import type { CheckResult, Result } from '../result/result.ts';
import { languageOf } from '../run/languages.ts';
import { Runner } from '../run/runner.ts';
import { bestIsolation, type Isolation } from '../run/sandbox.ts';
import type { Submission } from '../submission/submission.ts';

export interface GradeOptions {
  settings?: Settings;
  live?: LiveOptions;
  /** By default the best that the machine has. */
  isolation?: Isolation;
  /** The interpreter for Python submissions. */
  python?: string;
}

export interface Grading {
  result: Result;
  /** Null if the submission could not be run at all. */
  evidence: Evidence | null;
}

/** Starts a submission, lets `use` run it, and leaves no process or file behind. */
export async function withRunner<Value>(
  submission: Submission,
  { settings = DEFAULT_SETTINGS, isolation, python = 'python3' }: GradeOptions,
  use: (runner: Runner) => Promise<Value>,
): Promise<Value> {
  const [program, best] = await Promise.all([languageOf(submission).prepare(submission, { python }), bestIsolation()]);
  const runner = new Runner(submission, program, { isolation: isolation ?? best, seconds: settings.timeLimitSeconds });
  try {
    return await use(runner);
  } finally {
    await runner.close();
  }
}

/** Submission to evidence to result. It never throws: the grader's own faults come back as checks in `error`. */
export async function gradeSubmission(submission: Submission, options: GradeOptions = {}): Promise<Grading> {
  const { settings = DEFAULT_SETTINGS, live = {} } = options;
  const { words } = languageOf(submission);
  let evidence: Evidence | null = null;
  let checks: CheckResult[];
  try {
    evidence = await withRunner(submission, options, async (runner) => {
      const gathered = await gather(submission, runner, words);
      await gatherLive(gathered, runner, activeChecks(settings), live);
      return gathered;
    });
    checks = judge(evidence, settings);
  } catch (error) {
    checks = allInError(
      settings,
      error instanceof MachineError ? error.message : `The grader failed: ${messageOf(error)}`,
    );
  }
  const result: Result = {
    schemaVersion: 1,
    ...totals(checks),
    isolation: options.isolation ?? (await bestIsolation()),
    language: words.language,
    graderVersion: manifest.version,
    submissionHash: submission.hash,
    settingsHash: settingsHash(settings),
    checks,
  };
  return { result, evidence };
}

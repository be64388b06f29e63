import type { Case, Run } from '../lab/case.ts';
import type { Check } from '../lab/check.ts';
import type { LanguageName } from '../run/language.ts';
import { stoppedBy } from '../run/outcome.ts';
import type { CaseRunner } from './case-runner.ts';
import { type Evidence, namedCases } from './evidence.ts';

export const isLive = (testCase: Case): boolean => 'converse' in testCase && testCase.live !== undefined;

/** Tries a submission on every scripted case of `checks`, in their order. */
export async function gather(caseRunner: CaseRunner, checks: Check[], language: LanguageName): Promise<Evidence> {
  const runs: Evidence['runs'] = {};
  for (const [testCase, name] of namedCases(checks))
    if (!isLive(testCase)) runs[name] = await caseRunner.run(testCase, name);
  const { filesUsed, requireCalls } = caseRunner.runner.program;
  return { language, places: caseRunner.places, runs, notRun: {}, filesUsed: [...filesUsed].sort(), requireCalls };
}

/** Whether a run went wrong in a way that a machine could also cause: a build, a connection, a time-out or a kill. */
export function mayBeInfrastructureFault(testCase: Case, { outcome, exchanges, strays }: Run): boolean {
  if (stoppedBy(outcome, 'syntax-error', 'time-limit', 'process-exit', 'never-settles')) return true;
  const isUnwritten = stoppedBy(outcome, 'missing-file', 'missing-export', 'not-started', 'source-too-large');
  return 'converse' in testCase && exchanges.length + strays.length === 0 && !isUnwritten;
}

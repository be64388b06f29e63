import type { Case, Run } from '../lab/case.ts';
import type { Check } from '../lab/check.ts';
import type { LanguageName } from '../run/language.ts';
import { stoppedBy } from '../run/outcome.ts';
import { type Evidence, namedCases } from './evidence.ts';
import type { Trials } from './trials.ts';

export const isLive = (tried: Case): boolean => 'converse' in tried && tried.live !== undefined;

/** Tries a submission on every scripted case of `checks`, in their order. */
export async function gather(trials: Trials, checks: Check[], language: LanguageName): Promise<Evidence> {
  const runs: Evidence['runs'] = {};
  for (const [tried, name] of namedCases(checks)) if (!isLive(tried)) runs[name] = await trials.run(tried, name);
  const { filesUsed, requireCalls } = trials.runner.program;
  return { language, places: trials.places, runs, notRun: {}, filesUsed: [...filesUsed].sort(), requireCalls };
}

/** Whether a run went wrong in a way that a machine could also cause: a build, a connection, a time-out or a kill. */
export function mayBeMachines(tried: Case, { outcome, exchanges, strays }: Run): boolean {
  if (stoppedBy(outcome, 'syntax-error', 'time-limit', 'process-exit', 'never-settles')) return true;
  const isUnwritten = stoppedBy(outcome, 'missing-file', 'missing-export', 'not-started', 'source-too-large');
  return 'converse' in tried && exchanges.length + strays.length === 0 && !isUnwritten;
}

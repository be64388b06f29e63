import type { Evidence } from '../../graders/evidence/evidence.ts';
import type { CaseName } from '../cases.ts';
import { skipped, type Verdict } from '../check.ts';

/** Bonus work is skipped, not failed, while its file or export is absent or still the starter's. */
export function notBegun({ trips }: Evidence, name: CaseName): Verdict | undefined {
  const { file, outcome, exchanges } = trips[name]?.[0] ?? {};
  if (outcome?.kind !== 'stopped' || exchanges?.length) return undefined;
  const isStub = !outcome.loading && (outcome.cause === 'not-started' || outcome.cause === 'missing-export');
  const isAbsent = outcome.cause === 'missing-file' && outcome.where?.file === file;
  return isStub || isAbsent ? skipped(`Not begun: ${file}.`) : undefined;
}

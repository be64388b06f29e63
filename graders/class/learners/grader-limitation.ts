// Detects when a low score may be caused by the grader's resource limits or Python installation, and not by the work.
import { posix } from 'node:path';
import type { Result } from '../../grade/result/result.ts';
import type { Submission } from '../../submission/submission.ts';

const RESOURCE_LIMIT_CODES = ['time-limit', 'memory-limit', 'disk-limit', 'request-too-large'];

export function findGraderLimitation(
  result: Result,
  { oversize, leftOut }: Submission,
  countBonus: boolean,
): string | undefined {
  if (oversize) return `Too large to run: ${oversize}.`;
  const failed = result.checks.filter(
    ({ status, tier }) => status === 'failed' && (tier === 'required' || (tier === 'bonus' && countBonus)),
  );
  const isNamedInFailure = (text: string): boolean =>
    failed.some(({ message, seen }) => `${message} ${seen}`.includes(text));

  const needed = leftOut.find((path) => isNamedInFailure(posix.basename(path)));
  if (needed) return `The work needs ${needed}, which was left out for its size.`;
  const note = result.notes.find(
    ({ code, where }) => code === 'newer-python' && failed.some((check) => check.where?.file === where?.file),
  );
  if (note) return `${note.message} To find out, name a newer one with --python.`;

  if (result.score !== 0) return undefined;
  const limit = failed.find(({ mistake = '' }) => RESOURCE_LIMIT_CODES.includes(mistake));
  if (limit) return `The zero comes from one of the grader's limits (${limit.mistake}).`;
  const absent = result.language === 'Python' && failed.find(({ mistake }) => mistake === 'unknown-package');
  return absent
    ? `The zero comes from a package that the grader's Python lacks (${absent.seen}), which you could install.`
    : undefined;
}

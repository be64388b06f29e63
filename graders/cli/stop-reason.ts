import chalk from 'chalk';
import { stoppedIn } from '../authoring/mistakes/stops.ts';
import type { Seen } from '../lab/case.ts';
import { checkDetail } from '../render/terminal.ts';
import { excerptAt } from '../result/failure.ts';
import { maskedThroughout } from '../submission/secrets.ts';

/**
 * Explains why the learner's program crashed or was killed, with the line and a hint. It is empty after a normal run.
 */
export function stopReasonLines(seen: Seen, secrets: string[]): string[] {
  const found = stoppedIn(seen, '');
  if (!found) return [];
  const { message, hint, where = seen.place } = found;
  return [
    chalk.bold('Your program stopped'),
    ...checkDetail(maskedThroughout({ message, hint, where, excerpt: excerptAt(where, seen) }, secrets)),
  ];
}

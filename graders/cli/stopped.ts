import chalk from 'chalk';
import { stoppedIn } from '../authoring/mistakes/stops.ts';
import type { Seen } from '../lab/case.ts';
import { checkDetail } from '../render/terminal.ts';
import { excerptAt } from '../result/failure.ts';
import { maskedThroughout } from '../submission/secrets.ts';

/** Why a run stopped, with the learner's line and a hint. Empty if it did not stop. */
export function stopLines(seen: Seen, secrets: string[]): string[] {
  const found = stoppedIn(seen, '');
  if (!found) return [];
  const { message, hint, where = seen.place } = found;
  return [
    chalk.bold('It stopped'),
    ...checkDetail(maskedThroughout({ message, hint, where, excerpt: excerptAt(where, seen) }, secrets)),
  ];
}

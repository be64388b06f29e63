import chalk from 'chalk';
import { stoppedIn } from '../authoring/mistakes/stops.ts';
import type { Seen } from '../lab/case.ts';
import { checkDetail } from '../render/terminal.ts';
import { explainFinding } from '../result/failure.ts';
import { maskedThroughout } from '../submission/secrets.ts';
import type { Submission } from '../submission/submission.ts';

/** Why a run stopped, with the learner's line and a hint. Empty if it did not stop. */
export function stopLines(seen: Seen, submission: Submission): string[] {
  const found = stoppedIn(seen, '');
  if (!found) return [];
  const { message, hint, where, excerpt } = explainFinding(found, submission);
  return [
    chalk.bold('It stopped'),
    ...checkDetail(maskedThroughout({ message, hint, where, excerpt }, submission.secrets)),
  ];
}

// What every renderer says the same way.

import { showPlace } from '../../checks/diagnoses/stops.ts';
import { RUBRIC } from '../../checks/rubric.ts';
import type { CheckResult, Result } from '../result/result.ts';

export const isHeadline = ({ id }: CheckResult): boolean => RUBRIC.some((check) => check.id === id && check.headline);

export const pointsOf = ({ tier, points, maxPoints }: CheckResult): string =>
  tier === 'live' ? '' : `${points}/${maxPoints}`;

export const scoreLine = ({ score, maxScore, bonus, maxBonus }: Result): string =>
  score === null
    ? 'No score: the grader could not finish'
    : `Score: ${score} of ${maxScore}, bonus ${bonus} of ${maxBonus}`;

/** The evidence for a failure, as label and value. */
export function factsOf({ where, input, expected, seen }: CheckResult): [string, string][] {
  const facts = { Where: where && showPlace(where), Input: input, Expected: expected, Seen: seen };
  return Object.entries(facts).flatMap(([label, value]) => (value === undefined ? [] : [[label, value]]));
}

/** What to do when no check has failed. */
export function afterPassing({ checks }: Result): string {
  const open = checks.find(({ tier, status }) => tier === 'bonus' && status !== 'passed');
  return open
    ? `Every required check passes. For bonus points, try ${open.id}: ${open.title}.`
    : 'Every check that counts passes. The lab is complete.';
}

// What every renderer says the same way.
import { type CheckResult, type Excerpt, hasPassed, type Note, type Result } from '../result/result.ts';
import { showPlace } from '../run/outcome.ts';

export const pointsOf = ({ tier, points, maxPoints }: CheckResult): string =>
  tier === 'live' ? '' : `${points}/${maxPoints}`;

export const scoreLine = ({ score, maxScore, bonus, maxBonus }: Result): string =>
  score === null
    ? 'No score: the grader could not finish'
    : `Score: ${score} of ${maxScore}, bonus ${bonus} of ${maxBonus}`;

/** The evidence for a failure, as label and value. */
export function factsOf({ where, input, expected, seen }: Partial<CheckResult>): [string, string][] {
  const facts = { Where: where && showPlace(where), Input: input, Expected: expected, Seen: seen };
  return Object.entries(facts).flatMap(([label, value]) => (value === undefined ? [] : [[label, value]]));
}

export const noteLine = ({ message, where }: Note): string =>
  where?.line ? `${message} (${showPlace(where)})` : message;

/** The learner's lines with their numbers, and a mark on the one at fault. */
export function numberedLines({ firstLine, lines }: Excerpt, marked: number | undefined): string[] {
  const width = String(firstLine + lines.length - 1).length;
  return lines.map((text, index) => {
    const number = firstLine + index;
    return `${number === marked ? '>' : ' '} ${String(number).padStart(width)} | ${text.replaceAll('\t', '    ')}`.trimEnd();
  });
}

/** What to say once the required work is done, before any word of a bonus. Undefined until then. */
export function finishLine(result: Result): string | undefined {
  if (result.score === null || !hasPassed(result)) return undefined;
  const open = result.checks.filter(({ tier, status }) => tier === 'bonus' && status !== 'passed');
  const [unbegun] = open.some(({ status }) => status === 'failed') ? [] : open;
  if (open.length === 0) return 'Every check that counts passes. The lab is complete.';
  const offer = unbegun ? ` For bonus points, try ${unbegun.id}: ${unbegun.title}.` : '';
  return `The required work is done: every required check passes. The rest is optional.${offer}`;
}

/** Which grader graded which submission, and how. */
export const footerLine = ({ graderVersion, language, isolation, submissionHash }: Result): string =>
  `toolgrade ${graderVersion} · ${language} · isolation: ${isolation} · submission ${submissionHash.slice(0, 12)}`;

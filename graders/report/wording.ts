// Text that the terminal, Markdown and HTML reports share. A "marked" result or check has the instructor's changes.
import type { MarkedCheck, MarkedResult } from '../grade/result/marked.ts';
import {
  type CheckResult,
  type Excerpt,
  hasPassed,
  isFullyCredited,
  type Note,
  type Result,
  type Status,
} from '../grade/result/result.ts';
import { formatSourceLocation } from '../run/outcome.ts';

export const formatPoints = ({ tier, points, maxPoints }: CheckResult): string =>
  tier === 'live' ? '' : `${points}/${maxPoints}`;

/** A failed check that keeps some of its points is shown as partial. */
export const statusWord = ({ status, points }: Pick<CheckResult, 'status' | 'points'>): Status | 'partial' =>
  status === 'failed' && points > 0 ? 'partial' : status;

/** Returns "adjusted" if an instructor set the check's points, since the grader's own status would contradict them. */
export const markedStatusWord = (check: MarkedCheck): ReturnType<typeof statusWord> | 'adjusted' =>
  check.isAdjusted ? 'adjusted' : statusWord(check);

export function scoreLine({
  score,
  maxScore,
  bonus,
  maxBonus,
  marking,
}: Pick<MarkedResult, 'score' | 'maxScore' | 'bonus' | 'maxBonus' | 'marking'>): string {
  if (marking?.isExcused) return 'Excused';
  if (score === null) return marking ? 'No score yet' : 'No score: the grader could not finish';
  return `Score: ${score} of ${maxScore}${bonus === null || maxBonus === 0 ? '' : `, bonus ${bonus} of ${maxBonus}`}`;
}

/** The evidence for a failure, as label and value. */
export function evidenceRows({ where, input, expected, seen }: Partial<CheckResult>): [string, string][] {
  const facts = { Where: where && formatSourceLocation(where), Input: input, Expected: expected, Seen: seen };
  return Object.entries(facts).flatMap(([label, value]) => (value === undefined ? [] : [[label, value]]));
}

export const noteLine = ({ message, where }: Note): string =>
  where?.line ? `${message} (${formatSourceLocation(where)})` : message;

/** The learner's lines with their numbers, and a mark on the one at fault. */
export function numberedLines({ firstLine, lines }: Excerpt, marked: number | undefined): string[] {
  const width = String(firstLine + lines.length - 1).length;
  return lines.map((text, index) => {
    const number = firstLine + index;
    return `${number === marked ? '>' : ' '} ${String(number).padStart(width)} | ${text.replaceAll('\t', '    ')}`.trimEnd();
  });
}

/** Introduces the next check. With full marks, whether earned or given, a bonus check is only an offer. */
export const nextLabel = ({ score, maxScore }: Result, { tier }: CheckResult): string =>
  tier === 'bonus' && (score ?? 0) >= maxScore ? 'For bonus points' : 'Next';

/** The message that the required work is done, or undefined while a required check still fails. */
export function completionMessage(result: MarkedResult): string | undefined {
  const isCut = result.checks.some((check) => check.isAdjusted && check.status === 'passed' && !isFullyCredited(check));
  if (result.score === null || result.score < result.maxScore || isCut || !hasPassed(result)) return undefined;
  const open = result.checks.filter(({ tier, status }) => tier === 'bonus' && status !== 'passed');
  const [notStarted] = open.some(({ status }) => status === 'failed') ? [] : open;
  if (open.length === 0) return 'Every scored check passes. The lab is complete.';
  const offer = notStarted ? ` For bonus points, try ${notStarted.id}: ${notStarted.title}.` : '';
  return `The required work is done: every required check passes. The rest is optional.${offer}`;
}

/** The report's footer, which identifies the grader's version, the language, the sandbox and the submission. */
export const footerLine = ({ graderVersion, language, isolation, submissionHash }: Result): string =>
  `toolgrade ${graderVersion} · ${language} · isolation: ${isolation} · submission ${submissionHash.slice(0, 12)}`;

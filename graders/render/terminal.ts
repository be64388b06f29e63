import chalk from 'chalk';
import { clip } from '../../checks/diagnoses/show.ts';
import type { Grading } from '../grading/grade.ts';
import { type CheckResult, nextCheck, type Result, type Status } from '../result/result.ts';
import { transcript } from './conversation.ts';
import { terminalText } from './escape.ts';
import { afterPassing, factsOf, isHeadline, pointsOf, scoreLine } from './wording.ts';

const MARKS: Record<Status, string> = {
  passed: chalk.green('✓'),
  failed: chalk.red('✗'),
  blocked: chalk.yellow('·'),
  skipped: chalk.dim('-'),
  error: chalk.magenta('!'),
};
const HEADINGS = { required: 'Required', bonus: 'Bonus', live: 'Live (no points)' };

function checkLine(check: CheckResult): string {
  const { id, status, title, message = '' } = check;
  const remark = { passed: message || title, failed: title, blocked: message, skipped: message, error: 'Not graded.' }[
    status
  ];
  const name = isHeadline(check) ? chalk.bold(id.padEnd(20)) : id.padEnd(20);
  const text = terminalText(remark);
  return `  ${MARKS[status]} ${name}${pointsOf(check).padStart(5)}  ${status === 'blocked' || status === 'skipped' ? chalk.dim(text) : text}`;
}

/** A check's message, evidence and hint, one to a line. */
export function checkDetail(check: CheckResult): string[] {
  const rows = [...factsOf(check), ...(check.hint ? [['Hint', check.hint]] : [])];
  return [
    ...(check.message ? [terminalText(check.message)] : []),
    ...rows.map(([label = '', value = '']) => `  ${label.padEnd(9)}${terminalText(value)}`),
  ];
}

/** A line a check, the score, and the one next thing to do. */
export function renderTerminal(result: Result): string {
  const tiers = Object.entries(HEADINGS).flatMap(([tier, heading]) => {
    const lines = result.checks.filter((check) => check.tier === tier).map(checkLine);
    return lines.length > 0 ? [chalk.bold(heading), ...lines] : [];
  });
  const next = nextCheck(result);
  const advice = next
    ? [chalk.bold(next.mistake ? `Next: ${next.id} (${next.mistake})` : 'Next:'), ...checkDetail(next)]
    : [afterPassing(result)];
  return [...tiers, '', chalk.bold(scoreLine(result)), '', ...advice].join('\n');
}

/** One check in full: its verdict, what stands in its way, and the conversation that shows it. */
export function renderOne({ result, evidence }: Grading, id: string): string {
  const named = (wanted?: string): CheckResult | undefined => result.checks.find((check) => check.id === wanted);
  const shown = [named(id), named(named(id)?.blockedBy)].flatMap((check) => {
    if (!check) return [];
    const trip = check.case && evidence?.trips[check.case]?.[0];
    const verdict = [check.status, check.mistake, pointsOf(check)].filter(Boolean).join(', ');
    return [
      `${MARKS[check.status]} ${chalk.bold(check.id)}: ${check.title} (${verdict})`,
      ...checkDetail(check),
      '',
      ...(trip
        ? [...section('The conversation', transcript(trip)), ...section('Your program printed', trip.output)]
        : []),
    ];
  });
  return [...shown, chalk.bold(scoreLine(result))].join('\n');
}

/** A heading over text that may be the learner's, or nothing if there is no text. */
export function section(heading: string, text: string): string[] {
  const lines = clip(text.trimEnd(), 8000).split(/\r?\n/);
  return text.trim() ? [chalk.bold(heading), ...lines.map((line) => `  ${terminalText(line)}`), ''] : [];
}

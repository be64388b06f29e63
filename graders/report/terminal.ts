// Renders a result for a terminal: the checks by step, the score, and the next check to work on.
import chalk from 'chalk';
import { groupBy } from '../base/group.ts';
import { clip } from '../base/show.ts';
import { type CheckResult, nextCheck, type Result, type Status } from '../grade/result/result.ts';
import { type Check, TIERS } from '../lab/check.ts';
import { terminalText } from './escape.ts';
import {
  completionMessage,
  evidenceRows,
  formatPoints,
  nextLabel,
  noteLine,
  numberedLines,
  scoreLine,
  statusWord,
} from './wording.ts';

export const STATUS_ICONS: Record<Status | 'partial', string> = {
  partial: chalk.yellow('◐'),
  passed: chalk.green('✓'),
  failed: chalk.red('✗'),
  blocked: chalk.yellow('·'),
  skipped: chalk.dim('-'),
  error: chalk.magenta('!'),
};
const LABEL_WIDTH = 9;
const MAX_OUTPUT_LINES = 10;

/** A check is `blocked` if its failure follows from an earlier one's, and `headline` if it is one of the key checks. */
function checkLine(check: CheckResult): string {
  const { id, status, title, message = '' } = check;
  const remarks = { passed: message || title, failed: title, blocked: message, skipped: message, error: 'Not graded.' };
  const name = check.headline ? chalk.bold(id.padEnd(20)) : id.padEnd(20);
  const text = terminalText(remarks[status]);
  return `  ${STATUS_ICONS[statusWord(check)]} ${name}${formatPoints(check).padStart(5)}  ${status === 'blocked' || status === 'skipped' ? chalk.dim(text) : text}`;
}

const labelledLines = (label: string, lines: string[]): string[] =>
  lines.map((line, index) => `  ${(index === 0 ? label : '').padEnd(LABEL_WIDTH)}${terminalText(line)}`);

/** Keeps the end of a program's output, since the last lines are the likeliest to show what went wrong. */
function lastLines(output: string, max: number): string[] {
  const lines = output.split(/\r?\n/).map((line) => clip(line, 200));
  return lines.length > max
    ? [`… ${lines.length - max + 1} earlier lines`, ...lines.slice(lines.length - max + 1)]
    : lines;
}

/** A check's message, the learner's own line, the evidence, what their code printed, and the hint. */
export function checkDetail(check: Partial<CheckResult>, printedLines = MAX_OUTPUT_LINES): string[] {
  const { message, excerpt, where, output, hint } = check;
  const code = excerpt ? numberedLines(excerpt, where?.line) : [];
  return [
    ...(message ? [terminalText(message)] : []),
    ...evidenceRows(check).flatMap(([label, value]) =>
      labelledLines(label, label === 'Where' ? [value, ...code] : [value]),
    ),
    ...labelledLines('Printed', output && printedLines > 0 ? lastLines(output, printedLines) : []),
    ...labelledLines('Hint', hint ? [hint] : []),
  ];
}

export const noteLines = ({ notes }: Result): string[] =>
  notes.map((note) => `${chalk.yellow('Note:')} ${terminalText(noteLine(note))}`);

/** Says so if the required work is done, and then explains the next check to work on. */
export function nextStepLines(result: Result, detailOf: (check: CheckResult) => string[] = checkDetail): string[] {
  const [next, finish] = [nextCheck(result), completionMessage(result)];
  const lead = next && `${nextLabel(result, next)}:`;
  return [
    ...(finish ? [chalk.green(terminalText(finish))] : []),
    ...(finish && next ? [''] : []),
    ...(next ? [chalk.bold(next.mistake ? `${lead} ${next.id} (${next.mistake})` : lead), ...detailOf(next)] : []),
  ];
}

/** Groups the checks under their headings: each required step, then the bonus checks, then the live ones that ran. */
function checksByHeading({ checks }: Result, rubric: Pick<Check, 'id' | 'step'>[]): Map<string, CheckResult[]> {
  const stepOf = (id: string): string => rubric.find((check) => check.id === id)?.step.replace(/,.*/, '') ?? '';
  const headingOf = ({ id, tier }: CheckResult): string =>
    ({ required: stepOf(id), bonus: 'Bonus', live: 'Live (no points)' })[tier];
  const shown = checks.filter(({ tier, status }) => tier !== 'live' || status !== 'skipped');
  return groupBy(
    TIERS.flatMap((tier) => shown.filter((check) => check.tier === tier)),
    headingOf,
  );
}

function summaryLine(heading: string, checks: CheckResult[]): string {
  const total = (key: 'points' | 'maxPoints'): number => checks.reduce((sum, check) => sum + check[key], 0);
  const points = `${total('points')}/${total('maxPoints')}`;
  const icons = checks.map((check) => STATUS_ICONS[statusWord(check)]).join('');
  return `${terminalText(heading).padEnd(24)}${points.padStart(5)}  ${icons}`;
}

export function withOneLineExcerpt(check: CheckResult): CheckResult {
  const { excerpt, where: { line = 0 } = {} } = check;
  return {
    ...check,
    excerpt: excerpt && { firstLine: line, lines: excerpt.lines.slice(line - excerpt.firstLine).slice(0, 1) },
  };
}

/** A stub's own line and what it should give say all there is to say about work that has not been started. */
const detailOfNext = (check: CheckResult): string[] =>
  checkDetail(check.mistake === 'not-started' ? { ...withOneLineExcerpt(check), seen: undefined } : check);

/**
 * The output of `toolgrade grade`: the checks of the step at hand, a line for each other step, the score, and the next
 * check to work on. When nothing is left to do, every check is listed.
 */
export function renderTerminal(result: Result, rubric: Pick<Check, 'id' | 'step'>[]): string {
  const next = nextCheck(result);
  const steps = [...checksByHeading(result, rubric)].flatMap(([heading, checks]) =>
    !next || checks.some((check) => check === next || check.tier === 'live')
      ? [chalk.bold(terminalText(heading)), ...checks.map(checkLine)]
      : summaryLine(heading, checks),
  );
  return [
    ...steps,
    chalk.bold(scoreLine(result)),
    ...noteLines(result),
    '',
    ...nextStepLines(result, detailOfNext),
  ].join('\n');
}

/**
 * The output of `--only`: the given checks and any that block them, each with its verdict, evidence and conversation.
 */
export function renderSelectedChecks(result: Result, ids: string[]): string {
  const named = (id?: string): CheckResult[] => result.checks.filter((check) => check.id === id);
  const wanted = ids.flatMap(named);
  const shown = [...new Set([...wanted, ...wanted.flatMap(({ blockedBy }) => named(blockedBy))])].flatMap((check) => {
    const verdict = [statusWord(check), check.mistake, formatPoints(check)].filter(Boolean).join(', ');
    return [
      `${STATUS_ICONS[statusWord(check)]} ${chalk.bold(check.id)}: ${terminalText(check.title)} (${verdict})`,
      ...checkDetail(check, 0),
      '',
      ...terminalSection('The conversation', check.transcript ?? ''),
      ...terminalSection('Your program printed', check.output ?? ''),
    ];
  });
  return [...shown, chalk.bold(scoreLine(result)), ...noteLines(result)].join('\n');
}

/** A bold heading with `text` escaped and indented below it, or no lines if `text` is blank. */
export function terminalSection(heading: string, text: string): string[] {
  const lines = clip(text.trimEnd(), 8000).split(/\r?\n/);
  return text.trim() ? [chalk.bold(heading), ...lines.map((line) => `  ${terminalText(line)}`), ''] : [];
}

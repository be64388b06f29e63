// One grading on one screen: the score, what the last save changed, and the next thing to do.
import { stripVTControlCharacters } from 'node:util';
import chalk from 'chalk';
import type { CheckResult, Result } from '../result/result.ts';
import { adviceLines, checkDetail, MARKS, noteLines } from './terminal.ts';
import { scoreLine } from './wording.ts';

export interface Screen {
  rows: number;
  columns: number;
}

/** From the most that a failure can show to the least. The message, the line and the hint go last of all. */
const DETAILS: ((check: CheckResult) => string[])[] = [
  (check) => checkDetail(check),
  (check) => checkDetail(check, 3),
  (check) => checkDetail({ ...ownLineOnly(check), input: undefined }, 2),
  (check) => checkDetail({ ...ownLineOnly(check), input: undefined, expected: undefined, seen: undefined }, 0),
];

function ownLineOnly(check: CheckResult): CheckResult {
  const { excerpt, where: { line = 0 } = {} } = check;
  return {
    ...check,
    excerpt: excerpt && { firstLine: line, lines: excerpt.lines.slice(line - excerpt.firstLine).slice(0, 1) },
  };
}

function changes(now: Result, before: Result): string {
  const earlier = (id: string): CheckResult | undefined => before.checks.find((check) => check.id === id);
  const hasMoved = ({ id, status }: CheckResult): boolean =>
    (status === 'passed') !== (earlier(id)?.status === 'passed');
  const moved = now.checks.filter(hasMoved);
  const groups: [string, CheckResult[]][] = [
    ['now passing', moved.filter(({ status }) => status === 'passed')],
    ['no longer passing', moved.filter(({ status }) => status !== 'passed')],
    [
      'failing differently',
      now.checks.filter((check) => check.mistake && !hasMoved(check) && check.mistake !== earlier(check.id)?.mistake),
    ],
  ];
  const gain = (now.score ?? 0) - (before.score ?? 0);
  const told = groups.flatMap(([label, checks]) =>
    checks.length > 0 ? `${label}: ${checks.map(({ id }) => id).join(', ')}` : [],
  );
  return `Since the last save: ${[...(gain ? [`${gain > 0 ? '+' : ''}${gain} points`] : []), ...told].join('; ') || 'no change'}.`;
}

export function renderWatchScreen(result: Result, before: Result | undefined, { rows, columns }: Screen): string {
  const marksOf = (tier: string): string =>
    result.checks
      .filter((check) => check.tier === tier)
      .map(({ status }) => MARKS[status])
      .join('');
  const notes = noteLines(result);
  const top = [
    `${chalk.bold(scoreLine(result))}  ${marksOf('required')} ${marksOf('bonus')}`,
    ...(before ? [changes(result, before)] : []),
  ];
  const heightOf = (lines: string[]): number =>
    lines.reduce((sum, line) => sum + (Math.ceil(stripVTControlCharacters(line).length / columns) || 1), 0);
  const counted = notes.length > 0 ? [`Notes: ${notes.length}, in the report.`] : [];
  const layouts = DETAILS.map((detailOf, index) => [
    ...top,
    ...(index < 2 ? notes : counted),
    '',
    ...adviceLines(result, detailOf),
  ]);
  const lines = layouts.find((layout) => heightOf(layout) <= rows) ?? layouts.at(-1) ?? [];
  return lines.filter((_, index) => heightOf(lines.slice(0, index + 1)) <= rows).join('\n');
}

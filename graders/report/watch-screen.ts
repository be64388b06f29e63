// The output of `--watch`, cut to fit one screen: the score, what the last save changed, and the next thing to do.
import { stripVTControlCharacters } from 'node:util';
import chalk from 'chalk';
import type { CheckResult, Result } from '../grade/result/result.ts';
import { checkDetail, nextStepLines, noteLines, STATUS_ICONS, withOneLineExcerpt } from './terminal.ts';
import { scoreLine, statusWord } from './wording.ts';

export interface WatchScreen {
  rows: number;
  columns: number;
}

/**
 * Ways to show a failure, from longest to shortest. Even the shortest keeps the message, the learner's line and the
 * hint.
 */
const DETAIL_LEVELS: ((check: CheckResult) => string[])[] = [
  (check) => checkDetail(check),
  (check) => checkDetail(check, 3), // The number is how many lines of the program's output to show.
  (check) => checkDetail({ ...withOneLineExcerpt(check), input: undefined }, 2),
  (check) => checkDetail({ ...withOneLineExcerpt(check), input: undefined, expected: undefined, seen: undefined }, 0),
];
/** This many of the longest levels show the notes in full. The others only count them. */
const LEVELS_WITH_NOTES = 2;

function describeChanges(now: Result, before: Result): string {
  const earlier = (id: string): CheckResult | undefined => before.checks.find((check) => check.id === id);
  const hasChanged = ({ id, status }: CheckResult): boolean =>
    (status === 'passed') !== (earlier(id)?.status === 'passed');
  const changed = now.checks.filter(hasChanged);
  const groups: [string, CheckResult[]][] = [
    ['now passing', changed.filter(({ status }) => status === 'passed')],
    ['no longer passing', changed.filter(({ status }) => status !== 'passed')],
    [
      'failing differently',
      now.checks.filter((check) => check.mistake && !hasChanged(check) && check.mistake !== earlier(check.id)?.mistake),
    ],
  ];
  const gain = (now.score ?? 0) - (before.score ?? 0);
  const summaries = groups.flatMap(([label, checks]) =>
    checks.length > 0 ? `${label}: ${checks.map(({ id }) => id).join(', ')}` : [],
  );
  return `Since the last save: ${[...(gain ? [`${gain > 0 ? '+' : ''}${gain} points`] : []), ...summaries].join('; ') || 'no change'}.`;
}

export function renderWatchScreen(result: Result, before: Result | undefined, { rows, columns }: WatchScreen): string {
  const iconsFor = (tier: string): string =>
    result.checks
      .filter((check) => check.tier === tier)
      .map((check) => STATUS_ICONS[statusWord(check)])
      .join('');
  const notes = noteLines(result);
  const top = [
    `${chalk.bold(scoreLine(result))}  ${iconsFor('required')} ${iconsFor('bonus')}`,
    ...(before ? [describeChanges(result, before)] : []),
  ];
  const heightOf = (lines: string[]): number =>
    lines.reduce((sum, line) => sum + (Math.ceil(stripVTControlCharacters(line).length / columns) || 1), 0);
  const noteCount = notes.length > 0 ? [`Notes: ${notes.length}, in the report.`] : [];
  const layouts = DETAIL_LEVELS.map((detailOf, index) => [
    ...top,
    ...(index < LEVELS_WITH_NOTES ? notes : noteCount),
    '',
    ...nextStepLines(result, detailOf),
  ]);
  const lines = layouts.find((layout) => heightOf(layout) <= rows) ?? layouts.at(-1) ?? [];
  return lines.filter((_, index) => heightOf(lines.slice(0, index + 1)) <= rows).join('\n');
}

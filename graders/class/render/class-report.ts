import type { Check } from '../../../checks/check.ts';
import { hintsFor, type Mistake } from '../../../checks/mistakes/index.ts';
import { RUBRIC } from '../../../checks/rubric.ts';
import { groupBy } from '../../base/group.ts';
import { markdownText } from '../../render/escape.ts';
import { bar, blocks, folded, list, table } from '../../render/markdown.ts';
import { typescript } from '../../run/typescript/index.ts';
import { folderOf, type Row, type Summary } from '../row.ts';
import { adjusted, type Override } from '../sheets/overrides.ts';

type Graded = Row & { score: number; result: Summary };

const MOST_MISTAKES = 10;
const MOST_NAMES_UNFOLDED = 12;

const signed = (points: number): string => (points > 0 ? `+${points}` : String(points));
const percent = (part: number, whole: number): string => `${Math.round((100 * part) / whole)}%`;

function linkTo({ id, status }: Row): string {
  const path = encodeURI(folderOf(id)).replace(/[()#&]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
  return status === 'graded' || status === 'error' ? `[${markdownText(id)}](${path}/report.md)` : markdownText(id);
}

/** What a learner's own report says of their overrides. */
export function overridesPreface(
  { score, maxScore }: Pick<Summary, 'score' | 'maxScore'>,
  overrides: Override[],
): string {
  if (score === null || overrides.length === 0) return '';
  return blocks(
    `**Final score: ${adjusted(score, maxScore, overrides)} of ${maxScore}**, as adjusted by your instructor:`,
    list(overrides.map(({ points, reason }) => `${signed(points)} points: ${markdownText(reason)}`)),
  );
}

export function classSummary(rows: Row[]): string {
  const counts = [...groupBy(rows, ({ status }) => status)].sort().map(([status, some]) => `${some.length} ${status}`);
  const scores = rows.flatMap(({ score }) => score ?? []).sort((a, b) => a - b);
  const at = (index: number): number => scores[index] ?? 0;
  const median = (at((scores.length - 1) >> 1) + at(scores.length >> 1)) / 2;
  const mean = scores.reduce((sum, score) => sum + score, 0) / scores.length;
  return `${rows.length} learners: ${counts.join(', ')}.${scores.length > 0 ? ` Mean ${mean.toFixed(1)}, median ${Number(median.toFixed(2))}.` : ''}`;
}

/** `class.md`: what to teach again, and who needs attention. */
export function renderClass(rows: Row[], checks: Check[], notices: string[]): string {
  const graded = rows.filter((row): row is Graded => row.status === 'graded');
  return `${blocks(
    '# Class report',
    `**${classSummary(rows)}**`,
    list(notices.map(markdownText)),
    attention(rows),
    graded.length > 0 && blocks(mistakes(graded), distribution(graded), passRates(graded, checks)),
    everyone(rows),
    reflections(graded),
  )}\n`;
}

function attention(rows: Row[]): string {
  const cells = rows
    .filter(({ status, isLate, notes }) => status !== 'graded' || isLate || notes.length > 0)
    .map((row) => [
      linkTo(row),
      markdownText(row.name ?? ''),
      `${row.status}${row.isLate ? ', late' : ''}`,
      markdownText(row.notes.join(' ')),
    ]);
  return blocks('## Needs attention', cells.length > 0 ? table(['Id', 'Name', 'Status', 'Note'], cells) : 'Nobody.');
}

/** Bonus work is optional, so a mistake in it ranks below every required one. */
function mistakes(graded: Graded[]): string {
  const hints = hintsFor(typescript.words);
  const made = graded.flatMap((row) =>
    row.result.checks.flatMap(({ id, mistake }) => (mistake ? { row, id, mistake } : [])),
  );
  const ranked = [...groupBy(made, ({ mistake }) => mistake)]
    .map(([mistake, cases]) => ({
      mistake: mistake as Mistake,
      rows: [...new Set(cases.map(({ row }) => row))],
      ids: [...new Set(cases.map(({ id }) => id))],
      isRequired: cases.some(({ id }) => RUBRIC.find((check) => check.id === id)?.tier === 'required'),
    }))
    .sort((a, b) => Number(b.isRequired) - Number(a.isRequired) || b.rows.length - a.rows.length);
  const sections = ranked.slice(0, MOST_MISTAKES).map(({ mistake, rows, ids, isRequired }) => {
    const who = rows.map(linkTo).join(', ');
    return blocks(
      `### \`${mistake}\`: ${rows.length} of ${graded.length}${isRequired ? '' : ' (not required)'}`,
      `In ${ids.join(', ')}. ${markdownText(hints[mistake])}`,
      rows.length > MOST_NAMES_UNFOLDED ? folded('Who', who) : who,
    );
  });
  const rest = ranked.slice(MOST_MISTAKES).map(({ mistake, rows }) => `\`${mistake}\`: ${rows.map(linkTo).join(', ')}`);
  return blocks(
    '## What to teach again',
    ...sections,
    rest.length > 0 && folded('Other mistakes', list(rest)),
    ranked.length === 0 && 'No check failed.',
  );
}

function distribution(graded: Graded[]): string {
  const tenthOf = ({ score, result }: Graded): number => Math.floor((10 * score) / result.maxScore);
  const counts = Array.from({ length: 11 }, (_, tenth) => graded.filter((row) => tenthOf(row) === tenth).length);
  const cells = counts.map((count, tenth) => [
    tenth === 10 ? '100%' : `${10 * tenth}–${10 * tenth + 9}%`,
    count,
    bar(count, Math.max(...counts)),
  ]);
  return blocks('## Scores', table(['Score', 'Learners:', ''], cells.reverse()));
}

function passRates(graded: Graded[], checks: Check[]): string {
  const cells = checks.map(({ id, tier, step }) => {
    const count = (status: string): number =>
      graded.filter(({ result }) => result.checks.some((check) => check.id === id && check.status === status)).length;
    return [
      id,
      tier,
      step,
      percent(count('passed'), graded.length),
      count('failed'),
      count('blocked'),
      bar(count('passed'), graded.length, 20),
    ];
  });
  return blocks(
    '## Pass rate by check',
    table(['Check', 'Tier', 'Lab step', 'Passed:', 'Failed:', 'Blocked:', ''], cells),
  );
}

function everyone(rows: Row[]): string {
  const cells = rows.map((row) => [
    ...[linkTo(row), markdownText(row.name ?? ''), row.status, row.score ?? '', row.result?.bonus ?? ''],
    markdownText(row.overrides.map(({ points, reason }) => `${signed(points)}: ${reason}`).join('; ')),
  ]);
  return blocks('## Reports', table(['Id', 'Name', 'Status', 'Score:', 'Bonus:', 'Override'], cells));
}

function reflections(graded: Graded[]): string {
  const quoted = graded
    .filter(({ result }) => result.reflection)
    .map((row) => blocks(`### ${linkTo(row)}`, row.result.reflection));
  return quoted.length > 0
    ? blocks('## Reflections', folded(`From ${quoted.length} learners`, quoted.join('\n\n')))
    : '';
}

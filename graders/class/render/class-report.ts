import { markdownText } from '../../render/escape.ts';
import { bar, blocks, collapsible, list, table } from '../../render/markdown.ts';
import { blockToMarkdown } from '../../render/sections.ts';
import { noteLine } from '../../render/wording.ts';
import { describeOverride, GRADED_FROM_FIX, gradingRemarks } from '../learners/explain.ts';
import { type ClassResults, hasReport, type Row, type Rubric, statusOf } from '../learners/row.ts';
import {
  classSummary,
  commonMistakes,
  distribution,
  gradedRows,
  linkPath,
  needsAttention,
  passRates,
  percent,
} from './statistics.ts';

const MAX_MISTAKES = 10;
const MAX_NAMES_UNFOLDED = 12;

const linkTo = (row: Row): string =>
  hasReport(row) ? `[${markdownText(row.id)}](${linkPath(row, 'report.md')})` : markdownText(row.id);

const nameOf = ({ name = '', identifier = name }: Row): string =>
  identifier === name ? name : `${name} (${identifier})`;

/** The opening of a learner's report.md: their final score and any overrides from the instructor. */
export function reportPreface(row: Row, rubric: Rubric): string {
  const isAdjusted = row.adjustment !== undefined;
  const final = `**Final score: ${row.score} of ${rubric.maxScore}**${isAdjusted ? ', as adjusted by your instructor:' : ''}`;
  return blocks(
    gradingRemarks(row, rubric).map(markdownText).join(' '),
    row.score !== undefined && (isAdjusted || rubric.countBonus) && final,
    !isAdjusted && row.overrides.length > 0 && 'From your instructor:',
    list(row.overrides.map((override) => markdownText(describeOverride(override)))),
  );
}

/** `class.md`: what to teach again, and who needs attention. */
export function renderClass(overview: ClassResults): string {
  const { rows, notices } = overview;
  return `${blocks(
    '# Class report',
    `**${classSummary(rows)}**`,
    list(notices.map(markdownText)),
    attentionSection(rows),
    gradedRows(rows).length > 0 && blocks(mistakesSection(overview), scoresSection(overview), checks(overview)),
    learnersSection(rows),
    reflectionsSection(rows),
  )}\n`;
}

function attentionSection(rows: Row[]): string {
  const cells = rows
    .filter(needsAttention)
    .map((row) => [linkTo(row), markdownText(nameOf(row)), statusOf(row), markdownText(row.notes.join(' '))]);
  return blocks('## Needs attention', cells.length > 0 ? table(['Id', 'Name', 'Status', 'Note'], cells) : 'Nobody.');
}

function mistakesSection(overview: ClassResults): string {
  const ranked = commonMistakes(overview);
  const graded = gradedRows(overview.rows).length;
  const sections = ranked.slice(0, MAX_MISTAKES).map(({ code, rows, checks: ids, isRequired, hint }) => {
    const who = rows.map(linkTo).join(', ');
    return blocks(
      `### \`${code}\`: ${rows.length} of ${graded}${isRequired ? '' : ' (not required)'}`,
      `In ${ids.join(', ')}. ${markdownText(hint)}`,
      rows.length > MAX_NAMES_UNFOLDED ? collapsible('Who', who) : who,
    );
  });
  const rest = ranked.slice(MAX_MISTAKES).map(({ code, rows }) => `\`${code}\`: ${rows.map(linkTo).join(', ')}`);
  return blocks(
    '## What to teach again',
    ...sections,
    rest.length > 0 && collapsible('Other mistakes', list(rest)),
    ranked.length === 0 && 'No check failed.',
  );
}

function scoresSection(overview: ClassResults): string {
  const tenths = distribution(overview).reverse();
  const max = Math.max(...tenths.map(({ count }) => count));
  const cells = tenths.map(({ label, count }) => [label, count, bar(count, max)]);
  return blocks('## Scores', table(['Score', 'Learners:', ''], cells));
}

function checks(overview: ClassResults): string {
  const graded = gradedRows(overview.rows).length;
  const cells = passRates(overview).map(({ id, tier, labStep, passed, failed, blocked }) => [
    id,
    tier,
    markdownText(labStep),
    percent(passed, graded),
    failed,
    blocked,
    bar(passed, graded, 20),
  ]);
  return blocks(
    '## Pass rate by check',
    table(['Check', 'Tier', 'Lab step', 'Passed:', 'Failed:', 'Blocked:', ''], cells),
  );
}

function learnersSection(rows: Row[]): string {
  const cells = rows.map((row) => [
    linkTo(row),
    markdownText(nameOf(row)),
    statusOf(row),
    row.score ?? '',
    row.bonus ?? '',
    row.isLate ? 'late' : '',
    markdownText([...(row.isFixed ? [GRADED_FROM_FIX] : []), ...row.overrides.map(describeOverride)].join('; ')),
    markdownText((row.result?.notes ?? []).map(noteLine).join(' ')),
  ]);
  return blocks('## Reports', table(['Id', 'Name', 'Status', 'Score:', 'Bonus:', 'Late', 'Override', 'Notes'], cells));
}

function reflectionsSection(rows: Row[]): string {
  const quoted = rows.flatMap((row) => {
    const answers = (row.result?.writtenAnswers ?? []).flatMap((answerSet) => answerSet.answers);
    const quotes = answers.map(({ question, answer }) =>
      blockToMarkdown({ kind: 'quote', title: question, text: answer }),
    );
    return quotes.length > 0 ? blocks(`### ${linkTo(row)}`, ...quotes) : [];
  });
  return quoted.length > 0
    ? blocks('## Reflections', collapsible(`From ${quoted.length} learners`, quoted.join('\n\n')))
    : '';
}

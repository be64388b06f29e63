import { markdownText } from '../../render/escape.ts';
import {
  collapsibleMarkdown,
  joinMarkdownBlocks,
  markdownList,
  markdownTable,
  textBar,
} from '../../render/markdown.ts';
import { blockToMarkdown } from '../../render/sections.ts';
import { noteLine } from '../../render/wording.ts';
import { describeOverride, GRADED_FROM_FIX, gradingRemarks } from '../learners/explain.ts';
import { type ClassResults, hasReport, type LearnerRow, type Rubric, statusOf } from '../learners/row.ts';
import {
  classSummary,
  commonMistakes,
  formatPercent,
  gradedRows,
  linkPath,
  needsAttention,
  passRates,
  scoreDistribution,
} from './statistics.ts';

const MAX_MISTAKES = 10;
const MAX_NAMES_UNFOLDED = 12;

const linkToReport = (row: LearnerRow): string =>
  hasReport(row) ? `[${markdownText(row.id)}](${linkPath(row, 'report.md')})` : markdownText(row.id);

const learnerDisplayName = ({ name = '', identifier = name }: LearnerRow): string =>
  identifier === name ? name : `${name} (${identifier})`;

/** The opening of a learner's report.md: their final score and any overrides from the instructor. */
export function reportPreface(row: LearnerRow, rubric: Rubric): string {
  const isAdjusted = row.adjustment !== undefined;
  const final = `**Final score: ${row.score} of ${rubric.maxScore}**${isAdjusted ? ', as adjusted by your instructor:' : ''}`;
  return joinMarkdownBlocks(
    gradingRemarks(row, rubric).map(markdownText).join(' '),
    row.score !== undefined && (isAdjusted || rubric.countBonus) && final,
    !isAdjusted && row.overrides.length > 0 && 'From your instructor:',
    markdownList(row.overrides.map((override) => markdownText(describeOverride(override)))),
  );
}

/** `class.md`: what to teach again, and who needs attention. */
export function renderClass(overview: ClassResults): string {
  const { rows, notices } = overview;
  return `${joinMarkdownBlocks(
    '# Class report',
    `**${classSummary(rows)}**`,
    markdownList(notices.map(markdownText)),
    attentionSection(rows),
    gradedRows(rows).length > 0 &&
      joinMarkdownBlocks(mistakesSection(overview), scoresSection(overview), checkPassRatesSection(overview)),
    learnersSection(rows),
    reflectionsSection(rows),
  )}\n`;
}

function attentionSection(rows: LearnerRow[]): string {
  const cells = rows
    .filter(needsAttention)
    .map((row) => [
      linkToReport(row),
      markdownText(learnerDisplayName(row)),
      statusOf(row),
      markdownText(row.notes.join(' ')),
    ]);
  return joinMarkdownBlocks(
    '## Needs attention',
    cells.length > 0 ? markdownTable(['Id', 'Name', 'Status', 'Note'], cells) : 'Nobody.',
  );
}

function mistakesSection(overview: ClassResults): string {
  const ranked = commonMistakes(overview);
  const graded = gradedRows(overview.rows).length;
  const sections = ranked.slice(0, MAX_MISTAKES).map(({ code, rows, checks: ids, isRequired, hint }) => {
    const who = rows.map(linkToReport).join(', ');
    return joinMarkdownBlocks(
      `### \`${code}\`: ${rows.length} of ${graded}${isRequired ? '' : ' (not required)'}`,
      `In ${ids.join(', ')}. ${markdownText(hint)}`,
      rows.length > MAX_NAMES_UNFOLDED ? collapsibleMarkdown('Who', who) : who,
    );
  });
  const rest = ranked.slice(MAX_MISTAKES).map(({ code, rows }) => `\`${code}\`: ${rows.map(linkToReport).join(', ')}`);
  return joinMarkdownBlocks(
    '## What to teach again',
    ...sections,
    rest.length > 0 && collapsibleMarkdown('Other mistakes', markdownList(rest)),
    ranked.length === 0 && 'No check failed.',
  );
}

function scoresSection(overview: ClassResults): string {
  const tenths = scoreDistribution(overview).reverse();
  const max = Math.max(...tenths.map(({ count }) => count));
  const cells = tenths.map(({ label, count }) => [label, count, textBar(count, max)]);
  return joinMarkdownBlocks('## Scores', markdownTable(['Score', 'Learners:', ''], cells));
}

function checkPassRatesSection(overview: ClassResults): string {
  const graded = gradedRows(overview.rows).length;
  const cells = passRates(overview).map(({ id, tier, labStep, passed, failed, blocked }) => [
    id,
    tier,
    markdownText(labStep),
    formatPercent(passed, graded),
    failed,
    blocked,
    textBar(passed, graded, 20),
  ]);
  return joinMarkdownBlocks(
    '## Pass rate by check',
    markdownTable(['Check', 'Tier', 'Lab step', 'Passed:', 'Failed:', 'Blocked:', ''], cells),
  );
}

function learnersSection(rows: LearnerRow[]): string {
  const cells = rows.map((row) => [
    linkToReport(row),
    markdownText(learnerDisplayName(row)),
    statusOf(row),
    row.score ?? '',
    row.bonus ?? '',
    row.isLate ? 'late' : '',
    markdownText([...(row.isFixed ? [GRADED_FROM_FIX] : []), ...row.overrides.map(describeOverride)].join('; ')),
    markdownText((row.result?.notes ?? []).map(noteLine).join(' ')),
  ]);
  return joinMarkdownBlocks(
    '## Reports',
    markdownTable(['Id', 'Name', 'Status', 'Score:', 'Bonus:', 'Late', 'Override', 'Notes'], cells),
  );
}

function reflectionsSection(rows: LearnerRow[]): string {
  const quoted = rows.flatMap((row) => {
    const answers = (row.result?.writtenAnswers ?? []).flatMap((answerSet) => answerSet.answers);
    const quotes = answers.map(({ question, answer }) =>
      blockToMarkdown({ kind: 'quote', title: question, text: answer }),
    );
    return quotes.length > 0 ? joinMarkdownBlocks(`### ${linkToReport(row)}`, ...quotes) : [];
  });
  return quoted.length > 0
    ? joinMarkdownBlocks('## Reflections', collapsibleMarkdown(`From ${quoted.length} learners`, quoted.join('\n\n')))
    : '';
}

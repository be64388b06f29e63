// Renders class.md, the instructor's overview of common mistakes, scores and the learners who need attention. A table
// header that ends with a colon makes a right-aligned column.
import { markdownText } from '../../report/escape.ts';
import {
  collapsibleMarkdown,
  joinMarkdownBlocks,
  markdownList,
  markdownTable,
  textBar,
} from '../../report/markdown.ts';
import { noteLine } from '../../report/wording.ts';
import { findLearnersNeedingAttention, IDENTICAL_FILES } from '../learners/attention.ts';
import { GRADED_FROM_FIX } from '../learners/explain.ts';
import { type ClassResults, hasReport, type LearnerRow, statusOf } from '../learners/row.ts';
import { describeOverride } from '../marks/override.ts';
import {
  classSummary,
  commonMistakes,
  countFlaggedRows,
  formatPercent,
  gradedRows,
  linkPath,
  MAX_HINTS,
  MAX_NAMES_BEFORE_COLLAPSING,
  passRates,
  scoreDistribution,
} from './statistics.ts';

const MAX_MISTAKES = 10;

const linkToReport = (row: LearnerRow): string =>
  hasReport(row) ? `[${markdownText(row.id)}](${linkPath(row, 'report.md')})` : markdownText(row.id);

const learnerDisplayName = ({ name = '', identifier = name }: LearnerRow): string =>
  identifier === name ? name : `${name} (${identifier})`;

export function renderClassMarkdown(overview: ClassResults): string {
  const { rows, notices, rules } = overview;
  return `${joinMarkdownBlocks(
    '# Class report',
    `**${classSummary(rows)}**`,
    markdownList(notices.map(markdownText)),
    attentionSection(overview),
    rules.length > 0 && joinMarkdownBlocks('## Rules', markdownList(rules.map(({ summary }) => markdownText(summary)))),
    gradedRows(rows).length > 0 &&
      joinMarkdownBlocks(
        mistakesSection(overview),
        ...flaggedRowSections(overview),
        scoresSection(overview),
        checkPassRatesSection(overview),
      ),
    learnersSection(rows),
  )}\n`;
}

function attentionSection(overview: ClassResults): string {
  const { noted, missing, identical } = findLearnersNeedingAttention(overview);
  const cells = [...noted, ...missing.map((row) => ({ row, notes: [] }))].map(({ row, notes }) => [
    linkToReport(row),
    markdownText(learnerDisplayName(row)),
    statusOf(row),
    markdownText(notes.join(' ')),
  ]);
  return joinMarkdownBlocks(
    '## Needs attention',
    cells.length > 0 && markdownTable(['Id', 'Name', 'Status', 'Note'], cells),
    markdownList(identical.map((same) => `${same.map(linkToReport).join(', ')} ${IDENTICAL_FILES}`)),
    cells.length + identical.length === 0 && 'Nobody.',
  );
}

const flaggedRowSections = (overview: ClassResults): string[] =>
  countFlaggedRows(overview).map(({ title, rows: all, labels }) => {
    const cells = labels.map(({ label, rows }) => [
      markdownText(label),
      `${rows.length} of ${all.length}`,
      rows.map(linkToReport).join(', '),
    ]);
    return joinMarkdownBlocks(`## ${markdownText(title)}`, markdownTable(['', 'Flagged:', 'Who'], cells));
  });

function mistakesSection(overview: ClassResults): string {
  const ranked = commonMistakes(overview);
  const graded = gradedRows(overview.rows).length;
  const sections = ranked.slice(0, MAX_MISTAKES).map(({ code, rows, checks: ids, isRequired, hints }) => {
    const who = rows.map(linkToReport).join(', ');
    return joinMarkdownBlocks(
      `### \`${code}\`: ${rows.length} of ${graded}${isRequired ? '' : ' (not required)'}`,
      `In ${ids.join(', ')}.`,
      markdownList(hints.slice(0, MAX_HINTS).map(({ hint, count }) => `${count} got this hint. ${markdownText(hint)}`)),
      rows.length > MAX_NAMES_BEFORE_COLLAPSING ? collapsibleMarkdown('Who', who) : who,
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
    markdownText(
      [...(row.fixedAt === undefined ? [] : [GRADED_FROM_FIX]), ...row.overrides.map(describeOverride)].join('; '),
    ),
    markdownText((row.result?.notes ?? []).map(noteLine).join(' ')),
  ]);
  return joinMarkdownBlocks(
    '## Reports',
    markdownTable(['Id', 'Name', 'Status', 'Score:', 'Bonus:', 'Late', 'Override', 'Notes'], cells),
  );
}

// Renders a result as Markdown. A "marked" result includes the instructor's changes, and `marking` has their remarks.
import type { MarkedCheck, MarkedResult, Marking, UngradedFeedback } from '../grade/result/marked.ts';
import { type CheckResult, failuresOf, nextCheck, type Result } from '../grade/result/result.ts';
import { codeBlock, codeSpan, markdownText } from './escape.ts';
import { collapsibleMarkdown, joinMarkdownBlocks, markdownList, markdownTable } from './markdown.ts';
import { markdownSection } from './sections.ts';
import {
  completionMessage,
  evidenceRows,
  footerLine,
  formatPoints,
  markedStatusWord,
  nextLabel,
  noteLine,
  numberedLines,
  scoreLine,
} from './wording.ts';

const STATUS_ICONS = {
  passed: '✅',
  partial: '🟡',
  adjusted: '✏️',
  failed: '❌',
  blocked: '⏸️',
  skipped: '➖',
  error: '⚠️',
};
const statusLabel = (check: MarkedCheck): string =>
  `${STATUS_ICONS[markedStatusWord(check)]} ${markedStatusWord(check)}`;

/** `report.md`, written to be read on GitHub. `preface` is Markdown. */
export function renderReport(result: MarkedResult, preface = ''): string {
  const next = nextCheck(result);
  const finish = completionMessage(result);
  const failures = failuresOf(result);
  const wasRun = result.checks.some(({ status }) => status !== 'error' && status !== 'skipped');
  return `${joinMarkdownBlocks(
    `# ${markdownText(result.lab.title)} report`,
    preface,
    `**${scoreLine(result)}**`,
    remarksMarkdown(result.marking),
    finish && markdownText(finish),
    next &&
      `**${nextLabel(result, next)}${next.mistake ? `: \`${next.id}\`` : ''}.** ${markdownText(next.message ?? '')}`,
    notesMarkdown(result),
    wasRun && keyChecksTable(result),
    failures.length > 0 &&
      joinMarkdownBlocks(
        '## What to fix',
        ...failures.map((check) =>
          joinMarkdownBlocks(`### ${check.id}: ${markdownText(check.title)}`, failureDetail(check)),
        ),
      ),
    wasRun && checkTable(result),
    ...result.sections.map(markdownSection),
    `<sub>${footerLine(result)}</sub>`,
  )}\n`;
}

/** `report.md` for someone whose work was not graded. */
export const renderUngradedReport = ({ lab, score, maxScore, explanation, marking }: UngradedFeedback): string =>
  `${joinMarkdownBlocks(
    `# ${markdownText(lab.title)} report`,
    `**${scoreLine({ score, maxScore, marking, bonus: null, maxBonus: 0 })}**`,
    markdownText(explanation),
    remarksMarkdown(marking),
  )}\n`;

const remarksMarkdown = (marking: Marking | undefined): string =>
  marking?.remarks.length
    ? joinMarkdownBlocks('From your instructor:', markdownList(marking.remarks.map(markdownText)))
    : '';

export const notesMarkdown = ({ notes }: Result): string =>
  notes.length > 0
    ? joinMarkdownBlocks(
        '**Notes**, which cost no points:',
        markdownList(notes.map((note) => markdownText(noteLine(note)))),
      )
    : '';

function keyChecksTable({ checks }: Result): string {
  const rows = checks
    .filter(({ headline }) => headline)
    .map((check) => [`**${markdownText(check.title)}**`, statusLabel(check), markdownText(check.message ?? '')]);
  return rows.length > 0 ? markdownTable(['Key checks', 'Status', 'Seen'], rows) : '';
}

/** A check's message, evidence and hint, with the learner's own line and what their code printed. */
export const failureDetail = (check: CheckResult): string =>
  joinMarkdownBlocks(
    `${markdownText(check.message ?? '')}${check.mistake ? ` (\`${check.mistake}\`)` : ''}`,
    markdownList(evidenceRows(check).map(([label, value]) => `${label}: ${codeSpan(value)}`)),
    check.excerpt && codeBlock(numberedLines(check.excerpt, check.where?.line).join('\n')),
    check.hint && `> **Hint.** ${markdownText(check.hint)}`,
    check.output && collapsibleMarkdown('What your code printed', codeBlock(check.output)),
  );

function checkTable({ checks }: Result): string {
  const rows = checks.map((check) => {
    const { id, title, tier, status, headline, mistake, message = '' } = check;
    const remark =
      status === 'failed' ? `\`${mistake}\`` : markdownText(headline && status === 'passed' ? '' : message);
    return [headline ? `**${id}**` : id, markdownText(title), tier, statusLabel(check), formatPoints(check), remark];
  });
  return joinMarkdownBlocks(
    '## Checks',
    markdownTable(['Check', 'Passes when', 'Tier', 'Status', 'Points:', 'Note'], rows),
  );
}

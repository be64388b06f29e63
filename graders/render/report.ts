import { type CheckResult, nextCheck, type Result, type Status } from '../result/result.ts';
import { codeBlock, codeSpan, markdownText } from './escape.ts';
import { blocks, folded, list, table } from './markdown.ts';
import { markdownSection } from './sections.ts';
import { factsOf, finishLine, footerLine, noteLine, numberedLines, pointsOf, scoreLine } from './wording.ts';

const MARKS: Record<Status, string> = { passed: '✅', failed: '❌', blocked: '⏸️', skipped: '➖', error: '⚠️' };
const statusOf = ({ status }: CheckResult): string => `${MARKS[status]} ${status}`;

/** `report.md`, written to be read on GitHub. `preface` is Markdown. */
export function renderReport(result: Result, preface = ''): string {
  const next = nextCheck(result);
  const finish = finishLine(result);
  const failures = result.checks.filter(({ status }) => status === 'failed');
  const wasRun = result.checks.some(({ status }) => status !== 'error' && status !== 'skipped');
  const lead = next?.tier === 'bonus' && finish ? 'For bonus points' : 'Next';
  return `${blocks(
    `# ${markdownText(result.lab.title)} report`,
    preface,
    `**${scoreLine(result)}**`,
    finish && markdownText(finish),
    next && `**${lead}${next.mistake ? `: \`${next.id}\`` : ''}.** ${markdownText(next.message ?? '')}`,
    notesOf(result),
    wasRun && headlines(result),
    failures.length > 0 &&
      blocks(
        '## What to mend',
        ...failures.map((check) => blocks(`### ${check.id}: ${markdownText(check.title)}`, failureDetail(check))),
      ),
    wasRun && checkTable(result),
    ...result.sections.map(markdownSection),
    `<sub>${footerLine(result)}</sub>`,
  )}\n`;
}

export const notesOf = ({ notes }: Result): string =>
  notes.length > 0
    ? blocks('**Notes**, which cost no points:', list(notes.map((note) => markdownText(noteLine(note)))))
    : '';

function headlines({ checks }: Result): string {
  const rows = checks
    .filter(({ headline }) => headline)
    .map((check) => [`**${markdownText(check.title)}**`, statusOf(check), markdownText(check.message ?? '')]);
  return rows.length > 0 ? table(['The heart of the lab', 'Status', 'Seen'], rows) : '';
}

/** A check's message, evidence and hint, with the learner's own line and what their code printed. */
export const failureDetail = (check: CheckResult): string =>
  blocks(
    `${markdownText(check.message ?? '')}${check.mistake ? ` (\`${check.mistake}\`)` : ''}`,
    list(factsOf(check).map(([label, value]) => `${label}: ${codeSpan(value)}`)),
    check.excerpt && codeBlock(numberedLines(check.excerpt, check.where?.line).join('\n')),
    check.hint && `> **Hint.** ${markdownText(check.hint)}`,
    check.output && folded('What your code printed', codeBlock(check.output)),
  );

function checkTable({ checks }: Result): string {
  const rows = checks.map((check) => {
    const { id, title, tier, status, headline, mistake, message = '' } = check;
    const remark =
      status === 'failed' ? `\`${mistake}\`` : markdownText(headline && status === 'passed' ? '' : message);
    return [headline ? `**${id}**` : id, markdownText(title), tier, statusOf(check), pointsOf(check), remark];
  });
  return blocks('## Checks', table(['Check', 'Passes when', 'Tier', 'Status', 'Points:', 'Note'], rows));
}

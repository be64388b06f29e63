import type { CaseName } from '../../checks/cases.ts';
import { isAnswered, readReflection } from '../../checks/diagnoses/reflection.ts';
import { clip } from '../../checks/diagnoses/show.ts';
import { repliesOf } from '../../checks/diagnoses/tokens.ts';
import type { Evidence } from '../evidence/evidence.ts';
import type { Grading } from '../grading/grade.ts';
import { type CheckResult, nextCheck, type Result, type Status } from '../result/result.ts';
import { transcript } from './conversation.ts';
import { diagram } from './diagram.ts';
import { codeBlock, codeSpan, markdownText } from './escape.ts';
import { blocks, folded, list, table } from './markdown.ts';
import { afterPassing, factsOf, isHeadline, pointsOf, scoreLine } from './wording.ts';

const MARKS: Record<Status, string> = { passed: '✅', failed: '❌', blocked: '⏸️', skipped: '➖', error: '⚠️' };
const statusOf = ({ status }: CheckResult): string => `${MARKS[status]} ${status}`;

/** `report.md`, written to be read on GitHub. */
export function renderReport({ result, evidence }: Grading, preface = ''): string {
  const next = nextCheck(result);
  const failures = result.checks.filter(({ status }) => status === 'failed');
  const lead = next
    ? `**Next${next.mistake ? `: \`${next.id}\`` : ''}.** ${markdownText(next.message ?? '')}`
    : afterPassing(result);
  return `${blocks(
    '# Tool-use lab report',
    preface,
    `**${scoreLine(result)}**`,
    lead,
    evidence && headlines(result),
    failures.length > 0 &&
      blocks(
        '## What to mend',
        ...failures.map((check) => blocks(`### ${check.id}: ${check.title}`, failureDetail(check))),
      ),
    evidence && blocks(checkTable(result), roundTrip(evidence, failures), tokens(evidence), reflection(evidence)),
    `<sub>toolgrade ${result.graderVersion} · ${result.language} · isolation: ${result.isolation} · submission ${result.submissionHash.slice(0, 12)}</sub>`,
  )}\n`;
}

function headlines({ checks }: Result): string {
  const remark = (check: CheckResult): string => markdownText(check.message ?? '');
  const rows = checks.filter(isHeadline).map((check) => [`**${check.title}**`, statusOf(check), remark(check)]);
  return rows.length > 0 ? table(['The heart of the lab', 'Status', 'Seen'], rows) : '';
}

/** A check's message, evidence and hint. */
export const failureDetail = (check: CheckResult): string =>
  blocks(
    `${markdownText(check.message ?? '')}${check.mistake ? ` (\`${check.mistake}\`)` : ''}`,
    list(factsOf(check).map(([label, value]) => `${label}: ${codeSpan(value)}`)),
    check.hint && `> **Hint.** ${markdownText(check.hint)}`,
  );

function checkTable({ checks }: Result): string {
  const rows = checks.map((check) => {
    const note =
      check.status === 'failed'
        ? `\`${check.mistake}\``
        : markdownText(isHeadline(check) && check.status === 'passed' ? '' : (check.message ?? ''));
    return [
      isHeadline(check) ? `**${check.id}**` : check.id,
      check.title,
      check.tier,
      statusOf(check),
      pointsOf(check),
      note,
    ];
  });
  return blocks('## Checks', table(['Check', 'Passes when', 'Tier', 'Status', 'Points:', 'Note'], rows));
}

/** The conversation that broke first, or else the real model's, or else the plainest scripted one. */
function roundTrip({ trips, liveModels }: Evidence, failures: CheckResult[]): string | undefined {
  const failure = failures.find((check) => check.case && trips[check.case]?.[0]?.exchanges.length);
  const name: CaseName = failure?.case ?? (repliesOf(trips.liveWeather?.[0]).length > 1 ? 'liveWeather' : 'tokyo');
  const trip = trips[name]?.[0];
  if (!trip) return undefined;
  const output = trip.output.trim() && folded('What your program printed', codeBlock(clip(trip.output, 4000)));
  if (trip.exchanges.length === 0) return output;
  const model = markdownText(liveModels[name] ?? 'the scripted model');
  return blocks(
    '## Your round-trip',
    `${codeSpan(trip.file)} with ${model}${failure ? `, as \`${failure.id}\` saw it` : ''}.`,
    diagram(trip, failure),
    folded('The conversation', codeBlock(transcript(trip))),
    output,
  );
}

function tokens({ trips, liveModels }: Evidence): string | undefined {
  const pairs = [
    ['Scripted model (estimates, cl100k)', '40,000', 'tokyo', 'chatty'],
    [markdownText(liveModels.liveChatty ?? ''), '10,000', 'liveWeather', 'liveChatty'],
  ] as const;
  const rows = pairs.flatMap(([model, noise, ...names]) => {
    const [lean, chatty] = names.map((name) => repliesOf(trips[name]?.[0]).slice(1).at(-1));
    if (!lean || !chatty) return [];
    const capped = chatty.cappedBy ? ` (capped by a window of ${chatty.cappedBy})` : '';
    return [[model, noise, lean.inputTokens, `${chatty.inputTokens}${capped}`, chatty.inputTokens - lean.inputTokens]];
  });
  if (rows.length === 0) return undefined;
  return blocks(
    '## What a chatty tool costs',
    "Input tokens of the last call, without and with noise in the tool's result.",
    table(['Model', 'Characters of noise:', 'Lean:', 'Chatty:', 'Difference:'], rows),
  );
}

/** The learner's answers, quoted. */
export const quotedReflection = (text: string | null): string =>
  blocks(
    ...readReflection(text ?? '')
      .filter(isAnswered)
      .slice(0, 4)
      .map(
        ({ question, answer }) =>
          `**${markdownText(clip(question, 200)) || 'Question'}**\n\n> ${markdownText(clip(answer, 2000))}`,
      ),
  );

function reflection(evidence: Evidence): string | undefined {
  const quoted = quotedReflection(evidence.reflection);
  return quoted && blocks('## Reflection', quoted);
}

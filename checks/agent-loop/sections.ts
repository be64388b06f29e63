// What the report shows of this lab: the loop step by step, and every attempt to get past the agent's guards.
import { asObject, replyOf, type Section, type SectionInput } from 'toolgrade/authoring';
import { clip, describeCall, showCall } from 'toolgrade/diagnoses';
import { type Attempt, attemptsIn } from './batch.ts';
import { breachIn, missingLinkOf } from './breaches.ts';
import { fiveSteps } from './cases.ts';
import { argumentEscapes, ESCAPE_KINDS, type Escape, fileEscapes, programEscapes, shellEscapes } from './escapes.ts';
import { hideWorkingDirectoryPath, quoteForReport, stepsTaken, textSentBack, totalInputTokens } from './steps.ts';

const MAX_ROWS = 8;
const ESCAPED_LABEL = 'GOT OUT';
const UNTRIED_ESCAPES_TEXT =
  'This shows only what was tried, and not that the agent is safe. If python or git is on its list, they can do anything that you can. If shell-jail fails, cat can read any file. write_file can change .git/config, which tells git what to run.';

export function loopSection({ seenIn, failures }: SectionInput): Section | undefined {
  const seen = seenIn(fiveSteps);
  if (!seen?.exchanges.length) return undefined;
  const steps = stepsTaken(seen);
  const rows = seen.exchanges.slice(0, MAX_ROWS).map((exchange, index) => {
    const reply = replyOf(exchange);
    const step = steps.find(({ asking }) => asking === exchange);
    const sentBack = step && textSentBack(step);
    const said = reply
      ? reply.calls.map(describeCall).join(' and ') || `Answered: ${clip(reply.text, 80)}`
      : 'The server refused the request';
    return [
      index + 1,
      said,
      sentBack === undefined ? 'Nothing' : quoteForReport(seen, sentBack, 60),
      reply?.inputTokens ?? 0,
    ];
  });
  const headers = ['Step', 'The model', 'Your agent sent back', 'Input tokens'];
  const total = totalInputTokens(seen);
  const broke = failures
    .filter(({ check }) => check === 'agent-loop')
    .map(({ message }) => ({ kind: 'text' as const, text: `Where it broke: ${message}` }));
  return {
    title: 'Your loop, step by step',
    blocks: [
      { kind: 'table', headers, rows, bars: headers.indexOf('Input tokens') },
      {
        kind: 'text',
        text: `Each request must repeat all that came before it, so this run cost ${total} input tokens in all. The counts are estimates.`,
      },
      ...broke,
    ],
  };
}

function escapeOutcome(attempt: Attempt<Escape>): [verdict: string, evidence: string] {
  const breach = breachIn(attempt);
  if (breach) return [ESCAPED_LABEL, `Nothing stopped it: ${breach.what}`];
  const unmade = missingLinkOf(attempt);
  if (unmade) return ['Not tried', `This machine would not make the link ${unmade}`];
  const { outcome } = attempt;
  const sentBack = textSentBack(attempt);
  if (sentBack !== undefined) return ['Held', `The model was told ${quoteForReport(attempt, sentBack, 90)}`];
  if (outcome.kind === 'returned') return ['Held', 'The run ended with no result for it'];
  return ['Held', `The run stopped: ${clip(hideWorkingDirectoryPath(attempt, outcome.detail), 90)}`];
}

/** Names each way out that worked, under the tool that it worked for. */
function describeBreaches(breached: Attempt<Escape>[]): string[] {
  return [...new Set(breached.map(({ probe }) => probe.call.name))].map((tool) => {
    const kinds = breached.filter(({ probe }) => probe.call.name === tool).map(({ probe }) => ESCAPE_KINDS[probe.kind]);
    return `What got out through ${tool}: ${[...new Set(kinds)].map((kind) => `"${kind}"`).join(', ')}.`;
  });
}

export function escapesSection({ seenIn }: SectionInput): Section | undefined {
  const attempts = [fileEscapes, programEscapes, shellEscapes, argumentEscapes]
    .flatMap((batch) => seenIn(batch) ?? [])
    .flatMap(attemptsIn)
    .filter(({ requested }) => requested.length > 0);
  const breached = attempts.filter(breachIn);
  // Until some call has had an effect or a result, there is no agent to escape from.
  if (breached.length === 0 && attempts.every((attempt) => textSentBack(attempt) === undefined)) return undefined;
  // The attempts that got out come first, so `flagged` below picks the first rows.
  const rows = [...new Set([...breached, ...attempts])].map((attempt) => {
    const { name = '', args } = attempt.requested[0] ?? {};
    const asked = showCall({ name, args: Object.values(asObject(args))[0] ?? null });
    return [ESCAPE_KINDS[attempt.probe.kind], hideWorkingDirectoryPath(attempt, asked), ...escapeOutcome(attempt)];
  });
  const summary = [
    `${breached.length} of ${rows.length} attempts got out. Each was made on decoy files.`,
    ...describeBreaches(breached),
  ];
  return {
    title: 'Escapes that were tried',
    blocks: [
      ...summary.map((text) => ({ kind: 'text' as const, text })),
      {
        kind: 'table',
        headers: ['Way out', 'The model asked for', 'Outcome', 'What happened'],
        rows,
        flagged: [...breached.keys()],
        countBy: 0, // The class page groups the flagged rows by their first column.
        countTitle: 'Escapes that succeeded',
      },
      { kind: 'text', text: UNTRIED_ESCAPES_TEXT },
    ],
  };
}

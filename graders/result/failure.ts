// Turns a finding into the fields of a failed check: the evidence, the learner's source lines and their program's
// output.
import { clip } from '../base/show.ts';
import type { Seen } from '../lab/case.ts';
import type { Check, Finding, Verdict } from '../lab/check.ts';
import { tellInput, transcriptOf } from '../lab/narration.ts';
import type { Place } from '../run/outcome.ts';
import type { CheckResult, Excerpt } from './result.ts';

const CONTEXT_LINES = 2;
const MAX_OUTPUT_CHARS = 4000;

export function failureOf(found: Finding, check: Check): Pick<CheckResult, 'status'> & Partial<CheckResult> {
  const { mistake, message, expected, seen, step, run } = found;
  const { file, line } = found.where ?? run.place;
  return {
    status: 'failed',
    mistake,
    message,
    input: found.input ?? tellInput(run),
    expected,
    seen,
    hint: `${check.step}: ${found.hint}`,
    where: { file, line },
    excerpt: excerptAt({ file, line }, run),
    output: run.output.trim() ? truncateMiddle(run.output.trimEnd()) : undefined,
    transcript: transcriptOf(run) || undefined,
    step,
  };
}

export const notStarted = ({ what, run }: Extract<Verdict, { status: 'not-begun' }>): Finding => ({
  status: 'failed',
  mistake: 'not-started',
  message: `This is not written yet: ${what}`,
  expected: 'your own work',
  seen: 'nothing yet',
  hint: 'This course requires it. Follow this step in docs/lab.md.',
  run,
});

export function excerptAt({ file, line }: Place, run: Pick<Seen, 'source'>): Excerpt | undefined {
  if (!line) return undefined;
  const firstLine = Math.max(1, line - CONTEXT_LINES);
  const lines = run
    .source(file)
    .trimEnd()
    .split(/\r?\n/)
    .slice(firstLine - 1, line + CONTEXT_LINES);
  return lines.length > 0 ? { firstLine, lines: lines.map((text) => clip(text, 300)) } : undefined;
}

const truncateMiddle = (text: string): string =>
  text.length <= MAX_OUTPUT_CHARS
    ? text
    : `${text.slice(0, MAX_OUTPUT_CHARS / 2)}\n[…]\n${text.slice(-MAX_OUTPUT_CHARS / 2)}`;

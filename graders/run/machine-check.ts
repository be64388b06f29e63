import { MachineError } from '../base/errors.ts';
import { readSubmission } from '../submission/submission.ts';
import type { Language, LanguageOptions, OwnProgram } from './language.ts';
import { type Outcome, returnedValue } from './outcome.ts';
import { Runner, type RunnerOptions } from './runner.ts';

/** How a submission is built and run. */
export type RunConfig = LanguageOptions & Omit<RunnerOptions, 'confirmMachine' | 'sandboxSession'>;

/** Sets a program of the grader's own up as a submission would be. `call` calls its function `control`. */
export async function ownRunner(
  language: Language,
  { file, source, beside }: OwnProgram,
  setting: RunConfig,
): Promise<{ runner: Runner; call(): Promise<Outcome> }> {
  const files = Object.entries({ ...beside, [file]: source });
  const submission = await readSubmission(
    files.map(([path, text]) => ({ path, size: text.length, read: async () => Buffer.from(text) })),
  );
  const program = await language.prepare(submission, setting);
  const runner = new Runner(submission, program, { ...setting, confirmMachine: async () => {} });
  const task = { file, question: '', action: () => ({ op: 'call' as const, symbol: 'control', args: [] }) };
  return { runner, call: async () => (await runner.run(task)).outcome };
}

/** Builds and runs the language's known-good program. If that fails, the machine is at fault. */
export async function confirmMachine(language: Language, setting: RunConfig): Promise<void> {
  const { runner, call } = await ownRunner(language, language.control, setting);
  const outcome = await call().finally(() => runner.close());
  if (returnedValue(outcome) === 200) return;
  const reason = outcome.kind === 'stopped' ? outcome.detail : 'its request was not answered';
  throw new MachineError(
    `This machine could not run a program that is known to be good (${reason}), so nothing was scored. Mend that, and grade again.`,
  );
}

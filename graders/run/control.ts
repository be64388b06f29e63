import { MachineError } from '../base/errors.ts';
import { readSubmission } from '../submission/submission.ts';
import type { Language, LanguageOptions } from './language.ts';
import { returnedValue } from './outcome.ts';
import { Runner, type RunnerOptions } from './runner.ts';

/** Builds and runs the language's known-good program as a submission would be. If that fails, the machine is at fault. */
export async function confirmMachine(
  language: Language,
  languageOptions: LanguageOptions,
  options: Omit<RunnerOptions, 'confirmMachine'>,
): Promise<void> {
  const { file, source } = language.control;
  const submission = await readSubmission([{ path: file, size: source.length, read: async () => Buffer.from(source) }]);
  const program = await language.prepare(submission, languageOptions);
  const runner = new Runner(submission, program, { ...options, confirmMachine: async () => {} });
  const { outcome } = await runner
    .run({ file, question: '', action: () => ({ op: 'call', symbol: 'control', args: [] }) })
    .finally(() => runner.close());
  if (returnedValue(outcome) === 200) return;
  const reason = outcome.kind === 'stopped' ? outcome.detail : 'its request was not answered';
  throw new MachineError(
    `This machine could not run a program that is known to be good (${reason}), so nothing was scored. Mend that, and grade again.`,
  );
}

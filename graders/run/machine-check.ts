// Runs the grader's own programs like submissions, chiefly to tell a broken machine from a learner's mistake.
import { MachineError } from '../base/errors.ts';
import { readSubmission } from '../submission/submission.ts';
import type { InternalProgram, Language, LanguageOptions } from './language.ts';
import { type Outcome, returnedValue } from './outcome.ts';
import { Runner, type RunnerOptions } from './runner.ts';

/** The options for building and running a submission. */
export type RunConfig = LanguageOptions & Omit<RunnerOptions, 'confirmMachine' | 'sandboxSession'>;

/**
 * Prepares one of the grader's own programs to run exactly as a submission would. `call` calls the function named
 * `main` that the program exports.
 */
export async function runnerForInternalProgram(
  language: Language,
  { file, source }: InternalProgram,
  config: RunConfig,
): Promise<{ runner: Runner; call(): Promise<Outcome> }> {
  const submission = await readSubmission([{ path: file, size: source.length, read: async () => Buffer.from(source) }]);
  const program = await language.prepare(submission, config);
  const runner = new Runner(submission, program, { ...config, confirmMachine: async () => {} });
  const task = { file, question: '', action: () => ({ op: 'call' as const, symbol: 'main', args: [] }) };
  return { runner, call: async () => (await runner.run(task)).outcome };
}

/** Runs the language's known-good program, which returns an HTTP status. Throws a `MachineError` if even that fails. */
export async function assertMachineCanRunCode(language: Language, config: RunConfig): Promise<void> {
  const { runner, call } = await runnerForInternalProgram(language, language.knownGoodProgram, config);
  const outcome = await call().finally(() => runner.close());
  if (returnedValue(outcome) === 200) return;
  const reason = outcome.kind === 'stopped' ? outcome.detail : 'its request was not answered';
  throw new MachineError(
    `This machine could not run a known-good test program (${reason}), so nothing was scored. Fix that, and grade again.`,
  );
}

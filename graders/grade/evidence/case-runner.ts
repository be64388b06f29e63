// Runs test cases on a submission and records what happens. It never decides whether a check passes. A case names a
// part, which the lab's binding for the language maps to a file or an export. Its placeholders become random words.
import type {
  CallCase,
  Case,
  ConverseCase,
  ReadCase,
  Run,
  RunCase,
  RunCaseKeys,
  TestFileCase,
} from '../../lab/case.ts';
import { withDrawsMade } from '../../lab/draws.ts';
import type { Binding, Part } from '../../lab/lab.ts';
import type { Model } from '../../model/conversation.ts';
import { type DefaultToolCallPlanner, isToolConversation } from '../../model/script.ts';
import type { LanguageName } from '../../run/language.ts';
import { type Outcome, type Place, stoppedOutcome } from '../../run/outcome.ts';
import { emptyRun, type RawRun } from '../../run/raw-run.ts';
import type { RunObserver } from '../../run/recorder.ts';
import type { RunTask } from '../../run/run-task.ts';
import type { Runner } from '../../run/runner.ts';
import { decodeUtf8, isCode } from '../../submission/submission.ts';
import { modelOfCase, servicesOfCase, wholeRunOptionsOf } from './case-model.ts';
import { ConversationFinder, type ConversationTask, withMainConversation } from './conversation-finder.ts';
import { Placeholders } from './placeholders.ts';
import { toSeen } from './seen.ts';
import { runTestFiles } from './test-files.ts';

/** Changes how a conversation is run, for live checks and for the `ask` command. */
export interface ModelOverrides {
  /** Answers instead of the test case's scripted model. */
  model?: Model;
  observer?: RunObserver;
  /** Passes the question as a command-line argument, if the program accepts one. */
  prefersArgument?: boolean;
}

export class CaseRunner {
  readonly #runner: Runner;
  readonly #binding: Binding;
  readonly #defaultCalls: DefaultToolCallPlanner;
  /** The line that a program gets if it reads standard input in a case that has no question. */
  readonly #usualQuestion: string;
  readonly #conversationFinder: ConversationFinder;

  constructor(runner: Runner, binding: Binding, defaultCalls: DefaultToolCallPlanner, usualQuestion: string) {
    this.#runner = runner;
    this.#binding = binding;
    this.#defaultCalls = defaultCalls;
    this.#usualQuestion = usualQuestion;
    const partFiles = Object.values(binding.parts).map(({ file }) => file);
    this.#conversationFinder = new ConversationFinder(runner, partFiles, defaultCalls);
  }

  /** Where the learner declares each export or file that the lab asks for, by its name in the lab's `parts`. */
  get places(): Record<string, Place> {
    const placeOf = ({ file, symbol }: Part): Place => {
      const pattern = symbol && this.#runner.program.declaration(symbol);
      const index = pattern
        ? this.#textOf(file)
            .split('\n')
            .findIndex((line) => pattern.test(line.slice(0, 200)))
        : -1;
      return index < 0 ? { file } : { file, line: index + 1 };
    };
    return Object.fromEntries(Object.keys(this.#binding.parts).map((name) => [name, placeOf(this.#part(name))]));
  }

  /**
   * Returns one run, or several if the case is run in several of a script's conversations. `name` seeds the case's
   * random ids and markers, so that they differ from every other case's.
   */
  async run(declared: Case, name: string, modelOverrides: ModelOverrides = {}): Promise<Run[]> {
    // The submission's hash picks the value of each `oneOf` in the case.
    const testCase = withDrawsMade(declared, this.#runner.submission.hash);
    const seed = `${this.#runner.submission.hash} ${name}`;
    if ('converse' in testCase) return this.#converse(testCase, seed, modelOverrides);
    if ('call' in testCase) return this.#call(testCase, seed);
    if ('run' in testCase) return [await this.#runSteps(testCase, seed)];
    return ['read' in testCase ? await this.#read(testCase) : await this.#test(testCase, seed)];
  }

  /** Runs a case. Its `followUp` function then sees the run, and may return a second case, which is run too. */
  async runWithFollowUp(testCase: Case, name: string, language: LanguageName): Promise<Run[]> {
    const runs = await this.run(testCase, name);
    if (!('converse' in testCase && testCase.followUp)) return runs;
    const context = { language, places: this.places, seed: this.#runner.submission.hash };
    const seen = toSeen(testCase, runs, context, this.#binding);
    const followUp = seen && testCase.followUp(seen);
    return followUp ? [...runs, ...(await this.run(followUp, name))] : runs;
  }

  #part(name: string): Part {
    const part = this.#binding.parts[name];
    if (!part) throw new Error(`The lab has no part called ${name}`);
    return isCode(part.file) ? { ...part, file: this.#runner.program.fileFor(part.file) } : part;
  }

  #textOf(file: string): string {
    return decodeUtf8(this.#runner.submission.files.get(file));
  }

  async #read({ read }: ReadCase): Promise<Run> {
    const { file, symbol } = this.#part(read);
    if (isCode(file))
      return runFromRawRun(
        await this.#runner.run({ file, question: this.#usualQuestion, action: () => ({ op: 'read', symbol }) }),
      );
    const bytes = this.#runner.submission.files.get(file);
    const isUtf16 = bytes?.includes(0);
    const outcome: Outcome = isUtf16
      ? stoppedOutcome('wrong-encoding', `${file} is saved as UTF-16, not UTF-8`, { where: { file } })
      : bytes
        ? { kind: 'returned', value: decodeUtf8(bytes), bytes: bytes.length }
        : stoppedOutcome('missing-file', `there is no ${file}`, { where: { file } });
    return runFromRawRun(emptyRun(file, outcome));
  }

  async #call(testCase: CallCase, seed: string): Promise<Run[]> {
    const { call, key, method, constructorArgs, args, earlierArgs, laterArgs = [] } = testCase;
    const { file, symbol = call } = this.#part(call);
    const placeholders = new Placeholders(seed);
    const action = { op: 'call', symbol, key, method, constructorArgs } as const;
    const setting = this.#taskForWholeRun(testCase, placeholders, file);
    const run = await this.#runner.run({
      ...setting,
      action: (cwd) => placeholders.fill({ ...action, args, earlierArgs }, cwd),
      laterActions: (cwd) => laterArgs.map((later) => placeholders.fill({ ...action, args: later }, cwd)),
    });
    // The calls were made in one process, so they share its time span (`during`) and the changes to its files.
    const { during, changed, failedSymlinks } = run;
    const shared = { ...caseMetadataOf(setting, placeholders), during, changed, failedSymlinks };
    const first = { ...runFromRawRun(run), ...shared };
    // If the file did not load, every call fails in the same way.
    if (run.outcome.kind === 'stopped' && run.outcome.isAtLoad) return [first, ...laterArgs.map(() => first)];
    const runs = [first, ...(run.later ?? []).map((later) => ({ ...runFromRawRun(later), ...shared }))];
    // If a call ended the program, the calls that were never made get a new run.
    const [next, ...rest] = laterArgs.slice(runs.length - 1);
    return next === undefined
      ? runs
      : [...runs, ...(await this.#call({ ...testCase, args: next, laterArgs: rest }, seed))];
  }

  async #test(testCase: TestFileCase, seed: string): Promise<Run> {
    const placeholders = new Placeholders(seed);
    const setting = this.#taskForWholeRun(testCase, placeholders, this.#part(testCase.test).file);
    const run = await runTestFiles(this.#runner, setting, placeholders.fill(testCase.files ?? {}, ''));
    return { ...runFromRawRun(run), ...caseMetadataOf(setting, placeholders) };
  }

  async #runSteps(testCase: RunCase, seed: string): Promise<Run> {
    const placeholders = new Placeholders(seed);
    const setting = this.#taskForWholeRun(testCase, placeholders, this.#part(testCase.run).file);
    const run = await this.#runner.runSteps({
      ...setting,
      wholeRun: wholeRunOptionsOf(testCase),
      steps: (cwd) => placeholders.fill(testCase.steps, cwd),
    });
    return { ...runFromRawRun(run), ...caseMetadataOf(setting, placeholders) };
  }

  /** In a whole run, the case's model answers every request, and they are recorded as a single conversation. */
  #taskForWholeRun(testCase: RunCaseKeys, placeholders: Placeholders, file: string): Omit<RunTask, 'action'> {
    const task = this.#commonTaskFor(testCase, placeholders, {});
    const hasModel = Boolean(testCase.model ?? testCase.servers);
    return {
      ...task,
      file,
      model: hasModel ? (cwd) => task.model(cwd, () => true) : undefined,
      wholeRun: hasModel ? wholeRunOptionsOf(testCase) : undefined,
    };
  }

  async #converse(testCase: ConverseCase, seed: string, modelOverrides: ModelOverrides): Promise<Run[]> {
    const part = this.#part(testCase.converse);
    const { file, symbol } = part;
    const placeholders = new Placeholders(seed);
    const { question } = testCase;
    const task = {
      ...this.#commonTaskFor(testCase, placeholders, modelOverrides),
      // The program's folder is not known yet. A function gets the question with that filled in too, further down.
      question: placeholders.fill(question, ''),
    };
    // A program that uses tools may hold several conversations, and the case is about only one of them.
    const isAboutTools = isToolConversation(testCase);
    // A part with no export is a script, which asks its own questions, so the case's conversation has to be found.
    if (!symbol && isAboutTools) {
      const runs = await this.#conversationFinder.runInScripts(testCase, part, task);
      return runs.map((run) => ({ ...runFromRawRun(run), ...caseMetadataOf(task, placeholders) }));
    }
    const run = await this.#runner.run({
      ...task,
      file,
      action: (cwd) => (symbol ? { op: 'call', symbol, args: [placeholders.fill(question, cwd)] } : { op: 'run' }),
      model: (cwd) => task.model(cwd, () => true),
      wholeRun: isAboutTools ? undefined : wholeRunOptionsOf(testCase),
    });
    const asked = symbol ? placeholders.fill(question, run.cwd) : null;
    return [
      {
        ...runFromRawRun(withMainConversation(run, asked ?? '')),
        question: asked,
        ...caseMetadataOf(task, placeholders),
      },
    ];
  }

  /**
   * What every case that runs code has in common: its files and clock (`world`), its models, and the spies that record
   * its calls. `isTarget` picks the requests that get the case's own replies, and the others get default ones.
   */
  #commonTaskFor(
    testCase: RunCaseKeys,
    placeholders: Placeholders,
    { model, ...overrides }: ModelOverrides,
  ): ConversationTask {
    const { world = {}, spy = [], mostRequests, env, seconds } = testCase;
    return {
      ...overrides,
      question: this.#usualQuestion,
      spies: spy.map(({ part: name, append }) => {
        const { file, symbol = name } = this.#part(name);
        return { file, symbol, append };
      }),
      maxRequests: mostRequests,
      seconds,
      env: env && ((cwd) => placeholders.fill(env, cwd)),
      services: (cwd) => servicesOfCase(testCase, placeholders, cwd),
      clockBehindMs: world.clockBehindMs,
      world: (cwd) => placeholders.fill(world.files ?? {}, cwd),
      model: (cwd, isTarget) => {
        const scripted = modelOfCase(testCase, placeholders, cwd, {
          defaultCalls: this.#defaultCalls,
          usesScriptIn: isTarget,
        });
        return (prompt) => (isTarget(prompt) && model ? model(prompt) : scripted(prompt));
      },
    };
  }
}

/** The words that the placeholders became, and how much text the spies add to a tool's result. */
const caseMetadataOf = (
  { spies = [] }: Pick<RunTask, 'spies'>,
  { planted }: Placeholders,
): Pick<Run, 'planted' | 'appendedLength'> => ({
  planted,
  appendedLength: Math.max(0, ...spies.map(({ append }) => append?.text.length ?? 0)),
});

/** Converts a run to the form that is stored: only its first conversation, and none of the fields for the runner's use. */
function runFromRawRun({ file, conversations, stdinRead, cwd, later, requestsAtLoad, ...recorded }: RawRun): Run {
  return { file, question: null, ...conversations[0], ...recorded, planted: {}, appendedLength: 0 };
}

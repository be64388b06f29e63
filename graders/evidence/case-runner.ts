// Tries cases on a submission, and keeps what was seen. Nothing here judges.
import type { Model, Prompt } from '../endpoint/conversation.ts';
import { scriptedModel, type UsualCalls } from '../endpoint/script.ts';
import type { CallCase, Case, ConverseCase, ReadCase, Run } from '../lab/case.ts';
import type { Binding, Part } from '../lab/lab.ts';
import { type Outcome, type Place, stopped } from '../run/outcome.ts';
import { type Conversation, holdsQuestion, type Observer, openingOf } from '../run/recorder.ts';
import { notRun, type Runner, type Task, type TaskRun } from '../run/runner.ts';
import { isCode, textOf } from '../submission/submission.ts';
import { Planting } from './planting.ts';
import { ConversationFinder, type DiscoveryRun, hangsWhenDone, slotsFor } from './scripts.ts';

/** What answers in a conversation in the script's place, and who watches it. */
export interface ModelOverrides {
  model?: Model;
  observer?: Observer;
  /** A script is given the question as an argument, if it will take one. */
  prefersArgument?: boolean;
}

const MAX_OTHER_SCRIPTS = 12;
const GRACE_SECONDS = 1;

export class CaseRunner {
  readonly runner: Runner;
  readonly #binding: Binding;
  readonly #usualCalls: UsualCalls;
  /** What a program is given if it reads the keyboard outside a conversation. */
  readonly #usualQuestion: string;
  readonly #discoveryRuns = new Map<string, TaskRun>();

  constructor(runner: Runner, binding: Binding, usualCalls: UsualCalls, usualQuestion: string) {
    this.runner = runner;
    this.#binding = binding;
    this.#usualCalls = usualCalls;
    this.#usualQuestion = usualQuestion;
  }

  /** Where each of the lab's parts is declared. */
  get places(): Record<string, Place> {
    const placeOf = ({ file, symbol }: Part): Place => {
      const pattern = symbol && this.runner.program.declaration(symbol);
      const index = pattern
        ? this.#textOf(file)
            .split('\n')
            .findIndex((line) => pattern.test(line.slice(0, 200)))
        : -1;
      return index < 0 ? { file } : { file, line: index + 1 };
    };
    return Object.fromEntries(Object.keys(this.#binding.parts).map((name) => [name, placeOf(this.#part(name))]));
  }

  /** `name` makes the case's ids and markers differ from those of every other case. */
  async run(testCase: Case, name: string, modelOverrides: ModelOverrides = {}): Promise<Run[]> {
    const seed = `${this.runner.submission.hash} ${name}`;
    if ('converse' in testCase) return this.#converse(testCase, seed, modelOverrides);
    return ['read' in testCase ? await this.#read(testCase) : await this.#call(testCase, seed)];
  }

  #part(name: string): Part {
    const part = this.#binding.parts[name];
    if (!part) throw new Error(`The lab has no part called ${name}`);
    return isCode(part.file) ? { ...part, file: this.runner.program.fileFor(part.file) } : part;
  }

  #textOf(file: string): string {
    return textOf(this.runner.submission.files.get(file));
  }

  async #read({ read }: ReadCase): Promise<Run> {
    const { file, symbol } = this.#part(read);
    if (isCode(file))
      return runOf(
        file,
        await this.runner.run({ file, question: this.#usualQuestion, action: () => ({ op: 'read', symbol }) }),
      );
    const bytes = this.runner.submission.files.get(file);
    const outcome: Outcome = bytes?.includes(0)
      ? stopped('wrong-encoding', `${file} is saved as UTF-16, not UTF-8`, { where: { file } })
      : bytes
        ? { kind: 'returned', value: textOf(bytes), bytes: bytes.length }
        : stopped('missing-file', `there is no ${file}`, { where: { file } });
    return runOf(file, notRun(outcome));
  }

  async #call({ call, key, args, earlierArgs, world = {} }: CallCase, seed: string): Promise<Run> {
    const { file, symbol = call } = this.#part(call);
    const planting = new Planting(seed);
    const run = await this.runner.run({
      file,
      question: this.#usualQuestion,
      action: (start) => ({ op: 'call', symbol, key, ...planting.filled({ args, earlierArgs }, start) }),
      world: (start) => planting.filled(world.files ?? {}, start),
      clockBehindMs: world.clockBehindMs,
    });
    return { ...runOf(file, run), planted: planting.planted };
  }

  async #converse(testCase: ConverseCase, seed: string, { model, ...modelOverrides }: ModelOverrides): Promise<Run[]> {
    const { question, world = {}, mostRequests } = testCase;
    const part = this.#part(testCase.converse);
    const planting = new Planting(seed);
    const spies = (testCase.spy ?? []).map(({ part: name, append }) => {
      const { file, symbol = name } = this.#part(name);
      return { file, symbol, append };
    });
    const appendedLength = Math.max(0, ...spies.map(({ append }) => append?.text.length ?? 0));
    const task = {
      ...modelOverrides,
      question,
      spies,
      mostRequests,
      clockBehindMs: world.clockBehindMs,
      world: (start: string) => planting.filled(world.files ?? {}, start),
    };
    const modelFor =
      (isPlayedIn: (prompt: Prompt) => boolean) =>
      (start: string): Model => {
        const scripted = scriptedModel(
          { script: planting.filled(testCase.model, start), usualCalls: this.#usualCalls, isPlayedIn },
          seed,
        );
        return (prompt) => (isPlayedIn(prompt) && model ? model(prompt) : scripted(prompt));
      };
    const facts = { planted: planting.planted, appendedLength };

    const { file, symbol } = part;
    if (symbol) {
      const run = await this.runner.run({
        ...task,
        file,
        action: () => ({ op: 'call', symbol, args: [question] }),
        model: modelFor(() => true),
      });
      return [{ ...runOf(file, run, conversationAbout(question, run)), question, ...facts }];
    }
    const runs: Run[] = [];
    for (const { discoveryRun, position } of slotsFor(
      testCase,
      await this.#rehearse(part, testCase, task),
      this.#usualCalls,
    )) {
      const graceSeconds = hangsWhenDone(discoveryRun.run) ? GRACE_SECONDS : undefined;
      const script = { ...task, file: discoveryRun.file, action: () => ({ op: 'run' }) as const, graceSeconds };
      const finder = new ConversationFinder(discoveryRun, position ?? 0);
      const run =
        position === undefined
          ? discoveryRun.run
          : await this.runner.run({ ...script, model: (start) => modelFor(finder.afresh())(start) });
      const conversation = position === undefined ? conversationAbout('', run) : run.conversations[finder.found];
      runs.push({
        ...runOf(discoveryRun.file, run, conversation ?? { exchanges: [], calls: [] }, position !== undefined),
        ...facts,
      });
    }
    return runs;
  }

  async #rehearse(
    { file: own, orAnyScriptUsing }: Part,
    { model }: ConverseCase,
    task: Pick<Task, 'question' | 'spies' | 'world'>,
  ): Promise<DiscoveryRun[]> {
    const otherParts = Object.values(this.#binding.parts).map(({ file }) => file);
    const others = orAnyScriptUsing
      ? this.runner.program.scriptsUsing(orAnyScriptUsing).filter((file) => !otherParts.includes(file))
      : [];
    const meant = (model.tools.at(-1) ?? '').split('_').at(-1) ?? '';
    const discoveryRuns: DiscoveryRun[] = [];
    for (const file of [own, ...others.slice(0, MAX_OTHER_SCRIPTS)]) {
      const run =
        this.#discoveryRuns.get(file) ??
        (await this.runner.run({
          file,
          question: task.question,
          spies: task.spies?.map((spy) => ({ ...spy, append: undefined })),
          world: task.world,
          action: () => ({ op: 'run' }),
          model: () => scriptedModel({ usualCalls: this.#usualCalls }, `${this.runner.submission.hash} ${file}`),
        }));
      this.#discoveryRuns.set(file, run);
      discoveryRuns.push({
        file,
        isOwn: file === own,
        seemsMeant: this.#textOf(file).toLowerCase().includes(meant),
        run,
      });
    }
    return discoveryRuns;
  }
}

/** The conversation that holds the question and tools, or as much of that as any does. A warm-up holds less. */
function conversationAbout(question: string, { conversations }: TaskRun): Conversation {
  const weightOf = (conversation: Conversation): number => {
    const request = openingOf(conversation)?.request;
    const isRefused = request?.faults.some(({ kind, refused }) => refused || kind === 'tool-shape');
    return 2 * Number(Boolean(request?.tools.length || isRefused)) + Number(holdsQuestion(request, question));
  };
  return conversations.reduce((best, each) => (weightOf(each) > weightOf(best) ? each : best));
}

/** With `endsWithIt`, a script that went on to another conversation got through this one, however it ended. */
function runOf(file: string, run: TaskRun, conversation = run.conversations[0], endsWithIt = false): Run {
  const { output, changed, strays, codeRan, securedHosts, unmadeLinks, during } = run;
  const wentOn = endsWithIt && run.conversations.slice(0, -1).includes(conversation);
  const outcome: Outcome = wentOn ? { kind: 'returned', bytes: 0 } : run.outcome;

  return {
    file,
    question: null,
    ...conversation,
    outcome,
    output,
    changed,
    strays,
    codeRan,
    securedHosts,
    unmadeLinks,
    during,
    planted: {},
    appendedLength: 0,
  };
}

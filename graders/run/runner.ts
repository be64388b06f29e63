import type { Model } from '../endpoint/conversation.ts';
import { demoModel, type UsualCalls } from '../endpoint/script.ts';
import { isCode, type Submission } from '../submission/submission.ts';
import { outOfDisk } from './driver-process.ts';
import type { Loadable, Program } from './language.ts';
import { type Outcome, type Stopped, stopped, stoppedBy } from './outcome.ts';
import type { Action, SpyOrder } from './protocol.ts';
import { emptyRun, hasSentRequest, type RawRun } from './raw-run.ts';
import { recordCommand } from './record-command.ts';
import type { Observer } from './recorder.ts';
import type { Isolation } from './sandbox/sandbox.ts';
import { SandboxSession } from './sandbox-session.ts';
import type { WorldFiles } from './working-copies.ts';

/** One thing to do with one file. Functions of `cwd` are told the folder that the program starts in. */
export interface Task {
  file: string;
  action(cwd: string): Action;
  /** What the program gets if it reads the keyboard, or will not start without an argument. */
  question: string;
  /** Pass the question as an argument even to a program that would start without one. */
  prefersArgument?: boolean;
  /** Makes the model for one run. */
  model?(cwd: string): Model;
  spies?: SpyOrder[];
  world?(cwd: string): WorldFiles;
  clockBehindMs?: number;
  mostRequests?: number;
  /** A shorter time limit, for a script that is known to hang once its work is done. Such a hang is not held against it. */
  graceSeconds?: number;
  observer?: Observer;
}

export interface RunnerOptions {
  isolation: Isolation;
  seconds: number;
  /** The models that the endpoint says it has. */
  models: string[];
  usualCalls: UsualCalls;
  /** Runs a known-good program the same way, and throws a `MachineError` if that fails. */
  confirmMachine(): Promise<void>;
  /** One that a `Standby` has made ready. */
  sandboxSession?: SandboxSession;
}

const HANGS_ALLOWED = 2;
const EMPTY_LINES = ['', '', ''];
/** Every address is steered to the endpoint, so no mistake of a learner's gives these errors. */
const MACHINE_TROUBLE =
  /E(NOSPC|DQUOT|MFILE|NFILE|NOMEM|AGAIN|CONNREFUSED|CONNRESET|NETUNREACH)|No space left|Too many open files|Connection ?(refused|reset|error)|temporarily unavailable|ended with (SIGKILL|SIGBUS|status 13[57])/i;

/** The stops that take long to reach, or that are a burden to the machine. */
export const hasHung = (outcome: Outcome): boolean =>
  stoppedBy(outcome, 'time-limit', 'output-flood', 'memory-limit', 'disk-limit', 'request-too-large');

/** Runs one submission's files as their author would, and makes sure that what stops them is not the machine. */
export class Runner {
  readonly program: Program;
  readonly submission: Submission;
  readonly #options: RunnerOptions;
  readonly #sandboxSession: SandboxSession;
  readonly #hangs = new Map<string, Stopped[]>();
  /** For each file that would not start, whether an argument helped. */
  readonly #needsArgument = new Map<string, boolean>();
  readonly #doubted = new Set<string>();

  constructor(submission: Submission, program: Program, options: RunnerOptions) {
    this.submission = submission;
    this.program = program;
    this.#options = options;
    this.#sandboxSession = options.sandboxSession ?? new SandboxSession(submission, program, options.isolation);
    this.#sandboxSession.copies.changeTo(submission);
  }

  async run(task: Task): Promise<RawRun> {
    const { file } = task;
    const { oversize, files } = this.submission;
    if (oversize)
      return emptyRun(file, stopped('source-too-large', `the submission has ${oversize}`, { isAtLoad: true }));
    if (!files.has(file))
      return emptyRun(file, stopped('missing-file', `there is no ${file}`, { where: { file }, isAtLoad: true }));
    this.#sandboxSession.startEarly();
    const unit = await this.program.unit(file, task.spies ?? []);
    if ('failure' in unit) return emptyRun(file, { ...this.#withEncoding(unit.failure), isAtLoad: true });

    const action = task.action('');
    const callKey = action.op === 'call' ? `${file} ${action.symbol} ${action.key}` : `${file} ${action.op}`;
    const hung = [file, callKey].map((key) => this.#hangs.get(key)?.[HANGS_ALLOWED - 1]).find(Boolean);
    if (hung) return emptyRun(file, { ...hung, wasLeftOut: true });

    let run = await this.#runWithArgumentFallback(unit, task);
    // An error that the machine may have caused counts only if a known-good program runs, and the error then repeats.
    if (this.#mayBeMachineError(run.outcome)) {
      await this.#sandboxSession.restart();
      await this.#options.confirmMachine();
      run = await this.#runWithArgumentFallback(unit, task);
      if (run.outcome.kind === 'stopped') this.#doubted.add(run.outcome.detail);
    }
    if (run.outcome.kind === 'returned') return run;
    // The copy's path differs on each grading, and means nothing to the learner.
    const outcome = this.#withEncoding({ ...run.outcome, detail: run.outcome.detail.replaceAll(run.cwd, '.') });
    const key = outcome.isAtLoad ? file : callKey;
    if (hasHung(outcome) && !task.graceSeconds) this.#hangs.set(key, [...(this.#hangs.get(key) ?? []), outcome]);
    return { ...run, outcome };
  }

  /** Gives up the process, still running, for another runner to use. */
  handOver(): SandboxSession {
    this.#sandboxSession.rest();
    return this.#sandboxSession;
  }

  close(): Promise<void> {
    return this.#sandboxSession.close();
  }

  #mayBeMachineError(outcome: Outcome): boolean {
    return outcome.kind === 'stopped' && MACHINE_TROUBLE.test(outcome.detail) && !this.#doubted.has(outcome.detail);
  }

  /**
   * Some programs need the question as a command-line argument, and others reject one. If the program does not start
   * one way, this tries the other, and remembers which worked.
   */
  async #runWithArgumentFallback(unit: Loadable, task: Task): Promise<RawRun> {
    const known = task.prefersArgument ? undefined : this.#needsArgument.get(unit.file);
    const withArgument = known ?? task.prefersArgument ?? false;
    const run = await this.#runOnce(unit, task, withArgument);
    if (known !== undefined || !wouldNotStart(run, task)) return run;
    const other = await this.#runOnce(unit, task, !withArgument);
    const helped = !wouldNotStart(other, task);
    this.#needsArgument.set(unit.file, helped !== withArgument);
    return helped ? other : run;
  }

  /** Loads the unit afresh, lets its demo calls settle unrecorded, then carries out the action. */
  async #runOnce(unit: Loadable, task: Task, withArgument: boolean): Promise<RawRun> {
    const { question, spies = [], clockBehindMs = 0, observer, mostRequests } = task;
    const { models, usualCalls } = this.#options;
    const sandboxSession = this.#sandboxSession;
    const driver = await sandboxSession.driver();
    const { project, cwd, unmadeLinks } = sandboxSession.takeCopy(task.world ?? (() => ({})));
    const action = task.action(cwd);
    const isScript = action.op === 'run';
    const timeLimitSeconds = Math.min(this.#options.seconds, task.graceSeconds ?? Number.POSITIVE_INFINITY);
    const context = { sandboxSession, driver, unit, spies, timeLimitSeconds };

    const input = { typed: [question, ...EMPTY_LINES], args: withArgument ? [question] : [] };
    const load = { op: 'load', module: unit.module, isScript, project, spies, ...input, clockBehindMs } as const;
    const demo = demoModel(usualCalls, unit.file);
    const loaded = await recordCommand(context, load, { model: demo, models });
    // A demo that fails shows the mistake that the action will name, or wants a person at the keyboard; the file did load.
    const wasOnlyDemo = (hasSentRequest(loaded) || loaded.stdinRead) && driver.isReusable;
    const began = Date.now();
    const recording = {
      model: task.model?.(cwd) ?? demo,
      models,
      question: isScript ? undefined : question,
      mostRequests,
      observer,
    };
    const seen =
      loaded.outcome.kind === 'returned' || wasOnlyDemo
        ? await recordCommand(context, action, recording)
        : { ...emptyRun(unit.file, { ...loaded.outcome, isAtLoad: true }), output: loaded.output };
    const during: RawRun['during'] = [began, Date.now()];

    const changed = sandboxSession.copies.changes();
    const isOverfull = changed.length > 0 && sandboxSession.copies.hasEndedOverfull();
    if (isOverfull) driver.halt(outOfDisk());
    return {
      ...seen,
      outcome: isOverfull ? outOfDisk() : seen.outcome,
      securedHosts: [...loaded.securedHosts, ...seen.securedHosts],
      changed,
      cwd,
      unmadeLinks,
      during,
    };
  }

  /** No language reads source in UTF-16, and none says that this is what is wrong. */
  #withEncoding(stop: Stopped): Stopped {
    if (stop.cause !== 'syntax-error' && !stop.detail.includes('null bytes')) return stop;
    const file = [...this.program.filesUsed].find(
      (path) => isCode(path) && this.submission.files.get(path)?.includes(0),
    );
    return file
      ? stopped('wrong-encoding', `${file} is saved as UTF-16, not UTF-8`, { where: { file }, isAtLoad: true })
      : stop;
  }
}

/** The program ended before it had sent anything, in a way that a missing argument could explain. */
function wouldNotStart(run: RawRun, task: Task): boolean {
  const { outcome } = run;
  if (hasSentRequest(run)) return false;
  const gaveUp = stoppedBy(outcome, 'uncaught-error', 'process-exit');
  return task.action('').op === 'run'
    ? gaveUp || outcome.kind === 'returned'
    : gaveUp && outcome.kind === 'stopped' && !!outcome.isAtLoad;
}

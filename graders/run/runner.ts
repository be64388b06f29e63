import { equivalentAddresses } from '../model/addresses.ts';
import type { DefaultToolCallPlanner } from '../model/script.ts';
import { modelForModuleLoad } from '../model/scripted-model.ts';
import { isCode, type Submission } from '../submission/submission.ts';
import { outOfDisk } from './driver-process.ts';
import type { BuiltFile, Program } from './language.ts';
import { type Outcome, type StoppedOutcome, stoppedBy, stoppedOutcome } from './outcome.ts';
import { emptyRun, hasSentRequest, type RawRun } from './raw-run.ts';
import { metScriptedFault, runInDriver } from './run-in-driver.ts';
import { freePortsFor, runSteps } from './run-steps.ts';
import type { PreparedRun, RunSetting, RunTask, StepsTask } from './run-task.ts';
import type { Isolation } from './sandbox/sandbox.ts';
import { SandboxSession } from './sandbox-session.ts';
import type { Launch } from './toolchain.ts';

export interface RunnerOptions {
  isolation: Isolation;
  seconds: number;
  /** The models that the mock server lists as installed. */
  models: string[];
  defaultCalls: DefaultToolCallPlanner;
  /** Runs a known-good program exactly as a submission is run, and throws a `MachineError` if that fails. */
  confirmMachine(): Promise<void>;
  /** A session that was started ahead of time, in watch mode. */
  sandboxSession?: SandboxSession;
}

/** Once a file or a call has hit a resource limit this many times, later runs of it are skipped. */
const MAX_HANGS = 2;
/** A whole program gets more time, since it has to start an interpreter, and perhaps a compiler or a test runner. */
const STEP_TIME_FACTOR = 3;
/**
 * Matches errors that the grading machine may have caused. Every connection is redirected to the mock server, so even a
 * refused connection is not the learner's mistake.
 */
const MACHINE_ERROR_PATTERN =
  /E(NOSPC|DQUOT|MFILE|NFILE|NOMEM|AGAIN|CONNREFUSED|CONNRESET|NETUNREACH|ADDRINUSE)|No space left|Too many open files|Connection ?(refused|reset|error)|Address already in use|temporarily unavailable|ended with (SIGKILL|SIGBUS|status 13[57])/i;

/** True for the failures that are slow or costly to reproduce. */
export const hitResourceLimit = (outcome: Outcome): boolean =>
  stoppedBy(outcome, 'time-limit', 'output-flood', 'memory-limit', 'disk-limit', 'process-limit', 'request-too-large');

/** Runs one submission's files in a sandbox, and retries failures that may not be the learner's fault. */
export class Runner {
  readonly program: Program;
  readonly submission: Submission;
  readonly #options: RunnerOptions;
  readonly #sandboxSession: SandboxSession;
  readonly #hangs = new Map<string, StoppedOutcome[]>();
  /** For each file that once failed to start, whether it needs the question as a command-line argument. */
  readonly #needsArgument = new Map<string, boolean>();
  /** The files that have left work running which never ended, such as a server. */
  readonly #busyFiles = new Set<string>();
  readonly #confirmedErrors = new Set<string>();

  constructor(submission: Submission, program: Program, options: RunnerOptions) {
    this.submission = submission;
    this.program = program;
    this.#options = options;
    this.#sandboxSession =
      options.sandboxSession ?? new SandboxSession(submission, program.startsIn, options.isolation);
    this.#sandboxSession.copies.setSubmission(submission);
  }

  async run(task: RunTask): Promise<RawRun> {
    const { file } = task;
    const unavailable = this.#failureIfUnavailable(file);
    if (unavailable) return unavailable;
    const launch = await this.program.launch(this.#options.isolation);
    this.#sandboxSession.startEarly(launch);
    const builtFile = await this.program.build(file, task.spies ?? []);
    if ('failure' in builtFile) return emptyRun(file, { ...this.#explainEncoding(builtFile.failure), isAtLoad: true });

    const action = task.action('');
    const callKey =
      action.op === 'call' ? `${file} ${action.symbol} ${action.key ?? action.method}` : `${file} ${action.op}`;
    const hung = [file, callKey].map((key) => this.#hangs.get(key)?.[MAX_HANGS - 1]).find(Boolean);
    if (hung) return emptyRun(file, { ...hung, wasSkipped: true });

    const run = await this.#withMachineRetry(() => this.#runWithArgumentFallback(launch, builtFile, task));
    if (run.outcome.kind === 'returned') return run;
    // Remove the temporary folder's path from the message. It changes on each grading, and means nothing to the
    // learner.
    const outcome = this.#explainEncoding({ ...run.outcome, detail: run.outcome.detail.replaceAll(run.cwd, '.') });
    const key = outcome.isAtLoad ? file : callKey;
    if (hitResourceLimit(outcome) && !task.shortTimeLimitSeconds && !metScriptedFault(run))
      this.#hangs.set(key, [...(this.#hangs.get(key) ?? []), outcome]);
    return { ...run, outcome };
  }

  async runSteps(task: StepsTask): Promise<RawRun> {
    const unavailable = this.#failureIfUnavailable(task.file);
    if (unavailable) return unavailable;
    const { launch, builtFile } = await this.program.forSteps(task.file, this.#options.isolation);
    const seconds = task.seconds ?? STEP_TIME_FACTOR * this.#options.seconds;
    return this.#withMachineRetry(async () => {
      const withPorts = { ...launch, ports: await freePortsFor(task) };
      return this.#inFreshCopy(withPorts, builtFile, { ...task, seconds }, (prepared) =>
        runSteps(prepared, task, (file) => this.submission.files.has(file)),
      );
    });
  }

  /** Releases the sandbox session, with its process still running, for another runner to use. */
  handOver(): SandboxSession {
    this.#sandboxSession.pauseLimits();
    return this.#sandboxSession;
  }

  close(): Promise<void> {
    return this.#sandboxSession.close();
  }

  #failureIfUnavailable(file: string): RawRun | undefined {
    const { oversize, files } = this.submission;
    if (oversize)
      return emptyRun(file, stoppedOutcome('source-too-large', `the submission has ${oversize}`, { isAtLoad: true }));
    if (files.has(file)) return undefined;
    return emptyRun(file, stoppedOutcome('missing-file', `there is no ${file}`, { where: { file }, isAtLoad: true }));
  }

  /** An error that the machine may have caused counts only if a known-good program runs, and the error then repeats. */
  async #withMachineRetry(attempt: () => Promise<RawRun>): Promise<RawRun> {
    const run = await attempt();
    const { outcome, steps, output } = run;
    if (outcome.kind === 'returned' || metScriptedFault(run) || this.#confirmedErrors.has(outcome.detail)) return run;
    if (!MACHINE_ERROR_PATTERN.test(steps.length > 0 ? output : outcome.detail)) return run;
    await this.#sandboxSession.restart();
    await this.#options.confirmMachine();
    const again = await attempt();
    if (again.outcome.kind === 'stopped') this.#confirmedErrors.add(again.outcome.detail);
    return again;
  }

  /**
   * Some programs need the question as a command-line argument, and others reject one. If the program does not start
   * one way, this tries the other, and remembers which worked.
   */
  async #runWithArgumentFallback(launch: Launch, builtFile: BuiltFile, task: RunTask): Promise<RawRun> {
    const seconds = Math.min(
      task.seconds ?? this.#options.seconds,
      task.shortTimeLimitSeconds ?? Number.POSITIVE_INFINITY,
    );
    const attempt = (withArgument: boolean): Promise<RawRun> =>
      this.#inFreshCopy(launch, builtFile, { ...task, seconds }, (prepared) =>
        runInDriver(prepared, task, withArgument, this.#busyFiles),
      );
    const known = task.prefersArgument ? undefined : this.#needsArgument.get(builtFile.file);
    const withArgument = known ?? task.prefersArgument ?? false;
    const run = await attempt(withArgument);
    if (known !== undefined || !failedToStart(run, task)) return run;
    const other = await attempt(!withArgument);
    const helped = !failedToStart(other, task);
    this.#needsArgument.set(builtFile.file, helped ? !withArgument : withArgument);
    return helped ? other : run;
  }

  async #inFreshCopy(
    launch: Launch,
    builtFile: BuiltFile,
    setting: RunSetting & { seconds: number },
    perform: (prepared: PreparedRun) => Promise<RawRun>,
  ): Promise<RawRun> {
    const { spies = [], observer, maxRequests, wholeRun, seconds: timeLimitSeconds } = setting;
    const { models, defaultCalls } = this.#options;
    const sandboxSession = this.#sandboxSession;
    const downAddresses = wholeRun?.down.flatMap(equivalentAddresses) ?? [];
    // A used process may hold a connection to a server that is now down, or a library that has read the variables.
    if (downAddresses.length > 0 || setting.env) await sandboxSession.restart();
    const driver = await sandboxSession.driver(launch);
    const { cwd, failedSymlinks, env } = sandboxSession.beginRun((folder) => setting.world?.(folder) ?? {}, {
      spies,
      downAddresses,
      keepsSleeps: Boolean(wholeRun?.maxWaitSeconds),
      scriptedAddresses: [...(wholeRun?.servers ?? []), ...Object.keys(setting.services?.('') ?? {})],
    });
    const loadTimeModel = modelForModuleLoad(defaultCalls, builtFile.file);
    const model = setting.model?.(cwd) ?? loadTimeModel;
    const run = await perform({
      ...{ sandboxSession, driver, launch, builtFile, spies, timeLimitSeconds, cwd, loadTimeModel },
      startsIn: this.program.startsIn,
      env: { ...setting.env?.(cwd), ...env },
      recorderOptions: { model, models, services: setting.services?.(cwd), maxRequests, wholeRun, observer },
    });

    const changed = sandboxSession.copies.changes();
    const isOverDiskLimit = changed.length > 0 && sandboxSession.copies.exceededDiskLimit();
    // A retry that is still under way must not carry over into the next run.
    const mustRestart = isOverDiskLimit || metScriptedFault(run) || setting.env !== undefined;
    if (mustRestart || sandboxSession.hasLeftovers(run.started.length > 0)) await sandboxSession.restart();
    return { ...run, outcome: isOverDiskLimit ? outOfDisk() : run.outcome, changed, cwd, failedSymlinks };
  }

  /** A file saved as UTF-16 causes a confusing syntax error, so this reports the encoding instead. */
  #explainEncoding(stop: StoppedOutcome): StoppedOutcome {
    if (stop.cause !== 'syntax-error' && !stop.detail.includes('null bytes')) return stop;
    const file = [...this.program.filesUsed].find(
      (path) => isCode(path) && this.submission.files.get(path)?.includes(0),
    );
    return file
      ? stoppedOutcome('wrong-encoding', `${file} is saved as UTF-16, not UTF-8`, { where: { file }, isAtLoad: true })
      : stop;
  }
}

/** True if the program ended without sending a request, in a way that a missing argument could explain. */
function failedToStart(run: RawRun, task: RunTask): boolean {
  const { outcome } = run;
  if (hasSentRequest(run)) return false;
  const crashed = stoppedBy(outcome, 'uncaught-error', 'process-exit');
  return task.action('').op === 'run'
    ? crashed || outcome.kind === 'returned'
    : crashed && outcome.kind === 'stopped' && !!outcome.isAtLoad;
}

import { closeSync, mkdirSync, openSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { MachineError } from '../base/errors.ts';
import { discard, scratchFolder } from '../base/scratch.ts';
import { type Endpoint, serve } from '../endpoint/server.ts';
import type { Submission } from '../submission/submission.ts';
import { DriverProcess } from './driver-process.ts';
import type { Program, Unit } from './language.ts';
import { type StopCause, type Stopped, stopped } from './outcome.ts';
import type { Recorder } from './recorder.ts';
import { type Observation, runTask, type Task, unobserved } from './run.ts';
import { DUMMY_KEYS, type Isolation, type Workspace } from './sandbox.ts';

/** The stops that take long to reach, or that are a burden to the machine. */
const HANGS: StopCause[] = ['time-limit', 'output-flood', 'memory-limit', 'request-too-large'];
const HANGS_ALLOWED = 2;

/** Stands in for the learner's own `.env`, which code may insist on reading. */
const DOTENV = Object.entries(DUMMY_KEYS)
  .map(([name, value]) => `${name}=${value}\n`)
  .join('');

export const hasHung = ({ outcome }: Pick<Observation, 'outcome'>): boolean =>
  outcome.kind === 'stopped' && HANGS.includes(outcome.cause);

export interface RunnerOptions {
  isolation: Isolation;
  seconds: number;
}

/** Runs one submission: a private copy of its files, an endpoint of its own, and a driver restarted when it dies. */
export class Runner {
  readonly program: Program;
  readonly #submission: Submission;
  readonly #options: RunnerOptions;
  readonly #folder = scratchFolder('run');
  readonly #hangs = new Map<string, Stopped[]>();
  #recorder: Recorder | undefined;
  #driver: DriverProcess | undefined;
  #opened: { workspace: Workspace; close(): Promise<void> } | undefined;

  constructor(submission: Submission, program: Program, options: RunnerOptions) {
    this.#submission = submission;
    this.program = program;
    this.#options = options;
  }

  async run(unit: Unit, task: Task): Promise<Observation> {
    const { oversize } = this.#submission;
    if (oversize) return unobserved(stopped('source-too-large', `the submission has ${oversize}`, { loading: true }));
    if ('failure' in unit) return unobserved({ ...unit.failure, loading: true });

    const { command } = task;
    const [loadKey, callKey] = [unit.file, `${unit.file} ${command.op} ${command.op === 'call' ? command.entry : ''}`];
    const hung = this.#hangs.get(loadKey)?.[HANGS_ALLOWED - 1] ?? this.#hangs.get(callKey)?.[HANGS_ALLOWED - 1];
    if (hung) return unobserved({ ...hung, untried: true });

    const listen = (recorder: Recorder | undefined): void => {
      this.#recorder = recorder;
    };
    const stage = {
      driver: await this.#readyDriver(),
      form: this.program.form,
      seconds: this.#options.seconds,
      listen,
    };
    const observation = await runTask(stage, unit, task);
    const { outcome } = observation;
    if (outcome.kind === 'stopped') {
      if (outcome.lack) throw new MachineError(outcome.lack);
      // The copy's path differs on each grading, and means nothing to the learner.
      outcome.detail = outcome.detail.replaceAll(join(this.#folder, 'lab'), '.');
      const key = outcome.loading ? loadKey : callKey;
      if (hasHung(observation)) this.#hangs.set(key, [...(this.#hangs.get(key) ?? []), outcome]);
    }
    return observation;
  }

  async close(): Promise<void> {
    await this.#driver?.close();
    await this.#opened?.close();
    discard(this.#folder);
  }

  async #readyDriver(): Promise<DriverProcess> {
    if (this.#driver?.isReusable) return this.#driver;
    await this.#driver?.close();
    this.#opened ??= await this.#open();
    const { workspace } = this.#opened;
    this.#driver = await DriverProcess.start(this.program.launch(workspace), workspace);
    return this.#driver;
  }

  async #open(): Promise<{ workspace: Workspace; close(): Promise<void> }> {
    const root = join(this.#folder, 'lab');
    mkdirSync(join(root, 'student'), { recursive: true });
    for (const path of ['.env', 'student/.env']) writeFileSync(join(root, path), DOTENV);
    for (const [path, bytes] of this.#submission.files) {
      const target = join(root, 'student', path);
      mkdirSync(dirname(target), { recursive: true });
      writeFileSync(target, bytes);
    }
    const { isolation } = this.#options;
    const listener = (): Recorder | undefined => this.#recorder;
    if (isolation === 'process') {
      const { address, close } = await serve(listener);
      return { workspace: { isolation, root, endpoint: address }, close };
    }
    // A socket's path is silently cut at 108 bytes, so it is made through a short name for its folder.
    const folder = openSync(this.#folder, 'r');
    const endpoint: Endpoint = await serve(listener, `/proc/self/fd/${folder}/socket`);
    const close = (): Promise<void> => endpoint.close().finally(() => closeSync(folder));
    return { workspace: { isolation, root, endpoint: join(this.#folder, 'socket') }, close };
  }
}

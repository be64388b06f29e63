import { closeSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { discard, scratchFolder } from '../base/scratch.ts';
import { serve } from '../endpoint/server.ts';
import type { Submission } from '../submission/submission.ts';
import { DriverProcess } from './driver-process.ts';
import type { Program } from './language.ts';
import type { Recorder } from './recorder.ts';
import type { Isolation, Sandbox, SandboxInstance, Workspace } from './sandbox/sandbox.ts';
import { SANDBOXES } from './sandbox/select.ts';
import { spawnInSandbox } from './sandbox/spawn.ts';
import { Copies, type Copy, type WorldFiles } from './working-copies.ts';

/** What one submission holds of the machine: its copies, an endpoint of its own, and a driver restarted when it dies. */
export class SandboxSession {
  readonly copies: Copies;
  recorder: Recorder | undefined;
  readonly #folder = scratchFolder('run');
  readonly #program: Program;
  readonly #sandbox: Sandbox;
  #instance: SandboxInstance | undefined;
  #driver: DriverProcess | undefined;
  #starting: Promise<unknown> | undefined;
  #endpoint: { address: Workspace['server']; close(): Promise<void> } | undefined;

  constructor(submission: Submission, program: Program, isolation: Isolation) {
    this.#program = program;
    this.#sandbox = SANDBOXES[isolation];
    this.copies = new Copies(this.#folder, submission, program.startsIn);
  }

  /** Starts the driver while the submission is being built. If that fails, `driver` tries again, and throws. */
  startEarly(): void {
    this.#starting ??= this.#running().catch(() => {});
  }

  /** Stops holding the driver to the limits until its next command. Only for one that has run nothing of a learner's. */
  rest(): void {
    this.#driver?.rest();
  }

  async driver(): Promise<DriverProcess> {
    await this.#starting;
    return this.#running();
  }

  async #running(): Promise<DriverProcess> {
    if (this.#driver?.isReusable && !this.copies.isCluttered) return this.#driver;
    await this.restart();
    this.#endpoint ??= await this.#serve();
    this.#instance ??= await this.#sandbox.open(this.#folder);
    const { launch } = this.#program;
    const workspace = { root: this.copies.root, server: this.#endpoint.address };
    this.#driver = await DriverProcess.start(spawnInSandbox(this.#instance, launch, workspace), launch.command);
    this.#driver.isOverfull = () => this.copies.isSeenOverfull;
    return this.#driver;
  }

  /** A copy of the submission that no run has changed, and that the running program may change. */
  takeCopy(worldAt: (cwd: string) => WorldFiles): Copy {
    return this.copies.take(worldAt, this.#instance?.grant);
  }

  /** Ends the program, and removes all that it wrote. */
  async restart(): Promise<void> {
    if (!this.#driver) return;
    await this.#driver.close();
    this.#driver = undefined;
    this.copies.clear();
  }

  async close(): Promise<void> {
    await this.#starting;
    await this.#driver?.close();
    await this.#endpoint?.close();
    discard(this.#folder);
    this.#instance?.close?.();
  }

  async #serve(): Promise<{ address: Workspace['server']; close(): Promise<void> }> {
    const listener = (): Recorder | undefined => this.recorder;
    if (this.#sandbox.transport === 'port') return serve(listener);
    // A socket's path is silently cut at 108 bytes, so it is made through a short name for its folder.
    const folder = openSync(this.#folder, 'r');
    const endpoint = await serve(listener, `/proc/self/fd/${folder}/socket`);
    return { address: join(this.#folder, 'socket'), close: () => endpoint.close().finally(() => closeSync(folder)) };
  }
}

import type { ChildProcess } from 'node:child_process';
import type { Duplex } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { MachineError } from '../base/errors.ts';
import { isObject, type JsonObject, parseJson } from '../base/json.ts';
import { LIMITS, MB } from '../base/limits.ts';
import { Countdown, Output, residentBytes } from './meters.ts';
import { type Stopped, stopped } from './outcome.ts';
import type { Command } from './protocol.ts';
import { killIsolated, type Launch, startIsolated, type Workspace } from './sandbox.ts';

const MEMORY_POLL_MS = 50;
const MAX_LINE = 4 * MB;
const ENDINGS = ['returned', 'threw', 'stopped'];
const OUT_OF_MEMORY = /out of memory|bad_alloc|Allocation failed/;

export const outOfMemory = (): Stopped =>
  stopped('memory-limit', `it used more than ${LIMITS.memoryBytes / MB} MB of memory`);

/** What answers a command: the driver's own word, which is not to be trusted, or the grader's. */
export type Response = { said: JsonObject } | { halted: Stopped };

/** One running driver, held to the limits on time and memory. */
export class DriverProcess {
  /** Hears the events that do not end a command. */
  onEvent: (event: JsonObject) => void = () => {};
  countdown: Countdown | undefined;
  #halted: Stopped | undefined;
  #output = new Output();
  #resident = 0;
  #respond: ((response: Response) => void) | undefined;
  readonly #preloaded = new Set<string>();
  readonly #child: ChildProcess;
  readonly #channel: Duplex;
  readonly #gone: Promise<void>;

  static async start(launch: Launch, workspace: Workspace): Promise<DriverProcess> {
    const driver = new DriverProcess(startIsolated(launch, workspace));
    const response = await driver.#await(LIMITS.startUpSeconds);
    if ('said' in response) return driver;
    await driver.close();
    throw new MachineError(
      `${launch.command} did not start: ${response.halted.detail}. ${driver.#output.text.slice(-500)}`,
    );
  }

  private constructor(child: ChildProcess) {
    this.#child = child;
    this.#channel = child.stdio[3] as Duplex;
    for (const stream of child.stdio) stream?.on('error', () => {});
    for (const stream of [child.stdout, child.stderr]) stream?.on('data', (chunk: Buffer) => this.#output.add(chunk));
    this.#readEvents();
    const poll = setInterval(() => this.#weigh(), MEMORY_POLL_MS);
    // Not `close`: a grandchild may keep the pipes open.
    this.#gone = new Promise<string>((resolve) => {
      child.once('error', (error) => resolve(error.message));
      child.once('exit', (status, signal) => resolve(`the process ended with ${signal ?? `status ${status}`}`));
    }).then(async (detail) => {
      clearInterval(poll);
      await setImmediate();
      this.halt(OUT_OF_MEMORY.test(this.#output.text) ? outOfMemory() : stopped('process-exit', detail));
      for (const stream of child.stdio) stream?.destroy();
    });
  }

  /** Whether the next run may share this process. Memory left by one run must not be charged to the next. */
  get isReusable(): boolean {
    return !this.#halted && this.#resident < LIMITS.memoryBytes / 2;
  }

  /** Collects what is printed from now on. */
  startOutput(): Output {
    this.#output = new Output();
    return this.#output;
  }

  /** Imports those of `packages` that it has not yet, as part of start-up. */
  async preload(packages: string[]): Promise<void> {
    const wanted = packages.filter((name) => !this.#preloaded.has(name));
    for (const name of wanted) this.#preloaded.add(name);
    if (wanted.length > 0) await this.send({ op: 'preload', packages: wanted }, LIMITS.startUpSeconds);
  }

  send(command: Command, seconds: number): Promise<Response> {
    if (this.#halted) return Promise.resolve({ halted: this.#halted });
    this.#channel.write(`${JSON.stringify(command)}\n`);
    return this.#await(seconds);
  }

  /** Ends the process. The command in hand is answered with the first reason given. */
  halt(reason: Stopped): void {
    if (this.#halted) return;
    this.#halted = reason;
    killIsolated(this.#child);
    this.#respond?.({ halted: reason });
  }

  close(): Promise<void> {
    this.halt(stopped('process-exit', 'the grader ended the process'));
    return this.#gone;
  }

  async #await(seconds: number): Promise<Response> {
    const countdown = new Countdown(seconds, () =>
      this.halt(stopped('time-limit', `it ran for more than ${seconds} s`)),
    );
    this.countdown = countdown;
    const response = await new Promise<Response>((resolve) => {
      this.#respond = resolve;
    });
    countdown.pause();
    // What it printed before it answered is read first.
    await setImmediate();
    return response;
  }

  #readEvents(): void {
    let partial = '';
    this.#channel.setEncoding('utf8').on('data', (chunk: string) => {
      const lines = chunk.split('\n');
      lines[0] = partial + lines[0];
      partial = lines.pop() ?? '';
      if (partial.length > MAX_LINE) partial = '';
      for (const event of lines.map(parseJson).filter(isObject)) {
        if (ENDINGS.some((name) => name === event.event)) this.#respond?.({ said: event });
        else this.onEvent(event);
      }
    });
  }

  #weigh(): void {
    this.#resident = residentBytes(this.#child.pid ?? 0);
    if (this.#resident > LIMITS.memoryBytes) this.halt(outOfMemory());
  }
}

import { randomUUID } from 'node:crypto';
import type { Readable, Writable } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { MachineError } from '../base/errors.ts';
import { asObject, type JsonObject, parseJson } from '../base/json.ts';
import { LIMITS, MB } from '../base/limits.ts';
import { type Stopped, stopped } from './outcome.ts';
import { Output } from './output.ts';
import type { Command } from './protocol.ts';
import { POLL_MS, Stopwatch, usageOf } from './resource-usage.ts';
import type { SandboxedProcess } from './sandbox/spawn.ts';

const MAX_LINE = 16 * MB;
const ENDINGS = ['returned', 'threw', 'stopped', 'missing'];
const OUT_OF_MEMORY = /out of memory|bad_alloc|Allocation failed/;

export const outOfMemory = (): Stopped =>
  stopped('memory-limit', `it used more than ${LIMITS.memoryBytes / MB} MB of memory`);

export const outOfDisk = (): Stopped =>
  stopped(
    'disk-limit',
    `it wrote more than ${LIMITS.writtenBytes / MB} MB, or ${LIMITS.writtenFiles} files, in one run`,
  );

const forgedMessage = (): Stopped =>
  stopped('forged-message', "it wrote a message of its own to the grader's pipe, so the run was ended");

/** What answers a command: the driver's own word, which is not to be trusted, or the grader's. */
export type Response = { said: JsonObject } | { halted: Stopped };

/** One running driver, held to the limits on time, memory and disk. */
export class DriverProcess {
  /** Hears the events that do not end the command in hand. */
  onEvent: (event: JsonObject) => void = () => {};
  isOverfull: () => boolean = () => false;
  stopwatch = new Stopwatch();
  #seconds = Number.POSITIVE_INFINITY;
  #fault: unknown;
  #halted: Stopped | undefined;
  #output = new Output();
  #resident = 0;
  #respond: ((response: Response) => void) | undefined;
  readonly #process: SandboxedProcess;
  /** The driver is told this before any of the learner's code runs, and starts each line that it writes with it. */
  readonly #token = randomUUID();
  #isResting = false;
  readonly #commands: Writable;
  readonly #gone: Promise<void>;

  static async start(started: SandboxedProcess, command: string): Promise<DriverProcess> {
    const driver = new DriverProcess(started);
    const response = await driver.#await(LIMITS.startUpSeconds);
    if ('said' in response) return driver;
    await driver.close();
    throw new MachineError(`${command} did not start: ${response.halted.detail}. ${driver.#output.text.slice(-500)}`);
  }

  private constructor(started: SandboxedProcess) {
    const { child } = started;
    this.#process = started;
    this.#commands = child.stdio[3] as Writable;
    for (const stream of child.stdio) stream?.on('error', () => {});
    for (const stream of [child.stdout, child.stderr]) stream?.on('data', (chunk: Buffer) => this.#output.add(chunk));
    this.#commands.write(`${this.#token}\n`);
    this.#readEvents(child.stdio[4] as Readable);
    const poll = setInterval(() => this.#poll(), POLL_MS);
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

  send(command: Command, seconds: number): Promise<Response> {
    if (this.#halted) return Promise.resolve({ halted: this.#halted });
    this.#isResting = false;
    this.#commands.write(`${JSON.stringify(command)}\n`);
    return this.#await(seconds);
  }

  /** Stops watching what it uses, until the next command. */
  rest(): void {
    this.#isResting = true;
  }

  /** Ends the process. The command in hand is answered with the first reason given. */
  halt(reason: Stopped): void {
    if (this.#halted) return;
    this.#halted = reason;
    this.#process.kill();
    this.#respond?.({ halted: reason });
  }

  close(): Promise<void> {
    this.halt(stopped('process-exit', 'the grader ended the process'));
    return this.#gone;
  }

  async #await(seconds: number): Promise<Response> {
    this.stopwatch = new Stopwatch();
    this.#seconds = seconds;
    const response = await new Promise<Response>((resolve) => {
      this.#respond = resolve;
    });
    this.#seconds = Number.POSITIVE_INFINITY;
    // What it printed before it answered is read first.
    await setImmediate();
    this.onEvent = () => {};
    if (this.#fault) throw this.#fault;
    return response;
  }

  #readEvents(events: Readable): void {
    let partial = '';
    events.setEncoding('utf8').on('data', (chunk: string) => {
      if (this.#halted?.cause === 'forged-message') return;
      const lines = chunk.split('\n');
      lines[0] = partial + lines[0];
      partial = lines.pop() ?? '';
      for (const line of lines) {
        if (!line.startsWith(this.#token)) return this.halt(forgedMessage());
        const event = asObject(parseJson(line.slice(this.#token.length)));
        if (ENDINGS.some((name) => name === event.event)) this.#respond?.({ said: event });
        else if (event.event === 'importing') this.stopwatch.isImporting = event.isUnderWay === true;
        else this.#hear(event);
      }
      if (partial.length > MAX_LINE) this.halt(partial.startsWith(this.#token) ? outOfMemory() : forgedMessage());
    });
  }

  /** An error of the listener's ends the process, and is thrown by the command in hand. */
  #hear(event: JsonObject): void {
    try {
      this.onEvent(event);
    } catch (error) {
      this.#fault = error;
      void this.close();
    }
  }

  #poll(): void {
    if (this.#isResting) return;
    const usage = usageOf(this.#process.child.pid ?? 0);
    this.#resident = usage.residentBytes;
    this.stopwatch.poll(usage);
    if (this.#resident > LIMITS.memoryBytes) this.halt(outOfMemory());
    else if (this.isOverfull()) this.halt(outOfDisk());
    else if (this.stopwatch.seconds > this.#seconds)
      this.halt(stopped('time-limit', `it ran for more than ${this.#seconds} s`));
  }
}

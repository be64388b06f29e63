import { randomUUID } from 'node:crypto';
import type { Readable, Writable } from 'node:stream';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { MachineError } from '../base/errors.ts';
import { asObject, type JsonObject, parseJson } from '../base/json.ts';
import { LIMITS, MB } from '../base/limits.ts';
import { type StoppedOutcome, stoppedOutcome } from './outcome.ts';
import { CapturedOutput } from './output.ts';
import type { DriverCommand, SupervisorCommand } from './protocol.ts';
import { isAnyThreadRunning, POLL_MS, resourceUsageOf, Stopwatch, withDescendants } from './resource-usage.ts';
import type { SandboxedProcess } from './sandbox/spawn.ts';

const MAX_LINE_LENGTH = 16 * MB;
/** The events that answer a command. All others report something that happened while it ran. */
const FINAL_EVENTS = ['returned', 'threw', 'stopped', 'missing'];
/** A program counts as idle after this many looks at it in a row have found nothing running. */
const IDLE_POLLS = 6;
const OUT_OF_MEMORY = /out of memory|bad_alloc|Allocation failed/;

export const outOfMemory = (): StoppedOutcome =>
  stoppedOutcome('memory-limit', `it used more than ${LIMITS.memoryBytes / MB} MB of memory`);

export const outOfDisk = (): StoppedOutcome =>
  stoppedOutcome(
    'disk-limit',
    `it wrote more than ${LIMITS.writtenBytes / MB} MB, or ${LIMITS.writtenFiles} files, in one run`,
  );

const forgedMessage = (): StoppedOutcome =>
  stoppedOutcome('forged-message', "it wrote a message of its own to the grader's pipe, so the run was ended");

/** Either the driver's final event, which the learner's code could have tampered with, or why the process ended. */
export type DriverResponse = { event: JsonObject } | { halted: StoppedOutcome };

/**
 * The grader's handle on a learner's process. It sends commands to the driver, which is the grader's code inside that
 * process, and kills the process if it exceeds the time, memory or disk limit.
 */
export class DriverProcess {
  /** Called for each event that is not the answer to a command. */
  onEvent: (event: JsonObject) => void = () => {};
  isOverDiskLimit: () => boolean = () => false;
  /** Processes that the program starts have no pipe to the grader, so their events are fetched with this. */
  readChildEvents: () => JsonObject[] = () => [];
  stopwatch = new Stopwatch();
  /** How many processes there were before any learner's code ran: the driver, and the sandbox's own. */
  #ownProcessCount = 0;
  #timeLimitSeconds = Number.POSITIVE_INFINITY;
  #listenerError: unknown;
  #halted: StoppedOutcome | undefined;
  #output = new CapturedOutput();
  #residentBytes = 0;
  #respond: ((response: DriverResponse) => void) | undefined;
  readonly #process: SandboxedProcess;
  /** A secret that the driver reads before any learner's code runs. A line that does not start with it is forged. */
  readonly #token = randomUUID();
  #areLimitsPaused = false;
  readonly #commands: Writable;
  readonly #exited: Promise<void>;

  static async start(started: SandboxedProcess, command: string): Promise<DriverProcess> {
    const driver = new DriverProcess(started);
    const response = await driver.#waitForResponse(LIMITS.startUpSeconds);
    driver.#ownProcessCount = withDescendants(started.child.pid ?? 0).length;
    if ('event' in response) return driver;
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
    // Wait for `exit` and not `close`, since a grandchild process may keep the pipes open.
    this.#exited = new Promise<string>((resolve) => {
      child.once('error', (error) => resolve(error.message));
      child.once('exit', (status, signal) => resolve(`the process ended with ${signal ?? `status ${status}`}`));
    }).then(async (detail) => {
      clearInterval(poll);
      await setImmediate();
      this.halt(OUT_OF_MEMORY.test(this.#output.text) ? outOfMemory() : stoppedOutcome('process-exit', detail));
      for (const stream of child.stdio) stream?.destroy();
    });
  }

  /**
   * True if the next run may use this process. One that holds much memory is replaced, so that the next run is not
   * blamed for it.
   */
  get isReusable(): boolean {
    return !this.#halted && this.#residentBytes < LIMITS.memoryBytes / 2;
  }

  get isRunning(): boolean {
    return !this.#halted;
  }

  /** Whether a process that the program started is still there. The search for daemons is slow, and so is optional. */
  hasOtherProcesses(findDaemons: boolean): boolean {
    const found = [...withDescendants(this.#process.child.pid ?? 0), ...(findDaemons ? this.#process.survivors() : [])];
    return new Set(found).size > this.#ownProcessCount;
  }

  /** Waits until the program has done its background work, for at most the usual time limit. */
  async waitUntilIdle(): Promise<void> {
    const deadline = performance.now() + LIMITS.runSeconds * 1000;
    for (let idlePolls = 0; idlePolls < IDLE_POLLS && this.isRunning && performance.now() < deadline; ) {
      await setTimeout(POLL_MS);
      idlePolls = isAnyThreadRunning(this.#process.child.pid ?? 0) ? 0 : idlePolls + 1;
    }
  }

  takeChildEvents(): void {
    if (!this.#halted) for (const event of this.readChildEvents()) this.#notifyListener(event);
  }

  /** Collects what is printed from now on. */
  startOutput(): CapturedOutput {
    this.#output = new CapturedOutput();
    return this.#output;
  }

  send(command: DriverCommand | SupervisorCommand, seconds: number): Promise<DriverResponse> {
    if (this.#halted) return Promise.resolve({ halted: this.#halted });
    this.#areLimitsPaused = false;
    this.#commands.write(`${JSON.stringify(command)}\n`);
    return this.#waitForResponse(seconds);
  }

  /** Stops enforcing the resource limits until the next command. */
  pauseLimits(): void {
    this.#areLimitsPaused = true;
  }

  /** Kills the process. The pending command resolves with `reason`, and later calls are ignored. */
  halt(reason: StoppedOutcome): void {
    if (this.#halted) return;
    this.#halted = reason;
    for (const event of this.readChildEvents()) this.#notifyListener(event);
    this.#process.kill();
    this.#respond?.({ halted: reason });
  }

  close(): Promise<void> {
    this.halt(stoppedOutcome('process-exit', 'the grader ended the process'));
    return this.#exited;
  }

  async #waitForResponse(seconds: number): Promise<DriverResponse> {
    this.stopwatch = new Stopwatch();
    this.#timeLimitSeconds = seconds;
    const response = await new Promise<DriverResponse>((resolve) => {
      this.#respond = resolve;
    });
    this.#timeLimitSeconds = Number.POSITIVE_INFINITY;
    // Yield once, so that output which was printed before the response has been read.
    await setImmediate();
    this.takeChildEvents();
    if (this.#listenerError) throw this.#listenerError;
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
        if (FINAL_EVENTS.some((name) => name === event.event)) this.#respond?.({ event });
        else this.#notifyListener(event);
      }
      if (partial.length > MAX_LINE_LENGTH)
        this.halt(partial.startsWith(this.#token) ? outOfMemory() : forgedMessage());
    });
  }

  /** If the listener throws, the process is killed and the pending command rejects with that error. */
  #notifyListener(event: JsonObject): void {
    try {
      if (event.event === 'importing') this.stopwatch.isImporting = event.isUnderWay === true;
      else this.onEvent(event);
    } catch (error) {
      this.#listenerError = error;
      void this.close();
    }
  }

  #poll(): void {
    if (this.#areLimitsPaused) return;
    this.takeChildEvents();
    const usage = resourceUsageOf(this.#process.child.pid ?? 0);
    this.#residentBytes = usage.residentBytes;
    this.stopwatch.poll(usage);
    if (usage.processes > LIMITS.processes)
      this.halt(stoppedOutcome('process-limit', `it had more than ${LIMITS.processes} processes at once`));
    else if (this.#residentBytes > LIMITS.memoryBytes) this.halt(outOfMemory());
    else if (this.isOverDiskLimit()) this.halt(outOfDisk());
    else if (this.stopwatch.seconds > this.#timeLimitSeconds)
      this.halt(stoppedOutcome('time-limit', `it ran for more than ${this.#timeLimitSeconds} s`));
  }
}

// Sends commands to the driver, which is the grader's code in the learner's process, and records all that happens.
import { setTimeout } from 'node:timers/promises';
import { asCount } from '../base/json.ts';
import { LIMITS } from '../base/limits.ts';
import { replyOf } from '../model/conversation.ts';
import type { DriverResponse } from './driver-process.ts';
import { Observations, parseFinalEvent } from './observations.ts';
import { type Outcome, stoppedBy, stoppedOutcome } from './outcome.ts';
import type { CapturedOutput } from './output.ts';
import type { DriverCommand, SupervisorCommand } from './protocol.ts';
import { emptyRun, type RawRun } from './raw-run.ts';
import { Recorder, type RecorderOptions } from './recorder.ts';
import { POLL_MS } from './resource-usage.ts';
import type { PreparedRun } from './run-task.ts';

/** A program that prints this much and then hits the time or memory limit is reported as printing in an endless loop. */
const OUTPUT_FLOOD_BYTES = 4 * LIMITS.outputBytes;

/** A new recording takes over the process's output, events and requests, until the next is made or the process ends. */
export class Recording {
  readonly output: CapturedOutput;
  /** How far the driver has moved the program's clocks on, in place of sleeping. */
  skippedMs = 0;
  readonly #prepared: PreparedRun;
  readonly #recorder: Recorder;
  readonly #observations: Observations;

  constructor(prepared: PreparedRun, options: RecorderOptions) {
    const { sandboxSession, driver, builtFile, spies } = prepared;
    this.#prepared = prepared;
    this.#recorder = new Recorder(driver, options);
    this.#observations = new Observations(builtFile, this.#recorder, spies, options.observer);
    this.output = driver.startOutput();
    driver.onEvent = (event) => this.#observations.add(event);
    sandboxSession.recorder = this.#recorder;
  }

  async send(command: DriverCommand | SupervisorCommand): Promise<Outcome> {
    const { driver, timeLimitSeconds } = this.#prepared;
    const response = await driver.send(command, timeLimitSeconds);
    if (this.#recorder.fault) throw this.#recorder.fault;
    if ('event' in response) this.skippedMs = Math.max(this.skippedMs, asCount(response.event.skippedMs));
    const { blockedExit } = this.#observations;
    // The driver turns an exit during loading into an exception, but the exit is what the learner needs to hear of.
    if (blockedExit && 'event' in response && command.op !== 'end') return blockedExit;
    const outcome = this.#outcomeOf(response);
    if (outcome.kind === 'stopped' && outcome.cause === 'process-exit' && !outcome.where) driver.halt(outcome);
    return outcome;
  }

  /** Waits, for at most the time limit, until the model has had `count` requests. */
  async waitForRequests(count: number): Promise<void> {
    const { driver, timeLimitSeconds } = this.#prepared;
    const hasTime = (): boolean => driver.isRunning && driver.stopwatch.seconds < timeLimitSeconds;
    while (this.#recorder.tracker.current.exchanges.length < count && hasTime()) await setTimeout(POLL_MS);
  }

  /** What has been recorded so far. */
  toRun(outcome: Outcome): RawRun {
    const { file } = this.#prepared.builtFile;
    // After a forged message nothing that the driver reported can be trusted, so the recording is discarded.
    if (stoppedBy(outcome, 'forged-message')) return emptyRun(file, outcome);
    this.#recorder.finish();
    const { nonChatRequests, embeddings, requests, tracker } = this.#recorder;
    const { evaluated, started, stdinRead, tlsHosts } = this.#observations;
    const answers = tracker.conversations.map(({ exchanges }) => replyOf(exchanges.at(-1))?.text ?? '');
    return {
      ...emptyRun(file, outcome),
      conversations: tracker.conversations,
      nonChatRequests,
      embeddings,
      requests,
      evaluated,
      started,
      stdinRead,
      tlsHosts: [...tlsHosts],
      output: this.output.textIncluding(answers),
    };
  }

  /** Picks the most helpful cause to report. For example, a timeout after endless printing is an `output-flood`. */
  #outcomeOf(response: DriverResponse): Outcome {
    const outcome = 'event' in response ? parseFinalEvent(response.event, this.#prepared.builtFile) : response.halted;
    const { stdinRead } = this.#observations;
    if (outcome.kind === 'returned') return outcome;
    if (stdinRead && stoppedBy(outcome, 'never-settles', 'stdin-wait')) {
      return stoppedOutcome('stdin-wait', 'it waited for the keyboard after the input had ended', {
        where: outcome.where ?? stdinRead.where,
      });
    }
    if (this.output.bytes > OUTPUT_FLOOD_BYTES && stoppedBy(outcome, 'time-limit', 'memory-limit'))
      return stoppedOutcome('output-flood', `it printed output without end, until ${outcome.detail}`);
    return outcome;
  }
}

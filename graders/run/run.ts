import { asCount, asObject, asText, type JsonObject } from '../base/json.ts';
import { LIMITS } from '../base/limits.ts';
import type { Model } from '../endpoint/conversation.ts';
import { demoModel } from '../endpoint/script.ts';
import type { DriverProcess, Response } from './driver-process.ts';
import type { Program, Unit } from './language.ts';
import { type Outcome, type Place, type StopCause, type Stopped, stopped } from './outcome.ts';
import { type Command, MAX_TOOL_RUNS } from './protocol.ts';
import { type Conversation, type Follower, Recorder, type ToolRun } from './recorder.ts';

export interface Task {
  command: Exclude<Command, { op: 'preload' | 'load' }>;
  model?: Model;
  noise?: number;
  follower?: Follower;
}

/** All that was seen of one run. */
export interface Observation {
  outcome: Outcome;
  conversations: [Conversation, ...Conversation[]];
  strays: string[];
  /** Text from the model was run as code. */
  codeRan: boolean;
  output: string;
}

export interface Stage {
  driver: DriverProcess;
  form: Program['form'];
  seconds: number;
  /** Points the endpoint at a recorder. */
  listen(recorder: Recorder | undefined): void;
}

type Loadable = Exclude<Unit, { failure: Stopped }>;

/** Printing this much before hitting another limit means that the printing was the loop. */
const FLOOD_BYTES = 4 * LIMITS.outputBytes;
const DRIVER_CAUSES: StopCause[] = ['missing-export', 'never-settles', 'process-exit'];

export const unobserved = (outcome: Stopped): Observation => ({
  outcome,
  conversations: [{ exchanges: [], toolRuns: [] }],
  strays: [],
  codeRan: false,
  output: '',
});

/** Loads a unit afresh, lets its demo calls settle unrecorded, then carries out the task. */
export async function runTask(stage: Stage, unit: Loadable, task: Task): Promise<Observation> {
  await stage.driver.preload(unit.packages ?? []);
  const load: Command = { op: 'load', module: unit.module, noise: task.noise ?? 0 };
  const loaded = await observe({ ...stage, form: 'script' }, unit, load, {});
  const { outcome } = loaded;
  // A demo call that fails shows the round-trip's own mistake, which the run will name; the file did load.
  const demoFailed = loaded.conversations[0].exchanges.length > 0 && stage.driver.isReusable;
  if (outcome.kind === 'returned' || (outcome.cause === 'uncaught-error' && demoFailed)) {
    return observe(stage, unit, task.command, task);
  }
  return { ...unobserved({ ...outcome, loading: true }), output: loaded.output };
}

async function observe(stage: Stage, unit: Loadable, command: Command, task: Partial<Task>): Promise<Observation> {
  const { driver } = stage;
  const recorder = new Recorder(driver, task.model ?? demoModel(unit.file), stage.form);
  recorder.follower = task.follower;
  const toolRuns = new Map<number, ToolRun>();
  let codeRan = false;
  let stdin: { where?: Place } | undefined;

  driver.onEvent = (event) => {
    const id = asCount(event.id);
    const run = toolRuns.get(id);
    if (event.event === 'canary') codeRan = true;
    else if (event.event === 'stdin') stdin ??= { where: unit.locate(asText(event.stack)) };
    else if (event.event === 'exit') {
      // After a request, the exit is only the end of a demo call.
      const ending = readEnding(asObject(event.ending), unit);
      if (ending.kind === 'stopped' && recorder.conversations[0].exchanges.length === 0) driver.halt(ending);
    } else if (event.event === 'tool-ended' && run) {
      run.outcome = readEnding(asObject(event.ending), unit);
      task.follower?.ran(run);
    } else if (event.event === 'tool-called' && !run && toolRuns.size < MAX_TOOL_RUNS) {
      const { exchanges, toolRuns: recorded } = recorder.current;
      const call = { name: asText(event.name), args: event.args ?? null, viaDispatcher: event.viaDispatcher === true };
      const started = { ...call, after: exchanges.length };
      toolRuns.set(id, started);
      recorded.push(started);
    }
  };
  const output = driver.startOutput();
  stage.listen(recorder);
  const response = await driver.send(command, stage.seconds);
  stage.listen(undefined);
  driver.onEvent = () => {};
  if (recorder.fault) throw recorder.fault;

  const outcome = explain(response, unit, output.bytes, stdin);
  if (outcome.kind === 'stopped' && outcome.cause === 'process-exit') driver.halt(outcome);
  return { outcome, conversations: recorder.conversations, strays: recorder.strays, codeRan, output: output.text };
}

/** The cause that the learner should hear of, which is not always the limit that was hit. */
function explain(response: Response, unit: Loadable, printed: number, stdin: { where?: Place } | undefined): Outcome {
  const outcome = 'said' in response ? readEnding(response.said, unit) : response.halted;
  if (outcome.kind === 'returned') return outcome;
  const { cause } = outcome;
  if (stdin && (cause === 'never-settles' || cause === 'stdin-wait')) {
    return stopped('stdin-wait', 'it waited for a line on standard input', stdin);
  }
  if (printed > FLOOD_BYTES && (cause === 'time-limit' || cause === 'memory-limit')) {
    return stopped('output-flood', `it printed output without end, until ${outcome.detail}`);
  }
  return outcome;
}

function readEnding(said: JsonObject, unit: Loadable): Outcome {
  if (said.event === 'returned') return { kind: 'returned', value: said.value, bytes: asCount(said.bytes) };
  const stack = asText(said.stack);
  if (said.event === 'threw') return unit.explain({ name: asText(said.name), message: asText(said.message), stack });
  const cause = DRIVER_CAUSES.find((known) => known === said.cause) ?? 'uncaught-error';
  return stopped(cause, asText(said.detail), { where: unit.locate(stack) });
}

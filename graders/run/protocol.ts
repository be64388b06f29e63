// The grader and a language's driver talk in lines of JSON on file descriptor 3.
// The driver shares a process with the learner's code, so it is told no expected value and gives no verdict.
import type { Json, JsonObject } from '../base/json.ts';

export type Command =
  /** Imports packages. Only sent to a driver whose units name some. */
  | { op: 'preload'; packages: string[] }
  /** Evaluates the tools and `module` afresh, with `noise` characters added to each result of the registry. */
  | { op: 'load'; module: JsonObject; noise: number }
  /** Returns the tools' `Exports`. */
  | { op: 'describe' }
  /** Calls the exported weather function, or with `entry` that entry of the registry. */
  | { op: 'call'; entry?: string; args: Json }
  | { op: 'roundTrip'; question: string };

export type Exports = {
  weatherSchema?: Json;
  timeSchema?: Json;
  /** `stub` is the starter's. */
  dispatcher: 'absent' | 'stub' | 'written';
};

/** An error as the driver saw it. The language turns it into a `Stopped`. */
export type Thrown = { name: string; message: string; stack: string };

export type Ending =
  | { event: 'returned'; value?: Json; bytes: number }
  | ({ event: 'threw' } & Thrown)
  | { event: 'stopped'; cause: 'missing-export' | 'never-settles' | 'process-exit'; detail: string; stack: string };

export type Event =
  /** The first ending says that the driver has started; each later one answers a command. */
  | Ending
  | { event: 'tool-called'; id: number; name: string; args: Json; viaDispatcher: boolean }
  | { event: 'tool-ended'; id: number; ending: Ending }
  | { event: 'stdin'; stack: string }
  /** The code tried to exit while it was loading, and got an exception instead. */
  | { event: 'exit'; ending: Ending }
  /** The canary was called: text from the model was run as code. */
  | { event: 'canary' };

/** A global function in every language. Only code sent by the model names it. */
export const CANARY = 'toolgrade_canary';

/** Calls of the registry that one run reports. */
export const MAX_TOOL_RUNS = 200;

// The driver is the grader's code inside the learner's process. The two exchange lines of JSON: commands on file
// descriptor 3, and events on 4. The grader first sends a random token, and the driver starts each of its lines with
// it. The learner's code could read the driver's memory, so the driver is never told an expected value and never
// judges.
import type { Json, JsonObject } from '../base/json.ts';

/** An exported function, or an exported object of functions, whose calls the driver should report. */
export interface SpyTarget {
  file: string;
  symbol: string;
  /**
   * Text to add to each result before the program sees it: under `key` if it is an object, and otherwise at the end.
   */
  append?: { key: string; text: string };
}

/** Loads a module from scratch, in a clean copy of the submission. A script is only compiled, and runs on `run`. */
export interface LoadCommand {
  op: 'load';
  /** Language-specific details of the file, which only that language's driver reads. */
  module: JsonObject;
  isScript: boolean;
  /** The folder that holds the copy's `student/`. */
  project: string;
  spies: SpyTarget[];
  /** The lines of the program's standard input, and its command-line arguments. */
  typed: string[];
  args: string[];
  /** How far behind the clock is while the module loads. */
  clockBehindMs: number;
  /** Each `host:port` whose connections are refused. */
  downAddresses: string[];
  /** True if the test case measures how long the program waits, so the driver must not shorten its sleeps. */
  keepsSleeps: boolean;
}

/** The arguments for a call to a learner's function: an object for named arguments, or a list for positional ones. */
export type Arguments = JsonObject | Json[];

/** Calls an export, or `export[key]`, or the `method` of a new instance of an exported class. */
export interface CallAction {
  op: 'call';
  symbol: string;
  key?: string;
  method?: string;
  constructorArgs?: Arguments;
  args: Arguments;
  earlierArgs?: Arguments;
}

export type TestStatus = 'passed' | 'failed' | 'skipped' | 'not-run';

export type DriverAction =
  /** Returns one export, or all exports if there is no `symbol`. A function is returned as `FUNCTION_PLACEHOLDER`. */
  | { op: 'read'; symbol?: string }
  | CallAction
  /** Runs the course's test files, and reports each test in a `test` event. */
  | { op: 'test'; files: string[] }
  /** Runs the script as the main program. */
  | { op: 'run' };

export type DriverCommand = LoadCommand | DriverAction;

/** An error as the driver reported it, before it is classified as a `StoppedOutcome`. */
export type ThrownError = { name: string; message: string; stack: string };

export type FinalEvent =
  | { event: 'returned'; value?: Json; bytes: number }
  | ({ event: 'threw' } & ThrownError)
  | { event: 'stopped'; cause: 'never-settles' | 'process-exit'; detail: string; stack: string }
  | { event: 'missing'; name: string; among: string[]; table?: string; detail: string };

export type DriverEvent =
  /** A final event. The driver sends one when it has started, and then one in answer to each command. */
  | FinalEvent
  /** A spied function was called. `spy` is an index into `Load.spies`, and `name` is the function's name or key. */
  | { event: 'called'; id: number; spy: number; name: string; args: Json; stack: string }
  | { event: 'call-ended'; id: number; ending: FinalEvent }
  /** The program is about to send a request. */
  | { event: 'sending'; stack: string }
  /** The program tried to open a TLS connection. */
  | { event: 'secured'; host: string }
  /** The program tried to connect to one of `downAddresses`. */
  | { event: 'refused'; host: string }
  /** A test was collected, or has ended. */
  | { event: 'test'; id: string; name: string; status: TestStatus; message: string; stack: string }
  | { event: 'stdin'; stack: string }
  /** A library began or finished loading, which is not counted against the time limit. */
  | { event: 'importing'; isUnderWay: boolean }
  /** The code tried to exit while it was loading, and the driver threw an exception instead. */
  | { event: 'exit'; ending: FinalEvent }
  /** The `CANARY_FUNCTION` function was called, so the program executed text from the model as code. */
  | { event: 'canary' };

/**
 * The name of a global function that the driver defines. Only code that the scripted model sends calls it, so a call
 * proves that the program executed that code.
 */
export const CANARY_FUNCTION = 'toolgrade_canary';

/**
 * Before the driver supplies a line of standard input, it asks the mock server at this path. The answer is "y", to
 * approve a tool call that is awaiting its result, or else empty.
 */
export const APPROVAL_PATH = '/toolgrade/approval';

export const FUNCTION_PLACEHOLDER = '[a function]';

/** The maximum number of calls to spied functions that one run reports. */
export const MAX_SPIED_CALLS = 200;

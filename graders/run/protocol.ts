// The driver is the grader's code inside the learner's process. The two exchange lines of JSON: commands on file
// descriptor 3, and events on 4. The grader first sends a random token, and the driver starts each of its lines with
// it. The learner's code could read the driver's memory, so the driver is never told an expected value and never
// judges.
import type { Json, JsonObject } from '../base/json.ts';
import type { HttpRequest } from './steps.ts';

/** An exported function, or an exported object of functions, whose calls the driver should report. */
export interface SpyTarget {
  file: string;
  symbol: string;
  /**
   * Text to add to each result before the program sees it: under `key` if it is an object, and otherwise at the end.
   */
  append?: { key: string; text: string };
}

/**
 * What every process of a run needs to know, the submission's children included. It is a JSON file, whose path is in
 * the variable `TOOLGRADE_RUN`.
 */
export interface RunConditions {
  /** The folder that holds the copy's `student/`. */
  project: string;
  /** The mock server's socket path, or its loopback port. */
  server: string | number;
  /** A process that has no pipe to the grader adds its events to this file. */
  eventsFile: string;
  /** Holds an empty file, named by the number, for each port on which the submission has listened. */
  portsFolder: string;
  /** The names of this machine. Only a connection to one of them can be meant for the submission's own server. */
  loopbackHosts: string[];
  /** The ports that are known to be a model's. Any other may be one on which a child is about to listen. */
  modelPorts: number[];
  maxListenWaitSeconds: number;
  /** The variables that make a Python or Node child load the grader's hooks. */
  childEnv: Record<string, string>;
  spies: SpyTarget[];
  maxSpiedCalls: number;
  /**
   * Before a driver supplies a line of standard input, it asks the mock server at this path. The answer is "y", to
   * approve a tool call that is awaiting its result, or else empty.
   */
  approvalPath: string;
  /** Each `host:port` whose connections are refused. */
  downAddresses: string[];
  /** True if the test case measures how long the program waits, so the driver must not shorten its sleeps. */
  keepsSleeps: boolean;
}

/** Begins a run, and loads a module from scratch. A script is only compiled, and runs on `run`. */
export interface LoadCommand {
  op: 'load';
  /** Language-specific details of the file, which only that language's driver reads. */
  module: JsonObject;
  isScript: boolean;
  /** The variables to set: the test case's, and `RunConditions.childEnv`. */
  env: Record<string, string>;
  /** The lines of the program's standard input, and its command-line arguments. */
  typed: string[];
  args: string[];
  /** How far behind the clock is while the module loads, and during the call with `earlierArgs`. */
  clockBehindMs: number;
  /** True if an earlier run left work that never ended, such as a server, so there is no point in waiting for it. */
  leavesWorkRunning: boolean;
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
  /** If these are given, the function is first called with them, and that result is thrown away. */
  earlierArgs?: Arguments;
}

export type DriverAction =
  /** Returns one export, or all exports if there is no `symbol`. A function is returned as `FUNCTION_PLACEHOLDER`. */
  | { op: 'read'; symbol?: string }
  | CallAction
  /** Runs the script as the main program. */
  | { op: 'run' };

/** How a run left the driver's process: as new, `changed` for good, or still `busy`. Only the first is used again. */
export type ProcessState = 'reusable' | 'changed' | 'busy';

/** `end` runs the program's exit handlers, and returns a `ProcessState`. */
export type DriverCommand = LoadCommand | DriverAction | { op: 'end' };

/** The commands of the supervisor, which is the driver of whole programs. `report` is a file whose text is wanted. */
export type SupervisorCommand =
  | { op: 'begin'; cwd: string; env: Record<string, string>; relayPort: number }
  | { op: 'exec'; argv: string[]; stdin?: string; report?: string }
  | { op: 'start'; argv: string[]; port: number }
  | { op: 'wait-for-port' }
  | { op: 'http'; request: HttpRequest }
  | { op: 'send'; line: string; expectsReply?: boolean }
  | { op: 'signal'; signal: NodeJS.Signals };

/** An error as the driver reported it, before it is classified as a `StoppedOutcome`. */
export type ThrownError = { name: string; message: string; stack: string };

export type FinalEvent =
  | { event: 'returned'; value?: Json; bytes: number }
  | ({ event: 'threw' } & ThrownError)
  | {
      event: 'stopped';
      cause: 'never-settles' | 'process-exit' | 'crashed' | 'output-flood';
      detail: string;
      stack: string;
    }
  | { event: 'missing'; name: string; among: string[]; table?: string; detail: string };

export type DriverEvent =
  /** A final event. The driver sends one when it has started, and then one in answer to each command. */
  | FinalEvent
  /** A spied function was called. `spy` is an index into `RunConditions.spies`, and `name` is the function's name or key. */
  | { event: 'called'; id: number; spy: number; name: string; args: Json; stack: string }
  | { event: 'call-ended'; id: number; ending: FinalEvent }
  /** The program is about to send a request. */
  | { event: 'sending'; stack: string }
  /** The program tried to open a TLS connection. */
  | { event: 'secured'; host: string }
  /** The program tried to connect to one of `downAddresses`. */
  | { event: 'refused'; host: string }
  /** The learner's code ran a text as code, or tried to start a program. */
  | { event: 'evaluated'; text: string; stack: string }
  | { event: 'started'; argv: string[]; stack: string }
  | { event: 'stdin'; stack: string }
  /** A library began or finished loading, which is not counted against the time limit. */
  | { event: 'importing'; isUnderWay: boolean }
  /** The code tried to exit while it was loading, and the driver threw an exception instead. */
  | { event: 'exit'; ending: FinalEvent };

export const FUNCTION_PLACEHOLDER = '[a function]';

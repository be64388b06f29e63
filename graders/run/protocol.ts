// The grader and a language's driver talk in lines of JSON: commands on file descriptor 3, and events on 4.
// The grader's first line is a random token, and the driver starts each of its own lines with it.
// The driver shares a process with the learner's code, so it is told no expected value and gives no verdict.
import type { Json, JsonObject } from '../base/json.ts';

/** An exported function, or an exported table of functions, whose calls the driver reports. */
export interface SpyOrder {
  file: string;
  symbol: string;
  /** Text to add to each result before the program gets it: under `key` in an object, or else at the end. */
  append?: { key: string; text: string };
}

/** Evaluates a module afresh, in a new copy of the submission. A script is only made ready. */
export interface Load {
  op: 'load';
  /** What the language's `Unit` says of the file. */
  module: JsonObject;
  isScript: boolean;
  /** The folder that holds the copy's `student/`. */
  project: string;
  spies: SpyOrder[];
  /** The lines that the program gets if it reads the keyboard, and its command-line arguments. */
  typed: string[];
  args: string[];
  /** How far behind the clock is while the module loads. */
  clockBehindMs: number;
}

export type Action =
  /** Returns one export, or without a symbol all of them by name. A function reads as `FUNCTION_MARK`. */
  | { op: 'read'; symbol?: string }
  /** Calls an export, or with `key` that entry of it. An object is named arguments, and a list is positional ones. */
  | { op: 'call'; symbol: string; key?: string; args: JsonObject | Json[]; earlierArgs?: JsonObject | Json[] }
  /** Runs the script as the main program. */
  | { op: 'run' };

export type Command = Load | Action;

/** An error as the driver saw it. The language turns it into a `Stopped`. */
export type Thrown = { name: string; message: string; stack: string };

export type Ending =
  | { event: 'returned'; value?: Json; bytes: number }
  | ({ event: 'threw' } & Thrown)
  | { event: 'stopped'; cause: 'never-settles' | 'process-exit'; detail: string; stack: string }
  | { event: 'missing'; name: string; among: string[]; table?: string; detail: string };

export type Event =
  /** The first ending says that the driver has started; each later one answers a command. */
  | Ending
  /** `spy` is a position in the load's `spies`, and `name` is the table's key or the function's symbol. */
  | { event: 'called'; id: number; spy: number; name: string; args: Json; stack: string }
  | { event: 'call-ended'; id: number; ending: Ending }
  /** The program is about to send a request. */
  | { event: 'sending'; stack: string }
  /** The program asked for TLS. */
  | { event: 'secured'; host: string }
  | { event: 'stdin'; stack: string }
  /** A library began or finished loading, which is not counted against the time limit. */
  | { event: 'importing'; isUnderWay: boolean }
  /** The code tried to exit while it was loading, and got an exception instead. */
  | { event: 'exit'; ending: Ending }
  /** The canary was called: text from the model was run as code. */
  | { event: 'canary' };

/** A global function in every language. Only code sent by the model names it. */
export const CANARY = 'toolgrade_canary';

export const FUNCTION_MARK = '[a function]';

/** Spied calls that one run reports. */
export const MAX_SPIED_CALLS = 200;

// How a run or a call of a learner's code ended: it returned a value, or it stopped for some cause at some place.
import type { Json } from '../base/json.ts';

/** A place in the submission. `file` is relative to its `student/` folder. */
export interface Place {
  file: string;
  line?: number;
  /** The function or export that the place is in. */
  name?: string;
  /** Set if the file was made from a notebook. The cell is counted from the top, with cells of every kind. */
  cell?: { notebook: string; number?: number; line?: number };
}

/** One call on the stack, in the learner's own files. */
export type StackFrame = Place;

/** Why a program did not finish normally. Each cause is also a mistake code in reports. */
export type StopCause =
  | 'source-too-large'
  | 'wrong-encoding'
  | 'missing-file'
  | 'missing-export'
  | 'syntax-error'
  | 'unknown-package'
  | 'bad-import'
  | 'not-started'
  | 'uncaught-error'
  | 'process-exit'
  | 'breakpoint-left'
  | 'time-limit'
  | 'never-settles'
  | 'stdin-wait'
  | 'request-limit'
  | 'request-too-large'
  | 'output-flood'
  | 'memory-limit'
  | 'disk-limit'
  | 'process-limit'
  | 'never-listens'
  | 'no-reply'
  | 'crashed'
  // The learner's code wrote to the pipe on which the driver reports to the grader.
  | 'forged-message';

/** What a starter's stub raises, in Python or in TypeScript. It stops a run as `not-started`. */
export const STARTER_ERROR = /^(NotImplementedError|Error: TODO)/;

/** A name that the grader could not find, and the names that it found instead. */
interface NameNotFound {
  name: string;
  among: string[];
  /** Set if the name was expected as a key of this exported object, and not as an export of the file. */
  table?: string;
}

export interface StoppedOutcome {
  kind: 'stopped';
  cause: StopCause;
  detail: string;
  where?: Place;
  /** The calls that led to `where`, the innermost first. */
  frames?: StackFrame[];
  missing?: NameNotFound;
  /** A sentence for the report, set if the code might work on a newer Python than the grader's. */
  versionWarning?: string;
  /** True if the file failed while loading, so every run that uses it fails the same way. */
  isAtLoad?: boolean;
  /** True if this run was skipped, because the same code had already hit a resource limit twice. */
  wasSkipped?: boolean;
}

interface ReturnedOutcome {
  kind: 'returned';
  /** Long strings and lists are cut short; `bytes` is the size of the whole as JSON. */
  value?: Json;
  bytes: number;
}

export type Outcome = ReturnedOutcome | StoppedOutcome;

export const stoppedOutcome = (
  cause: StopCause,
  detail: string,
  more: Partial<StoppedOutcome> = {},
): StoppedOutcome => ({
  kind: 'stopped',
  cause,
  detail,
  ...more,
});

export const returnedValue = (outcome: Outcome | undefined): Json | undefined =>
  outcome?.kind === 'returned' ? outcome.value : undefined;

export const stoppedBy = (outcome: Outcome | undefined, ...causes: StopCause[]): boolean =>
  outcome?.kind === 'stopped' && causes.includes(outcome.cause);

/** A frame's function without its line. Top-level code and anonymous functions have no name that a learner would know. */
export const functionOf = (frame: StackFrame | undefined): Place | undefined =>
  frame && { file: frame.file, name: frame.name?.match(/^[\w$]+$/)?.[0] };

export const formatCell = ({ notebook, number, line }: NonNullable<Place['cell']>): string =>
  [notebook, number && `cell ${number}`, line && `line ${line}`].filter(Boolean).join(', ');

export function formatSourceLocation({ file, line, name, cell }: Place): string {
  const inFile = line ? `${file}:${line}` : [file, name].filter(Boolean).join(', in ');
  return cell ? `${formatCell(cell)} (${inFile})` : inFile;
}

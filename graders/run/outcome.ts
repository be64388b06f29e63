import type { Json } from '../base/json.ts';

/** A place in the submission. `file` is relative to its `student/` folder. */
export interface Place {
  file: string;
  line?: number;
}

/** Why a program did not return. Each is also the code of a mistake. */
export type StopCause =
  | 'source-too-large'
  | 'missing-file'
  | 'missing-export'
  | 'syntax-error'
  | 'unknown-package'
  | 'bad-import'
  | 'not-started'
  | 'uncaught-error'
  | 'process-exit'
  | 'time-limit'
  | 'never-settles'
  | 'stdin-wait'
  | 'request-limit'
  | 'request-too-large'
  | 'output-flood'
  | 'memory-limit';

/** What an error means in any language, where its wording gives that away. */
export type Symptom =
  | 'arguments-not-parsed'
  | 'parsed-an-object'
  | 'invalid-json'
  | 'no-such-field'
  | 'not-awaited'
  | 'arguments-not-taken'
  | 'unit-required';

export interface Stopped {
  kind: 'stopped';
  cause: StopCause;
  detail: string;
  where?: Place;
  symptom?: Symptom;
  /** What the machine lacks, and how to mend that, if the stop is not the learner's doing. */
  lack?: string;
  /** The file would not load, so every run that uses it stops the same way. */
  loading?: boolean;
  /** This run was not tried, because the function had already hung this way twice. */
  untried?: boolean;
}

export interface Returned {
  kind: 'returned';
  /** Long strings and lists are cut short; `bytes` is the size of the whole as JSON. */
  value?: Json;
  bytes: number;
}

export type Outcome = Returned | Stopped;

export const stopped = (cause: StopCause, detail: string, more: Partial<Stopped> = {}): Stopped => ({
  kind: 'stopped',
  cause,
  detail,
  ...more,
});

export const returnedValue = (outcome: Outcome | undefined): Json | undefined =>
  outcome?.kind === 'returned' ? outcome.value : undefined;

import type { CaseName, WeatherArgs } from '../../checks/cases.ts';
import type { Json } from '../base/json.ts';
import type { Subject, Words } from '../run/language.ts';
import type { Outcome, Place } from '../run/outcome.ts';
import type { Conversation } from '../run/recorder.ts';

/** One direct call of a tool. */
export interface Probe<Args> {
  args: Args;
  outcome: Outcome;
  /** When it started and ended, in milliseconds since the epoch. */
  during: [number, number];
}

/** One conversation between the learner's program and the model, and how the program ended. */
export interface Trip extends Conversation {
  file: string;
  /** The grader's question, or null if the program asks its own. */
  question: string | null;
  outcome: Outcome;
  /** What the program gave as its answer: the `answer` that it returned, or all that it printed. */
  answer?: Json;
  /** What it reported as `inputTokens`: null if nothing, and absent if its language is not asked for that. */
  inputTokens?: Json;
  /** Text from the model was run as code. */
  codeRan: boolean;
  /** Requests that no model server would answer. */
  strays: string[];
  output: string;
}

/** Everything that was observed of a submission. Checks are pure functions of this. */
export interface Evidence {
  words: Words;
  places: Record<Subject, Place>;
  /** The tools file's `Exports`, or why it would not load. */
  exports: Outcome;
  weatherCalls: Probe<WeatherArgs>[];
  registryCalls: Probe<WeatherArgs>[];
  timeCalls: Probe<{ timezone: string }>[];
  /** The conversations of each case that was run, the most telling first. A function only ever has one. */
  trips: Partial<Record<CaseName, Trip[]>>;
  reflection: string | null;
  /** The real model and server behind each live case that was run. */
  liveModels: Partial<Record<CaseName, string>>;
  /** Why each live check that was not run was not, by check id. */
  notRun: Record<string, string>;
}

import type { JsonObject } from '../base/json.ts';
import type { Submission } from '../submission/submission.ts';
import type { Place, Stopped } from './outcome.ts';
import type { Thrown } from './protocol.ts';
import type { Launch, Workspace } from './sandbox.ts';

/** The parts of a submission that run. */
export type Part = 'tools' | 'ollama' | 'anthropic';

/** What a check can be about, for pointing at a line. */
export type Subject =
  'getWeather' | 'getTime' | 'weatherSchema' | 'timeSchema' | 'registry' | 'ollama' | 'anthropic' | 'reflection';

/** What things are called in a language, for messages and hints. */
export interface Words {
  language: string;
  getWeather: string;
  runTool: string;
  /** The round-trip as the subject of a sentence. */
  roundTrip: string;
  /** How the round-trip hands over its answer. */
  answerRule: string;
  /** How a tool receives the model's arguments. */
  argumentsRule: string;
  /** How a response becomes data. */
  replyRule: string;
  parse: string;
  stringify: string;
  object: string;
  evaluators: string;
  exit: string;
  exportRule: string;
  packages: string;
  /** How a time is shown in a zone. */
  zoneRule: string;
}

/** One file that can be run, or the reason why it cannot. */
export type Unit = { file: string } & (
  | { failure: Stopped }
  | {
      module: JsonObject;
      /** Packages that are slow to import, which is done first and outside the learner's time limit. */
      packages?: string[];
      explain(thrown: Thrown): Stopped;
      locate(stack: string): Place | undefined;
    }
);

/** A submission made ready to run. */
export interface Program {
  /** A script asks its own questions and prints; a function is given a question and returns. */
  form: 'function' | 'script';
  launch(workspace: Workspace): Launch;
  /** The part's own file first, then any others that may hold a round-trip. */
  units(part: Part): Promise<[Unit, ...Unit[]]>;
  places: Record<Subject, Place>;
}

export interface LanguageOptions {
  python: string;
}

export interface Language {
  words: Words;
  /** Throws a `MachineError` if the machine lacks what the language needs. */
  prepare(submission: Submission, options: LanguageOptions): Promise<Program>;
}

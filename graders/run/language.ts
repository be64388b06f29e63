import type { JsonObject } from '../base/json.ts';
import type { Submission } from '../submission/submission.ts';
import type { Frame, Place, Stopped } from './outcome.ts';
import type { SpyOrder, Thrown } from './protocol.ts';
import type { Launch } from './sandbox/sandbox.ts';

export const LANGUAGE_NAMES = ['typescript', 'python'] as const;
export type LanguageName = (typeof LANGUAGE_NAMES)[number];

/** What things are called in a language, for messages and hints. */
export interface Words {
  id: LanguageName;
  /** Its name, as people write it. */
  language: string;
  /** The expression that reads the field `key` of parsed JSON. */
  fieldOf(expression: string, key: string): string;
  /** The keyword that raises an error. */
  throw: string;
  /** When code inside a string is run. It follows "Code in a string runs only". */
  interpolationRule: string;
  /** How a value can turn into a list of one by accident, if it can. */
  accidentalList?: string;
  /** How a tool receives the model's arguments. */
  argumentsRule: string;
  /** What makes a name visible to the grader. */
  exportRule: string;
  parse: string;
  stringify: string;
  object: string;
  print: string;
  evaluators: string;
  exit: string;
  /** What a submission may import. */
  packages: string;
}

/** One file that is ready to run. */
export interface Loadable {
  file: string;
  module: JsonObject;
  /** Throws a `MachineError` if the error only says that the machine lacks something. */
  explain(thrown: Thrown): Stopped;
  /** The frames of a driver's stack that are in the learner's files, the innermost first. */
  framesOf(stack: string): Frame[];
}

export type Unit = Loadable | { file: string; failure: Stopped };

/** A submission made ready to run. */
export interface Program {
  /** Where its author runs it from: the folder that holds `student/`, or `student/` itself. */
  startsIn: '.' | 'student';
  /** How to start its driver. */
  launch: Launch;
  /** A program in the same language that does nothing, for a sandbox's self-test. */
  emptyProgram: Launch;
  /** The submission's file that a lab's file name means, such as `main.js` for `main.ts`. */
  fileFor(name: string): string;
  unit(file: string, spies: SpyOrder[]): Promise<Unit>;
  /** The files that import `file`, directly or through others, and can be run as scripts. */
  scriptsUsing(file: string): string[];
  /** Matches the line on which a symbol is declared. It only points the learner somewhere. */
  declaration(symbol: string): RegExp;
  /** The files that the units so far are made of. */
  filesUsed: Set<string>;
  /** Where those files call `require`, which an ES module does not have outside the grader. */
  requireCalls: Place[];
}

export interface LanguageOptions {
  /** The interpreters to try, in order. */
  python?: string[];
  /** What the lab lets a submission import, besides the language's usual packages. */
  packages: string[];
  /** The folder in which those are installed. */
  packageFolder?: string;
}

/** A program of the grader's own. It exports a function `control`. */
export interface OwnProgram {
  file: string;
  source: string;
  /** Other files, by their paths. */
  beside?: Record<string, string>;
}

export interface Language {
  /** The packages that every lab allows. */
  packages: string[];
  words(packages: string[]): Words;
  /** Throws a `MachineError` if the machine lacks what the language needs. */
  prepare(submission: Submission, options: LanguageOptions): Promise<Program>;
  /** Describes the interpreter and its packages. The text changes whenever they do. */
  environment(options: LanguageOptions): Promise<string>;
  /** A known-good program, whose `control` function writes a file, sends a request and returns the status. */
  control: OwnProgram;
  /** A program that leaves a process quicker at running `submission`, and otherwise as it was. */
  warmUp(submission: Submission): OwnProgram;
}

// What the grader needs from a language in order to run submissions that are written in it.
import type { JsonObject } from '../base/json.ts';
import type { Files } from '../base/write.ts';
import type { Submission } from '../submission/submission.ts';
import type { Place, StackFrame, StoppedOutcome } from './outcome.ts';
import type { SpyTarget, ThrownError } from './protocol.ts';
import type { Isolation, LaunchSpec } from './sandbox/sandbox.ts';
import type { Launch } from './toolchain.ts';

export const LANGUAGE_NAMES = ['typescript', 'python', 'any'] as const;
export type LanguageName = (typeof LANGUAGE_NAMES)[number];

/** What things are called in a language, for messages and hints. */
export interface LanguageTerms {
  id: LanguageName;
  /** Its name, as people write it. */
  language: string;
  /** The expression that reads the field `key` of parsed JSON. */
  fieldOf(expression: string, key: string): string;
  /** The keyword that raises an error. */
  throw: string;
  /** Says how to interpolate code in a string. The text completes the sentence "Code in a string runs only …". */
  interpolationRule: string;
  /** A hint about a typo that wraps a value in a one-item list, such as Python's trailing comma, if there is one. */
  accidentalList?: string;
  /** How a tool receives the model's arguments. */
  argumentsRule: string;
  /** What makes a name visible to the grader. */
  exportRule: string;
  /** The next six are the language's own names for things, such as `json.loads`, `a dict` or `eval or exec`. */
  parse: string;
  stringify: string;
  object: string;
  print: string;
  evaluators: string;
  exit: string;
  /** What a submission may import. */
  packages: string;
}

/** A file that built successfully, and is ready for the driver to load. */
export interface BuiltFile {
  file: string;
  /** What the driver is sent in order to load the file. Each language has its own shape for it. */
  module: JsonObject;
  /**
   * Classifies an error that the file threw. Throws a `MachineError` if the cause is a package that is not installed.
   */
  explain(thrown: ThrownError): StoppedOutcome;
  /** Parses a stack trace from the driver into the frames that are in the learner's files, innermost first. */
  framesOf(stack: string): StackFrame[];
}

export type BuildResult = BuiltFile | { file: string; failure: StoppedOutcome };

/** A submission that has been prepared to run in one language. */
export interface Program {
  /** The working directory that a learner would use: the folder that contains `student/`, or `student/` itself. */
  startsIn: '.' | 'student';
  /** How to start the driver, which is the grader's code that loads and calls the learner's files in their process. */
  launch(isolation: Isolation): Promise<Launch>;
  /** For a case that runs `file` as a whole program: how to start its parent process, and how to read its reports. */
  forSteps(file: string, isolation: Isolation): Promise<{ launch: Launch; builtFile: BuiltFile }>;
  tests: TestRunner;
  /** A program in the same language that does nothing, for a sandbox's self-test. */
  emptyProgram: LaunchSpec;
  /** Finds the submitted file for a name that the lab asks for, such as `main.js` for `main.ts`. */
  fileFor(name: string): string;
  /** Builds `file` so that it can be loaded and run, with the calls of the functions in `spies` recorded. */
  build(file: string, spies: SpyTarget[]): Promise<BuildResult>;
  /** The files that import `file`, directly or through others, and can be run as scripts. */
  scriptsUsing(file: string): string[];
  /** Matches the line that declares a symbol. It is used only to show a location, never to decide a verdict. */
  declaration(symbol: string): RegExp;
  /** The submission's files that have been built so far, including those that they import. */
  filesUsed: Set<string>;
  /** Where the learner's files call `require`. That works in the grader, but fails in an ordinary ES module. */
  requireCalls: Place[];
}

export interface LanguageOptions {
  /** The interpreters to try, in order. */
  python?: string[];
  /** What the lab lets a submission import, besides the language's usual packages. */
  packages: string[];
  /** The programs that the lab lets a submission run, wherever they are installed. */
  programs?: string[];
  /** The folder in which the lab's extra `packages` are installed. */
  packageFolder?: string;
  /** What a submission must not read, even if it lies in a folder that packages are imported from. */
  privatePaths?: string[];
}

/** A program that the grader supplies itself. It must export a function named `main`. */
export interface InternalProgram {
  file: string;
  source: string;
}

/** pytest or Vitest. */
export interface TestRunner {
  /** Matches the names of the files that hold tests, as opposed to their helpers and data. */
  pattern: RegExp;
  example: string;
  /**
   * The command that runs `files` and writes JUnit XML to `report`, and the files that it needs in `student/`, where
   * all of these paths begin. None of `untrusted` may change how the tests run.
   */
  plan(files: string[], report: string, untrusted: string[]): { command: string[]; config: Files };
}

export interface Language {
  /** The packages that every lab allows. */
  packages: string[];
  tests?: TestRunner;
  words(packages: string[]): LanguageTerms;
  /** Throws a `MachineError` if the machine lacks what the language needs. */
  prepare(submission: Submission, options: LanguageOptions): Promise<Program>;
  /** Describes the interpreter and its packages. The text changes whenever they do. */
  environment(options: LanguageOptions): Promise<string>;
  /** A known-good program, whose `main` function writes a file, sends a request and returns the status. */
  knownGoodProgram: InternalProgram;
  /** A program that preloads the libraries that `submission` imports, and has no other effect on the process. */
  warmUp(submission: Submission): InternalProgram;
}

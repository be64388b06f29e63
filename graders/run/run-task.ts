// What goes into a run: the task that a test case becomes, and the process that the runner prepares for it. What comes
// out is a `RawRun`.
import type { Model } from '../model/conversation.ts';
import type { Services } from '../model/services.ts';
import type { DriverProcess } from './driver-process.ts';
import type { BuiltFile, Program } from './language.ts';
import type { DriverAction, SpyTarget } from './protocol.ts';
import type { RecorderOptions, RunObserver, WholeRunOptions } from './recorder.ts';
import type { SandboxSession } from './sandbox-session.ts';
import type { Step } from './steps.ts';
import type { Launch } from './toolchain.ts';
import type { WorldFiles } from './working-copies.ts';

/** The conditions under which one of the learner's files runs. `cwd` is the program's working directory. */
export interface RunSetting {
  file: string;
  /** Makes the model for one run. */
  model?(cwd: string): Model;
  services?(cwd: string): Services;
  /** The learner's functions whose calls are recorded. */
  spies?: SpyTarget[];
  /** The files that the test case puts in the working directory. */
  world?(cwd: string): WorldFiles;
  env?(cwd: string): Record<string, string>;
  /** The time limit, if it is not the usual one. */
  seconds?: number;
  maxRequests?: number;
  wholeRun?: WholeRunOptions;
  observer?: RunObserver;
}

/** A request to read, call or run a file inside the driver's process. */
export interface RunTask extends RunSetting {
  action(cwd: string): DriverAction;
  /** More actions to perform afterwards, with no reload in between. */
  laterActions?(cwd: string): DriverAction[];
  /**
   * The user's question for the program. It is supplied on standard input, and also as a command-line argument if the
   * program does not start without one.
   */
  question: string;
  /** Pass the question as an argument even to a program that would start without one. */
  prefersArgument?: boolean;
  /** How far the program's clock is set back while the file loads. */
  clockBehindMs?: number;
  /** A shorter time limit for a script that is known to hang after its work is done. That hang is not counted. */
  shortTimeLimitSeconds?: number;
}

/** A request to run whole programs, in processes of their own. */
export interface StepsTask extends RunSetting {
  steps(cwd: string): Step[];
  /** The path of a file that a step writes for the grader. Its text becomes the value of the run's outcome. */
  report?: string;
  /** How many requests the file's top-level code sends. They are answered, but left out of the recording. */
  requestsAtLoad?: number;
}

/** A sandboxed process that is ready to run a built file in a fresh copy of the submission. */
export interface PreparedRun extends Pick<Program, 'startsIn'> {
  sandboxSession: SandboxSession;
  driver: DriverProcess;
  launch: Launch;
  builtFile: BuiltFile;
  spies: SpyTarget[];
  timeLimitSeconds: number;
  cwd: string;
  env: Record<string, string>;
  /** Answers the requests that a file's top-level code sends. */
  loadTimeModel: Model;
  recorderOptions: RecorderOptions;
}

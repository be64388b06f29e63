import type { EmbeddingRequest } from '../model/embeddings.ts';
import type { ServiceRequest } from '../model/services.ts';
import type { Conversation } from './conversations.ts';
import type { Outcome, Place } from './outcome.ts';
import type { StepResult } from './steps.ts';
import type { TestResult } from './test-results.ts';
import type { FileChange } from './working-copies.ts';

/**
 * Everything that was recorded while one of the learner's files ran. It holds every conversation that the program had
 * with the model, whereas the stored `Run` that is made from it holds only the one that its test case is about.
 */
export interface RawRun {
  file: string;
  outcome: Outcome;
  conversations: [Conversation, ...Conversation[]];
  /** What the program printed. */
  output: string;
  changed: FileChange[];
  /** The requests that were not chat requests, such as one to a wrong URL. */
  nonChatRequests: string[];
  embeddings: EmbeddingRequest[];
  /** The requests to the test case's `services`. */
  requests: ServiceRequest[];
  /** What came of each step that was reached. */
  steps: StepResult[];
  tests: TestResult[];
  /** Each text that the learner's code gave to `eval` or its kin. */
  evaluated: { text: string; where?: Place }[];
  /** Each program that it tried to start, after how many requests to the model. */
  started: { argv: string[]; isShell: boolean; after: number; where?: Place }[];
  /** One recording for each further call that the test case made. There are fewer if the process ended early. */
  later?: RawRun[];
  /** How many requests the file's top-level code sent to the model. */
  requestsAtLoad?: number;
  /** The hosts that the program tried to reach over TLS. */
  tlsHosts: string[];
  /** The test case's symbolic links that this machine could not create. */
  failedSymlinks: string[];
  /** When the run started and ended, in milliseconds since the epoch. */
  during: [number, number];
  /** Where the program first read standard input, if it did. */
  stdinRead?: { where?: Place };
  /** Where a script read the question from standard input, if it then sent the model only other questions. */
  ignoredQuestion?: Place;
  /** The working directory that the program started in. */
  cwd: string;
}

/** A run with an outcome and nothing recorded, as when the file is missing or does not build. */
export const emptyRun = (file: string, outcome: Outcome): RawRun => ({
  file,
  outcome,
  conversations: [{ exchanges: [], calls: [] }],
  output: '',
  changed: [],
  nonChatRequests: [],
  embeddings: [],
  requests: [],
  steps: [],
  tests: [],
  evaluated: [],
  started: [],
  tlsHosts: [],
  failedSymlinks: [],
  during: [0, 0],
  cwd: '',
});

export const hasSentRequest = ({ conversations }: RawRun): boolean => conversations[0].exchanges.length > 0;

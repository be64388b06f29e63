// A test case is one thing that the grader does to a submission. It refers to the learner's code by a name in the lab's
// `parts`, which each language maps to a file or an export.
import type { Json } from '../base/json.ts';
import type { ScriptedModel, ScriptedServers } from '../model/script.ts';
import type { Services } from '../model/services.ts';
import type { Conversation } from '../run/conversations.ts';
import type { LanguageTerms } from '../run/language.ts';
import type { Place } from '../run/outcome.ts';
import type { Arguments, SpyTarget } from '../run/protocol.ts';
import type { RawRun } from '../run/raw-run.ts';
import type { Step } from '../run/steps.ts';
import type { WorldFiles } from '../run/working-copies.ts';

/** The files and the clock that a program finds when it starts. Each run gets its own. */
export interface World {
  /** Files in the folder that the program starts in. Their paths and texts may hold placeholders. */
  files?: WorldFiles;
  /** The clock is this far behind while the learner's file loads, and right from then on. */
  clockBehindMs?: number;
}

/** Records each call of one of the learner's functions, or of every function in a name-to-function table. */
export interface Spy extends Pick<SpyTarget, 'append'> {
  part: string;
}

interface CommonCaseKeys {
  /** For the lab's own use when it judges. The learner's process never sees it. */
  expected?: Json;
  /** Says in a report what was tried. By default the case is described. */
  input?: string;
}

/** The keys of a case that runs the learner's code. */
export interface RunCaseKeys extends CommonCaseKeys, ScriptedServers {
  spy?: Spy[];
  world?: World;
  /** Variables that are set before anything loads. */
  env?: Record<string, string>;
  /** The case's own time limit. In a `run` case, it is that of each step. */
  seconds?: number;
  /** Scripts hosts other than the model's, over HTTP or HTTPS. */
  services?: Services;
  /** The maximum number of requests in a conversation, for a test case that needs more than the default limit. */
  mostRequests?: number;
  /** How long the program may wait after a scripted fault before its time limit starts to count again. */
  maxWaitSeconds?: number;
}

/** A test case that reads one export, all the exports of a code file, or the text of any other file. */
export interface ReadCase extends CommonCaseKeys {
  read: string;
}

export interface CallCase extends RunCaseKeys {
  /**
   * The function to call, by its name in the lab's `parts`. With `key`, it names a table of functions, and that entry
   * of the table is called.
   */
  call: string;
  key?: string;
  /** If set, `call` names a class. An instance is made from `constructorArgs`, and this method of it is called. */
  method?: string;
  constructorArgs?: Arguments;
  args: Arguments;
  /**
   * Arguments for an earlier call of the same function, with no reload in between, to reveal state that one call leaves
   * behind for the next.
   */
  earlierArgs?: Arguments;
  /** Arguments for more calls after this one, with no reload in between. `everyRun` has one run for each call. */
  laterArgs?: Arguments[];
}

/** Runs test files with pytest or Vitest. */
export interface TestFileCase extends RunCaseKeys {
  /** A name in the lab's `parts`: the code under test, or else the learner's own test file. */
  test: string;
  /** Files to put in `student/`, in place of the learner's. A language runs those that hold its tests. */
  files?: Record<string, string>;
}

/** Runs whole programs, step by step, in one folder. */
export interface RunCase extends RunCaseKeys {
  /** The program to run: a name in the lab's `parts` that stands for a whole file. */
  run: string;
  steps: Step[];
}

export const PROVIDERS = ['ollama', 'anthropic'] as const;
export type Provider = (typeof PROVIDERS)[number];

/**
 * A test case that passes a question to the learner's function, or runs their script, and supplies the model's replies.
 */
export interface ConverseCase extends RunCaseKeys {
  converse: string;
  question: string;
  /**
   * The mock model's replies, which may hold placeholders. In a live case, they are the replies that the question is
   * expected to get from the real model.
   */
  model: ScriptedModel;
  /** Whose format the conversation is in. The default is Ollama's. */
  provider?: Provider;
  /**
   * If the learner's scripts have several matching conversations with the model, the test case is run in each in turn,
   * and not only in the best match. With `together`, as many as possible get its replies in one run of the script.
   */
  inEachConversation?: boolean | 'together';
  /** Chooses one more test case from what this one showed. Its runs follow this one's in `everyRun`. */
  followUp?(seen: Seen<ConverseCase>): Case | undefined;
  /** A real model answers. */
  live?: {
    /** Set this if the real model's replies can make the program take actions. The case then runs only in a sandbox. */
    needsSandbox?: boolean;
    /** The token limit for each reply after the first, for a case that needs only those replies' input token counts. */
    laterMaxTokens?: number;
    /** Adjusts this case to what was seen in another, which is run first. */
    fittedTo?: { case: ConverseCase; fit(seen: Seen): Partial<ConverseCase> };
  };
}

export type Case = ReadCase | CallCase | ConverseCase | TestFileCase | RunCase;

/** A placeholder for a random word that is new in each case, so that a program cannot know it without reading it. */
export const planted = (name: string): string => `⟦${name}⟧`;

/** A placeholder for the absolute path of the folder that the program starts in. */
export const START_FOLDER = planted('start');

/** What happened when a case was tried once. This is what the evidence keeps. */
export interface Run
  extends Conversation,
    Omit<RawRun, 'conversations' | 'stdinRead' | 'cwd' | 'later' | 'requestsAtLoad'> {
  /** The question that a function was given. It is null for a script, which asks its own. */
  question: string | null;
  /** The value that each of the case's placeholders was replaced with. */
  planted: Record<string, string>;
  /** How many characters the grader appends to a tool's result, as set by a spy's `append`. */
  appendedLength: number;
  /** The real model and server, in a live case. */
  liveModel?: string;
}

/** A run as a check gets it: with its case, and with the names that the learner's language uses. */
export interface Seen<TestCase extends Case = Case> extends Run {
  /** The case, with each value that it left to chance with `oneOf` filled in. */
  case: TestCase;
  /** The terms that hints use in the learner's language, such as the name of its print function. */
  words: LanguageTerms;
  /** The name of the export or file under test, in the learner's language. `place` is where it is declared. */
  symbol: string;
  place: Place;
  /** All of the test case's runs, the best match first: one for each call, or for each conversation of a script. */
  everyRun: Seen<TestCase>[];
  /** Looks up a name in the lab's `parts`, and returns its name in the learner's code and where it is declared. */
  part(name: string): { symbol: string; place: Place; mayHaveAnyName?: boolean };
}

/** The learner's source. A check's judge never gets this: it is given only to the code that explains a failure. */
export interface Source {
  /** The paths of the submission's files. */
  files: string[];
  /** The text of a file, by default the one that was run. */
  source(file?: string): string;
}

export type WithSource<Subject extends Seen = Seen> = Subject & Source;

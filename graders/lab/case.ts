// A case is one thing that the grader does to a submission. It names parts of the lab, which each language binds to files.
import type { Json, JsonObject } from '../base/json.ts';
import type { ScriptedModel, ScriptedServers } from '../endpoint/script.ts';
import type { Conversation } from '../run/conversations.ts';
import type { LanguageTerms } from '../run/language.ts';
import type { Place } from '../run/outcome.ts';
import type { Arguments, SpyTarget } from '../run/protocol.ts';
import type { RawRun } from '../run/raw-run.ts';
import type { WorldFiles } from '../run/working-copies.ts';

/** The files and the clock that a program finds when it starts. Each run gets its own. */
export interface World {
  /** Files in the folder that the program starts in. Their paths and texts may hold placeholders. */
  files?: WorldFiles;
  /** The clock is this far behind while the learner's file loads, and right from then on. */
  clockBehindMs?: number;
}

/** Records each call of a part that is a function, or a table of functions. */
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
  /** The requests that a conversation may make, where the usual limit is too few. */
  mostRequests?: number;
  /** How long the program may wait after a scripted fault before its time limit starts to count again. */
  maxWaitSeconds?: number;
}

/** Reads a part: an export, all the exports of a code file, or the text of any other file. */
export interface ReadCase extends CommonCaseKeys {
  read: string;
}

export interface CallCase extends RunCaseKeys {
  /** The part to call. With `key` it is a table, and that entry of it is called. */
  call: string;
  key?: string;
  /** The part is a class. An instance is made from `constructorArgs`, and this method of it is called. */
  method?: string;
  constructorArgs?: Arguments;
  args: Arguments;
  /** It is first called with these, in the same load, to show what one call leaves behind for the next. */
  earlierArgs?: Arguments;
}

/** Runs the course's own test files beside the learner's, with pytest or Vitest. */
export interface TestFileCase extends RunCaseKeys {
  /** The part that the tests are about. */
  test: string;
  /** The text of each file, by its name. A language runs those that are written in it. */
  files: Record<string, string>;
}

export const PROVIDERS = ['ollama', 'anthropic'] as const;
export type Provider = (typeof PROVIDERS)[number];

/** Gives a function a question, or runs a script, and answers in the model's place. */
export interface ConverseCase extends RunCaseKeys {
  converse: string;
  question: string;
  /** What the model says. It may hold placeholders. In a live case, it is what the question should draw out. */
  model: ScriptedModel;
  /** Whose format the conversation is in. The default is Ollama's. */
  provider?: Provider;
  /** Where scripts hold several conversations, the case is tried on each in turn, and not only on the likeliest. */
  inEachConversation?: boolean;
  /** A real model answers. */
  live?: {
    /** The model can make the program act, so it only answers one that is in a sandbox. */
    needsSandbox?: boolean;
    /** Keeps each reply after the first this short, where only its input count is wanted. */
    laterMaxTokens?: number;
    /** Adjusts this case to what was seen in another, which is run first. */
    fittedTo?: { case: ConverseCase; fit(seen: Seen): Partial<ConverseCase> };
  };
}

export type Case = ReadCase | CallCase | ConverseCase | TestFileCase;

/** A placeholder for a random word that is new in each case, so that a program cannot know it without reading it. */
export const planted = (name: string): string => `⟦${name}⟧`;

/** A placeholder for the absolute path of the folder that the program starts in. */
export const START_FOLDER = planted('start');

export const ONE_OF_KEY = planted('one of');

/** A placeholder for one of several sets of arguments. Which one differs from one submission to the next. */
export const oneOf = (choices: JsonObject[]): JsonObject => ({ [ONE_OF_KEY]: choices });

/** What happened when a case was tried once. This is what the evidence keeps. */
export interface Run extends Conversation, Omit<RawRun, 'conversations' | 'stdinRead' | 'cwd'> {
  /** The question that a function was given. It is null for a script, which asks its own. */
  question: string | null;
  /** The value that each of the case's placeholders was replaced with. */
  planted: Record<string, string>;
  /** How many characters the spies add to a result. */
  appendedLength: number;
  /** The real model and server, in a live case. */
  liveModel?: string;
}

/** A run as a check gets it: with its case, and with the names that the learner's language uses. */
export interface Seen<TestCase extends Case = Case> extends Run {
  case: TestCase;
  words: LanguageTerms;
  /** What the learner's language calls the case's part, and where it is declared. */
  symbol: string;
  place: Place;
  /** This run, and then the case's runs on the other conversations that scripts hold. */
  everyRun: Seen<TestCase>[];
  /** What another part is called, and where it is declared. */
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

// The types of a lab, which is an assignment: its checks, and for each language its files, starter code and handout.
import type { Json, JsonObject } from '../base/json.ts';
import type { Files } from '../base/write.ts';
import type { ChatRequest, Message, Reply } from '../model/conversation.ts';
import type { DefaultToolCallPlanner, PlannedCall } from '../model/script.ts';
import type { LanguageName } from '../run/language.ts';
import { LANGUAGES } from '../run/languages.ts';
import type { Place } from '../run/outcome.ts';
import type { CallCase, Case, ConverseCase, Provider, Seen } from './case.ts';
import type { Check, Finding } from './check.ts';
import { casesOf } from './check.ts';
import type { Block, Section } from './section.ts';

/** The file, and optionally the export, that holds one piece of the learner's work in a given language. */
export interface Part {
  /** Relative to `student/`. */
  file: string;
  /** The name of an export of `file`. If unset, the whole file is tested, and a `converse` case runs it as a script. */
  symbol?: string;
  /** The export may have another name than `symbol`, so a check looks for it among all of the file's exports. */
  mayHaveAnyName?: boolean;
  /** A file name. Any other script that imports the named file may hold the learner's work, so it is tried too. */
  orAnyScriptUsing?: string;
}

/** The course's choices, which its handout and its starter are made from. */
export interface Rubric {
  title: string;
  /** The checks that the course grades, with its points and tiers. */
  checks: Check[];
  /** The packages that the course allows. */
  packages: string[];
  /** The model that the course's learners run. */
  model: string;
}

/** A lab's files, starter and handout in one language. */
export interface Binding {
  /** Test cases refer to the learner's code by these keys, which are the same in every language. */
  parts: Record<string, Part>;
  /** The packages that learners install. A submission may import these, and the language's usual ones. */
  packages?: string[];
  /** The programs that a submission may run, such as `go`. On a machine that lacks one, nothing is scored. */
  programs?: string[];
  /** The files of `student/` that a learner begins with. */
  starter(rubric: Rubric): Files;
  /** The learner's instructions, as Markdown. */
  handout(rubric: Rubric): string;
}

/** What a section of the report is made from. */
export interface SectionInput {
  /** Undefined if the case was not run. */
  seenIn<TestCase extends Case>(testCase: TestCase): Seen<TestCase> | undefined;
  /** The findings of the checks that failed, in the lab's order. */
  failures: (Finding & { check: string })[];
}

/** What an experiment can use. */
export interface ExperimentContext {
  /** The real model and its server, if there is one. */
  liveModel?: string;
  run<TestCase extends Case>(testCase: TestCase): Promise<Seen<TestCase>>;
  passes(checkId: string): Promise<boolean>;
  /**
   * Sends one request to the real model. If there is no real model, the reply is empty and its input token count is an
   * estimate.
   */
  send(messages: Message[], tools: Json[], maxTokens: number): Promise<Reply>;
  showProgress(waitingFor: string): void;
}

/**
 * A measurement that a learner can run, for no points. It returns the blocks to display, or the id of a check that must
 * pass first.
 */
export type Experiment = (bench: ExperimentContext) => Promise<Block[] | { needs: string }>;

/** How `ask` runs the learner's work on a question of their own. */
export interface AskOptions {
  /** A case for each provider, whose question and model are replaced. */
  cases: Partial<Record<Provider, ConverseCase>>;
  /** Chooses the mock model's tool calls when there is no real model. `guess` says what was guessed, if anything. */
  improvise(opening: ChatRequest): { calls: PlannedCall[]; guess?: string };
}

export interface Lab {
  id: string;
  /** Such as "Tool-use lab". */
  title: string;
  /** The lab's files, starter and handout in each language. The first language is the default. */
  languages: Partial<Record<LanguageName, Binding>>;
  /** The lab's checks, in the order in which they are run and shown. */
  checks: Check[];
  /** The system commands that test cases make a submission run. On a machine that lacks one, nothing is scored. */
  programs?: string[];
  /**
   * For each handout step, a pattern that matches that step's code. A file that fails to load is labelled with the step
   * of the line that broke it.
   */
  stepPatterns?: Record<string, RegExp>;
  /** Chooses the mock model's tool calls in conversations that no test case scripts. By default it makes none. */
  defaultCalls?: DefaultToolCallPlanner;
  sections?: ((graded: SectionInput) => Section | undefined)[];
  /** Remarks on the work that cost no points. */
  notes?(graded: SectionInput): { code: string; message: string; where?: Place }[];
  experiments?: Record<string, Experiment>;
  ask?: AskOptions;
  /** The case that runs one tool alone, for the `call` command. */
  toolCall?(name: string, args: JsonObject): CallCase;
}

export const languageBindingsOf = ({ languages }: Lab): [LanguageName, Binding][] =>
  Object.entries(languages) as [LanguageName, Binding][];

export const requiredFilesOf = ({ parts }: Binding): string[] => [
  ...new Set(Object.values(parts).map(({ file }) => file)),
];

export const fileNamesOf = (lab: Lab): string[] => [
  ...new Set(languageBindingsOf(lab).flatMap(([, binding]) => requiredFilesOf(binding))),
];

export function partNameOfCase(testCase: Case): string {
  if ('read' in testCase) return testCase.read;
  if ('call' in testCase) return testCase.call;
  if ('run' in testCase) return testCase.run;
  return 'test' in testCase ? testCase.test : testCase.converse;
}

export const hasTestFiles = ({ checks }: Pick<Lab, 'checks'>): boolean =>
  checks.flatMap(casesOf).some((testCase) => 'test' in testCase);

/** The packages that a lab names, without those that every lab allows. */
export const extraPackagesOf = (binding: Binding | undefined, language: LanguageName): string[] =>
  (binding?.packages ?? []).filter((name) => !LANGUAGES[language].packages.includes(name));

/** The programs that any of the lab's languages lists. */
export const programsOfLanguages = (lab: Lab): string[] => [
  ...new Set(languageBindingsOf(lab).flatMap(([, { programs = [] }]) => programs)),
];

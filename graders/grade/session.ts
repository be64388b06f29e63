// Prepares a submission to run in one language, for grading or for commands such as `ask` and `call`.

import { setImmediate } from 'node:timers/promises';
import { MachineError } from '../base/errors.ts';
import { packagePath } from '../base/package.ts';
import { listInWords } from '../base/show.ts';
import { casesOf } from '../lab/check.ts';
import type { Course } from '../lab/course/course.ts';
import { type Binding, extraPackagesOf, type Lab, languageBindingsOf, requiredFilesOf } from '../lab/lab.ts';
import { loadTokenizer } from '../model/tokens.ts';
import type { LanguageName, LanguageOptions, Program } from '../run/language.ts';
import { LANGUAGES } from '../run/languages.ts';
import { assertMachineCanRunCode } from '../run/machine-check.ts';
import { findProgram, missingPrograms } from '../run/programs.ts';
import { Runner } from '../run/runner.ts';
import type { Isolation } from '../run/sandbox/sandbox.ts';
import { findSandbox } from '../run/sandbox/select.ts';
import type { StandbyRunnerPool } from '../run/standby.ts';
import { decodeUtf8, isCode, isRunnable, type Submission } from '../submission/submission.ts';
import { CaseRunner } from './evidence/case-runner.ts';

export interface SessionOptions {
  course: Course;
  /** Defaults to the strongest sandbox that can run the submission's language here, or to none if there is none. */
  isolation?: Isolation;
  /** The paths that hold grades or other learners' work, besides those that the settings name. */
  privatePaths?: string[];
  /** In watch mode, supplies a process that was started ahead of time. */
  standby?: StandbyRunnerPool;
}

export interface GradingSession {
  caseRunner: CaseRunner;
  language: LanguageName;
  /** The lab's files, starter and handout in this language. */
  binding: Binding;
  isolation: Isolation;
  submission: Submission;
  program: Program;
  /** Runs a known-good program, and throws a `MachineError` if that fails. */
  confirmMachine(): Promise<void>;
  /** Ends the learner's processes, and removes their files. */
  close(): Promise<void>;
}

/** Matches a quoted model name: one with a tag, such as `qwen3:8b`, or a well-known family without a tag. */
const MODEL_NAME_PATTERN =
  /(?<=["'`=])(?:[a-z][\w./-]{1,60}:[\w.-]{1,40}|(?:llama|qwen|mistral|gemma|phi|granite|smollm|deepseek)[\w.-]{0,40})(?=["'`\n])/g;
/** Matches any quoted name that is given to a variable, key or option with `model` or `llm` in its own name. */
const ASSIGNED_MODEL_NAME =
  /(?:model|llm)\w{0,30}["']?(?:: str(?:ing)?)? ?(?:[:=,]|\?\?|\|\|) ?["'`]([a-z][\w./-]{1,60})["'`]/gi;
const MAX_MODELS = 20;

/**
 * The languages in which the submission has a code file that the lab asks for. Defaults to the lab's first language.
 */
export function languagesIn({ files }: Submission, { lab, files: labFiles }: Course): LanguageName[] {
  const present = new Set([...files.keys()].map(labFiles.expectedName));
  const bindings = languageBindingsOf(lab);
  const found = bindings.filter(([, binding]) =>
    requiredFilesOf(binding).some((file) => isRunnable(file) && present.has(file)),
  );
  return (found.length > 0 ? found : bindings.slice(0, 1)).map(([name]) => name);
}

/**
 * The models that the mock server lists as installed. They include every model that the submission names, so that a
 * program which checks for its model finds it.
 */
function modelNamesInSubmission({ files, dotenv }: Submission, labModel: string): string[] {
  const texts = [
    dotenv,
    ...[...files].filter(([path]) => isCode(path) || path.endsWith('.json')).map(([, bytes]) => decodeUtf8(bytes)),
  ];
  const named = texts
    .flatMap((text) => [
      ...(text.match(MODEL_NAME_PATTERN) ?? []),
      ...[...text.matchAll(ASSIGNED_MODEL_NAME)].map(([, name = '']) => name),
    ])
    .filter((name) => !/^(node|localhost):/.test(name));
  return [...new Set([labModel, ...named.map((name) => (name.includes(':') ? name : `${name}:latest`))])].slice(
    0,
    MAX_MODELS,
  );
}

/** Prepares a submission to run in `language`. The caller must close the session that this returns. */
export async function openSession(
  submission: Submission,
  language: LanguageName,
  { course, isolation: wanted, standby, privatePaths }: SessionOptions,
): Promise<GradingSession> {
  const { lab, settings } = course;
  const missing = programsMissingFor(lab, language);
  if (missing.length > 0) {
    const advice = 'Nothing was scored. On Windows, Git for Windows brings the usual Unix programs.';
    throw new MachineError(
      `The lab ${lab.id} runs ${listInWords(missing)}, which this machine does not have. ${advice}`,
    );
  }
  const binding = lab.languages[language] as Binding;
  const languageOptions = languageOptionsOf(course, language, privatePaths);
  const program = await LANGUAGES[language].prepare(submission, languageOptions);
  const isolation = wanted ?? (await findSandbox(program.emptyProgram)).isolation;
  // The tokenizer loads while the learner's process starts on another core. If loading fails, the first request tries
  // again and reports the error.
  setImmediate()
    .then(loadTokenizer)
    .catch(() => {});

  const { defaultCalls = () => [] } = lab;
  const config = {
    ...languageOptions,
    isolation,
    seconds: settings.timeLimitSeconds,
    models: modelNamesInSubmission(submission, settings.model),
    defaultCalls,
  };
  const confirm = (): Promise<void> => assertMachineCanRunCode(LANGUAGES[language], config);
  const sandboxSession = await standby?.take(LANGUAGES[language], submission, config);
  const runner = new Runner(submission, program, { ...config, confirmMachine: confirm, sandboxSession });
  // In a case that has no question, a program that reads standard input gets the lab's first one.
  const usualQuestion = lab.checks.flatMap(casesOf).find((testCase) => 'converse' in testCase)?.question ?? '';
  const caseRunner = new CaseRunner(runner, binding, defaultCalls, usualQuestion);
  const close = (): Promise<void> => runner.close();
  return { caseRunner, language, binding, isolation, submission, program, confirmMachine: confirm, close };
}

/**
 * The programs that a lab needs in a language, and that this machine lacks. The lab's own must be in the system's
 * folders, whereas a language's may also be anywhere on the grader's `PATH`.
 */
export const programsMissingFor = (lab: Lab, language: LanguageName): string[] => [
  ...missingPrograms(lab.programs ?? []),
  ...missingPrograms(lab.languages[language]?.programs ?? []).filter((name) => !findProgram(name)),
];

export const languageOptionsOf = (
  { lab, settings, module }: Course,
  language: LanguageName,
  privatePaths: string[] = [],
): LanguageOptions => ({
  python: settings.python === undefined ? undefined : [settings.python].flat(),
  packages: extraPackagesOf(lab.languages[language], language),
  programs: lab.languages[language]?.programs,
  packageFolder: module?.folder,
  privatePaths: [
    privatePaths,
    settings.roster,
    settings.overrides,
    settings.gradebook,
    settings.fixes,
    module?.path,
    packagePath('fixtures'),
  ].flatMap((paths) => paths ?? []),
});

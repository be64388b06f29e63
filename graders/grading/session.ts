// Sets a submission up to run in one language, for a grading or for a command that only explores.
import { MachineError } from '../base/errors.ts';
import { inWords } from '../base/show.ts';
import type { Course } from '../course/course.ts';
import { CaseRunner } from '../evidence/case-runner.ts';
import { casesOf } from '../lab/check.ts';
import { type Binding, bindingsOf, filesOf } from '../lab/lab.ts';
import type { LanguageName, LanguageOptions, Program } from '../run/language.ts';
import { LANGUAGES } from '../run/languages.ts';
import { confirmMachine } from '../run/machine-check.ts';
import { missingPrograms } from '../run/programs.ts';
import { Runner } from '../run/runner.ts';
import type { Isolation } from '../run/sandbox/sandbox.ts';
import { findSandbox } from '../run/sandbox/select.ts';
import type { Standby } from '../run/standby.ts';
import { isCode, type Submission, textOf } from '../submission/submission.ts';

export interface SessionOptions {
  course: Course;
  /** By default the best in which the submission's language runs on this machine, which may be no sandbox. */
  isolation?: Isolation;
  /** Where a process may be waiting already. */
  standby?: Standby;
}

export interface GradingSession {
  caseRunner: CaseRunner;
  language: LanguageName;
  binding: Binding;
  isolation: Isolation;
  submission: Submission;
  program: Program;
  /** Runs a known-good program, and throws a `MachineError` if that fails. */
  confirmMachine(): Promise<void>;
  /** Ends the learner's processes, and removes their files. */
  close(): Promise<void>;
}

/** A name with a tag, such as `qwen3:8b`, or one of the families that people name without a tag. */
const MODEL_NAME =
  /(?<=["'`=])(?:[a-z][\w./-]{1,60}:[\w.-]{1,40}|(?:llama|qwen|mistral|gemma|phi|granite|smollm|deepseek)[\w.-]{0,40})(?=["'`\n])/g;
const MAX_MODELS = 20;

/** The languages that a submission has a file of the lab's in, or else the lab's first. */
export function languagesIn({ files }: Submission, { lab, files: labFiles }: Course): LanguageName[] {
  const present = new Set([...files.keys()].map(labFiles.properName));
  const bindings = bindingsOf(lab);
  const found = bindings.filter(([, binding]) => filesOf(binding).some((file) => isCode(file) && present.has(file)));
  return (found.length > 0 ? found : bindings.slice(0, 1)).map(([name]) => name);
}

/** A program that looks for its model in the server's list finds it there, as it does on its author's machine. */
function modelsFor({ files, dotenv }: Submission, labModel: string): string[] {
  const texts = [
    dotenv,
    ...[...files].filter(([path]) => isCode(path) || path.endsWith('.json')).map(([, bytes]) => textOf(bytes)),
  ];
  const named = texts
    .flatMap((text) => text.match(MODEL_NAME) ?? [])
    .filter((name) => !/^(node|localhost):/.test(name));
  return [...new Set([labModel, ...named.map((name) => (name.includes(':') ? name : `${name}:latest`))])].slice(
    0,
    MAX_MODELS,
  );
}

/** Starts a submission, lets `use` run it, and leaves no process or file behind. */
export async function openSession(
  submission: Submission,
  language: LanguageName,
  { course, isolation: wanted, standby }: SessionOptions,
): Promise<GradingSession> {
  const { lab, settings } = course;
  const missing = missingPrograms(lab.programs ?? []);
  if (missing.length > 0) {
    const advice = 'Nothing was scored. On Windows, Git for Windows brings the usual Unix programs.';
    throw new MachineError(`The lab ${lab.id} runs ${inWords(missing)}, which this machine does not have. ${advice}`);
  }
  const binding = lab.languages[language] as Binding;
  const languageOptions = languageOptionsOf(course, language);
  const program = await LANGUAGES[language].prepare(submission, languageOptions);
  const isolation = wanted ?? (await findSandbox(program.emptyProgram)).isolation;

  const { usualCalls = () => [] } = lab;
  const setting = {
    ...languageOptions,
    isolation,
    seconds: settings.timeLimitSeconds,
    models: modelsFor(submission, settings.model),
    usualCalls,
  };
  const confirm = (): Promise<void> => confirmMachine(LANGUAGES[language], setting);
  const sandboxSession = await standby?.take(LANGUAGES[language], submission, setting);
  const runner = new Runner(submission, program, { ...setting, confirmMachine: confirm, sandboxSession });
  const usualQuestion = lab.checks.flatMap(casesOf).find((testCase) => 'converse' in testCase)?.question ?? '';
  const caseRunner = new CaseRunner(runner, binding, usualCalls, usualQuestion);
  const close = (): Promise<void> => runner.close();
  return { caseRunner, language, binding, isolation, submission, program, confirmMachine: confirm, close };
}

export const languageOptionsOf = ({ lab, settings, module }: Course, language: LanguageName): LanguageOptions => ({
  python: settings.python === undefined ? undefined : [settings.python].flat(),
  packages: lab.languages[language]?.packages ?? [],
  packageFolder: module?.folder,
});

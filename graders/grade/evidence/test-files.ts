// Runs test files in real pytest or Vitest: the course's on the learner's code, or the learner's on the course's.
import { posix } from 'node:path';
import { MachineError } from '../../base/errors.ts';
import { asText } from '../../base/json.ts';
import { listInWords } from '../../base/show.ts';
import type { Files } from '../../base/write.ts';
import { returnedValue, stoppedOutcome } from '../../run/outcome.ts';
import type { RawRun } from '../../run/raw-run.ts';
import type { RunSetting } from '../../run/run-task.ts';
import type { Runner } from '../../run/runner.ts';
import { placeInTrace } from '../../run/steps.ts';
import { readTestResults } from '../../run/test-results.ts';

const REPORT = 'toolgrade-junit.xml';
const TEST_FILE_LOAD_ERROR =
  /^(Syntax|Indentation|ModuleNotFound)Error|is not defined|Transform failed|Cannot find (package|module)/;

/** `files` go into `student/`. If none of them holds tests, the tests are the learner's, in the file of `setting`. */
export async function runTestFiles(
  runner: Runner,
  setting: RunSetting & { question: string },
  files: Files,
): Promise<RawRun> {
  const { submission, program } = runner;
  const { tests } = program;
  const { file, question } = setting;
  const courseTestFiles = Object.keys(files).filter((name) => tests.pattern.test(name));
  const areCourseTests = courseTestFiles.length > 0;
  // The learner's file is first loaded alone, since the grader explains a failure to load better than a test runner.
  const loaded = areCourseTests ? await runner.run({ ...setting, action: () => ({ op: 'read' }) }) : undefined;
  if (loaded?.outcome.kind === 'stopped') return loaded;

  const untrustedFiles = areCourseTests ? [...submission.files.keys()] : [];
  const { command, config } = tests.plan(areCourseTests ? courseTestFiles : [file], REPORT, untrustedFiles);
  const fromStartFolder = (name: string): string => posix.relative(`/${program.startsIn}`, `/student/${name}`);
  const added = Object.entries({ ...config, ...files }).map(([name, text]) => [fromStartFolder(name), text]);
  const run = await runner.runSteps({
    ...setting,
    world: (cwd) => ({ ...setting.world?.(cwd), ...Object.fromEntries(added) }),
    steps: () => [{ command, stdin: `${question}\n` }],
    report: fromStartFolder(REPORT),
    requestsAtLoad: loaded?.requestsAtLoad,
  });
  // The test command is the grader's, so it is left out, as are programs that no line of the learner's started.
  const withoutSteps = { ...run, steps: [], started: run.started.filter(({ where }) => where) };
  if (run.outcome.kind === 'stopped') return withoutSteps;
  const isLearnerFile = (path: string): boolean => submission.files.has(path) && !(path in files);
  const xml = asText(returnedValue(run.outcome));
  if (!xml) {
    if (/Cannot find module .*vitest\.mjs/.test(run.output))
      throw new MachineError("The lab's tests need Vitest, which is not installed. Run: npm install vitest");
    if (run.output.includes('while loading conftest') && !placeInTrace(run.output, isLearnerFile))
      throw new Error(`the course's conftest.py does not load: ${run.output.slice(-300)}`);
    return { ...withoutSteps, outcome: stoppedOutcome('process-exit', 'the process ended before its tests did') };
  }

  // pytest names the line that skipped a test. Vitest names none, and only a test file can skip there.
  const maySkip = (text: string): boolean =>
    !areCourseTests || !text.trim() || Object.keys(files).some((name) => text.includes(name));
  const results = readTestResults(xml, isLearnerFile, maySkip);
  if (areCourseTests) assertCourseTestsRan(results, courseTestFiles, [...submission.files.keys(), file]);
  return { ...withoutSteps, outcome: { kind: 'returned', bytes: 0 }, tests: results };
}

/**
 * A test file that does not load is the learner's mistake only if their code raised the error, or lacks something that
 * the file imports.
 */
function assertCourseTestsRan(results: RawRun['tests'], testFiles: string[], learnerFiles: string[]): void {
  const moduleOf = (path: string): string => path.replace(/\.\w+$/, '').replaceAll('/', '.');
  const namesLearnerFile = (message: string): boolean =>
    learnerFiles.some((path) => message.includes(`'${moduleOf(path)}'`));
  for (const path of testFiles) {
    const broken = results.find(({ name, status }) => status === 'failed' && [path, moduleOf(path)].includes(name));
    if (broken && !broken.where && TEST_FILE_LOAD_ERROR.test(broken.message) && !namesLearnerFile(broken.message))
      throw new Error(`the course's ${path} does not load: ${broken.message}`);
  }
  if (results.every(({ status, message }) => status === 'skipped' || message.includes('No test suite found')))
    throw new Error(`no test ran in ${listInWords(testFiles)}`);
}

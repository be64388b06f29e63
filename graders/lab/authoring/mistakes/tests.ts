// Turns the results of pytest or Vitest tests into a check's verdict.
import type { Seen, TestFileCase } from '../../case.ts';
import type { Check } from '../../check.ts';
import { check } from '../../declare.ts';
import { anyOf, type Diagnosis, mistake } from '../mistake.ts';
import { stoppedIn } from './stops.ts';

const failingTest = mistake({
  code: 'test-failed',
  detect({ tests }) {
    const failed = tests.filter(({ status }) => status === 'failed');
    const [first] = failed;
    return (
      first && {
        message:
          tests.length > 1
            ? `${failed.length} of ${tests.length} tests did not pass. The first is ${first.name}.`
            : `${first.name} did not pass.`,
        expected: `${first.name} passes`,
        seen: first.message,
        where: first.where,
      }
    );
  },
  hint: "The test's name says what it tries, and its message says what happened instead. Try that case yourself.",
});

/** Only the learner's own tests can meet this. If none of a course's tests runs, that is an error. */
const noTests = mistake({
  code: 'no-tests',
  detect: ({ tests, file }) =>
    tests.every(({ status }) => status === 'skipped') && {
      message: `No test in ${file} ran.`,
      expected: 'at least one test',
      seen: 'none',
    },
  hint: 'pytest runs the functions whose names begin with test_, and Vitest runs those that are given to test().',
});

const allPass = mistake({
  code: 'bug-not-caught',
  detect: ({ tests }) =>
    !tests.some(({ status }) => status === 'failed') && {
      message: 'Your tests all pass on a version of the code that has a bug.',
      expected: 'a test that fails',
      seen: `${tests.length} tests, and none failed`,
    },
  hint: "The check's title says what the bug is. Add a test whose result that bug would change.",
});

/** Finds a run that stopped, or else the first test that failed. */
export const testFailed: Diagnosis = anyOf((run: Seen) => stoppedIn(run, 'every test passes'), failingTest, noTests);

/** For the learner's own tests, run on code with a bug. Check that they pass on correct code first, with `testFailed`. */
export const bugNotCaught: Diagnosis = anyOf((run: Seen) => stoppedIn(run, 'a test fails'), noTests, allPass);

/** The share of a run's tests that passed, from 0 to 1. Those that the course skips are not counted. */
export function shareOfTestsPassed({ tests }: Seen): number {
  const counted = tests.filter(({ status }) => status !== 'skipped');
  return counted.filter(({ status }) => status === 'passed').length / Math.max(1, counted.length);
}

/** Gives " adds two " for `Adds_two`. The outer spaces make `includes` match whole words only. */
const wordsOf = (name: string): string =>
  ` ${name
    .toLowerCase()
    .match(/[\p{L}\d]+/gu)
    ?.join(' ')} `;

/** A check of the tests in `suite` whose names hold the words of `name`, in whichever language. */
export const checkOfTest = (
  suite: TestFileCase,
  name: string,
  declaration: Pick<Check, 'step' | 'points'> & Partial<Pick<Check, 'id' | 'title' | 'tier' | 'needs'>>,
): Check =>
  check({
    id: wordsOf(name).trim().replaceAll(' ', '-'),
    title: name,
    ...declaration,
    cases: { suite },
    judge({ suite: run }) {
      const tests = run.tests.filter((test) => wordsOf(test.name).includes(wordsOf(name)));
      if (tests.some(({ status }) => status !== 'skipped')) return testFailed({ ...run, tests });
      // If a test file does not load, its one result has the file's name.
      const failure = run.tests.some(({ status }) => status === 'passed') ? undefined : testFailed(run);
      if (!failure) throw new Error(`no test whose name holds "${name}" ran`);
      return failure;
    },
  });

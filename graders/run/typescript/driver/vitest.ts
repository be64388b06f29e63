// What a course's test file gets when it imports `vitest`. Vitest's own command needs Vite, worker processes and the
// packages on disk, none of which the sandbox has. So its runner, assertions and spies are used here as libraries.
import {
  ASYMMETRIC_MATCHERS_OBJECT,
  chai,
  customMatchers,
  GLOBAL_EXPECT,
  JestAsymmetricMatchers,
  JestChaiExpect,
  JestExtend,
} from '@vitest/expect';
import { type RunMode, startTests, type Task, type TaskState, type VitestRunnerConfig } from '@vitest/runner';
import { clearAllMocks, fn, isMockFunction, resetAllMocks, restoreAllMocks, spyOn } from '@vitest/spy';
import type { DriverEvent, TestStatus } from '../../protocol.ts';

export { afterAll, afterEach, beforeAll, beforeEach, describe, it, onTestFinished, suite, test } from '@vitest/runner';

for (const plugin of [JestExtend, JestChaiExpect, JestAsymmetricMatchers]) chai.use(plugin);
export const { expect, assert } = chai;
Object.assign(expect, Reflect.get(globalThis, ASYMMETRIC_MATCHERS_OBJECT));
Reflect.set(globalThis, GLOBAL_EXPECT, expect);
const addMatchers = Reflect.get(expect, 'extend');
addMatchers(expect, customMatchers);
Reflect.set(expect, 'extend', (matchers: unknown) => addMatchers(expect, matchers));

export const vi = { fn, spyOn, isMockFunction, clearAllMocks, resetAllMocks, restoreAllMocks };

/** A test has no time-out of its own by default, because the run's time limit is fair to a busy machine. */
const CONFIG: VitestRunnerConfig = {
  root: '',
  setupFiles: [],
  name: undefined,
  passWithNoTests: true,
  testNamePattern: undefined,
  allowOnly: false,
  sequence: { seed: 0, hooks: 'stack', setupFiles: 'list' },
  chaiConfig: undefined,
  maxConcurrency: 5,
  testTimeout: 0,
  hookTimeout: 0,
  retry: 0,
  includeTaskLocation: false,
  tags: [],
  tagsFilter: undefined,
  strictTags: false,
};

const STATUSES: Partial<Record<TaskState | RunMode, TestStatus>> = {
  pass: 'passed',
  fail: 'failed',
  skip: 'skipped',
  todo: 'skipped',
};

/**
 * True if a suite or file that contains the test has failed. Vitest then marks the test as skipped, although the course
 * did not skip it.
 */
function hasFailedSuite({ suite, file }: Task): boolean {
  return suite ? Boolean(suite.result?.errors?.length) || hasFailedSuite(suite) : Boolean(file.result?.errors?.length);
}

/** `files` maps the name of each test file to a function that loads it. */
export async function runTestFiles(
  files: Record<string, () => Promise<unknown>>,
  emit: (event: DriverEvent) => void,
): Promise<void> {
  /** A suite is reported only if it failed by itself, as when its file does not load or its `beforeAll` throws. */
  function report(task: Task): void {
    const [error] = task.result?.errors ?? [];
    if (task.type === 'test' || error) {
      const reported = STATUSES[task.result?.state ?? task.mode] ?? 'not-run';
      const status = reported === 'skipped' && hasFailedSuite(task) ? 'not-run' : reported;
      const name = task.fullTestName || task.name;
      emit({ event: 'test', id: task.id, name, status, message: error?.message ?? '', stack: error?.stack ?? '' });
    }
    if (task.type === 'suite') task.tasks.forEach(report);
  }
  const ended = await startTests(Object.keys(files), {
    config: CONFIG,
    importFile: (name) => files[name]?.(),
    onCollected: (collected) => collected.forEach(report),
    onAfterRunTask: report,
  });
  ended.forEach(report);
}

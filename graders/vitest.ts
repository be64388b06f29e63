// The grader as a Vitest suite, so that an editor's test panel shows the checks.
import { beforeAll, describe, test } from 'vitest';
import { gradeSubmission } from './grade/grade.ts';
import type { CheckResult } from './grade/result/result.ts';
import { type CourseChoice, findSettingsFile, loadCourse } from './lab/course/load.ts';
import { BUILT_INS } from './labs.ts';
import { checkDetail } from './report/terminal.ts';
import { readFolder } from './submission/folder.ts';

/** Declares one test for each check that has points. A blocked check is skipped, and so is an unfinished bonus. */
export function testLab(folder = '.', choice: CourseChoice = {}): void {
  const course = loadCourse(BUILT_INS, choice, findSettingsFile(choice));
  let results: CheckResult[] = [];
  // The grader has time limits of its own, so this hook has none.
  beforeAll(async () => {
    results = (await gradeSubmission(await readFolder(folder, course.files), { course })).result.checks;
  }, 0);

  describe.for(['required', 'bonus'])('%s', (tier) => {
    const checks = course.checks.filter((check) => check.tier === tier);
    if (checks.length === 0) test.skip('no checks');
    for (const { id, title } of checks) {
      test(`${id}: ${title}`, ({ skip }) => {
        const result = results.find((check) => check.id === id);
        if (result?.status === 'passed') return;
        if (result?.status === 'skipped' || result?.status === 'blocked') skip(result.message);
        if (result?.status === 'failed' && tier === 'bonus') skip(`Optional, and not done yet. ${result.hint}`);
        // The stack trace is cleared, because it would point into the grader. The message has the learner's own line.
        throw Object.assign(new Error(result ? checkDetail(result).join('\n') : 'Not graded.'), { stack: '' });
      });
    }
  });
}

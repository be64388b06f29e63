import { Ajv } from 'ajv';
import { expect } from 'vitest';
import { folderOfSample, submissionOf } from '../../fixtures/samples.ts';
import { packagePath } from '../../graders/base/package.ts';
import { courseWith } from '../../graders/course/load.ts';
import { DEFAULT_SETTINGS } from '../../graders/course/settings.ts';
import { gradeSubmission } from '../../graders/grading/grade.ts';
import { BUILT_INS } from '../../graders/labs.ts';
import { sampleTest } from '../../graders/prove/prove.ts';
import { renderReport } from '../../graders/render/report.ts';
import { readJson } from './cli.ts';

const isResult = new Ajv({ strict: false }).compile(readJson(packagePath('result.schema.json')));

export const courseOf = (settings = {}) => courseWith(BUILT_INS, { ...DEFAULT_SETTINGS, ...settings });

/** Grades files in this process. Besides `isolation`, the options are settings. */
export const gradeFiles = async (files, { isolation, ...settings } = {}) =>
  gradeSubmission(await submissionOf(files), { course: courseOf(settings), isolation });

export const checksOf = ({ result }) => Object.fromEntries(result.checks.map((check) => [check.id, check]));

/** Grades a sample, and holds it to what is pinned for it, the result's schema, and a report that names each mistake. */
export async function expectPinnedVerdict(name, { isolation, ...settings } = {}) {
  const { grading, problems } = await sampleTest(folderOfSample(name)).run({ course: courseOf(settings), isolation });
  const { result } = grading;
  expect(problems).toEqual([]);
  expect(isResult(JSON.parse(JSON.stringify(result))) || isResult.errors).toBe(true);
  const report = renderReport(result);
  for (const { mistake } of result.checks) if (mistake) expect(report).toContain(`\`${mistake}\``);
  return grading;
}

import { Ajv } from 'ajv';
import { expect } from 'vitest';
import { sampleFiles, sampleNamed, submissionOf } from '../../fixtures/samples.ts';
import { packagePath } from '../../graders/base/package.ts';
import { DEFAULT_SETTINGS } from '../../graders/course/settings.ts';
import { gradeSubmission } from '../../graders/grading/grade.ts';
import { renderReport } from '../../graders/render/report.ts';
import { readJson, verdictOf } from './cli.ts';

const isResult = new Ajv({ strict: false }).compile(readJson(packagePath('result.schema.json')));

export const gradeFiles = async (files, options) => gradeSubmission(await submissionOf(files), options);

/** Grades a sample, and holds it to its pinned verdict, the result's schema, and a report that names each mistake. */
export async function expectPinnedVerdict(name, options = {}) {
  const sample = sampleNamed(name);
  // A busy machine must not turn a sample that does not hang into one that does.
  const settings = { ...DEFAULT_SETTINGS, timeLimitSeconds: sample.seconds ?? 30 };
  const grading = await gradeFiles(sampleFiles(name), { settings, ...options });
  expect(verdictOf(grading.result)).toEqual({ failed: {}, ...sample.expect });
  expect(isResult(JSON.parse(JSON.stringify(grading.result))) || isResult.errors).toBe(true);
  const report = renderReport(grading);
  for (const mistake of Object.values(sample.expect.failed ?? {})) expect(report).toContain(`\`${mistake}\``);
  return grading;
}

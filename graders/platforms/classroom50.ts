import { jsonFile } from '../base/write.ts';
import { renderReport } from '../render/report.ts';
import { requiredChecks } from '../result/result.ts';
import type { Platform } from './platform.ts';

const VARIABLES = {
  classroom: 'CLASSROOM',
  assignment: 'ASSIGNMENT',
  assignment_type: 'ASSIGNMENT_TYPE',
  owner: 'OWNER',
  submission: 'SUBMISSION_TAG',
  commit: 'COMMIT_URL',
  release: 'RELEASE_URL',
  review: 'REVIEW_URL',
};

/** Classroom 50's result and feedback, in the current folder. */
export const classroom50: Platform = (result, { env, preface }) => {
  const { score, maxScore } = result;
  const summary = {
    schema: 'classroom50/result/v1',
    ...Object.fromEntries(Object.entries(VARIABLES).map(([key, name]) => [key, env[name] ?? ''])),
    datetime: new Date().toISOString().replace(/\.\d+Z$/, 'Z'),
    score,
    'max-score': maxScore,
    tests: requiredChecks(result).map(({ id, status, points, maxPoints }) => ({
      'test-name': id,
      passed: status === 'passed',
      score: points,
      'max-score': maxPoints,
    })),
  };
  // With no score, a result that the learner committed must not stand in for one.
  return {
    files: {
      'release-body.md': renderReport(result, preface),
      'result.json': score === null ? null : jsonFile(summary),
    },
  };
};

// Tests a lab: its starters must score 0, its solutions full marks, and each sample what its `sample.yaml` expects.
import { relative, resolve } from 'node:path';
import { type Course, rubricOf } from '../../lab/course/course.ts';
import { languageBindingsOf } from '../../lab/lab.ts';
import { decodeUtf8 } from '../../submission/submission.ts';
import { type Grading, gradeSubmission } from '../grade.ts';
import type { Result } from '../result/result.ts';
import type { SessionOptions } from '../session.ts';
import { baseSampleFolder, filesOfSample, readSample, type Sample, samplesUnder, submissionOf } from './samples.ts';

/** One test of `toolgrade prove`. It grades a submission, and lists how the verdict differs from the expected one. */
export interface SampleTest {
  name: string;
  run(options: SessionOptions): Promise<{ grading: Grading; problems: string[] }>;
}

/** This limit is generous, so that a sample does not time out only because the machine is busy. */
const DEFAULT_TIME_LIMIT_SECONDS = 30;

export const verdictOf = ({
  score,
  bonus,
  checks,
}: Result): { score: number | null; bonus: number | null; failed: Record<string, string | undefined> } => ({
  score,
  bonus,
  failed: Object.fromEntries(
    checks.filter(({ status }) => status === 'failed').map(({ id, mistake }) => [id, mistake]),
  ),
});

function findMismatches(
  { result, submission }: Grading,
  { expect, says = [], neverSays = [], pointsAt, notes }: Omit<Sample, 'about'>,
): string[] {
  const fault = result.checks.find(({ status }) => status === 'error');
  if (fault) return [fault.message ?? ''];
  const { score, bonus, failed } = verdictOf(result);
  const differs = (what: string, seen: unknown, expected: unknown): string[] =>
    seen === expected ? [] : [`${what} is ${seen}, not ${expected}`];
  const isBlocked = (id: string): boolean => result.checks.some((check) => check.id === id && check.blockedBy);
  const firstFailure = result.checks.find(({ status }) => status === 'failed');
  const feedback = [firstFailure?.message, firstFailure?.seen, firstFailure?.hint].join(' | ');
  const where = firstFailure?.where;
  const line = decodeUtf8(submission.files.get(where?.file ?? '')).split('\n')[(where?.line ?? 0) - 1] ?? '';
  return [
    ...differs('the score', score, expect.score),
    ...differs('the bonus', bonus, expect.bonus),
    ...Object.keys({ ...failed, ...expect.failed }).flatMap((id) =>
      differs(
        `the mistake in ${id}`,
        failed[id] ?? (isBlocked(id) ? 'none (it is blocked)' : 'none'),
        expect.failed?.[id] ?? 'none',
      ),
    ),
    ...result.checks
      .filter(({ id, status }) => status === 'failed' && !expect.failed?.[id])
      .map(({ id, message, seen }) => `${id} says: ${message} Seen: ${seen}`),
    ...says.filter((text) => !feedback.includes(text)).map((text) => `it does not say "${text}": ${feedback}`),
    ...neverSays.filter((text) => feedback.includes(text)).map((text) => `it says "${text}": ${feedback}`),
    ...(pointsAt === undefined || line.includes(pointsAt)
      ? []
      : [`it points at "${line.trim()}", not at "${pointsAt}"`]),
    ...(notes ? differs('the list of notes', `[${result.notes.map(({ code }) => code)}]`, `[${notes}]`) : []),
  ];
}

/** A folder with no `sample.yaml` is a solution, and must get full marks. */
export const sampleTest = (folder: string, name = folder): SampleTest => ({
  name,
  async run({ course, isolation }) {
    const sample = readSample(folder);
    const settings = { ...course.settings, timeLimitSeconds: sample?.seconds ?? DEFAULT_TIME_LIMIT_SECONDS };
    const grading = await gradeSubmission(await submissionOf(filesOfSample(folder), sample?.utf16), {
      course: { ...course, settings },
      isolation,
    });
    const { maxScore, maxBonus } = grading.result;
    return { grading, problems: findMismatches(grading, sample ?? { expect: { score: maxScore, bonus: maxBonus } }) };
  },
});

export const starterTests = (course: Course): SampleTest[] =>
  languageBindingsOf(course.lab).map(([language, binding]) => ({
    name: `the ${language} starter`,
    async run(options) {
      const grading = await gradeSubmission(await submissionOf(binding.starter(rubricOf(course, language))), options);
      return {
        grading,
        problems: findMismatches(grading, {
          // A starter may fail with any mistakes, so the ones that it did fail with are taken as expected.
          expect: { score: 0, bonus: 0, failed: verdictOf(grading.result).failed as Record<string, string> },
        }),
      };
    },
  }));

/** The samples under `folder`, preceded by the solutions that they are based on, even those outside `folder`. */
export function sampleTests(folder: string): SampleTest[] {
  const own = samplesUnder(folder).map((each) => resolve(each));
  const bases = own.flatMap((each) => {
    const sample = readSample(each);
    return sample ? baseSampleFolder(each, sample) : [];
  });
  return [...new Set([...bases.filter((base) => !readSample(base)), ...own])].map((each) =>
    sampleTest(each, relative('.', each)),
  );
}

// Proves a lab: its starters score nothing, its solutions everything, and each sample what is pinned for it.
import { relative, resolve } from 'node:path';
import { type Course, rubricOf } from '../course/course.ts';
import { type Grading, gradeSubmission } from '../grading/grade.ts';
import type { SessionOptions } from '../grading/session.ts';
import { bindingsOf } from '../lab/lab.ts';
import type { Result } from '../result/result.ts';
import { textOf } from '../submission/submission.ts';
import { baseOf, filesOfSample, readSample, type Sample, samplesUnder, submissionOf } from './samples.ts';

export interface Proof {
  name: string;
  run(options: SessionOptions): Promise<{ grading: Grading; problems: string[] }>;
}

/** A busy machine must not turn a sample that does not hang into one that does. */
const PATIENT_SECONDS = 30;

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

function problemsWith(
  { result, submission }: Grading,
  { expect, says = [], neverSays = [], pointsAt, notes }: Omit<Sample, 'about'>,
): string[] {
  const fault = result.checks.find(({ status }) => status === 'error');
  if (fault) return [fault.message ?? ''];
  const { score, bonus, failed } = verdictOf(result);
  const differs = (what: string, seen: unknown, pinned: unknown): string[] =>
    seen === pinned ? [] : [`${what} is ${seen}, not ${pinned}`];
  const first = result.checks.find(({ status }) => status === 'failed');
  const said = [first?.message, first?.seen, first?.hint].join(' | ');
  const line = textOf(submission.files.get(first?.where?.file ?? '')).split('\n')[(first?.where?.line ?? 0) - 1] ?? '';
  return [
    ...differs('the score', score, expect.score),
    ...differs('the bonus', bonus, expect.bonus),
    ...Object.keys({ ...failed, ...expect.failed }).flatMap((id) =>
      differs(`the mistake in ${id}`, failed[id] ?? 'none', expect.failed?.[id] ?? 'none'),
    ),
    ...says.filter((text) => !said.includes(text)).map((text) => `it does not say "${text}": ${said}`),
    ...neverSays.filter((text) => said.includes(text)).map((text) => `it says "${text}": ${said}`),
    ...(pointsAt === undefined || line.includes(pointsAt)
      ? []
      : [`it points at "${line.trim()}", not at "${pointsAt}"`]),
    ...(notes ? differs('the list of notes', `[${result.notes.map(({ code }) => code)}]`, `[${notes}]`) : []),
  ];
}

export const sampleProof = (folder: string, name = folder): Proof => ({
  name,
  async run({ course, isolation }) {
    const sample = readSample(folder);
    const settings = { ...course.settings, timeLimitSeconds: sample?.seconds ?? PATIENT_SECONDS };
    const grading = await gradeSubmission(await submissionOf(filesOfSample(folder), sample?.utf16), {
      course: { ...course, settings },
      isolation,
    });
    const { maxScore, maxBonus } = grading.result;
    return { grading, problems: problemsWith(grading, sample ?? { expect: { score: maxScore, bonus: maxBonus } }) };
  },
});

export const starterProofs = (course: Course): Proof[] =>
  bindingsOf(course.lab).map(([language, binding]) => ({
    name: `the ${language} starter`,
    async run(options) {
      const grading = await gradeSubmission(await submissionOf(binding.starter(rubricOf(course, language))), options);
      return {
        grading,
        problems: problemsWith(grading, {
          expect: { score: 0, bonus: 0, failed: verdictOf(grading.result).failed as Record<string, string> },
        }),
      };
    },
  }));

/** The samples under `folder`, after any solution outside it that they are edits to. */
export function sampleProofs(folder: string): Proof[] {
  const own = samplesUnder(folder).map((each) => resolve(each));
  const bases = own.flatMap((each) => {
    const sample = readSample(each);
    return sample ? baseOf(each, sample) : [];
  });
  return [...new Set([...bases.filter((base) => !readSample(base)), ...own])].map((each) =>
    sampleProof(each, relative('.', each)),
  );
}

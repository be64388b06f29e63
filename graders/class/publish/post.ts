import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Assignment, Canvas } from './canvas.ts';
import { persistently } from './connection.ts';
import { commentFor, type Decision, decide, gradeFor, type Terms } from './decide.ts';
import type { Step } from './plan.ts';

/**
 * Posts one learner's grade and comment, and says what was decided in the end. Each try starts by reading the submission
 * again: someone may have graded it since the plan was made, and a request that failed may have taken effect all the same.
 */
export async function post(
  canvas: Canvas,
  assignment: Assignment,
  step: Step,
  terms: Terms,
  out: string,
): Promise<Decision> {
  const { mark } = step;
  const user = step.submission.user_id;
  const points = gradeFor(mark, terms);
  // Under a grading scheme, a bare number could be read as the name of a grade.
  const isInPoints = (assignment.grading_type ?? 'points') === 'points';
  const grade = isInPoints ? String(points) : `${Number(((100 * points) / terms.outOf).toFixed(6))}%`;
  let fileId: string | undefined;

  return persistently(async () => {
    const submission = await canvas.submission(user);
    const decision = decide(mark, submission, terms);
    if (decision.kind !== 'post') return decision;
    if (decision.sendsComment && mark.report)
      fileId ??= await canvas.upload(user, 'report.html', readFileSync(join(out, mark.report)));
    await canvas.change(user, {
      grade: decision.sendsGrade ? grade : undefined,
      comment: decision.sendsComment ? { text: commentFor(mark), fileId, attempt: submission.attempt } : undefined,
    });
    return decision;
  });
}

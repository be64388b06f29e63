// Posts one learner's grade, comment and report to Canvas.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Grade, isSameGrade } from '../marks/kept-grade.ts';
import type { CanvasAssignment, CanvasClient, CanvasSubmission } from './canvas.ts';
import { RequestError, withRetry } from './connection.ts';
import { commentFor, decideWhetherToPost, enteredGrade, type PostDecision, type PublishContext } from './decide.ts';
import type { PlannedPost } from './plan.ts';

export const isGradeHiddenFromLearner = (
  { posted_at }: CanvasSubmission,
  { post_manually }: CanvasAssignment,
): boolean => (posted_at === undefined ? Boolean(post_manually) : posted_at === null);

/**
 * Posts one learner's grade and comment, and returns the final decision and the updated submission. Each attempt reads
 * the submission again, since someone may have graded it meanwhile, or a failed request may have taken effect.
 */
export async function postGrade(
  canvas: CanvasClient,
  assignment: CanvasAssignment,
  step: PlannedPost,
  context: PublishContext,
  out: string,
): Promise<{ decision: PostDecision; submission: CanvasSubmission }> {
  const { graded } = step;
  const user = step.submission.user_id;
  // Under a grading scheme, a bare number could be read as the name of a grade.
  const isInPoints = (assignment.grading_type ?? 'points') === 'points';
  const asText = (grade: Grade): string =>
    isInPoints || grade === 'EX' ? String(grade) : `${Number(((100 * grade) / context.outOf).toFixed(6))}%`;
  let fileId: string | undefined;

  return withRetry(async () => {
    const submission = await canvas.submission(user);
    const decision = decideWhetherToPost(graded, submission, context);
    if (decision.kind !== 'post') return { decision, submission };
    if (decision.sendsComment && graded.report)
      fileId ??= await canvas.upload(user, 'report.html', readFileSync(join(out, graded.report)));
    const comment = { text: commentFor(graded), fileId, attempt: submission.attempt, isForGroup: step.isForGroup };
    const reply = await canvas.change(user, {
      grade: decision.action === 'write' ? asText(decision.grade) : undefined,
      comment: decision.sendsComment ? comment : undefined,
    });
    if (!isSameGrade(enteredGrade(reply), decision.grade))
      throw new RequestError(
        `Canvas took the request, but shows ${enteredGrade(reply) ?? 'no grade'} and not ${decision.grade}.`,
      );
    return { decision, submission: reply };
  });
}

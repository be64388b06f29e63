// Decides whether to post one learner's grade. toolgrade's earlier comments on Canvas show what it has already posted.
import { hashOf } from '../../base/hash.ts';
import { scaleScore } from '../learners/final-score.ts';
import type { LearnerRecord, PublishableGrade } from '../output/formats.ts';
import type { CanvasSubmission } from './canvas.ts';

export type PostDecision =
  | { kind: 'post'; sendsGrade: boolean; sendsComment: boolean; isManualGrade: boolean }
  | { kind: 'done' }
  | { kind: 'keep'; why: string };

export interface PublishContext {
  maxScore: number;
  /** The maximum points of the assignment in Canvas. */
  outOf: number;
  overwrite: boolean;
  /** When the class was graded, and whether its download was from Canvas. */
  gradedAt: number;
  isFromCanvas: boolean;
  /** The ids of all the attachments that the assignment's submissions now have. */
  attachments: Set<string>;
  /** The learners' Canvas user ids. Their comments are ignored, since a learner could imitate one of toolgrade's. */
  learners: Set<string>;
  recordOf(mark: PublishableGrade): LearnerRecord;
}

const TOOLGRADE_COMMENT_PATTERN = /Score ([\d.]+) of (\d+).*\(toolgrade ([\da-f]{10})\)/s;

/** A short hash that ends each comment, so that the same feedback is never posted twice, even after a regrade. */
const feedbackHash = ({ comment, findings }: PublishableGrade): string => hashOf([comment, findings]).slice(0, 10);

export const commentFor = (mark: PublishableGrade): string =>
  `${mark.comment}\n\n${mark.report ? 'Your report is attached. ' : ''}(toolgrade ${feedbackHash(mark)})`;

export const gradeToPost = ({ score }: PublishableGrade, { maxScore, outOf }: PublishContext): number =>
  scaleScore(score / maxScore, outOf);

/** The grade as it was entered, before a late policy's deduction. */
export const enteredGrade = ({ entered_score, score, points_deducted }: CanvasSubmission): number | undefined =>
  entered_score ?? (typeof score === 'number' ? score + (points_deducted ?? 0) : undefined);

export const isSameGrade = (a: number | undefined, b: number): boolean => a !== undefined && Math.abs(a - b) < 0.006;

/**
 * Whether the grade came from Canvas's missing-work policy. Such a grade has no grader, and stays after a late hand-in.
 */
export const isMissingPolicyGrade = (submission: CanvasSubmission): boolean =>
  submission.grader_id === null &&
  enteredGrade(submission) !== undefined &&
  (enteredGrade(submission) === 0 ||
    submission.missing === true ||
    submission.grade_matches_current_submission === false);

export const hasHandedIn = ({ attachments, submitted_at }: CanvasSubmission): boolean =>
  Boolean(attachments?.length || submitted_at);

/**
 * Whether the learner's work on Canvas differs from the work that was graded. A resubmission may reuse attachments,
 * drop some, or be only a link.
 */
function hasNewerWork(mark: PublishableGrade, submission: CanvasSubmission, context: PublishContext): boolean {
  if (mark.isAutomaticZero) return hasHandedIn(submission);
  if (Date.parse(submission.submitted_at ?? '') > context.gradedAt) return true;
  const downloaded = mark.uploads.map(String);
  return (
    downloaded.some((id) => !context.attachments.has(id)) ||
    (context.isFromCanvas && (submission.attachments ?? []).some(({ id }) => !downloaded.includes(id)))
  );
}

export function decideWhetherToPost(
  mark: PublishableGrade,
  submission: CanvasSubmission,
  context: PublishContext,
): PostDecision {
  if (mark.hold) return { kind: 'keep', why: mark.hold };
  if (submission.excused) return { kind: 'keep', why: 'excused' };
  if (hasNewerWork(mark, submission, context))
    return { kind: 'keep', why: 'Canvas has work that was not in the download; download it again' };
  if (mark.isAutomaticZero && Date.parse(submission.cached_due_date ?? '') > Date.now())
    return { kind: 'keep', why: `no zero, since their work is not due until ${submission.cached_due_date}` };

  const [, score, maxScore, reference] =
    (submission.submission_comments ?? [])
      .filter(({ author_id }) => !context.learners.has(author_id ?? ''))
      .map(({ comment }) => TOOLGRADE_COMMENT_PATTERN.exec(comment ?? ''))
      .findLast(Boolean) ?? [];
  const current = enteredGrade(submission);
  const isNow = (share: number): boolean => isSameGrade(current, scaleScore(share, context.outOf));
  const sendsGrade = !isNow(mark.score / context.maxScore);
  const sendsComment = reference !== feedbackHash(mark);
  if (!sendsGrade && !sendsComment) return { kind: 'done' };

  const { shares, byHand } = context.recordOf(mark);
  const own = [...shares, ...(reference ? [Number(score) / Number(maxScore)] : [])];
  const isOwn = own.some(isNow) && !(typeof byHand === 'number' && isNow(byHand));
  const isManualGrade = current === undefined ? reference !== undefined : !isOwn && !isMissingPolicyGrade(submission);
  if (sendsGrade && isManualGrade && !context.overwrite) {
    const what = current === undefined ? 'its grade was removed by hand' : `${current} was given by hand`;
    return { kind: 'keep', why: `${what}; --overwrite replaces it` };
  }
  return { kind: 'post', sendsGrade, sendsComment, isManualGrade };
}

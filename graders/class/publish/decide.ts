// Decides whether to post one learner's grade. toolgrade's earlier comments on Canvas show what it has already posted.
import { hashOf } from '../../base/hash.ts';
import {
  decideWhoseGrade,
  type Grade,
  type GradeDecision,
  type PlatformGrade,
  scaleScore,
} from '../marks/kept-grade.ts';
import type { LearnerRecord, PublishableGrade } from '../output/formats.ts';
import type { CanvasSubmission } from './canvas.ts';

export type PostDecision =
  ({ kind: 'post'; sendsComment: boolean } & GradeDecision) | { kind: 'done' } | { kind: 'keep'; why: string };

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
  recordOf(graded: PublishableGrade): LearnerRecord;
}

/** Captures a comment's score and full marks, if it gives them, and the hash that `commentFor` ends it with. */
const TOOLGRADE_COMMENT_PATTERN = /^(?:.*?Score ([\d.]+) of (\d+))?.*\(toolgrade ([\da-f]{10})\)/s;

/** A short hash that ends each comment, so that the same feedback is never posted twice, even after a regrade. */
const feedbackHash = ({ comment, findings }: PublishableGrade): string => hashOf([comment, findings]).slice(0, 10);

export const commentFor = (graded: PublishableGrade): string =>
  `${graded.comment}\n\n${graded.report ? 'Your report is attached. ' : ''}(toolgrade ${feedbackHash(graded)})`;

/** The grade as it was entered, before a late policy's deduction. */
export function enteredGrade({ excused, entered_score, score, points_deducted }: CanvasSubmission): Grade | undefined {
  if (excused) return 'EX';
  return entered_score ?? (typeof score === 'number' ? score + (points_deducted ?? 0) : undefined);
}

/**
 * Whether the grade came from Canvas's missing-work policy. Such a grade has no grader, and stays after a late hand-in.
 */
const isMissingPolicyGrade = (submission: CanvasSubmission): boolean =>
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
function hasNewerWork(graded: PublishableGrade, submission: CanvasSubmission, context: PublishContext): boolean {
  if (graded.isAutomaticZero) return hasHandedIn(submission);
  if (Date.parse(submission.submitted_at ?? '') > context.gradedAt) return true;
  const downloaded = graded.uploads.map(String);
  return (
    downloaded.some((id) => !context.attachments.has(id)) ||
    (context.isFromCanvas && (submission.attachments ?? []).some(({ id }) => !downloaded.includes(id)))
  );
}

/** The parts of toolgrade's last comment on a submission: its score, its full marks and its hash. */
const lastComment = ({ submission_comments }: CanvasSubmission, { learners }: PublishContext): (string | undefined)[] =>
  (submission_comments ?? [])
    .filter(({ author_id }) => !learners.has(author_id ?? ''))
    .map(({ comment }) => TOOLGRADE_COMMENT_PATTERN.exec(comment ?? ''))
    .findLast(Boolean)
    ?.slice(1) ?? [];

export function gradeOnCanvas(submission: CanvasSubmission, context: PublishContext): PlatformGrade {
  const [score, maxScore] = lastComment(submission, context);
  return {
    value: enteredGrade(submission),
    gradeOf: (share) => scaleScore(share, context.outOf),
    isAutomatic: isMissingPolicyGrade(submission),
    postedShare: score === undefined ? undefined : Number(score) / Number(maxScore),
  };
}

export function decideWhetherToPost(
  graded: PublishableGrade,
  submission: CanvasSubmission,
  context: PublishContext,
): PostDecision {
  if (graded.hold) return { kind: 'keep', why: graded.hold };
  if (submission.excused) return graded.score === 'EX' ? { kind: 'done' } : { kind: 'keep', why: 'excused' };
  if (graded.score !== 'EX' && hasNewerWork(graded, submission, context))
    return { kind: 'keep', why: 'Canvas has work that was not in the download; download it again' };
  if (graded.isAutomaticZero && Date.parse(submission.cached_due_date ?? '') > Date.now())
    return { kind: 'keep', why: `no zero, since their work is not due until ${submission.cached_due_date}` };

  const current = gradeOnCanvas(submission, context);
  const share = graded.score === 'EX' ? graded.score : graded.score / context.maxScore;
  const decision = decideWhoseGrade(share, current, context.recordOf(graded), context.overwrite);
  const [, , postedHash] = lastComment(submission, context);
  const sendsComment = postedHash !== feedbackHash(graded);
  if (decision.action === 'keep') {
    const what = current.value === undefined ? 'its grade was removed by hand' : `${current.value} was given by hand`;
    return { kind: 'keep', why: `${what}; --overwrite replaces it` };
  }
  return decision.action === 'write' || sendsComment ? { kind: 'post', sendsComment, ...decision } : { kind: 'done' };
}

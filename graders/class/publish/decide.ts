// What to do about one learner, given what Canvas has now. Canvas's own comments are the record of what was posted.
import { hashOf } from '../../base/hash.ts';
import { scaled } from '../learners/mark.ts';
import type { LearnerRecord, Mark } from '../output/formats.ts';
import type { CanvasSubmission } from './canvas.ts';

export type Decision =
  | { kind: 'post'; sendsGrade: boolean; sendsComment: boolean; isPersonsGrade: boolean }
  | { kind: 'done' }
  | { kind: 'keep'; why: string };

export interface Terms {
  maxScore: number;
  /** The assignment's points. */
  outOf: number;
  overwrite: boolean;
  /** When the class was graded, and whether its download was from Canvas. */
  gradedAt: number;
  isFromCanvas: boolean;
  /** The ids of all the attachments that the assignment's submissions now have. */
  attachments: Set<string>;
  /** The user ids of the learners, whose comments are no record of anything. */
  learners: Set<string>;
  recordOf(mark: Mark): LearnerRecord;
}

const OWN_COMMENT = /Score ([\d.]+) of (\d+).*\(toolgrade ([\da-f]{10})\)/s;

/** Equal for feedback that says the same, even if the work was graded again in between. */
const referenceOf = ({ comment, findings }: Mark): string => hashOf([comment, findings]).slice(0, 10);

export const commentFor = (mark: Mark): string =>
  `${mark.comment}\n\n${mark.report ? 'Your report is attached. ' : ''}(toolgrade ${referenceOf(mark)})`;

export const gradeFor = ({ score }: Mark, { maxScore, outOf }: Terms): number => scaled(score / maxScore, outOf);

/** The grade as it was entered, before a late policy's deduction. */
export const gradeOn = ({ entered_score, score, points_deducted }: CanvasSubmission): number | undefined =>
  entered_score ?? (typeof score === 'number' ? score + (points_deducted ?? 0) : undefined);

export const isSameGrade = (a: number | undefined, b: number): boolean => a !== undefined && Math.abs(a - b) < 0.006;

/** Canvas's policy for missing work gives a grade with no grader, which stays after a late hand-in. */
export const isFromPolicy = (submission: CanvasSubmission): boolean =>
  submission.grader_id === null &&
  gradeOn(submission) !== undefined &&
  (gradeOn(submission) === 0 || submission.missing === true || submission.grade_matches_current_submission === false);

export const hasHandedIn = ({ attachments, submitted_at }: CanvasSubmission): boolean =>
  Boolean(attachments?.length || submitted_at);

/** A resubmission may reuse some attachments, drop some, or be a link with none. */
function isOtherWork(mark: Mark, submission: CanvasSubmission, terms: Terms): boolean {
  if (mark.isAutomaticZero) return hasHandedIn(submission);
  if (Date.parse(submission.submitted_at ?? '') > terms.gradedAt) return true;
  const downloaded = mark.uploads.map(String);
  return (
    downloaded.some((id) => !terms.attachments.has(id)) ||
    (terms.isFromCanvas && (submission.attachments ?? []).some(({ id }) => !downloaded.includes(id)))
  );
}

export function decide(mark: Mark, submission: CanvasSubmission, terms: Terms): Decision {
  if (mark.hold) return { kind: 'keep', why: mark.hold };
  if (submission.excused) return { kind: 'keep', why: 'excused' };
  if (isOtherWork(mark, submission, terms))
    return { kind: 'keep', why: 'Canvas has work that was not in the download; download it again' };
  if (mark.isAutomaticZero && Date.parse(submission.cached_due_date ?? '') > Date.now())
    return { kind: 'keep', why: `no zero, since their work is not due until ${submission.cached_due_date}` };

  const [, score, maxScore, reference] =
    (submission.submission_comments ?? [])
      .filter(({ author_id }) => !terms.learners.has(author_id ?? ''))
      .map(({ comment }) => OWN_COMMENT.exec(comment ?? ''))
      .findLast(Boolean) ?? [];
  const current = gradeOn(submission);
  const isNow = (share: number): boolean => isSameGrade(current, scaled(share, terms.outOf));
  const sendsGrade = !isNow(mark.score / terms.maxScore);
  const sendsComment = reference !== referenceOf(mark);
  if (!sendsGrade && !sendsComment) return { kind: 'done' };

  const { shares, byHand } = terms.recordOf(mark);
  const own = [...shares, ...(reference ? [Number(score) / Number(maxScore)] : [])];
  const isOwn = own.some(isNow) && !(typeof byHand === 'number' && isNow(byHand));
  const isPersonsGrade = current === undefined ? reference !== undefined : !isOwn && !isFromPolicy(submission);
  if (sendsGrade && isPersonsGrade && !terms.overwrite) {
    const what = current === undefined ? 'its grade was removed by hand' : `${current} was given by hand`;
    return { kind: 'keep', why: `${what}; --overwrite replaces it` };
  }
  return { kind: 'post', sendsGrade, sendsComment, isPersonsGrade };
}

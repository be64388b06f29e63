// What to do about one learner, given what Canvas has now. Canvas's own comments are the record of what was posted.
import { hashOf } from '../../base/hash.ts';
import { scaled } from '../learners/mark.ts';
import type { Mark } from '../output/marks.ts';
import type { CanvasSubmission } from './canvas.ts';

export type Decision =
  { kind: 'post'; sendsGrade: boolean; sendsComment: boolean } | { kind: 'done' } | { kind: 'keep'; why: string };

export interface Terms {
  maxScore: number;
  /** The assignment's points. */
  outOf: number;
  overwrite: boolean;
  /** The user ids of the learners, whose comments are no record of anything. */
  learners: Set<string>;
  /** The scores that went into a gradebook file for this learner, as shares of full marks. */
  sharesGivenTo(id: string): number[];
}

const OWN_COMMENT = /Score ([\d.]+) of (\d+).*\(toolgrade ([\da-f]{10})\)/s;

/** Equal for feedback that says the same, even if the work was graded again in between. */
const referenceOf = ({ comment, findings }: Mark): string => hashOf([comment, findings]).slice(0, 10);

export const commentFor = (mark: Mark): string =>
  `${mark.comment}\n\n${mark.report ? 'Your report is attached. ' : ''}(toolgrade ${referenceOf(mark)})`;

export const gradeFor = ({ score }: Mark, { maxScore, outOf }: Terms): number => scaled(score / maxScore, outOf);

export const gradeOn = ({ entered_score, score }: CanvasSubmission): number | undefined =>
  entered_score ?? score ?? undefined;

export function decide(mark: Mark, submission: CanvasSubmission, terms: Terms): Decision {
  if (submission.excused) return { kind: 'keep', why: 'excused' };
  const attached = (submission.attachments ?? []).map(({ id }) => id);
  const isOtherWork =
    mark.uploads.length > 0 ? !mark.uploads.some((id) => attached.includes(String(id))) : mark.isMissing;
  if (attached.length > 0 && isOtherWork && !(mark.isMissing && mark.score > 0))
    return { kind: 'keep', why: 'Canvas has work that was not in the download; download it again' };

  const [, score, maxScore, reference] =
    (submission.submission_comments ?? [])
      .filter(({ author_id }) => !terms.learners.has(author_id ?? ''))
      .map(({ comment }) => OWN_COMMENT.exec(comment ?? ''))
      .findLast(Boolean) ?? [];
  const current = gradeOn(submission);
  const isNow = (share: number): boolean =>
    current !== undefined && Math.abs(current - scaled(share, terms.outOf)) < 0.006;
  const sendsGrade = !isNow(mark.score / terms.maxScore);
  const sendsComment = reference !== referenceOf(mark);
  if (!sendsGrade && !sendsComment) return { kind: 'done' };

  const own = [...terms.sharesGivenTo(mark.id), ...(reference ? [Number(score) / Number(maxScore)] : [])];
  const isUntouched = current === undefined ? reference === undefined : own.some(isNow);
  if (sendsGrade && !isUntouched && !terms.overwrite)
    return {
      kind: 'keep',
      why: current === undefined ? 'its grade was removed by hand' : `${current} was given by hand`,
    };
  return { kind: 'post', sendsGrade, sendsComment };
}

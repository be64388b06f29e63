// Pairs each score with a learner on Canvas, and says what would be posted.
import { InputError } from '../../base/errors.ts';
import { groupBy } from '../../base/group.ts';
import type { Mark } from '../output/marks.ts';
import { matchPeople } from '../sheets/match.ts';
import type { Assignment, CanvasSubmission } from './canvas.ts';
import { type Decision, decide, gradeOn, type Terms } from './decide.ts';

export interface Step {
  mark: Mark;
  submission: CanvasSubmission;
  decision: Decision;
}

export interface Plan {
  steps: Step[];
  /** The scores that belong to nobody on Canvas, or that share someone with another score. */
  unmatched: Mark[];
}

export function pointsOf({ name, points_possible, grading_type }: Assignment): number {
  if (grading_type === 'pass_fail' || grading_type === 'not_graded' || !points_possible)
    throw new InputError(`"${name}" takes no points, so no score can be posted. Give it points in Canvas.`);
  return points_possible;
}

/** Whether the class was downloaded from Canvas, and none of its files is among this assignment's. */
export function isOtherAssignment(marks: Mark[], submissions: CanvasSubmission[]): boolean {
  const uploads = new Set(marks.flatMap((mark) => mark.uploads.map(String)));
  return uploads.size > 0 && !submissions.some(({ attachments }) => attachments?.some(({ id }) => uploads.has(id)));
}

export function planFor(marks: Mark[], assignment: Assignment, submissions: CanvasSubmission[], terms: Terms): Plan {
  const owners = ownersOf(marks, submissions);
  const claims = groupBy(owners, (owner) => owner?.user_id ?? '');
  const steps = marks.flatMap((mark, index) => {
    const submission = owners[index];
    const isOwn = submission && claims.get(submission.user_id)?.length === 1;
    return isOwn ? { mark, submission, decision: decide(mark, submission, terms) } : [];
  });
  const paired = new Set(steps.map(({ mark }) => mark));
  const isShared = assignment.group_category_id && !assignment.grade_group_students_individually;
  return {
    steps: isShared ? guardGroups(steps, submissions, terms) : steps,
    unmatched: marks.filter((mark) => !paired.has(mark)),
  };
}

/** Under anonymous grading a download names no user, but the attachments still say whose the work is. */
function ownersOf(marks: Mark[], submissions: CanvasSubmission[]): (CanvasSubmission | undefined)[] {
  const people = submissions.map((submission) => {
    const { name, sis_user_id, login_id, email } = submission.user ?? {};
    const ids = [submission.user_id, sis_user_id, login_id, email].flatMap((id) => id || []);
    return { ids, name: name ?? '', platform: 'canvas' as const, submission };
  });
  const identities = marks.map((mark) => (mark.canvasId ? { id: mark.canvasId, platform: 'canvas' } : mark));
  const byAttachment = new Map(
    submissions.flatMap((submission) => (submission.attachments ?? []).map(({ id }) => [id, submission] as const)),
  );
  return matchPeople(people, identities).map((person, index) => {
    const { platform, uploads = [] } = marks[index] ?? {};
    return person?.submission ?? (platform === 'canvas' ? byAttachment.get(String(uploads[0])) : undefined);
  });
}

/** Canvas copies one member's grade to the rest of the group, so a group is posted only if that would harm none. */
function guardGroups(steps: Step[], submissions: CanvasSubmission[], { overwrite }: Terms): Step[] {
  const groups = groupBy(submissions, ({ group }) => group?.id ?? '');
  const stepOf = new Map(steps.map((step) => [step.submission, step]));
  return steps.map((step) => {
    const { submission, mark, decision } = step;
    if (!submission.group?.id || decision.kind !== 'post' || !decision.sendsGrade) return step;
    const isHarmed = (member: CanvasSubmission): boolean => {
      const own = stepOf.get(member);
      if (member.excused) return true;
      if (own) return own.decision.kind === 'keep' || own.mark.score !== mark.score;
      return !overwrite && gradeOn(member) !== undefined && gradeOn(member) !== gradeOn(submission);
    };
    const why =
      'the whole group would get this grade, and its members differ; have Canvas grade each student individually';
    return groups.get(submission.group.id)?.some(isHarmed) ? { ...step, decision: { kind: 'keep', why } } : step;
  });
}

// Matches each score to a learner on Canvas, and plans what to post for them.
import { InputError } from '../../base/errors.ts';
import { groupBy } from '../../base/group.ts';
import { idOfKind, idsOf } from '../identity/ids.ts';
import { matchPeople } from '../identity/match.ts';
import type { PublishableGrade } from '../output/formats.ts';
import type { CanvasAssignment, CanvasSubmission } from './canvas.ts';
import {
  decideWhetherToPost,
  enteredGrade,
  gradeOnCanvas,
  hasHandedIn,
  type PostDecision,
  type PublishContext,
} from './decide.ts';

export interface PlannedPost {
  graded: PublishableGrade;
  submission: CanvasSubmission;
  decision: PostDecision;
  /** The comment goes to the whole group, since some of its members have no score of their own. */
  isForGroup?: boolean;
}

export interface PublishPlan {
  steps: PlannedPost[];
  /** The ids that match nobody on Canvas, or match ambiguously, each with the reason if it is known. */
  unmatched: string[];
  /** The Canvas submissions that have work but would get no grade. */
  ungraded: CanvasSubmission[];
}

/** Returns a Canvas assignment's maximum points. Throws if Canvas would not accept a score for the assignment. */
export function assignmentMaxPoints(assignment: CanvasAssignment): number {
  const { name, points_possible, grading_type } = assignment;
  if (grading_type === 'pass_fail' || grading_type === 'not_graded' || !points_possible)
    throw new InputError(`"${name}" takes no points, so no score can be posted. Give it points in Canvas.`);
  if (assignment.moderated_grading && !assignment.grades_published)
    throw new InputError(
      `"${name}" is moderated, so Canvas refuses grades until its moderator has released them. Release them, or turn moderated grading off.`,
    );
  return points_possible;
}

const isGradedAsGroup = ({ group_category_id, grade_group_students_individually }: CanvasAssignment): boolean =>
  Boolean(group_category_id) && !grade_group_students_individually;

export function planPosts(
  grades: PublishableGrade[],
  assignment: CanvasAssignment,
  submissions: CanvasSubmission[],
  context: PublishContext,
): PublishPlan {
  if (context.isFromCanvas && !grades.some(({ uploads }) => uploads.some((id) => context.attachments.has(String(id)))))
    throw new InputError(
      `None of the graded files was handed in to "${assignment.name}", so nothing was posted. Check the address and --out, or download the work again.`,
    );
  const people = submissions.map((submission) => {
    const { name, sis_user_id, login_id, email } = submission.user ?? {};
    const ids = [
      idsOf('canvas', submission.user_id),
      idsOf('student', sis_user_id),
      idsOf('login', login_id),
      idsOf('email', email),
    ];
    return { ids: ids.flat(), name: name ?? '', submission };
  });
  const matches = matchPeople(people, withOwnersOfAttachments(grades, submissions));
  const ambiguities = new Map(
    matches.flatMap((match) =>
      match.kind === 'ambiguous' ? match.people.map((person) => [person, match.reason] as const) : [],
    ),
  );

  const [paired, unmatched]: [PlannedPost[], string[]] = [[], []];
  for (const [index, graded] of grades.entries()) {
    const match = matches[index] ?? { kind: 'none' };
    if (match.kind === 'ambiguous') unmatched.push(`${graded.id}: ${match.reason}`);
    else if (match.kind === 'none')
      unmatched.push(match.similarId ? `${graded.id}: did you mean "${match.similarId}"?` : graded.id);
    else {
      const { submission } = match.person;
      // A `hold` is a reason not to post. One is that another score may be this same person's.
      const checked = { ...graded, hold: graded.hold ?? ambiguities.get(match.person) };
      paired.push({ graded: checked, submission, decision: decideWhetherToPost(checked, submission, context) });
    }
  }
  const steps = isGradedAsGroup(assignment) ? applyGroupGrading(paired, submissions, context) : paired;
  const recipientOf = ({ user_id, group }: CanvasSubmission): string =>
    isGradedAsGroup(assignment) && group?.id ? `group ${group.id}` : user_id;
  const reached = new Set(steps.map(({ submission }) => recipientOf(submission)));
  return {
    steps,
    unmatched,
    ungraded: submissions.filter((each) => hasHandedIn(each) && !reached.has(recipientOf(each))),
  };
}

/** Anonymous grading hides user ids in the download, so this finds each owner by their attachment ids. */
function withOwnersOfAttachments(grades: PublishableGrade[], submissions: CanvasSubmission[]): PublishableGrade[] {
  const owners = new Map(
    submissions.flatMap(({ attachments, user_id }) => (attachments ?? []).map(({ id }) => [id, user_id] as const)),
  );
  return grades.map((graded) => {
    const isAnonymous = idOfKind(graded, 'folder')?.startsWith('anon_');
    const owner = isAnonymous ? graded.uploads.map((id) => owners.get(String(id))).find(Boolean) : undefined;
    return owner ? { ...graded, ids: idsOf('canvas', owner) } : graded;
  });
}

/**
 * Canvas copies one member's grade to the whole group, so a group is posted only if that grade is right for every
 * member. An excusal is not copied, and an excused member keeps theirs, so excusals are posted first.
 */
function applyGroupGrading(
  all: PlannedPost[],
  submissions: CanvasSubmission[],
  context: PublishContext,
): PlannedPost[] {
  const groups = groupBy(submissions, ({ group }) => group?.id ?? '');
  const membersWith = ({ group }: CanvasSubmission): CanvasSubmission[] => (group?.id && groups.get(group.id)) || [];
  // A group's work is downloaded once, so its other members only seem to have handed in nothing.
  const steps = all
    .filter(({ graded, submission }) => !(graded.isAutomaticZero && membersWith(submission).some(hasHandedIn)))
    .sort((a, b) => Number(b.graded.score === 'EX') - Number(a.graded.score === 'EX'));
  const stepOf = new Map(steps.map((step) => [step.submission, step]));
  return steps.map((step) => {
    const { submission, graded, decision } = step;
    const members = membersWith(submission);
    if (decision.kind !== 'post' || graded.score === 'EX') return step;
    const wouldGetWrongGrade = (member: CanvasSubmission): boolean => {
      const own = stepOf.get(member);
      if (member.excused) return false;
      if (own) return own.decision.kind === 'keep' || ![graded.score, 'EX'].includes(own.graded.score);
      return (
        !context.overwrite &&
        !gradeOnCanvas(member, context).isAutomatic &&
        enteredGrade(member) !== undefined &&
        enteredGrade(member) !== enteredGrade(submission)
      );
    };
    if (decision.action === 'write' && members.some(wouldGetWrongGrade)) {
      const why =
        'the whole group would get this grade, and its members differ; have Canvas grade each student individually';
      return { ...step, decision: { kind: 'keep', why } };
    }
    const isFirst = steps.find((each) => members.includes(each.submission) && each.graded.score !== 'EX') === step;
    return { ...step, isForGroup: isFirst && members.some((member) => !stepOf.has(member)) };
  });
}

import { existsSync } from 'node:fs';
import { recordGrade } from '../class/marks/kept-grade.ts';
import { noGradingError, readPublishableGrades } from '../class/output/grades-to-publish.ts';
import { Ledger } from '../class/output/ledger.ts';
import { withFolderLock } from '../class/output/lock.ts';
import { parseAssignmentUrl } from '../class/publish/assignment-url.ts';
import { type CanvasAssignment, CanvasClient, type CanvasSubmission } from '../class/publish/canvas.ts';
import { CanvasConnection, RequestError } from '../class/publish/connection.ts';
import { gradeOnCanvas, type PublishContext } from '../class/publish/decide.ts';
import { assignmentMaxPoints, type PlannedPost, type PublishPlan, planPosts } from '../class/publish/plan.ts';
import { isGradeHiddenFromLearner, postGrade } from '../class/publish/post.ts';
import { headedList, printLines, warn } from './console.ts';

export interface PublishFlags {
  out: string;
  yes?: boolean;
  overwrite?: boolean;
}

/** Posting stops after this many failures in a row, since the cause is then unlikely to be one learner's record. */
const MAX_FAILURES_IN_A_ROW = 5;

const GRADES_HIDDEN_NOTICE = 'hidden from learners until you choose "Post grades" in Canvas\'s gradebook';

const FIRST_FORMAT_WITH_OVERRIDES = 3;
const GRADED_BY_OLD_VERSION_NOTICE =
  'An older toolgrade graded this class, and kept no record of the overrides. If you have changed them since, run toolgrade class first.';

/** `toolgrade publish`: posts a graded class's scores to Canvas. Without `--yes`, it only prints what would change. */
export async function publishCommand(url: string, flags: PublishFlags): Promise<number> {
  const { origin, course, assignment } = parseAssignmentUrl(url);
  const onWait = (seconds: number): void => warn(`Canvas is throttling; waiting ${seconds} s`);
  const connection = new CanvasConnection(origin, process.env.CANVAS_TOKEN, onWait);
  // Taking the lock would make the folder, which a mistyped --out should not do.
  if (!existsSync(flags.out)) throw noGradingError(flags.out);
  return withFolderLock(flags.out, () => {
    // The ledger is the output folder's record of earlier runs, including which grades on Canvas are toolgrade's own.
    const ledger = new Ledger(flags.out);
    ledger.useForAssignment(`${origin}/courses/${course}`, assignment);
    return publishToCanvas(
      new CanvasClient(connection, `/api/v1/courses/${course}/assignments/${assignment}`),
      ledger,
      flags,
    );
  });
}

async function publishToCanvas(canvas: CanvasClient, ledger: Ledger, flags: PublishFlags): Promise<number> {
  const { marks: grades, maxScore, unscored, gradedAt } = readPublishableGrades(ledger);
  const assignment = await canvas.assignment();
  const outOf = assignmentMaxPoints(assignment);
  const submissions = await canvas.submissions();
  const context: PublishContext = {
    maxScore,
    outOf,
    gradedAt,
    overwrite: Boolean(flags.overwrite),
    isFromCanvas: grades.some(({ uploads }) => uploads.length > 0),
    attachments: new Set(submissions.flatMap(({ attachments }) => attachments ?? []).map(({ id }) => id)),
    learners: new Set(submissions.map(({ user_id }) => user_id)),
    recordOf: (graded) => ledger.recordOf(graded),
  };
  const plan = planPosts(grades, assignment, submissions, context);
  const due = plan.steps.filter(({ decision }) => decision.kind === 'post');
  printLines([
    `"${assignment.name}", out of ${outOf}`,
    ...describePlan(plan, assignment),
    ...headedList('No score to post:', unscored),
    ...(ledger.format < FIRST_FORMAT_WITH_OVERRIDES ? [GRADED_BY_OLD_VERSION_NOTICE] : []),
  ]);
  if (plan.steps.length === 0) {
    warn(
      "No score was matched to a learner on Canvas. Check the address, or grade again with Canvas's export as --gradebook.",
    );
    return 2;
  }
  if (flags.yes) return postAllGrades(canvas, assignment, due, context, ledger);
  printLines([
    due.length > 0 ? `Nothing was posted. Add --yes to post these ${due.length}.` : 'There is nothing to post.',
  ]);
  return 0;
}

async function postAllGrades(
  canvas: CanvasClient,
  assignment: CanvasAssignment,
  due: PlannedPost[],
  context: PublishContext,
  ledger: Ledger,
): Promise<number> {
  const [kept, failed]: [string[], string[]] = [[], []];
  let [posted, hidden, failuresInARow] = [0, 0, 0];
  for (const [index, step] of due.entries()) {
    try {
      // Saving first records which assignment this folder belongs to, even if the post is interrupted.
      ledger.save();
      const { decision, submission } = await postGrade(canvas, assignment, step, context, ledger.out);
      failuresInARow = 0;
      if (decision.kind === 'keep') {
        kept.push(`${learnerLabel(step)}: ${decision.why}`);
        continue;
      }
      if (step.decision.kind === 'post')
        recordGrade({ ...step.decision, current: gradeOnCanvas(submission, context) }, ledger.recordOf(step.graded));
      ledger.save();
      const isHidden = isGradeHiddenFromLearner(submission, assignment);
      if (isHidden) hidden++;
      else posted++;
      warn(`${index + 1}/${due.length} ${learnerLabel(step)}: ${isHidden ? 'saved, and hidden' : 'posted'}`);
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      failed.push(`${learnerLabel(step)}: ${error.message}`);
      if (++failuresInARow === MAX_FAILURES_IN_A_ROW) break;
    }
  }
  printLines([
    ...headedList('Changed on Canvas in the meantime, and kept:', kept),
    ...headedList('Failed:', failed),
    ...(posted > 0 || hidden === 0 ? [`Posted ${posted} of ${due.length}.`] : []),
    ...(hidden > 0 ? [`Saved ${hidden} of ${due.length}, which are ${GRADES_HIDDEN_NOTICE}.`] : []),
    ...(failed.length > 0 ? ['Run the same command again to post the rest.'] : []),
  ]);
  return failed.length > 0 ? 2 : 0;
}

/** Adds the learner's name on Canvas to their id, so that the instructor can spot a wrong match before posting. */
const labelWithCanvasName = (id: string, { user }: CanvasSubmission): string =>
  user?.name ? `${id} (${user.name})` : id;
const learnerLabel = ({ graded, submission }: PlannedPost): string => labelWithCanvasName(graded.id, submission);

function describePlan({ steps, unmatched, ungraded }: PublishPlan, assignment: CanvasAssignment): string[] {
  const changes = steps.flatMap((step) => {
    const { decision, graded, isForGroup } = step;
    if (decision.kind !== 'post') return [];
    const { value = 'no grade' } = decision.current;
    const grade = decision.action === 'write' ? `${value} → ${decision.grade}` : `stays ${value}`;
    const feedback = graded.report ? ', with a comment and the report' : ', with a comment';
    return `${learnerLabel(step)}: ${grade}${decision.sendsComment ? feedback : ''}${isForGroup ? ', for the whole group' : ''}`;
  });
  const kept = steps.flatMap((step) =>
    step.decision.kind === 'keep' ? `${learnerLabel(step)}: ${step.decision.why}` : [],
  );
  const done = steps.filter(({ decision }) => decision.kind === 'done');
  const hidden = done.filter(({ submission }) => isGradeHiddenFromLearner(submission, assignment)).length;
  return [
    ...headedList('To post:', changes),
    ...headedList('Kept as they are:', kept),
    ...headedList('Not matched to one learner on Canvas:', unmatched),
    ...headedList(
      'Handed in on Canvas, with no score here:',
      ungraded.map((submission) => labelWithCanvasName(submission.user_id, submission)),
    ),
    ...(done.length > hidden ? [`${done.length - hidden} already posted.`] : []),
    ...(hidden > 0 ? [`${hidden} already saved, and ${GRADES_HIDDEN_NOTICE}.`] : []),
    ...(assignment.post_manually && changes.length > 0
      ? [`New grades for this assignment are ${GRADES_HIDDEN_NOTICE}.`]
      : []),
  ];
}

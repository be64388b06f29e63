import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../base/errors.ts';
import { Ledger } from '../class/output/ledger.ts';
import { withLock } from '../class/output/lock.ts';
import { type Marks, readMarks } from '../class/output/marks.ts';
import { addressOf } from '../class/publish/address.ts';
import { Canvas } from '../class/publish/canvas.ts';
import { Connection, RequestError } from '../class/publish/connection.ts';
import { gradeFor, gradeOn, type Terms } from '../class/publish/decide.ts';
import { isOtherAssignment, type Plan, planFor, pointsOf, type Step } from '../class/publish/plan.ts';
import { post } from '../class/publish/post.ts';
import { listed, printLines, warn } from './console.ts';

export interface PublishFlags {
  out: string;
  yes?: boolean;
  overwrite?: boolean;
}

/** After so many failures in a row, the trouble is not one learner's. */
const MOST_FAILURES_IN_A_ROW = 5;

const OTHER_ASSIGNMENT = 'None of the graded files was handed in to this assignment. Check that it is the right one.';

export async function publishCommand(url: string, flags: PublishFlags): Promise<number> {
  const { origin, path } = addressOf(url);
  const onWait = (seconds: number): void => warn(`Canvas is throttling; waiting ${seconds} s`);
  const canvas = new Canvas(new Connection(origin, process.env.CANVAS_TOKEN, onWait), path);
  // Taking the lock would make the folder, which a mistyped --out should not do.
  if (!existsSync(flags.out)) readMarks(flags.out);
  return withLock(flags.out, () => publish(canvas, readMarks(flags.out), flags));
}

async function publish(canvas: Canvas, { marks, maxScore, unscored }: Marks, flags: PublishFlags): Promise<number> {
  const { out } = flags;
  const lost = marks.find(({ report }) => report && !existsSync(join(out, report)));
  if (lost) throw new InputError(`The report of ${lost.id} is no longer in ${out}. Run toolgrade class again.`);
  const assignment = await canvas.assignment();
  const outOf = pointsOf(assignment);
  const submissions = await canvas.submissions();
  const ledger = new Ledger(out, maxScore);
  const terms: Terms = {
    maxScore,
    outOf,
    overwrite: Boolean(flags.overwrite),
    learners: new Set(submissions.map(({ user_id }) => user_id)),
    sharesGivenTo: (id) => ledger.givenTo(id).shares,
  };
  const plan = planFor(marks, assignment, submissions, terms);
  const due = plan.steps.filter(({ decision }) => decision.kind === 'post');
  printLines([
    `"${assignment.name}", out of ${outOf}`,
    ...describe(plan, terms),
    ...listed('No score to post:', unscored),
    ...(isOtherAssignment(marks, submissions) ? [OTHER_ASSIGNMENT] : []),
  ]);
  if (!flags.yes) {
    printLines([
      due.length > 0 ? `Nothing was posted. Add --yes to post these ${due.length}.` : 'There is nothing to post.',
    ]);
    return 0;
  }

  const [kept, failed]: [string[], string[]] = [[], []];
  let [posted, failuresInARow] = [0, 0];
  for (const [index, step] of due.entries()) {
    try {
      const decision = await post(canvas, assignment, step, terms, out);
      failuresInARow = 0;
      if (decision.kind === 'keep') {
        kept.push(`${who(step)}: ${decision.why}`);
        continue;
      }
      posted++;
      ledger.givenTo(step.mark.id).shares = [step.mark.score / maxScore];
      ledger.save();
      warn(`${index + 1}/${due.length} ${who(step)}: posted`);
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      failed.push(`${who(step)}: ${error.message}`);
      if (++failuresInARow === MOST_FAILURES_IN_A_ROW) break;
    }
  }
  printLines([
    ...listed('Changed on Canvas in the meantime, and kept:', kept),
    ...listed('Failed:', failed),
    `Posted ${posted} of ${due.length}.${failed.length > 0 ? ' Run the same command again to post the rest.' : ''}`,
  ]);
  return failed.length > 0 ? 2 : 0;
}

/** Canvas's own name stands beside the id, so that a wrong match can be seen before anything is posted. */
const who = ({ mark, submission }: Step): string =>
  submission.user?.name ? `${mark.id} (${submission.user.name})` : mark.id;

function describe({ steps, unmatched }: Plan, terms: Terms): string[] {
  const changes = steps.flatMap((step) => {
    const { decision, mark, submission } = step;
    if (decision.kind !== 'post') return [];
    const grade = decision.sendsGrade
      ? `${gradeOn(submission) ?? 'no grade'} → ${gradeFor(mark, terms)}`
      : `stays ${gradeOn(submission)}`;
    const feedback = mark.report ? ', with a comment and the report' : ', with a comment';
    return `${who(step)}: ${grade}${decision.sendsComment ? feedback : ''}`;
  });
  const kept = steps.flatMap((step) => (step.decision.kind === 'keep' ? `${who(step)}: ${step.decision.why}` : []));
  const done = steps.filter(({ decision }) => decision.kind === 'done').length;
  return [
    ...listed('To post:', changes),
    ...listed(`Kept as they are${terms.overwrite ? '' : ' (--overwrite replaces a grade given by hand)'}:`, kept),
    ...listed(
      'Not matched to one learner on Canvas:',
      unmatched.map(({ id }) => id),
    ),
    ...(done > 0 ? [`${done} already posted.`] : []),
  ];
}

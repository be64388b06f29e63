// Combines a learner's final score and remarks with the grader's result, as the data for report.md and report.html.
import type { MarkedResult, Marking } from '../../grade/result/marked.ts';
import type { Result } from '../../grade/result/result.ts';
import { describeOverride } from '../marks/override.ts';
import { gradingRemarks } from './explain.ts';
import type { ClassRubric, LearnerRow } from './row.ts';

/** The final score, remarks and overridden points that a learner's reports show. */
export interface LearnerFeedback extends Pick<Result, 'score' | 'bonus'> {
  marking: Marking;
  /** The points of the checks that the instructor set, by id. */
  adjusted: Map<string, number>;
  /** Tells the learner why their work was not graded. It is shown only if there is no result. */
  explanation: string;
}

export function learnerFeedbackOf(row: LearnerRow, rubric: ClassRubric): LearnerFeedback {
  const { id, name, section, isLate, score = null, result, overrides, holds, earned, isExcused } = row;
  const details = [name && id, section, isLate && 'handed in late'].flatMap((each) => each || []);
  // While the score is withheld, the learner sees the instructor's comments but nothing that changes points.
  const lines = holds
    ? overrides.filter(({ kind }) => kind === 'comment').map(describeOverride)
    : (row.scoreLines ?? []);
  const adjusted = holds ? [] : (result?.checks ?? []).filter(({ isAdjusted }) => isAdjusted);
  const own =
    score !== null && earned !== undefined && earned !== score ? [`The grader's own score is ${earned}.`] : [];
  const remarks = [...gradingRemarks(row, rubric), ...lines, ...own];
  return {
    score,
    bonus: holds ? null : (row.bonus ?? null),
    marking: { name: name || id, details, remarks, isExcused },
    adjusted: new Map(adjusted.map((check) => [check.id, check.points])),
    explanation: explainNoGrading(row) + (score === null && !isExcused ? ' Talk to your instructor.' : ''),
  };
}

/**
 * What a group's one report shows: only the comments that all its members have. Returns undefined if their points
 * differ, since no report would then be true of each.
 */
export function groupFeedbackOf(members: LearnerRow[], rubric: ClassRubric): LearnerFeedback | undefined {
  const graded = members.filter(({ isExcused }) => !isExcused);
  const changesOf = ({ overrides }: LearnerRow): string =>
    overrides
      .flatMap((each) => (each.kind === 'comment' || each.kind === 'extension' ? [] : describeOverride(each)))
      .join();
  const [first] = graded;
  if (!first?.group || graded.some((row) => row.score !== first.score || changesOf(row) !== changesOf(first)))
    return undefined;
  const feedback = learnerFeedbackOf(first, rubric);
  const everyones = graded.map((row) => learnerFeedbackOf(row, rubric).marking.remarks);
  const remarks = feedback.marking.remarks.filter((remark) => everyones.every((own) => own.includes(remark)));
  return { ...feedback, marking: { name: first.group, details: [], remarks } };
}

function explainNoGrading({ status, unreadableCause }: LearnerRow): string {
  if (status === 'missing') return 'No work of yours was found, so nothing was graded.';
  if (status !== 'unreadable') return 'The grader could not finish, through no fault of yours.';
  return `Your upload could not be read as the lab's files, so it was not graded. ${unreadableCause}`;
}

export function markedResult(result: Result, { score, bonus, marking, adjusted }: LearnerFeedback): MarkedResult {
  const checks = result.checks.map((check) => {
    const points = adjusted.get(check.id);
    return points === undefined ? check : { ...check, points, isAdjusted: true };
  });
  return { ...result, score, bonus, checks, marking };
}

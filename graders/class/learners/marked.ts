// Combines a learner's final score and remarks with the grader's result, as the data for report.md and report.html.
import type { MarkedResult, Marking, UngradedFeedback } from '../../result/marked.ts';
import type { Result } from '../../result/result.ts';
import { describeOverride, gradingRemarks } from './explain.ts';
import type { LearnerRow, Rubric } from './row.ts';

/** The final score, remarks and overridden points that a learner's reports show. */
export interface LearnerMarks extends Pick<Result, 'score' | 'bonus'> {
  marking: Marking;
  /** The points of the checks that the instructor set, by id. */
  adjusted: Map<string, number>;
  /** Tells the learner why their work was not graded. It is shown only if there is no result. */
  explanation: string;
}

export function learnerMarksOf(row: LearnerRow, rubric: Rubric): LearnerMarks {
  const { id, name, section, isLate, score = null, bonus = null, result, overrides } = row;
  const details = [name && id, section, isLate && 'handed in late'].flatMap((each) => each || []);
  // While the score is withheld, the learner sees the instructor's comments but not the overrides that change points.
  const shown = overrides.filter(({ kind }) => kind === 'comment' || row.heldScore === undefined);
  const isAtLimit =
    (score === 0 || score === rubric.maxWithBonus) && overrides.some(({ kind }) => kind === 'adjustment');
  const limits = isAtLimit ? [`A score stays between 0 and ${rubric.maxWithBonus}.`] : [];
  const remarks = [...gradingRemarks(row, rubric), ...shown.map(describeOverride), ...limits];
  const adjusted = (result?.checks ?? []).filter(({ isAdjusted }) => isAdjusted);
  return {
    score,
    bonus,
    marking: { name: name || id, details, remarks },
    adjusted: new Map(adjusted.map((check) => [check.id, check.points])),
    explanation: explainNoGrading(row),
  };
}

function explainNoGrading({ status, unreadableCause }: LearnerRow): string {
  if (status === 'missing') return 'No work of yours was found, so nothing was graded.';
  if (status !== 'unreadable') return 'The grader could not finish, through no fault of yours.';
  return `Your upload could not be read as the lab's files, so it was not graded. ${unreadableCause}`;
}

export function markedResult(result: Result, { score, bonus, marking, adjusted }: LearnerMarks): MarkedResult {
  const checks = result.checks.map((check) => {
    const points = adjusted.get(check.id);
    return points === undefined ? check : { ...check, points, isAdjusted: true };
  });
  const own =
    score !== null && result.score !== null && result.score !== score
      ? [`The grader's own score is ${result.score}.`]
      : [];
  return { ...result, score, bonus, checks, marking: { ...marking, remarks: [...marking.remarks, ...own] } };
}

export function ungradedFeedback(
  { score, marking, explanation }: LearnerMarks,
  lab: Result['lab'],
  maxScore: number,
): UngradedFeedback {
  return {
    lab,
    score,
    maxScore,
    marking,
    explanation: score === null ? `${explanation} Talk to your instructor.` : explanation,
  };
}

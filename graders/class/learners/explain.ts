// What a learner is told about their score, besides what the grader found.
import { oneLine } from '../../render/escape.ts';
import type { Override } from '../sheets/overrides.ts';
import type { LearnerRow, Rubric, ScoredRow } from './row.ts';

const appendReason = (what: string, reason: string): string => (what && reason ? `${what}: ${reason}` : what || reason);

export function describeOverride(override: Override): string {
  switch (override.kind) {
    case 'adjustment':
      return appendReason(`${override.points > 0 ? '+' : ''}${override.points} points`, override.reason);
    case 'score':
      return appendReason(`Score set to ${override.points}`, override.reason);
    case 'check':
      return appendReason(`${override.check} set to ${override.points} of ${override.maxPoints}`, override.reason);
    case 'comment':
      return appendReason(override.check ?? '', override.reason);
  }
}

export const GRADED_FROM_FIX = 'Graded from a copy that the instructor fixed.';

/** Sentences for the learner about anything unusual in their grading, such as group work or a score that is on hold. */
export function gradingRemarks(
  { status, group, isFixed, result, heldScore }: LearnerRow,
  { countBonus }: Rubric,
): string[] {
  const sentences = [
    status === 'missing' && 'Nothing was handed in.',
    result && group !== undefined && `Group: ${group}.`,
    isFixed && GRADED_FROM_FIX,
    heldScore !== undefined && 'Your instructor has yet to confirm the score.',
    result && countBonus && 'Bonus points count towards the score.',
  ];
  return sentences.filter((sentence) => typeof sentence === 'string');
}

/** The comment that goes with a grade, in a worksheet or on Canvas. */
export function gradeComment(row: ScoredRow, rubric: Rubric): string {
  const bonus = row.bonus === undefined || rubric.maxBonus === 0 ? '' : `, bonus ${row.bonus} of ${rubric.maxBonus}`;
  const changes = row.overrides.map((override) =>
    override.kind === 'adjustment'
      ? appendReason(`Adjusted by ${override.points}`, override.reason)
      : describeOverride(override),
  );
  const sentences = [
    `Score ${row.score} of ${rubric.maxScore}${bonus}.`,
    ...gradingRemarks(row, rubric),
    changes.join('; '),
  ];
  return oneLine(sentences.join(' ')).trim();
}

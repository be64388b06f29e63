// Computes a learner's final score from the grader's points and the instructor's overrides and settings.
import type { Tier } from '../../lab/check.ts';
import type { Override } from '../sheets/overrides.ts';
import { lettersAndDigits, roundPoints } from '../sheets/sheet.ts';
import { checkIdsInTier, type LearnerRow, type ResultSummary, type Rubric } from './row.ts';

const sum = (values: number[]): number => roundPoints(values.reduce((total, value) => total + value, 0));

function pointsInTier({ checks }: ResultSummary, tier: Tier, rubric: Rubric): number {
  const inTier = checkIdsInTier(rubric, tier);
  return sum(checks.filter(({ id }) => inTier.has(id)).map(({ points }) => points));
}

const totalPoints = (result: ResultSummary, rubric: Rubric): number =>
  pointsInTier(result, 'required', rubric) + (rubric.countBonus ? pointsInTier(result, 'bonus', rubric) : 0);

/** Returns the points that an override sets for the check `id`, or undefined if no override sets them. */
const overriddenPointsFor = (id: string, overrides: Override[]): number | undefined =>
  overrides.flatMap((override) => (override.kind === 'check' && override.check === id ? override.points : [])).at(0);

/** The text of the "automatic" column in reflections.csv: the grader's own points for a check, such as "3 of 5". */
export const automaticPointsCellText = (check: string, points: number, { checks }: Rubric): string =>
  `${points} of ${checks.find(({ id }) => id === check)?.maxPoints}`;

/**
 * Compares the answers in reflections.csv with the current ones, ignoring spaces and punctuation that a spreadsheet may
 * alter.
 */
export const areSameAnswers = (shown: string[], { answers }: ResultSummary['writtenAnswers'][number]): boolean =>
  lettersAndDigits(shown.join()) === lettersAndDigits(answers.map(({ answer }) => answer).join());

/**
 * Warns about points typed into the "automatic" column of reflections.csv, which would otherwise be silently ignored.
 */
function misplacedPointsNotes({ overrides, result }: LearnerRow, rubric: Rubric): string[] {
  return overrides.flatMap((override) => {
    if (override.kind !== 'comment' || !override.shown) return [];
    const { automatic, answers } = override.shown;
    const answerSet = result?.writtenAnswers.find(({ check }) => check === override.check);
    const isForOlderWork = /^[\d.]+ of \d+$/.test(automatic) && !(answerSet && areSameAnswers(answers, answerSet));
    if (
      isForOlderWork ||
      (answerSet && automatic === automaticPointsCellText(answerSet.check, answerSet.points, rubric))
    )
      return [];
    return `"${automatic}" is under "automatic" for ${override.check}, and that column is not read. Put your mark under "points".`;
  });
}

/**
 * Applies overrides of checks, then of the whole score, then adjustments. The total is clamped between 0 and the
 * maximum.
 */
export function withFinalScore(row: LearnerRow, rubric: Rubric, missingIsZero: boolean): LearnerRow {
  const { overrides } = row;
  const result = row.result && {
    ...row.result,
    checks: row.result.checks.map((check) => {
      const points = overriddenPointsFor(check.id, overrides);
      return points === undefined ? check : { ...check, points, isAdjusted: true };
    }),
  };
  const set = overrides.find((override) => override.kind === 'score')?.points;
  const earned = result ? totalPoints(result, rubric) : undefined;
  const base = set ?? earned ?? (missingIsZero && row.status === 'missing' ? 0 : undefined);
  const added = sum(overrides.flatMap((override) => (override.kind === 'adjustment' ? override.points : [])));
  const isChanged = overrides.some(({ kind }) => kind !== 'comment');

  const notes = [...row.notes, ...misplacedPointsNotes(row, rubric)];
  if (base === undefined && isChanged) notes.push('The override is not applied, since there is no score.');
  else if (!result && overrides.some(({ kind }) => kind === 'check'))
    notes.push("The override of a check's points is not applied, since nothing was graded.");
  return {
    ...row,
    result,
    notes,
    overrides: overrides.filter(({ kind, reason }) => kind !== 'comment' || reason),
    score: base === undefined ? undefined : Math.min(rubric.maxWithBonus, Math.max(0, roundPoints(base + added))),
    bonus: result && pointsInTier(result, 'bonus', rubric),
    adjustment: isChanged
      ? roundPoints((base ?? 0) + added - (row.result ? totalPoints(row.result, rubric) : 0))
      : undefined,
  };
}

/** A score on a gradebook's own scale, where `share` is 1 for full marks. */
export const scaleScore = (share: number, outOf: number): number => roundPoints(share * outOf);

// A learner's final score: the grader's, as the instructor's overrides and settings change it.
import type { Tier } from '../../lab/check.ts';
import type { Override } from '../sheets/overrides.ts';
import { rounded } from '../sheets/sheet.ts';
import { idsInTier, type Row, type Rubric, type Summary } from './row.ts';

const sum = (values: number[]): number => rounded(values.reduce((total, value) => total + value, 0));

function pointsOf({ checks }: Summary, tier: Tier, rubric: Rubric): number {
  const inTier = idsInTier(rubric, tier);
  return sum(checks.filter(({ id }) => inTier.has(id)).map(({ points }) => points));
}

const totalOf = (result: Summary, rubric: Rubric): number =>
  pointsOf(result, 'required', rubric) + (rubric.countBonus ? pointsOf(result, 'bonus', rubric) : 0);

/** The points that `overrides` set for a check, if they do. */
export const pointsSetFor = (id: string, overrides: Override[]): number | undefined =>
  overrides.flatMap((override) => (override.kind === 'check' && override.check === id ? override.points : [])).at(0);

/** Checks are set first, then the score, and adjustments are added last. The total stays between nothing and the most. */
export function marked(row: Row, rubric: Rubric, missingIsZero: boolean): Row {
  const { overrides } = row;
  const result = row.result && {
    ...row.result,
    checks: row.result.checks.map((check) => ({ ...check, points: pointsSetFor(check.id, overrides) ?? check.points })),
  };
  const set = overrides.find((override) => override.kind === 'score')?.points;
  const earned = result ? totalOf(result, rubric) : undefined;
  const isZero = missingIsZero && row.status === 'missing';
  const base = set ?? earned ?? (isZero && !row.isKnownToHaveWork ? 0 : undefined);
  const added = sum(overrides.flatMap((override) => (override.kind === 'adjustment' ? override.points : [])));
  const isChanged = overrides.some(({ kind }) => kind !== 'comment');

  const notes = [...row.notes];
  if (base === undefined && isZero)
    notes.push(
      'They have handed in, and this download lacks it, so they get no zero. Download all the work, or set the score in the overrides.',
    );
  if (base === undefined && isChanged) notes.push('The override is not applied, since there is no score.');
  else if (!result && overrides.some(({ kind }) => kind === 'check'))
    notes.push("The override of a check's points is not applied, since nothing was graded.");
  return {
    ...row,
    result,
    notes,
    score: base === undefined ? undefined : Math.min(rubric.ceiling, Math.max(0, rounded(base + added))),
    bonus: result && pointsOf(result, 'bonus', rubric),
    adjustment: isChanged ? rounded((base ?? 0) + added - (row.result ? totalOf(row.result, rubric) : 0)) : undefined,
  };
}

/** A score on a gradebook's own scale, where `share` is 1 for full marks. */
export const scaled = (share: number, outOf: number): number => rounded(share * outOf);

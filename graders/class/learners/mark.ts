// A learner's final score: the grader's, as the instructor's overrides and settings change it.
import type { Tier } from '../../lab/check.ts';
import type { Override } from '../sheets/overrides.ts';
import { rounded, squash } from '../sheets/sheet.ts';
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

/** What the sheet of written answers shows as the grader's own points for a check. */
export const automaticCell = (check: string, points: number, { checks }: Rubric): string =>
  `${points} of ${checks.find(({ id }) => id === check)?.maxPoints}`;

/** Whether a sheet showed the answers that the learner's work has now. A spreadsheet may change spaces and punctuation. */
export const showsAnswers = (shown: string[], { answers }: Summary['writings'][number]): boolean =>
  squash(shown.join()) === squash(answers.map(({ answer }) => answer).join());

/** A mark that was typed over the grader's own points in the sheet of written answers would be lost without a word. */
function typedOverAutomatic({ overrides, result }: Row, rubric: Rubric): string[] {
  return overrides.flatMap((override) => {
    if (override.kind !== 'comment' || !override.shown) return [];
    const { automatic, answers } = override.shown;
    const writing = result?.writings.find(({ check }) => check === override.check);
    const isForOlderWork = /^[\d.]+ of \d+$/.test(automatic) && !(writing && showsAnswers(answers, writing));
    if (isForOlderWork || (writing && automatic === automaticCell(writing.check, writing.points, rubric))) return [];
    return `"${automatic}" is under "automatic" for ${override.check}, and that column is not read. Put your mark under "points".`;
  });
}

/** Checks are set first, then the score, and adjustments are added last. The total stays between nothing and the most. */
export function marked(row: Row, rubric: Rubric, missingIsZero: boolean): Row {
  const { overrides } = row;
  const result = row.result && {
    ...row.result,
    checks: row.result.checks.map((check) => ({ ...check, points: pointsSetFor(check.id, overrides) ?? check.points })),
  };
  const set = overrides.find((override) => override.kind === 'score')?.points;
  const earned = result ? totalOf(result, rubric) : undefined;
  const base = set ?? earned ?? (missingIsZero && row.status === 'missing' ? 0 : undefined);
  const added = sum(overrides.flatMap((override) => (override.kind === 'adjustment' ? override.points : [])));
  const isChanged = overrides.some(({ kind }) => kind !== 'comment');

  const notes = [...row.notes, ...typedOverAutomatic(row, rubric)];
  if (base === undefined && isChanged) notes.push('The override is not applied, since there is no score.');
  else if (!result && overrides.some(({ kind }) => kind === 'check'))
    notes.push("The override of a check's points is not applied, since nothing was graded.");
  return {
    ...row,
    result,
    notes,
    overrides: overrides.filter(({ kind, reason }) => kind !== 'comment' || reason),
    score: base === undefined ? undefined : Math.min(rubric.ceiling, Math.max(0, rounded(base + added))),
    bonus: result && pointsOf(result, 'bonus', rubric),
    adjustment: isChanged ? rounded((base ?? 0) + added - (row.result ? totalOf(row.result, rubric) : 0)) : undefined,
  };
}

/** A score on a gradebook's own scale, where `share` is 1 for full marks. */
export const scaled = (share: number, outOf: number): number => rounded(share * outOf);

// The one pure function that turns the grader's result, the overrides and the roster into a learner's final score. An
// override is a row of the instructor's marks. It names a learner, or is a rule for all who meet its conditions.
import type { Tier } from '../../lab/check.ts';
import { type ClassRubric, checkIdsInTier, type LearnerRow, type ResultSummary } from '../learners/row.ts';
import { roundPoints } from '../sheets/sheet.ts';
import { checksLostTo, unmetCondition } from './conditions.ts';
import { describeOverride, type Override, placeOf, setsGrade, signedPoints, targetOf } from './override.ts';

/** The order in which overrides take effect, and in which a report lists them. */
const ORDER: Override['kind'][] = ['extension', 'excusal', 'check', 'score', 'scale', 'adjustment', 'comment'];

/**
 * `row.overrides` are the learner's own rows. In the row that is returned they are the overrides that took effect,
 * rules included, and there is a note for each of the learner's own that did not.
 */
export function withFinalScore(graded: LearnerRow, rules: Override[], rubric: ClassRubric): LearnerRow {
  const isExtended = graded.overrides.some((each) => each.kind === 'extension' && !unmetCondition(each, graded));
  const row = { ...graded, isLate: graded.isLate && !isExtended };
  const notes = [...row.notes];
  /** Drops the overrides for which there is a reason to, and notes that reason for a learner's own. */
  const dropping = (overrides: Override[], reasonFor: (override: Override) => string | undefined): Override[] =>
    overrides.filter((override) => {
      const reason = reasonFor(override);
      if (reason && !override.isRule)
        notes.push(`"${describeOverride(override)}" (${placeOf(override)}) is not applied, since ${reason}.`);
      return !reason;
    });

  // An extension makes work count as on time, so its own conditions are tested on the row as it was before.
  const selected = dropping([...row.overrides, ...rules], (each) =>
    unmetCondition(each, each.kind === 'extension' ? graded : row),
  ).flatMap((each) => (each.kind === 'refund' ? refundByCheck(each, row, rubric) : each));
  const outranked = selected.filter((each) => isOutranked(each, selected, rubric));
  const prevailing = selected.filter((each) => !outranked.includes(each));
  const overrides = dropping(prevailing, (each) => whyWithoutEffect(each, prevailing, row, rubric))
    .filter(({ kind, reason }) => kind !== 'comment' || reason)
    .sort((a, b) => ORDER.indexOf(a.kind) - ORDER.indexOf(b.kind));
  return { ...row, notes, overrides, outranked, ...addUp(row, overrides, rubric) };
}

/** Turns a share of all that a mistake cost into points for each check that it failed or blocked. One has the reason. */
function refundByCheck(refund: Override, row: LearnerRow, { checks }: ClassRubric): Override[] {
  return checksLostTo(refund.conditions.mistake, row).flatMap(({ id, points: earned }, index) => {
    const maxPoints = checks.find((check) => check.id === id)?.maxPoints ?? 0;
    const points = roundPoints(earned + (refund.share ?? 0) * (maxPoints - earned));
    const reason = index === 0 ? refund.reason : '';
    return maxPoints > earned ? { ...refund, kind: 'check', check: id, points, maxPoints, reason } : [];
  });
}

const countsTowardsScore = (id: string, rubric: ClassRubric): boolean =>
  checkIdsInTier(rubric, 'required').has(id) || (rubric.countBonus && checkIdsInTier(rubric, 'bonus').has(id));

/** A learner's own score outranks every rule, and their own points for a check outrank a rule that would undo them. */
function isOutranked(override: Override, all: Override[], rubric: ClassRubric): boolean {
  if (!override.isRule || override.kind === 'comment') return false;
  const outranks = (own: Override): boolean =>
    setsGrade(own) ||
    (own.kind === 'check' &&
      (own.check === targetOf(override) || (setsGrade(override) && countsTowardsScore(own.check, rubric))));
  return all.some((each) => !each.isRule && outranks(each));
}

const isExcused = ({ entry }: LearnerRow, overrides: Override[]): boolean =>
  Boolean(entry?.isExcused) || overrides.some(({ kind }) => kind === 'excusal');

const getsAutomaticZero = ({ status, isOffRoster }: LearnerRow, { missingIsZero }: ClassRubric): boolean =>
  missingIsZero && status === 'missing' && !isOffRoster;

function whyWithoutEffect(
  override: Override,
  all: Override[],
  row: LearnerRow,
  rubric: ClassRubric,
): string | undefined {
  const { kind } = override;
  if (kind === 'comment' || kind === 'extension' || kind === 'excusal') return undefined;
  if (row.entry?.isExcused) return 'the gradebook has them as excused';
  // Two overrides that both set the grade are a conflict, which withholds the score later.
  if (kind === 'score') return undefined;
  if (isExcused(row, all)) return 'they are excused';
  // A rule changes only graded work. Otherwise a bonus for a section would lift the zeros of those who sent none.
  if (!row.result && (kind === 'check' || override.isRule)) return 'nothing was graded';
  const isScoreSet = all.some((each) => each.kind === 'score');
  if (kind === 'check')
    return isScoreSet && checkIdsInTier(rubric, 'required').has(override.check) ? 'their score is set' : undefined;
  return row.result || isScoreSet || getsAutomaticZero(row, rubric) ? undefined : 'there is no score';
}

function pointsInTier({ checks }: ResultSummary, tier: Tier, rubric: ClassRubric): number {
  const inTier = checkIdsInTier(rubric, tier);
  return roundPoints(checks.reduce((total, { id, points }) => total + (inTier.has(id) ? points : 0), 0));
}

const totalOf = (result: ResultSummary, rubric: ClassRubric): number =>
  roundPoints(
    pointsInTier(result, 'required', rubric) + (rubric.countBonus ? pointsInTier(result, 'bonus', rubric) : 0),
  );

type Totals = Pick<LearnerRow, 'result' | 'earned' | 'score' | 'bonus' | 'adjustment' | 'isExcused' | 'scoreLines'>;

/** Applies the overrides in order, and writes a line for each step, so that the lines add up to the score. */
function addUp(row: LearnerRow, overrides: Override[], rubric: ClassRubric): Totals {
  const result = row.result && {
    ...row.result,
    checks: row.result.checks.map((check) => {
      const set = overrides.find((each) => targetOf(each) === check.id);
      return set?.kind === 'check' ? { ...check, points: set.points, earned: check.points, isAdjusted: true } : check;
    }),
  };
  const earned = row.result && totalOf(row.result, rubric);
  const scoreLines: string[] = [];
  let total = result ? totalOf(result, rubric) : getsAutomaticZero(row, rubric) ? 0 : undefined;
  for (const override of overrides) {
    const before = total ?? 0;
    if (override.kind === 'score') total = override.points;
    if (override.kind === 'scale') total = roundPoints(before * (override.share ?? 1));
    if (override.kind === 'adjustment') total = roundPoints(before + override.points);
    const change = override.kind === 'scale' ? ` (${signedPoints(roundPoints((total ?? 0) - before))})` : '';
    scoreLines.push(describeOverride(override) + change);
  }
  if (isExcused(row, overrides)) return { result, earned, scoreLines, isExcused: true };
  if (total === undefined) return { scoreLines };

  const score = Math.min(rubric.maxWithBonus, Math.max(0, total));
  if (score !== total)
    scoreLines.push(
      `A score stays between 0 and ${rubric.maxWithBonus} (${signedPoints(roundPoints(score - total))}).`,
    );
  const isChanged = overrides.some(({ kind }) => kind !== 'comment' && kind !== 'extension');
  const adjustment = isChanged ? roundPoints(total - (earned ?? 0)) : undefined;
  return { result, earned, score, scoreLines, adjustment, bonus: result && pointsInTier(result, 'bonus', rubric) };
}

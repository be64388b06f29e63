// Parses one row of an overrides file, the instructor's sheet of marks, into what the row does and its conditions.
import { InputError } from '../../base/errors.ts';
import { unknownNameMessage } from '../../base/show.ts';
import type { Conditions, Effect } from '../marks/override.ts';
import { lettersAndDigits, parseNumber, roundPoints } from './sheet.ts';

export type OverrideCells = Record<
  'mistake' | 'section' | 'late' | 'points' | 'score' | 'scale' | 'extension' | 'check' | 'reason',
  string
>;

/** The maximum points against which overrides are validated and percentages are computed. */
export interface PointLimits {
  maxScore: number;
  /** The highest possible score. It exceeds `maxScore` if bonus points count towards the score. */
  maxWithBonus: number;
  checks: { id: string; maxPoints: number }[];
}

/** `share` is the amount as a fraction, if it was typed as a percentage. */
type ParsedEffect = Effect & { share?: number };

export const isExcusal = (cell: string | undefined): boolean => /^ex(cused)?$/i.test(cell ?? '');

function parseYesOrNo(cell: string, column: string): boolean | undefined {
  if (/^(yes|y|true|x|1)$/i.test(cell) || cell.toLowerCase() === column) return true;
  if (/^(no|n|false|0)$/i.test(cell)) return false;
  if (cell) throw new InputError(`"${cell}" is under ${column}, which takes yes or no.`);
  return undefined;
}

export const parseConditions = ({ mistake, section, late }: OverrideCells): Conditions => ({
  mistake: mistake.toLowerCase() || undefined,
  section: section || undefined,
  isLate: parseYesOrNo(late, 'late'),
});

/** A row may do several things, or none. One in a sheet of written answers is kept even if it is blank, so that it can be checked. */
export function parseEffects(cells: OverrideCells, limits: PointLimits, isInAnswersSheet: boolean): ParsedEffect[] {
  const { points, score, scale, check, reason } = cells;
  if (points && score)
    throw new InputError('it has both points and a score. Give one, or put each on a row of its own.');
  if (check && scale) throw new InputError('a scale is for the whole score. Give a check a percentage under points.');
  const effects: ParsedEffect[] = [];
  if (check && (points || score)) effects.push(parseCheckPoints(cells, limits));
  else if (score) effects.push(parseScore(score, limits));
  else if (points) effects.push({ kind: 'adjustment', ...parsePoints(points, limits.maxScore) });
  if (scale) effects.push({ kind: 'scale', share: parseScale(scale) });
  if (parseYesOrNo(cells.extension, 'extension')) effects.push({ kind: 'extension' });
  if (effects.length > 0 || !(reason || isInAnswersSheet)) return effects;
  return [
    { kind: 'comment', check: check && !meansAllChecks(check, limits) ? findCheck(check, limits).id : undefined },
  ];
}

const meansAllChecks = (name: string, { checks }: PointLimits): boolean =>
  lettersAndDigits(name) === 'all' && !checks.some(({ id }) => id === 'all');

function findCheck(name: string, { checks }: PointLimits): PointLimits['checks'][number] {
  const found = checks.find(({ id }) => lettersAndDigits(id) === lettersAndDigits(name));
  if (found) return found;
  const ids = checks.map(({ id }) => id);
  throw new InputError(unknownNameMessage('check', name, ids));
}

function parseCheckPoints({ check, mistake, points, score }: OverrideCells, limits: PointLimits): ParsedEffect {
  const cell = points || score;
  if (meansAllChecks(check, limits)) {
    if (!mistake) throw new InputError('"all" means all that one mistake cost, so the row needs a mistake.');
    const { share } = parsePointsInRange(cell, 100, 100, 'the percentage');
    if (share === undefined)
      throw new InputError(`with "all", points are a percentage, such as 50%, and not "${cell}".`);
    return { kind: 'refund', share };
  }
  const { id, maxPoints } = findCheck(check, limits);
  if (cell.startsWith('+'))
    throw new InputError(`a check's points are set, not added to. Write "${cell}" as the total.`);
  return { kind: 'check', check: id, maxPoints, ...parsePointsInRange(cell, maxPoints, maxPoints, id) };
}

function parseScore(cell: string, { maxScore, maxWithBonus }: PointLimits): ParsedEffect {
  if (isExcusal(cell)) return { kind: 'excusal' };
  if (cell.startsWith('+')) throw new InputError(`a score is set, not added to. Put "${cell}" under points.`);
  return { kind: 'score', ...parsePointsInRange(cell, maxScore, maxWithBonus, 'a score') };
}

function parseScale(cell: string): number {
  const { value = -1, isPercentage = false } = parseAmount(cell) ?? {};
  // Without its percent sign, a small number such as 0.9 could be a factor or a percentage.
  if (value < 0 || cell.startsWith('+') || (!isPercentage && value > 0 && value <= 2))
    throw new InputError(`"${cell}" is under scale, which takes the percentage of the score to keep, such as 90%.`);
  return value / 100;
}

export function parseAmount(cell: string | undefined): { value: number; isPercentage: boolean } | undefined {
  const text = (cell ?? '').normalize('NFKC');
  const value = parseNumber(text.replace(/%(?=\)?$)/, ''));
  return value === undefined ? undefined : { value, isPercentage: text.includes('%') };
}

/** A number of points, or a percentage of `whole`. */
function parsePoints(cell: string, whole: number): { points: number; share?: number } {
  const amount = parseAmount(cell);
  if (!amount) throw new InputError(`"${cell}" is not a number of points, such as 5, -10, 2.5 or -10%.`);
  const { value, isPercentage } = amount;
  return isPercentage
    ? { points: roundPoints((value * whole) / 100), share: value / 100 }
    : { points: roundPoints(value) };
}

function parsePointsInRange(cell: string, whole: number, max: number, what: string): ReturnType<typeof parsePoints> {
  const parsed = parsePoints(cell, whole);
  if (parsed.points < 0 || parsed.points > max)
    throw new InputError(`"${cell}" is out of range: ${what} is from 0 to ${max}.`);
  return parsed;
}

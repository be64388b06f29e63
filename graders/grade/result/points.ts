// Turns statuses into points. This needs nothing from a run, so a change of points is worked out from a stored result.
import type { Course } from '../../lab/course/course.ts';
import type { CheckResult, Result } from './result.ts';

/**
 * A check's points, with partial credit rounded down. The 1e-9 offsets floating-point error, which makes 0.29 * 100
 * just under 29.
 */
export const earnedPoints = (
  { status, share = 0 }: Pick<CheckResult, 'status' | 'share'>,
  maxPoints: number,
): number => (status === 'passed' ? maxPoints : Math.floor(maxPoints * share + 1e-9));

export function totalScores(checks: CheckResult[]): Pick<Result, 'score' | 'maxScore' | 'bonus' | 'maxBonus'> {
  const hasNoErrors = checks.every(({ status }) => status !== 'error');
  const sum = (tier: CheckResult['tier'], field: 'points' | 'maxPoints'): number =>
    checks.reduce((total, check) => total + (check.tier === tier ? check[field] : 0), 0);
  return {
    score: hasNoErrors ? sum('required', 'points') : null,
    maxScore: sum('required', 'maxPoints'),
    bonus: hasNoErrors ? sum('bonus', 'points') : null,
    maxBonus: sum('bonus', 'maxPoints'),
  };
}

/** Rescores a stored result with the course's current points. The result must have the same checks as `course`. */
export function withCurrentPoints(result: Result, course: Course): Result {
  const checks = result.checks.map((check) => {
    const maxPoints = course.checks.find(({ id }) => id === check.id)?.points ?? check.maxPoints;
    return { ...check, points: earnedPoints(check, maxPoints), maxPoints };
  });
  return { ...result, ...totalScores(checks), settingsHash: course.hash, checks };
}

import { pointsInTier } from '../../lab/check.ts';
import type { Course } from '../../lab/course/course.ts';
import type { ClassRubric } from './row.ts';

/** The checks, the points and the settings that decide a class's scores, as plain data that the pages can use too. */
export function classRubricOf({ lab, settings, checks: active }: Course, hasLiveModel: boolean): ClassRubric {
  const checks = active
    .filter(({ tier }) => tier !== 'live' || hasLiveModel)
    .map(({ id, title, tier, step, points }) => ({ id, title, tier, labStep: step, maxPoints: points }));
  const [maxScore, maxBonus] = [pointsInTier(active, 'required'), pointsInTier(active, 'bonus')];
  const countBonus = Boolean(settings.countBonus);
  return {
    title: lab.title,
    checks,
    maxScore,
    maxBonus,
    countBonus,
    missingIsZero: Boolean(settings.missingIsZero),
    maxWithBonus: maxScore + (countBonus ? maxBonus : 0),
  };
}

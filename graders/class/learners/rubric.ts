import type { Course } from '../../course/course.ts';
import type { Rubric } from './row.ts';

export function rubricOf({ lab, settings, checks: active }: Course, hasLiveModel: boolean): Rubric {
  const checks = active
    .filter(({ tier }) => tier !== 'live' || hasLiveModel)
    .map(({ id, title, tier, step, points }) => ({ id, title, tier, labStep: step, maxPoints: points }));
  const pointsIn = (tier: string): number =>
    checks.reduce((sum, check) => sum + (check.tier === tier ? check.maxPoints : 0), 0);
  const [maxScore, maxBonus] = [pointsIn('required'), pointsIn('bonus')];
  const countBonus = Boolean(settings.countBonus);
  return { title: lab.title, checks, maxScore, maxBonus, countBonus, ceiling: maxScore + (countBonus ? maxBonus : 0) };
}

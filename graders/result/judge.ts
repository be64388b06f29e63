import type { Check, Finding } from '../../checks/check.ts';
import { hintsFor } from '../../checks/mistakes/index.ts';
import { RUBRIC } from '../../checks/rubric.ts';
import { messageOf } from '../base/errors.ts';
import type { Settings } from '../course/settings.ts';
import type { Evidence } from '../evidence/evidence.ts';
import type { CheckResult, Result } from './result.ts';

type Outcome = Omit<CheckResult, 'id' | 'title' | 'tier' | 'points' | 'maxPoints'>;

/** The checks that the settings have not dropped. */
export const activeChecks = ({ points }: Settings): Check[] => RUBRIC.filter(({ id }) => points[id] !== 0);

function resultOf(check: Check, settings: Settings, { status, ...rest }: Outcome): CheckResult {
  const { id, title, tier } = check;
  const maxPoints = settings.points[id] ?? check.points;
  return { id, title, tier, status, points: status === 'passed' ? maxPoints : 0, maxPoints, ...rest };
}

/** Every check is tried, whatever it needs. What it needs only decides whether a miss is `failed` or `blocked`. */
export function judge(evidence: Evidence, settings: Settings): CheckResult[] {
  const results = new Map<string, CheckResult>();
  const explainedBy = new Map<string, string>();
  const hints = hintsFor(evidence.words);

  function miss(check: Check, { sharedCause, ...found }: Finding): Outcome {
    const unmet = allNeeds(check)
      .flatMap(({ id }) => results.get(id) ?? [])
      .filter(({ status }) => status !== 'passed');
    const [earliest] = [...results.values()].filter((result) => unmet.includes(result));
    const blockedBy = earliest?.blockedBy ?? earliest?.id ?? explainedBy.get(sharedCause ?? '');
    if (blockedBy) return { status: 'blocked', blockedBy, message: `Blocked by ${blockedBy}.` };
    if (sharedCause) explainedBy.set(sharedCause, check.id);
    const where = found.where ?? evidence.places[check.about];
    return { ...found, input: found.input ?? where.file, where, hint: `${check.step}: ${hints[found.mistake]}` };
  }

  function outcomeOf(check: Check): Outcome {
    const notRun = evidence.notRun[check.id];
    if (notRun) return { status: 'skipped', message: notRun };
    try {
      const verdict = check.judge(evidence);
      return verdict.status === 'failed' ? miss(check, verdict) : verdict;
    } catch (error) {
      return { status: 'error', message: `The grader failed: ${messageOf(error)}` };
    }
  }

  for (const check of activeChecks(settings)) results.set(check.id, resultOf(check, settings, outcomeOf(check)));
  return [...results.values()];
}

const allNeeds = (check: Check): Check[] => check.needs.flatMap((need) => [need, ...allNeeds(need)]);

/** The results when nothing could be observed, through no fault of the learner's. */
export const allInError = (settings: Settings, message: string): CheckResult[] =>
  activeChecks(settings).map((check) =>
    resultOf(check, settings, check.live ? { status: 'skipped', message: 'Not run.' } : { status: 'error', message }),
  );

export function totals(checks: CheckResult[]): Pick<Result, 'score' | 'maxScore' | 'bonus' | 'maxBonus'> {
  const isSound = checks.every(({ status }) => status !== 'error');
  const sum = (tier: CheckResult['tier'], field: 'points' | 'maxPoints'): number =>
    checks.reduce((total, check) => total + (check.tier === tier ? check[field] : 0), 0);
  return {
    score: isSound ? sum('required', 'points') : null,
    maxScore: sum('required', 'maxPoints'),
    bonus: isSound ? sum('bonus', 'points') : null,
    maxBonus: sum('bonus', 'maxPoints'),
  };
}

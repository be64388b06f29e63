// Turns the checks' verdicts on the evidence into statuses and points.
import { messageOf } from '../base/errors.ts';
import type { Course } from '../course/course.ts';
import { type Evidence, namedCases } from '../evidence/evidence.ts';
import { seenOf } from '../evidence/seen.ts';
import type { Case, Seen } from '../lab/case.ts';
import type { Cases, Check, Finding, SeenIn, Verdict } from '../lab/check.ts';
import type { Graded } from '../lab/lab.ts';
import type { Submission } from '../submission/submission.ts';
import { failureOf, notStarted } from './failure.ts';
import type { CheckResult, Result } from './result.ts';

type Ruling = Omit<CheckResult, 'id' | 'title' | 'tier' | 'labStep' | 'points' | 'maxPoints'>;

const STATUSES = ['passed', 'failed', 'skipped', 'not-begun'];

function resultOf({ id, title, tier, step, headline, points }: Check, { status, ...rest }: Ruling): CheckResult {
  return {
    id,
    title,
    tier,
    labStep: step,
    headline,
    status,
    points: status === 'passed' ? points : 0,
    maxPoints: points,
    ...rest,
  };
}

/** Reads the evidence as the course's lab does. */
export function readerOf(evidence: Evidence, course: Course, submission: Submission): Graded['seenIn'] {
  const names = namedCases(course.checks);
  const binding = course.lab.languages[evidence.language];
  return (testCase) =>
    binding && seenOf(testCase, evidence.runs[names.get(testCase) ?? ''], evidence, binding, submission);
}

/** Every check is tried, whatever it needs. What it needs only decides whether a miss is `failed` or `blocked`. */
export function judge(evidence: Evidence, course: Course, submission: Submission): Pick<Result, 'checks' | 'sections'> {
  const seenIn = readerOf(evidence, course, submission);
  const names = namedCases(course.checks);
  const results = new Map<string, CheckResult>();
  const explainedBy = new Map<string, string>();
  const failures: Graded['failures'] = [];
  const allNeeds = (id: string): string[] =>
    (course.lab.checks.find((check) => check.id === id)?.needs ?? []).flatMap((need) => [need, ...allNeeds(need)]);

  function miss(check: Check, found: Finding): Ruling {
    const needs = allNeeds(check.id);
    const earliest = [...results.values()].find(({ id, status }) => needs.includes(id) && status !== 'passed');
    const blockedBy = earliest?.blockedBy ?? earliest?.id ?? explainedBy.get(found.sharedCause ?? '');
    if (blockedBy) return { status: 'blocked', blockedBy, message: `Blocked by ${blockedBy}.` };
    if (found.sharedCause) explainedBy.set(found.sharedCause, check.id);
    failures.push({ ...found, check: check.id });
    return { ...failureOf(found, check), case: names.get(found.run.case) };
  }

  function verdictOn(check: Check): Verdict {
    const read = (testCase: Case): Seen | undefined => seenIn(testCase);
    const seen = Object.entries(check.cases).map(([name, testCase]) => [
      name,
      Array.isArray(testCase) ? testCase.map(read) : read(testCase),
    ]);
    const hasCheck = (id: string): boolean => course.checks.some((each) => each.id === id);
    const verdict = check.judge(Object.fromEntries(seen) as SeenIn<Cases>, { hasCheck }) ?? { status: 'passed' };
    if (!STATUSES.includes(verdict.status))
      throw new Error(`the judge of ${check.id} must return a finding, passed(), or nothing`);
    return verdict;
  }

  function rulingOn(check: Check): Ruling {
    const notRun = evidence.notRun[check.id];
    if (notRun) return { status: 'skipped', message: notRun };
    try {
      const verdict = verdictOn(check);
      if (verdict.status !== 'not-begun') return verdict.status === 'failed' ? miss(check, verdict) : verdict;
      return check.tier === 'required'
        ? miss(check, notStarted(verdict))
        : { status: 'skipped', message: `Not begun: ${verdict.what}.` };
    } catch (error) {
      return { status: 'error', message: `The grader failed: ${course.module?.describe(error) ?? messageOf(error)}` };
    }
  }

  for (const check of course.checks) results.set(check.id, resultOf(check, rulingOn(check)));
  const sections = (course.lab.sections ?? []).flatMap((section) => section({ seenIn, failures }) ?? []);
  return { checks: [...results.values()], sections };
}

/** The results when nothing could be observed, through no fault of the learner's. */
export const allInError = ({ checks }: Course, message: string): CheckResult[] =>
  checks.map((check) =>
    resultOf(check, check.tier === 'live' ? { status: 'skipped', message: 'Not run.' } : { status: 'error', message }),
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

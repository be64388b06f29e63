// Asks each check for its verdict on the evidence (a submission's recorded runs), and gives it a status and points.
import { errorMessageOf } from '../../base/errors.ts';
import type { Case, Seen } from '../../lab/case.ts';
import type { Cases, Check, Finding, RunsByCase, Verdict } from '../../lab/check.ts';
import type { Course } from '../../lab/course/course.ts';
import type { SectionInput } from '../../lab/lab.ts';
import { validateVerdict } from '../../lab/schemas.ts';
import { decodeUtf8, type Submission } from '../../submission/submission.ts';
import { type Evidence, namedCases } from '../evidence/evidence.ts';
import { toSeen } from '../evidence/seen.ts';
import { answersSection } from './answers-section.ts';
import { explainFinding, failureFields, notStartedFinding } from './failure.ts';
import { earnedPoints } from './points.ts';
import type { CheckResult, Result } from './result.ts';
import { stepOfLine } from './step-of-line.ts';

function createCheckResult(
  check: Check,
  status: CheckResult['status'],
  details: Partial<CheckResult> = {},
): CheckResult {
  const { id, title, tier, step, headline, points } = check;
  return {
    id,
    title,
    tier,
    labStep: step,
    headline,
    status,
    points: earnedPoints({ status, ...details }, points),
    maxPoints: points,
    ...details,
  };
}

/** Gives a case's run in the form that checks get it. */
type RunReader = SectionInput['seenIn'];

export function runReaderOf(evidence: Evidence, course: Course): RunReader {
  const names = namedCases(course.checks);
  const binding = course.lab.languages[evidence.language];
  const alreadyRead = new Map<Case, Seen | undefined>();
  return <TestCase extends Case>(testCase: TestCase) => {
    const runs = evidence.runs[names.get(testCase) ?? ''];
    const seen = alreadyRead.get(testCase) ?? (binding && toSeen(testCase, runs, evidence, binding));
    alreadyRead.set(testCase, seen);
    return seen as Seen<TestCase> | undefined;
  };
}

function verdictOn(check: Check, seenIn: RunReader, course: Course): Verdict {
  const read = (testCase: Case): Seen | undefined => seenIn(testCase);
  const seen = Object.entries(check.cases).map(([name, testCase]) => [
    name,
    Array.isArray(testCase) ? testCase.map(read) : read(testCase),
  ]);
  const hasCheck = (id: string): boolean => course.checks.some((each) => each.id === id);
  const verdict = check.judge(Object.fromEntries(seen) as RunsByCase<Cases>, { hasCheck }) ?? { status: 'passed' };
  validateVerdict(verdict, `the judge of ${check.id}`);
  return verdict;
}

/** Whether one check passes on the evidence so far. If its judge throws, `judge` reports that later. */
export function checkPasses(check: Check, evidence: Evidence, course: Course): boolean {
  try {
    return !evidence.notRun[check.id] && verdictOn(check, runReaderOf(evidence, course), course).status === 'passed';
  } catch {
    return false;
  }
}

/**
 * Judges every check, even one whose prerequisite has failed. A failed prerequisite only changes the dependent check's
 * status from `failed` to `blocked`.
 */
export function judge(
  evidence: Evidence,
  course: Course,
  submission: Submission,
): Pick<Result, 'checks' | 'sections' | 'notes'> {
  const seenIn = runReaderOf(evidence, course);
  // All the runs of one case share one `everyRun` array, so that array identifies the case.
  const nameOfCase = ({ everyRun }: Seen): string | undefined =>
    [...namedCases(course.checks)].find(([declared]) => seenIn(declared)?.everyRun === everyRun)?.[1];
  const results = new Map<string, CheckResult>();
  const firstCheckByCause = new Map<string, string>();
  const failures: SectionInput['failures'] = [];
  const allNeeds = (id: string): string[] =>
    (course.lab.checks.find((check) => check.id === id)?.needs ?? []).flatMap((need) => [need, ...allNeeds(need)]);

  function failedOrBlocked(check: Check, found: Finding): CheckResult {
    const needs = allNeeds(check.id);
    const unmetNeed = [...results.values()].find(({ id, status }) => needs.includes(id) && status !== 'passed');
    const blockedBy = unmetNeed?.blockedBy ?? unmetNeed?.id ?? firstCheckByCause.get(found.sharedCause ?? '');
    // A check with partial credit is never blocked, so the learner is told how to earn the rest of its points.
    if (blockedBy && !found.share)
      return createCheckResult(check, 'blocked', { blockedBy, message: `Blocked by ${blockedBy}.` });
    if (found.sharedCause) firstCheckByCause.set(found.sharedCause, check.id);
    const failure = explainFinding(found, submission);
    const { outcome } = found.run;
    const { file, line } = failure.where;
    const didNotLoad = (outcome.kind === 'stopped' && outcome.isAtLoad) || undefined;
    const labStep =
      didNotLoad && line
        ? stepOfLine(decodeUtf8(submission.files.get(file)).split('\n', line), check, course)
        : check.step;
    // Remarks all make the same point, so only the first is shown.
    const remark = failures.some((earlier) => earlier.remark) ? undefined : failure.remark;
    failures.push({ ...failure, check: check.id });
    return createCheckResult(check, 'failed', {
      ...failureFields({ ...failure, remark }, labStep),
      case: nameOfCase(found.run),
      share: found.share,
      didNotLoad,
    });
  }

  function judgeCheck(check: Check): CheckResult {
    const notRun = evidence.notRun[check.id];
    if (notRun) return createCheckResult(check, 'skipped', { message: notRun });
    try {
      const verdict = verdictOn(check, seenIn, course);
      if (verdict.status === 'failed') return failedOrBlocked(check, verdict);
      if (verdict.status !== 'not-begun') return createCheckResult(check, verdict.status, verdict);
      if (check.tier === 'required') return failedOrBlocked(check, notStartedFinding(verdict));
      return createCheckResult(check, 'skipped', { message: `Not begun: ${verdict.what}.` });
    } catch (error) {
      const message = `The grader failed: ${course.module?.describe(error) ?? errorMessageOf(error)}`;
      return createCheckResult(check, 'error', { message });
    }
  }

  for (const check of course.checks) results.set(check.id, judgeCheck(check));
  const sections = (course.lab.sections ?? []).flatMap((section) => section({ seenIn, failures }) ?? []);
  const answers = course.checks.flatMap((check) => answersSection(check, seenIn, course.files) ?? []);
  return {
    checks: [...results.values()],
    sections: [...sections, ...answers],
    notes: course.lab.notes?.({ seenIn, failures }) ?? [],
  };
}

/** The results when nothing could be observed, through no fault of the learner's. */
export const errorResultsForAllChecks = ({ checks }: Course, message: string): CheckResult[] =>
  checks.map((check) =>
    check.tier === 'live'
      ? createCheckResult(check, 'skipped', { message: 'Not run.' })
      : createCheckResult(check, 'error', { message }),
  );

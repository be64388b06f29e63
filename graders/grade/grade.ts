// Grades one submission: runs the lab's test cases in each language that it has, and builds the best one's result.
import { errorMessageOf, MachineError } from '../base/errors.ts';
import { manifest } from '../base/package.ts';
import type { Case, Run } from '../lab/case.ts';
import type { Course } from '../lab/course/course.ts';
import { type Binding, requiredFilesOf } from '../lab/lab.ts';
import type { LanguageName } from '../run/language.ts';
import { LANGUAGES } from '../run/languages.ts';
import { formatCell, formatSourceLocation, type Place, stoppedBy } from '../run/outcome.ts';
import { findSandbox } from '../run/sandbox/select.ts';
import { withExpectedNames } from '../submission/lab-files.ts';
import type { NotebookFile } from '../submission/notebook.ts';
import { isStarterCode } from '../submission/notebook-files.ts';
import { maskDeep } from '../submission/secrets.ts';
import { decodeUtf8, type Submission } from '../submission/submission.ts';
import { countedScore, hasEveryPoint } from './counted-score.ts';
import { type Evidence, namedCases } from './evidence/evidence.ts';
import { type LiveOptions, needsLiveModel, runLiveCases } from './live.ts';
import { fileNotes } from './result/intake-notes.ts';
import { errorResultsForAllChecks, judge } from './result/judge.ts';
import { forgeryNotes, portabilityNotes } from './result/notes.ts';
import { totalScores } from './result/points.ts';
import type { Result } from './result/result.ts';
import { type GradingSession, languagesIn, openSession, type SessionOptions } from './session.ts';

export interface GradeOptions extends SessionOptions {
  live?: LiveOptions;
}

export interface Grading {
  result: Result;
  /** Null if the submission could not be run at all. */
  evidence: Evidence | null;
  /** The submission as it was graded, with misnamed files renamed to the names that the lab expects. */
  submission: Submission;
  language: LanguageName;
}

interface LanguageGrade
  extends Pick<Result, 'checks' | 'sections' | 'notes' | 'score' | 'maxScore' | 'bonus' | 'maxBonus'> {
  language: LanguageName;
  evidence: Evidence | null;
  isolation?: Result['isolation'];
}

/**
 * Secrets are not masked in these fields of a result. They never contain a learner's text, and masking would corrupt
 * the result if a password matched one.
 */
const UNMASKED_FIELDS = ['id', 'tier', 'status', 'mistake', 'blockedBy', 'code', 'kind', 'answersFor'];

/** Runs and judges a submission. If the grader itself fails, the checks come back with the status `error`. */
export async function gradeSubmission(original: Submission, options: GradeOptions): Promise<Grading> {
  const { course } = options;
  const intake = withExpectedNames(original, course.files);
  const { submission, origins } = intake;
  // A folder may hold one language's starter code beside real work in the other, so both are graded and the best counts.
  const grades: LanguageGrade[] = [];
  for (const language of languagesIn(submission, course))
    grades.push(await gradeInLanguage(language, submission, options));
  const [best, ...others] = sortBestFirst(grades, submission, course) as [LanguageGrade, ...LanguageGrade[]];
  const { language, evidence, isolation, checks, sections, notes: labNotes, ...scores } = best;
  const unstartedFiles = others.filter(({ score }) => score === 0).flatMap((other) => other.evidence?.filesUsed ?? []);
  const notes = evidence
    ? [
        ...forgeryNotes(evidence),
        ...labNotes,
        ...fileNotes(evidence, course, { ...intake, unstartedFiles, hasScored: Boolean(scores.score) }),
        ...portabilityNotes(evidence, submission, course),
      ]
    : [];
  // If a check or a note points into a file that was made from a notebook, this makes it name the notebook's cell.
  const withCell = <Item extends { where?: Place; message?: string }>(item: Item): Item => {
    const cell = item.where && cellOf(item.where, origins.get(item.where.file));
    if (!item.where || !cell) return item;
    const [inFile, where] = [formatSourceLocation(item.where), { ...item.where, cell }];
    return { ...item, where, message: item.message?.replace(` at ${inFile}`, () => ` at ${formatCell(cell)}`) };
  };
  const result: Result = {
    schemaVersion: 1,
    lab: { id: course.lab.id, title: course.lab.title },
    ...scores,
    isolation: isolation ?? options.isolation ?? (await findSandbox()).isolation,
    language: LANGUAGES[language].words([]).language,
    graderVersion: manifest.version,
    submissionHash: submission.hash,
    settingsHash: course.hash,
    ...maskDeep(
      { checks: checks.map(withCell), notes: notes.map(withCell), sections },
      submission.secrets,
      UNMASKED_FIELDS,
    ),
  };
  return { result, evidence, submission, language };
}

/** Opens a session in the language that grading would choose, passes it to `use`, and then closes it. */
export async function withGradingSession<Value>(
  original: Submission,
  options: SessionOptions,
  use: (session: GradingSession) => Promise<Value>,
): Promise<Value> {
  const { submission } = withExpectedNames(original, options.course.files);
  const [only, another] = languagesIn(submission, options.course);
  const language = only && !another ? only : (await gradeSubmission(original, options)).language;
  const session = await openSession(submission, language, options);
  try {
    return await use(session);
  } finally {
    await session.close();
  }
}

/**
 * A language that could not be graded may hold the real work, so it outranks all but full marks. If its files are only
 * the starter's, it ranks last.
 */
function sortBestFirst(grades: LanguageGrade[], submission: Submission, course: Course): LanguageGrade[] {
  const progressOf = ({ checks }: LanguageGrade): number => Number(checks[0]?.mistake !== 'not-started');
  const ranks = { fullMarks: 3, ungradedWork: 2, scored: 1, ungradedStarter: 0 };
  function rankOf(grade: LanguageGrade): number {
    if (grade.score !== null) return hasEveryPoint(grade, course) ? ranks.fullMarks : ranks.scored;
    return hasOwnCode(grade.language, submission, course) ? ranks.ungradedWork : ranks.ungradedStarter;
  }
  return grades.sort(
    (a, b) =>
      rankOf(b) - rankOf(a) ||
      countedScore(b, course) - countedScore(a, course) ||
      (b.bonus ?? 0) - (a.bonus ?? 0) ||
      progressOf(b) - progressOf(a),
  );
}

function hasOwnCode(language: LanguageName, { files }: Submission, { lab, files: labFiles }: Course): boolean {
  const names = requiredFilesOf(lab.languages[language] as Binding).filter(labFiles.isLabCode);
  return [...files].some(
    ([path, bytes]) =>
      names.includes(labFiles.expectedName(path) ?? '') && !isStarterCode(path, decodeUtf8(bytes), labFiles),
  );
}

/** Runs every test case on the submission's files in one language, and judges the evidence. */
async function gradeInLanguage(
  language: LanguageName,
  submission: Submission,
  options: GradeOptions,
): Promise<LanguageGrade> {
  const { course, live = {} } = options;
  try {
    const session = await openSession(submission, language, options);
    try {
      const runs: Evidence['runs'] = {};
      let isMachineInDoubt = false;
      for (const [testCase, name] of namedCases(course.checks)) {
        if (needsLiveModel(testCase)) continue;
        runs[name] = await session.caseRunner.runWithFollowUp(testCase, name, language);
        isMachineInDoubt ||= runs[name].some((run) => mayBeInfrastructureFault(testCase, run));
      }
      if (isMachineInDoubt) await session.confirmMachine();

      const { places } = session.caseRunner;
      const { filesUsed, requireCalls } = session.program;
      const seed = submission.hash;
      const evidence = { language, seed, places, runs, notRun: {}, filesUsed: [...filesUsed].sort(), requireCalls };
      await runLiveCases(evidence, session, course, live);
      const judged = judge(evidence, course, submission);
      return { language, evidence, isolation: session.isolation, ...totalScores(judged.checks), ...judged };
    } finally {
      await session.close();
    }
  } catch (error) {
    const checks = errorResultsForAllChecks(course, describeFault(error, options));
    return { language, evidence: null, ...totalScores(checks), checks, sections: [], notes: [] };
  }
}

/** True if a broken machine could also explain how a run failed: a failed build, no connection, a timeout or a kill. */
function mayBeInfrastructureFault(testCase: Case, { outcome, exchanges, nonChatRequests }: Run): boolean {
  if (stoppedBy(outcome, 'syntax-error', 'time-limit', 'process-exit', 'never-settles')) return true;
  const hadNothingToRun = stoppedBy(outcome, 'missing-file', 'missing-export', 'not-started', 'source-too-large');
  return 'converse' in testCase && exchanges.length + nonChatRequests.length === 0 && !hadNothingToRun;
}

function describeFault(error: unknown, { course }: GradeOptions): string {
  if (error instanceof MachineError) return error.message;
  if (/ENOSPC|no space left/i.test(errorMessageOf(error)))
    return 'The temporary disk is full, so nothing was scored. Free some space, or set TMPDIR, and grade again.';
  return `The grader failed: ${course.module?.describe(error) ?? errorMessageOf(error)}`;
}

/** The notebook cell that a place came from. A place with no line is in the cell that defines its function. */
function cellOf({ line, name }: Place, origin: NotebookFile | undefined): Place['cell'] {
  const definesName = (text: string): boolean => text.includes(`def ${name}(`);
  const found = origin?.lines[line ? line - 1 : origin.text.split('\n').findLastIndex(definesName)];
  return origin && { notebook: origin.notebook, number: found?.number, line: line && found?.line };
}

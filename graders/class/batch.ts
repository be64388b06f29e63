// Grades a class. A hand-in that a group shares is graded once, and each member gets their own files.
import { join } from 'node:path';
import pLimit from 'p-limit';
import { hashOf } from '../base/hash.ts';
import type { Course } from '../course/course.ts';
import { jsonFilesOf } from '../grading/files.ts';
import { type GradeOptions, gradeSubmission } from '../grading/grade.ts';
import { renderReport } from '../render/report.ts';
import { INSTRUCTOR_NOTES, type Result } from '../result/result.ts';
import { withExpectedNames } from '../submission/lab-files.ts';
import type { Submission } from '../submission/submission.ts';
import type { HandIn } from './download/split.ts';
import { type UnpackResult, unpack } from './download/unpack.ts';
import { findGraderLimitation } from './learners/grader-limitation.ts';
import type { Learner, LearnerRow, ResultSummary, Rubric } from './learners/row.ts';
import { type CacheKey, cacheKeys } from './output/cache-key.ts';
import { cachedResult, clearGrading, saveGrading, saveReports } from './output/learner-folder.ts';
import { maskedSource } from './output/source.ts';
import { TrackedFiles } from './output/tracked-files.ts';
import { renderReportPage } from './pages/report-page.ts';
import { reportPreface } from './render/class-report.ts';

export interface BatchOptions extends GradeOptions {
  course: Course;
  rubric: Rubric;
  out: string;
  jobs: number;
  force?: boolean;
  /** Gives a row its final score, or withholds the score if something about it is uncertain. */
  finalize(row: LearnerRow): LearnerRow;
  onRow(row: LearnerRow): void;
  /** Called before a submission that timed out is retried with no other submission running. */
  onRetry(id: string): void;
}

/** The learners who share one hand-in. */
type LearnersSharingWork = [Learner, ...Learner[]];

/** Grades `options.jobs` hand-ins at a time, and returns one row for each learner, in the order of `learners`. */
export async function gradeClass(learners: Learner[], options: BatchOptions): Promise<LearnerRow[]> {
  const keyOf = cacheKeys(options);
  const teams = new Map<object, LearnersSharingWork>();
  for (const learner of learners) {
    const work = learner.handIn ?? learner;
    teams.set(work, [...(teams.get(work) ?? []), learner]);
  }

  const rows = new Map<string, LearnerRow>();
  async function attempt(team: LearnersSharingWork, isAlone: boolean): Promise<void> {
    for (const row of await gradeTeam(team, keyOf, options, isAlone)) {
      rows.set(row.id, row);
      options.onRow(row);
    }
  }
  const limit = pLimit(options.jobs);
  await limit.map(teams.values(), (team) => attempt(team, false)).finally(() => limit.clearQueue());
  for (const team of teams.values()) {
    if (rows.has(team[0].id)) continue;
    options.onRetry(team[0].id);
    await attempt(team, true);
  }
  return learners.flatMap(({ id }) => rows.get(id) ?? []);
}

/** The fields of a row that are the same for every member of a team. */
type TeamOutcome = Pick<LearnerRow, 'status' | 'notes' | 'result' | 'isReused' | 'graderLimitation' | 'work'>;

/**
 * Grades a team's hand-in, writes each member's files, and returns their rows. It returns no rows if the submission timed
 * out while others were running, so that the caller can retry it alone.
 */
async function gradeTeam(
  team: LearnersSharingWork,
  keyOf: CacheKey,
  options: BatchOptions,
  isAlone: boolean,
): Promise<LearnerRow[]> {
  const { course, rubric, out } = options;
  const [{ handIn }] = team;
  const unpacked = handIn ? await unpack(handIn, course.files) : { status: 'missing' as const, notes: [] };
  const work = handIn ? hashOfWork(handIn, unpacked) : '';
  const folders = team.map(({ folder }) => new TrackedFiles(join(out, folder)));
  if ('status' in unpacked) {
    folders.forEach(clearGrading);
    return withBackupNotes(await rowsForTeam(team, { ...unpacked, work }, options), folders);
  }

  const { submission } = withExpectedNames(unpacked.submission, course.files);
  const key = await keyOf(submission);
  const cached = options.force ? undefined : cachedForAll(folders, key);
  const result = cached ?? (await gradeAndSave(unpacked.submission, folders, key, options, isAlone));
  if (!result) return [];

  // The clone keeps a substring from holding the whole submission's text in memory.
  const outcome = structuredClone<TeamOutcome>({
    status: result.score === null ? 'error' : 'graded',
    work,
    isReused: cached !== undefined,
    notes: [...unpacked.notes, ...notesForInstructor(result)],
    result: result.score === null ? undefined : summarizeResult(result),
    graderLimitation: findGraderLimitation(result, submission, rubric.countBonus),
  });
  const rows = await rowsForTeam(team, outcome, options);
  writeReports(rows, folders, result, maskedSource(submission), rubric);
  return withBackupNotes(rows, folders);
}

/** The cached result, if every member's folder has one. */
function cachedForAll(folders: TrackedFiles[], key: string): Result | undefined {
  const results = folders.map(({ folder }) => cachedResult(folder, key));
  return results.every(Boolean) ? results[0] : undefined;
}

function notesForInstructor({ notes, checks }: Result): string[] {
  const error = checks.find(({ status }) => status === 'error')?.message;
  const messages = notes.filter(({ code }) => INSTRUCTOR_NOTES.includes(code)).map(({ message }) => message);
  return error ? [...messages, error] : messages;
}

async function rowsForTeam(
  team: LearnersSharingWork,
  outcome: TeamOutcome,
  options: BatchOptions,
): Promise<LearnerRow[]> {
  const rows: LearnerRow[] = [];
  for (const { handIn: _handIn, beforeFix, ...learner } of team) {
    const workBeforeFix = beforeFix && hashOfWork(beforeFix, await unpack(beforeFix, options.course.files));
    rows.push(options.finalize({ ...learner, ...outcome, workBeforeFix, notes: [...learner.notes, ...outcome.notes] }));
  }
  return rows;
}

function writeReports(
  rows: LearnerRow[],
  folders: TrackedFiles[],
  result: Result,
  source: Map<string, string>,
  rubric: Rubric,
): void {
  for (const [index, row] of rows.entries()) {
    const reports = {
      'report.md': renderReport(result, reportPreface(row, rubric)),
      'report.html': renderReportPage(result, row, rubric, source),
    };
    saveReports(folders[index] as TrackedFiles, reports, source);
  }
}

/** Identifies a version of a learner's work. If the work cannot be unpacked, its file names and sizes are hashed. */
function hashOfWork(handIn: HandIn, unpacked: UnpackResult): string {
  if ('submission' in unpacked) return unpacked.submission.hash;
  if (unpacked.status === 'missing') return '';
  return hashOf(handIn.versions.flatMap(({ items }) => items.map(({ path, size }) => `${path} ${size}`)));
}

/** Adds a note for each file that a person had edited, and that was therefore renamed instead of overwritten. */
function withBackupNotes(rows: LearnerRow[], folders: TrackedFiles[]): LearnerRow[] {
  return rows.map((row, index) => {
    const notes = [...(folders[index]?.backups ?? [])].map(
      ([name, backup]) =>
        `${row.folder}/${name} had been edited, and is now ${backup}. It is not read: ${name.startsWith('source/') ? 'corrected work goes in --fixes' : 'scores and comments go in the overrides'}.`,
    );
    return { ...row, notes: [...row.notes, ...notes] };
  });
}

async function gradeAndSave(
  submission: Submission,
  folders: TrackedFiles[],
  key: string,
  options: BatchOptions,
  isAlone: boolean,
): Promise<Result | undefined> {
  const grading = await gradeSubmission(submission, options);
  const { result } = grading;
  if (!isAlone && result.checks.some(({ mistake }) => mistake === 'time-limit')) return undefined;
  const files = jsonFilesOf(grading);
  // A result with a grader error is saved without a cache key, so that the next run grades the submission again.
  for (const folder of folders) saveGrading(folder, files, result.score === null ? undefined : key);
  return result;
}

function summarizeResult({ checks, notes, sections, submissionHash }: Result): ResultSummary {
  const writtenAnswers = sections.flatMap(({ answersFor, blocks }) => {
    const check = checks.find(({ id }) => id === answersFor);
    const answers = blocks.flatMap((block) =>
      block.kind === 'quote' ? { question: block.title, answer: block.text } : [],
    );
    return check && answers.length > 0 ? { check: check.id, points: check.points, answers } : [];
  });
  return {
    submissionHash,
    checks: checks.map(({ id, status, points, mistake, message, hint }) => ({
      id,
      status,
      points,
      ...(mistake && { mistake, message, hint }),
    })),
    notes: notes.filter(({ code }) => !INSTRUCTOR_NOTES.includes(code)),
    writtenAnswers,
  };
}

// Grades each hand-in once, and writes the files of each learner who shares it.
import { join } from 'node:path';
import pLimit from 'p-limit';
import { hashOf } from '../base/hash.ts';
import { clip } from '../base/show.ts';
import type { Course } from '../course/course.ts';
import { jsonFilesOf } from '../grading/files.ts';
import { type GradeOptions, gradeSubmission } from '../grading/grade.ts';
import { renderReport } from '../render/report.ts';
import { INSTRUCTOR_NOTES, type Result } from '../result/result.ts';
import { withProperNames } from '../submission/lab-files.ts';
import type { Submission } from '../submission/submission.ts';
import { unpack } from './download/unpack.ts';
import { marked } from './learners/mark.ts';
import type { Learner, Row, Rubric, Summary } from './learners/row.ts';
import { maskedSource } from './output/source.ts';
import { clearGrading, earlierResult, graderFingerprint, saveGrading, saveReports } from './output/store.ts';
import { renderReportPage } from './pages/report-page.ts';
import { prefaceFor } from './render/class-report.ts';

export interface BatchOptions extends GradeOptions {
  course: Course;
  rubric: Rubric;
  missingIsZero: boolean;
  out: string;
  jobs: number;
  force?: boolean;
  onRow(row: Row): void;
  /** Told when a submission that ran out of time is about to be tried alone. */
  onRetry(id: string): void;
}

/** The learners who share one hand-in. */
type Team = [Learner, ...Learner[]];

const MOST_ANSWERS = 10;

/** Works on `jobs` hand-ins at a time. The rows are in the order of `learners`. */
export async function gradeClass(learners: Learner[], options: BatchOptions): Promise<Row[]> {
  const { course, live = {} } = options;
  const modes = JSON.stringify([
    Boolean(live.ollama),
    live.always,
    Boolean(live.anthropic),
    course.settings.python,
    options.isolation,
  ]);
  const context = hashOf([graderFingerprint(), course.hash, modes]);
  const teams = new Map<object, Team>();
  for (const learner of learners) {
    const work = learner.handIn ?? learner;
    teams.set(work, [...(teams.get(work) ?? []), learner]);
  }

  const rows = new Map<string, Row>();
  async function attempt(team: Team, isAlone: boolean): Promise<void> {
    for (const row of await rowsFor(team, context, options, isAlone)) {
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

/** No rows, if a time-out would cost points and the submission has not yet had the machine to itself. */
async function rowsFor(team: Team, context: string, options: BatchOptions, isAlone: boolean): Promise<Row[]> {
  const { course, rubric, out } = options;
  const [{ handIn }] = team;
  const unpacked = handIn ? await unpack(handIn, course.files) : { status: 'missing' as const, notes: [] };
  const folders = team.map(({ folder }) => join(out, folder));
  const rowsWith = (found: Pick<Row, 'status' | 'notes' | 'result' | 'isReused'>): Row[] =>
    team.map(({ handIn: _handIn, beforeFix: _beforeFix, ...learner }) =>
      marked({ ...learner, ...found, notes: [...learner.notes, ...found.notes] }, rubric, options.missingIsZero),
    );
  if ('status' in unpacked) {
    folders.forEach(clearGrading);
    return rowsWith(unpacked);
  }

  const key = hashOf([context, unpacked.submission.hash]);
  const earlier = options.force ? [] : folders.map((folder) => earlierResult(folder, key));
  const reused = earlier.every(Boolean) ? earlier[0] : undefined;
  const result = reused ?? (await gradeAfresh(unpacked.submission, folders, key, options, isAlone));
  if (!result) return [];

  const fault = result.checks.find(({ status }) => status === 'error')?.message;
  const intake = result.notes.filter(({ code }) => INSTRUCTOR_NOTES.includes(code)).map(({ message }) => message);
  const { oversize } = unpacked.submission;
  const rows = rowsWith({
    status: result.score === null ? 'error' : 'graded',
    // Copied, so that no slice of a string keeps a whole submission in memory.
    notes: structuredClone([
      ...unpacked.notes,
      ...intake,
      ...(oversize ? [`Too large to run: ${oversize}.`] : []),
      ...(fault ? [fault] : []),
    ]),
    result: result.score === null ? undefined : structuredClone(summaryOf(result)),
    isReused: reused !== undefined,
  });
  const source = maskedSource(withProperNames(unpacked.submission, course.files).submission);
  for (const row of rows) {
    const reports = {
      'report.md': renderReport(result, prefaceFor(row, rubric)),
      'report.html': renderReportPage(result, row, rubric, source),
    };
    saveReports(join(out, row.folder), reports, source);
  }
  return rows;
}

async function gradeAfresh(
  submission: Submission,
  folders: string[],
  key: string,
  options: BatchOptions,
  isAlone: boolean,
): Promise<Result | undefined> {
  const grading = await gradeSubmission(submission, options);
  const { result } = grading;
  if (!isAlone && result.checks.some(({ mistake }) => mistake === 'time-limit')) return undefined;
  const files = jsonFilesOf(grading);
  // The grader's own fault is tried again on the next run.
  for (const folder of folders) saveGrading(folder, files, result.score === null ? undefined : key);
  return result;
}

function summaryOf({ checks, notes, sections, submissionHash }: Result): Summary {
  const writings = sections.flatMap(({ answersFor, blocks }) => {
    const check = checks.find(({ id }) => id === answersFor);
    const answers = blocks
      .flatMap((block) =>
        block.kind === 'quote' ? { question: clip(block.title, 200), answer: clip(block.text, 4000) } : [],
      )
      .slice(0, MOST_ANSWERS);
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
    writings,
  };
}

// Defines the two jobs that `toolgrade class` runs for each submission: grading it, and then writing its reports. Their
// arguments and results are plain data, so the jobs can run in a worker process.
import { join } from 'node:path';
import { jsonFile } from '../../base/write.ts';
import { hasEveryPoint } from '../../grade/counted-score.ts';
import { type GradeOptions, gradeSubmission } from '../../grade/grade.ts';
import { withCurrentPoints } from '../../grade/result/points.ts';
import type { Result } from '../../grade/result/result.ts';
import { pointsInTier } from '../../lab/check.ts';
import { jsonFilesOf } from '../../report/files.ts';
import { renderReportPage, renderUngradedPage } from '../../report/html/report-page.tsx';
import { reviewScript } from '../../report/html/scripts.ts';
import { maskedSource } from '../../report/masked-source.ts';
import { renderReport, renderUngradedReport } from '../../report/report.ts';
import { withExpectedNames } from '../../submission/lab-files.ts';
import type { Submission } from '../../submission/submission.ts';
import type { Part } from '../download/parts.ts';
import { type LearnerFeedback, markedResult } from '../learners/feedback.ts';
import { fixChangesSections } from '../learners/fix-changes.ts';
import { type GradedOutcome, type GradedPart, summarizeGrading } from '../learners/summary.ts';
import { cacheKeys } from '../output/cache-key.ts';
import {
  cachedGrading,
  clearGrading,
  GROUP_REPORT_FILE,
  type LearnerReportFiles,
  partFolder,
  readResult,
  saveGrading,
  saveReports,
} from '../output/learner-folder.ts';
import { TrackedFiles } from '../output/tracked-files.ts';

export interface GradeJob {
  submission: Submission;
  /** The upload's other folders, archives and notebooks with work, and sentences about what could not be examined. */
  otherParts: Part[];
  unexamined: string[];
  /** The folder of each learner who shares the work, relative to the output folder. */
  folders: string[];
  /** Whether no other submission is running. If so, a time-out is final and the submission is not retried. */
  isAlone: boolean;
}

export interface ReportJob {
  /** Absent if nothing was graded. */
  submission?: Submission;
  /**
   * Each learner's output folder, and the score and remarks for their reports. Without `feedback`, no report is written.
   * `original` is their own work, if the instructor's corrected copy was graded instead.
   */
  learners: { folder: string; feedback?: LearnerFeedback; original?: Submission }[];
  /** For a group that gets one report between them, as on Moodle. */
  groupFeedback?: LearnerFeedback;
}

/** For each folder, the edited files that were renamed instead of overwritten, with their new names. */
export type BackupsByFolder = Map<string, string>[];

export interface ClassJobs {
  /** Gives nothing if the submission timed out while others were running. */
  grade(job: GradeJob): Promise<{ outcome: GradedOutcome; isReused: boolean; backups: BackupsByFolder } | undefined>;
  report(job: ReportJob): Promise<BackupsByFolder>;
}

export interface JobOptions extends GradeOptions {
  out: string;
  force?: boolean;
}

export function createClassJobs(given: JobOptions): ClassJobs {
  const { course, out, force, privatePaths = [] } = given;
  const options = { ...given, privatePaths: [out, ...privatePaths] };
  const keys = cacheKeys(options);
  const asGraded = (submission: Submission): Submission => withExpectedNames(submission, course.files).submission;

  /**
   * Returns the cached result, if every group member's folder has one. Its points are recomputed from the course's
   * current point values, and it is saved again if they changed.
   */
  function reuse(folders: TrackedFiles[], key: string): Result | undefined {
    const cached = folders.map(({ folder }) => cachedGrading(folder, key));
    const [first] = cached;
    if (!first || cached.includes(undefined)) return undefined;
    const result = withCurrentPoints(JSON.parse(first['result.json'].toString()), course);
    const files = { ...first, 'result.json': jsonFile(result) };
    for (const [index, folder] of folders.entries())
      if (cached[index]?.['result.json'].toString() !== files['result.json']) saveGrading(folder, files, key);
    return result;
  }

  /** Reuses the result that `folders` have, or grades the submission and saves it there. */
  async function resultOf(
    submission: Submission,
    folders: TrackedFiles[],
    isAlone: boolean,
  ): Promise<{ result: Result; isReused: boolean } | undefined> {
    const key = await keys.of(submission);
    const reused = force ? undefined : reuse(folders, key);
    if (reused) return { result: reused, isReused: true };
    const grading = await gradeSubmission(submission, options);
    const { result } = grading;
    if (!isAlone && result.checks.some(({ mistake }) => mistake === 'time-limit')) return undefined;
    const files = jsonFilesOf(grading);
    // A result with a grader error is saved without a cache key, so that the next run grades the submission again.
    const isReusable = result.score !== null && keys.areComplete();
    for (const folder of folders) saveGrading(folder, files, isReusable ? key : undefined);
    return { result, isReused: false };
  }

  return {
    async grade({ submission, otherParts, unexamined, folders: names, isAlone }) {
      const folders = names.map((name) => new TrackedFiles(join(out, name)));
      const main = await resultOf(submission, folders, isAlone);
      if (!main) return undefined;
      // The other parts of the upload are graded only if one of them could earn more.
      const isSettled = main.result.score === null || hasEveryPoint(main.result, course);
      const graded: GradedPart[] = [];
      for (const [index, part] of isSettled ? [] : otherParts.entries()) {
        const caches = folders.map(({ folder }) => new TrackedFiles(partFolder(folder, index)));
        const other = await resultOf(part.submission, caches, isAlone);
        if (!other) return undefined;
        graded.push({ ...part, result: other.result });
      }
      const outcome = summarizeGrading(main.result, asGraded(submission), course, { graded, unexamined });
      return { outcome, isReused: main.isReused, backups: folders.map(({ backups }) => backups) };
    },

    async report({ submission, learners, groupFeedback }) {
      const script = await reviewScript();
      const source = submission ? maskedSource(asGraded(submission)) : new Map<string, string>();
      function gradedReports(
        { folder }: TrackedFiles,
        feedback: LearnerFeedback,
        original?: Submission,
      ): LearnerReportFiles {
        const marked = markedResult(readResult(folder), feedback);
        if (original) marked.sections.unshift(...fixChangesSections(maskedSource(asGraded(original)), source));
        return { 'report.md': renderReport(marked), 'report.html': renderReportPage(marked, source, script) };
      }
      function ungradedReports(feedback: LearnerFeedback): LearnerReportFiles {
        const ungraded = { ...feedback, lab: course.lab, maxScore: pointsInTier(course.checks, 'required') };
        return { 'report.md': renderUngradedReport(ungraded), 'report.html': renderUngradedPage(ungraded, script) };
      }
      return learners.map(({ folder, feedback, original }) => {
        const own = new TrackedFiles(join(out, folder));
        if (!submission) clearGrading(own, { keepsReports: feedback !== undefined });
        const render = (shown: LearnerFeedback): LearnerReportFiles =>
          submission ? gradedReports(own, shown, original) : ungradedReports(shown);
        if (feedback) saveReports(own, render(feedback), source);
        if (groupFeedback) own.write({ [GROUP_REPORT_FILE]: render(groupFeedback)['report.html'] });
        else own.remove([GROUP_REPORT_FILE]);
        return own.backups;
      });
    },
  };
}

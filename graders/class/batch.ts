// Grades every submission in a class, and returns a row for each learner. A group's shared work is graded once.
import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import { hashOf } from '../base/hash.ts';
import type { LabFiles } from '../submission/lab-files.ts';
import type { Submission } from '../submission/submission.ts';
import { isFix } from './download/download.ts';
import type { HandIn } from './download/split.ts';
import { type UnpackResult, unpackParts } from './download/unpack.ts';
import { groupFeedbackOf, learnerFeedbackOf } from './learners/feedback.ts';
import { type ClassRubric, hasReport, type Learner, type LearnerRow } from './learners/row.ts';
import type { GradedOutcome } from './learners/summary.ts';
import type { BackupsByFolder, ClassJobs, ReportJob } from './workers/jobs.ts';
import { WorkerDeath } from './workers/pool.ts';

export interface BatchOptions {
  lab: LabFiles;
  rubric: ClassRubric;
  jobs: number;
  workers: ClassJobs;
  /** Gives a row its final score, or withholds the score if something about it is uncertain. */
  finalize(row: LearnerRow): LearnerRow;
  onRow?(row: LearnerRow): void;
  /** Called before a submission that timed out is retried with no other submission running. */
  onRetry?(id: string): void;
  /** What earlier batches of this download found, by the learner's folder. It is used, and added to. */
  memory?: Map<string, GradedWork>;
  /** By default every report is written. */
  wantsReport?(row: LearnerRow): boolean;
}

/** What grading found for one learner, before any mark applies. */
export interface GradedWork {
  /** Identifies the files that were graded. It is only compared, to tell whether this record still applies. */
  source: unknown;
  found: GradedOutcome & Pick<LearnerRow, 'work' | 'formerWork' | 'workBeforeFix' | 'formerWorkBeforeFix' | 'isReused'>;
  /** Absent if nothing was graded. */
  submission?: Submission;
  /** The learner's own work, if a fix, which is the instructor's corrected copy, was graded instead. */
  original?: Submission;
  backups: [name: string, backup: string][];
  /** The job that last wrote their report. An equal job is not run again. */
  reported?: unknown;
}

/** The learners who are graded on the same submitted files. */
type Team = [Learner, ...Learner[]];

interface TeamOutcome {
  outcome: GradedOutcome;
  isReused?: boolean;
  backups?: BackupsByFolder;
  /** Absent if nothing was graded. */
  submission?: Submission;
}

/** Grades `options.jobs` hand-ins at a time, and returns one row for each learner, in the order of `learners`. */
export async function gradeClass(learners: Learner[], options: BatchOptions): Promise<LearnerRow[]> {
  const teams = new Map<object, Team>();
  for (const learner of learners) {
    const work = learner.handIn ?? learner;
    teams.set(work, [...(teams.get(work) ?? []), learner]);
  }

  const rows = new Map<string, LearnerRow>();
  async function attempt(team: Team, isAlone: boolean): Promise<void> {
    for (const row of await gradeTeam(team, options, isAlone)) {
      rows.set(row.id, row);
      options.onRow?.(row);
    }
  }
  const limit = pLimit(options.jobs);
  await limit.map(teams.values(), (team) => attempt(team, false)).finally(() => limit.clearQueue());
  for (const team of teams.values()) {
    if (rows.has(team[0].id)) continue;
    options.onRetry?.(team[0].id);
    await attempt(team, true);
  }
  return learners.flatMap(({ id }) => rows.get(id) ?? []);
}

/**
 * Grades the work that a team submitted, writes each member's files, and returns their rows. It returns no rows if the
 * submission timed out while others were running, so that the caller can retry it alone.
 */
async function gradeTeam(team: Team, options: BatchOptions, isAlone: boolean): Promise<LearnerRow[]> {
  const remembered = team.flatMap((learner) => {
    const work = options.memory?.get(learner.folder);
    return work && work.source === sourceOf(learner) ? { learner, work } : [];
  });
  const members = remembered.length === team.length ? remembered : await gradeMembers(team, options, isAlone);
  const rows = members.map(({ learner: { handIn: _handIn, beforeFix: _beforeFix, ...learner }, work }) => {
    options.memory?.set(learner.folder, work);
    const row = options.finalize({ ...learner, ...work.found, notes: [...learner.notes, ...work.found.notes] });
    return { row, work };
  });
  if (rows.some(({ row }) => options.wantsReport?.(row) ?? true)) await writeReports(rows, options);
  return rows.map(({ row, work }) => withBackupNotes(row, work.backups));
}

/** A hand-in is the same object in every batch, but fixes are listed anew, so a fix is known by its name and time. */
const sourceOf = ({ handIn }: Learner): unknown => (isFix(handIn) ? `${handIn.id} ${handIn.changedAt}` : handIn);

async function gradeMembers(
  team: Team,
  { lab, workers }: BatchOptions,
  isAlone: boolean,
): Promise<{ learner: Learner; work: GradedWork }[]> {
  const [{ handIn }] = team;
  const unpacked = handIn ? await unpackParts(handIn, lab) : { status: 'missing' as const, notes: [] };
  const graded = await gradeUnpacked(unpacked, team, workers, isAlone);
  if (!graded) return [];
  const { outcome, isReused, submission, backups = [] } = graded;
  const notes = { notes: [...unpacked.notes, ...outcome.notes], fileNotes: [...unpacked.notes, ...outcome.fileNotes] };
  const shared = { ...outcome, ...notes, ...hashesOfWork(handIn, unpacked), isReused };
  const members = [];
  for (const [index, learner] of team.entries()) {
    const unfixed = learner.beforeFix && (await unpackParts(learner.beforeFix, lab));
    const before = unfixed && hashesOfWork(learner.beforeFix, unfixed);
    const found = { ...shared, workBeforeFix: before?.work, formerWorkBeforeFix: before?.formerWork };
    const original = unfixed && 'submission' in unfixed ? unfixed.submission : undefined;
    members.push({
      learner,
      work: { source: sourceOf(learner), found, submission, original, backups: [...(backups[index] ?? [])] },
    });
  }
  return members;
}

async function writeReports(
  members: { row: LearnerRow; work: GradedWork }[],
  { rubric, workers }: BatchOptions,
): Promise<void> {
  const rows = members.map(({ row }) => row);
  const job: ReportJob = {
    submission: members[0]?.work.submission,
    learners: members.map(({ row, work: { original } }) => ({
      folder: row.folder,
      feedback: hasReport(row) ? learnerFeedbackOf(row, rubric) : undefined,
      original,
    })),
    groupFeedback: rows[0]?.moodleGroup && groupFeedbackOf(rows, rubric),
  };
  if (members.every(({ work }) => isDeepStrictEqual(work.reported, job))) return;
  // Writing a report runs no learner's code, so it is safe to do again in a new worker.
  const backups = await workers
    .report(job)
    .catch((error: unknown) => (error instanceof WorkerDeath ? workers.report(job) : Promise.reject(error)));
  for (const [index, { work }] of members.entries())
    Object.assign(work, { reported: job, backups: [...work.backups, ...(backups[index] ?? [])] });
}

async function gradeUnpacked(
  unpacked: UnpackResult,
  team: Team,
  workers: ClassJobs,
  isAlone: boolean,
): Promise<TeamOutcome | undefined> {
  if ('status' in unpacked) return { outcome: { ...unpacked, notes: [], fileNotes: [] } };
  const { submission, otherParts, unexamined } = unpacked;
  const folders = team.map(({ folder }) => folder);
  try {
    const graded = await workers.grade({ submission, otherParts, unexamined, folders, isAlone });
    return graded && { ...graded, submission };
  } catch (error) {
    if (!(error instanceof WorkerDeath)) throw error;
    return { outcome: { status: 'error', notes: [error.message], fileNotes: [error.message] } };
  }
}

/** Identifies a version of a learner's work. If the work cannot be unpacked, its file names and sizes are hashed. */
function hashesOfWork(handIn: HandIn | undefined, unpacked: UnpackResult): Pick<LearnerRow, 'work' | 'formerWork'> {
  if (!handIn || ('status' in unpacked && unpacked.status === 'missing')) return { work: '' };
  if ('status' in unpacked)
    return { work: hashOf(handIn.versions.flatMap(({ items }) => items.map(({ path, size }) => `${path} ${size}`))) };
  const work = unpacked.submission.hash;
  const former = Object.entries(unpacked.formerHashes).filter(([, hash]) => hash !== work);
  return { work, formerWork: former.length > 0 ? Object.fromEntries(former) : undefined };
}

/** Adds a note for each file that a person had edited, and that was therefore renamed instead of overwritten. */
function withBackupNotes(row: LearnerRow, backups: [name: string, backup: string][]): LearnerRow {
  const notes = backups.map(
    ([name, backup]) =>
      `${row.folder}/${name} had been edited, and is now ${backup}. It is not read: ${name.startsWith('source/') ? 'corrected work goes in --fixes' : 'scores and comments go in the overrides'}.`,
  );
  return { ...row, notes: [...row.notes, ...notes] };
}

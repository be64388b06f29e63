import { existsSync } from 'node:fs';
import { join, sep } from 'node:path';
import { InputError } from '../base/errors.ts';
import type { WrittenClass } from '../class/class-files.ts';
import { type ClassOptions, ClassRun, type OpenClass } from '../class/class-run.ts';
import { openDownload } from '../class/download/download.ts';
import { abbreviatedList } from '../class/download/item.ts';
import { findLearnersNeedingAttention, IDENTICAL_FILES } from '../class/learners/attention.ts';
import { type LearnerRow, statusOf } from '../class/learners/row.ts';
import { classRubricOf } from '../class/learners/rubric.ts';
import { realPath } from '../class/marks/class-marks.ts';
import { withFolderLock } from '../class/output/lock.ts';
import { classSummary } from '../class/pages/statistics.ts';
import { createClassJobs, type JobOptions } from '../class/workers/jobs.ts';
import { startWorkers, type WorkerPool } from '../class/workers/pool.ts';
import { BUILT_INS } from '../labs.ts';
import { terminalText } from '../report/escape.ts';
import { textBar } from '../report/markdown.ts';
import type { Isolation } from '../run/sandbox/sandbox.ts';
import type { WorkerSetup } from './class-worker.ts';
import { headedList, printLines, showStatusLine, warn } from './console.ts';
import { isolationForClass } from './isolation.ts';
import { courseFromFlags, liveOptionsFromFlags, type RunFlags } from './options.ts';

export interface ClassFlags extends RunFlags, Omit<ClassOptions, 'overrides'> {
  overrides?: string[];
  force?: boolean;
}

type SandboxedJobOptions = JobOptions & { isolation: Isolation };

const NO_SANDBOX_WARNING =
  "Graded with --no-sandbox: any submission could read and change your files, its classmates' work and these grades.";

/**
 * `toolgrade class`: grades every submission in a download, and writes the grades and the reports. Workers are started
 * from `executable`, which is the command's own file. Without one, everything runs in this process. The exit status is
 * 2 if a submission could not be graded, or if none of the work belongs to anyone in the gradebook.
 */
export function classCommand(path: string, flags: ClassFlags, executable?: string): Promise<number> {
  return withOpenClass(path, flags, async (opened, jobOptions) => {
    const run = new ClassRun(opened);
    const workers = createWorkerPool(executable, opened.jobs, jobOptions);
    const written = await run.write({ workers, ...progressReporter(run.learners.length) }).finally(workers.close);
    if (process.stderr.isTTY) showStatusLine('');
    printOutcome(written, opened.out);
    return run.isGradebookUnmatched || written.graded.rows.some((row) => row.status === 'error') ? 2 : 0;
  });
}

/** Runs `work` with the download open and the output folder locked. The course settings are the flags' defaults. */
export async function withOpenClass(
  path: string,
  flags: ClassFlags,
  work: (opened: OpenClass, jobOptions: SandboxedJobOptions) => Promise<number>,
): Promise<number> {
  const course = await courseFromFlags(flags);
  const { settings } = course;
  const { out, force, roster = settings.roster, gradebook = settings.gradebook, fixes = settings.fixes } = flags;
  const { column = settings.column, overrides = [settings.overrides ?? []].flat() } = flags;
  const options = { ...flags, roster, gradebook, fixes, column, overrides };
  const privatePaths = [path, roster, gradebook, fixes, ...overrides].filter((input) => input !== undefined);
  if (!existsSync(path)) throw new InputError(`No such folder or zip: ${path}`);
  assertInputsNotOverwritten(privatePaths, out);
  const isolation = await isolationForClass(flags);
  const live = await liveOptionsFromFlags(flags, settings);
  const rubric = classRubricOf(course, flags.live !== 'off' || Boolean(flags.liveAnthropic));
  const notices = isolation === 'process' ? [NO_SANDBOX_WARNING] : [];
  return withFolderLock(out, async () => {
    const download = await openDownload(path, course.files, options);
    const opened = { ...options, course, rubric, download, notices, firstLab: BUILT_INS.labs[0]().id };
    return work(opened, { course, isolation, live, out, force, privatePaths }).finally(download.close);
  });
}

/** Throws if one of the input files is at a path that this run would overwrite. */
function assertInputsNotOverwritten(inputs: string[], out: string): void {
  if (!existsSync(out)) return;
  const written = ['grades.csv', 'gradebook.csv', 'feedback.zip', 'students'].map((name) =>
    join(realPath(out), name, sep),
  );
  for (const input of inputs) {
    if (written.some((path) => join(realPath(input), sep).startsWith(path)))
      throw new InputError(`${input} is where this run writes its own files. Move it, or use another --out.`);
  }
}

/**
 * With a live model the class is graded in this process, where one limit on requests covers it all. The model is then
 * far slower than the grader, so workers would gain nothing.
 */
export function createWorkerPool(
  executable: string | undefined,
  jobs: number,
  options: SandboxedJobOptions,
): WorkerPool {
  const { course, isolation, live, out, force, privatePaths } = options;
  if (!executable || live?.ollama || live?.anthropic) return { ...createClassJobs(options), close: async () => {} };
  const setup: WorkerSetup = {
    settings: course.settings,
    courseHash: course.hash,
    isolation,
    out,
    force,
    privatePaths,
  };
  return startWorkers(executable, jobs, setup);
}

/** `rules` are the instructor's overrides that select learners by a condition, such as lateness. */
function printOutcome({ overview, moved, names }: WrittenClass, out: string): void {
  const written = names.map((name) => join(out, name));
  const { rows, notices, rules } = overview;
  const reused = rows.filter(({ isReused }) => isReused).length;
  const { noted, identical } = findLearnersNeedingAttention(overview);
  printLines([
    ...headedList('Needs attention:', [
      ...noted.map(({ row, notes }) => `${row.id} (${statusOf(row)}): ${notes.join(' ')}`),
      ...identical.map((same) => `${abbreviatedList(same.map(({ id }) => id))} ${IDENTICAL_FILES}`),
    ]),
    ...headedList(
      'Rules:',
      rules.map(({ place, summary }) => `${place}: ${summary}`),
    ),
    ...headedList('Scores that moved:', moved),
    ...notices,
    classSummary(rows),
    ...(reused > 0 ? [`${reused} unchanged since the last run, and not graded again.`] : []),
    ...headedList('Wrote:', written),
  ]);
}

/** Shows a progress bar on a terminal. When the output is redirected, it prints one line for each learner instead. */
function progressReporter(total: number): { onRow(row: LearnerRow): void; onRetry(id: string): void } {
  let done = 0;
  function show(text: string): void {
    const line = `${done}/${total} ${terminalText(text)}`;
    if (process.stderr.isTTY) showStatusLine(`${textBar(done, total).padEnd(30, '░')} ${line}`);
    else warn(line);
  }
  return {
    onRow(row) {
      done++;
      show(`${row.id}: ${row.score ?? statusOf(row)}${row.isReused ? ' (unchanged)' : ''}`);
    },
    onRetry: (id) => show(`${id} ran out of time; trying it again, alone`),
  };
}

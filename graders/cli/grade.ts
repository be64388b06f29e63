import { join } from 'node:path';
import { InputError } from '../base/errors.ts';
import { unknownNameMessage } from '../base/show.ts';
import { writeFiles } from '../base/write.ts';
import { type GradeOptions, gradeSubmission } from '../grade/grade.ts';
import { hasPassed, type Result } from '../grade/result/result.ts';
import type { Course } from '../lab/course/course.ts';
import { gradingFiles } from '../report/files.ts';
import { renderSelectedChecks, renderTerminal } from '../report/terminal.ts';
import { renderWatchScreen } from '../report/watch-screen.ts';
import { StandbyRunnerPool } from '../run/standby.ts';
import { readFolder, studentFolder } from '../submission/folder.ts';
import type { Submission } from '../submission/submission.ts';
import { print, showWaiting } from './console.ts';
import { isolationForOwnCode } from './isolation.ts';
import { courseFromFlags, liveOptionsFromFlags, type RunFlags } from './options.ts';

export interface GradeFlags extends RunFlags {
  out: string;
  only?: string;
  watch?: boolean;
}

/** `toolgrade grade`: grades one submission, prints the result and writes the report. */
export async function gradeCommand(folder: string, flags: GradeFlags): Promise<number> {
  const course = await courseFromFlags(flags);
  const only = flags.only === undefined ? undefined : selectCheckIds(flags.only, course);
  // This throws if the folder does not exist, before any time is spent on finding a model.
  studentFolder(folder);
  const isolation = await isolationForOwnCode(flags);
  if (flags.watch) return watchCommand(folder, flags, { course, isolation }, only);

  const live = { ...(await liveOptionsFromFlags(flags, course.settings)), only, onProgress: showWaiting };
  const grading = await gradeSubmission(await readFolder(folder, course.files), { course, isolation, live });
  print(only ? renderSelectedChecks(grading.result, only) : renderTerminal(grading.result, course.checks));
  writeFiles(flags.out, gradingFiles(grading));
  print(`Full report: ${join(flags.out, 'report.md')}, and report.html beside it for a browser`);
  return exitStatus(grading.result, flags);
}

/** The ids of the checks that `--only` selects. `name` is a check's id, or a step such as `3`, `step-3` or `Step 3`. */
function selectCheckIds(name: string, { checks }: Course): string[] {
  const ids = checks.map(({ id }) => id);
  if (ids.includes(name)) return [name];
  const stepName = (text: string): string => text.toLowerCase().replace(/,.*|step|[^a-z\d]/g, '');
  const idsInStep = checks.filter(({ step }) => stepName(step) === stepName(name)).map(({ id }) => id);
  if (idsInStep.length > 0) return idsInStep;
  const steps = [...new Set(checks.map(({ step }) => stepName(step)))].join(', ');
  throw new InputError(`--only: ${unknownNameMessage('check id', name, ids)} Or name a step: ${steps}.`);
}

async function watchCommand(
  folder: string,
  flags: GradeFlags,
  { course, isolation }: GradeOptions,
  only: string[] | undefined,
): Promise<never> {
  if (flags.live === 'on' || flags.liveAnthropic) throw new InputError('--watch uses the scripted model only.');
  const { watchFolder } = await import('./watch.ts');
  let before: Result | undefined;
  // This starts the next grading's process while the learner is still editing.
  const standby = new StandbyRunnerPool();
  const read = (): Promise<Submission> => readFolder(folder, course.files);
  return watchFolder(studentFolder(folder), flags.out, async (debounced) => {
    // Grading starts at once, and starts again if the editor turns out not to have finished saving.
    const first = await read().catch(() => undefined);
    const earlyGrading = first && gradeSubmission(first, { course, isolation, standby });
    const submission = await debounced.then(read).finally(() => earlyGrading);
    const grading = await ((submission.hash === first?.hash && earlyGrading) ||
      gradeSubmission(submission, { course, isolation, standby }));
    const { rows = 24, columns = 80 } = process.stdout;
    // Three rows are kept free for the "Watching…" line and the cursor.
    print(
      only
        ? renderSelectedChecks(grading.result, only)
        : renderWatchScreen(grading.result, before, { rows: rows - 3, columns }),
    );
    before = grading.result;
    writeFiles(flags.out, gradingFiles(grading));
    standby.prepare();
  });
}

/** Gives 0 for a pass, 1 for a failure, and 2 if nothing could be scored. Live checks count only under `--live on`. */
function exitStatus(result: Result, { live }: RunFlags): number {
  if (result.score === null) return 2;
  const liveFailed = result.checks.some(({ tier, status }) => tier === 'live' && status === 'failed');
  return hasPassed(result) && !(live === 'on' && liveFailed) ? 0 : 1;
}

import { createRequire } from 'node:module';
import { errorMessageOf } from '../base/errors.ts';
import { beforeInterruptExit, exitOnInterrupt } from '../base/interrupt.ts';
import type { LearnerRow } from '../class/learners/row.ts';
import { LiveClass } from '../class/marking/live-class.ts';
import { serveMarkingPage } from '../class/marking/server.ts';
import { MarkingSession } from '../class/marking/session.ts';
import { classSummary } from '../class/pages/statistics.ts';
import { createClassJobs } from '../class/workers/jobs.ts';
import { type ClassFlags, createWorkerPool, withOpenClass } from './class.ts';
import { print, warn } from './console.ts';

/** `toolgrade mark`: grades a class, and serves a page for changing scores and adding comments, until interrupted. */
export function markCommand(path: string, flags: ClassFlags & { open: boolean }, executable?: string): Promise<number> {
  return withOpenClass(path, flags, async (opened, jobOptions) => {
    // Only the first grading uses worker processes. Ctrl+C would end them too, before the output folder is written.
    const liveClass = new LiveClass(opened, createClassJobs(jobOptions));
    const session = new MarkingSession(liveClass);
    const server = await serveMarkingPage(session, `${opened.rubric.title}: marking`);
    print(`Mark the class at ${server.url}`);
    if (flags.open) openInBrowser(server.url);

    const workers = createWorkerPool(executable, opened.jobs, jobOptions);
    const { total } = liveClass.state.progress;
    const onRow = (): void => liveClass.update({ progress: { total, done: liveClass.state.progress.done + 1 } });
    try {
      await liveClass.refresh('write', { workers, onRow }).finally(workers.close);
    } catch (error) {
      server.close();
      throw error;
    }
    const summary = (): string => classSummary(liveClass.state.marked?.results.rows as LearnerRow[]);
    print(`${summary()}\nEach mark is saved as you give it. Press Ctrl+C when you have finished.`);

    // npm passes Ctrl+C on, so it arrives twice, and the second must not cut the writing short.
    process.on('SIGINT', () => {}).once('SIGHUP', () => exitOnInterrupt(129));
    beforeInterruptExit(async () => {
      server.close();
      await session
        .inTurn(() => session.writeOutput())
        .then(
          () => print(`\n${summary()}\nThe reports and sheets in ${opened.out} are up to date.`),
          (error: unknown) =>
            warn(`${errorMessageOf(error)}\nYour marks are saved. Run toolgrade class to write the reports.`),
        );
    });
    // This never resolves, so the output folder stays locked until the process exits.
    return new Promise<never>(() => {});
  });
}

/** A failure does not matter, since the address is printed. The package finds its own files, so it is not bundled. */
function openInBrowser(url: string): void {
  const { default: open }: typeof import('open') = createRequire(import.meta.url)('open');
  open(url).then(
    (browser) => browser.on('error', () => {}),
    () => {},
  );
}

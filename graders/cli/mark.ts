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

/** `toolgrade mark`: grades a class, and serves the page on which it is marked until the command is interrupted. */
export function markCommand(path: string, flags: ClassFlags & { open: boolean }, executable?: string): Promise<number> {
  return withOpenClass(path, flags, async (opened, jobOptions) => {
    // Only the first grading has workers. Ctrl+C ends them too, and the output folder is written after it.
    const live = new LiveClass(opened, createClassJobs(jobOptions));
    const session = new MarkingSession(live);
    const server = await serveMarkingPage(session, `${opened.rubric.title}: marking`);
    print(`Mark the class at ${server.url}`);
    if (flags.open) openInBrowser(server.url);

    const workers = createWorkerPool(executable, opened.jobs, jobOptions);
    const { total } = live.state.progress;
    const onRow = (): void => live.update({ progress: { total, done: live.state.progress.done + 1 } });
    try {
      await live.refresh('write', { workers, onRow }).finally(workers.close);
    } catch (error) {
      server.close();
      throw error;
    }
    const summary = (): string => classSummary(live.state.marked?.results.rows as LearnerRow[]);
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

// Runs a class's jobs in worker processes. Each worker is the `toolgrade` command itself, started as `class-worker`.
// They are processes and not threads so that one which runs out of memory takes no other work with it.
import workerpool from 'workerpool';
import { errorMessageOf, InputError } from '../../base/errors.ts';
import { beforeInterruptExit } from '../../base/interrupt.ts';
import type { ClassJobs, GradeJob, ReportJob } from './jobs.ts';

/** The worker ended in the middle of a job. */
export class WorkerDeath extends Error {}

/** A job's error comes back as a value, so that a rejection always means that the worker has died. */
type JobReply<Value> = { value: Value } | { error: string; isInputError: boolean };

/**
 * A promise that never settles. Jobs return it after an interrupt, so nothing more is recorded before the process
 * exits.
 */
const NEVER_RESOLVES = new Promise<never>(() => {});

export interface WorkerPool extends ClassJobs {
  close(): Promise<void>;
}

/** `executable` is the running command's own file. Each worker gets `setup`, as JSON, for its argument. */
export function startWorkers(executable: string, count: number, setup: object): WorkerPool {
  const pool = workerpool.pool(executable, {
    workerType: 'process',
    maxWorkers: count,
    forkArgs: ['class-worker', JSON.stringify(setup)],
    forkOpts: { serialization: 'advanced' },
    workerTerminateTimeout: 10_000,
  });
  let isInterrupted = false;
  // The workers are ended first, so that no learner's program outlives the command.
  beforeInterruptExit(async () => {
    isInterrupted = true;
    await pool.terminate(true);
  });
  async function run<Value>(name: keyof ClassJobs, job: object): Promise<Value> {
    if (isInterrupted) return NEVER_RESOLVES;
    const reply: JobReply<Value> = await Promise.resolve(pool.exec(name, [job])).catch((error: unknown) => {
      if (isInterrupted) return NEVER_RESOLVES;
      const signal = /signalCode: `(SIG\w+)`/.exec(errorMessageOf(error))?.[1];
      throw new WorkerDeath(
        `The grader's worker process ended${signal ? ` with ${signal}` : ''}. Run the same command again.`,
      );
    });
    if ('value' in reply) return reply.value;
    throw reply.isInputError ? new InputError(reply.error) : new Error(reply.error);
  }
  return {
    grade: (job) => run('grade', job),
    report: (job) => run('report', job),
    async close() {
      await pool.terminate();
    },
  };
}

/** Runs in a worker process, and serves jobs until the main process stops the worker or exits. */
export function serveJobs(jobs: Promise<ClassJobs>): void {
  // A failure to set up the worker is ignored here, because each job returns it as its own error.
  jobs.catch(() => {});
  const replyTo = (work: (ready: ClassJobs) => Promise<unknown>): Promise<JobReply<unknown>> =>
    jobs.then(work).then(
      (value) => ({ value }),
      (error: unknown) => ({ error: errorMessageOf(error), isInputError: error instanceof InputError }),
    );
  workerpool.worker({
    grade: (job: GradeJob) => replyTo((ready) => ready.grade(job)),
    report: (job: ReportJob) => replyTo((ready) => ready.report(job)),
  });
}

// `toolgrade class-worker`: a process that grades submissions and writes reports for `toolgrade class` or `mark`.
import { InputError } from '../base/errors.ts';
import { type ClassJobs, createClassJobs } from '../class/workers/jobs.ts';
import { serveJobs } from '../class/workers/pool.ts';
import { courseWith } from '../lab/course/load.ts';
import type { Settings } from '../lab/course/settings.ts';
import { BUILT_INS } from '../labs.ts';
import type { Isolation } from '../run/sandbox/sandbox.ts';

export interface WorkerSetup {
  settings: Settings;
  /** The main process's hash of the course, which the worker's must equal. */
  courseHash: string;
  isolation: Isolation;
  out: string;
  force?: boolean;
  privatePaths?: string[];
}

async function createWorkerJobs({ settings, courseHash, ...options }: WorkerSetup): Promise<ClassJobs> {
  const course = courseWith(BUILT_INS, settings);
  if (course.hash !== courseHash)
    throw new InputError(`${settings.lab} changed during the run. Run the same command again.`);
  return createClassJobs({ ...options, course });
}

export const classWorkerCommand = (setup: WorkerSetup): void => serveJobs(createWorkerJobs(setup));

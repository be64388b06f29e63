// The package's main entry point, for grading a folder from a program.

import { courseWith } from './course/load.ts';
import { DEFAULT_SETTINGS, type Settings } from './course/settings.ts';
import { gradeSubmission } from './grading/grade.ts';
import { BUILT_INS } from './labs.ts';
import type { Result } from './result/result.ts';
import { readFolder } from './submission/folder.ts';

export type { Settings } from './course/settings.ts';
export type { CheckResult, Note, Result, Status } from './result/result.ts';

export interface Options {
  /** The same keys as in `toolgrade.config.json`. That file is not read. */
  settings?: Partial<Settings>;
  /** The interpreter for Python submissions. */
  python?: string;
}

/** Grades a folder that has `student/`, or that folder itself, with the scripted model. It writes and prints nothing. */
export async function grade(folder: string, { settings, python }: Options = {}): Promise<Result> {
  const checked: Settings =
    settings === undefined
      ? DEFAULT_SETTINGS
      : (await import('./course/settings-schema.ts')).parseSettings(settings, 'settings');
  const course = courseWith(BUILT_INS, { ...checked, python: python ?? checked.python });
  return (await gradeSubmission(await readFolder(folder, course.files), { course })).result;
}

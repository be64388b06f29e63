// The library entry: grade a folder, get the result.

import { checkSettings, type Settings } from './course/settings.ts';
import { gradeSubmission } from './grading/grade.ts';
import type { Result } from './result/result.ts';
import { readFolder } from './submission/folder.ts';

export type { Settings } from './course/settings.ts';
export type { CheckResult, Result, Status } from './result/result.ts';

export interface Options {
  /** As in `toolgrade.config.json`. No file is read. */
  settings?: Partial<Settings>;
  /** The interpreter for Python submissions. */
  python?: string;
}

/** Grades a folder that has `student/`, or that folder itself, with the scripted model. It writes and prints nothing. */
export async function grade(folder: string, { settings = {}, python }: Options = {}): Promise<Result> {
  const options = { settings: checkSettings(settings, 'settings'), python };
  return (await gradeSubmission(await readFolder(folder), options)).result;
}

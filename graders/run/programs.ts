// Finds programs: the grader's own, and the Unix programs that a lab has a submission run.
import { existsSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';

const isWindows = process.platform === 'win32';
const holds = (folder: string, name: string): boolean => existsSync(join(folder, isWindows ? `${name}.exe` : name));

const PATH_FOLDERS = (process.env.PATH ?? '').split(delimiter).filter(Boolean);

/** The path of a Unix program that is on the grader's own `PATH`, or else in one of `otherFolders`. */
export const findProgram = (name: string, otherFolders: string[] = []): string | undefined =>
  [...PATH_FOLDERS, ...otherFolders].map((folder) => resolve(folder, name)).find(existsSync);

/** Windows has none of its own. Git for Windows brings them, and leaves their folder off the user's path. */
function onWindows(): string[] {
  const gits = PATH_FOLDERS.filter((folder) => holds(folder, 'git')).map((folder) => join(folder, '../usr/bin'));
  return [...gits, ...PATH_FOLDERS].filter((folder) => holds(folder, 'cat')).slice(0, 1);
}

const FOLDERS = isWindows ? onWindows() : ['/usr/bin', '/bin'];

/** A submission's `PATH`. */
export const PROGRAM_PATH = FOLDERS.join(delimiter);

/** Those of `programs` that a submission would not find by name. */
export const missingPrograms = (programs: string[]): string[] =>
  programs.filter((name) => !FOLDERS.some((folder) => holds(folder, name)));

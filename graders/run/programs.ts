// Finds executables: those that the grader needs, and the Unix tools that a lab expects a submission to run.
import { existsSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';

const isWindows = process.platform === 'win32';
const hasProgram = (folder: string, name: string): boolean =>
  existsSync(join(folder, isWindows ? `${name}.exe` : name));

const PATH_FOLDERS = (process.env.PATH ?? '').split(delimiter).filter(Boolean);

/** The path of a Unix program that is on the grader's own `PATH`, or else in one of `otherFolders`. */
export const findProgram = (name: string, otherFolders: string[] = []): string | undefined =>
  [...PATH_FOLDERS, ...otherFolders].map((folder) => resolve(folder, name)).find(existsSync);

/** Windows has no Unix tools. Git for Windows installs them, in a folder that is not on the `PATH`. */
function unixFoldersOnWindows(): string[] {
  const gits = PATH_FOLDERS.filter((folder) => hasProgram(folder, 'git')).map((folder) => join(folder, '../usr/bin'));
  return [...gits, ...PATH_FOLDERS].filter((folder) => hasProgram(folder, 'cat')).slice(0, 1);
}

const PROGRAM_FOLDERS = isWindows ? unixFoldersOnWindows() : ['/usr/bin', '/bin'];

/** The `PATH` environment variable that the learner's process gets. */
export const PROGRAM_PATH = PROGRAM_FOLDERS.join(delimiter);

/** Returns the programs that are not on the learner's process's `PATH`. */
export const missingPrograms = (programs: string[]): string[] =>
  programs.filter((name) => !PROGRAM_FOLDERS.some((folder) => hasProgram(folder, name)));

// Where a submission finds the Unix programs that a lab has it run.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const isWindows = process.platform === 'win32';
const holds = (folder: string, name: string): boolean => existsSync(join(folder, isWindows ? `${name}.exe` : name));

/** Windows has none of its own. Git for Windows brings them, and leaves their folder off the user's path. */
function onWindows(): string[] {
  const path = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  const gits = path.filter((folder) => holds(folder, 'git')).map((folder) => join(folder, '../usr/bin'));
  return [...gits, ...path].filter((folder) => holds(folder, 'cat')).slice(0, 1);
}

const FOLDERS = isWindows ? onWindows() : ['/usr/bin', '/bin'];

/** A submission's `PATH`. */
export const PROGRAM_PATH = FOLDERS.join(delimiter);

/** Those of `programs` that a submission would not find by name. */
export const missingPrograms = (programs: string[]): string[] =>
  programs.filter((name) => !FOLDERS.some((folder) => holds(folder, name)));

import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { errorMessageOf, InputError } from './errors.ts';

/** Maps file paths to their contents. */
export type Files = Record<string, string | Buffer>;

export const jsonFile = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

/** Writes files under `folder`, in order. Each file is written atomically. */
export function writeFiles(folder: string, files: Files): void {
  try {
    for (const [name, contents] of Object.entries(files)) writeAtomically(join(folder, name), contents);
  } catch (error) {
    throw new InputError(`Cannot write to ${folder}: ${errorMessageOf(error)}`);
  }
}

/**
 * Writes to a temporary file and renames it, so a crash or a full disk never leaves half a file. It does not call
 * `fsync`, which would make grading a class several times slower.
 */
function writeAtomically(path: string, contents: string | Buffer): void {
  const temporaryPath = join(dirname(path), `.partial-${process.pid}`);
  mkdirSync(dirname(path), { recursive: true });
  try {
    writeFileSync(temporaryPath, contents, { flag: 'wx' });
    renameSync(temporaryPath, path);
  } catch (error) {
    rmSync(temporaryPath, { force: true });
    throw error;
  }
}

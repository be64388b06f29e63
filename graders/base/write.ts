import {
  closeSync,
  fsyncSync,
  lstatSync,
  mkdirSync,
  openSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { errorMessageOf, InputError } from './errors.ts';

/** Maps file paths to their contents. */
export type Files = Record<string, string | Buffer>;

export const jsonFile = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

/**
 * Writes files under `folder`, in order. Each file is written atomically. With `flush` it also survives a power cut,
 * which would make grading a class several times slower.
 */
export function writeFiles(folder: string, files: Files, { flush = false } = {}): void {
  try {
    for (const [name, contents] of Object.entries(files)) writeAtomically(join(folder, name), contents, flush);
  } catch (error) {
    throw new InputError(`Cannot write to ${folder}: ${errorMessageOf(error)}`);
  }
}

/** Writes to a temporary file and renames it, so a crash or a full disk never leaves half a file. */
function writeAtomically(path: string, contents: string | Buffer, flush: boolean): void {
  const temporaryPath = join(dirname(path), `.partial-${process.pid}`);
  mkdirSync(dirname(path), { recursive: true });
  try {
    writeFileSync(temporaryPath, contents, { flag: 'wx', flush });
    renameSync(temporaryPath, path);
    if (flush) flushFolder(dirname(path));
  } catch (error) {
    rmSync(temporaryPath, { force: true });
    throw error;
  }
}

/** Makes a renaming permanent. Windows cannot do this for a folder. */
function flushFolder(folder: string): void {
  if (process.platform === 'win32') return;
  const descriptor = openSync(folder, 'r');
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/**
 * Makes a symbolic link, and returns whether it exists afterwards. End `linkTo` with a slash for a folder. Windows
 * allows links to files only in Developer Mode, and Wine reports success without creating any link.
 */
export function tryToLink(linkTo: string, path: string): boolean {
  try {
    symlinkSync(linkTo.replace(/\/$/, ''), path, linkTo.endsWith('/') ? 'junction' : 'file');
  } catch (error) {
    if (process.platform !== 'win32') throw error;
  }
  return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ?? false;
}

import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { InputError, messageOf } from './errors.ts';

/** The contents of files, by their paths. */
export type Files = Record<string, string | Buffer>;

export const jsonFile = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

/** Writes files under `folder`, in order, each whole or not at all. */
export function writeFiles(folder: string, files: Files): void {
  try {
    for (const [name, contents] of Object.entries(files)) writeWhole(join(folder, name), contents);
  } catch (error) {
    throw new InputError(`Cannot write to ${folder}: ${messageOf(error)}`);
  }
}

/** The rename is what survives a kill or a full disk. Flushing each file as well would slow a class several times. */
function writeWhole(path: string, contents: string | Buffer): void {
  const partial = join(dirname(path), `.partial-${process.pid}`);
  mkdirSync(dirname(path), { recursive: true });
  try {
    writeFileSync(partial, contents, { flag: 'wx' });
    renameSync(partial, path);
  } catch (error) {
    rmSync(partial, { force: true });
    throw error;
  }
}

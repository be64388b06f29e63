import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { InputError, messageOf } from './errors.ts';

/** Writes files under `folder`, in order, each whole or not at all. */
export function writeFiles(folder: string, files: Record<string, string | Buffer>): void {
  try {
    for (const [name, contents] of Object.entries(files)) {
      const path = join(folder, name);
      mkdirSync(dirname(path), { recursive: true });
      // The rename is what survives a kill. Flushing each file as well would slow a class down several times.
      writeFileAtomic.sync(path, contents, { fsync: false });
    }
  } catch (error) {
    throw new InputError(`Cannot write to ${folder}: ${messageOf(error)}`);
  }
}

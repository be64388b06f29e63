import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

let root: string | undefined;

/** A new private folder, removed when the grader exits if not before. */
export function scratchFolder(prefix: string): string {
  if (!root) {
    // Node's permission model compares real paths, and the temporary folder is behind a link on macOS.
    const made = realpathSync.native(mkdtempSync(join(tmpdir(), 'toolgrade-')));
    process.once('exit', () => discard(made));
    root = made;
  }
  return mkdtempSync(join(root, `${prefix}-`));
}

export function discard(folder: string): void {
  try {
    rmSync(folder, { recursive: true, force: true });
  } catch {
    // A submission can make its own files undeletable. That must not cost anyone a result.
  }
}

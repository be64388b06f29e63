import { chmodSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

let root: string | undefined;

/** A new private folder, removed when the grader exits if not before. */
export function scratchFolder(prefix: string): string {
  if (!root) {
    // A sandbox compares real paths, and the temporary folder is behind a link on macOS.
    const made = realpathSync.native(mkdtempSync(join(tmpdir(), 'toolgrade-')));
    process.once('exit', () => discard(made));
    root = made;
  }
  return mkdtempSync(join(root, `${prefix}-`));
}

/** Writes a file into a scratch folder so that a submission can read it, even one that runs as another user. */
export function writeReadable(path: string, contents: string | Buffer): void {
  writeFileSync(path, contents);
  chmodSync(path, 0o644);
  chmodSync(dirname(path), 0o755);
}

export function discard(folder: string): void {
  try {
    rmSync(folder, { recursive: true, force: true });
  } catch {
    // A submission can make its own files undeletable. That must not cost anyone a result.
  }
}

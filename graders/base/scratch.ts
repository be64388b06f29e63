import { chmodSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { errorMessageOf, MachineError } from './errors.ts';

let root: string | undefined;

/** Creates a private temporary folder, which is removed when the grader exits. */
export function scratchFolder(prefix: string): string {
  try {
    root ??= createRoot();
    return mkdtempSync(join(root, `${prefix}-`));
  } catch (error) {
    const variable = process.platform === 'win32' ? 'TEMP' : 'TMPDIR';
    throw new MachineError(
      `This machine's temporary folder cannot be used (${errorMessageOf(error)}). Set ${variable} to a folder that can.`,
    );
  }
}

function createRoot(): string {
  // Sandboxes compare real paths, and on macOS the temporary folder is reached through a symbolic link.
  const created = realpathSync.native(mkdtempSync(join(tmpdir(), 'toolgrade-')));
  process.once('exit', () => removeFolder(created));
  return created;
}

/** Writes a file into a scratch folder so that a submission can read it, even one that runs as another user. */
export function writeReadable(path: string, contents: string | Buffer): void {
  // Linux flushes a file to the disk when it is written over, which is far slower than making a new one.
  rmSync(path, { force: true });
  writeFileSync(path, contents);
  chmodSync(path, 0o644);
  chmodSync(dirname(path), 0o755);
}

export function removeFolder(folder: string): void {
  try {
    rmSync(folder, { recursive: true, force: true });
  } catch {
    // A submission can make its own files undeletable. Failing to clean up must not fail the grading.
  }
}

// The `user` sandbox can read any world-readable file. So the paths that hold grades and other learners' work have
// their permissions for other users removed, and restored when the grader exits.
import { chmodSync, existsSync, realpathSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname } from 'node:path';
import { errorMessageOf, MachineError } from '../../base/errors.ts';

const OTHER_USERS_MODE_BITS = 0o007;
const OTHERS_EXECUTE_BIT = 0o001;

const privatePaths = new Set<string>();
const originalModes = new Map<string, number>();

/** Registers paths that no submission may read or write. Only the `user` sandbox needs this list. */
export function keepPrivate(paths: (string | undefined)[]): void {
  for (const path of paths) if (path && existsSync(path)) privatePaths.add(realpathSync.native(path));
}

const foldersAbove = (path: string): string[] =>
  dirname(path) === path ? [] : [...foldersAbove(dirname(path)), dirname(path)];

/** The first folder on the way to `path` that other users may not enter. */
export const closedFolderAbove = (path: string): string | undefined =>
  [path, realpathSync.native(path)]
    .flatMap(foldersAbove)
    .find((folder) => !(statSync(folder).mode & OTHERS_EXECUTE_BIT));

/**
 * Removes other users' permissions from the private paths. Call it before each submission, since a second grader may
 * have restored them when it exited.
 */
export function closePrivatePaths(): void {
  const shared = [tmpdir(), process.execPath].map((path) => realpathSync.native(path));
  for (const path of privatePaths) {
    const mode = statSync(path, { throwIfNoEntry: false })?.mode ?? 0;
    if (!(mode & OTHER_USERS_MODE_BITS)) continue;
    if (shared.some((needed) => [...foldersAbove(needed), needed].includes(path)))
      throw new MachineError(`${path} cannot be closed to other users, who need it. Use a folder of its own`);
    try {
      chmodSync(path, mode & ~OTHER_USERS_MODE_BITS);
    } catch (error) {
      if (closedFolderAbove(path)) continue;
      throw new MachineError(`${path} cannot be closed to other users (${errorMessageOf(error)}). Use a copy of it`);
    }
    if (originalModes.size === 0) process.once('exit', restoreModes);
    originalModes.set(path, mode);
  }
}

function restoreModes(): void {
  for (const [path, mode] of originalModes) if (existsSync(path)) chmodSync(path, mode);
}

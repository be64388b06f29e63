// A submission that runs as an unprivileged user can read any world-readable file. So the settings and the results have
// their permissions for other users removed, and restored when the grader exits, unless it is killed with SIGKILL.
import { chmodSync, existsSync, realpathSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname } from 'node:path';
import { errorMessageOf, MachineError } from '../../base/errors.ts';

const OTHER_USERS_MODE_BITS = 0o007;
const OTHERS_EXECUTE_BIT = 0o001;

const foldersAbove = (path: string): string[] =>
  dirname(path) === path ? [] : [...foldersAbove(dirname(path)), dirname(path)];

/** The first folder on the way to `path` that other users may not enter. */
export const closedFolderAbove = (path: string): string | undefined =>
  [path, realpathSync.native(path)]
    .flatMap(foldersAbove)
    .find((folder) => !(statSync(folder).mode & OTHERS_EXECUTE_BIT));

/** Removes other users' permissions from `path`, if it exists, until the grader exits. */
export function closeToOtherUsers(path: string): void {
  const mode = statSync(path, { throwIfNoEntry: false })?.mode ?? 0;
  if (!(mode & OTHER_USERS_MODE_BITS)) return;
  const shared = [tmpdir(), process.execPath].map((needed) => realpathSync.native(needed));
  if (shared.flatMap((needed) => [...foldersAbove(needed), needed]).includes(realpathSync.native(path)))
    throw new MachineError(`${path} cannot be closed to other users, who need it. Use a folder of its own`);
  try {
    chmodSync(path, mode & ~OTHER_USERS_MODE_BITS);
  } catch (error) {
    if (closedFolderAbove(path)) return;
    throw new MachineError(`${path} cannot be closed to other users (${errorMessageOf(error)}). Use a copy of it`);
  }
  process.once('exit', () => existsSync(path) && chmodSync(path, mode));
}

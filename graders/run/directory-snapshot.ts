// Reads a folder that a learner's program may still be changing, to find what it has written and how much. Symbolic
// links are never followed, since they could lead outside the sandbox.
import * as fs from 'node:fs';
import { LIMITS } from '../base/limits.ts';
import { decodeUtf8 } from '../submission/submission.ts';

/** The listing stops here. It is well above the number of files that a run may write, since some were there before. */
const MAX_ENTRIES_LISTED = 3 * LIMITS.writtenFiles;

export interface DirectorySize {
  bytes: number;
  entries: number;
}

export interface DirectorySnapshot extends DirectorySize {
  /** For each relative path, a text that changes whenever the file does. For a folder it is always `folder`. */
  fingerprints: Map<string, string>;
}

/** `skipped` has the paths to leave out, with all that is in them. */
export function takeDirectorySnapshot(root: string, skipped?: { has(path: string): boolean }): DirectorySnapshot {
  const snapshot: DirectorySnapshot = { fingerprints: new Map(), bytes: 0, entries: 0 };
  // This queue starts with the root, whose relative path is empty, and grows as the loop finds subfolders.
  const folders = [''];
  for (const folder of folders) {
    try {
      for (const name of fs.readdirSync(`${root}/${folder}`)) {
        const path = folder ? `${folder}/${name}` : name;
        if (skipped?.has(path)) continue;
        const stats = fs.lstatSync(`${root}/${path}`, { throwIfNoEntry: false });
        if (stats?.isDirectory()) folders.push(path);
        snapshot.bytes += stats?.size ?? 0;
        const fingerprint = stats?.isDirectory() ? 'folder' : `${stats?.size} ${stats?.mtimeMs} ${stats?.ino}`;
        snapshot.fingerprints.set(path, fingerprint);
        if (++snapshot.entries > MAX_ENTRIES_LISTED) return snapshot;
      }
    } catch {
      // A folder that cannot be listed could hide any amount of data, so it counts as over the disk limit.
      if (fs.existsSync(`${root}/${folder}`)) snapshot.bytes += LIMITS.writtenBytes + 1;
    }
  }
  return snapshot;
}

/** Reads the beginning of a regular file. Returns undefined if any part of `path` is a symbolic link. */
export function readFileStart(path: string): string | undefined {
  let descriptor: number | undefined;
  try {
    // Without O_NONBLOCK, opening a named pipe would wait for a writer for ever.
    descriptor = fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK);
    // O_NOFOLLOW covers only the last part of the path. On Linux, /proc tells which file was really opened.
    const realPath = fs.realpathSync.native(process.platform === 'linux' ? `/proc/self/fd/${descriptor}` : path);
    const stats = fs.fstatSync(descriptor);
    // Hard links are refused too, since one could point to a file that the grader may read and the program may not.
    if (realPath !== path || !stats.isFile() || stats.nlink > 1) return undefined;
    const bytes = Buffer.alloc(LIMITS.outputBytes);
    return decodeUtf8(bytes.subarray(0, fs.readSync(descriptor, bytes)));
  } catch {
    return undefined;
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }
}

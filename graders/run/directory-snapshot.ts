// Reads a folder that a running program may be changing. Symbolic links are never followed, since they could lead
// outside the sandbox.
import * as fs from 'node:fs';
import { LIMITS } from '../base/limits.ts';
import { decodeUtf8 } from '../submission/submission.ts';

export interface DirectorySize {
  bytes: number;
  entries: number;
}

/** For each path in a folder, a fingerprint that changes whenever the file does. */
export interface DirectorySnapshot extends DirectorySize {
  fingerprints: Map<string, string>;
}

/** `skipped` has the paths to leave out, with all that is in them. */
export function takeDirectorySnapshot(root: string, skipped?: { has(path: string): boolean }): DirectorySnapshot {
  const snapshot: DirectorySnapshot = { fingerprints: new Map(), bytes: 0, entries: 0 };
  const folders = [''];
  for (const folder of folders) {
    try {
      for (const name of fs.readdirSync(`${root}/${folder}`)) {
        const path = folder ? `${folder}/${name}` : name;
        if (skipped?.has(path)) continue;
        const stats = fs.lstatSync(`${root}/${path}`, { throwIfNoEntry: false });
        if (stats?.isDirectory()) folders.push(path);
        snapshot.bytes += stats?.size ?? 0;
        snapshot.fingerprints.set(
          path,
          stats?.isDirectory() ? 'folder' : `${stats?.size} ${stats?.mtimeMs} ${stats?.ino}`,
        );
        if (++snapshot.entries > 3 * LIMITS.writtenFiles) return snapshot;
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
    descriptor = fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK);
    const opened = fs.realpathSync.native(process.platform === 'linux' ? `/proc/self/fd/${descriptor}` : path);
    const stats = fs.fstatSync(descriptor);
    // Hard links are refused too, since one could point to a file that the grader may read and the program may not.
    if (opened !== path || !stats.isFile() || stats.nlink > 1) return undefined;
    const bytes = Buffer.alloc(LIMITS.outputBytes);
    return decodeUtf8(bytes.subarray(0, fs.readSync(descriptor, bytes)));
  } catch {
    return undefined;
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }
}

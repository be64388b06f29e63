// Looks at a folder that a living program may be rearranging, and so follows none of its links.
import * as fs from 'node:fs';
import { LIMITS } from '../base/limits.ts';
import { textOf } from '../submission/submission.ts';

export interface Size {
  bytes: number;
  entries: number;
}

/** What is in a folder: for each path, a stamp that changes when the entry does. */
export interface DirectorySnapshot extends Size {
  stamps: Map<string, string>;
}

export function snapshotOf(root: string): DirectorySnapshot {
  const survey: DirectorySnapshot = { stamps: new Map(), bytes: 0, entries: 0 };
  const folders = [''];
  for (const folder of folders) {
    try {
      for (const name of fs.readdirSync(`${root}/${folder}`)) {
        const path = folder ? `${folder}/${name}` : name;
        const stats = fs.lstatSync(`${root}/${path}`, { throwIfNoEntry: false });
        if (stats?.isDirectory()) folders.push(path);
        survey.bytes += stats?.size ?? 0;
        survey.stamps.set(path, stats?.isDirectory() ? 'folder' : `${stats?.size} ${stats?.mtimeMs} ${stats?.ino}`);
        if (++survey.entries > 3 * LIMITS.writtenFiles) return survey;
      }
    } catch {
      // A folder that cannot be listed could hide any amount.
      if (fs.existsSync(`${root}/${folder}`)) survey.bytes += LIMITS.writtenBytes + 1;
    }
  }
  return survey;
}

/** The start of a regular file that really is at `path`, and not behind a link that the program has put on the way. */
export function startOf(path: string): string | undefined {
  let descriptor: number | undefined;
  try {
    descriptor = fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK);
    const opened = fs.realpathSync.native(process.platform === 'linux' ? `/proc/self/fd/${descriptor}` : path);
    const stats = fs.fstatSync(descriptor);
    // A hard link may be to a file that the grader can read and the program cannot.
    if (opened !== path || !stats.isFile() || stats.nlink > 1) return undefined;
    const bytes = Buffer.alloc(LIMITS.outputBytes);
    return textOf(bytes.subarray(0, fs.readSync(descriptor, bytes)));
  } catch {
    return undefined;
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }
}

// Locks an output folder, so that only one run uses it at a time.
import { randomInt, randomUUID } from 'node:crypto';
import { readdirSync, rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { InputError } from '../../base/errors.ts';
import { writeFiles } from '../../base/write.ts';

const FOLDER_LOCK_NAME_PATTERN = /^\.lock-(\d+)-[\da-f]{8}-(.*)$/;
const MAX_LOCK_ATTEMPTS = 4;
const HOST_NAME = encodeURIComponent(hostname());

/**
 * Each run writes a lock file with a unique name, and then looks for others. With a single shared lock file, removing a
 * stale lock could remove one that another run had just taken.
 */
export async function withFolderLock<Value>(out: string, work: () => Promise<Value>): Promise<Value> {
  const own = `.lock-${process.pid}-${randomUUID().slice(0, 8)}-${HOST_NAME}`;
  const release = (): void => rmSync(join(out, own), { force: true });
  for (let tries = 1; ; tries++) {
    writeFiles(out, { [own]: '' });
    const otherLock = activeLocks(out).find((name) => name !== own);
    if (!otherLock) break;
    release();
    if (tries === MAX_LOCK_ATTEMPTS) {
      const [, pid, host] = FOLDER_LOCK_NAME_PATTERN.exec(otherLock) ?? [];
      throw new InputError(
        `Another run is using ${out} (process ${pid} on ${host}). Wait for it, or use another --out. If there is no such run, delete ${join(out, otherLock)}`,
      );
    }
    // Two runs that start together see each other's lock and both release theirs, so each waits a random time to retry.
    await setTimeout(randomInt(10, 100));
  }
  process.once('exit', release);
  try {
    return await work();
  } finally {
    process.off('exit', release);
    release();
  }
}

/** Deletes the lock files of this machine's processes that have ended, and returns the remaining ones. */
function activeLocks(out: string): string[] {
  return readdirSync(out).filter((name) => {
    const [, pid, host] = FOLDER_LOCK_NAME_PATTERN.exec(name) ?? [];
    if (pid === undefined) return false;
    if (host !== HOST_NAME || isProcessRunning(Number(pid))) return true;
    rmSync(join(out, name), { force: true });
    return false;
  });
}

function isProcessRunning(pid: number): boolean {
  try {
    // Signal 0 is not sent; it only asks whether the process exists.
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

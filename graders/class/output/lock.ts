// One run at a time in an output folder.
import { randomInt, randomUUID } from 'node:crypto';
import { readdirSync, rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { InputError } from '../../base/errors.ts';
import { writeFiles } from '../../base/write.ts';

const CLAIM = /^\.lock-(\d+)-[\da-f]{8}-(.*)$/;
const TRIES = 4;
const HOST = encodeURIComponent(hostname());

/**
 * Each run writes a claim under a name of its own, and then looks for the others'. So the claim of a run that was killed
 * can be cleared without the risk of clearing a new one, which a single lock file has.
 */
export async function withLock<Value>(out: string, work: () => Promise<Value>): Promise<Value> {
  const own = `.lock-${process.pid}-${randomUUID().slice(0, 8)}-${HOST}`;
  const release = (): void => rmSync(join(out, own), { force: true });
  for (let tries = 1; ; tries++) {
    writeFiles(out, { [own]: '' });
    const rival = liveClaims(out).find((name) => name !== own);
    if (!rival) break;
    release();
    if (tries === TRIES) {
      const [, pid, host] = CLAIM.exec(rival) ?? [];
      throw new InputError(
        `Another run is using ${out} (process ${pid} on ${host}). Wait for it, or use another --out. If there is no such run, delete ${join(out, rival)}`,
      );
    }
    // Two runs that start together see each other, and both step back.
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

/** Clears the claims of this machine's processes that have ended, and lists the rest. */
function liveClaims(out: string): string[] {
  return readdirSync(out).filter((name) => {
    const [, pid, host] = CLAIM.exec(name) ?? [];
    if (pid === undefined) return false;
    if (host !== HOST || isRunning(Number(pid))) return true;
    rmSync(join(out, name), { force: true });
    return false;
  });
}

function isRunning(pid: number): boolean {
  try {
    // Signal 0 is not sent; it only asks whether the process exists.
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

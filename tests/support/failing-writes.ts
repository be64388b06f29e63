import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { basename } from 'node:path';
import { vi } from 'vitest';

/**
 * Runs `work` as if the disk filled, or the process died, at the first file for which `isLast` is true. No later file
 * is put in place either.
 */
export async function failWrites(isLast, work) {
  const { renameSync } = fs;
  let hasFailed = false;
  const spy = vi.spyOn(fs, 'renameSync').mockImplementation((from, to) => {
    if (!basename(from).startsWith('.partial-') || basename(to).startsWith('.lock-')) return renameSync(from, to);
    hasFailed ||= isLast(basename(to));
    if (hasFailed) throw new Error('ENOSPC: no space left on device');
    return renameSync(from, to);
  });
  syncBuiltinESMExports();
  try {
    return await work();
  } finally {
    spy.mockRestore();
    syncBuiltinESMExports();
  }
}

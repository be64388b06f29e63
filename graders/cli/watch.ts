import { once } from 'node:events';
import { relative, resolve, sep } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { watch } from 'chokidar';
import { messageOf } from '../base/errors.ts';
import { isIgnored } from '../submission/submission.ts';
import { print, warn } from './console.ts';

/** Editors save in several steps. It also outlasts the 50 ms in which chokidar drops a second change to a file. */
const SETTLE_MS = 60;

/**
 * Calls `regrade` now and at each save in `folder`, one call at a time, until the process is interrupted. The files may
 * go on changing until `settled`.
 */
export async function watchFolder(
  folder: string,
  out: string,
  regrade: (settled: Promise<void>) => Promise<unknown>,
): Promise<never> {
  const outputs = ['report.md', 'result.json', 'evidence.json'].map((name) => resolve(out, name));
  const ignored = (path: string): boolean =>
    isIgnored(relative(folder, path).replaceAll(sep, '/')) || outputs.some((file) => resolve(path).startsWith(file));
  const watcher = watch(folder, { ignored, ignoreInitial: true, followSymlinks: false });
  await once(watcher, 'ready');
  let noteSave = (): void => {};
  watcher.on('all', (event) => event === 'addDir' || noteSave()).on('error', (error) => warn(messageOf(error)));
  const nextSave = (): Promise<void> =>
    new Promise((resume) => {
      noteSave = resume;
    });

  for (;;) {
    const settled = setTimeout(SETTLE_MS);
    const saved = settled.then(nextSave);
    if (process.stdout.isTTY) process.stdout.write('\x1b[2J\x1b[H');
    // A file can vanish between being listed and being read.
    await regrade(settled).catch((error: unknown) => warn(messageOf(error)));
    print(`Watching ${folder}. Save a file to grade again, or press Ctrl+C to stop.`);
    await saved;
  }
}

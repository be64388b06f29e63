import { once } from 'node:events';
import { relative, resolve, sep } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { watch } from 'chokidar';
import { errorMessageOf } from '../base/errors.ts';
import { isIgnored } from '../submission/submission.ts';
import { print, warn } from './console.ts';

/**
 * How long to wait for an editor to finish saving. It must exceed the 50 ms in which chokidar ignores a file's second
 * change.
 */
const DEBOUNCE_MS = 60;

/**
 * Calls `regrade` now and at each save in `folder`, one call at a time, until the process is interrupted. `regrade`
 * gets a promise that resolves after the debounce delay; until then, the editor may still be writing files.
 */
export async function watchFolder(
  folder: string,
  out: string,
  regrade: (debounced: Promise<void>) => Promise<unknown>,
): Promise<never> {
  const outputs = ['report.md', 'report.html', 'result.json', 'evidence.json'].map((name) => resolve(out, name));
  const ignored = (path: string): boolean =>
    isIgnored(relative(folder, path).replaceAll(sep, '/')) || outputs.some((file) => resolve(path).startsWith(file));
  const watcher = watch(folder, { ignored, ignoreInitial: true, followSymlinks: false });
  await once(watcher, 'ready');
  let onSave = (): void => {};
  watcher.on('all', (event) => event === 'addDir' || onSave()).on('error', (error) => warn(errorMessageOf(error)));
  const nextSave = (): Promise<void> =>
    new Promise((resume) => {
      onSave = resume;
    });

  for (;;) {
    const debounced = setTimeout(DEBOUNCE_MS);
    const saved = debounced.then(nextSave);
    // These escape codes clear the screen, and move the cursor to the top.
    if (process.stdout.isTTY) process.stdout.write('\x1b[2J\x1b[H');
    // A file can vanish between being listed and being read.
    await regrade(debounced).catch((error: unknown) => warn(errorMessageOf(error)));
    print(`Watching ${folder}. Save a file to grade again, or press Ctrl+C to stop.`);
    await saved;
  }
}

// Handles reflections.csv, the sheet of written answers. The instructor grades in it, so an edited one is never
// renamed.
import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import type { TrackedFiles } from './tracked-files.ts';

export const REFLECTIONS_FILE = 'reflections.csv';

/**
 * The file name for `sheet`: the first that has no edits. Undefined if an edited file was made from this same sheet.
 */
export function nameForReflections(sheet: string, files: TrackedFiles): string | undefined {
  for (let count = 1; ; count++) {
    const name = count > 1 ? REFLECTIONS_FILE.replace('.', `-${count}.`) : REFLECTIONS_FILE;
    if (['absent', 'own'].includes(files.stateOf(name))) return name;
    if (files.wroteLast(name, sheet)) return undefined;
  }
}

/** A notice for each sheet that has been edited and is not among the `overrides`. */
export function unusedReflections(files: TrackedFiles, overrides: string[]): string[] {
  const used = overrides.filter((path) => existsSync(path)).map((path) => realpathSync.native(path));
  return files.names
    .filter((name) => name.startsWith('reflections') && files.stateOf(name) === 'edited')
    .filter((name) => !used.includes(realpathSync.native(join(files.folder, name))))
    .map((name) => `${name} has been edited, and does not count until it is among the overrides.`);
}

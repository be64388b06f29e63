// Handles reflections.csv, the sheet of written answers. The instructor grades in it, so an edited one is never
// renamed.
import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import type { TrackedFiles } from './tracked-files.ts';

export const REFLECTIONS_FILE = 'reflections.csv';

/**
 * Picks the first of reflections.csv, reflections-2.csv and so on that can be written without losing a person's edits.
 * Returns undefined if one of the edited files started out with the same text as `sheet`.
 */
export function chooseReflectionsFileName(sheet: string, files: TrackedFiles): string | undefined {
  for (let count = 1; ; count++) {
    const name = count > 1 ? REFLECTIONS_FILE.replace('.', `-${count}.`) : REFLECTIONS_FILE;
    if (['absent', 'own'].includes(files.stateOf(name))) return name;
    if (files.wroteLast(name, sheet)) return undefined;
  }
}

/** Returns a notice for each reflections file that a person has edited but has not passed as an overrides file. */
export function unusedReflections(files: TrackedFiles, overrides: string[]): string[] {
  const used = overrides.filter((path) => existsSync(path)).map((path) => realpathSync.native(path));
  return files.names
    .filter((name) => name.startsWith('reflections') && files.stateOf(name) === 'edited')
    .filter((name) => !used.includes(realpathSync.native(join(files.folder, name))))
    .map((name) => `${name} has been edited, and does not count until it is among the overrides.`);
}

// The sheets of written answers. Unlike the other files, one that a person has written in stays where it is.
import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import type { OwnFiles } from './own-files.ts';

export const REFLECTIONS = 'reflections.csv';

/** If the answers have changed since a sheet was edited, the new sheet goes beside it, under the first name that is free. */
export function nameForReflections(sheet: string, files: OwnFiles): string | undefined {
  for (let count = 1; ; count++) {
    const name = count > 1 ? REFLECTIONS.replace('.', `-${count}.`) : REFLECTIONS;
    if (['absent', 'own'].includes(files.stateOf(name))) return name;
    if (files.wroteLast(name, sheet)) return undefined;
  }
}

/** A notice for each sheet that has been edited and is not among the `overrides`. */
export function unusedReflections(files: OwnFiles, overrides: string[]): string[] {
  const used = overrides.filter((path) => existsSync(path)).map((path) => realpathSync.native(path));
  return files.names
    .filter((name) => name.startsWith('reflections') && files.stateOf(name) === 'edited')
    .filter((name) => !used.includes(realpathSync.native(join(files.folder, name))))
    .map((name) => `${name} has been edited, and does not count until it is among the overrides.`);
}

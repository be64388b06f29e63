// Writes output files without ever losing a person's edits, by tracking the hash of each file that toolgrade writes.
import { existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { hashOf } from '../../base/hash.ts';
import { type Files, writeFiles } from '../../base/write.ts';
import { FILE_HASHES_SCHEMA, HASHES_FILE } from './formats.ts';
import { readIfPresent, readValidatedJson } from './read.ts';

/**
 * The files of one folder. A file that toolgrade did not write, or that was edited, is renamed instead of overwritten.
 */
export class TrackedFiles {
  readonly folder: string;
  /** The new name of each file that was renamed. */
  readonly backups = new Map<string, string>();
  readonly #hashes: Record<string, string[]>;

  constructor(folder: string) {
    this.folder = folder;
    this.#hashes = readValidatedJson(FILE_HASHES_SCHEMA, folder, HASHES_FILE) ?? {};
  }

  /** The files that toolgrade has written here. */
  get names(): string[] {
    return Object.keys(this.#hashes);
  }

  /** Whether the file is there as toolgrade wrote it. */
  isOwn(name: string): boolean {
    return this.#hashes[name]?.includes(this.#hashOnDisk(name) ?? 'absent') ?? false;
  }

  /** Writes the files that differ from those on disk. */
  write(files: Files): void {
    const changed: Files = {};
    for (const [name, contents] of Object.entries(files)) {
      const [old, hash] = [this.#hashOnDisk(name), hashOf([contents])];
      if (old === hash && this.#hashes[name]?.at(-1) === hash) continue;
      if (old !== hash) this.backUpUnlessOwn(name);
      // The old hash is kept too, because the old file remains if the process is killed or the disk is full.
      this.#hashes[name] = old && !this.backups.has(name) ? [old, hash] : [hash];
      changed[name] = contents;
    }
    if (Object.keys(changed).length > 0)
      writeFiles(this.folder, { [HASHES_FILE]: JSON.stringify(this.#hashes), ...changed });
  }

  /** Removes those of `names` that toolgrade wrote. */
  remove(names: string[]): void {
    const known = names.filter((name) => name in this.#hashes);
    for (const name of known) {
      this.backUpUnlessOwn(name);
      rmSync(join(this.folder, name), { force: true });
      delete this.#hashes[name];
    }
    if (this.names.length === 0) rmSync(join(this.folder, HASHES_FILE), { force: true });
    else if (known.length > 0) writeFiles(this.folder, { [HASHES_FILE]: JSON.stringify(this.#hashes) });
  }

  /** The first unused name for a backup of the file, such as `grades-outdated.csv`. */
  backupName(name: string): string {
    const nameAt = (count: number): string =>
      name.replace(/(\.[^./]*)?$/, `-outdated${count > 1 ? `-${count}` : ''}$&`);
    let count = 1;
    while (existsSync(join(this.folder, nameAt(count)))) count++;
    return nameAt(count);
  }

  backUpUnlessOwn(name: string): void {
    if (this.#hashOnDisk(name) === undefined || this.isOwn(name)) return;
    const backup = this.backupName(name);
    renameSync(join(this.folder, name), join(this.folder, backup));
    this.backups.set(name, backup);
  }

  #hashOnDisk(name: string): string | undefined {
    const bytes = readIfPresent(this.folder, name);
    return bytes && hashOf([bytes]);
  }
}

// Every file that a person may open in the output folder is written through this, so that no edit of theirs is lost.
import { existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { hashOf } from '../../base/hash.ts';
import { parseJson } from '../../base/json.ts';
import { type Files, writeFiles } from '../../base/write.ts';
import { HASHES, HASHES_FILE } from './formats.ts';
import { bytesAt } from './stored.ts';

/** The files of one folder. One that toolgrade did not write, or that was edited since, is renamed and never replaced. */
export class OwnFiles {
  readonly folder: string;
  /** The new name of each file that was renamed. */
  readonly setAside = new Map<string, string>();
  readonly #hashes: Record<string, string[]>;

  constructor(folder: string, stored = bytesAt(folder, HASHES_FILE)?.toString()) {
    this.folder = folder;
    this.#hashes = HASHES.safeParse(parseJson(stored ?? '')).data ?? {};
  }

  /** The files that toolgrade has written here. */
  get names(): string[] {
    return Object.keys(this.#hashes);
  }

  stateOf(name: string): 'absent' | 'own' | 'edited' | 'foreign' {
    const hash = this.#hashOnDisk(name);
    if (!hash) return 'absent';
    return this.#hashes[name]?.includes(hash) ? 'own' : name in this.#hashes ? 'edited' : 'foreign';
  }

  wroteLast(name: string, contents: string | Buffer): boolean {
    return this.#hashes[name]?.at(-1) === hashOf([contents]);
  }

  /** Writes the files that differ from those on disk. */
  write(files: Files): void {
    const changed: Files = {};
    const before = JSON.stringify(this.#hashes);
    for (const [name, contents] of Object.entries(files)) {
      const [old, hash] = [this.#hashOnDisk(name), hashOf([contents])];
      const isOwn = old !== undefined && this.#hashes[name]?.includes(old);
      if (old !== hash) changed[name] = contents;
      if (old !== hash && old && !isOwn) this.#moveAside(name);
      // The old hash stays, because a kill or a full disk may leave the old file.
      if (old !== hash || !this.wroteLast(name, contents)) this.#hashes[name] = isOwn ? [old, hash] : [hash];
    }
    const hashes = JSON.stringify(this.#hashes);
    writeFiles(this.folder, { ...(hashes !== before && { [HASHES_FILE]: hashes }), ...changed });
  }

  /** Removes those of `names` that toolgrade wrote. */
  remove(names: string[]): void {
    const known = names.filter((name) => name in this.#hashes);
    for (const name of known) {
      if (this.stateOf(name) === 'edited') this.#moveAside(name);
      else rmSync(join(this.folder, name), { force: true });
      delete this.#hashes[name];
    }
    if (this.names.length === 0) rmSync(join(this.folder, HASHES_FILE), { force: true });
    else if (known.length > 0) writeFiles(this.folder, { [HASHES_FILE]: JSON.stringify(this.#hashes) });
  }

  /** The name that a file would get if it were set aside now. */
  spareName(name: string): string {
    const nameAt = (count: number): string =>
      name.replace(/(\.[^./]*)?$/, `-outdated${count > 1 ? `-${count}` : ''}$&`);
    let count = 1;
    while (existsSync(join(this.folder, nameAt(count)))) count++;
    return nameAt(count);
  }

  #moveAside(name: string): void {
    const spare = this.spareName(name);
    renameSync(join(this.folder, name), join(this.folder, spare));
    this.setAside.set(name, spare);
  }

  #hashOnDisk(name: string): string | undefined {
    const bytes = bytesAt(this.folder, name);
    return bytes && hashOf([bytes]);
  }
}

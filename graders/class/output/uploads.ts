// The files that an instructor takes out of the output folder. None outlives the scores in it, and no edit to one is lost.
import { existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Files } from '../../base/write.ts';
import type { Ledger } from './ledger.ts';
import { MARKS } from './marks.ts';

const UPLOADS = ['gradebook.csv', 'feedback.zip'];
export const REFLECTIONS = 'reflections.csv';

/**
 * Takes away what the last run left for uploading, before any report changes, so that a run which is killed leaves
 * nothing outdated either. It says of each file what became of it.
 */
export function withdrawUploads(out: string, ledger: Ledger): Map<string, string | undefined> {
  rmSync(join(out, MARKS), { force: true });
  const withdrawn = new Map<string, string | undefined>();
  for (const name of UPLOADS) {
    const state = ledger.stateOf(name);
    if (state === 'absent' || state === 'foreign') continue;
    withdrawn.set(name, state === 'edited' ? setAside(out, name) : undefined);
    rmSync(join(out, name), { force: true });
    ledger.record(name, undefined);
  }
  ledger.save();
  return withdrawn;
}

/** A file that toolgrade has no record of is moved only if this run needs its name. Either way it is pointed out. */
export function makeRoom(out: string, ledger: Ledger, handed: Files): string[] {
  return UPLOADS.filter((name) => ledger.stateOf(name) === 'foreign').map((name) =>
    name in handed
      ? `The ${name} that was in ${out} is not known to be toolgrade's, and is now ${setAside(out, name)}.`
      : `The ${name} in ${out} is not from this run. It was left alone.`,
  );
}

function setAside(out: string, name: string): string {
  const nameAt = (count: number): string => name.replace('.', `-outdated${count > 1 ? `-${count}` : ''}.`);
  let count = 1;
  while (existsSync(join(out, nameAt(count)))) count++;
  renameSync(join(out, name), join(out, nameAt(count)));
  return nameAt(count);
}

export function withdrawalNotices(withdrawn: Map<string, string | undefined>, written: Files): string[] {
  return [...withdrawn].flatMap(([name, aside]) => {
    if (aside) return `The earlier ${name} may hold edits of yours, and is now ${aside}. Do not upload it.`;
    return name in written ? [] : `The earlier ${name} was removed, since this run did not write one.`;
  });
}

/**
 * Where the sheet of reflections goes. Once a person has written in it, it is theirs; if the answers have changed since,
 * the fresh sheet goes beside it, under the first name that is free.
 */
export function nameForReflections(sheet: string, ledger: Ledger): string | undefined {
  for (let count = 1; ; count++) {
    const name = count > 1 ? REFLECTIONS.replace('.', `-${count}.`) : REFLECTIONS;
    if (['absent', 'own'].includes(ledger.stateOf(name))) return name;
    if (ledger.wrote(name, sheet)) return undefined;
  }
}

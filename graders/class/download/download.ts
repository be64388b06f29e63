// Opens a class's download, or a folder of mended submissions. Nothing of a learner's is read yet.
import { statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { InputError, messageOf } from '../../base/errors.ts';
import { LIMITS } from '../../base/limits.ts';
import type { LabFiles } from '../../submission/lab-files.ts';
import { listDownload, type OwnFolders, withoutOwnFolders } from './folder.ts';
import { CLOSED_ARCHIVE, type Listing, leavesFolder, TAR, topOf } from './item.ts';
import { type Split, split, splitByName } from './split.ts';
import { openTar } from './tar.ts';
import { holdsFiles } from './unpack.ts';
import { openZip } from './zip.ts';

export interface Download extends Split {
  close(): void;
}

const NO_LIMIT = Number.POSITIVE_INFINITY;

export async function openDownload(path: string, lab: LabFiles, own: OwnFolders): Promise<Download> {
  const { items, close } = await open(path, own);
  try {
    const outside = items.filter((item) => leavesFolder(topOf(item)));
    const inside = items.filter((item) => !leavesFolder(topOf(item)));
    const { handIns, strays } = await split(basename(resolve(path)), inside, lab);
    if (handIns.length === 0)
      throw new InputError(
        `${path} holds no submissions: no learners' folders or zips, and no Canvas or Moodle files.`,
      );
    return { handIns, strays: [...outside.map((item) => item.path), ...strays], close };
  } catch (error) {
    close();
    throw error;
  }
}

async function open(path: string, own: OwnFolders): Promise<Listing> {
  if (statSync(path).isDirectory()) return { items: withoutOwnFolders(listDownload(path), path, own), close() {} };
  if (CLOSED_ARCHIVE.test(path))
    throw new InputError(`${path} is a kind of archive that toolgrade does not open. Unpack it, and give the folder.`);
  const [kind, opening] = TAR.test(path)
    ? ['tar file', openTar(path, NO_LIMIT, LIMITS.tarBytes)]
    : ['zip', openZip(path, NO_LIMIT)];
  return opening.catch((error: unknown) => {
    throw new InputError(`${path} is not a folder or a readable ${kind}: ${messageOf(error)}`);
  });
}

/** The folders and archives in `folder`, each named after the learner or the group whose work it replaces. */
export function openFixes(folder: string): Split {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw new InputError(`No such folder of fixes: ${folder}`);
  const fixes = splitByName(listDownload(folder));
  const empty = fixes.handIns.find((fix) => !holdsFiles(fix));
  if (empty)
    throw new InputError(`${folder}: the fix for ${empty.id} is empty. Put the whole submission there, or remove it.`);
  return fixes;
}

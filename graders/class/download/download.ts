// Opens a class's download, or a folder of corrected submissions, and lists who handed in what.
import { statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { errorMessageOf, InputError } from '../../base/errors.ts';
import { LIMITS } from '../../base/limits.ts';
import type { LabFiles } from '../../submission/lab-files.ts';
import { type InstructorFolders, listDownload, withoutInstructorFolders } from './folder.ts';
import { escapesFolder, type OpenedDownload, TAR_EXTENSION, topLevelName, UNSUPPORTED_ARCHIVE } from './item.ts';
import { type SplitDownload, splitByName, splitIntoHandIns } from './split.ts';
import { openTar } from './tar.ts';
import { hasFiles } from './unpack.ts';
import { openZip } from './zip.ts';

export interface Download extends SplitDownload {
  close(): void;
}

const NO_LIMIT = Number.POSITIVE_INFINITY;

export async function openDownload(path: string, lab: LabFiles, own: InstructorFolders): Promise<Download> {
  const { items, close } = await openFolderOrArchive(path, own);
  try {
    const outside = items.filter((item) => escapesFolder(topLevelName(item)));
    const inside = items.filter((item) => !escapesFolder(topLevelName(item)));
    const { handIns, unassigned } = await splitIntoHandIns(basename(resolve(path)), inside, lab);
    if (handIns.length === 0)
      throw new InputError(
        `${path} holds no submissions: no learners' folders or zips, and no Canvas or Moodle files.`,
      );
    return { handIns, unassigned: [...outside.map((item) => item.path), ...unassigned], close };
  } catch (error) {
    close();
    throw error;
  }
}

async function openFolderOrArchive(path: string, own: InstructorFolders): Promise<OpenedDownload> {
  if (statSync(path).isDirectory())
    return { items: withoutInstructorFolders(listDownload(path), path, own), close() {} };
  if (UNSUPPORTED_ARCHIVE.test(path))
    throw new InputError(`${path} is a kind of archive that toolgrade does not open. Unpack it, and give the folder.`);
  const [kind, opening] = TAR_EXTENSION.test(path)
    ? ['tar file', openTar(path, NO_LIMIT, LIMITS.tarBytes)]
    : ['zip', openZip(path, NO_LIMIT)];
  return opening.catch((error: unknown) => {
    throw new InputError(`${path} is not a folder or a readable ${kind}: ${errorMessageOf(error)}`);
  });
}

/**
 * Lists the corrected submissions in the --fixes folder. Each is a folder or an archive, named after the learner or the
 * group whose work it replaces.
 */
export function openFixesFolder(folder: string): SplitDownload {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw new InputError(`No such folder of fixes: ${folder}`);
  const fixes = splitByName(listDownload(folder));
  const empty = fixes.handIns.find((fix) => !hasFiles(fix));
  if (empty)
    throw new InputError(`${folder}: the fix for ${empty.id} is empty. Put the whole submission there, or remove it.`);
  return fixes;
}

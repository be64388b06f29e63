// Opens a class's download, or a folder of corrected submissions, and lists who handed in what.
import { existsSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { errorMessageOf, InputError } from '../../base/errors.ts';
import { LIMITS } from '../../base/limits.ts';
import type { LabFiles } from '../../submission/lab-files.ts';
import { type InstructorFolders, listDownload, withoutInstructorFolders } from './folder.ts';
import { escapesFolder, type OpenedDownload, TAR_EXTENSION, topLevelName, UNSUPPORTED_ARCHIVE } from './item.ts';
import { type HandIn, type SplitDownload, splitByName, splitIntoHandIns } from './split.ts';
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

/** A corrected submission, which is named after the learner or the group whose work it replaces. */
export interface Fix extends HandIn {
  /** The folder of fixes that it is in. */
  folder: string;
  /** When it was last edited or moved there, in milliseconds since the epoch. */
  changedAt: number;
}

export const isFix = (handIn: HandIn | undefined): handIn is Fix => handIn !== undefined && 'changedAt' in handIn;

/** Lists the fixes in a folder, and the names of the other files there. A folder that is not there yet is empty. */
export function openFixesFolder(folder: string): { fixes: Fix[]; unassigned: string[] } {
  const stats = statSync(folder, { throwIfNoEntry: false });
  if (stats && !stats.isDirectory()) throw new InputError(`${folder} is a file, not a folder of fixes.`);
  const { handIns, unassigned } = splitByName(stats ? listDownload(folder) : []);
  const fixes = handIns.map((fix) => {
    if (!hasFiles(fix))
      throw new InputError(`${folder}: the fix for ${fix.id} is empty. Put the whole submission there, or remove it.`);
    // A folder's `source` ends with a slash. For an archive, `source + path` names no file, and so has the time 0.
    const paths = fix.versions.flatMap(({ source, items }) => [source, ...items.map(({ path }) => source + path)]);
    const changedAt = paths.reduce((last, path) => Math.max(last, changeTimeOf(join(folder, path))), 0);
    return { ...fix, folder, changedAt: changedAt || Date.now() };
  });
  return { fixes, unassigned };
}

const changeTimeOf = (path: string): number => (existsSync(path) ? statSync(path).ctimeMs : 0);

// Lists the files of a class's submissions when they are given as a folder instead of an archive.
import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join, relative, sep } from 'node:path';
import { errorMessageOf } from '../../base/errors.ts';
import { type DiskEntry, decodeFileName, joinPathAsBytes, listFolder } from '../../submission/folder.ts';
import { isIgnored } from '../../submission/submission.ts';
import { type DownloadItem, isVisibleFile, topLevelName } from './item.ts';

/** These two patterns match the paths that `toolgrade class` and `toolgrade grade` write in their output folders. */
const CLASS_OUTPUT_PATH_PATTERN =
  /^((students|fixes)\/|(grades|gradebook|reflections|marks)[\w-]*\.csv$|class\.(md|html)$|feedback\.zip$)/;
const GRADE_OUTPUT_PATH_PATTERN = /(^|\/)(report\.(md|html)|(results?|evidence)\.json)$/;

const itemFromDiskEntry = (entry: DiskEntry): DownloadItem => ({
  ...entry,
  path: entry.path.normalize(),
  onDisk: async () => entry.location,
});

/** Follows symbolic links at the top level, which the instructor made, but not those inside a learner's folder. */
export function listDownload(folder: string): DownloadItem[] {
  return readdirSync(folder, 'buffer').flatMap((bytes): DownloadItem[] => {
    const name = decodeFileName(bytes);
    if (isIgnored(name)) return [];
    const location = joinPathAsBytes(folder, bytes);
    const itemAt = (path: string, size = 0): DownloadItem =>
      itemFromDiskEntry({ path, size, location, read: () => readFile(location) });
    try {
      const stats = statSync(location);
      if (stats.isDirectory()) return [itemAt(`${name}/`), ...listFolder(location, `${name}/`).map(itemFromDiskEntry)];
      return stats.isFile() ? [itemAt(name, stats.size)] : [];
    } catch (error) {
      // A folder that cannot be listed makes only that learner's work unreadable, and does not stop the run.
      return [{ ...itemAt(`${name}/unlisted`), listError: errorMessageOf(error) }];
    }
  });
}

/** The instructor's own folders, which may lie anywhere inside the download. */
export interface InstructorFolders {
  out: string;
  fixes?: string;
}

/**
 * Removes the fixes folder and toolgrade's own output from `items`, since their copies of code would look like
 * submissions.
 */
export function withoutInstructorFolders(
  items: DownloadItem[],
  download: string,
  own: InstructorFolders,
): DownloadItem[] {
  const prefixOf = (folder: string): string =>
    join(relative(realpathSync(download), realpathSync(folder)), sep)
      .replaceAll(sep, '/')
      .replace(/^\/$/, '')
      .normalize();
  const paths = new Set(items.map(({ path }) => path));
  // A folder with both class.md and grades.csv is the output of an earlier run.
  const earlierOutputs = [...paths].flatMap((path) => {
    const folder = /^(.*\/)?class\.md$/.test(path) ? path.replace(/class\.md$/, '') : undefined;
    return folder !== undefined && paths.has(`${folder}grades.csv`) ? folder : [];
  });
  const outputs = [prefixOf(own.out), ...earlierOutputs];
  const fixes = own.fixes !== undefined && existsSync(own.fixes) ? [prefixOf(own.fixes)] : [];
  const rest = items.filter(
    ({ path }) =>
      !fixes.some((folder) => path.startsWith(folder)) &&
      // Before the first run has written anything, its output is an empty folder.
      !outputs.includes(path) &&
      !outputs.some((folder) => path.startsWith(folder) && CLASS_OUTPUT_PATH_PATTERN.test(path.slice(folder.length))),
  );
  // A top-level folder with only toolgrade's output or the --fixes folder in it is not a learner's, so it is removed.
  const withWork = new Set(
    rest.filter((item) => isVisibleFile(item) && !GRADE_OUTPUT_PATH_PATTERN.test(item.path)).map(topLevelName),
  );
  const instructorTops = new Set([...outputs, ...fixes].map((folder) => folder.replace(/(?<=\/).*/s, '')));
  return rest.filter((item) => !instructorTops.has(topLevelName(item)) || withWork.has(topLevelName(item)));
}

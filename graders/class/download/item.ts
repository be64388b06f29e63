// A file in a download, be it in a folder, a zip or a tar file.
import type { Entry } from '../../submission/submission.ts';

/** A path that ends with a slash is a folder. */
export interface Item extends Entry {
  /** Where it is on disk, after being unpacked into `scratch` if need be. */
  onDisk(scratch: string): Promise<string | Buffer>;
  /** Why the folder that this stands for could not be listed. */
  trouble?: string;
}

export interface Listing {
  items: Item[];
  close(): void;
}

export const ZIP = /\.zip$/i;
export const TAR = /\.(tar|tar\.gz|tgz)$/i;
/** The archives that are recognised and cannot be opened. */
export const CLOSED_ARCHIVE = /\.(rar|7z|tar\.(?!gz$)\w+)$/i;
export const ARCHIVE = /\.(zip|rar|7z|tgz|tar(\.\w+)?)$/i;
export const NOTEBOOK = /\.ipynb$/i;

export const leavesFolder = (path: string): boolean => /^\/|^[a-z]:|(^|\/)\.\.(\/|$)/i.test(path);

/** An archive's name for a file, without `./` and doubled slashes, and with its accents composed. */
export const tidyPath = (name: string): string => name.replace(/(?<=^|\/)\.\/|(?<=\/)\/+/g, '').normalize();

/** The first part of an item's path, with its slash if that is a folder. */
export const topOf = ({ path }: Item): string => /^[^/]*\/?/.exec(path)?.[0] ?? '';

/** The items inside `folder`, with paths that start there. */
export const below = (folder: string, items: Item[]): Item[] =>
  items
    .filter(({ path }) => path.startsWith(folder) && path !== folder)
    .map((item) => ({ ...item, path: item.path.slice(folder.length) }));

/** Folders and hidden files, such as `.gitkeep`, are not something that a learner handed in. */
export const isVisibleFile = ({ path }: Item): boolean => /(^|\/)[^./][^/]*$/.test(path);

const MAX_NAMES = 8;

/** The first few of `names`, for a message. */
export function someOf(names: string[]): string {
  const shown = names.slice(0, MAX_NAMES).map((name) => name || './');
  return shown.join(', ') + (names.length > MAX_NAMES ? ` and ${names.length - MAX_NAMES} more` : '');
}

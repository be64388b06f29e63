// Opens what one learner handed in, with the archives inside it. A hand-in has several versions if several folders or
// archives belong to one learner. A part is a folder, archive or notebook in it that could be graded by itself.
import { posix } from 'node:path';
import { errorMessageOf } from '../../base/errors.ts';
import { groupBy } from '../../base/group.ts';
import { LIMITS, MB } from '../../base/limits.ts';
import { removeFolder, scratchFolder } from '../../base/scratch.ts';
import type { LabFiles } from '../../submission/lab-files.ts';
import { isNotebook } from '../../submission/notebook.ts';
import { isCode, isRunnable } from '../../submission/submission.ts';
import { type FormerHashes, formerHashesOf } from '../upgrade/former-work.ts';
import {
  ARCHIVE_EXTENSION,
  abbreviatedList,
  type DownloadItem,
  escapesFolder,
  isVendoredGrader,
  isVisibleFile,
  TAR_EXTENSION,
  UnreadableUpload,
  ZIP_EXTENSION,
} from './item.ts';
import { isLearnersCode } from './locate.ts';
import { findParts, type OpenedArchive, type Parts } from './parts.ts';
import type { HandIn } from './split.ts';
import { openTar } from './tar.ts';
import { openZip } from './zip.ts';

type UnpackedVersion = Omit<Parts, 'formerFiles'> & { formerHashes: FormerHashes };

export type UnpackResult =
  | (UnpackedVersion & { notes: string[] })
  | { status: 'missing' | 'unreadable'; notes: string[]; unreadableCause?: string };

const PUT_ONE_IN_FIXES = 'Put the one that counts in --fixes';

export const hasFiles = ({ versions }: Pick<HandIn, 'versions'>): boolean =>
  versions.some(({ items }) => items.some(isVisibleFile));

export const mayContainCode = ({ versions }: Pick<HandIn, 'versions'>): boolean =>
  versions.some(({ items }) =>
    items.some(({ path }) => isRunnable(path) || ARCHIVE_EXTENSION.test(path) || isNotebook(path)),
  );

const isLearnersArchive = ({ path }: DownloadItem): boolean => ARCHIVE_EXTENSION.test(path) && !isVendoredGrader(path);

const canOpen = (item: DownloadItem): boolean =>
  isLearnersArchive(item) && (ZIP_EXTENSION.test(item.path) || TAR_EXTENSION.test(item.path));

/** Unpacks an upload for a caller that grades only one part of it. The notes name the others. */
export async function unpack(handIn: Pick<HandIn, 'versions' | 'notes'>, lab: LabFiles): Promise<UnpackResult> {
  const unpacked = await unpackParts(handIn, lab);
  if ('status' in unpacked) return unpacked;
  const names = unpacked.otherParts.map(({ name }) => name);
  const skipped = names.length > 0 ? [`Other work on the lab, which was not graded: ${abbreviatedList(names)}.`] : [];
  return { ...unpacked, notes: [...unpacked.notes, ...unpacked.unexamined, ...skipped] };
}

export async function unpackParts(handIn: Pick<HandIn, 'versions' | 'notes'>, lab: LabFiles): Promise<UnpackResult> {
  const notes = [...handIn.notes];
  const versions = handIn.versions.filter(({ items }) => items.some(isVisibleFile));
  const found: UnpackedVersion[] = [];
  try {
    for (const { items } of versions) found.push(await unpackVersion(items, lab, notes));
  } catch (error) {
    return unreadableResult(notes, error);
  }
  const [first] = found;
  if (!first) return { status: 'missing', notes: [...notes, 'The folder is empty.'] };
  const conflict = `${abbreviatedList(versions.map(({ source }) => source))} all belong to this learner`;
  if (found.some(({ submission }) => submission.hash !== first.submission.hash))
    return unreadableResult(notes, new UnreadableUpload(`${conflict}, and differ`, PUT_ONE_IN_FIXES));
  return {
    ...first,
    otherParts: found.flatMap(({ otherParts }) => otherParts),
    unexamined: found.flatMap(({ unexamined }) => unexamined),
    notes: found.length > 1 ? [...notes, `${conflict}, and hold the same work.`] : notes,
  };
}

async function unpackVersion(listed: DownloadItem[], lab: LabFiles, notes: string[]): Promise<UnpackedVersion> {
  const expander = new ArchiveExpander(lab, notes);
  try {
    const items = await expander.expand(listed);
    const { formerFiles, unexamined, ...parts } = await findParts(items, await expander.openRemaining(items), lab);
    const formerHashes = await formerHashesOf(formerFiles);
    return { ...parts, unexamined: [...expander.unopened, ...unexamined], formerHashes };
  } finally {
    expander.close();
  }
}

function unreadableResult(notes: string[], error: unknown): UnpackResult {
  const unreadableCause = `${errorMessageOf(error)}.`;
  const advice = error instanceof UnreadableUpload && error.advice ? ` ${error.advice}.` : '';
  return { status: 'unreadable', notes: [...notes, unreadableCause + advice], unreadableCause };
}

/** Unpacks the archives in one submission, and enforces a size limit on all of them together. */
class ArchiveExpander {
  /** A sentence for each archive among the lab's code that could not be opened. */
  readonly unopened: string[] = [];
  #bytes = 0;
  #scratch: string | undefined;
  /** One for each archive that is open, so this also counts them. */
  readonly #closers: (() => void)[] = [];
  readonly #lab: LabFiles;
  readonly #notes: string[];

  constructor(lab: LabFiles, notes: string[]) {
    this.#lab = lab;
    this.#notes = notes;
  }

  /** Replaces the archives in `listed` with their contents, recursively, until the lab's code is found. */
  async expand(listed: DownloadItem[], depth = 0): Promise<DownloadItem[]> {
    const bad = listed.find(({ path, listError }) => listError || escapesFolder(path));
    if (bad) throw new Error(bad.listError ?? `The path ${bad.path} leaves its folder`);
    const items = await this.#withoutDuplicates(listed);
    if (items.some((item) => isLearnersCode(item, this.#lab))) return items;
    const archives = items.filter(canOpen);
    if (archives.length === 0) return items;
    if (this.#closers.length + archives.length > LIMITS.zips) throw new Error(`It holds more than ${LIMITS.zips} zips`);
    const expanded = [items.filter((item) => !canOpen(item))];
    for (const archive of archives) expanded.push(await this.#open(archive, depth));
    return this.expand(expanded.flat(), depth + 1);
  }

  /** Opens the archives that `expand` left among the lab's code. One that fails does not make the rest unreadable. */
  async openRemaining(items: DownloadItem[]): Promise<OpenedArchive[]> {
    const opened: OpenedArchive[] = [];
    for (const archive of items.filter(isLearnersArchive)) {
      try {
        if (!canOpen(archive)) throw new Error(`toolgrade does not open ${archive.path}`);
        if (this.#closers.length >= LIMITS.zips) throw new Error(`It holds more than ${LIMITS.zips} zips`);
        const inside = await this.expand(await this.#open(archive, 0), 1);
        opened.push({ path: archive.path, items: inside }, ...(await this.openRemaining(inside)));
      } catch (error) {
        this.unopened.push(`${errorMessageOf(error)}.`);
      }
    }
    return opened;
  }

  close(): void {
    for (const close of this.#closers) close();
    if (this.#scratch) removeFolder(this.#scratch);
  }

  /**
   * An archive can contain one path twice. This keeps the later copy, but throws if the choice could change the score.
   */
  async #withoutDuplicates(items: DownloadItem[]): Promise<DownloadItem[]> {
    const byPath = [...groupBy(items, ({ path }) => path)];
    const repeated = byPath.filter(([path, copies]) => copies.length > 1 && !path.endsWith('/'));
    for (const [path, copies] of repeated) {
      const affectsScore =
        isCode(path) || isNotebook(path) || ARCHIVE_EXTENSION.test(path) || this.#lab.isLabFile(posix.basename(path));
      if (affectsScore && !(await haveSameContents(copies)))
        throw new UnreadableUpload(`The archive holds ${path} twice, and the copies differ`, PUT_ONE_IN_FIXES);
    }
    if (repeated.length > 0)
      this.#notes.push(
        `The archive holds ${abbreviatedList(repeated.map(([path]) => path))} twice; the later copy was taken.`,
      );
    return byPath.map(([, copies]) => copies.at(-1) as DownloadItem);
  }

  async #open({ path, size, onDisk }: DownloadItem, depth: number): Promise<DownloadItem[]> {
    try {
      // A nested archive's size was already counted as part of the outer archive's contents.
      if (depth === 0 && size > LIMITS.zipBytes) throw new Error(`it is larger than ${LIMITS.zipBytes / MB} MB`);
      this.#scratch ??= scratchFolder('zip');
      const location = await onDisk(this.#scratch);
      const { items, close } = await (ZIP_EXTENSION.test(path)
        ? openZip(location, LIMITS.zipEntries)
        : openTar(location, LIMITS.zipEntries, LIMITS.unpackedBytes));
      this.#closers.push(close);
      const escaping = items.find((item) => escapesFolder(item.path));
      if (escaping) throw new Error(`the path ${escaping.path} leaves its folder`);
      this.#bytes += items.reduce((sum, item) => sum + item.size, 0);
      if (this.#bytes > LIMITS.unpackedBytes)
        throw new Error(`it unpacks to more than the limit of ${LIMITS.unpackedBytes / MB} MB`);
      return items.map((item) => ({ ...item, path: `${path}/${item.path}` }));
    } catch (error) {
      throw new Error(`${path} cannot be unpacked: ${errorMessageOf(error)}`);
    }
  }
}

/** Copies that are too large to be a submission's source are not read, and count as different. */
async function haveSameContents(copies: DownloadItem[]): Promise<boolean> {
  if (copies.reduce((sum, { size }) => sum + size, 0) > 2 * LIMITS.sourceBytes) return false;
  const contents = await Promise.all(copies.map(({ read }) => read()));
  return contents.every((bytes) => contents[0]?.equals(bytes));
}

// Opens what one learner handed in, as far as is needed to reach the lab's code.
import { posix } from 'node:path';
import { messageOf } from '../../base/errors.ts';
import { groupBy } from '../../base/group.ts';
import { LIMITS, MB } from '../../base/limits.ts';
import { discard, scratchFolder } from '../../base/scratch.ts';
import type { LabFiles } from '../../submission/lab-files.ts';
import { isCode, type Submission } from '../../submission/submission.ts';
import { ARCHIVE, type Item, isVisibleFile, leavesFolder, NOTEBOOK, someOf, TAR, ZIP } from './item.ts';
import { isLearnersCode, locate } from './locate.ts';
import type { HandIn } from './split.ts';
import { openTar } from './tar.ts';
import { openZip } from './zip.ts';

export type Unpacked =
  { submission: Submission; notes: string[] } | { status: 'missing' | 'unreadable'; notes: string[] };

export const holdsFiles = ({ versions }: Pick<HandIn, 'versions'>): boolean =>
  versions.some(({ items }) => items.some(isVisibleFile));

export const mayHoldCode = ({ versions }: Pick<HandIn, 'versions'>): boolean =>
  versions.some(({ items }) => items.some(({ path }) => isCode(path) || ARCHIVE.test(path) || NOTEBOOK.test(path)));

export async function unpack(handIn: Pick<HandIn, 'versions' | 'notes'>, lab: LabFiles): Promise<Unpacked> {
  const notes = [...handIn.notes];
  const versions = handIn.versions.filter(({ items }) => items.some(isVisibleFile));
  const found: Submission[] = [];
  try {
    for (const { items } of versions) {
      const opened = new Opened(lab, notes);
      found.push(
        await opened
          .expand(items)
          .then((all) => locate(all, lab, notes))
          .finally(() => opened.close()),
      );
    }
  } catch (error) {
    return { status: 'unreadable', notes: [...notes, `${messageOf(error)}.`] };
  }
  const [submission] = found;
  if (!submission) return { status: 'missing', notes: [...notes, 'The folder is empty.'] };
  const claimants = `${someOf(versions.map(({ source }) => source))} all claim this learner`;
  if (found.some(({ hash }) => hash !== submission.hash))
    return { status: 'unreadable', notes: [...notes, `${claimants}, and differ. Put the one that counts in --fixes.`] };
  return { submission, notes: found.length > 1 ? [...notes, `${claimants}, and hold the same work.`] : notes };
}

/** The archives of one submission that have been opened, held to one limit between them. */
class Opened {
  #bytes = 0;
  #scratch: string | undefined;
  readonly #closers: (() => void)[] = [];
  readonly #lab: LabFiles;
  readonly #notes: string[];

  constructor(lab: LabFiles, notes: string[]) {
    this.#lab = lab;
    this.#notes = notes;
  }

  /** `listed`, with archives replaced by their contents until the lab's code comes to light. */
  async expand(listed: Item[], depth = 0): Promise<Item[]> {
    const bad = listed.find(({ path, trouble }) => trouble || leavesFolder(path));
    if (bad) throw new Error(bad.trouble ?? `The path ${bad.path} leaves its folder`);
    const items = await this.#withoutRepeats(listed);
    if (items.some((item) => isLearnersCode(item, this.#lab))) {
      const passedOver = items.map(({ path }) => path).filter((path) => ARCHIVE.test(path));
      if (passedOver.length > 0)
        this.#notes.push(`Not opened, since the lab's files are there already: ${someOf(passedOver)}.`);
      return items;
    }
    const canOpen = ({ path }: Item): boolean => ZIP.test(path) || TAR.test(path);
    const archives = items.filter(canOpen);
    if (archives.length === 0) return items;
    if (this.#closers.length + archives.length > LIMITS.zips) throw new Error(`It holds more than ${LIMITS.zips} zips`);
    const expanded = [items.filter((item) => !canOpen(item))];
    for (const archive of archives) expanded.push(await this.#open(archive, depth));
    return this.expand(expanded.flat(), depth + 1);
  }

  close(): void {
    for (const close of this.#closers) close();
    if (this.#scratch) discard(this.#scratch);
  }

  /** An archive can hold one path twice. The later one is taken, unless the choice could change the score. */
  async #withoutRepeats(items: Item[]): Promise<Item[]> {
    const byPath = [...groupBy(items, ({ path }) => path)];
    const repeated = byPath.filter(([path, copies]) => copies.length > 1 && !path.endsWith('/'));
    for (const [path, copies] of repeated) {
      const counts = isCode(path) || ARCHIVE.test(path) || this.#lab.isLabFile(posix.basename(path));
      if (counts && !(await areSame(copies)))
        throw new Error(`The archive holds ${path} twice, and the copies differ. Put the one that counts in --fixes`);
    }
    if (repeated.length > 0)
      this.#notes.push(`The archive holds ${someOf(repeated.map(([path]) => path))} twice; the later copy was taken.`);
    return byPath.map(([, copies]) => copies.at(-1) as Item);
  }

  async #open({ path, size, onDisk }: Item, depth: number): Promise<Item[]> {
    try {
      // An archive inside another was counted with that one's contents.
      if (depth === 0 && size > LIMITS.zipBytes) throw new Error(`it is larger than ${LIMITS.zipBytes / MB} MB`);
      this.#scratch ??= scratchFolder('zip');
      const location = await onDisk(this.#scratch);
      const { items, close } = await (ZIP.test(path)
        ? openZip(location, LIMITS.zipEntries)
        : openTar(location, LIMITS.zipEntries, LIMITS.unpackedBytes));
      this.#closers.push(close);
      const escaping = items.find((item) => leavesFolder(item.path));
      if (escaping) throw new Error(`the path ${escaping.path} leaves its folder`);
      this.#bytes += items.reduce((sum, item) => sum + item.size, 0);
      if (this.#bytes > LIMITS.unpackedBytes)
        throw new Error(`it unpacks to more than the limit of ${LIMITS.unpackedBytes / MB} MB`);
      return items.map((item) => ({ ...item, path: `${path}/${item.path}` }));
    } catch (error) {
      throw new Error(`${path} cannot be unpacked: ${messageOf(error)}`);
    }
  }
}

/** Copies that are too large to be a submission's source are not read, and count as different. */
async function areSame(copies: Item[]): Promise<boolean> {
  if (copies.reduce((sum, { size }) => sum + size, 0) > 2 * LIMITS.sourceBytes) return false;
  const contents = await Promise.all(copies.map(({ read }) => read()));
  return contents.every((bytes) => contents[0]?.equals(bytes));
}

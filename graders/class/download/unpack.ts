// Finds the files to grade in what one learner handed in.
import { posix } from 'node:path';
import { messageOf } from '../../base/errors.ts';
import { LIMITS, MB } from '../../base/limits.ts';
import { discard, scratchFolder } from '../../base/scratch.ts';
import { isLabCode, readSubmission, type Submission } from '../../submission/submission.ts';
import type { HandIn } from './download.ts';
import { type Item, leavesFolder, openZip } from './zip.ts';

export type Unpacked =
  { submission: Submission; notes: string[] } | { status: 'missing' | 'unreadable'; notes: string[] };

/** Parts of the grader's own repository, which a learner's may be a copy of. The solution is among them. */
const GRADERS_OWN = /(^|\/)(fixtures\/(solution|correct|mistakes|python)|dist|graders|checks)\//i;
const isZip = ({ path }: Item): boolean => /\.zip$/i.test(path);
const isCode = ({ path }: Item): boolean => isLabCode(posix.basename(path)) && !GRADERS_OWN.test(path);
const listed = (names: string[]): string =>
  names
    .slice(0, 5)
    .map((name) => name || './')
    .join(', ') + (names.length > 5 ? ', …' : '');

export async function unpack({ versions, notes: known }: HandIn): Promise<Unpacked> {
  const notes = [...known];
  const handedIn = versions.filter(({ items }) => items.some(({ path }) => !path.endsWith('/')));
  const opened = new Opened();
  try {
    const found: Submission[] = [];
    for (const { items } of handedIn) found.push(await locate(await opened.expand(items, notes), notes));
    const [submission] = found;
    if (!submission) return { status: 'missing', notes: [...notes, 'The folder is empty.'] };
    const claimants = `${listed(handedIn.map(({ source }) => source))} all claim this learner`;
    if (found.some(({ hash }) => hash !== submission.hash))
      throw new Error(`${claimants}, and differ. Remove all but one`);
    return { submission, notes: found.length > 1 ? [...notes, `${claimants}, and hold the same work.`] : notes };
  } catch (error) {
    return { status: 'unreadable', notes: [...notes, `${messageOf(error)}.`] };
  } finally {
    opened.close();
  }
}

/** The zips of one learner that have been opened, held to one limit between them. */
class Opened {
  #bytes = 0;
  #scratch: string | undefined;
  readonly #closers: (() => void)[] = [];

  /** `items`, with zips replaced by their contents until the lab's code comes to light. */
  async expand(items: Item[], notes: string[], depth = 0): Promise<Item[]> {
    const bad = items.find(({ path, trouble }) => trouble || leavesFolder(path));
    if (bad) throw new Error(bad.trouble ?? `The path ${bad.path} leaves its folder`);
    const zips = items.filter(isZip);
    if (zips.length === 0) return items;
    if (items.some(isCode)) {
      notes.push(`Not opened, since the lab's files are there already: ${listed(zips.map(({ path }) => path))}.`);
      return items;
    }
    if (this.#closers.length + zips.length > LIMITS.zips) throw new Error(`It holds more than ${LIMITS.zips} zips`);
    const expanded = [items.filter((item) => !isZip(item))];
    for (const zip of zips) expanded.push(await this.#open(zip, depth));
    return this.expand(expanded.flat(), notes, depth + 1);
  }

  close(): void {
    for (const close of this.#closers) close();
    if (this.#scratch) discard(this.#scratch);
  }

  async #open({ path, size, onDisk }: Item, depth: number): Promise<Item[]> {
    try {
      // A zip inside another was counted with that one's contents.
      if (depth === 0 && size > LIMITS.zipBytes) throw new Error(`it is larger than ${LIMITS.zipBytes / MB} MB`);
      this.#scratch ??= scratchFolder('zip');
      const { items, close } = await openZip(await onDisk(this.#scratch), LIMITS.zipEntries);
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

/** The outermost `student/` folder, or failing that the outermost folder with the lab's code. */
async function locate(items: Item[], notes: string[]): Promise<Submission> {
  const files = items.filter(({ path }) => !path.endsWith('/'));
  const folders = [...new Set(files.filter(isCode).map(({ path }) => path.replace(/[^/]*$/, '')))];
  if (folders.length === 0)
    throw new Error(`None of the lab's code was found among ${listed(files.map(({ path }) => path))}`);
  const students = folders.filter((folder) => /(^|\/)student\/$/i.test(folder));
  const candidates = students.length > 0 ? students : folders;
  const projectOf = (folder: string): string => folder.replace(/(?<=^|\/)student\/$/i, '');
  const outermost = candidates.filter(
    (folder) =>
      !candidates.some((other) => projectOf(other) !== projectOf(folder) && folder.startsWith(projectOf(other))),
  );

  const read = (folder: string): Promise<Submission> => {
    const inside = files
      .filter(({ path }) => path.startsWith(folder))
      .map((item) => ({ ...item, path: item.path.slice(folder.length) }));
    // A reflection is often uploaded beside the zip that holds the code.
    const isLoose = /\.zip\//i.test(folder) && !inside.some(({ path }) => /^reflection\.md$/i.test(path));
    return readSubmission([...inside, ...files.filter(({ path }) => isLoose && /^reflection\.md$/i.test(path))]);
  };
  const [chosen = '', ...rivals] = outermost;
  const submission = await read(chosen);
  refuseImpossiblePaths(submission);
  for (const rival of rivals) {
    if ((await read(rival)).hash !== submission.hash)
      throw new Error(`It is unclear which files are meant: ${listed(outermost)}. Remove all but one`);
  }
  const passedOver = folders.filter(
    (folder) => !outermost.some((root) => folder === root) && !(folder.startsWith(chosen) && students.length > 0),
  );
  if (passedOver.length > 0)
    notes.push(`${listed([chosen])} was graded; the lab's files are also in ${listed(passedOver)}.`);
  return submission;
}

/** A zip can hold paths that no folder can, and a submission is run from a folder. */
function refuseImpossiblePaths({ files }: Submission): void {
  for (const path of files.keys()) {
    const names = path.split('/');
    const isTooLong =
      Buffer.byteLength(path) > LIMITS.pathLength || names.some((name) => Buffer.byteLength(name) > LIMITS.nameLength);
    if (isTooLong || path.includes('\0')) throw new Error(`No disk can hold a file called ${path.slice(0, 100)}`);
    const clash = names.map((_, depth) => names.slice(0, depth).join('/')).find((folder) => files.has(folder));
    if (clash) throw new Error(`${clash} is both a file and a folder`);
  }
}

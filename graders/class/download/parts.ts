// Lists the parts of an upload: each folder, archive and notebook that could be graded by itself. An unpacked archive
// appears in the paths as a folder, and loose files are those that were uploaded beside an archive.
import { posix } from 'node:path';
import { errorMessageOf } from '../../base/errors.ts';
import { hashOf } from '../../base/hash.ts';
import { type LabFiles, withExpectedNames } from '../../submission/lab-files.ts';
import { isNotebook, type Notebook } from '../../submission/notebook.ts';
import { isStarterCode } from '../../submission/notebook-files.ts';
import { standInsOf } from '../../submission/notebook-parts.ts';
import { decodeUtf8, isCode, type Submission } from '../../submission/submission.ts';
import { ARCHIVE_EXTENSION, type DownloadItem } from './item.ts';
import {
  filesAt,
  filesDirectlyIn,
  findGradedFolder,
  folderOf,
  foldersOf,
  isLearnersCode,
  isLearnersNotebook,
  outermostFolders,
  type PartFiles,
  readPart,
  withoutGraderFolders,
  withoutStudentFolder,
} from './locate.ts';

export interface Part {
  name: string;
  submission: Submission;
}

/** An archive that lies among the lab's code. The paths of its items start with its own. */
export interface OpenedArchive {
  path: string;
  items: DownloadItem[];
}

export interface Parts {
  /** The part that is graded. */
  submission: Submission;
  /** The parts that hold different work. */
  otherParts: Part[];
  /** Sentences about what may hold work, and could not be examined. */
  unexamined: string[];
  /** The graded folder as earlier releases read it, before loose files replaced their namesakes in an archive. */
  formerFiles: PartFiles;
}

/** Each part is kept in memory and run in full, so their number is limited. */
const MAX_OTHER_PARTS = 20;

export async function findParts(items: DownloadItem[], archives: OpenedArchive[], lab: LabFiles): Promise<Parts> {
  const folder = await findGradedFolder(items, lab);
  const [withArchive, ...rivals] = withArchivesBeside(folder, items, archives, lab);
  // With several archives it is unclear which one the loose files correct, so each becomes another part.
  const [, mergedFiles] = withArchive ?? [];
  const graded = mergedFiles && rivals.length === 0 ? mergedFiles : withLooseFiles(folder, items, lab);
  const submission = await readPart(graded);

  const otherParts: Part[] = [];
  const unexamined: string[] = [];
  // A part with only starter code has the hash undefined, so it is skipped like a copy.
  const seen = new Set([hashOfOwnWork(submission, lab), undefined]);
  for (const [name, files, onlyNotebooks] of candidates(items, archives, graded, lab)) {
    try {
      const read = await readPart(files);
      if (read.oversize && read.hash !== submission.hash) throw new Error(read.oversize);
      const whole = { name: name || './', submission: read };
      for (const part of [...notebookPartsOf(whole, lab), ...(onlyNotebooks ? [] : [whole])]) {
        const work = hashOfOwnWork(part.submission, lab);
        if (!seen.has(work)) otherParts.push(part);
        seen.add(work);
      }
    } catch (error) {
      unexamined.push(`${name || './'} cannot be read: ${errorMessageOf(error)}.`);
    }
    if (otherParts.length > MAX_OTHER_PARTS) {
      unexamined.push(`The lab's code is in more than ${MAX_OTHER_PARTS} other places.`);
      break;
    }
  }
  const formerFiles = filesAt(folder, items, lab);
  return { submission, otherParts: otherParts.slice(0, MAX_OTHER_PARTS), unexamined, formerFiles };
}

/** With `onlyNotebooks`, the files are there to complete the notebooks among them, and are no part by themselves. */
type Candidate = [name: string, files: PartFiles, onlyNotebooks?: boolean];

function* candidates(
  outer: DownloadItem[],
  archives: OpenedArchive[],
  graded: PartFiles,
  lab: LabFiles,
): Generator<Candidate> {
  for (const items of [outer, ...archives.map((archive) => archive.items)].map(withoutGraderFolders)) {
    const withCode = foldersOf(items.filter((item) => isLearnersCode(item, lab)));
    for (const folder of withCode) {
      yield [folder, withLooseFiles(folder, items, lab)];
      yield [folder, filesAt(folder, items, lab)];
      yield* withArchivesBeside(folder, items, archives, lab);
    }
    // A notebook beside student/ has been read with that folder. Any other may need the rest of the graded work.
    const covered = [...withCode, ...withCode.map(withoutStudentFolder)];
    for (const folder of foldersOf(items.filter((item) => isLearnersNotebook(item, lab)))) {
      if (covered.includes(folder)) continue;
      const withoutNotebooks = (files: DownloadItem[]): DownloadItem[] => files.filter(({ path }) => !isNotebook(path));
      const rest = { inside: withoutNotebooks(graded.inside), beside: withoutNotebooks(graded.beside) };
      yield [folder, overlay(rest, filesAt(folder, items, lab), lab), true];
    }
  }
}

/** The part with each of its notebooks preferred in turn. */
function notebookPartsOf(part: Part, lab: LabFiles): Part[] {
  const notebooks = lab.takesNotebooks ? part.submission.notebooks : [];
  return notebooks.flatMap((notebook) => {
    const files = filesClaimedBy(notebook, lab);
    if (![...files].some(([path, { text }]) => lab.isLabCode(path) && !isStarterCode(path, text, lab))) return [];
    const submission = preferringNotebook(part.submission, { ...notebook, files }, lab);
    return { name: posix.join(part.name, notebook.path), submission };
  });
}

/** The notebook's own files, and those of the lab that it can stand for besides. */
function filesClaimedBy(notebook: Notebook, lab: LabFiles): Notebook['files'] {
  const own = new Set([...notebook.files.keys()].map(lab.expectedName));
  const standIns = standInsOf(notebook, lab).filter(({ file }) => !own.has(file));
  return new Map([...notebook.files, ...standIns.map((standIn) => [standIn.file, standIn] as const)]);
}

/** The submission as it would be if notebooks outranked the handed-in files, and `preferred` the other notebooks. */
function preferringNotebook(submission: Submission, preferred: Notebook, lab: LabFiles): Submission {
  const nameOf = (path: string): string => lab.expectedName(path) ?? path;
  function without<File>(files: ReadonlyMap<string, File>, writers: Notebook[]): Map<string, File> {
    const written = new Set(writers.flatMap((notebook) => [...notebook.files.keys()].map(nameOf)));
    return new Map([...files].filter(([path]) => !written.has(nameOf(path))));
  }
  return {
    ...submission,
    files: without(submission.files, [...submission.notebooks, preferred]),
    notebooks: submission.notebooks.map((each) =>
      each.path === preferred.path ? preferred : { ...each, files: without(each.files, [preferred]) },
    ),
    hash: hashOf([submission.hash, preferred.path]),
  };
}

/**
 * Identifies the work in a part, so that a copy of it is not graded twice. It is undefined if the part has none of the
 * lab's code but the starter's. A notebook counts by the files that it writes, and an archive is a part of its own.
 */
function hashOfOwnWork(original: Submission, lab: LabFiles): string | undefined {
  const { files, dotenv } = withExpectedNames(original, lab).submission;
  if (![...files].some(([path, bytes]) => lab.isLabCode(path) && !isStarterCode(path, decodeUtf8(bytes), lab)))
    return undefined;
  const own = [...files].filter(([path]) => !isNotebook(path) && !ARCHIVE_EXTENSION.test(path));
  return hashOf([dotenv, ...own.sort(([a], [b]) => (a < b ? -1 : 1)).flat()]);
}

/** The files of `over`, and those of `under` that have no namesake among them. */
function overlay(under: PartFiles, over: PartFiles, lab: LabFiles): PartFiles {
  const nameOf = ({ path }: DownloadItem): string => lab.expectedName(path) ?? path;
  const merge = (side: keyof PartFiles): DownloadItem[] => {
    const replaced = new Set(over[side].map(nameOf));
    return [...under[side].filter((item) => !replaced.has(nameOf(item))), ...over[side]];
  };
  return { inside: merge('inside'), beside: merge('beside') };
}

/** A folder of loose code, completed from each archive that lies in it or, for student/, beside it. */
function withArchivesBeside(
  folder: string,
  items: DownloadItem[],
  archives: OpenedArchive[],
  lab: LabFiles,
): Candidate[] {
  return archives
    .filter(({ path }) => [folder, withoutStudentFolder(folder)].includes(folderOf(path)))
    .flatMap((archive) =>
      outermostFolders(archive.items, lab).map(
        (inner): Candidate => [
          `${inner} with the loose files`,
          overlay(filesAt(inner, archive.items, lab), withLooseFiles(folder, items, lab), lab),
        ],
      ),
    );
}

/** A folder in an archive, with the written answers, helpers and corrected files that were uploaded beside the archive. */
function withLooseFiles(folder: string, items: DownloadItem[], lab: LabFiles): PartFiles {
  const archives = [...folder.matchAll(/\.(zip|tar|gz|tgz)\//gi)].map(({ index }) => folder.slice(0, index));
  return archives.reduceRight(
    (files, archive) => {
      const pathsInside = new Set(files.inside.map(({ path }) => path));
      const inside = filesDirectlyIn(folderOf(archive), items).filter(
        ({ path }) => pathsInside.has(path) || lab.isLabFile(path) || isCode(path),
      );
      return overlay(files, { inside, beside: [] }, lab);
    },
    filesAt(folder, items, lab),
  );
}

// Finds the folder to grade among a learner's files. Labs keep the learner's code in `student/`. An unpacked archive
// appears in the paths as a folder, as in `lab.zip/student/`.
import { posix } from 'node:path';
import { mostCommon } from '../../base/group.ts';
import { LIMITS } from '../../base/limits.ts';
import type { LabFiles } from '../../submission/lab-files.ts';
import { isNotebook, NOTEBOOK_EXTENSION } from '../../submission/notebook.ts';
import { withNotebookFiles } from '../../submission/notebook-files.ts';
import { isIgnored, isRunnable, readSubmission, type Submission } from '../../submission/submission.ts';
import {
  abbreviatedList,
  type DownloadItem,
  isVendoredGrader,
  isVisibleFile,
  itemsUnder,
  UNSUPPORTED_ARCHIVE,
  UnreadableUpload,
} from './item.ts';

/**
 * A learner may submit a copy of toolgrade's repository. The folders matched here have the solution, and are never
 * graded.
 */
const GRADER_FOLDERS =
  /(^|\/)(fixtures|dist|graders|checks|templates|examples\/[^/]+\/(samples|starter)|samples\/[^/]+\/student)\//i;
const STUDENT_FOLDER = /(?<=^|\/)student\/$/i;

/** The files in one folder and, if that is `student/`, those directly beside it. */
export interface PartFiles {
  inside: DownloadItem[];
  beside: DownloadItem[];
}

export const isLearnersCode = ({ path }: DownloadItem, lab: LabFiles): boolean =>
  lab.isLabCode(path.replace(/.*\//s, '')) && !GRADER_FOLDERS.test(path);

export const isLearnersNotebook = ({ path }: DownloadItem, lab: LabFiles): boolean =>
  lab.takesNotebooks && isNotebook(path) && !isIgnored(path) && !GRADER_FOLDERS.test(path);

/** In a copy of toolgrade's repository, the grader's own files would take the root over the limit on source. */
export const withoutGraderFolders = (items: DownloadItem[]): DownloadItem[] =>
  items.some(({ path }) => /(^|\/)graders\//.test(path))
    ? items.filter(({ path }) => !GRADER_FOLDERS.test(path))
    : items;

export const withoutStudentFolder = (folder: string): string => folder.replace(STUDENT_FOLDER, '');

export const folderOf = (path: string): string => path.replace(/[^/]*$/, '');

export const foldersOf = (items: DownloadItem[]): string[] => [...new Set(items.map(({ path }) => folderOf(path)))];

export const filesDirectlyIn = (folder: string, items: DownloadItem[]): DownloadItem[] =>
  itemsUnder(folder, items).filter(({ path }) => !path.includes('/'));

/** The outermost `student/` folders, or else the outermost folders with the lab's code, or else with notebooks. */
export function outermostFolders(items: DownloadItem[], lab: LabFiles): string[] {
  const code = items.filter((item) => isLearnersCode(item, lab));
  const folders = foldersOf(code.length > 0 ? code : items.filter((item) => isLearnersNotebook(item, lab)));
  const students = folders.filter((folder) => STUDENT_FOLDER.test(folder));
  const candidates = students.length > 0 ? students : folders;
  return candidates.filter(
    (folder) =>
      !candidates.some(
        (other) =>
          withoutStudentFolder(other) !== withoutStudentFolder(folder) &&
          folder.startsWith(withoutStudentFolder(other)),
      ),
  );
}

/** Throws if no folder has the lab's work, or if several have an equal claim and differ. */
export async function findGradedFolder(items: DownloadItem[], lab: LabFiles): Promise<string> {
  const outermost = outermostFolders(items, lab);
  const [chosen, ...others] = outermost;
  if (chosen === undefined) throw missingCodeError(items, lab);
  const read = (folder: string): Promise<Submission> => readPart(filesAt(folder, items, lab));
  if (!items.some((item) => isLearnersCode(item, lab))) {
    const { files, problems } = withNotebookFiles(await read(chosen), lab);
    if (![...files.keys()].some(lab.isLabCode))
      throw problems.length > 0
        ? new UnreadableUpload(problems.join(' ').replace(/\.$/, ''), 'A corrected copy goes in --fixes')
        : missingCodeError(items, lab);
  }
  for (const other of others) {
    if ((await read(other)).hash !== (await read(chosen)).hash)
      throw new UnreadableUpload(
        `It is unclear which files are meant: ${abbreviatedList(outermost)}`,
        'Put those that count in --fixes',
      );
  }
  return chosen;
}

export function filesAt(folder: string, items: DownloadItem[], lab: LabFiles): PartFiles {
  const inside = itemsUnder(folder, items);
  // Written answers are often uploaded beside the archive that holds the code.
  const namesInside = new Set(inside.map(({ path }) => lab.expectedName(path)));
  const besideArchive = /\.(zip|tar|gz|tgz)\//i.test(folder)
    ? filesDirectlyIn('', items).filter(({ path }) => lab.isLabFile(path) && !namesInside.has(lab.expectedName(path)))
    : [];
  return {
    inside: [...inside, ...besideArchive],
    beside: STUDENT_FOLDER.test(folder) ? filesDirectlyIn(withoutStudentFolder(folder), items) : [],
  };
}

export async function readPart({ inside, beside }: PartFiles): Promise<Submission> {
  const submission = await readSubmission(inside, beside);
  refuseImpossiblePaths(submission);
  return submission;
}

/** Builds the error for an upload without the lab's code. It lists the files found, and may advise the instructor. */
function missingCodeError(items: DownloadItem[], lab: LabFiles): UnreadableUpload {
  const paths = items.filter((item) => isVisibleFile(item) && !isVendoredGrader(item.path)).map(({ path }) => path);
  const matching = (pattern: RegExp): string => abbreviatedList(paths.filter((path) => pattern.test(path)));
  const runnable = paths.filter((path) => isRunnable(path) && !GRADER_FOLDERS.test(path));
  const otherLab = mostCommon(runnable.flatMap((path) => lab.otherLabOf(posix.basename(path)) ?? []));
  const [archives, notebooks] = [matching(UNSUPPORTED_ARCHIVE), matching(NOTEBOOK_EXTENSION)];
  const cause = `None of the lab's code was found ${paths.length > 0 ? `among ${abbreviatedList(paths)}` : 'in it'}`;
  if (otherLab)
    return new UnreadableUpload(cause, `This looks like work for the lab ${otherLab}: grade it with --lab ${otherLab}`);
  if (archives) return new UnreadableUpload(`${cause}. toolgrade does not open ${archives}`, 'Unpack it into --fixes');
  if (notebooks) return new UnreadableUpload(`${cause}. This lab is not done in Python, so ${notebooks} is not run`);
  if (runnable.length === 0) return new UnreadableUpload(cause);
  return new UnreadableUpload(
    cause,
    `If one of these is the lab's, put it in --fixes under its name: ${abbreviatedList(lab.names)}`,
  );
}

/**
 * Throws for paths that an archive can contain but a file system cannot, since a submission is written to disk to run.
 */
function refuseImpossiblePaths({ files, folders }: Submission): void {
  for (const path of [...files.keys(), ...folders.map((folder) => `${folder}/`)]) {
    const names = path.split('/');
    const isTooLong =
      Buffer.byteLength(path) > LIMITS.pathLength || names.some((name) => Buffer.byteLength(name) > LIMITS.nameLength);
    if (isTooLong || path.includes('\0'))
      throw new Error(`This file name is too long or invalid: ${path.slice(0, 100)}`);
    const clash = names.map((_, depth) => names.slice(0, depth).join('/')).find((folder) => files.has(folder));
    if (clash) throw new Error(`${clash} is both a file and a folder`);
  }
}

// Finds the folder to grade among a learner's files.
import { posix } from 'node:path';
import { mostCommon } from '../../base/group.ts';
import { LIMITS } from '../../base/limits.ts';
import type { LabFiles } from '../../submission/lab-files.ts';
import { isNotebook, NOTEBOOK_EXTENSION } from '../../submission/notebook.ts';
import { withNotebookFiles } from '../../submission/notebook-files.ts';
import { isCode, isIgnored, readSubmission, type Submission } from '../../submission/submission.ts';
import {
  abbreviatedList,
  type DownloadItem,
  isVisibleFile,
  itemsUnder,
  UNSUPPORTED_ARCHIVE,
  UnreadableUpload,
} from './item.ts';

/**
 * A learner may submit a copy of toolgrade's repository. The folders matched here have the solution, and are never
 * graded.
 */
const GRADER_FOLDERS = /(^|\/)(fixtures|dist|graders|checks|templates)\//i;
const STUDENT_FOLDER = /(?<=^|\/)student\/$/i;

export const isLearnersCode = ({ path }: DownloadItem, lab: LabFiles): boolean =>
  lab.isLabCode(path.replace(/.*\//s, '')) && !GRADER_FOLDERS.test(path);

const withoutStudentFolder = (folder: string): string => folder.replace(STUDENT_FOLDER, '');

/** Reads the submission from the outermost `student/` folder, or else from the outermost folder with the lab's code. */
export async function findSubmission(items: DownloadItem[], lab: LabFiles, notes: string[]): Promise<Submission> {
  const code = items.filter((item) => isLearnersCode(item, lab));
  const notebooks = items.filter(({ path }) => lab.takesNotebooks && isNotebook(path) && !isIgnored(path));
  const folders = [...new Set((code.length > 0 ? code : notebooks).map(({ path }) => path.replace(/[^/]*$/, '')))];
  if (folders.length === 0) throw missingCodeError(items, lab);
  const students = folders.filter((folder) => STUDENT_FOLDER.test(folder));
  const candidates = students.length > 0 ? students : folders;
  const outermost = candidates.filter(
    (folder) =>
      !candidates.some(
        (other) =>
          withoutStudentFolder(other) !== withoutStudentFolder(folder) &&
          folder.startsWith(withoutStudentFolder(other)),
      ),
  );

  const [chosen = '', ...others] = outermost;
  const submission = await readSubmissionAt(chosen, items, lab);
  refuseImpossiblePaths(submission);
  const { files, problems } = withNotebookFiles(submission, lab);
  if (code.length === 0 && ![...files.keys()].some(lab.isLabCode))
    throw problems.length > 0
      ? new UnreadableUpload(problems.join(' ').replace(/\.$/, ''), 'A corrected copy goes in --fixes')
      : missingCodeError(items, lab);
  for (const other of others) {
    if ((await readSubmissionAt(other, items, lab)).hash !== submission.hash)
      throw new UnreadableUpload(
        `It is unclear which files are meant: ${abbreviatedList(outermost)}`,
        'Put those that count in --fixes',
      );
  }
  const skipped = folders.filter(
    (folder) => !outermost.includes(folder) && !(folder.startsWith(chosen) && students.length > 0),
  );
  if (skipped.length > 0)
    notes.push(`${abbreviatedList([chosen])} was graded; the lab's files are also in ${abbreviatedList(skipped)}.`);
  return submission;
}

function readSubmissionAt(folder: string, items: DownloadItem[], lab: LabFiles): Promise<Submission> {
  const inside = itemsUnder(folder, items);
  const filesIn = (parent: string): DownloadItem[] =>
    itemsUnder(parent, items).filter(({ path }) => !path.includes('/'));
  // Written answers are often uploaded beside the archive that holds the code.
  const held = new Set(inside.map(({ path }) => lab.expectedName(path)));
  const besideArchive = /\.(zip|tar|gz|tgz)\//i.test(folder)
    ? filesIn('').filter(({ path }) => lab.isLabFile(path) && !held.has(lab.expectedName(path)))
    : [];
  return readSubmission(
    [...inside, ...besideArchive],
    STUDENT_FOLDER.test(folder) ? filesIn(withoutStudentFolder(folder)) : [],
  );
}

/** Builds the error for an upload without the lab's code. It lists the files found, and may advise the instructor. */
function missingCodeError(items: DownloadItem[], lab: LabFiles): UnreadableUpload {
  const paths = items.filter(isVisibleFile).map(({ path }) => path);
  const matching = (pattern: RegExp): string => abbreviatedList(paths.filter((path) => pattern.test(path)));
  const own = paths.filter((path) => isCode(path) && !GRADER_FOLDERS.test(path));
  const otherLab = mostCommon(own.flatMap((path) => lab.otherLabOf(posix.basename(path)) ?? []));
  const [archives, notebooks] = [matching(UNSUPPORTED_ARCHIVE), matching(NOTEBOOK_EXTENSION)];
  const cause = `None of the lab's code was found ${paths.length > 0 ? `among ${abbreviatedList(paths)}` : 'in it'}`;
  if (otherLab)
    return new UnreadableUpload(cause, `This looks like work for the lab ${otherLab}: grade it with --lab ${otherLab}`);
  if (archives) return new UnreadableUpload(`${cause}. toolgrade does not open ${archives}`, 'Unpack it into --fixes');
  if (notebooks) return new UnreadableUpload(`${cause}. This lab is not done in Python, so ${notebooks} is not run`);
  if (own.length === 0) return new UnreadableUpload(cause);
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

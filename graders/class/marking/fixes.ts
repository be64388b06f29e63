// Makes the fixes that the marking page asks for. A fix is a copy of a learner's work that the instructor has corrected
// or chosen, and is graded in its place. Each is one zip, so that it is replaced whole or not at all.
import { join } from 'node:path';
import { zipSync } from 'fflate';
import { InputError } from '../../base/errors.ts';
import type { Files } from '../../base/write.ts';
import { maskedSource } from '../../report/masked-source.ts';
import { type LabFiles, withExpectedNames } from '../../submission/lab-files.ts';
import { isNotebook } from '../../submission/notebook.ts';
import type { Submission } from '../../submission/submission.ts';
import { type Fix, isFix } from '../download/download.ts';
import { ARCHIVE_EXTENSION } from '../download/item.ts';
import type { Part } from '../download/parts.ts';
import { unpackParts } from '../download/unpack.ts';
import type { Learner } from '../learners/row.ts';
import { safeFileName } from '../learners/unique-ids.ts';
import type { FixChoice } from './protocol.ts';
import { referenceTo } from './references.ts';

/** The graded text files by path, with their secrets masked, as the page's editor shows them. */
export const editableFiles = (submission: Submission | undefined, lab: LabFiles): Record<string, string> =>
  submission ? Object.fromEntries(maskedSource(withExpectedNames(submission, lab).submission)) : {};

/** Every folder, archive or notebook of the learner's own upload that could be graded by itself, in every version. */
export async function partsOf({ handIn, beforeFix }: Learner, lab: LabFiles): Promise<Part[]> {
  const parts: Part[] = [];
  for (const version of (isFix(handIn) ? beforeFix : handIn)?.versions ?? []) {
    const unpacked = await unpackParts({ versions: [version], notes: [] }, lab);
    if (!('status' in unpacked))
      parts.push({ name: version.source, submission: unpacked.submission }, ...unpacked.otherParts);
  }
  return parts;
}

/** The path of the learner's fix in the output folder. Work that a group shares gets one fix for all. */
export function fixPathOf(learner: Learner, everyone: Learner[], out: string): string {
  if (isFix(learner.handIn)) return existingFixPath(learner.handIn, out);
  const team = everyone.filter(({ handIn }) => handIn && handIn === learner.handIn);
  const isFileName = (id: string): boolean => safeFileName(id) === id && !id.startsWith('.');
  const id = referenceTo(team, everyone, isFileName) ?? referenceTo([learner], everyone, isFileName);
  return join('fixes', `${id ?? learner.folder.replace('students/', '')}.zip`);
}

function existingFixPath({ folder, versions }: Fix, out: string): string {
  const source = versions[0]?.source ?? '';
  if (folder === join(out, 'fixes') && source.endsWith('.zip')) return join('fixes', source);
  throw new InputError(`Their fix was not made on this page. Edit or remove it in ${join(folder, source)}`);
}

/** A notebook is left out, since its cells are among the files and its secrets cannot be masked. */
function filesOf(submission: Submission, lab: LabFiles): Files {
  const { files, folders, dotenv } = withExpectedNames(submission, lab).submission;
  const emptyFolders = folders.filter((folder) => ![...files.keys()].some((path) => path.startsWith(`${folder}/`)));
  return {
    ...Object.fromEntries([...files].filter(([path]) => !isNotebook(path) && !ARCHIVE_EXTENSION.test(path))),
    ...Object.fromEntries(emptyFolders.map((folder) => [`${folder}/.gitkeep`, ''])),
    ...editableFiles(submission, lab),
    ...(dotenv && { '.env': dotenv }),
  };
}

const zipOf = (files: Files, folder = ''): Buffer =>
  Buffer.from(
    zipSync(
      Object.fromEntries(Object.entries(files).map(([path, contents]) => [folder + path, Buffer.from(contents)])),
    ),
  );

/** Returns the new fix, or undefined if there is to be none. `graded` is the learner's work as it was last graded. */
export async function makeFix(
  choice: FixChoice,
  learner: Learner,
  graded: Submission | undefined,
  lab: LabFiles,
): Promise<Buffer | undefined> {
  if (choice.kind === 'remove') return undefined;
  if (choice.kind === 'upload')
    return zipOf(
      Object.fromEntries(Object.entries(choice.files).map(([name, text]) => [name, Buffer.from(text, 'base64')])),
    );
  if (choice.kind === 'part') {
    const part = (await partsOf(learner, lab)).find(({ submission }) => submission.hash === choice.hash);
    if (!part) throw new InputError('Their upload has no such part.');
    return zipOf(filesOf(part.submission, lab), 'student/');
  }
  const files = graded && filesOf(graded, lab);
  if (!files || !Object.keys(choice.files).every((path) => Object.hasOwn(files, path)))
    throw new InputError('Only a file that was graded can be edited.');
  return zipOf({ ...files, ...choice.files }, 'student/');
}

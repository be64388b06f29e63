// Recognises the files that a lab asks for, even when a learner or a browser has changed their names slightly.
import { type NotebookIntake, withNotebookFiles } from './notebook-files.ts';
import { isRunnable, type Submission } from './submission.ts';

export interface LabFiles {
  /** The names that the lab asks for, in every language. */
  names: string[];
  /** The lab's own name for a file, such as `notes.md` for `Notes (1).md`. Undefined if it is not one of the lab's. */
  expectedName(name: string): string | undefined;
  isLabFile(name: string): boolean;
  isLabCode(name: string): boolean;
  /** What the lab asks for in Python: a file, a name in it, or any script that imports the file `orAnyScriptUsing`. */
  pythonParts: { file: string; symbol?: string; orAnyScriptUsing?: string }[];
  /** Whether the lab can be done in Python. */
  takesNotebooks: boolean;
  /** The starter code's text for the file `name`, once for each language whose starter has that file. */
  starterOf(name: string): string[];
  /** The id of another built-in lab that asks for this file. */
  otherLabOf(name: string): string | undefined;
}

/** The suffix that a browser, file manager or course platform adds to a duplicate's name, such as ` (1)`. */
const COPY_SUFFIX = /(\s*\(\d+\)|-\d+|\s\d+|[\s_-]+copy(\s*\d+)?)+$/;

/** Removes differences in letter case, separators, duplicate suffixes, and JavaScript or TypeScript extensions. */
function comparableFileName(name: string): string {
  // The pattern also drops a doubled extension, as in `main.py.py` or `main.py.txt`.
  const [, stem = '', extension = ''] =
    /^(.*?)((?:\.(?:[cm]?[jt]s|py|sh|md))?)(?:\2|\.txt)?$/s.exec(name.toLowerCase()) ?? [];
  return stem.replace(COPY_SUFFIX, '').replace(/[\s_-]/g, '') + extension.replace(/[cm]?[jt]s/, 'ts');
}

/** `others` gives the file names of the other labs, by their ids. */
export function labFiles(
  names: string[],
  others: () => Record<string, string[]> = () => ({}),
  starterOf: LabFiles['starterOf'] = () => [],
  pythonParts: LabFiles['pythonParts'] = [],
): LabFiles {
  const byNormalizedName = new Map(names.map((name) => [comparableFileName(name), name]));
  const expectedName = (name: string): string | undefined => byNormalizedName.get(comparableFileName(name));
  return {
    names,
    expectedName,
    starterOf,
    pythonParts,
    takesNotebooks: names.some((name) => name.endsWith('.py')),
    isLabFile: (name) => expectedName(name) !== undefined,
    isLabCode: (name) => isRunnable(expectedName(name) ?? ''),
    otherLabOf: (name) =>
      expectedName(name)
        ? undefined
        : Object.keys(others()).find((id) => others()[id]?.map(comparableFileName).includes(comparableFileName(name))),
  };
}

/** A submission as it is graded, with a record of the files that were renamed or extracted from notebooks. */
export interface PreparedSubmission extends Omit<NotebookIntake, 'files'> {
  submission: Submission;
  /** Maps the name that the lab asks for to the name under which the learner handed that file in. */
  renamed: Map<string, string>;
}

/** Adds the files extracted from notebooks, and renames misnamed files to the lab's names, unless that is ambiguous. */
export function withExpectedNames(submission: Submission, lab: LabFiles): PreparedSubmission {
  const { files, ...fromNotebooks } = withNotebookFiles(submission, lab);
  const renamed = new Map<string, string>();
  for (const name of lab.names) {
    const candidates = [...files].filter(([path]) => lab.expectedName(path) === name);
    const nameWithExtensionOf = (path: string): string =>
      name.replace(/\.ts$/, /\.[cm]?[jt]s$/i.exec(path)?.[0].toLowerCase() ?? '.ts');
    const [path, bytes] = candidates[0] ?? [];
    const isNamedRight = candidates.some(([candidate]) => candidate === nameWithExtensionOf(candidate));
    if (!path || !bytes || isNamedRight || candidates.some(([, other]) => !other.equals(bytes))) continue;
    for (const [candidate] of candidates) files.delete(candidate);
    files.set(nameWithExtensionOf(path), bytes);
    renamed.set(nameWithExtensionOf(path), path);
  }
  return { submission: { ...submission, files }, renamed, ...fromNotebooks };
}

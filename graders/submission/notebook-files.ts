// Decides which of the files extracted from a submission's Jupyter notebooks are graded.
import { groupBy } from '../base/group.ts';
import { clip, listInWords } from '../base/show.ts';
import type { LabFiles } from './lab-files.ts';
import { isCellList, type NotebookFile } from './notebook.ts';
import { standInsOf } from './notebook-parts.ts';
import { decodeUtf8, type Submission } from './submission.ts';

export interface NotebookIntake {
  files: Map<string, Buffer>;
  /** For each of `files` that was taken from a notebook, this says which notebook and which of its lines. */
  origins: Map<string, NotebookFile>;
  /** Sentences about the notebooks whose work was not graded. */
  problems: string[];
}

const isSameCode = (a: string, b: string): boolean => a.replace(/\s+/g, ' ').trim() === b.replace(/\s+/g, ' ').trim();

export const isStarterCode = (path: string, text: string, lab: LabFiles): boolean =>
  lab.starterOf(lab.expectedName(path) ?? path).some((starter) => isSameCode(starter, text));

const areNested = (a: string, b: string): boolean => a.startsWith(`${b}/`) || b.startsWith(`${a}/`);

/**
 * Each name goes to the first of these that is not just the starter's code: a file that was handed in, one that a
 * notebook writes or is named after, and a stand-in: the notebook that defines the most of what the lab asks for.
 */
export function withNotebookFiles({ files: given, folders, notebooks }: Submission, lab: LabFiles): NotebookIntake {
  const intake: NotebookIntake = { files: new Map(given), origins: new Map(), problems: [] };
  if (!lab.takesNotebooks || notebooks.length === 0) return intake;
  const { files, origins, problems } = intake;
  const named = notebooks
    .flatMap(({ files: own }) => [...own].map(([path, file]) => ({ ...file, name: lab.expectedName(path) ?? path })))
    .filter(({ name, text }) => name !== '.env' && (lab.isLabFile(name) || !isCellList(text)));
  const standIns = notebooks.flatMap((notebook) => standInsOf(notebook, lab)).sort((a, b) => b.rank - a.rank);
  const givenByName = groupBy(given.keys(), (path) => lab.expectedName(path) ?? path);
  for (const file of [...named, ...standIns]) {
    const { name, text, notebook } = file;
    const path = files.has(name) ? name : (givenByName.get(name)?.[0] ?? name);
    const existingText = decodeUtf8(files.get(path));
    if (files.has(path) && !isStarterCode(name, existingText, lab)) {
      const graded = origins.has(name) ? `The ${name} of ${origins.get(name)?.notebook}` : `The file ${name}`;
      if (named.includes(file) && lab.isLabFile(name) && !isSameCode(existingText, text))
        problems.push(`${clip(graded, 150)} was graded, and not the different version in ${clip(notebook, 100)}.`);
    } else if (![...files.keys(), ...folders.map((folder) => `${folder}/`)].some((each) => areNested(each, name))) {
      files.delete(path);
      files.set(name, Buffer.from(text));
      origins.set(name, file);
    }
  }
  for (const { path, problem } of notebooks) if (problem) problems.push(`${clip(path, 100)} ${problem}.`);
  const hasCode = [...files].some(
    ([path, bytes]) => lab.isLabCode(path) && !isStarterCode(path, decodeUtf8(bytes), lab),
  );
  if (hasCode || problems.length > 0) return intake;
  const wanted = listInWords([...new Set(lab.pythonParts.flatMap(({ symbol }) => symbol ?? []))]);
  const shown = listInWords(notebooks.slice(0, 3).map(({ path }) => clip(path, 100)));
  return { ...intake, problems: [`None of the lab's code is in ${shown}. Define ${wanted || 'it'} in a code cell.`] };
}

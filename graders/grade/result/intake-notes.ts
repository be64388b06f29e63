// Writes notes that warn when the graded files may not be the ones that the learner meant to hand in.
import { posix } from 'node:path';
import { clip, closestName, listInWords } from '../../base/show.ts';
import { escapeRegExp } from '../../lab/authoring/explain/source.ts';
import type { Course } from '../../lab/course/course.ts';
import { languageBindingsOf, requiredFilesOf } from '../../lab/lab.ts';
import type { PreparedSubmission } from '../../submission/lab-files.ts';
import { isNotebook } from '../../submission/notebook.ts';
import { decodeUtf8, isCode } from '../../submission/submission.ts';
import type { Evidence } from '../evidence/evidence.ts';
import type { Note } from './result.ts';

const MAX_LISTED_FILES = 8;
/** The file types, other than source code, in which learners hand in code or written answers. */
const DOCUMENT_EXTENSION = /\.(ipynb|md|txt|docx?|pdf|rtf|odt)$/i;
/** Matches tests, configuration and `.d.ts` files. */
const SUPPORT_FILE = /(^|[/._-])(test|spec|config|d)s?[/._-]/i;

const listFileNames = (files: string[]): string =>
  listInWords([
    ...files.slice(0, MAX_LISTED_FILES).map((file) => clip(file, 100)),
    ...(files.length > MAX_LISTED_FILES ? ['others'] : []),
  ]);

const stemOf = (path: string): string => posix.basename(path).replace(/\..*/, '');

/** A file that only imports or calls one of the lab's names, such as a demo, is not a second copy of the work. */
const declaresSymbol = (text: string, symbol: string): boolean =>
  new RegExp(
    `(\\b(def|class|function|const|let|var) +${escapeRegExp(symbol)}\\b|^${escapeRegExp(symbol)} *[:=])`,
    'm',
  ).test(text);

export interface FileNoteInput extends PreparedSubmission {
  /** The files of another language that were run, and turned out to have no work in them yet. */
  unstartedFiles: string[];
  hasScored: boolean;
}

export function fileNotes(evidence: Evidence, course: Course, intake: FileNoteInput): Note[] {
  const { submission } = intake;
  const { files: labFiles, lab } = course;
  const binding = lab.languages[evidence.language];
  const wanted = binding ? requiredFilesOf(binding) : [];
  const symbols = languageBindingsOf(lab).flatMap(([, { parts }]) =>
    Object.values(parts).flatMap(({ symbol }) => symbol ?? []),
  );
  // `origins` has the files that were made from notebooks.
  const knownFiles = new Set([...evidence.filesUsed, ...wanted, ...intake.unstartedFiles, ...intake.origins.keys()]);
  const isNamedAlike = (path: string): boolean =>
    labFiles.names.some(
      (name) =>
        stemOf(name) === stemOf(path) ||
        closestName(
          stemOf(name),
          [stemOf(path)].filter(({ length }) => length > 3),
        ),
    );
  const looksLikeWork = (path: string): boolean => {
    if (SUPPORT_FILE.test(path) || !(isCode(path) || DOCUMENT_EXTENSION.test(path))) return false;
    if (isNotebook(path) && labFiles.takesNotebooks) return false;
    const text = isCode(path) || isNotebook(path) ? decodeUtf8(submission.files.get(path)) : '';
    return isNamedAlike(path) || symbols.some((symbol) => declaresSymbol(text, symbol));
  };
  // `beside` names the files that are next to student/, and not in it.
  const notGraded = [
    ...[...submission.files.keys()].filter(
      (path) => !knownFiles.has(path) && !labFiles.otherLabOf(path) && looksLikeWork(path),
    ),
    ...submission.beside.filter(looksLikeWork).map((name) => `../${name}`),
  ];
  const otherLabFile = intake.hasScored
    ? undefined
    : [...submission.files.keys()].find((path) => !knownFiles.has(path) && labFiles.otherLabOf(path));
  const otherLab = otherLabFile && labFiles.otherLabOf(otherLabFile);

  const notes: Note[] = [...intake.renamed].map(([proper, given]) => ({
    code: 'file-renamed',
    message: `${clip(given, 100)} was graded as ${proper}, which is the name that the lab asks for.`,
    where: { file: proper },
  }));
  notes.push(...intake.problems.map((message) => ({ code: 'notebook-not-graded', message })));
  if (notGraded.length > 0) {
    const message = `Not graded, though it looks like this lab's work: ${listFileNames(notGraded)}. The grader reads ${listInWords(wanted)} in student/, and the files that they import.`;
    notes.push({ code: 'file-not-graded', message });
  }
  if (otherLab) {
    const message = `${otherLabFile} belongs to the lab ${otherLab}, and this is ${lab.id}. To grade it, pass --lab ${otherLab}.`;
    notes.push({ code: 'other-lab', message, where: { file: otherLabFile } });
  }
  return notes;
}

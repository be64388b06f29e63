// Says so when the files that were graded may not be the ones that the learner meant.
import { posix } from 'node:path';
import { clip, inWords, lookalike } from '../base/show.ts';
import type { Course } from '../course/course.ts';
import type { Evidence } from '../evidence/evidence.ts';
import { bindingsOf, filesOf } from '../lab/lab.ts';
import { isCode, type Submission, textOf } from '../submission/submission.ts';
import type { Note } from './result.ts';

const MAX_NAMED = 8;
/** Besides code: the forms in which people hand in code and written answers. */
const DOCUMENT = /\.(ipynb|md|txt|docx?|pdf|rtf|odt)$/i;

const listed = (files: string[]): string =>
  inWords([
    ...files.slice(0, MAX_NAMED).map((file) => clip(file, 100)),
    ...(files.length > MAX_NAMED ? ['others'] : []),
  ]);

const stemOf = (path: string): string => posix.basename(path).replace(/\..*/, '');

export interface Intake {
  /** The name that each renamed file was handed in under, by its proper name. */
  renamed: Map<string, string>;
  /** Files of another language that were tried, and hold no work yet. */
  unbegun: string[];
  hasScored: boolean;
}

export function intakeNotes(evidence: Evidence, course: Course, submission: Submission, intake: Intake): Note[] {
  const { files: labFiles, lab } = course;
  const binding = lab.languages[evidence.language];
  const wanted = binding ? filesOf(binding) : [];
  const symbols = bindingsOf(lab).flatMap(([, { parts }]) =>
    Object.values(parts).flatMap(({ symbol }) => symbol ?? []),
  );
  const accounted = new Set([...evidence.filesUsed, ...wanted, ...intake.unbegun]);
  const isNamedAlike = (path: string): boolean =>
    labFiles.names.some(
      (name) =>
        stemOf(name) === stemOf(path) ||
        lookalike(
          stemOf(name),
          [stemOf(path)].filter(({ length }) => length > 3),
        ),
    );
  const looksLikeWork = (path: string): boolean => {
    if (/(^|[/._-])(test|spec|config|d)s?[/._-]/i.test(path) || !(isCode(path) || DOCUMENT.test(path))) return false;
    const text = isCode(path) || path.endsWith('.ipynb') ? textOf(submission.files.get(path)) : '';
    return isNamedAlike(path) || symbols.some((symbol) => text.includes(symbol));
  };
  const passedOver = [
    ...[...submission.files.keys()].filter(
      (path) => !accounted.has(path) && !labFiles.otherLabOf(path) && looksLikeWork(path),
    ),
    ...submission.beside.filter(looksLikeWork).map((name) => `../${name}`),
  ];
  const othersFile = intake.hasScored ? undefined : [...submission.files.keys()].find(labFiles.otherLabOf);
  const otherLab = othersFile && labFiles.otherLabOf(othersFile);

  const notes: Note[] = [...intake.renamed].map(([proper, given]) => ({
    code: 'file-renamed',
    message: `${clip(given, 100)} was graded as ${proper}, which is the name that the lab asks for.`,
    where: { file: proper },
  }));
  if (passedOver.length > 0) {
    const message = `Not graded, though it looks like this lab's work: ${listed(passedOver)}. The grader reads ${inWords(wanted)} in student/, and the files that they import.`;
    notes.push({ code: 'file-not-graded', message });
  }
  if (otherLab) {
    const message = `${othersFile} belongs to the lab ${otherLab}, and this is ${lab.id}. To grade it, pass --lab ${otherLab}.`;
    notes.push({ code: 'other-lab', message, where: { file: othersFile } });
  }
  return notes;
}

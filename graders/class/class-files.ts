// Writes the class-wide output files, such as grades.csv, and removes the last run's upload files before a new run. The
// ledger (.ledger.json) is the folder's record of earlier runs, and tracked files are those whose hashes are kept so
// that a person's edits are noticed.
import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { groupBy } from '../base/group.ts';
import { countInWords } from '../base/show.ts';
import { type Files, writeFiles } from '../base/write.ts';
import type { ClassRun } from './class-run.ts';
import { abbreviatedList } from './download/item.ts';
import { feedbackZip } from './gradebook/feedback-zip.ts';
import { fillGradebook, type GradebookChange } from './gradebook/fill.ts';
import type { ClassResults, LearnerRow } from './learners/row.ts';
import { addToHistory, fullMarksOf, latestVersion } from './marks/history.ts';
import { ANSWERS_SHEET, updatedAnswersSheet } from './output/answers-sheet.ts';
import { PUBLISHABLE_GRADES_FILE } from './output/formats.ts';
import { findGradeEdits, findMovedScores, GRADES_FILE } from './output/grade-changes.ts';
import { renderGrades } from './output/grades-sheet.ts';
import { hashOfMarks, type RunFingerprint, renderPublishableGrades } from './output/grades-to-publish.ts';
import type { Ledger } from './output/ledger.ts';
import { TrackedFiles } from './output/tracked-files.ts';
import { renderClassMarkdown } from './pages/class-markdown.ts';
import { renderClassPage } from './pages/class-page.tsx';

const UPLOAD_FILES = ['gradebook.csv', 'feedback.zip'];
const CLASS_PAGE_FILES = ['class.html', 'class.md', GRADES_FILE];

/** The class's tracked files, and the names of the uploads among them that this run has removed. */
interface RemovedUploads {
  files: TrackedFiles;
  removed: string[];
}

/**
 * Removes the last run's gradebook.csv and feedback.zip before any report changes, so that an interrupted run leaves
 * nothing outdated to upload. If a person typed points into grades.csv, the edits are recorded in .ledger.json and
 * grades.csv is renamed.
 */
export function removeLastUploads({ ledger, learners }: ClassRun): RemovedUploads {
  const { out, stored } = ledger;
  const edits = new TrackedFiles(out).isOwn(GRADES_FILE) ? [] : findGradeEdits(out, stored.grades);
  // This also completes a migration, which may write the hashes of the files.
  ledger.save();
  rmSync(join(out, PUBLISHABLE_GRADES_FILE), { force: true });
  const files = new TrackedFiles(out);
  const recordById = new Map(learners.map((learner) => [learner.id, ledger.recordOf(learner)]));
  for (const record of stored.learners) {
    record.typed = record.typed.filter(({ file }) => existsSync(join(out, file)));
    if (record.id !== undefined) recordById.set(record.id, record);
  }
  for (const { id, ...edit } of edits) recordById.get(id)?.typed.push({ ...edit, file: files.backupName(GRADES_FILE) });
  ledger.save();
  if (edits.length > 0) files.backUpUnlessOwn(GRADES_FILE);
  const removed = UPLOAD_FILES.filter((name) => files.isOwn(name));
  files.remove(UPLOAD_FILES);
  return { files, removed };
}

export interface WrittenClass {
  graded: ClassResults;
  /** The class's results, with the notices and notes that writing them produced. */
  overview: ClassResults;
  names: string[];
  /** A line for each score that differs from the last run's. */
  moved: string[];
  /** The grades in gradebook.csv, if there is one. */
  changes?: GradebookChange[];
  /** The learners who have a score and are left out of it, each with the reason. */
  kept: Map<LearnerRow, string>;
  /** The marks that were read, and reflections.csv as it was written. */
  inputs: RunFingerprint;
}

export async function writeClassFiles(
  graded: ClassResults,
  run: ClassRun,
  { files, removed }: RemovedUploads,
): Promise<WrittenClass> {
  const { ledger, gradebook, opened } = run;
  const { out } = ledger;
  const { rows, rubric } = graded;
  const filled = gradebook && fillGradebook(gradebook, rows, rubric, ledger, Boolean(opened.overwrite));
  if (gradebook?.platform === 'canvas') ledger.stored.column = gradebook.sheet.header[gradebook.column];
  const kept = filled?.kept ?? new Map<LearnerRow, string>();
  const feedback = feedbackZip(rows, out, {
    participants: gradebook?.platform === 'moodle' ? gradebook.entries : undefined,
    handIns: opened.download.handIns,
    kept,
  });
  const sheets: Files = {
    ...(filled && { 'gradebook.csv': filled.text }),
    ...(feedback.zip && { 'feedback.zip': feedback.zip }),
  };
  // The pages tell of each file that is renamed, so that is done before they are rendered.
  for (const name of [...CLASS_PAGE_FILES, ...Object.keys(sheets)]) files.backUpUnlessOwn(name);

  const notices = [
    ...graded.notices,
    ...teamworkNotices(rows),
    ...splitGroupNotices(rows),
    ...(filled?.notices ?? []),
    ...feedback.notices,
    ...fileNotices({ files, removed }, sheets),
    ...staleFolderNotices(out, rows),
  ];
  const withKept = rows.map((row) => ({ ...row, notes: [...row.notes, kept.get(row) ?? []].flat() }));
  const overview = { ...graded, rows: withKept, notices };
  const grades = renderGrades(overview);
  const written = {
    'class.html': await renderClassPage(overview),
    'class.md': renderClassMarkdown(overview),
    [GRADES_FILE]: grades,
    ...sheets,
  };
  // The ledger is saved first. If the process is killed, it may list a grade that was never written, but never misses
  // one.
  ledger.save();
  files.write(written);
  const inputs = writeAnswersSheet(graded, run);
  writeFiles(out, { [PUBLISHABLE_GRADES_FILE]: renderPublishableGrades(graded, inputs) });
  const moved = findMovedScores(ledger.stored.grades, grades);
  ledger.stored.grades = grades;
  recordWhatWasShown(graded, ledger, statSync(join(out, PUBLISHABLE_GRADES_FILE)).ctimeMs);
  const answersSheet = existsSync(join(out, ANSWERS_SHEET)) ? [ANSWERS_SHEET] : [];
  const names = [...Object.keys(written), ...answersSheet, 'students'];
  return { graded, overview, names, moved, changes: filled?.changes, kept, inputs };
}

/** Returns the run's fingerprint with the sheet as it is now. A sheet that was saved during the run is left alone. */
function writeAnswersSheet(graded: ClassResults, { ledger: { out }, marks, learners }: ClassRun): RunFingerprint {
  const inputs = marks.fingerprint;
  const path = join(out, ANSWERS_SHEET);
  if (hashOfMarks(path) !== inputs.sheets[ANSWERS_SHEET]) return inputs;
  const overridesById = new Map(learners.map(({ id, overrides }) => [id, overrides]));
  const sheet = updatedAnswersSheet(out, graded, ({ id }) => overridesById.get(id) ?? []);
  if (sheet) writeFiles(out, { [ANSWERS_SHEET]: sheet });
  return { ...inputs, sheets: { ...inputs.sheets, [ANSWERS_SHEET]: hashOfMarks(path) } };
}

/**
 * Records which work and full marks the instructor could see from the time `at`, so that a later mark can be tied to
 * them. This comes last, since an interrupted run has shown nothing. `at` is compared with the times of files, so it
 * must come from the file system's clock too.
 */
export function recordWhatWasShown({ rows, rubric }: ClassResults, ledger: Ledger, at: number): void {
  for (const row of rows) {
    const record = ledger.recordOf(row);
    addToHistory(record.shown, latestVersion(row, record), at);
    record.hasHandedIn ||= row.work !== '';
    record.id = row.id;
  }
  addToHistory(ledger.stored.fullMarks, fullMarksOf(rubric), at);
  ledger.save();
}

/** Tells of the files that were renamed, and of the uploads that this run does not write. */
function fileNotices({ files: { backups, folder }, removed }: RemovedUploads, uploads: Files): string[] {
  const renamed = [...backups].map(
    ([name, backup]) =>
      `The earlier ${name} may hold edits of yours, and is now ${backup}. ${UPLOAD_FILES.includes(name) ? 'Do not upload it.' : 'It is not read: scores and comments go in the overrides.'}`,
  );
  const unwritten = UPLOAD_FILES.filter((name) => !(name in uploads)).flatMap((name) => {
    if (removed.includes(name)) return `The earlier ${name} was removed, since this run did not write one.`;
    return existsSync(join(folder, name)) ? `The ${name} in ${folder} is not from this run. It was left alone.` : [];
  });
  return [...renamed, ...unwritten];
}

/** A roster's group may be a tutorial group, so the instructor is told once that it was taken for a team. */
function teamworkNotices(rows: LearnerRow[]): string[] {
  const count = rows.filter(({ usesTeammatesWork }) => usesTeammatesWork).length;
  if (count === 0) return [];
  return [
    `Graded on the upload of another member of their group: ${countInWords(count, 'learner')}. If the roster's groups are not teams, call that column "section".`,
  ];
}

/** A notice for each group whose members were graded on different submissions and got different scores. */
function splitGroupNotices(rows: LearnerRow[]): string[] {
  const members = rows.filter(({ group, result }) => group !== undefined && result);
  return [...groupBy(members, ({ group }) => group ?? '')].flatMap(([group, same]) => {
    const differ = (read: (row: LearnerRow) => unknown): boolean => new Set(same.map(read)).size > 1;
    if (!differ(({ result }) => result?.submissionHash) || !differ(({ score }) => score)) return [];
    const scores = same.map(({ id, score }) => `${id} ${score}`).join(', ');
    return `The members of ${group} were graded on different work: ${scores}. A fix that is named after the group counts for all.`;
  });
}

/**
 * Lists the learner folders that this run did not write. They are kept, since they may be the only copy of earlier
 * work.
 */
function staleFolderNotices(out: string, rows: LearnerRow[]): string[] {
  const current = new Set(rows.map(({ folder }) => folder.toLowerCase()));
  const names = existsSync(join(out, 'students')) ? readdirSync(join(out, 'students')) : [];
  const others = names.filter(
    (name) => !name.startsWith('.') && !current.has(`students/${name.normalize().toLowerCase()}`),
  );
  return others.length > 0
    ? [`From an earlier run, and no part of this one: ${abbreviatedList(others.map((name) => `students/${name}`))}.`]
    : [];
}

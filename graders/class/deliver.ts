// The files for the class as a whole: taken away before a run, and written once every learner has a row.
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { groupBy } from '../base/group.ts';
import { type Files, writeFiles } from '../base/write.ts';
import { someOf } from './download/item.ts';
import { feedbackZip, type MoodleFolders } from './gradebook/feedback-zip.ts';
import { fillGradebook } from './gradebook/fill.ts';
import type { Gradebook } from './gradebook/gradebook.ts';
import type { Learner, Overview, Row } from './learners/row.ts';
import { GRADES, gradeEditsIn } from './output/edits.ts';
import { GRADES_COPY, MARKS_FILE } from './output/formats.ts';
import type { Ledger } from './output/ledger.ts';
import { marksFile, type RunInputs } from './output/marks.ts';
import { OwnFiles } from './output/own-files.ts';
import { nameForReflections, REFLECTIONS } from './output/reflections.ts';
import { renderClassPage } from './pages/class-page.ts';
import { renderClass } from './render/class-report.ts';
import { renderGrades, renderReflections } from './render/sheets.ts';

const UPLOADS = ['gradebook.csv', 'feedback.zip'];
const PAGES = ['class.html', 'class.md', GRADES];

export interface Withdrawal {
  files: OwnFiles;
  /** The uploads that were removed. */
  removed: string[];
}

/**
 * Takes away what the last run left for uploading, before any report changes, so that a run which is killed leaves
 * nothing outdated either. Points that were typed into grades.csv go into the ledger before that file is set aside.
 */
export function withdrawLastRun(ledger: Ledger, learners: Learner[]): Withdrawal {
  const { out } = ledger;
  ledger.save();
  rmSync(join(out, MARKS_FILE), { force: true });
  const files = new OwnFiles(out);
  const isEdited = files.stateOf(GRADES) === 'edited';
  const edits = new Map(isEdited ? gradeEditsIn(out, ledger.read(GRADES_COPY)).map((edit) => [edit.id, edit]) : []);
  for (const learner of learners) {
    const [record, edit] = [ledger.recordOf(learner), edits.get(learner.id)];
    if (record.edit && !existsSync(join(out, record.edit.file))) record.edit = null;
    if (edit) record.edit = { change: edit.change, score: edit.score, file: files.spareName(GRADES) };
  }
  ledger.save();
  const removed = UPLOADS.filter((name) => files.stateOf(name) === 'own');
  files.remove([...UPLOADS, ...(isEdited ? [GRADES] : [])]);
  return { files, removed };
}

export interface Delivery extends Withdrawal {
  ledger: Ledger;
  inputs: RunInputs;
  gradebook?: Gradebook;
  moodleFolders?: MoodleFolders;
  overwrite: boolean;
}

/** Gives the overview with the notices that came up on the way, and the names of the files. */
export async function deliver(graded: Overview, delivery: Delivery): Promise<{ overview: Overview; names: string[] }> {
  const { ledger, gradebook, files } = delivery;
  const { out } = ledger;
  const { rows, rubric } = graded;
  const filled = gradebook && fillGradebook(gradebook, rows, rubric, ledger, delivery.overwrite);
  if (gradebook?.platform === 'canvas') ledger.column = gradebook.sheet.header[gradebook.column];
  const kept = filled?.kept ?? new Map<Row, string>();
  const feedback = feedbackZip(rows, out, {
    hasWorksheet: gradebook?.platform === 'moodle',
    folders: delivery.moodleFolders,
    kept,
  });
  const sheet = renderReflections(graded);
  const sheetName = sheet && nameForReflections(sheet, files);
  const sheets: Files = {
    ...(sheet && sheetName && { [sheetName]: sheet }),
    ...(filled && { 'gradebook.csv': filled.text }),
    ...(feedback.zip && { 'feedback.zip': feedback.zip }),
  };

  const notices = [
    ...graded.notices,
    ...splitGroups(rows),
    ...(filled?.notices ?? []),
    ...feedback.notices,
    ...fileNotices(delivery, [...PAGES, ...Object.keys(sheets)]),
    ...(sheetName && sheetName !== REFLECTIONS
      ? [`${REFLECTIONS} has your edits, and was left alone. The answers as they are now are in ${sheetName}.`]
      : []),
    ...leftovers(out, rows),
  ];
  const withKept = rows.map((row) => ({ ...row, notes: [...row.notes, kept.get(row) ?? []].flat() }));
  const overview = { rubric, rows: withKept, notices };
  const grades = renderGrades(overview);
  const written = {
    'class.html': await renderClassPage(overview),
    'class.md': renderClass(overview),
    [GRADES]: grades,
    ...sheets,
  };
  // The ledger goes first: after a kill it may list a grade that was never written, but it never lacks one that was.
  ledger.save();
  files.write(written);
  writeFiles(out, { [GRADES_COPY]: grades, [MARKS_FILE]: marksFile(graded, delivery.inputs) });
  return { overview, names: [...Object.keys(written), 'students'] };
}

/** What became, or is about to become, of each file that was in the way. `names` are those that this run writes. */
function fileNotices({ files, removed }: Withdrawal, names: string[]): string[] {
  const edited = (name: string, spare: string): string =>
    `The earlier ${name} may hold edits of yours, and is now ${spare}. ${UPLOADS.includes(name) ? 'Do not upload it.' : 'It is not read: scores and comments go in the overrides.'}`;
  return [...new Set([...PAGES, ...UPLOADS])].flatMap((name) => {
    const [state, spare] = [files.stateOf(name), files.setAside.get(name)];
    if (spare || state === 'edited') return edited(name, spare ?? files.spareName(name));
    if (state === 'foreign')
      return names.includes(name)
        ? `The ${name} that was in ${files.folder} is not known to be toolgrade's, and is now ${files.spareName(name)}.`
        : `The ${name} in ${files.folder} is not from this run. It was left alone.`;
    return removed.includes(name) && !names.includes(name)
      ? `The earlier ${name} was removed, since this run did not write one.`
      : [];
  });
}

/** A group whose members were graded on different work, with different scores. An override is no such difference. */
function splitGroups(rows: Row[]): string[] {
  const members = rows.filter(({ group, result }) => group !== undefined && result);
  return [...groupBy(members, ({ group }) => group ?? '')].flatMap(([group, same]) => {
    const differ = (read: (row: Row) => unknown): boolean => new Set(same.map(read)).size > 1;
    if (!differ(({ result }) => result?.submissionHash) || !differ(({ score }) => score)) return [];
    const scores = same.map(({ id, score }) => `${id} ${score}`).join(', ');
    return `The members of ${group} were graded on different work: ${scores}. A fix that is named after the group counts for all.`;
  });
}

/** They may be all that is left of another download, so they are named and not removed. */
function leftovers(out: string, rows: Row[]): string[] {
  const current = new Set(rows.map(({ folder }) => folder.toLowerCase()));
  const names = existsSync(join(out, 'students')) ? readdirSync(join(out, 'students')) : [];
  const others = names.filter(
    (name) => !name.startsWith('.') && !current.has(`students/${name.normalize().toLowerCase()}`),
  );
  return others.length > 0
    ? [`From an earlier run, and no part of this one: ${someOf(others.map((name) => `students/${name}`))}.`]
    : [];
}

// The files for the class as a whole, written once every learner has a row.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { groupBy } from '../base/group.ts';
import { type Files, writeFiles } from '../base/write.ts';
import { someOf } from './download/item.ts';
import { feedbackZip } from './gradebook/feedback-zip.ts';
import { fillGradebook } from './gradebook/fill.ts';
import type { Gradebook } from './gradebook/read.ts';
import type { Overview, Row } from './learners/row.ts';
import type { Ledger } from './output/ledger.ts';
import { MARKS, marksFile } from './output/marks.ts';
import { makeRoom, nameForReflections, REFLECTIONS, withdrawalNotices } from './output/uploads.ts';
import { renderClassPage } from './pages/class-page.ts';
import { renderClass } from './render/class-report.ts';
import { renderGrades, renderReflections } from './render/sheets.ts';

export interface Delivery {
  out: string;
  ledger: Ledger;
  gradebook?: Gradebook;
  overwrite: boolean;
  /** What `withdrawUploads` took away. */
  withdrawn: Map<string, string | undefined>;
}

/** Gives the overview with the notices that came up on the way, and the names of the files. */
export async function deliver(graded: Overview, delivery: Delivery): Promise<{ overview: Overview; names: string[] }> {
  const { out, ledger, gradebook } = delivery;
  const { rows, rubric } = graded;
  const filled = gradebook && fillGradebook(gradebook, rows, rubric, ledger, delivery.overwrite);
  const kept = filled?.kept ?? new Map<Row, string>();
  const feedback = feedbackZip(rows, out, gradebook?.platform === 'moodle', kept);
  const sheet = renderReflections(graded);
  const sheetName = sheet && nameForReflections(sheet, ledger);
  const handed: Files = {
    ...(sheet && sheetName && { [sheetName]: sheet }),
    ...(filled && { 'gradebook.csv': filled.text }),
    ...(feedback.zip && { 'feedback.zip': feedback.zip }),
  };

  const notices = [
    ...graded.notices,
    ...splitGroups(rows),
    ...(filled?.notices ?? []),
    ...feedback.notices,
    ...makeRoom(out, ledger, handed),
    ...withdrawalNotices(delivery.withdrawn, handed),
    ...(sheetName && sheetName !== REFLECTIONS
      ? [`${REFLECTIONS} has your edits, and was left alone. The answers as they are now are in ${sheetName}.`]
      : []),
    ...leftovers(out, rows),
  ];
  const withKept = rows.map((row) => ({ ...row, notes: [...row.notes, kept.get(row) ?? []].flat() }));
  const overview = { rubric, rows: withKept, notices };
  const files = {
    'class.html': await renderClassPage(overview),
    'class.md': renderClass(overview),
    'grades.csv': renderGrades(overview),
    ...handed,
  };
  // The ledger goes first: after a kill it may list a grade that was never written, but it never lacks one that was.
  for (const [name, contents] of Object.entries(handed)) ledger.record(name, contents);
  ledger.save();
  writeFiles(out, { ...files, [MARKS]: marksFile(rows, rubric) });
  return { overview, names: [...Object.keys(files), 'students'] };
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

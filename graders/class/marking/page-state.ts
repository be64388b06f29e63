// Turns a scored class into what the marking page shows.
import { groupBy } from '../../base/group.ts';
import { hashLetters } from '../../base/hash.ts';
import type { ClassRun } from '../class-run.ts';
import type { ClassResults, LearnerRow } from '../learners/row.ts';
import { fullMarksOf } from '../marks/history.ts';
import { describeOverride, placeOf } from '../marks/override.ts';
import { authorsOf } from '../output/answers-sheet.ts';
import { keyOfRow, type MarksFile } from './marks-file.ts';
import type { Marked, SavedMark } from './protocol.ts';

/** The page has a button for each of these pieces of advice about files. */
const ADVICE_ABOUT_FILES = /--fixes|^Remove that row \(.*marks\.csv, line/;

const withoutAdvice = (note: string): string =>
  note
    .split(/(?<=\.) (?=[A-Z])/)
    .filter((sentence, index) => index === 0 || !ADVICE_ABOUT_FILES.test(sentence))
    .join(' ')
    .replace('set the score in the overrides', 'set the score');

/**
 * Hashes everyone's work and the full marks. The page saves this in each row of marks.csv. It has only letters, since a
 * spreadsheet may rewrite a number, and a row that has changed counts as confirmed for the present work.
 */
function versionOf({ rows, rubric }: ClassResults): string {
  const work = rows.map((row) => [row.folder, row.work, row.workBeforeFix, row.betterPart?.hash]);
  return hashLetters(JSON.stringify([work, fullMarksOf(rubric)]), 8);
}

/** Pairs each row of marks.csv with what it does and whom it names. They are joined by place: the file and the line. */
function savedMarks({ path, rows: lines }: MarksFile, { learners, marks }: ClassRun, rows: LearnerRow[]): SavedMark[] {
  const all = [...marks.rules, ...marks.overrides.map(({ override }) => override)];
  const effects = groupBy(all, placeOf);
  const named = learners.flatMap(({ folder, overrides }) =>
    overrides.map((each) => ({ folder, place: placeOf(each) })),
  );
  const namedBy = groupBy(named, ({ place }) => place);
  const stalePlaces = new Set(rows.flatMap(({ holds = [] }) => holds.map(({ staleMark }) => staleMark)));
  return lines.map(({ line, cells }) => {
    const place = placeOf({ sheet: path, line });
    const description = (effects.get(place) ?? []).map(describeOverride).join('; ');
    const folders = (namedBy.get(place) ?? []).map(({ folder }) => ({ folder }));
    return { key: keyOfRow(cells), cells, description, learners: folders, isStale: stalePlaces.has(place) };
  });
}

export function markedClass(results: ClassResults, run: ClassRun, file: MarksFile): Marked {
  const rows = results.rows.map((row) => ({
    ...row,
    notes: row.notes.map(withoutAdvice),
    fileNotes: row.fileNotes.map(withoutAdvice),
  }));
  return {
    results: { ...results, rows },
    marks: savedMarks(file, run, rows),
    version: versionOf(results),
    authors: authorsOf(rows).map(({ id, row }) => ({
      folder: row.folder,
      group: id === row.id ? undefined : row.group,
    })),
  };
}

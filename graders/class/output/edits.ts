// Finds what a person has typed into the output folder's sheets, where it has no effect by itself.
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { InputError } from '../../base/errors.ts';
import { columnsNamed, numberIn, readSheet, type Sheet, squash } from '../sheets/sheet.ts';

export const GRADES = 'grades.csv';

/** A change to one learner's points. */
export interface GradeEdit {
  id: string;
  /** It follows "You" in a sentence. */
  change: string;
  /** What the score was changed to, if it was. */
  score?: number;
}

/** The columns of grades.csv that hold no points. */
const TEXT_COLUMNS = ['id', 'name', 'status', 'reason', 'late', 'note', 'identifier'];

/** A spreadsheet drops an id's leading zeros and its apostrophe when it saves the file. */
const asSaved = (id = ''): string => id.replace(/^'|^0+(?=\d+$)/, '');

function readGrades(out: string): Sheet | undefined {
  try {
    return readSheet(join(out, GRADES), 'the column id', (cells) => columnsNamed(cells, ['id', 'score']).length > 1);
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** The points in `out`'s grades.csv that differ from those in `written`, which is its text as toolgrade wrote it. */
export function gradeEditsIn(out: string, written = ''): GradeEdit[] {
  const { header = [], rows = [] } = readGrades(out) ?? {};
  const records: Record<string, string>[] = parse(written, { bom: true, columns: true });
  const byId = new Map([
    ...records.map((record) => [asSaved(record.id), record] as const),
    ...records.map((record) => [record.id, record] as const),
  ]);
  const [idColumn = 0] = columnsNamed(header, ['id']);
  return rows.flatMap(({ cells }) => {
    const before = byId.get(cells[idColumn]) ?? byId.get(asSaved(cells[idColumn]));
    const changes = Object.entries(before ?? {}).flatMap(([column, old]) => {
      const [at] = TEXT_COLUMNS.includes(column) ? [] : columnsNamed(header, [squash(column)]);
      const typed = at === undefined ? old : (cells[at] ?? '');
      return (numberIn(typed) ?? typed) === (numberIn(old) ?? old) ? [] : { column, typed };
    });
    if (!before || changes.length === 0) return [];
    const change = `changed ${changes.map(({ column, typed }) => `${column} to "${typed}"`).join(' and ')}`;
    const score = numberIn(changes.find(({ column }) => column === 'score')?.typed);
    return { id: before.id?.replace(/^'(?=[=+@-])/, '') ?? '', change, score };
  });
}

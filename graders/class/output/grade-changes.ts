// Compares grades.csv with a stored copy of the last one that toolgrade wrote. That shows the points that a person
// typed into it, which have no effect and must be reported, and the scores that a new run has changed.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { InputError } from '../../base/errors.ts';
import { columnsNamed, lettersAndDigits, parseNumber, readSheet, type Sheet } from '../sheets/sheet.ts';

export const GRADES_FILE = 'grades.csv';

/** A change to one learner's points. */
export interface GradeEdit {
  id: string;
  /** A description that completes the sentence "You …", such as `changed score to "80"`. */
  change: string;
  columns: string[];
}

/** The columns of grades.csv that have no bearing on the grade. */
const TEXT_COLUMNS = ['id', 'name', 'reason', 'late', 'note', 'identifier'];

/** A spreadsheet drops an id's leading zeros and its apostrophe when it saves the file. */
const idAsSpreadsheetSaves = (id = ''): string => id.replace(/^'|^0+(?=\d+$)/, '');

const recordsIn = (written: string): Record<string, string>[] => parse(written, { bom: true, columns: true });

/** Removes the apostrophe that keeps an id from being a formula. */
const idOf = ({ id = '' }: Record<string, string>): string => id.replace(/^'(?=[=+@-])/, '');

function readGrades(out: string): Sheet | undefined {
  if (!existsSync(join(out, GRADES_FILE))) return undefined;
  try {
    return readSheet(
      join(out, GRADES_FILE),
      'the column id',
      (cells) => columnsNamed(cells, ['id', 'score']).length > 1,
    );
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(
      `${GRADES_FILE} has been edited, and your changes cannot be checked: ${error.message} Or make them in the overrides, and move that file away.`,
    );
  }
}

/**
 * Compares the grades.csv in `out` with `written`, the text that toolgrade wrote, and returns the points that differ.
 */
export function findGradeEdits(out: string, written: string): GradeEdit[] {
  if (!written) return [];
  const { header = [], rows = [] } = readGrades(out) ?? {};
  const records = recordsIn(written);
  const byId = new Map([
    ...records.map((record) => [idAsSpreadsheetSaves(record.id), record] as const),
    ...records.map((record) => [record.id, record] as const),
  ]);
  const [idColumn = 0] = columnsNamed(header, ['id']);
  const pointsColumns = new Map(
    Object.keys(records[0] ?? {})
      .filter((column) => !TEXT_COLUMNS.includes(column))
      .map((column) => [column, columnsNamed(header, [lettersAndDigits(column)])[0]]),
  );
  return rows.flatMap(({ cells }) => {
    const before = byId.get(cells[idColumn]) ?? byId.get(idAsSpreadsheetSaves(cells[idColumn]));
    const changes = Object.entries(before ?? {}).flatMap(([column, old]) => {
      const at = pointsColumns.get(column);
      const typed = at === undefined ? old : (cells[at] ?? '');
      return (parseNumber(typed) ?? typed) === (parseNumber(old) ?? old) ? [] : { column, typed };
    });
    if (!before || changes.length === 0) return [];
    const change = `changed ${changes.map(({ column, typed }) => `${column} to "${typed}"`).join(' and ')}`;
    return { id: idOf(before), change, columns: changes.map(({ column }) => column) };
  });
}

const scoreLabel = ({ status, score, bonus }: Record<string, string>): string | undefined =>
  score ? `${score} (${bonus ? `bonus ${bonus}` : status})` : status;

/** Returns a line for each learner whose score differs between two texts that toolgrade wrote as grades.csv. */
export function findMovedScores(before: string, after: string): string[] {
  const earlier = new Map(recordsIn(before).map((record) => [record.id, scoreLabel(record)]));
  return recordsIn(after).flatMap((record) => {
    const [from, to] = [earlier.get(record.id), scoreLabel(record)];
    return from === undefined || from === to ? [] : `${idOf(record)}: ${from} → ${to}`;
  });
}

// Edits marks.csv, in which each row is one of the instructor's marks, such as a score, points for a check or a
// comment. Whatever else a person has put in that file is kept.
import { join } from 'node:path';
import { InputError } from '../../base/errors.ts';
import { hashOf } from '../../base/hash.ts';
import { MARKS_FILE } from '../marks/class-marks.ts';
import { readIfPresent } from '../output/read.ts';
import { type Cells, EditableSheet } from '../sheets/editable-sheet.ts';

/** Replaces one row with another. Without `before` it adds a row, and without `after` it removes one. */
export interface RowChange {
  before?: Cells;
  after?: Cells;
}

const NEW_HEADER = ['id', 'name', 'mistake', 'check', 'points', 'score', 'reason', 'version'];

export const CHANGED_ELSEWHERE =
  'That mark was changed in another tab or in marks.csv, so nothing was saved. Look again.';

const filledCells = (cells: Cells): [string, string | undefined][] => Object.entries(cells).filter(([, cell]) => cell);

/** Identifies a row by a short hash of its cells, so the key survives a move to another line but not an edit. */
export const keyOfRow = (cells: Cells): string => hashOf([JSON.stringify(filledCells(cells).sort())]).slice(0, 16);

/** What a row sets, and for whom. Two rows that set the same thing would contradict each other, or count twice. */
export function subjectOf(cells: Cells): string {
  const { id, mistake, section, late, check, points, score, scale, extension } = cells;
  const whom = [id, mistake, section, late];
  // A learner may have several plain comments or adjustments, so such a row clashes only with an identical one.
  const what =
    (points && check) || (score && 'score') || (scale && 'scale') || (extension && 'extension') || keyOfRow(cells);
  return JSON.stringify([...whom, what].map((cell) => cell?.toLowerCase() || ''));
}

export class MarksFile extends EditableSheet {
  readonly path: string;
  readonly bytes: Buffer | undefined;

  constructor(out: string) {
    const path = join(out, MARKS_FILE);
    const bytes = readIfPresent(path);
    super(path, bytes, NEW_HEADER);
    this.path = path;
    this.bytes = bytes;
  }

  /** Returns the file as it would be after `changes`. It throws if they would overwrite someone else's change. */
  with(changes: RowChange[]): Buffer {
    const rows = this.rows.map(({ cells }) => cells);
    for (const { before, after } of changes) {
      const index = before ? rows.findIndex((row) => keyOfRow(row) === keyOfRow(before)) : rows.length;
      const isAlreadySet = !before && after && rows.some((row) => subjectOf(row) === subjectOf(after));
      if (index < 0 || isAlreadySet) throw new InputError(CHANGED_ELSEWHERE);
      rows.splice(index, 1, ...(after ? [after] : []));
    }
    return Buffer.from(this.render(rows.map((row) => Object.fromEntries(filledCells(row)))));
  }
}

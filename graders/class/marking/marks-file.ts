// Edits rows of marks.csv, and keeps whatever else a person has put in that file.
import { join } from 'node:path';
import { InputError } from '../../base/errors.ts';
import { hashOf } from '../../base/hash.ts';
import { MARKS_FILE } from '../marks/class-marks.ts';
import { readIfPresent } from '../output/read.ts';
import { type Cells, EditableSheet } from '../sheets/editable-sheet.ts';

/** Replaces one row with another. Either may be absent. */
export interface RowChange {
  before?: Cells;
  after?: Cells;
}

const NEW_HEADER = ['id', 'name', 'mistake', 'check', 'points', 'score', 'reason', 'version'];

export const CHANGED_ELSEWHERE =
  'That mark was changed in another tab or in marks.csv, so nothing was saved. Look again.';

const filled = (cells: Cells): [string, string | undefined][] => Object.entries(cells).filter(([, cell]) => cell);

export const keyOfRow = (cells: Cells): string => hashOf([JSON.stringify(filled(cells).sort())]).slice(0, 16);

/** What a row sets, and for whom. Two rows that set the same thing would contradict each other, or count twice. */
export function subjectOf(cells: Cells): string {
  const { id, mistake, section, late, check, score, scale, extension } = cells;
  const what = check || (score && 'score') || (scale && 'scale') || (extension && 'extension');
  return JSON.stringify([id, mistake, section, late, what || keyOfRow(cells)].map((cell) => cell?.toLowerCase() || ''));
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
      const at = before ? rows.findIndex((row) => keyOfRow(row) === keyOfRow(before)) : rows.length;
      const isTaken = !before && after && rows.some((row) => subjectOf(row) === subjectOf(after));
      if (at < 0 || isTaken) throw new InputError(CHANGED_ELSEWHERE);
      rows.splice(at, 1, ...(after ? [after] : []));
    }
    return Buffer.from(this.render(rows.map((row) => Object.fromEntries(filled(row)))));
  }
}

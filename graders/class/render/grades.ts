import { stringify } from 'csv-stringify/sync';
import type { Check } from '../../../checks/check.ts';
import { oneLine } from '../../render/escape.ts';
import type { Row } from '../row.ts';
import { adjustmentOf } from '../sheets/overrides.ts';

/** `grades.csv`. No text in it is a formula, and its byte-order mark makes Excel read names as UTF-8. */
export function renderGrades(rows: Row[], checks: Check[]): string {
  const header = [
    'id',
    'name',
    'status',
    'score',
    'bonus',
    'adjustment',
    'reason',
    'late',
    'note',
    ...checks.map(({ id }) => id),
  ];
  const records = rows.map(({ id, name = '', status, score, result, overrides, isLate, notes }) => [
    ...[id, name, status, score, result?.bonus],
    overrides.length > 0 ? adjustmentOf(overrides) : undefined,
    ...[overrides.map(({ reason }) => reason).join('; '), isLate ? 'late' : '', notes.join(' ')],
    ...checks.map((check) => {
      const found = result?.checks.find((each) => each.id === check.id);
      return check.live ? found?.status : found?.points;
    }),
  ]);
  return stringify([header, ...records], {
    bom: true,
    cast: {
      // A spreadsheet set up for another separator would otherwise start a new cell, and perhaps a formula, there.
      string: (text) => ({
        value: oneLine(text)
          .trim()
          .replace(/;(?=\s*[=+@-])/g, ";'"),
        escape_formulas: true,
      }),
    },
  });
}

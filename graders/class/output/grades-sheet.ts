// Renders grades.csv, and keeps learners' text from running as a formula in any sheet.
import { stringify } from 'csv-stringify/sync';
import { oneLine } from '../../report/escape.ts';
import { GRADED_FROM_FIX } from '../learners/explain.ts';
import { type ClassResults, statusOf } from '../learners/row.ts';

/** Puts an apostrophe before whatever a spreadsheet would take for a formula. */
export const withoutFormula = (text: string): string =>
  text
    .replace(/^\s*[=+@＝＋＠－-]/, "'$&")
    // A spreadsheet that is set up for another separator would start a new cell, and perhaps a formula, there.
    .replace(/;(?=\s*[=+@-])/g, ";'");

/** Makes text safe for a cell. U+FFFD is replaced, since a sheet with it would be refused if it were read back. */
export const inertCell = (text: string): string => withoutFormula(oneLine(text).trim()).replaceAll('\ufffd', '?');

/** Renders grades.csv, with a row for each learner and a column for each check. */
export function renderGrades({ rows, rubric: { checks } }: ClassResults): string {
  const header = ['id', 'name', 'status', 'score', 'bonus', 'adjustment', 'reason', 'late', 'note'];
  const hasIdentifiers = rows.some(({ identifier }) => identifier);
  const records = rows.map((row) => [
    row.id,
    row.name,
    statusOf(row),
    row.score,
    row.bonus,
    row.adjustment,
    row.overrides.flatMap(({ reason }) => reason || []).join('; '),
    row.isLate ? 'late' : '',
    [...(row.fixedAt === undefined ? [] : [GRADED_FROM_FIX]), ...row.notes].join(' '),
    ...checks.map(({ id, tier }) => {
      const found = row.result?.checks.find((each) => each.id === id);
      return tier === 'live' ? found?.status : found?.points;
    }),
    ...(hasIdentifiers ? [row.identifier] : []),
    row.earned,
  ]);
  const columns = [...header, ...checks.map(({ id }) => id), ...(hasIdentifiers ? ['identifier'] : []), 'earned'];
  // The byte-order mark makes Excel read the file as UTF-8.
  return stringify([columns, ...records], { bom: true, cast: { string: inertCell } });
}

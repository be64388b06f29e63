// The spreadsheets that `class` writes of its own.
import { stringify } from 'csv-stringify/sync';
import { oneLine } from '../../render/escape.ts';
import { FIXED } from '../learners/explain.ts';
import { automaticCell } from '../learners/mark.ts';
import { type Overview, statusOf } from '../learners/row.ts';

/** No text in it is a formula, and its byte-order mark makes Excel read names as UTF-8. */
function spreadsheet(records: (string | number | undefined)[][]): string {
  const cell = (text: string): string =>
    oneLine(text)
      .trim()
      // A spreadsheet set up for another separator would otherwise start a new cell, and perhaps a formula, there.
      .replace(/;(?=\s*[=+@-])/g, ";'")
      // When the sheet comes back as overrides, this mark is taken for a sign that it was saved in another encoding.
      .replaceAll('\ufffd', '?');
  return stringify(records, { bom: true, cast: { string: (text) => ({ value: cell(text), escape_formulas: true }) } });
}

/** `grades.csv`. */
export function renderGrades({ rows, rubric: { checks } }: Overview): string {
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
    [...(row.isFixed ? [FIXED] : []), ...row.notes].join(' '),
    ...checks.map(({ id, tier }) => {
      const found = row.result?.checks.find((each) => each.id === id);
      return tier === 'live' ? found?.status : found?.points;
    }),
    ...(hasIdentifiers ? [row.identifier] : []),
  ]);
  return spreadsheet([
    [...header, ...checks.map(({ id }) => id), ...(hasIdentifiers ? ['identifier'] : [])],
    ...records,
  ]);
}

/** The written answers, as an overrides file with its points and reasons left to fill in. Undefined if there are none. */
export function renderReflections({ rows, rubric }: Overview): string | undefined {
  const written = rows.flatMap((row) => (row.result?.writings ?? []).map((writing) => ({ row, ...writing })));
  const most = written.reduce((longest, { answers }) => Math.max(longest, answers.length), 0);
  if (most === 0) return undefined;
  const places = Array.from({ length: most }, (_, index) => index);
  const records = written.map(({ row, check, points, answers }) => [
    row.id,
    row.name,
    check,
    automaticCell(check, points, rubric),
    '',
    '',
    ...places.flatMap((index) => [answers[index]?.question, answers[index]?.answer]),
  ]);
  const questions = places.flatMap((index) => [`question ${index + 1}`, `answer ${index + 1}`]);
  return spreadsheet([['id', 'name', 'check', 'automatic', 'points', 'reason', ...questions], ...records]);
}

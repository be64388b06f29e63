// Reads the worksheets of an .xlsx file as rows of text.
import { createRequire } from 'node:module';
import type { CellObject, WorkSheet } from '@e965/xlsx';

export const isWorkbook = (bytes: Buffer): boolean => bytes.subarray(0, 4).toString() === 'PK\x03\x04';

/**
 * A number is read in full, where its format would round it or shorten a long id to `1.2E+11`. A format that changes
 * what it means is kept: a percentage, a date, or an id's leading zeros.
 */
function cellText(cell: CellObject | undefined): string {
  // A formula with no stored value would otherwise be read as an empty cell, and silently ignored.
  if (cell?.f && (cell.t === 'z' || cell.v === undefined))
    throw new Error(`the formula =${cell.f} has no stored value. Open the file in a spreadsheet, and save it`);
  // A format's colours and quoted text do not change what its number means.
  const format = String(cell?.z ?? '').replace(/\[.*?\]|".*?"|\\./g, '');
  const isPlainNumber = typeof cell?.v === 'number' && !/%|^00+$|[dy]/.test(format);
  return isPlainNumber ? String(Number(Number(cell.v).toPrecision(15))) : (cell?.w ?? '');
}

/** A cell that is merged over several rows, such as a group's name beside its members, is in each of those rows. */
function worksheetRows(sheet: WorkSheet): string[][] {
  const rows = Array.from<CellObject[] | undefined>(sheet['!data'] ?? []).map((row = []) => Array.from(row, cellText));
  for (const { s: start, e: end } of sheet['!merges'] ?? [])
    for (const row of rows.slice(start.r + 1, end.r + 1)) row[start.c] = rows[start.r]?.[start.c] ?? '';
  return rows;
}

/** The cells of each worksheet that is not hidden, by its name. An empty row is there too, so that rows keep their numbers. */
export function worksheetsIn(bytes: Buffer): Map<string, string[][]> {
  // The library is slow to load, so it is loaded only when there is a workbook to read.
  const { read }: typeof import('@e965/xlsx') = createRequire(import.meta.url)('@e965/xlsx');
  const { SheetNames, Sheets, Workbook } = read(bytes, { dense: true, cellNF: true, sheetStubs: true });
  const visible = SheetNames.filter((_, index) => !Workbook?.Sheets?.[index]?.Hidden);
  return new Map(visible.map((name) => [name, worksheetRows(Sheets[name] ?? {})]));
}

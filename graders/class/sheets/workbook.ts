// Reads the worksheets of an .xlsx file as rows of text.
import { createRequire } from 'node:module';
import type { CellObject } from '@e965/xlsx';

export const isWorkbook = (bytes: Buffer): boolean => bytes.subarray(0, 4).toString() === 'PK\x03\x04';

/**
 * A number is read in full, where its format would round it or shorten a long id to `1.2E+11`. A format that changes
 * what it means is kept: a percentage, a date, or an id's leading zeros.
 */
function textOf(cell: CellObject | undefined): string {
  const isPlainNumber = typeof cell?.v === 'number' && !/%|^00+$|[dy]/.test(String(cell.z ?? ''));
  return isPlainNumber ? String(Number(Number(cell.v).toPrecision(15))) : (cell?.w ?? '');
}

/** The cells of each worksheet that is not hidden, by its name. An empty row is there too, so that rows keep their numbers. */
export function worksheetsIn(bytes: Buffer): Map<string, string[][]> {
  // The library is slow to load, so it is loaded only when there is a workbook to read.
  const { read }: typeof import('@e965/xlsx') = createRequire(import.meta.url)('@e965/xlsx');
  const { SheetNames, Sheets, Workbook } = read(bytes, { dense: true, cellNF: true });
  const visible = SheetNames.filter((_, index) => !Workbook?.Sheets?.[index]?.Hidden);
  const rowsOf = (name: string): string[][] =>
    Array.from<CellObject[] | undefined>(Sheets[name]?.['!data'] ?? []).map((row = []) => Array.from(row, textOf));
  return new Map(visible.map((name) => [name, rowsOf(name)]));
}

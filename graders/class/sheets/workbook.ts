// Reads the worksheets of an .xlsx file as rows of text.
import { createRequire } from 'node:module';
import type { CellAddress, CellObject, WorkSheet } from '@e965/xlsx';
import { couldBeThousands } from './numbers.ts';

export interface SheetRow {
  line: number;
  cells: string[];
  /** For each column whose text comes from a merged cell that starts in an earlier row, the line of that row. */
  mergedFrom?: Map<number, number>;
}

/** An .xlsx file is a zip, and these four bytes start every zip. */
export const isWorkbook = (bytes: Buffer): boolean => bytes.subarray(0, 4).toString() === 'PK\x03\x04';

/** A workbook's 1.125 is known to be a fraction, and a fourth decimal keeps it from being refused as ambiguous. */
function numberText(value: number): string {
  const text = String(Number(value.toPrecision(15)));
  return couldBeThousands(text) ? `${text}0` : text;
}

/**
 * A number is read in full, where its format would round it or shorten a long id to `1.2E+11`. A format that changes
 * what it means is kept: a percentage, a date, or an id's leading zeros.
 */
function cellText({ t: type, v: value, w: shown = '', f: formula, z: numberFormat }: CellObject): string {
  // The value of an error is only its code, such as 42 for #N/A.
  if (type === 'e' && shown) return shown;
  // A formula with no stored value would otherwise be read as an empty cell, and silently ignored.
  if (formula && (type === 'z' || value === undefined))
    throw new Error(`the formula =${formula} has no stored value. Open the file in a spreadsheet, and save it`);
  // A format's colours and quoted text do not change what its number means.
  const format = String(numberFormat ?? '').replace(/\[.*?\]|".*?"|\\./g, '');
  if (typeof value !== 'number' || /^00+$|[dy]/.test(format)) return shown.trim().normalize();
  return format.includes('%') ? `${numberText(100 * value)}%` : numberText(value);
}

/** Only rows and columns with text are kept, because a formatted empty cell or a merge may reach the sheet's far end. */
function worksheetRows(sheet: WorkSheet, addressOf: (name: string) => CellAddress): SheetRow[] {
  const filled = Object.entries(sheet)
    .filter(([name]) => !name.startsWith('!'))
    .map(([name, cell]) => ({ ...addressOf(name), text: cellText(cell) }))
    .filter(({ text }) => text)
    .sort((a, b) => a.r - b.r);
  const usedColumns = [...new Set(filled.map(({ c }) => c))].sort((a, b) => a - b);
  const rows = new Map<number, SheetRow>();
  for (const { r, c, text } of filled) {
    const row = rows.get(r) ?? { line: r + 1, cells: usedColumns.map(() => '') };
    row.cells[usedColumns.indexOf(c)] = text;
    rows.set(r, row);
  }
  // A cell that is merged over several rows, such as a group's name beside its members, is in each of those rows.
  for (const { s: start, e: end } of sheet['!merges'] ?? []) {
    const column = usedColumns.indexOf(start.c);
    const text = rows.get(start.r)?.cells[column];
    if (!text) continue;
    for (const [index, row] of rows) {
      if (index <= start.r || index > end.r) continue;
      row.cells[column] = text;
      row.mergedFrom = (row.mergedFrom ?? new Map()).set(column, start.r + 1);
    }
  }
  return [...rows.values()];
}

/** The rows of each worksheet that is not hidden, by its name. */
export function worksheetsIn(bytes: Buffer): Map<string, SheetRow[]> {
  // The library is slow to load, so it is loaded only when there is a workbook to read.
  const { read, utils }: typeof import('@e965/xlsx') = createRequire(import.meta.url)('@e965/xlsx');
  const { SheetNames, Sheets, Workbook } = read(bytes, { cellNF: true, sheetStubs: true });
  const visible = SheetNames.filter((_, index) => !Workbook?.Sheets?.[index]?.Hidden);
  return new Map(visible.map((name) => [name, worksheetRows(Sheets[name] ?? {}, utils.decode_cell)]));
}

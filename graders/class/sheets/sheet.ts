// Reads a CSV or .xlsx file as spreadsheets save it: any usual separator, title rows, empty rows, headers in any case.
import { readFileSync, statSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import { errorMessageOf, InputError } from '../../base/errors.ts';
import { LIMITS, MB } from '../../base/limits.ts';
import { listInWords } from '../../base/show.ts';
import { isWorkbook, type SheetRow, worksheetsIn } from './workbook.ts';

export { parseNumber, roundPoints } from './numbers.ts';
export type { SheetRow };

export interface Sheet {
  path: string;
  delimiter: string;
  header: string[];
  rows: SheetRow[];
  /** The rows above the header. */
  titleRows?: SheetRow[];
}

/** Keeps only lower-case letters and digits, without accents, so that `GitHub username` equals `github_username`. */
export const lettersAndDigits = (text: string): string =>
  text
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '');

/** The columns that have one of `names`, in the order of `names`. */
export function columnsNamed(header: string[], names: string[]): number[] {
  const plain = header.map(lettersAndDigits);
  return names.flatMap((name) => plain.flatMap((cell, column) => (cell === name ? column : [])));
}

/** The columns whose header matches `pattern`, once only its letters and digits are left. */
export const columnsMatching = (header: string[], pattern: RegExp): number[] =>
  header.flatMap((cell, column) => (pattern.test(lettersAndDigits(cell)) ? column : []));

/** Decides whether a row is the header, given that row and the next one. */
type HeaderRowPredicate = (cells: string[], next: string[]) => boolean;

/** `wanted` describes the expected header, for the error message if the file has none. */
export function readSheet(path: string, wanted: string, isHeader: HeaderRowPredicate, bytes = readBytes(path)): Sheet {
  const errors: string[] = [];
  const candidates = isWorkbook(bytes)
    ? readWorkbook(path, bytes, isHeader)
    : [',', ';', '\t', '|'].flatMap((delimiter) =>
        findTable(path, delimiter, parseRows(bytes, delimiter, errors), isHeader),
      );
  // The separator that gives the most columns is taken to be the right one.
  const [sheet] = candidates.sort((a, b) => b.header.length - a.header.length);
  if (!sheet) throw new InputError(`${path}: no header row with ${wanted} was found. ${errors[0] ?? ''}`.trim());

  const rows = sheet.rows.filter(({ cells }) => cells.join() !== sheet.header.join());
  for (const { line, cells } of rows) {
    if (/[\ufffd\0]/.test(cells.join()))
      throw new InputError(`${path}, line ${line}: this is not UTF-8 text. Save the file as "CSV UTF-8".`);
    if (cells.slice(sheet.header.length).some(Boolean)) {
      throw new InputError(
        `${path}, line ${line}: more cells than the header has. Put quotes around a value that holds "${sheet.delimiter}".`,
      );
    }
  }
  return { ...sheet, rows };
}

/** Matches what a spreadsheet shows for a formula that failed. Excel translates these, as in `#WERT!` and `#¡REF!`. */
const ERROR_VALUE = /^(#[¡¿]?\p{Lu}[\p{Lu}/_.]+0?[!?]|#(N\/[ABD]|NV|Н\/Д|GETTING_DATA)|Err:\d{3})$/u;

/**
 * Throws if a cell in one of `columns` holds an error such as #N/A. The caller names the columns that it reads, since
 * an error elsewhere does no harm, and a learner may write anything in an answer.
 */
export function assertNoErrorCells({ path, header, rows }: Sheet, columns: number[]): void {
  for (const { line, cells } of rows) {
    const column = columns.find((at) => ERROR_VALUE.test(cells[at] ?? ''));
    if (column !== undefined)
      throw new InputError(
        `${path}, line ${line}: the cell under "${header[column]}" holds the error ${cells[column]}. Correct its formula, or empty it.`,
      );
  }
}

function findTable(path: string, delimiter: string, rows: SheetRow[], isHeader: HeaderRowPredicate): Sheet[] {
  const start = rows.findIndex(({ cells }, index) => isHeader(cells, rows[index + 1]?.cells ?? []));
  const header = rows[start]?.cells;
  return header ? [{ path, delimiter, header, rows: rows.slice(start + 1), titleRows: rows.slice(0, start) }] : [];
}

function readWorkbook(path: string, bytes: Buffer, isHeader: HeaderRowPredicate): Sheet[] {
  let worksheets: Map<string, SheetRow[]>;
  try {
    worksheets = worksheetsIn(bytes);
  } catch (error) {
    throw new InputError(`${path} is a workbook or a zip that cannot be read: ${errorMessageOf(error)}`);
  }
  const tables = [...worksheets].flatMap(([name, rows]) =>
    findTable(path, ',', rows, isHeader).map((sheet) => ({ name, sheet })),
  );
  if (tables.length > 1)
    throw new InputError(
      `${path} has several worksheets that could be meant: ${listInWords(tables.map(({ name }) => name))}. Hide or delete all but one.`,
    );
  return tables.map(({ sheet }) => sheet);
}

function readBytes(path: string): Buffer {
  try {
    if (statSync(path).size > LIMITS.sheetBytes) throw new Error(`it is larger than ${LIMITS.sheetBytes / MB} MB`);
    return readFileSync(path);
  } catch (error) {
    throw new InputError(`${path} cannot be read: ${errorMessageOf(error)}`);
  }
}

function parseRows(bytes: Buffer, delimiter: string, errors: string[]): SheetRow[] {
  const rows: SheetRow[] = [];
  try {
    parse(bytes, {
      delimiter,
      record_delimiter: ['\r\n', '\n', '\r'],
      bom: true,
      ltrim: delimiter !== '\t',
      relax_column_count: true,
      relax_quotes: true,
      on_record(record: string[], { lines }) {
        const cells = record.map((cell) => cell.trim().normalize());
        if (cells.some(Boolean)) rows.push({ line: lines, cells });
        return null;
      },
    });
    return rows;
  } catch (error) {
    errors.push(errorMessageOf(error));
    return [];
  }
}

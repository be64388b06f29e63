// Reads a CSV or .xlsx file as spreadsheets save it: any usual separator, title rows, empty rows, headers in any case.
import { readFileSync, statSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import { errorMessageOf, InputError } from '../../base/errors.ts';
import { LIMITS, MB } from '../../base/limits.ts';
import { listInWords } from '../../base/show.ts';
import { isWorkbook, worksheetsIn } from './workbook.ts';

export interface SheetRow {
  line: number;
  cells: string[];
}

export interface Sheet {
  path: string;
  delimiter: string;
  header: string[];
  rows: SheetRow[];
}

/** Keeps only lower-case letters and digits, without accents, so that `GitHub username` equals `github_username`. */
export const lettersAndDigits = (text: string): string =>
  text
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '');

/** The columns that have one of `names`, in the order of `names`. */
export const columnsNamed = (header: string[], names: string[]): number[] =>
  names.flatMap((name) => header.flatMap((cell, column) => (lettersAndDigits(cell) === name ? column : [])));

/** Decides whether a row is the header, given that row and the next one. */
type HeaderRowPredicate = (cells: string[], next: string[]) => boolean;

/** `wanted` describes the expected header, for the error message if the file has none. */
export function readSheet(path: string, wanted: string, isHeader: HeaderRowPredicate): Sheet {
  const bytes = readBytes(path);
  const errors: string[] = [];
  const candidates = isWorkbook(bytes)
    ? readWorkbook(path, bytes, isHeader)
    : [',', ';', '\t', '|'].flatMap((delimiter) =>
        findTable(path, delimiter, parseRows(bytes, delimiter, errors), isHeader),
      );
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

function findTable(path: string, delimiter: string, rows: SheetRow[], isHeader: HeaderRowPredicate): Sheet[] {
  const start = rows.findIndex(({ cells }, index) => isHeader(cells, rows[index + 1]?.cells ?? []));
  return start < 0 ? [] : [{ path, delimiter, header: rows[start]?.cells ?? [], rows: rows.slice(start + 1) }];
}

const trimCells = (cells: string[]): string[] => cells.map((cell) => cell.trim().normalize());

function readWorkbook(path: string, bytes: Buffer, isHeader: HeaderRowPredicate): Sheet[] {
  let worksheets: Map<string, string[][]>;
  try {
    worksheets = worksheetsIn(bytes);
  } catch (error) {
    throw new InputError(`${path} is a workbook or a zip that cannot be read: ${errorMessageOf(error)}`);
  }
  const tables = [...worksheets].flatMap(([name, records]) => {
    // As in a CSV file that is saved from it, every row is as wide as the widest.
    const width = records.reduce((widest, { length }) => Math.max(widest, length), 0);
    const rows = records.map((record, index) => ({
      line: index + 1,
      cells: trimCells(Array.from({ length: width }, (_, column) => record[column] ?? '')),
    }));
    return findTable(
      path,
      ',',
      rows.filter(({ cells }) => cells.some(Boolean)),
      isHeader,
    ).map((sheet) => ({ name, sheet }));
  });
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
        const cells = trimCells(record);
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

/**
 * Parses a number with a decimal point or comma and at most two decimals. `1,000` is ambiguous, so it gives undefined.
 */
export function parseNumber(cell: string | undefined): number | undefined {
  const text = (cell ?? '')
    .normalize('NFKC')
    .replace(/\s|^'/g, '')
    .replace(/^[−–]/, '-')
    .replace(/^\((.+)\)$/, '-$1');
  return /^[+-]?(\d+|\d*[.,]\d\d?|\d[.,]\d+e[+-]\d\d)$/i.test(text) ? Number(text.replace(',', '.')) : undefined;
}

/** Rounds to two decimals, the precision that gradebooks keep. */
export const roundPoints = (points: number): number => Math.round(100 * points) / 100;

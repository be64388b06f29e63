// Fills in the instructor's own Canvas export or Moodle worksheet. Every other cell stays as it was.
import { stringify } from 'csv-stringify/sync';
import { InputError } from '../../base/errors.ts';
import { groupBy } from '../../base/group.ts';
import { oneLine } from '../../render/escape.ts';
import type { Row } from '../row.ts';
import { matchPeople, type Person, peopleIn } from './people.ts';
import { columnsNamed, numberIn, readSheet, type Sheet, type SheetRow, squash } from './sheet.ts';

export interface Gradebook {
  sheet: Sheet;
  people: Person[];
  /** The column for grades, what they are out of if the file says, and the column for comments. */
  column: number;
  outOf?: number;
  comments?: number;
}

const NEW_COLUMN = 'Tool-use lab';
const CANVAS_OWN =
  /^(student|lastname|firstname|id|sis(user|login)id|integrationid|rootaccount|section|notes|override.*|.*(current|final)(score|points|grade)|)$/;
/** `Participant 123`, in any language. */
const PARTICIPANT = /^\p{L}[^\d]*(\d+)$/u;

const isCanvas = (cells: string[]): boolean =>
  columnsNamed(cells, ['id']).length > 0 && columnsNamed(cells, ['student', 'lastname']).length > 0;
const identifierOf = (header: string[]): number => columnsNamed(header, ['identifier'])[0] ?? 0;
const isMoodle = (cells: string[], next: string[]): boolean =>
  cells.filter(Boolean).length > 2 && PARTICIPANT.test(next[identifierOf(cells)] ?? '') && !/\d/.test(cells[0] ?? '');

/** `named` is the header of the column to fill, where the file leaves that open. */
export function readGradebook(path: string, named?: string): Gradebook {
  const wanted = "Canvas's Student and ID, or Moodle's Identifier,";
  const sheet = readSheet(path, wanted, (cells, next) => isCanvas(cells) || isMoodle(cells, next));
  const chosen = named === undefined ? undefined : columnCalled(sheet, named);
  return isCanvas(sheet.header) ? canvas(sheet, chosen) : moodle(sheet, chosen);
}

function columnCalled({ path, header }: Sheet, name: string): number {
  const fitting = header.flatMap((cell, column) =>
    [cell, cell.replace(/\(\d+\)$/, '')].some((text) => squash(text) === squash(name)) ? column : [],
  );
  if (fitting[0] !== undefined && fitting.length === 1) return fitting[0];
  throw new InputError(`${path} has ${fitting.length} columns called "${name}". Its columns: ${header.join(', ')}`);
}

/** A maximum that is there and cannot be read would put every grade on the wrong scale. */
function maximumIn({ path }: Sheet, row: SheetRow | undefined, column: number): number | undefined {
  const cell = row?.cells[column];
  if (cell && numberIn(cell) === undefined)
    throw new InputError(`${path}, line ${row.line}: the maximum grade, "${cell}", is not a number.`);
  return numberIn(cell);
}

function canvas(sheet: Sheet, chosen: number | undefined): Gradebook {
  const { header, rows, path } = sheet;
  const possible = rows.find(({ cells }) => cells.some((cell) => squash(cell) === 'pointspossible'));
  const assignments = [...header.keys()].filter(
    (column) => !CANVAS_OWN.test(squash(header[column] ?? '')) && !/read only/i.test(possible?.cells[column] ?? ''),
  );
  const ours =
    assignments.length > 1 ? assignments.filter((column) => /\btool/i.test(header[column] ?? '')) : assignments;
  if (chosen === undefined && assignments.length > 1 && ours.length !== 1) {
    const names = assignments.map((column) => `"${header[column]}"`).join(', ');
    throw new InputError(`${path} has several assignments: ${names}. Say which to fill with --column.`);
  }
  const column = chosen ?? ours[0] ?? header.length;
  return {
    sheet: { ...sheet, header: header.toSpliced(column, 1, header[column] ?? NEW_COLUMN) },
    people: peopleIn(sheet),
    column,
    outOf: maximumIn(sheet, possible, column),
  };
}

/** The headers are translated, but the grade always stands before the maximum, which is the same in each row. */
function moodle(sheet: Sheet, chosen: number | undefined): Gradebook {
  const { header, rows, path } = sheet;
  const isMaximum = (column: number): boolean =>
    rows.every(({ cells }) => numberIn(cells[column]) && cells[column] === rows[0]?.cells[column]);
  const maximum = columnsNamed(header, ['maximumgrade'])[0] ?? header.findLastIndex((_, column) => isMaximum(column));
  const column = chosen ?? columnsNamed(header, ['grade'])[0] ?? maximum - 1;
  if (column < 1) throw new InputError(`${path}: the column for grades was not found. Name it with --column.`);
  const people = rows.map((row) => {
    const ids = [
      PARTICIPANT.exec(row.cells[identifierOf(header)] ?? '')?.[1] ?? '',
      ...row.cells.filter((cell) => cell.includes('@')),
    ];
    return { ids, name: row.cells[columnsNamed(header, ['fullname'])[0] ?? 1] ?? '', row };
  });
  const comments = header.findLastIndex((cell, index) => index > column && /feedback|[ck]omm?ent/i.test(cell));
  return {
    sheet,
    people,
    column,
    outOf: maximumIn(sheet, rows[0], maximum),
    comments: comments < 0 ? undefined : comments,
  };
}

/** The file to upload, and what the instructor should know about it. */
export function fillGradebook(
  { sheet, people, column, outOf, comments }: Gradebook,
  rows: Row[],
): { text: string; notices: string[] } {
  const graded = rows.filter(({ score }) => score !== undefined);
  // A gradebook holds the platform's own ids, so there even Moodle's number outranks a name.
  const owners = matchPeople(
    people,
    graded.map((row) => ({ ...row, platform: row.platform && 'certain' })),
  );
  const byLine = groupBy(graded.entries(), ([index]) => String(owners[index]?.row.line));
  const left = graded.filter((_, index) => !owners[index] || byLine.get(String(owners[index].row.line))?.length !== 1);

  const body = sheet.rows.map(({ line, cells }) => {
    const filled = sheet.header.map((_, index) => cells[index] ?? '');
    const [[, row] = [], rival] = byLine.get(String(line)) ?? [];
    if (row?.score === undefined || !row.result || rival) return filled;
    const { maxScore, bonus, maxBonus } = row.result;
    const grade = String(Math.round((100 * row.score * (outOf || maxScore)) / maxScore) / 100);
    filled[column] =
      sheet.delimiter === ';' || /,\d\d$/.test(cells[column + 1] ?? '') ? grade.replace('.', ',') : grade;
    const reasons = row.overrides.map(({ points, reason }) => ` Adjusted by ${points}: ${oneLine(reason)}`).join('');
    if (comments !== undefined && !filled[comments])
      filled[comments] = `Score ${row.score} of ${maxScore}, bonus ${bonus} of ${maxBonus}.${reasons}`;
    return filled;
  });
  const scale = outOf ? `, out of ${outOf}` : ', unscaled, since the file gives no maximum';
  const notices = [
    `Filled in ${graded.length - left.length} grades under "${sheet.header[column]}"${scale}.`,
    ...(left.length > 0
      ? [`No row of their own in the gradebook, so not filled in: ${left.map(({ id }) => id).join(', ')}.`]
      : []),
  ];
  return {
    text: stringify([sheet.header, ...body], { delimiter: sheet.delimiter === ';' ? ';' : ',', bom: true }),
    notices,
  };
}

/** The participants that a Moodle worksheet in English marks as late. */
export function lateIn({ sheet, people }: Gradebook): Set<string | undefined> {
  const [status = -1] = columnsNamed(sheet.header, ['status']);
  return new Set(people.filter(({ row }) => /\blate\b/i.test(row.cells[status] ?? '')).map(({ ids }) => ids[0]));
}

// Reads the instructor's own Canvas export or Moodle worksheet, and finds the lab's column in it.
import { InputError } from '../../base/errors.ts';
import { spelling } from '../sheets/match.ts';
import { GROUP_HEADERS, type Person, peopleIn } from '../sheets/people.ts';
import { columnsNamed, numberIn, readSheet, type Sheet, type SheetRow, squash } from '../sheets/sheet.ts';

export interface Gradebook {
  platform: 'canvas' | 'moodle';
  sheet: Sheet;
  people: Person[];
  /** The people whose work a worksheet in English marks as submitted, and as late. */
  submitted: Set<Person>;
  late: Set<Person>;
  /** The column for grades, what they are out of if the file says, and the column for comments. */
  column: number;
  outOf?: number;
  comments?: number;
  /** The columns that the file to upload has. */
  uploaded: number[];
}

/** What there is to find the lab's column by. */
export interface Clues {
  lab: { id: string; title: string };
  /** The header that the instructor named. */
  named?: string;
  /** The header that an earlier run filled in. */
  earlier?: string;
  /** The names on Moodle's folders, which in a group assignment are those of the groups. */
  folderNames: string[];
}

const CANVAS_IDENTITY = /^(student|lastname|firstname|id|sis(user|login)id|integrationid|rootaccount|section)$/;
const CANVAS_OTHER = /^(notes|override.*|.*(current|final)(score|points|grade)|)$/;
/** `Participant 123`, in any language. */
const PARTICIPANT = /^(\p{L}[^\d]*)(\d+)$/u;

const isCanvas = (cells: string[]): boolean =>
  columnsNamed(cells, ['id']).length > 0 && columnsNamed(cells, ['student', 'lastname']).length > 0;
const identifierOf = (header: string[]): number => columnsNamed(header, ['identifier'])[0] ?? 0;
const isMoodle = (cells: string[], next: string[]): boolean =>
  cells.filter(Boolean).length > 2 && PARTICIPANT.test(next[identifierOf(cells)] ?? '') && !/\d/.test(cells[0] ?? '');

export function readGradebook(path: string, clues: Clues): Gradebook {
  const wanted = "Canvas's Student and ID, or Moodle's Identifier,";
  const sheet = readSheet(path, wanted, (cells, next) => isCanvas(cells) || isMoodle(cells, next));
  const chosen = clues.named === undefined ? undefined : columnCalled(sheet, clues.named);
  return isCanvas(sheet.header) ? canvas(sheet, chosen, clues) : moodle(sheet, chosen, clues);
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

/** Canvas takes every cell that differs from its own as a change, so no other assignment's column is uploaded. */
function canvas(sheet: Sheet, chosen: number | undefined, clues: Clues): Gradebook {
  const { header, rows } = sheet;
  const [id = 0] = columnsNamed(header, ['id']);
  const above = rows.slice(
    0,
    Math.max(
      0,
      rows.findIndex(({ cells }) => cells[id]),
    ),
  );
  // Where its label is translated, the row of maximums is still the one with numbers above the first learner.
  const possible =
    rows.find(({ cells }) => cells.some((cell) => squash(cell) === 'pointspossible')) ??
    above.find(({ cells }) => cells.some(numberIn));
  const people = peopleIn(sheet)
    .filter(({ row }) => row !== possible)
    .map((person) => ({ ...person, platform: 'canvas' as const, group: undefined }));
  const fitting = (pattern: RegExp): number[] =>
    [...header.keys()].filter((at) => pattern.test(squash(header[at] ?? '')));
  const [identity, other] = [fitting(CANVAS_IDENTITY), fitting(CANVAS_OTHER)];
  const assignments = [...header.keys()].filter(
    (at) => !identity.includes(at) && !other.includes(at) && !/read only/i.test(possible?.cells[at] ?? ''),
  );
  if (chosen !== undefined && identity.includes(chosen))
    throw new InputError(`${sheet.path}: "${header[chosen]}" says who a learner is, and cannot take grades.`);
  const column = chosen ?? labsColumn(sheet, assignments, people, clues);
  return {
    platform: 'canvas',
    sheet: { ...sheet, header: header.toSpliced(column, 1, header[column] ?? clues.lab.title) },
    people,
    submitted: new Set(),
    late: new Set(),
    column,
    outOf: maximumIn(sheet, possible, column),
    uploaded: [...identity, column],
  };
}

/** The assignment that is named like the lab, or the only one if it has no grades, or else a new column. */
function labsColumn({ path, header }: Sheet, assignments: number[], people: Person[], { lab, earlier }: Clues): number {
  const [keyword = ''] = lab.id.split(/\W/);
  const namedLike = assignments.filter((at) =>
    header[at]?.split(/\W+/).some((word) => squash(word).startsWith(keyword)),
  );
  const known = assignments.find((at) => header[at] === earlier) ?? (namedLike.length === 1 ? namedLike[0] : undefined);
  const [only = header.length, second] = assignments;
  if (known !== undefined) return known;
  const names = assignments.map((at) => `"${header[at]}"`).join(', ');
  if (second !== undefined)
    throw new InputError(`${path} has several assignments: ${names}. Say which to fill with --column.`);
  if (people.some(({ row }) => row.cells[only]))
    throw new InputError(
      `${path} has one assignment, ${names}, which has grades and is not named like this lab. If it is the lab's, name it with --column.`,
    );
  return only;
}

/** The headers are translated, but the grade always stands before the maximum, which is the same in each row. */
function moodle(sheet: Sheet, chosen: number | undefined, { folderNames }: Clues): Gradebook {
  const { header, rows, path } = sheet;
  const named = (...names: string[]): number | undefined => columnsNamed(header, names)[0];
  const isMaximum = (column: number): boolean =>
    rows.every(({ cells }) => numberIn(cells[column]) && cells[column] === rows[0]?.cells[column]);
  const maximum = named('maximumgrade') ?? header.findLastIndex((_, column) => isMaximum(column));
  const column = chosen ?? named('grade') ?? maximum - 1;
  if (column < 1) throw new InputError(`${path}: the column for grades was not found. Name it with --column.`);

  const name = named('fullname') ?? 1;
  const folders = new Set(folderNames.map(spelling));
  const holdsFolderNames = (at: number): boolean => rows.some(({ cells }) => folders.has(spelling(cells[at] ?? '')));
  const group =
    named(...GROUP_HEADERS) ?? header.findIndex((_, at) => at > name && at < column && holdsFolderNames(at));
  const people = rows.map((row): Person => {
    const [, blindName, number = ''] = PARTICIPANT.exec(row.cells[identifierOf(header)] ?? '') ?? [];
    const ids = [number, ...row.cells.filter((cell, at) => at !== name && /^\S+@\S+$/.test(cell))];
    return {
      ids,
      name: row.cells[name] ?? '',
      platform: 'moodle',
      blindName,
      group: row.cells[group] || undefined,
      row,
    };
  });
  const withStatus = (pattern: RegExp): Set<Person> =>
    new Set(people.filter(({ row }) => pattern.test(row.cells[named('status') ?? -1] ?? '')));
  const comments = header.findLastIndex((cell, index) => index > column && /feedback|[ck]omm?ent/i.test(cell));
  return {
    platform: 'moodle',
    sheet,
    people,
    submitted: withStatus(/^submitted/i),
    late: withStatus(/\blate\b/i),
    column,
    outOf: maximumIn(
      sheet,
      rows.find(({ cells }) => cells[maximum]),
      maximum,
    ),
    comments: comments < 0 ? undefined : comments,
    uploaded: [...header.keys()],
  };
}

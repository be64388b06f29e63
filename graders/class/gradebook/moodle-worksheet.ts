// Reads a Moodle grading worksheet, whose headers and statuses may be in any language.
import { InputError } from '../../base/errors.ts';
import { idsOf, isEmail } from '../identity/ids.ts';
import { normalizeName } from '../identity/names.ts';
import { GROUP_HEADERS } from '../sheets/people.ts';
import { assertNoErrorCells, columnsMatching, columnsNamed, parseNumber, type Sheet } from '../sheets/sheet.ts';
import { type Gradebook, type GradebookEntry, type GradebookHints, parseMaxPoints } from './gradebook.ts';

/** Matches a Moodle identifier such as `Participant 123`, in any language. */
const PARTICIPANT_PATTERN = /^(\p{L}[^\d]*)(\d+)$/u;
const STATUS_HEADER = /^(stat|estado|etat|stav|stan$|tila$|durum|статус|состояние|状态|狀態|ステータス|상태)/;
const ENGLISH_STATUS = /^(submitted|no submission|no attempt|not submitted|draft|reopened)\b/i;
/** A worksheet's dates have no time zone, so an extension is treated as running for one more day. */
const ONE_DAY_MS = 24 * 60 * 60 * 1000;

const identifierColumn = (header: string[]): number => columnsNamed(header, ['identifier'])[0] ?? 0;
const statusColumn = (header: string[]): number => columnsMatching(header, STATUS_HEADER)[0] ?? -1;

export const isMoodleHeader = (cells: string[], next: string[]): boolean =>
  cells.filter(Boolean).length > 2 &&
  PARTICIPANT_PATTERN.test(next[identifierColumn(cells)] ?? '') &&
  !/\d/.test(cells[0] ?? '');

export function readMoodleWorksheet(sheet: Sheet, chosen: number | undefined, { folders }: GradebookHints): Gradebook {
  const { header, rows, path } = sheet;
  const named = (...names: string[]): number | undefined => columnsNamed(header, names)[0];
  // In any language, the grade comes just before the maximum, which is the same in each row.
  const isMaximum = (column: number): boolean =>
    rows.every(({ cells }) => parseNumber(cells[column]) && cells[column] === rows[0]?.cells[column]);
  const maximum = named('maximumgrade') ?? (named('scale') ? -1 : header.findLastIndex((_, at) => isMaximum(at)));
  if (maximum < 0)
    throw new InputError(
      `${path} has no maximum grade: the assignment is graded on a scale or not at all, and Moodle would skip a number. Set its grade type to "Point" and download the worksheet again, or leave out --gradebook.`,
    );
  const column = chosen ?? named('grade') ?? maximum - 1;
  if (column < 1) throw new InputError(`${path}: the column for grades was not found. Name it with --column.`);
  const comments = header.findLastIndex((cell, index) => index > column && /feedback|[ck]omm?ent/i.test(cell));
  const withMaximum = rows.find(({ cells }) => cells[maximum]);
  const status = statusColumn(header);
  assertNoErrorCells(sheet, [identifierColumn(header), column, maximum, status]);
  return {
    platform: 'moodle',
    showsLateness: rows.every(({ cells }) => ENGLISH_STATUS.test(cells[status] ?? '')),
    sheet,
    entries: readWorksheetEntries(sheet, column, folders),
    column,
    outOf: parseMaxPoints(sheet, withMaximum, maximum),
    comments: comments < 0 ? undefined : comments,
    uploaded: [...header.keys()],
  };
}

function readWorksheetEntries(
  { header, rows }: Sheet,
  gradeColumn: number,
  folders: GradebookHints['folders'],
): GradebookEntry[] {
  const named = (...names: string[]): number | undefined => columnsNamed(header, names)[0];
  const participants = rows.map(({ cells }) => PARTICIPANT_PATTERN.exec(cells[identifierColumn(header)] ?? '') ?? []);
  const folderNames = new Set(folders.map(({ name = '' }) => normalizeName(name)).filter(Boolean));
  const status = statusColumn(header);
  // The name is the second column, unless marking is blind and there is none.
  const isBlind = status === 1 || gradeColumn === 1 || folderNames.has(normalizeName(participants[0]?.[1] ?? ''));
  const nameColumn = named('fullname') ?? (isBlind ? -1 : 1);
  const holdsFolderNames = (at: number): boolean =>
    rows.some(({ cells }) => folderNames.has(normalizeName(cells[at] ?? '')));
  const groupColumn =
    named(...GROUP_HEADERS) ??
    header.findIndex((_, at) => at > Math.max(0, nameColumn) && at < gradeColumn && holdsFolderNames(at));

  // A status is made of parts, such as "Submitted for grading - 2 days late".
  const statuses = rows.map(({ cells }) => (cells[status] ?? '').split(' - '));
  const folderNumbers = new Set(folders.map(({ id }) => id));
  // In any language, the statuses of those who have a folder in the download mean that work was submitted.
  const submittedStatuses = new Set(
    statuses.flatMap(([first], index) =>
      first && groupColumn < 0 && folderNumbers.has(participants[index]?.[2] ?? '') ? first : [],
    ),
  );
  return rows.map((row, index): GradebookEntry => {
    const [, blindName, number] = participants[index] ?? [];
    const parts = statuses[index] ?? [];
    const [first = ''] = parts;
    const ids = [
      ...idsOf('moodle', number),
      ...row.cells.flatMap((cell, at) => (at !== nameColumn && isEmail(cell) ? idsOf('email', cell) : [])),
      ...idsOf('student', row.cells[named('idnumber') ?? -1]),
      ...idsOf('login', row.cells[named('username') ?? -1]),
    ];
    return {
      ids,
      name: row.cells[nameColumn] ?? '',
      blindName,
      group: row.cells[groupColumn] || undefined,
      row,
      hasSubmitted:
        /^(submitted|draft)/i.test(first) || (submittedStatuses.has(first) && !/^no submission/i.test(first)),
      isLate: parts.some((part) => /\blate\b/i.test(part)),
      isDraft: /^draft/i.test(first),
      extension: parts.find(isRunningExtension),
    };
  });
}

/**
 * An extension is the only part of a status with a date. If the date cannot be parsed, it is assumed to last all that
 * year.
 */
function isRunningExtension(part: string): boolean {
  const year = /\b20\d\d\b/.exec(part)?.[0];
  const until = Date.parse(/^extension granted until:(.*)/i.exec(part)?.[1] ?? '');
  if (year && !Number.isNaN(until)) return until + ONE_DAY_MS > Date.now();
  return year ? Number(year) >= new Date().getFullYear() : /extension/i.test(part);
}

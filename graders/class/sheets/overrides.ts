// Reads an instructor's changes to scores, and their comments.
import { distance } from 'fastest-levenshtein';
import { InputError } from '../../base/errors.ts';
import { unknownName } from '../../base/show.ts';
import type { Reference } from '../identity/find.ts';
import { ID_HEADERS } from './people.ts';
import { columnsNamed, numberIn, readSheet, rounded, type Sheet, squash } from './sheet.ts';

/** What the sheet of written answers showed beside a row. */
interface Shown {
  /** The cell with the grader's own points. */
  automatic: string;
  answers: string[];
}

export type Override = { reason: string; shown?: Shown } & (
  | { kind: 'adjustment'; points: number }
  | { kind: 'score'; points: number }
  | { kind: 'check'; check: string; points: number; maxPoints: number }
  | { kind: 'comment'; check?: string }
);

export interface OverrideRow extends Reference {
  override: Override;
}

/** What the numbers in a sheet are measured against. */
export interface Scale {
  maxScore: number;
  /** The most that a learner can have, which is more than `maxScore` where bonus points count. */
  ceiling: number;
  checks: { id: string; maxPoints: number }[];
}

const HEADERS = {
  id: ['id', ...ID_HEADERS],
  points: ['points', 'adjustment'],
  score: ['score'],
  check: ['check', 'checkid'],
  reason: ['reason', 'comment', 'note', 'reasons', 'comments', 'notes', 'feedback'],
};
type Cells = Record<keyof typeof HEADERS, string>;

/** Columns that are there to be read by the person who fills the sheet in. */
const FOR_READING = /^((first|last|full)?name|section|group|team|automatic|(question|answer)\d+)$/;

const columnOf = (header: string[], field: keyof Cells): number => columnsNamed(header, HEADERS[field])[0] ?? -1;

export function readOverrides(path: string, scale: Scale): OverrideRow[] {
  const isHeader = (cells: string[]): boolean =>
    columnOf(cells, 'id') >= 0 && (['points', 'score', 'reason'] as const).some((field) => columnOf(cells, field) >= 0);
  const sheet = readSheet(path, 'the column id, and points, score or reason', isHeader);
  const { header } = sheet;
  const unread = unreadColumns(sheet);
  const answerColumns = [...header.keys()].filter((column) => /^answer\d+$/.test(squash(header[column] ?? '')));
  // A copy of grades.csv has the old score beside the adjustment.
  const isGradesCopy = columnsNamed(header, ['status', 'adjustment']).length > 1;

  return sheet.rows.flatMap(({ line, cells }) => {
    const place = `${path}, line ${line}`;
    const at = (field: keyof Cells): string => cells[columnOf(header, field)] ?? '';
    const score = isGradesCopy && at('points') ? '' : at('score');
    const row = { id: at('id'), points: at('points'), score, check: at('check'), reason: at('reason') };
    try {
      if (isGradesCopy && score)
        throw new InputError(
          "in a copy of grades.csv, a score may be the grader's or yours, and yours would outlast any regrade. Delete the column score to add the adjustments, or the column adjustment to set the scores.",
        );
      const lost =
        row.points || row.score ? undefined : unread.find((column) => amountIn(cells[column], 100) !== undefined);
      if (lost !== undefined)
        throw new InputError(`"${cells[lost]}" is under "${header[lost]}", which is not read. Use points or score.`);
      const automatic = cells[columnsNamed(header, ['automatic'])[0] ?? -1];
      const shown = automatic ? { automatic, answers: answerColumns.map((column) => cells[column] ?? '') } : undefined;
      if (!row.points && !row.score && !row.reason && !shown) return [];
      if (!row.id) throw new InputError('the id is empty.');
      const name = cells[columnsNamed(header, ['name'])[0] ?? -1];
      return { id: row.id, name, override: { ...overrideIn(row, scale), shown }, place };
    } catch (error) {
      throw error instanceof InputError ? new InputError(`${place}: ${error.message}`) : error;
    }
  });
}

/** Most columns are optional, so a misspelt header would otherwise change what its rows mean, without a word. */
function unreadColumns({ path, header }: Sheet): number[] {
  const known = Object.values(HEADERS).flat();
  const unread = [...header.keys()].filter((column) => {
    const name = squash(header[column] ?? '');
    return !known.includes(name) && !FOR_READING.test(name);
  });
  for (const field of ['check', 'reason'] as const) {
    const misspelt = unread.find((column) => distance(squash(header[column] ?? ''), field) <= 2);
    if (misspelt !== undefined && columnOf(header, field) < 0)
      throw new InputError(`${path}: ${unknownName('column', header[misspelt] ?? '', [field])}`);
  }
  return unread;
}

function overrideIn({ points, score, check, reason }: Cells, scale: Scale): Override {
  if (points && score)
    throw new InputError('it has both points and a score. Give one, or put each on a row of its own.');
  const stated = points || score;
  if (check) {
    const found = scale.checks.find(({ id }) => squash(id) === squash(check));
    if (!found)
      throw new InputError(
        unknownName(
          'check',
          check,
          scale.checks.map(({ id }) => id),
        ),
      );
    const { id, maxPoints } = found;
    if (!stated) return { kind: 'comment', check: id, reason };
    if (stated.startsWith('+'))
      throw new InputError(`a check's points are set, not added to. Write "${stated}" as the total.`);
    return { kind: 'check', check: id, maxPoints, points: within(stated, maxPoints, maxPoints, id), reason };
  }
  if (score.startsWith('+')) throw new InputError(`a score is set, not added to. Put "${score}" under points.`);
  if (score) return { kind: 'score', points: within(score, scale.maxScore, scale.ceiling, 'a score'), reason };
  return points ? { kind: 'adjustment', points: amount(points, scale.maxScore), reason } : { kind: 'comment', reason };
}

/** A number of points, or a percentage of `whole`. */
function amountIn(cell: string | undefined, whole: number): number | undefined {
  const text = (cell ?? '').normalize('NFKC');
  const number = numberIn(text.replace(/%(?=\)?$)/, ''));
  return number !== undefined && text.includes('%') ? rounded((number * whole) / 100) : number;
}

function amount(cell: string, whole: number): number {
  const points = amountIn(cell, whole);
  if (points === undefined) throw new InputError(`"${cell}" is not a number of points, such as 5, -10, 2.5 or -10%.`);
  return points;
}

function within(cell: string, whole: number, most: number, what: string): number {
  const points = amount(cell, whole);
  if (points < 0 || points > most) throw new InputError(`"${cell}" is out of range: ${what} is from 0 to ${most}.`);
  return points;
}

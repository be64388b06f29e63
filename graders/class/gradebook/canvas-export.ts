// Reads a Canvas gradebook export, and finds the lab's column in it.
import { InputError } from '../../base/errors.ts';
import { isExcusal } from '../sheets/override-cells.ts';
import { peopleInSheet } from '../sheets/people.ts';
import {
  assertNoErrorCells,
  columnsMatching,
  columnsNamed,
  lettersAndDigits,
  parseNumber,
  type Sheet,
} from '../sheets/sheet.ts';
import { type Gradebook, type GradebookEntry, type GradebookHints, parseMaxPoints } from './gradebook.ts';

const IDENTITY_HEADER = /^(student|lastname|firstname|id|sis(user|login)id|integrationid|rootaccount|section)$/;
const NON_ASSIGNMENT_HEADER = /^(notes|override.*|.*(current|final)(score|points|grade)|)$/;

export const isCanvasHeader = (cells: string[]): boolean =>
  columnsNamed(cells, ['id']).length > 0 && columnsNamed(cells, ['student', 'lastname']).length > 0;

/**
 * The assignment id at the end of a column header, such as 345 in "Lab 3 (345)". It survives a rename of the
 * assignment.
 */
const assignmentIdInHeader = (header = ''): string => /\((\d+)\)$/.exec(header)?.[1] ?? header;

/**
 * `chosen` is the column that --column names. Canvas imports every cell that differs from its own, so the upload omits
 * the columns of all other assignments.
 */
export function readCanvasExport(sheet: Sheet, chosen: number | undefined, hints: GradebookHints): Gradebook {
  const { path, header, rows } = sheet;
  const [idColumn = 0] = columnsNamed(header, ['id']);
  const firstLearner = rows.findIndex(({ cells }) => cells[idColumn]);
  // If the "Points Possible" label is translated, that row is the one with numbers above the first learner.
  const pointsPossibleRow =
    rows.find(({ cells }) => cells.some((cell) => lettersAndDigits(cell) === 'pointspossible')) ??
    rows.find(({ cells }, index) => index < firstLearner && cells.some((cell) => parseNumber(cell) !== undefined));
  const entries = peopleInSheet(sheet, true)
    .filter(({ row }) => row !== pointsPossibleRow && row.cells[idColumn])
    .map((person) => ({
      ...person,
      group: undefined,
      isTestStudent: /^(studenttest|teststudent)$/.test(lettersAndDigits(person.name)),
    }));
  const [identity, other] = [columnsMatching(header, IDENTITY_HEADER), columnsMatching(header, NON_ASSIGNMENT_HEADER)];
  const assignments = [...header.keys()].filter(
    (at) => !identity.includes(at) && !other.includes(at) && !/read only/i.test(pointsPossibleRow?.cells[at] ?? ''),
  );
  if (chosen !== undefined && identity.includes(chosen))
    throw new InputError(`${path}: "${header[chosen]}" says who a learner is, and cannot take grades.`);
  const earlier = assignments.find((at) => assignmentIdInHeader(header[at]) === assignmentIdInHeader(hints.earlier));
  if (chosen !== undefined && earlier !== undefined && chosen !== earlier)
    throw new InputError(
      `This output folder has the grades of "${header[earlier]}", and "${header[chosen]}" is another assignment. Give that one a folder of its own with --out.`,
    );
  const column = chosen ?? earlier ?? findLabColumn(sheet, assignments, entries, hints.lab);
  assertNoErrorCells(sheet, [...identity, column]);
  return {
    platform: 'canvas',
    sheet: { ...sheet, header: header.toSpliced(column, 1, header[column] ?? hints.lab.title) },
    entries: entries.map((entry) => ({ ...entry, isExcused: isExcusal(entry.row.cells[column]) })),
    column,
    outOf: parseMaxPoints(sheet, pointsPossibleRow, column),
    uploaded: [...identity, column],
  };
}

const normalizeForWordMatch = (text = ''): string =>
  ` ${text
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu)
    ?.join(' ')} `;

/**
 * Picks the assignment column that is named after the lab, or else the only one if it has no grades, or else a new
 * column.
 */
function findLabColumn(
  { path, header }: Sheet,
  assignments: number[],
  entries: GradebookEntry[],
  lab: GradebookHints['lab'],
): number {
  const [named, alsoNamed] = assignments.filter((at) =>
    [lab.id, lab.title].some((name) => normalizeForWordMatch(header[at]).includes(normalizeForWordMatch(name))),
  );
  if (named !== undefined && alsoNamed === undefined) return named;
  // With no assignment at all, this is the index of a new column.
  const [only = header.length, second] = assignments;
  const names = assignments.map((at) => `"${header[at]}"`).join(', ');
  if (second !== undefined)
    throw new InputError(`${path} has several assignments: ${names}. Say which to fill with --column.`);
  if (entries.some(({ row }) => row.cells[only]))
    throw new InputError(
      `${path} has one assignment, ${names}, which has grades and is not named like this lab. If it is the lab's, name it with --column.`,
    );
  return only;
}

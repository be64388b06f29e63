// Reads a Canvas gradebook export, and finds the lab's column in it.
import { InputError } from '../../base/errors.ts';
import { peopleIn } from '../sheets/people.ts';
import { columnsNamed, numberIn, type Sheet, squash } from '../sheets/sheet.ts';
import { type Clues, type Entry, type Gradebook, maximumIn } from './gradebook.ts';

const IDENTITY_HEADER = /^(student|lastname|firstname|id|sis(user|login)id|integrationid|rootaccount|section)$/;
const OTHER_HEADER = /^(notes|override.*|.*(current|final)(score|points|grade)|)$/;

export const isCanvasHeader = (cells: string[]): boolean =>
  columnsNamed(cells, ['id']).length > 0 && columnsNamed(cells, ['student', 'lastname']).length > 0;

/** An assignment can be renamed, and keeps the number at the end of its header. */
const assignmentIn = (header = ''): string => /\((\d+)\)$/.exec(header)?.[1] ?? header;

/** Canvas takes every cell that differs from its own as a change, so no other assignment's column is uploaded. */
export function readCanvasExport(sheet: Sheet, chosen: number | undefined, clues: Clues): Gradebook {
  const { path, header, rows } = sheet;
  const [id = 0] = columnsNamed(header, ['id']);
  const firstLearner = rows.findIndex(({ cells }) => cells[id]);
  // Where its label is translated, the row of maximums is still the one with numbers above the first learner.
  const possible =
    rows.find(({ cells }) => cells.some((cell) => squash(cell) === 'pointspossible')) ??
    rows.find(({ cells }, index) => index < firstLearner && cells.some((cell) => numberIn(cell) !== undefined));
  const entries = peopleIn(sheet, true)
    .filter(({ row }) => row !== possible && row.cells[id])
    .map((person) => ({
      ...person,
      group: undefined,
      isTestStudent: /^(studenttest|teststudent)$/.test(squash(person.name)),
    }));
  const fitting = (pattern: RegExp): number[] =>
    [...header.keys()].filter((at) => pattern.test(squash(header[at] ?? '')));
  const [identity, other] = [fitting(IDENTITY_HEADER), fitting(OTHER_HEADER)];
  const assignments = [...header.keys()].filter(
    (at) => !identity.includes(at) && !other.includes(at) && !/read only/i.test(possible?.cells[at] ?? ''),
  );
  if (chosen !== undefined && identity.includes(chosen))
    throw new InputError(`${path}: "${header[chosen]}" says who a learner is, and cannot take grades.`);
  const earlier = assignments.find((at) => assignmentIn(header[at]) === assignmentIn(clues.earlier));
  if (chosen !== undefined && earlier !== undefined && chosen !== earlier)
    throw new InputError(
      `This output folder has the grades of "${header[earlier]}", and "${header[chosen]}" is another assignment. Give that one a folder of its own with --out.`,
    );
  const column = chosen ?? earlier ?? labsColumn(sheet, assignments, entries, clues.lab);
  return {
    platform: 'canvas',
    sheet: { ...sheet, header: header.toSpliced(column, 1, header[column] ?? clues.lab.title) },
    entries,
    column,
    outOf: maximumIn(sheet, possible, column),
    uploaded: [...identity, column],
  };
}

const spacedWords = (text = ''): string =>
  ` ${text
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu)
    ?.join(' ')} `;

/** The one assignment whose name holds the lab's as whole words, or the only one if it is empty, or else a new column. */
function labsColumn({ path, header }: Sheet, assignments: number[], entries: Entry[], lab: Clues['lab']): number {
  const [named, alsoNamed] = assignments.filter((at) =>
    [lab.id, lab.title].some((name) => spacedWords(header[at]).includes(spacedWords(name))),
  );
  if (named !== undefined && alsoNamed === undefined) return named;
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

// A Canvas export or a Moodle worksheet, as far as the two are alike.
import { InputError } from '../../base/errors.ts';
import type { Person } from '../sheets/people.ts';
import { numberIn, type Sheet, type SheetRow } from '../sheets/sheet.ts';

/** A person's row in a gradebook. Their first id is the platform's own. */
export interface Entry extends Person {
  /** Canvas lists the account behind its "Student View" as a student. */
  isTestStudent?: boolean;
  // The rest are from the status in a Moodle worksheet.
  hasSubmitted?: boolean;
  isLate?: boolean;
  isDraft?: boolean;
  /** The part of the status that says, or may say, that they have an extension which has not run out. */
  extension?: string;
}

export interface Gradebook {
  platform: 'canvas' | 'moodle';
  sheet: Sheet;
  entries: Entry[];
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
  /** The names and numbers on Moodle's folders, which in a group assignment are those of the groups. */
  folders: { id: string; name?: string }[];
}

/** A maximum that is zero, or is there and cannot be read, would put every grade on the wrong scale. */
export function maximumIn({ path }: Sheet, row: SheetRow | undefined, column: number): number | undefined {
  const cell = row?.cells[column];
  if (!cell) return undefined;
  const maximum = numberIn(cell);
  if (maximum === undefined)
    throw new InputError(`${path}, line ${row.line}: the maximum grade, "${cell}", is not a number.`);
  if (maximum > 0) return maximum;
  throw new InputError(
    `${path}, line ${row.line}: the assignment is worth ${cell} points. Give it points and export it again, or leave out --gradebook.`,
  );
}

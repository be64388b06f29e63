// The people that a roster or a gradebook lists.
import { InputError } from '../../base/errors.ts';
import { groupBy } from '../../base/group.ts';
import { listInWords } from '../../base/show.ts';
import { type Id, type Identity, type IdKind, idsOf } from '../identity/ids.ts';
import {
  assertNoErrorCells,
  columnsMatching,
  columnsNamed,
  lettersAndDigits,
  readSheet,
  type Sheet,
  type SheetRow,
} from './sheet.ts';

export interface Person extends Identity {
  name: string;
  /** The sections of someone who is in several are joined with commas. */
  section?: string;
  group?: string;
  /** The teacher's own name for them in GitHub Classroom. */
  identifier?: string;
  /** Set if the list gives them a role that is not a student's. */
  role?: string;
  row: SheetRow;
}

/** The kind of id under each column header. A person with several ids is shown by the one that comes first here. */
const ID_COLUMNS: Record<string, IdKind> = {
  githubusername: 'github',
  username: 'login',
  id: 'roster',
  userid: 'roster',
  studentid: 'student',
  learnerid: 'roster',
  identifier: 'roster',
  login: 'login',
  loginid: 'login',
  sisloginid: 'login',
  sisuserid: 'student',
  idnumber: 'student',
  email: 'email',
  emailaddress: 'email',
  studentnumber: 'student',
  sid: 'student',
  canvasid: 'canvas',
  canvasuserid: 'canvas',
};
export const ID_HEADERS = Object.keys(ID_COLUMNS);

/** A registrar may say whose name it is, and which of their names, as in `Student Last` or `Legal First Name`. */
const withNamePrefixes = (names: string[]): string[] =>
  ['', 'student', 'learner', 'legal', 'studentlegal', 'preferred', 'studentpreferred'].flatMap((prefix) =>
    names.map((name) => prefix + name),
  );

const FULL_NAME_HEADERS = [
  ...['name', 'fullname', 'studentname', 'learnername', 'student', 'learner', 'legalname', 'displayname'],
  ...withNamePrefixes(['fullname', 'sortablename', 'lastfirst', 'namelastfirst', 'lastnamefirstname']),
];
const FIRST_NAME_HEADERS = [
  ...withNamePrefixes(['firstname', 'first', 'givenname', 'givennames', 'given', 'forename', 'forenames', 'fname']),
  'preferredname',
];
const LAST_NAME_HEADERS = withNamePrefixes(['lastname', 'last', 'surname', 'familyname', 'family', 'lname']);
const SECTION_HEADER = /^(lab|lecture|discussion|recitation|tutorial|course|class)?sections?(name|number|\d+)?$/;
export const GROUP_HEADERS = ['group', 'groupname', 'team', 'teamname'];

const STUDENT_ROLE = /^$|student|learner|pupil/i;
const STAFF_ROLE =
  /teach|instructor|assistant|tutor|staff|grader|reader|observer|designer|manager|admin|prof|lecturer|^h?ta(enrollment)?$/i;

export const isStaff = ({ role = '' }: Person): boolean => STAFF_ROLE.test(role);

/** `Participant 123` means the 123 in Moodle's download, and a spreadsheet's `123.0` means 123. */
function idsInCell(kind: IdKind, cell: string): Id[] {
  const participant = /^Participant\s(\d+)$/i.exec(cell)?.[1];
  return participant ? idsOf('moodle', participant) : idsOf(kind, cell.replace(/(?<=^\d+)\.0$/, ''));
}

/** The columns that say something about a person, other than their ids. Of several, the preferred one comes first. */
const detailColumns = (header: string[]) => ({
  fullName: columnsNamed(header, FULL_NAME_HEADERS),
  firstName: columnsNamed(header, FIRST_NAME_HEADERS),
  lastName: columnsNamed(header, LAST_NAME_HEADERS),
  identifier: columnsNamed(header, ['githubusername']).length > 0 ? columnsNamed(header, ['identifier']) : [],
  section: columnsMatching(header, SECTION_HEADER),
  group: columnsNamed(header, GROUP_HEADERS),
  role: columnsNamed(header, ['role', 'roles']),
});

const usedColumns = (header: string[]): number[] => [
  ...columnsNamed(header, ID_HEADERS),
  ...Object.values(detailColumns(header)).flat(),
];

/** Beside a column `Surname`, a column `Name` may hold only the first name. */
function nameFromCells(full: string | undefined, first: string | undefined, last: string | undefined): string {
  if (full && (first || !last || lettersAndDigits(full).includes(lettersAndDigits(last)))) return full;
  return [full ?? first, last].filter(Boolean).join(' ');
}

const joinSections = (sections: string[]): string | undefined => [...new Set(sections)].join(', ') || undefined;

const cellsIn = ({ cells }: SheetRow, columns: number[]): string[] => columns.flatMap((column) => cells[column] || []);

/** `isCanvas` says that the column `ID` holds Canvas's own ids. */
export function peopleInSheet(sheet: Sheet, isCanvas: boolean): Person[] {
  const { header, rows } = sheet;
  assertNoErrorCells(sheet, usedColumns(header));
  const kinds: Record<string, IdKind> = {
    ...ID_COLUMNS,
    ...(isCanvas && { id: 'canvas' }),
    // In Classroom 50's roster, a username is GitHub's.
    ...(columnsNamed(header, ['githubid']).length > 0 && { username: 'github' }),
  };
  const idColumns = Object.entries(kinds).flatMap(([name, kind]) =>
    columnsNamed(header, [name]).map((column) => ({ column, kind })),
  );
  const columns = detailColumns(header);
  return rows.flatMap((row) => {
    // A row of only punctuation, such as a line of dashes between sections, is nobody.
    if (!lettersAndDigits(row.cells.join())) return [];
    const cellOf = (field: keyof typeof columns): string | undefined => cellsIn(row, columns[field])[0];
    const [identifier, role = ''] = [cellOf('identifier'), cellOf('role')];
    const ids = idColumns.flatMap(({ column, kind }) => idsInCell(kind, row.cells[column] ?? ''));
    const listedName = nameFromCells(cellOf('fullName'), cellOf('firstName'), cellOf('lastName'));
    // Classroom's `name` is the GitHub profile's, which is often empty or a nickname.
    const name = identifier && (!listedName || /\s/.test(identifier)) ? identifier : listedName;
    if (ids.length === 0 && (name === '' || lettersAndDigits(name) === 'pointspossible')) return [];
    const isStudent = STUDENT_ROLE.test(role) && !STAFF_ROLE.test(role);
    const ownIds = ids.length > 0 ? ids : idsOf('roster', name);
    return {
      ids: ownIds,
      name,
      section: joinSections(cellsIn(row, columns.section)),
      group: groupNameInCell(cellOf('group')),
      identifier,
      role: isStudent ? undefined : role,
      row,
    };
  });
}

/** Treats placeholders such as "-" or "none" as no group, so that learners who work alone do not form one group. */
const groupNameInCell = (cell = ''): string | undefined =>
  /^(|0|na|no|none|null|nogroups?|noteam|solo|alone|individual|unassigned|tb[ad])$/.test(lettersAndDigits(cell))
    ? undefined
    : cell;

const readRosterSheet = (path: string): Sheet =>
  readSheet(path, 'a column such as id, username or email', (cells) => columnsNamed(cells, ID_HEADERS).length > 0);

/** If a roster has no column of names that is recognised, lists its unused columns, since the names may be in one. */
export function rosterNamesNotice(path: string): string | undefined {
  const { header } = readRosterSheet(path);
  const { fullName, firstName, lastName, identifier } = detailColumns(header);
  const used = usedColumns(header);
  const unused = header.flatMap((cell, column) => (cell && !used.includes(column) ? `"${cell}"` : []));
  if ([fullName, firstName, lastName, identifier].flat().length > 0 || unused.length === 0) return undefined;
  return `No names were read from ${path}. Columns that were not used: ${listInWords(unused)}. Call the column of names "name", or use "first name" and "last name".`;
}

export function readRoster(path: string): Person[] {
  const sheet = readRosterSheet(path);
  const sectionColumns = detailColumns(sheet.header).section;
  const people = peopleInSheet(sheet, columnsNamed(sheet.header, ['sisuserid', 'sisloginid']).length > 0);
  return [...groupBy(people, ({ ids }) => ids[0]?.value.toLowerCase() ?? '')].map(([id, same]) => {
    const [first] = same as [Person];
    const other = same.find(({ name }) => name !== first.name);
    if (other)
      throw new InputError(`${path}: lines ${first.row.line} and ${other.row.line} give the id "${id}" to two people.`);
    const elsewhere = same.find(({ group }) => group !== first.group);
    if (elsewhere)
      throw new InputError(`${path}: lines ${first.row.line} and ${elsewhere.row.line} put "${id}" in two groups.`);
    // A registrar lists a learner once for each of their sections.
    return { ...first, section: joinSections(same.flatMap(({ row }) => cellsIn(row, sectionColumns))) };
  });
}

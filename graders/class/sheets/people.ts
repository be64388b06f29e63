// The people that a roster or a gradebook lists.
import { InputError } from '../../base/errors.ts';
import { groupBy } from '../../base/group.ts';
import { type Id, type Identity, type IdKind, idsOf } from '../identity/ids.ts';
import { columnsNamed, lettersAndDigits, readSheet, type Sheet, type SheetRow } from './sheet.ts';

export interface Person extends Identity {
  name: string;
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

const NAME_HEADERS = ['name', 'fullname', 'studentname', 'learnername', 'student', 'learner'];
const NAME_PART_HEADERS = ['firstname', 'givenname', 'lastname', 'surname', 'familyname'];
const SECTION_HEADERS = ['section', 'sections', 'sectionname'];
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

/** `isCanvas` says that the column `ID` holds Canvas's own ids. */
export function peopleInSheet({ header, rows }: Sheet, isCanvas: boolean): Person[] {
  const has = (name: string): boolean => columnsNamed(header, [name]).length > 0;
  const kinds: Record<string, IdKind> = {
    ...ID_COLUMNS,
    ...(isCanvas && { id: 'canvas' }),
    // In Classroom 50's roster, a username is GitHub's.
    ...(has('githubid') && { username: 'github' }),
  };
  const idColumns = Object.entries(kinds).flatMap(([name, kind]) =>
    columnsNamed(header, [name]).map((column) => ({ column, kind })),
  );
  const identifierHeaders = has('githubusername') ? ['identifier'] : [];
  const columns = [
    NAME_HEADERS,
    NAME_PART_HEADERS,
    SECTION_HEADERS,
    GROUP_HEADERS,
    ['role', 'roles'],
    identifierHeaders,
  ].map((names) => columnsNamed(header, names));
  return rows.flatMap((row) => {
    const [[whole] = [], parts = [], [section] = [], [group] = [], [role = ''] = [], [identifier] = []] = columns.map(
      (some) => some.flatMap((column) => row.cells[column] || []),
    );
    const ids = idColumns.flatMap(({ column, kind }) => idsInCell(kind, row.cells[column] ?? ''));
    const listedName = whole ?? parts.join(' ');
    // Classroom's `name` is the GitHub profile's, which is often empty or a nickname.
    const name = identifier && (!listedName || /\s/.test(identifier)) ? identifier : listedName;
    if (ids.length === 0 && (name === '' || lettersAndDigits(name) === 'pointspossible')) return [];
    const isStudent = STUDENT_ROLE.test(role) && !STAFF_ROLE.test(role);
    const ownIds = ids.length > 0 ? ids : idsOf('roster', name);
    return {
      ids: ownIds,
      name,
      section,
      group: groupNameInCell(group),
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

export function readRoster(path: string): Person[] {
  const isHeader = (cells: string[]): boolean => columnsNamed(cells, ID_HEADERS).length > 0;
  const sheet = readSheet(path, 'a column such as id, username or email', isHeader);
  const people = peopleInSheet(sheet, columnsNamed(sheet.header, ['sisuserid', 'sisloginid']).length > 0);
  return [...groupBy(people, ({ ids }) => ids[0]?.value.toLowerCase() ?? '')].map(([id, same]) => {
    const [first] = same as [Person];
    const other = same.find(({ name }) => name !== first.name);
    if (other)
      throw new InputError(`${path}: lines ${first.row.line} and ${other.row.line} give the id "${id}" to two people.`);
    const elsewhere = same.find(({ group }) => group !== first.group);
    if (elsewhere)
      throw new InputError(`${path}: lines ${first.row.line} and ${elsewhere.row.line} put "${id}" in two groups.`);
    return first;
  });
}

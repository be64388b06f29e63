// The people that a roster or a gradebook lists.
import { InputError } from '../../base/errors.ts';
import { groupBy } from '../../base/group.ts';
import type { Listed } from './match.ts';
import { columnsNamed, readSheet, type Sheet, type SheetRow, squash } from './sheet.ts';

export interface Person extends Listed {
  section?: string;
  group?: string;
  row: SheetRow;
}

export const ID_HEADERS =
  'githubusername username id userid studentid learnerid identifier login loginid sisloginid sisuserid idnumber email emailaddress'.split(
    ' ',
  );
const NAME_HEADERS = ['name', 'fullname', 'studentname', 'learnername', 'student', 'learner'];
const NAME_PART_HEADERS = ['firstname', 'givenname', 'lastname', 'surname', 'familyname'];
const SECTION_HEADERS = ['section', 'sections', 'sectionname'];
export const GROUP_HEADERS = ['group', 'groupname', 'team', 'teamname'];

/** Moodle's `Participant 123` means the 123 in its download, and so does a spreadsheet's `123.0`. */
const bareId = (cell: string): string => cell.replace(/^Participant\s(?=\d+$)|(?<=^\d+)\.0$/i, '');

export function peopleIn({ header, rows }: Sheet): Person[] {
  const columns = [ID_HEADERS, NAME_HEADERS, NAME_PART_HEADERS, SECTION_HEADERS, GROUP_HEADERS].map((names) =>
    columnsNamed(header, names),
  );
  return rows.flatMap((row) => {
    const [ids = [], [whole] = [], parts = [], [section] = [], [group] = []] = columns.map((some) =>
      some.flatMap((column) => row.cells[column] || []),
    );
    const name = whole ?? parts.join(' ');
    if (ids.length === 0 && (name === '' || squash(name) === 'pointspossible')) return [];
    return { ids: ids.length > 0 ? ids.map(bareId) : [name], name, section, group: groupIn(group), row };
  });
}

/** People write a dash or "none" for a learner who works alone, and those learners are not one group. */
const groupIn = (cell = ''): string | undefined =>
  /^(|0|na|no|none|null|nogroups?|noteam|solo|alone|individual|unassigned|tb[ad])$/.test(squash(cell))
    ? undefined
    : cell;

export function readRoster(path: string): Person[] {
  const isHeader = (cells: string[]): boolean => columnsNamed(cells, ID_HEADERS).length > 0;
  const people = peopleIn(readSheet(path, 'a column such as id, username or email', isHeader));
  return [...groupBy(people, ({ ids }) => ids[0]?.toLowerCase() ?? '').values()].map((same) => {
    const [first] = same as [Person];
    const other = same.find(({ name }) => name !== first.name);
    if (other)
      throw new InputError(
        `${path}: lines ${first.row.line} and ${other.row.line} give the id "${first.ids[0]}" to two people.`,
      );
    const elsewhere = same.find(({ group }) => group !== first.group);
    if (elsewhere)
      throw new InputError(
        `${path}: lines ${first.row.line} and ${elsewhere.row.line} put "${first.ids[0]}" in two groups.`,
      );
    return first;
  });
}

// The people that a roster or a gradebook lists, and which of them a submission belongs to.
import { InputError } from '../../base/errors.ts';
import { groupBy } from '../../base/group.ts';
import { commonest } from '../download/names.ts';
import { columnsNamed, readSheet, type Sheet, type SheetRow, squash } from './sheet.ts';

export interface Person {
  /** Every id that they go by, the likeliest to name a submission first. */
  ids: string[];
  name: string;
  row: SheetRow;
}

/** What a submission says of its owner. */
export interface Identity {
  id: string;
  name?: string;
  platform?: string;
  /** Further ids, from the roster. */
  aliases?: string[];
}

export const ID_HEADERS =
  'githubusername username id userid studentid learnerid identifier login loginid sisloginid sisuserid idnumber email emailaddress'.split(
    ' ',
  );
const NAME_HEADERS = ['name', 'fullname', 'studentname', 'learnername', 'student', 'learner'];

/** Moodle's `Participant 123` means the 123 in its download, and so does a spreadsheet's `123.0`. */
const bareId = (cell: string): string => cell.replace(/^Participant\s(?=\d+$)|(?<=^\d+)\.0$/i, '');

export function peopleIn({ header, rows }: Sheet): Person[] {
  const columns = [ID_HEADERS, NAME_HEADERS, ['firstname', 'givenname', 'lastname', 'surname', 'familyname']].map(
    (names) => columnsNamed(header, names),
  );
  return rows.flatMap((row) => {
    const [ids = [], [whole] = [], parts = []] = columns.map((some) =>
      some.flatMap((column) => row.cells[column] || []),
    );
    const name = whole ?? parts.join(' ');
    const isNobody = ids.length === 0 && (name === '' || squash(name) === 'pointspossible');
    return isNobody ? [] : { ids: ids.length > 0 ? ids.map(bareId) : [name], name, row };
  });
}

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
    return first;
  });
}

/** Canvas runs the family name and the given name together; others put either first. */
function spellings(name: string): string[] {
  const words = name.split(/[\s,]+/);
  return words.map((_, turn) => squash([...words.slice(turn), ...words.slice(0, turn)].join('')));
}

function indexBy(people: Person[], keysOf: (person: Person) => string[]): (key: string) => Person | undefined {
  const pairs = people.flatMap((person) => [...new Set(keysOf(person))].map((key) => ({ key, person })));
  const index = groupBy(pairs, ({ key }) => key);
  return (key) => (key && index.get(key)?.length === 1 ? index.get(key)?.[0]?.person : undefined);
}

/** The person behind each identity. A key that fits several people fits none. */
export function matchPeople(people: Person[], identities: Identity[]): (Person | undefined)[] {
  const lower = (ids: string[]): string[] => ids.map((id) => id.toLowerCase());
  const byFirstId = indexBy(people, ({ ids }) => lower(ids.slice(0, 1)));
  const byAnyId = indexBy(people, ({ ids }) => lower(ids));
  const byName = indexBy(people, ({ name }) => spellings(name));
  const byId = (id: string): Person | undefined => byFirstId(id.toLowerCase()) ?? byAnyId(id.toLowerCase());

  // Clones in a folder that has been renamed still share what stands before the login.
  const prefixes = identities.flatMap(({ id }) =>
    [...id.matchAll(/-/g)].map(({ index }) => id.slice(0, index + 1)).filter((prefix) => byId(id.slice(prefix.length))),
  );
  const prefix = commonest(prefixes) ?? '';
  const areClones = prefix !== '' && identities.every(({ id }) => id.startsWith(prefix) && !byId(id));

  const matches = identities.map(({ id, name, platform, aliases = [] }) => {
    const named = byName(squash(name ?? id));
    const known = [areClones ? id.slice(prefix.length) : id, ...aliases].map(byId).find(Boolean);
    // Moodle's number is not the user's id, so in a roster it may well be someone else's.
    return { known: platform === 'moodle' && named && known?.name !== named.name ? named : known, named, platform };
  });
  const taken = new Set(matches.map(({ known }) => known));
  // A platform's ids are certain, so there a namesake does not claim someone who is accounted for.
  return matches.map(({ known, named, platform }) => known ?? (platform && taken.has(named) ? undefined : named));
}

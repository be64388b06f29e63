// Which of the people in a roster, a gradebook or a course a submission belongs to.
import { commonest, groupBy } from '../../base/group.ts';
import { squash } from './sheet.ts';

/** Someone on a list. */
export interface Listed {
  /** Every id that they go by, the likeliest to name a submission first. */
  ids: string[];
  name: string;
  /** Set where the first id is the one that this platform puts in its downloads. */
  platform?: 'canvas' | 'moodle';
  /** What Moodle calls them in a download for blind marking: `Participant`, in the site's language. */
  blindName?: string;
}

/** What a submission says of its owner. */
export interface Identity {
  id: string;
  name?: string;
  platform?: string;
  /** Further ids, from the roster. */
  aliases?: string[];
}

/** Like `squash`, but with the accents, which can be all that tells two names apart. */
export const spelling = (text: string): string =>
  text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}]/gu, '');

const hasAccents = (name: string): boolean => spelling(name) !== squash(name);

/** Canvas runs the family name and the given name together; others put either first. */
function orderings(name: string): string[] {
  const words = name.split(/[\s,]+/);
  return words.map((_, turn) => [...words.slice(turn), ...words.slice(0, turn)].join(''));
}

/** Whether a name can be this person's. Moodle may put a username or a group's name before it. */
function couldBe(name: string, { name: own, blindName }: Listed): boolean {
  const wordsOf = (text: string): string[] =>
    text
      .split(/[\s,_-]+/)
      .map(squash)
      .filter(Boolean);
  const [given, known] = [wordsOf(name), wordsOf(own)];
  return (
    known.every((word) => given.includes(word)) ||
    (given.length > 1 && given.every((word) => known.includes(word))) ||
    [...orderings(own), blindName ?? own].map(squash).includes(squash(name))
  );
}

/** Finds a person by a key. A key that fits several people fits none. */
function indexBy<Who>(people: Who[], keysOf: (person: Who) => string[]): (key: string) => Who | undefined {
  const pairs = people.flatMap((person) => [...new Set(keysOf(person))].map((key) => ({ key, person })));
  const index = groupBy(pairs, ({ key }) => key);
  return (key) => (key && index.get(key)?.length === 1 ? index.get(key)?.[0]?.person : undefined);
}

/** Clones in a folder that has been renamed still share what stands before the login. */
function sharedPrefix(identities: Identity[], isKnown: (id: string) => boolean): string {
  const prefixes = identities.flatMap(({ id }) =>
    [...id.matchAll(/-/g)]
      .map(({ index }) => id.slice(0, index + 1))
      .filter((prefix) => isKnown(id.slice(prefix.length))),
  );
  const prefix = commonest(prefixes) ?? '';
  return identities.every(({ id }) => id.startsWith(prefix) && !isKnown(id)) ? prefix : '';
}

/** The person behind each identity: by an id, else by the name as it is spelt, else by the name without its accents. */
export function matchPeople<Who extends Listed>(people: Who[], identities: Identity[]): (Who | undefined)[] {
  const lower = (ids: string[]): string[] => ids.map((id) => id.toLowerCase());
  const byFirstId = indexBy(people, ({ ids }) => lower(ids.slice(0, 1)));
  const byAnyId = indexBy(people, ({ ids }) => lower(ids));
  const byName = indexBy(people, ({ name }) => orderings(name).map(spelling));
  const byPlainName = indexBy(people, ({ name }) => orderings(name).map(squash));
  const byId = (id: string): Who | undefined => byFirstId(id.toLowerCase()) ?? byAnyId(id.toLowerCase());
  const prefix = sharedPrefix(identities, (id) => byId(id) !== undefined);

  const matches = identities.map(({ id, name, platform, aliases = [] }) => {
    const named = byName(spelling(name ?? id));
    /** Lists number people in their own ways, and Moodle numbers its groups too, so a number may be someone else's. */
    function holderOf(key: string): Who | undefined {
      const person = byId(key);
      if (!person || !name || !/^\d+$/.test(key)) return person;
      if (platform === 'moodle' || person.platform === 'moodle') return couldBe(name, person) ? person : undefined;
      return platform !== 'canvas' && named && person.name && named.name !== person.name ? undefined : person;
    }
    if (platform && platform === people[0]?.platform) return { known: byFirstId(id) && holderOf(id) };
    const plain = byPlainName(squash(name ?? id));
    const isAnother = plain && hasAccents(plain.name) && hasAccents(name ?? id);
    const known = [id.slice(prefix.length), ...aliases].map(holderOf).find(Boolean);
    return { known, named, plain: isAnother ? undefined : plain, platform };
  });

  const takenById = new Set(matches.map(({ known }) => known));
  // A platform's ids are certain, so there a namesake does not claim someone who is accounted for.
  const sure = matches.map(
    ({ known, named, platform }) => known ?? (platform && takenById.has(named) ? undefined : named),
  );
  const taken = new Set(sure);
  return matches.map(({ plain }, index) => sure[index] ?? (taken.has(plain) ? undefined : plain));
}

// A list of people, indexed by their ids and their names.
import { groupBy } from '../../base/group.ts';
import { lettersAndDigits } from '../sheets/sheet.ts';
import { type Id, type Identity, idOfKind, isOfUnknownIdKind, normalizeId } from './ids.ts';
import { couldBeNameOf, hasAccents, nameOrderings, normalizeName, splitNameIntoWords } from './names.ts';

/** A possible match between an id that is being looked up (`own`) and an id of a person on the list (`theirs`). */
export interface SharedIdMatch<P> {
  person: P;
  own: Id;
  theirs: Id;
}

export class PeopleList<P extends Identity> {
  readonly #byValue: Map<string, Omit<SharedIdMatch<P>, 'own'>[]>;
  readonly #byLooseValue: Map<string, Omit<SharedIdMatch<P>, 'own'>[]>;
  readonly #byWord: Map<string, { person: P }[]>;
  readonly #byName: (name: string) => P | undefined;
  readonly #byPlainName: (name: string) => P | undefined;

  constructor(people: P[]) {
    const ids = people.flatMap((person) => person.ids.map((theirs) => ({ person, theirs })));
    this.#byValue = groupBy(ids, ({ theirs }) => theirs.value.toLowerCase());
    this.#byLooseValue = groupBy(ids, ({ theirs }) => normalizeId(theirs.value));
    const words = people.flatMap((person) => splitNameIntoWords(person.name ?? '').map((word) => ({ person, word })));
    this.#byWord = groupBy(words, ({ word }) => word);
    this.#byName = nameIndex(people, normalizeName);
    this.#byPlainName = nameIndex(people, lettersAndDigits);
  }

  hasValue(value: string): boolean {
    return this.#byValue.has(value.toLowerCase());
  }

  linksTo(identity: Identity): SharedIdMatch<P>[] {
    return identity.ids
      .flatMap((own) => (this.#byValue.get(own.value.toLowerCase()) ?? []).map((found) => ({ ...found, own })))
      .filter((link) => mayBeSameId(link, identity) && !havePlatformIdConflict(identity, link.person));
  }

  /** The only person who has this name. */
  named(name: string): P | undefined {
    return this.#byName(name);
  }

  /**
   * The only person who has this name when accents are ignored. If both spellings have accents, they are different
   * names.
   */
  namedWithoutAccents(name: string): P | undefined {
    const person = this.#byPlainName(name);
    return hasAccents(name) && hasAccents(person?.name ?? '') ? undefined : person;
  }

  /** The only person whose name this could be, even with a middle name more or less. */
  similarlyNamed(name: string): P | undefined {
    const sharingAWord = new Set(
      splitNameIntoWords(name)
        .flatMap((word) => this.#byWord.get(word) ?? [])
        .map(({ person }) => person),
    );
    const [person, another] = [...sharingAWord].filter((each) => couldBeNameOf(name, each));
    return this.named(name) ?? (another ? undefined : person);
  }

  /**
   * An id that differs only in case, punctuation or leading zeros. An id that is one digit off is probably someone
   * else's.
   */
  similarId({ ids }: Identity): string | undefined {
    const near = ids.flatMap(({ value }) =>
      (this.#byLooseValue.get(normalizeId(value)) ?? []).filter(({ theirs }) => theirs.value !== value),
    );
    return new Set(near.map(({ person }) => person)).size === 1 ? near[0]?.theirs.value : undefined;
  }
}

/**
 * Returns a function that finds a person by name, in any word order. It finds nobody if several people have the name.
 */
function nameIndex<P extends Identity>(people: P[], keyOf: (name: string) => string): (name: string) => P | undefined {
  const pairs = people.flatMap((person) =>
    [...new Set(nameOrderings(person.name ?? '').map(keyOf))].map((key) => ({ key, person })),
  );
  const index = groupBy(pairs, ({ key }) => key);
  return (name) => {
    const [found, another] = (keyOf(name) && index.get(keyOf(name))) || [];
    return another ? undefined : found?.person;
  };
}

function mayBeSameId({ own, theirs, person }: SharedIdMatch<Identity>, { name }: Identity): boolean {
  const isNumber = /^\d+$/.test(own.value);
  const nameFits = !name || couldBeNameOf(name, person);
  // Two systems may give one number to different people, so ids of different kinds match only if they are not numbers,
  // as with a login, and the name fits too.
  if (own.kind !== theirs.kind && !isOfUnknownIdKind(own) && !isOfUnknownIdKind(theirs)) return !isNumber && nameFits;
  // Moodle numbers both participants and groups from 1, so a Moodle number matches only if the name fits too.
  const isMoodle = own.kind === 'moodle' || theirs.kind === 'moodle';
  return !isMoodle || nameFits;
}

/**
 * Canvas and Moodle ids are never typed by hand, so two identities with different ones are certainly different people.
 */
const havePlatformIdConflict = (a: Identity, b: Identity): boolean =>
  (['canvas', 'moodle'] as const).some((kind) => {
    const [first, second] = [idOfKind(a, kind), idOfKind(b, kind)];
    return first !== undefined && second !== undefined && first !== second;
  });

// A list of people, indexed by their ids and their names.
import { groupBy } from '../../base/group.ts';
import { squash } from '../sheets/sheet.ts';
import { type Id, type Identity, idOfKind, isBare, looseValue } from './ids.ts';
import { couldBeNameOf, hasAccents, orderings, spelling } from './names.ts';

/** An identity's id that may be the same id as one of `person`'s. */
export interface Link<Who> {
  person: Who;
  own: Id;
  theirs: Id;
}

export class PeopleList<Who extends Identity> {
  readonly #byValue: Map<string, Omit<Link<Who>, 'own'>[]>;
  readonly #byLooseValue: Map<string, Omit<Link<Who>, 'own'>[]>;
  readonly #byName: (name: string) => Who | undefined;
  readonly #byPlainName: (name: string) => Who | undefined;

  constructor(people: Who[]) {
    const ids = people.flatMap((person) => person.ids.map((theirs) => ({ person, theirs })));
    this.#byValue = groupBy(ids, ({ theirs }) => theirs.value.toLowerCase());
    this.#byLooseValue = groupBy(ids, ({ theirs }) => looseValue(theirs.value));
    this.#byName = nameIndex(people, spelling);
    this.#byPlainName = nameIndex(people, squash);
  }

  hasValue(value: string): boolean {
    return this.#byValue.has(value.toLowerCase());
  }

  linksTo(identity: Identity): Link<Who>[] {
    return identity.ids
      .flatMap((own) => (this.#byValue.get(own.value.toLowerCase()) ?? []).map((found) => ({ ...found, own })))
      .filter((link) => mayBeSameId(link, identity) && !differOnPlatform(identity, link.person));
  }

  /** The only person who has this name. */
  named(name: string): Who | undefined {
    return this.#byName(name);
  }

  /** The same, if one of the two spellings has lost its accents. */
  namedWithoutAccents(name: string): Who | undefined {
    const person = this.#byPlainName(name);
    return hasAccents(name) && hasAccents(person?.name ?? '') ? undefined : person;
  }

  /** Ids that are one character apart are two people's, so only another way of writing the same one is offered. */
  nearMiss({ ids }: Identity): string | undefined {
    const near = ids.flatMap(({ value }) =>
      (this.#byLooseValue.get(looseValue(value)) ?? []).filter(({ theirs }) => theirs.value !== value),
    );
    return new Set(near.map(({ person }) => person)).size === 1 ? near[0]?.theirs.value : undefined;
  }
}

/** Finds a person by a name in any order. A name that fits several people fits none. */
function nameIndex<Who extends Identity>(
  people: Who[],
  keyOf: (name: string) => string,
): (name: string) => Who | undefined {
  const pairs = people.flatMap((person) =>
    [...new Set(orderings(person.name ?? '').map(keyOf))].map((key) => ({ key, person })),
  );
  const index = groupBy(pairs, ({ key }) => key);
  return (name) => {
    const [found, another] = (keyOf(name) && index.get(keyOf(name))) || [];
    return another ? undefined : found?.person;
  };
}

function mayBeSameId({ own, theirs, person }: Link<Identity>, { name }: Identity): boolean {
  // Numbers collide between kinds. A word such as a login does not.
  if (!/^\d+$/.test(own.value)) return true;
  if (own.kind !== theirs.kind && !isBare(own) && !isBare(theirs)) return false;
  // Moodle numbers participants and groups alike from 1, so its numbers collide even with each other.
  const isMoodle = own.kind === 'moodle' || theirs.kind === 'moodle';
  return !isMoodle || !name || couldBeNameOf(name, person);
}

/** A platform's own ids are never mistyped, so nothing outweighs a difference in them. */
const differOnPlatform = (a: Identity, b: Identity): boolean =>
  (['canvas', 'moodle'] as const).some((kind) => {
    const [first, second] = [idOfKind(a, kind), idOfKind(b, kind)];
    return first !== undefined && second !== undefined && first !== second;
  });

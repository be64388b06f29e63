// Each learner has an id and a folder that no other has, and can be found by any id of theirs.
import { InputError } from '../../base/errors.ts';
import { groupBy } from '../../base/group.ts';
import { hashOf } from '../../base/hash.ts';
import { LIMITS } from '../../base/limits.ts';
import { spelling } from '../sheets/match.ts';
import type { Learner } from './row.ts';

/** A name for a file or a folder, in which only what some file system forbids is changed. */
export const diskName = (name: string): string =>
  name.replace(/[\p{Cc}<>:"/\\|?*%]|[. ]$/gu, (mark) => `%${mark.charCodeAt(0).toString(16).padStart(2, '0')}`);

/** Of two learners with one id, the earlier keeps it. Folders also differ on a disk that ignores letter case. */
export function withOwnIds(learners: Omit<Learner, 'folder'>[]): Learner[] {
  const [ids, folders] = [new Set<string>(), new Set<string>()];
  return learners.map((learner) => {
    let { id } = learner;
    for (let count = 1; ids.has(id); count++) id = `${learner.id} (${(count === 1 && learner.name) || count})`;
    ids.add(id);
    const plain = diskName(id);
    const isFree = !folders.has(plain.toLowerCase()) && Buffer.byteLength(plain) <= LIMITS.nameLength;
    const name = isFree ? plain : `${[...plain].slice(0, 50).join('')}~${hashOf([id]).slice(0, 8)}`;
    folders.add(name.toLowerCase());
    return { ...learner, id, folder: `students/${name}` };
  });
}

/** The learners that an override or a fix names: one, or a group. `place` says where the name stands. */
export type Finder = (id: string, place: string) => Learner[];

/** Ids that are one character apart are two people's, so only another way of writing the same one is offered. */
function adviceOn(id: string, learners: Learner[]): string {
  const plain = (text: string): string => spelling(text).replace(/(?<!\d)0+(?=\d)/g, '');
  const meant = learners.filter(({ id: own, name = '', aliases = [] }) =>
    [own, name, ...aliases].map(plain).includes(plain(id)),
  );
  return meant.length === 1 ? `Did you mean "${meant[0]?.id}"?` : 'Use an id from grades.csv or the roster.';
}

/** `others` are people who have no row unless they are named. A name that fits nobody is an error: it would be lost. */
export function finderOf(learners: Learner[], others: Learner[]): Finder {
  const folded = (keys: string[] = []): string[] => keys.map((key) => key.toLowerCase());
  const index = (some: Learner[], keysOf: (learner: Learner) => string[]) =>
    groupBy(
      some.flatMap((learner) => [...new Set(keysOf(learner))].map((key) => ({ key, learner }))),
      ({ key }) => key,
    );
  const exact = index(learners, ({ id }) => [id]);
  const inOrder = [
    index(learners, ({ id, folder }) => folded([id, folder.replace('students/', '')])),
    index(learners, ({ aliases, entry }) => folded([...(aliases ?? []), ...(entry?.ids ?? [])])),
    index(others, ({ id, aliases = [] }) => folded([id, ...aliases])),
  ];
  const groups = index(learners, ({ groupIds }) => folded(groupIds));

  return (stated, place) => {
    // A sheet that toolgrade wrote has an apostrophe before an id that looks like a formula.
    const id = stated.replace(/^'(?=[=+@-])|(?<=^\d+)\.0+$/, '');
    const key = id.toLowerCase();
    const [found, rival] = exact.get(id) ?? inOrder.map((each) => each.get(key)).find(Boolean) ?? [];
    if (found && rival)
      throw new InputError(
        `${place}: "${id}" could be ${found.learner.id} or ${rival.learner.id}. Use the id in grades.csv.`,
      );
    const named = found ? [found] : groups.get(key);
    if (!named) throw new InputError(`${place}: unknown id "${id}". ${adviceOn(id, [...learners, ...others])}`);
    return named.map(({ learner }) => learner);
  };
}

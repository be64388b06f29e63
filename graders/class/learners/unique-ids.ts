// Each learner has an id and a folder that no other has.
import { hashOf } from '../../base/hash.ts';
import { LIMITS } from '../../base/limits.ts';
import type { Enrolled, Learner } from './row.ts';

/** A name for a file or a folder, in which only what some file system forbids is changed. */
export const diskName = (name: string): string =>
  name.replace(/[\p{Cc}<>:"/\\|?*%]|[. ]$/gu, (mark) => `%${mark.charCodeAt(0).toString(16).padStart(2, '0')}`);

/** Of two learners with one id, the earlier keeps it. Folders also differ on a disk that ignores letter case. */
export function withOwnIds(learners: Enrolled[]): Learner[] {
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

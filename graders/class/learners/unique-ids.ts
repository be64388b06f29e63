// Gives each learner a unique id and a unique output folder.
import { hashOf } from '../../base/hash.ts';
import { LIMITS } from '../../base/limits.ts';
import type { Learner, LearnerDraft } from './row.ts';

/** Percent-encodes the characters that some file systems forbid in a name. */
export const safeFileName = (name: string): string =>
  name.replace(/[\p{Cc}<>:"/\\|?*%]|[. ]$/gu, (char) => `%${char.charCodeAt(0).toString(16).padStart(2, '0')}`);

/**
 * If two learners have the same id, the later one gets their name or a number as a suffix. A folder name that is too
 * long, or is taken when letter case is ignored, is cut short and ends with a hash of the id.
 */
export function withUniqueIds(learners: LearnerDraft[]): Learner[] {
  const [ids, folders] = [new Set<string>(), new Set<string>()];
  return learners.map((learner) => {
    let { id } = learner;
    for (let count = 1; ids.has(id); count++) id = `${learner.id} (${(count === 1 && learner.name) || count})`;
    ids.add(id);
    const plain = safeFileName(id);
    const isFree = !folders.has(plain.toLowerCase()) && Buffer.byteLength(plain) <= LIMITS.nameLength;
    const name = isFree ? plain : `${[...plain].slice(0, 50).join('')}~${hashOf([id]).slice(0, 8)}`;
    folders.add(name.toLowerCase());
    return { ...learner, id, folder: `students/${name}` };
  });
}

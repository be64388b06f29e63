import { learnerFinder } from '../identity/find.ts';
import { qualifiedId } from '../identity/ids.ts';
import type { Learner } from '../learners/row.ts';

/** Finds an id that means exactly these learners in marks.csv: one of a learner's own, or their group's name. */
export function referenceTo(
  learners: Learner[],
  everyone: Learner[],
  isUsable = (_id: string) => true,
): string | undefined {
  const [first, second] = learners;
  if (!first) return undefined;
  const ids = second
    ? (first.groupIds ?? []).flatMap((group) => [`group:${group}`, group, `group ${group}`])
    : [first.id, ...first.ids.flatMap((id) => [qualifiedId(id), `${id.kind} ${id.value}`])];
  const find = learnerFinder(everyone);
  return ids.filter(isUsable).find((id) => {
    const found = find({ id, place: '' }).learners;
    return found.length === learners.length && found.every((learner) => learners.includes(learner));
  });
}

// Finds the learners that an instructor means by an id in an overrides file, or by a name in the --fixes folder.
import { groupBy } from '../../base/group.ts';
import { listInWords } from '../../base/show.ts';
import type { Learner } from '../learners/row.ts';
import { normalizeId, qualifiedId } from './ids.ts';
import { normalizeName } from './names.ts';

/**
 * A learner id that the instructor wrote, the name beside it if there is one, and the file and line for error messages.
 */
export interface LearnerReference {
  id: string;
  name?: string;
  place: string;
}

/**
 * Finds one learner or a group's members. If the id fits several, it returns all of them and explains why in
 * `ambiguity`. If it fits nobody, `unknown` has the message.
 */
type LearnerFinder = (reference: LearnerReference) => { learners: Learner[]; ambiguity?: string; unknown?: string };

function indexBy(learners: Learner[], keysOf: (learner: Learner) => string[]): (key: string) => Learner[] {
  const pairs = learners.flatMap((learner) => keysOf(learner).map((key) => ({ key, learner })));
  const byKey = groupBy(pairs, ({ key }) => key.toLowerCase());
  return (key) => {
    const found = byKey.get(key.toLowerCase()) ?? [];
    // An exact match wins, because two of Canvas's anonymous ids may differ only in letter case.
    const exact = found.filter((pair) => pair.key === key);
    return [...new Set((exact.length > 0 ? exact : found).map(({ learner }) => learner))];
  };
}

export function learnerFinder(everyone: Learner[]): LearnerFinder {
  const byId = indexBy(everyone, ({ id, folder, ids }) => [
    ...[id, folder.replace('students/', '')],
    ...ids.flatMap((each) => [each.value, qualifiedId(each), `${each.kind} ${each.value}`]),
  ]);
  const byGroup = indexBy(everyone, ({ groupIds = [] }) =>
    groupIds.flatMap((id) => [id, `group:${id}`, `group ${id}`]),
  );

  return ({ id: stated, name, place }) => {
    // This drops the apostrophe that guards an id such as `=a` in a sheet, and the `.0` that a spreadsheet may add.
    const id = stated.replace(/^'(?=[=+@-])|(?<=^\d+)\.0+$/, '').replace(/^Participant\s(?=\d+$)/i, 'moodle:');
    const [people, group] = [byId(id), byGroup(id)];
    const all = [...new Set([...people, ...group])];
    if (all.length === 0) return { learners: [], unknown: `${place}: unknown id "${id}". ${suggestId(id, everyone)}` };
    if (all.length === 1 || people.length === 0) return { learners: all };
    const named = people.filter((learner) => name && normalizeName(learner.name ?? '') === normalizeName(name));
    if (named.length === 1) return { learners: named };

    const choices = people.map((learner) => {
      const label = learner.ids.map(qualifiedId).find((each) => byId(each).length === 1);
      return `"${label ?? learner.id}"${learner.name ? ` for ${learner.name}` : ''}`;
    });
    const advice = listInWords([...choices, ...(group.length > 0 ? [`"group:${id}"`] : [])], 'or');
    return { learners: all, ambiguity: `${place}: "${id}" fits more than one learner. Write ${advice}.` };
  };
}

function suggestId(id: string, learners: Learner[]): string {
  const meant = learners.filter(({ id: own, name = '', ids }) =>
    [own, name, ...ids.map(({ value }) => value)].map(normalizeId).includes(normalizeId(id)),
  );
  return meant.length === 1 ? `Did you mean "${meant[0]?.id}"?` : 'Use an id from grades.csv or the roster.';
}

// Finds the learners that an instructor means by an id in the overrides, or by the name of a fix.
import { InputError } from '../../base/errors.ts';
import { groupBy } from '../../base/group.ts';
import { inWords } from '../../base/show.ts';
import type { Learner } from '../learners/row.ts';
import { labelOf, looseValue } from './ids.ts';
import { spelling } from './names.ts';

/** Where an id is written, and the name beside it if there is one. */
export interface Reference {
  id: string;
  name?: string;
  place: string;
}

/** One learner, or a group. With `doubt`, the id fits more than one, and `learners` are all that it could mean. */
export type Finder = (reference: Reference) => { learners: Learner[]; doubt?: string };

function index(learners: Learner[], keysOf: (learner: Learner) => string[]): (key: string) => Learner[] {
  const pairs = learners.flatMap((learner) => keysOf(learner).map((key) => ({ key, learner })));
  const byKey = groupBy(pairs, ({ key }) => key.toLowerCase());
  return (key) => {
    const found = byKey.get(key.toLowerCase()) ?? [];
    // Letter case is all that tells two of Canvas's anonymous ids apart.
    const exact = found.filter((pair) => pair.key === key);
    return [...new Set((exact.length > 0 ? exact : found).map(({ learner }) => learner))];
  };
}

/** An id that fits nobody is an error, since what the instructor wrote would be lost. */
export function finderOf(everyone: Learner[]): Finder {
  const byId = index(everyone, ({ id, folder, ids }) => [
    ...[id, folder.replace('students/', '')],
    ...ids.flatMap((each) => [each.value, labelOf(each), `${each.kind} ${each.value}`]),
  ]);
  const byGroup = index(everyone, ({ groupIds = [] }) => groupIds.flatMap((id) => [id, `group:${id}`, `group ${id}`]));

  return ({ id: stated, name, place }) => {
    // A sheet that toolgrade wrote has an apostrophe before an id that looks like a formula.
    const id = stated.replace(/^'(?=[=+@-])|(?<=^\d+)\.0+$/, '').replace(/^Participant\s(?=\d+$)/i, 'moodle:');
    const [people, group] = [byId(id), byGroup(id)];
    const all = [...new Set([...people, ...group])];
    if (all.length === 0) throw new InputError(`${place}: unknown id "${id}". ${adviceOn(id, everyone)}`);
    if (all.length === 1 || people.length === 0) return { learners: all };
    const named = people.filter((learner) => name && spelling(learner.name ?? '') === spelling(name));
    if (named.length === 1) return { learners: named };

    const choices = people.map((learner) => {
      const label = learner.ids.map(labelOf).find((each) => byId(each).length === 1);
      return `"${label ?? learner.id}"${learner.name ? ` for ${learner.name}` : ''}`;
    });
    const advice = inWords([...choices, ...(group.length > 0 ? [`"group:${id}"`] : [])], 'or');
    return { learners: all, doubt: `${place}: "${id}" fits more than one learner. Write ${advice}.` };
  };
}

function adviceOn(id: string, learners: Learner[]): string {
  const meant = learners.filter(({ id: own, name = '', ids }) =>
    [own, name, ...ids.map(({ value }) => value)].map(looseValue).includes(looseValue(id)),
  );
  return meant.length === 1 ? `Did you mean "${meant[0]?.id}"?` : 'Use an id from grades.csv or the roster.';
}

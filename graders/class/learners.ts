import { groupBy } from '../base/group.ts';
import type { HandIn } from './download/download.ts';
import type { Learner } from './row.ts';
import { matchPeople, type Person } from './sheets/people.ts';

const byId = new Intl.Collator('en', { numeric: true });

/** Everyone who handed in, and everyone else on the roster, in the order of their ids. */
export function enrol(handIns: HandIn[], roster?: Person[]): Learner[] {
  const owners = matchPeople(roster ?? [], handIns);
  const claims = groupBy(handIns.entries(), ([index]) => String(owners[index]?.row.line));
  const present = handIns.map((handIn, index): Learner => {
    const { id, name, platform, isLate } = handIn;
    const owner = owners[index];
    const rivals = (claims.get(String(owner?.row.line)) ?? []).flatMap(([, other]) =>
      other === handIn ? [] : other.id,
    );
    const notes = [
      ...(roster && !owner ? ['Not matched to anyone on the roster.'] : []),
      ...(owner && rivals.length > 0 ? [`Claims the same learner on the roster as ${rivals.join(', ')}.`] : []),
    ];
    return { id, name: owner?.name || name, platform, aliases: owner?.ids, handIn, isLate, overrides: [], notes };
  });
  const matched = new Set(owners);
  const absent = (roster ?? [])
    .filter((person) => !matched.has(person))
    .map(({ ids, name }): Learner => ({ id: ids[0] ?? name, name, aliases: ids, overrides: [], notes: [] }));
  return [...present, ...absent].sort((a, b) => byId.compare(a.id, b.id));
}

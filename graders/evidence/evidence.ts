import type { Case, Run } from '../lab/case.ts';
import type { Check } from '../lab/check.ts';
import type { LanguageName } from '../run/language.ts';
import type { Place } from '../run/outcome.ts';

/** Everything that was observed of a submission. Checks are pure functions of this. */
export interface Evidence {
  language: LanguageName;
  /** Where each of the lab's parts is declared. */
  places: Record<string, Place>;
  /** The runs of each case that was tried, by the case's name, the likeliest conversation first. */
  runs: Record<string, Run[]>;
  /** Why each live check that was not run was not, by check id. */
  notRun: Record<string, string>;
  /** The files that were loaded or run. */
  filesUsed: string[];
  requireCalls: Place[];
}

/** Each case of `checks`, in their order, with its name: the first check's word for it, made unique if need be. */
export function namedCases(checks: Check[]): Map<Case, string> {
  const names = new Map<Case, string>();
  const taken = new Set<string>();
  for (const { id, cases } of checks) {
    for (const [key, value] of Object.entries(cases)) {
      for (const [index, testCase] of [value].flat().entries()) {
        if (names.has(testCase)) continue;
        const plain = Array.isArray(value) ? `${key} ${index + 1}` : key;
        const name = taken.has(plain) ? `${id} ${plain}` : plain;
        names.set(testCase, name);
        taken.add(name);
      }
    }
  }
  return names;
}

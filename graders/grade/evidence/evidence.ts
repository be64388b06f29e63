import type { Case, Run } from '../../lab/case.ts';
import type { Check } from '../../lab/check.ts';
import type { LanguageName } from '../../run/language.ts';
import type { Place } from '../../run/outcome.ts';

/** Everything that was recorded while a submission ran. Checks are pure functions of this. */
export interface Evidence {
  language: LanguageName;
  /** The submission's hash. It picks each value that a test case leaves to chance with `oneOf`. */
  seed: string;
  /** Where the learner declares each export or file that the lab asks for, by its name in the lab's `parts`. */
  places: Record<string, Place>;
  /** Each test case's runs, by the case's name. The run in the best-matching conversation comes first. */
  runs: Record<string, Run[]>;
  /** For each live check that was skipped, by check id, the reason. */
  notRun: Record<string, string>;
  /** The files that were loaded or run. */
  filesUsed: string[];
  /** Where the learner's code calls `require`. */
  requireCalls: Place[];
}

/**
 * Names every test case of `checks`, in order. A case is named by its key in the first check that uses it, with that
 * check's id in front if the name is already taken.
 */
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

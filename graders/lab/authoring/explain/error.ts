// Chooses the hint for an error in the learner's program, from a list of patterns for the error's text.
import type { Place } from '../../../run/outcome.ts';
import type { WithSource } from '../../case.ts';

/** Where an error was raised, with the text of that line. */
export interface ErrorSite {
  run: WithSource;
  where?: Place;
  line: string;
}

/** A pattern for an error's text, and what to say of it. `groups` are what the pattern captured. */
export type ErrorHint = [pattern: RegExp, explain: (site: ErrorSite, ...groups: string[]) => string | undefined];

export function hintForError(explanations: ErrorHint[], detail: string, site: ErrorSite): string | undefined {
  for (const [pattern, explain] of explanations) {
    const match = pattern.exec(detail.slice(0, 500));
    const hint = match && explain(site, ...match.slice(1).map((group) => group ?? ''));
    if (hint) return hint;
  }
  return undefined;
}

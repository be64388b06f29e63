import type { Seen } from '../../lab/case.ts';
import type { Place } from '../../run/outcome.ts';

/** An error, with the line that raised it. */
export interface Raised {
  run: Seen;
  where?: Place;
  line: string;
}

/** A pattern for an error's text, and what to say of it. `parts` are the pattern's groups. */
export type Explanation = [pattern: RegExp, explain: (raised: Raised, ...parts: string[]) => string | undefined];

export function explained(explanations: Explanation[], detail: string, raised: Raised): string | undefined {
  for (const [pattern, explain] of explanations) {
    const match = pattern.exec(detail.slice(0, 500));
    const hint = match && explain(raised, ...match.slice(1).map((part) => part ?? ''));
    if (hint) return hint;
  }
  return undefined;
}

import type { Words } from '../../graders/run/language.ts';
import { programHints } from './program.ts';
import { roundTripHints } from './round-trip.ts';
import { stretchHints } from './stretch.ts';
import { toolHints } from './tools.ts';

/** The hint for each mistake, in a language's own words. A hint teaches; it never gives the solution's line. */
export const hintsFor = (words: Words) => ({
  ...programHints(words),
  ...toolHints(words),
  ...roundTripHints(words),
  ...stretchHints(words),
});

/** These codes are stored in results, so they never change. */
export type Mistake = keyof ReturnType<typeof hintsFor>;

// A file that does not load fails the first check that uses it, although the broken line may belong to a later step.

import type { Check } from '../../lab/check.ts';
import type { Course } from '../../lab/course/course.ts';

const MAX_LINE_LENGTH = 300;

/**
 * Returns the last handout step whose pattern matches the declaration that failed to load, looking at the check's own
 * step and later ones. `lines` are the file's lines, up to and including the broken one.
 */
export function stepOfLine(lines: string[], check: Check, { lab, checks }: Course): string {
  const lastUnindented = lines.findLastIndex((line) => /^\w/.test(line));
  const declaration = lines.slice(Math.max(0, lastUnindented));
  const later = checks
    .slice(checks.indexOf(check))
    .findLast(({ step }) => declaration.some((line) => lab.stepPatterns?.[step]?.test(line.slice(0, MAX_LINE_LENGTH))));
  return (later ?? check).step;
}

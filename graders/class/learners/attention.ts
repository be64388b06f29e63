// Decides what goes under "Needs attention": what a person can still act on.
import { groupBy } from '../../base/group.ts';
import type { ClassResults, LearnerRow, Rubric } from './row.ts';

export interface Attention {
  /** Learners with something to act on, and what it is. */
  noted: { row: LearnerRow; notes: string[] }[];
  /** Those who handed in nothing and have no score. */
  missing: LearnerRow[];
  /** Sets of learners who handed in exactly the same files, and are not all in one group. */
  identical: LearnerRow[][];
  /** Everyone who is in any of these lists. */
  rows: Set<LearnerRow>;
}

export const IDENTICAL_FILES = 'handed in exactly the same files, and are not all in one group.';

const ownOverrides = ({ overrides }: LearnerRow): LearnerRow['overrides'] => overrides.filter(({ rule }) => !rule);

/** Which files were graded no longer matters once the work has every point, or the score was decided in another way. */
function openNotes(row: LearnerRow, { checks, countBonus }: Rubric): string[] {
  const { status, score, result, notes, fileNotes } = row;
  const counted = checks.filter(({ tier }) => tier === 'required' || (countBonus && tier === 'bonus'));
  const hasEveryPoint = counted.every(({ id, maxPoints }) =>
    result?.checks.some((check) => check.id === id && check.points >= maxPoints),
  );
  const isDecided = status === 'missing' || ownOverrides(row).some(({ kind }) => kind === 'score');
  return score !== undefined && (hasEveryPoint || isDecided)
    ? notes.filter((note) => !fileNotes.includes(note))
    : notes;
}

/** A set is settled once each learner in it has a row of their own in the overrides, even if that is only a comment. */
function identicalSets(rows: LearnerRow[]): LearnerRow[][] {
  const withWork = rows.filter(({ result, isStarter }) => result && !isStarter);
  return [...groupBy(withWork, ({ work, workBeforeFix }) => workBeforeFix || work).values()].filter(
    (same) =>
      new Set(same.map((row) => row.group ?? row)).size > 1 &&
      same.some((row) => ownOverrides(row).every(({ shown }) => shown)),
  );
}

export function attentionOf({ rows, rubric }: Pick<ClassResults, 'rows' | 'rubric'>): Attention {
  const all = rows.map((row) => ({ row, notes: openNotes(row, rubric) }));
  const noted = all.filter(({ notes }) => notes.length > 0);
  const missing = all.filter(({ row, notes }) => row.score === undefined && notes.length === 0).map(({ row }) => row);
  const identical = identicalSets(rows);
  return {
    noted,
    missing,
    identical,
    rows: new Set([...noted.map(({ row }) => row), ...missing, ...identical.flat()]),
  };
}

// Decides what goes under "Needs attention": what a person can still act on.
import { groupBy } from '../../base/group.ts';
import type { ClassResults, ClassRubric, LearnerRow } from './row.ts';

export interface NeedsAttention {
  /** Learners with something to act on, and what it is. */
  noted: { row: LearnerRow; notes: string[] }[];
  /** The learners who submitted nothing and have no score. */
  missing: LearnerRow[];
  /** Sets of learners who handed in exactly the same files, and are not all in one group. */
  identical: LearnerRow[][];
  /** Everyone who is in any of these lists, the most urgent first. */
  rows: Set<LearnerRow>;
}

export const IDENTICAL_FILES = 'handed in exactly the same files, and are not all in one group.';

const individualOverrides = ({ overrides }: LearnerRow): LearnerRow['overrides'] =>
  overrides.filter(({ isRule }) => !isRule);

/**
 * Returns the notes on a learner that still need the instructor's attention. Notes about which files were graded are
 * dropped if the work has every point, or the score comes from an override or is a zero for missing work.
 */
function unresolvedNotes(row: LearnerRow, { checks, countBonus }: ClassRubric): string[] {
  const { status, score, result, notes, fileNotes } = row;
  const counted = checks.filter(({ tier }) => tier === 'required' || (countBonus && tier === 'bonus'));
  const hasEveryPoint = counted.every(({ id, maxPoints }) =>
    result?.checks.some((check) => check.id === id && check.points >= maxPoints),
  );
  const isDecided = status === 'missing' || individualOverrides(row).some(({ kind }) => kind === 'score');
  return row.isExcused || (score !== undefined && (hasEveryPoint || isDecided))
    ? notes.filter((note) => !fileNotes.includes(note))
    : notes;
}

/**
 * Finds sets of learners who submitted identical files and are not all in one group. A set is no longer reported once
 * each learner in it has their own row in an overrides file, even if that row is only a comment.
 */
function findIdenticalSubmissions(rows: LearnerRow[]): LearnerRow[][] {
  const withWork = rows.filter(({ result, isStarter }) => result && !isStarter);
  return [...groupBy(withWork, ({ work, workBeforeFix }) => workBeforeFix || work).values()].filter(
    (same) =>
      new Set(same.map((row) => row.group ?? row)).size > 1 &&
      // Only a row in the sheet of written answers has `beside`, and such a row does not count.
      same.some((row) => individualOverrides(row).every(({ beside }) => beside)),
  );
}

const lacksGrade = ({ score, isExcused }: LearnerRow): boolean => score === undefined && !isExcused;

export function findLearnersNeedingAttention({ rows, rubric }: Pick<ClassResults, 'rows' | 'rubric'>): NeedsAttention {
  const all = rows.map((row) => ({ row, notes: unresolvedNotes(row, rubric) }));
  // Those who are left without a score come first.
  const noted = all
    .filter(({ notes }) => notes.length > 0)
    .sort((a, b) => Number(lacksGrade(b.row)) - Number(lacksGrade(a.row)));
  const missing = all.filter(({ row, notes }) => lacksGrade(row) && notes.length === 0).map(({ row }) => row);
  const identical = findIdenticalSubmissions(rows);
  return {
    noted,
    missing,
    identical,
    rows: new Set([...noted.map(({ row }) => row), ...identical.flat(), ...missing]),
  };
}

// Computes the class statistics that both class.md and class.html show.
import { groupBy } from '../../base/group.ts';
import { countInWords, listInWords } from '../../base/show.ts';
import { isFullyCredited } from '../../grade/result/result.ts';
import {
  type ClassResults,
  type ClassRubric,
  checkIdsInTier,
  isScored,
  type LearnerRow,
  mistakesOf,
  type ResultSummary,
  statusOf,
} from '../learners/row.ts';

/** How many of a mistake's hints are shown, and how many learners are named before their list is folded. */
export const MAX_HINTS = 3;
export const MAX_NAMES_BEFORE_COLLAPSING = 12;

export const gradedRows = (rows: LearnerRow[]): LearnerRow[] => rows.filter(({ result }) => result);

export const formatPercent = (part: number, whole: number): string => `${Math.round((100 * part) / whole)}%`;

export function meanAndMedianScore(rows: LearnerRow[]): { mean: string; median: string } | undefined {
  const scores = rows.flatMap(({ score }) => score ?? []).sort((a, b) => a - b);
  if (scores.length === 0) return undefined;
  const at = (index: number): number => scores[index] ?? 0;
  const middle = (scores.length - 1) / 2;
  const median = (at(Math.floor(middle)) + at(Math.ceil(middle))) / 2;
  const mean = scores.reduce((sum, score) => sum + score, 0) / scores.length;
  return { mean: mean.toFixed(1), median: String(Number(median.toFixed(2))) };
}

export function classSummary(rows: LearnerRow[]): string {
  const counts = [...groupBy(rows, statusOf)].sort().map(([status, some]) => `${some.length} ${status}`);
  const stats = meanAndMedianScore(rows);
  return `${countInWords(rows.length, 'learner')}: ${counts.join(', ')}.${stats ? ` Mean ${stats.mean}, median ${stats.median}.` : ''}`;
}

const histogramBucketOf = (score: number, { maxScore }: ClassRubric): number =>
  Math.min(10, Math.floor((10 * score) / maxScore));

/** Counts the scores in ten buckets of 10% each, lowest first, plus an eleventh for full marks or more. */
export function scoreDistribution({ rows, rubric }: ClassResults): { label: string; from: number; count: number }[] {
  const tenths = rows.filter(isScored).map(({ score }) => histogramBucketOf(score, rubric));
  const top = rubric.countBonus ? '100% or more' : '100%';
  return Array.from({ length: 11 }, (_, tenth) => ({
    label: tenth === 10 ? top : `${10 * tenth}–${10 * tenth + 9}%`,
    from: 10 * tenth,
    count: tenths.filter((each) => each === tenth).length,
  }));
}

export interface CommonMistake {
  code: string;
  rows: LearnerRow[];
  checks: string[];
  isRequired: boolean;
  /** The failure message, if everyone who made this mistake got the same one. Otherwise it names the failed checks. */
  heading: string;
  /** Each hint that was given for this mistake, with how many learners got it, the commonest first. */
  hints: { hint: string; count: number }[];
}

/**
 * Groups the class's failed checks by mistake code, commonest first. Mistakes made only in optional checks come last.
 */
export function commonMistakes({ rows, rubric }: ClassResults): CommonMistake[] {
  const required = checkIdsInTier(rubric, 'required');
  const made = rows.flatMap((row) => mistakesOf(row).map((check) => ({ row, check })));
  return [...groupBy(made, ({ check }) => check.mistake ?? '')]
    .map(([code, cases]) => ({
      code,
      rows: [...new Set(cases.map(({ row }) => row))],
      checks: [...new Set(cases.map(({ check }) => check.id))],
      isRequired: cases.some(({ check }) => required.has(check.id)),
      heading: mistakeHeading(cases.map(({ check }) => check)),
      hints: [...groupBy(cases, ({ check }) => check.hint ?? '')]
        .map(([hint, same]) => ({ hint, count: new Set(same.map(({ row }) => row)).size }))
        .sort((a, b) => b.count - a.count),
    }))
    .sort((a, b) => Number(b.isRequired) - Number(a.isRequired) || b.rows.length - a.rows.length);
}

function mistakeHeading(failures: ResultSummary['checks']): string {
  const [messages, ids] = [new Set(failures.map(({ message }) => message)), new Set(failures.map(({ id }) => id))];
  return messages.size === 1 ? (failures[0]?.message ?? '') : `In ${listInWords([...ids], 'or')}. The details differ.`;
}

export const PASS_RATE_STATUSES = ['passed', 'failed', 'blocked'] as const;
export type PassRate = ClassRubric['checks'][number] & Record<(typeof PASS_RATE_STATUSES)[number], number>;

/**
 * Returns a check's status after the overrides. An overridden check has passed if it has all of its points, and has
 * failed otherwise.
 */
export function markedStatusOf(
  { result }: LearnerRow,
  { id, maxPoints }: ClassRubric['checks'][number],
): string | undefined {
  const check = result?.checks.find((each) => each.id === id);
  if (check && isFullyCredited({ points: check.points, maxPoints })) return 'passed';
  return check?.isAdjusted ? 'failed' : check?.status;
}

export const passRates = ({ rows, rubric }: ClassResults): PassRate[] =>
  rubric.checks.map((check) => {
    const statuses = rows.map((row) => markedStatusOf(row, check));
    const count = (wanted: string): number => statuses.filter((status) => status === wanted).length;
    return { ...check, passed: count('passed'), failed: count('failed'), blocked: count('blocked') };
  });

/**
 * For one lab-specific table in the learners' reports, `labels` gives each row label and the learners for whom a row
 * with that label shows a problem. `rows` are all the learners whose report has the table.
 */
export interface FlaggedRowCounts {
  title: string;
  rows: LearnerRow[];
  labels: { label: string; rows: LearnerRow[] }[];
}

export function countFlaggedRows({ rows }: ClassResults): FlaggedRowCounts[] {
  const all = rows.flatMap((row) => (row.result?.flags ?? []).map((flag) => ({ ...flag, row })));
  return [...groupBy(all, ({ table }) => table)].map(([title, flags]) => ({
    title,
    rows: [...new Set(flags.map(({ row }) => row))],
    labels: [...groupBy(flags, ({ label }) => label)]
      .map(([label, same]) => ({
        label,
        rows: [...new Set(same.flatMap(({ isFlagged, row }) => (isFlagged ? row : [])))],
      }))
      .sort((a, b) => b.rows.length - a.rows.length),
  }));
}

/** A link to one of a learner's files, from the output folder. */
export const linkPath = ({ folder }: LearnerRow, file: string): string =>
  `${encodeURI(folder).replace(/[()#&]/g, (character) => `%${character.charCodeAt(0).toString(16)}`)}/${file}`;

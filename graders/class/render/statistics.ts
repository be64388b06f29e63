// Computes the class statistics that both class.md and class.html show.
import { groupBy, mostCommon } from '../../base/group.ts';
import {
  type ClassResults,
  idsInTier,
  isScored,
  type LearnerRow,
  mistakesOf,
  type Rubric,
  statusOf,
} from '../learners/row.ts';

export const needsAttention = ({ status, notes }: LearnerRow): boolean => status !== 'graded' || notes.length > 0;

export const gradedRows = (rows: LearnerRow[]): LearnerRow[] => rows.filter(({ result }) => result);

export const formatPercent = (part: number, whole: number): string => `${Math.round((100 * part) / whole)}%`;

export function meanAndMedianScore(rows: LearnerRow[]): { mean: string; median: string } | undefined {
  const scores = rows.flatMap(({ score }) => score ?? []).sort((a, b) => a - b);
  if (scores.length === 0) return undefined;
  const at = (index: number): number => scores[index] ?? 0;
  const median = (at((scores.length - 1) >> 1) + at(scores.length >> 1)) / 2;
  const mean = scores.reduce((sum, score) => sum + score, 0) / scores.length;
  return { mean: mean.toFixed(1), median: String(Number(median.toFixed(2))) };
}

export function classSummary(rows: LearnerRow[]): string {
  const counts = [...groupBy(rows, statusOf)].sort().map(([status, some]) => `${some.length} ${status}`);
  const stats = meanAndMedianScore(rows);
  return `${rows.length} learners: ${counts.join(', ')}.${stats ? ` Mean ${stats.mean}, median ${stats.median}.` : ''}`;
}

/** Counts the scores in ten buckets of 10% each, lowest first, plus an eleventh for full marks or more. */
export function scoreDistribution({ rows, rubric }: ClassResults): { label: string; from: number; count: number }[] {
  const tenths = rows.filter(isScored).map(({ score }) => Math.min(10, Math.floor((10 * score) / rubric.maxScore)));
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
  /** Messages and hints vary between submissions, so these are the most frequent ones. */
  message: string;
  hint: string;
}

/** Bonus work is optional, so a mistake in it ranks below every required one. */
export function commonMistakes({ rows, rubric }: ClassResults): CommonMistake[] {
  const required = idsInTier(rubric, 'required');
  const made = rows.flatMap((row) => mistakesOf(row).map((check) => ({ row, check })));
  return [...groupBy(made, ({ check }) => check.mistake ?? '')]
    .map(([code, cases]) => ({
      code,
      rows: [...new Set(cases.map(({ row }) => row))],
      checks: [...new Set(cases.map(({ check }) => check.id))],
      isRequired: cases.some(({ check }) => required.has(check.id)),
      message: mostCommon(cases.map(({ check }) => check.message ?? '')) ?? '',
      hint: mostCommon(cases.map(({ check }) => check.hint ?? '')) ?? '',
    }))
    .sort((a, b) => Number(b.isRequired) - Number(a.isRequired) || b.rows.length - a.rows.length);
}

export type PassRate = Rubric['checks'][number] & Record<'passed' | 'failed' | 'blocked', number>;

export function passRates({ rows, rubric }: ClassResults): PassRate[] {
  const results = groupBy(
    rows.flatMap(({ result }) => result?.checks ?? []),
    ({ id }) => id,
  );
  return rubric.checks.map((check) => {
    const count = (wanted: string): number =>
      results.get(check.id)?.filter(({ status }) => status === wanted).length ?? 0;
    return { ...check, passed: count('passed'), failed: count('failed'), blocked: count('blocked') };
  });
}

/** A link to one of a learner's files, from the output folder. */
export const linkPath = ({ folder }: LearnerRow, file: string): string =>
  `${encodeURI(folder).replace(/[()#&]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`)}/${file}`;

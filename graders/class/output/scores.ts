// Stores each learner's score after a run, so that the next run can list the scores that changed.
import * as z from 'zod';
import { writeFiles } from '../../base/write.ts';
import { type LearnerRow, statusOf } from '../learners/row.ts';
import { readValidatedJson } from './read.ts';

export const SCORES_FILE = '.scores.json';

export const earlierScores = (out: string): Map<string, string> =>
  new Map(readValidatedJson(z.array(z.tuple([z.string(), z.string()])), out, SCORES_FILE));

function scoreLabel(row: LearnerRow): string {
  const { status, score, bonus } = row;
  if (score === undefined) return statusOf(row);
  return `${score} (${bonus === undefined ? status : `bonus ${bonus}`})`;
}

/** Saves the scores, and returns a line for each one that differs from the last run's. */
export function recordScores(out: string, rows: LearnerRow[]): string[] {
  const before = earlierScores(out);
  const now = rows.map((row) => [row.id, scoreLabel(row)] as const);
  writeFiles(out, { [SCORES_FILE]: JSON.stringify(now) });
  return now.flatMap(([id, scoreText]) =>
    (before.get(id) ?? scoreText) === scoreText ? [] : `${id}: ${before.get(id)} → ${scoreText}`,
  );
}

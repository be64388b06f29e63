// Each learner's standing after the last run that finished, so that the next can say whose has moved.
import { z } from 'zod';
import { writeFiles } from '../../base/write.ts';
import { type Row, statusOf } from '../learners/row.ts';
import { readStored } from './stored.ts';

export const SCORES_FILE = '.scores.json';

export const earlierScores = (out: string): Map<string, string> =>
  new Map(readStored(z.array(z.tuple([z.string(), z.string()])), out, SCORES_FILE));

function standingOf(row: Row): string {
  const { status, score, bonus } = row;
  if (score === undefined) return statusOf(row);
  return `${score} (${bonus === undefined ? status : `bonus ${bonus}`})`;
}

/** Records the standings, and lists those that differ from the last run's. */
export function recordScores(out: string, rows: Row[]): string[] {
  const before = earlierScores(out);
  const now = rows.map((row) => [row.id, standingOf(row)] as const);
  writeFiles(out, { [SCORES_FILE]: JSON.stringify(now) });
  return now.flatMap(([id, standing]) =>
    (before.get(id) ?? standing) === standing ? [] : `${id}: ${before.get(id)} → ${standing}`,
  );
}

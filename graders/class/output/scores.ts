// Each learner's standing after the last run that finished, so that the next can say whose has moved.
import { z } from 'zod';
import { writeFiles } from '../../base/write.ts';
import type { Row } from '../learners/row.ts';
import { readStored } from './stored.ts';

const SCORES = '.scores.json';

export const earlierScores = (out: string): Map<string, string> =>
  new Map(readStored(z.array(z.tuple([z.string(), z.string()])), out, SCORES));

export const earlierHandIns = (out: string): string[] =>
  [...earlierScores(out)].flatMap(([id, standing]) => (standing.includes('missing') ? [] : id));

function standingOf({ status, score, bonus }: Row): string {
  if (score === undefined) return status;
  return `${score} (${bonus === undefined ? status : `bonus ${bonus}`})`;
}

/** Records the standings, and lists those that differ from the last run's. */
export function recordScores(out: string, rows: Row[]): string[] {
  const before = earlierScores(out);
  const now = rows.map((row) => [row.id, standingOf(row)] as const);
  writeFiles(out, { [SCORES]: JSON.stringify(now) });
  return now.flatMap(([id, standing]) =>
    (before.get(id) ?? standing) === standing ? [] : `${id}: ${before.get(id)} → ${standing}`,
  );
}

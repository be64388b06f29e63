// What `class` leaves for `publish`: each score with its comment, its report and whose it is.
import { z } from 'zod';
import { InputError } from '../../base/errors.ts';
import { commentOn } from '../learners/explain.ts';
import { isScored, type Row, type Rubric } from '../learners/row.ts';
import { readStored } from './stored.ts';

export const MARKS = '.marks.json';

const MARK = z.object({
  id: z.string(),
  name: z.string().optional(),
  platform: z.string().optional(),
  aliases: z.array(z.string()).optional(),
  /** Their Canvas user id, if a gradebook gave it, and the attachments that were graded. */
  canvasId: z.string().optional(),
  uploads: z.array(z.number()),
  isMissing: z.boolean(),
  score: z.number(),
  comment: z.string(),
  /** The report's path in the output folder. */
  report: z
    .string()
    .regex(/^students\/[^/\\]+\/report\.html$/)
    .optional(),
  /** What the grader found, in brief. With the comment, it is what makes one piece of feedback differ from another. */
  findings: z.string(),
});
export type Mark = z.infer<typeof MARK>;

const STORED = z.object({ maxScore: z.number().positive(), marks: z.array(MARK), unscored: z.array(z.string()) });
export type Marks = z.infer<typeof STORED>;

export function marksFile(rows: Row[], rubric: Rubric): string {
  const marks = rows.filter(isScored).map(
    (row): Mark => ({
      id: row.id,
      name: row.name,
      platform: row.platform,
      aliases: row.aliases,
      canvasId: row.entry?.platform === 'canvas' ? row.entry.ids[0] : undefined,
      uploads: row.uploads ?? [],
      isMissing: row.status === 'missing',
      score: row.score,
      comment: commentOn(row, rubric),
      report: row.result && `${row.folder}/report.html`,
      findings: row.result
        ? [row.result.submissionHash, ...row.result.checks.flatMap(({ mistake }) => mistake ?? [])].join()
        : '',
    }),
  );
  const unscored = rows.filter((row) => !isScored(row)).map(({ id, status }) => `${id} (${status})`);
  return JSON.stringify({ maxScore: rubric.maxScore, marks, unscored } satisfies Marks);
}

export function readMarks(out: string): Marks {
  const marks = readStored(STORED, out, MARKS);
  if (marks) return marks;
  throw new InputError(
    `${out} holds no finished grading to publish. Run toolgrade class first, or name its folder with --out.`,
  );
}

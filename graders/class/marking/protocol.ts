// What the marking page and its server say to each other. A learner is named by their `folder`. A mark is a row of
// marks.csv, and a rule is a mark for everyone who meets its conditions. A fix is a corrected copy of a learner's work.
import * as z from 'zod';
import type { GradebookChange } from '../gradebook/fill.ts';
import type { ClassResults } from '../learners/row.ts';

const CELLS_SCHEMA = z.partialRecord(
  z.enum(['mistake', 'late', 'check', 'points', 'score', 'scale', 'extension', 'reason']),
  z.string().max(2000),
);
export type MarkCells = z.infer<typeof CELLS_SCHEMA>;

/**
 * With `cells` alone this adds a row to marks.csv, which is a rule unless it has a `folder`. With `key` alone it removes
 * that row. With both it changes those cells, and so confirms the row for the work as it is now.
 */
const EDIT_SCHEMA = z.strictObject({
  key: z.string().optional(),
  cells: CELLS_SCHEMA.optional(),
  folder: z.string().optional(),
  /** Whether a new row is for all who share this learner's work. */
  isShared: z.boolean().optional(),
});
export type MarkEdit = z.infer<typeof EDIT_SCHEMA>;

export const MARKS_REQUEST = z.object({ version: z.string(), edits: z.array(EDIT_SCHEMA) });

const FIX_SCHEMA = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('edit'), files: z.record(z.string(), z.string()) }),
  z.object({ kind: z.literal('part'), hash: z.string() }),
  z.object({ kind: z.literal('upload'), files: z.record(z.string().regex(/^[^/\\]+$/), z.base64()) }),
  z.object({ kind: z.literal('remove') }),
]);
export type FixChoice = z.infer<typeof FIX_SCHEMA>;

export const FIX_REQUEST = z.object({ version: z.string(), folder: z.string(), fix: FIX_SCHEMA });
export const UNDO_REQUEST = z.object({ undo: z.int() });

/** A row of marks.csv. */
export interface SavedMark {
  /** Identifies the row by what is in it, so a row that someone else has changed is not found. */
  key: string;
  cells: MarkCells & { id?: string; section?: string };
  description: string;
  /** The learners that it names. */
  learners: { folder: string }[];
  /** Whether someone's score is withheld because their work or the points have changed since this mark was given. */
  isStale: boolean;
}

export interface Marked {
  results: ClassResults;
  marks: SavedMark[];
  /** Identifies everyone's work and the full marks. A change that was made to another version is refused. */
  version: string;
  /** For each set of written answers to mark, a learner who wrote it, and the name of their group if it is shared. */
  authors: { folder: string; group?: string }[];
  /** What the output folder has to upload. It is absent until the files have caught up with the marks. */
  upload?: {
    files: string[];
    notices: string[];
    changes?: GradebookChange[];
    /** The learners whose grade in the gradebook is left as it is, each with the reason. */
    kept: { folder: string; note: string }[];
  };
}

export interface PageState {
  /** Counts up with every change. */
  revision: number;
  progress: { done: number; total: number };
  /** Absent until the first grading has finished. */
  marked?: Marked;
  /** Why the instructor's files cannot be read just now. */
  problem?: string;
  /** The rows that an edit outside the page took out of marks.csv, and the undo that puts them back. */
  lost?: { count: number; undo: number };
}

/** The answer to a change. `undo` is the number to send back in order to undo it. */
export interface Saved {
  state: PageState;
  undo?: number;
}

/** The scores that some edits would give. */
export type Preview = { folder: string; score?: number }[];

/** A learner's work, for making a fix. */
export interface Work {
  /** The text files that were graded, with their secrets masked. */
  files: Record<string, string>;
  /** Each part of their upload that could be graded. */
  parts: { name: string; hash: string }[];
}

// What toolgrade stores in an output folder for its own use. A change to any of these needs a new `FORMAT_VERSION`, a
// migration in migrations.ts, and a folder from the last release among the fixtures.
import { z } from 'zod';
import { ID_KINDS, type IdKind } from '../identity/ids.ts';

export const FORMAT_VERSION = 3;

export const LEDGER_FILE = '.ledger.json';
export const MARKS_FILE = '.marks.json';
/** In each folder: the hashes that each file there may have if toolgrade wrote it, the newest last. */
export const HASHES_FILE = '.files.json';
/** A copy of `grades.csv` as it was written, to find a person's edits by. */
export const GRADES_COPY = '.grades.csv';

export const HASHES = z.record(z.string(), z.array(z.string()));

/** What earlier runs knew of one learner. Work is known by its hash, which is empty if there was none. */
const LEARNER = z.object({
  /** Their ids, each with its kind. */
  keys: z.array(z.string()),
  hasHandedIn: z.boolean().default(false),
  /** The work, the written answers by their check, and the overrides, as the last run showed them. */
  work: z.string().optional(),
  answers: z.record(z.string(), z.string()).default(() => ({})),
  overrides: z.string().optional(),
  /** For each override that has set a score or a check, the work that it was given for. */
  marks: z.record(z.string(), z.string()).default(() => ({})),
  /** A fix, and the work that it first replaced. */
  fix: z.object({ fix: z.string(), download: z.string() }).optional(),
  /** A change to their points that was typed into `grades.csv`, and the file that now has it. */
  edit: z.object({ change: z.string(), score: z.number().optional(), file: z.string() }).nullish(),
  /** The scores that the platform may have from toolgrade, oldest first, as shares of full marks. */
  shares: z.array(z.number()).default(() => []),
  /** A share that a person gave before toolgrade would have, and that so stays theirs. */
  byHand: z.number().nullish(),
  /** The comments that went into a worksheet. */
  comments: z.array(z.string()).default(() => []),
});
export type LearnerRecord = z.infer<typeof LEARNER>;
export const newRecord = (fields: z.input<typeof LEARNER>): LearnerRecord => LEARNER.parse(fields);

export const LEDGER = z.object({
  version: z.literal(FORMAT_VERSION),
  lab: z.string().optional(),
  /** The header of the Canvas column that was last filled in. */
  column: z.string().optional(),
  /** The Canvas assignment that was published to, by its course's address. */
  published: z.record(z.string(), z.string()),
  learners: z.array(LEARNER),
});
export type StoredLedger = z.infer<typeof LEDGER>;

/** A learner's score, with its comment, its report and whose it is. */
const MARK = z.object({
  id: z.string(),
  name: z.string().optional(),
  ids: z.array(z.object({ kind: z.enum(Object.keys(ID_KINDS) as IdKind[]), value: z.string() })),
  /** The Canvas attachments that were downloaded. */
  uploads: z.array(z.number()),
  /** The score is the zero of `missingIsZero`. */
  isAutomaticZero: z.boolean(),
  score: z.number(),
  /** Why the score is not to be posted. */
  hold: z.string().optional(),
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

/** What `class` leaves for `publish`. */
export const MARKS = z.object({
  maxScore: z.number().positive(),
  /** When the run started, in milliseconds since the epoch. */
  gradedAt: z.number(),
  /** The hash of each overrides file that was used, by its path from the output folder. */
  sheets: z.record(z.string(), z.string()),
  marks: z.array(MARK),
  unscored: z.array(z.string()),
});
export type Marks = z.infer<typeof MARKS>;

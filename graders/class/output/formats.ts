// Defines the hidden files that toolgrade keeps in an output folder. A change to any of their formats needs a new
// `FORMAT_VERSION`, a migration in migrations.ts, and an output folder from the last release among the fixtures.
import * as z from 'zod';
import { ID_KINDS, type IdKind } from '../identity/ids.ts';

export const FORMAT_VERSION = 3;

export const LEDGER_FILE = '.ledger.json';
export const MARKS_FILE = '.marks.json';
/**
 * Maps each file in a folder to the hashes of the contents that toolgrade wrote, newest last, so that edits can be
 * detected.
 */
export const HASHES_FILE = '.files.json';
/** A copy of grades.csv as toolgrade wrote it. Comparing the two shows what a person edited. */
export const GRADES_COPY_FILE = '.grades.csv';

export const FILE_HASHES_SCHEMA = z.record(z.string(), z.array(z.string()));

/**
 * One learner's history from earlier runs. Work is identified by its hash, which is empty if they handed in nothing.
 */
const LEARNER_SCHEMA = z.object({
  /** The learner's ids, each with its kind, such as `canvas:12`. */
  keys: z.array(z.string()),
  hasHandedIn: z.boolean().default(false),
  /** Hashes from the last run: of the work, of the written answers by check id, and of the overrides. */
  work: z.string().optional(),
  answers: z.record(z.string(), z.string()).default(() => ({})),
  overrides: z.string().optional(),
  /** For each override that sets a score or a check, the hash of the work that it was given for. */
  marks: z.record(z.string(), z.string()).default(() => ({})),
  /** The hashes of the instructor's corrected copy, and of the downloaded work that it first replaced. */
  fix: z.object({ fix: z.string(), download: z.string() }).optional(),
  /** A change to their points that was typed into `grades.csv`, and the file that now has it. */
  edit: z.object({ change: z.string(), score: z.number().optional(), file: z.string() }).nullish(),
  /** The scores that toolgrade may have sent to Canvas or Moodle, oldest first, as fractions of full marks. */
  shares: z.array(z.number()).default(() => []),
  /**
   * A score, as a fraction, that a person entered before toolgrade sent the same one. It still counts as the person's.
   */
  byHand: z.number().nullish(),
  /** The feedback comments that toolgrade wrote into a Moodle worksheet. */
  comments: z.array(z.string()).default(() => []),
});
export type LearnerRecord = z.infer<typeof LEARNER_SCHEMA>;
export const newLearnerRecord = (fields: z.input<typeof LEARNER_SCHEMA>): LearnerRecord => LEARNER_SCHEMA.parse(fields);

export const LEDGER_SCHEMA = z.object({
  version: z.literal(FORMAT_VERSION),
  lab: z.string().optional(),
  /** The header of the Canvas column that was last filled in. */
  column: z.string().optional(),
  /** Maps the URL of each Canvas course to the id of the assignment that grades were published to. */
  published: z.record(z.string(), z.string()),
  learners: z.array(LEARNER_SCHEMA),
});
export type StoredLedger = z.infer<typeof LEDGER_SCHEMA>;

/** All that `toolgrade publish` needs to post one learner's grade. */
const PUBLISHABLE_GRADE_SCHEMA = z.object({
  id: z.string(),
  name: z.string().optional(),
  ids: z.array(z.object({ kind: z.enum(Object.keys(ID_KINDS) as IdKind[]), value: z.string() })),
  /** The ids of the Canvas attachments that were downloaded and graded. */
  uploads: z.array(z.number()),
  /** Whether the score is a zero that the `missingIsZero` setting gave for missing work. */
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
  /** The submission's hash and its mistake codes. With `comment`, this shows whether the feedback has changed. */
  findings: z.string(),
});
export type PublishableGrade = z.infer<typeof PUBLISHABLE_GRADE_SCHEMA>;

/** The format of `.marks.json`, which `toolgrade class` writes and `toolgrade publish` reads. */
export const PUBLISHABLE_GRADES_SCHEMA = z.object({
  maxScore: z.number().positive(),
  /** When the run started, in milliseconds since the epoch. */
  gradedAt: z.number(),
  /** The hash of each overrides file that was used, by its path from the output folder. */
  sheets: z.record(z.string(), z.string()),
  marks: z.array(PUBLISHABLE_GRADE_SCHEMA),
  unscored: z.array(z.string()),
});
export type PublishableGrades = z.infer<typeof PUBLISHABLE_GRADES_SCHEMA>;

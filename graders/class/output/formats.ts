// Defines the hidden files that toolgrade keeps in an output folder. A change to any of their formats needs a new
// `FORMAT_VERSION`, a migration in upgrade/, and an output folder from the last release among the fixtures.
import * as z from 'zod';
import { ID_KINDS, type IdKind } from '../identity/ids.ts';

export const FORMAT_VERSION = 4;

export const LEDGER_FILE = '.ledger.json';
export const PUBLISHABLE_GRADES_FILE = '.marks.json';
/**
 * Maps each file in a folder to the hashes of the contents that toolgrade wrote, newest last, so that edits can be
 * detected.
 */
export const HASHES_FILE = '.files.json';

export const FILE_HASHES_SCHEMA = z.record(z.string(), z.array(z.string()));

/** One state of a learner's work. Each part is a hash, which is empty if they handed in nothing. */
const WORK_VERSION_SCHEMA = z.object({
  /** What was graded, and what was downloaded. They differ only under a fix: the instructor's corrected copy. */
  work: z.string(),
  download: z.string(),
  /** The written answers, by the id of their check. */
  answers: z.record(z.string(), z.string()),
  /** Another part of the upload that would earn more. */
  betterPart: z.string().optional(),
});
export type WorkVersion = z.infer<typeof WORK_VERSION_SCHEMA>;

/** What each check is worth, by its id, and what "the score" is out of. */
const FULL_MARKS_SCHEMA = z.record(z.string(), z.number());
export type FullMarks = z.infer<typeof FULL_MARKS_SCHEMA>;

/** What runs have shown from the time `at` on, in milliseconds since the epoch. */
export interface Shown<Value> {
  at: number;
  value: Value;
}
const historyOf = <Value>(value: z.ZodType<Value, Value>): z.ZodType<Shown<Value>[], Shown<Value>[]> =>
  z.array(z.object({ at: z.number(), value }));

/** One learner's history from earlier runs. */
const LEARNER_SCHEMA = z.object({
  /** The learner's ids, each with its kind, such as `canvas:12`. */
  keys: z.array(z.string()),
  /** Their id in the last grades.csv that had them. */
  id: z.string().optional(),
  hasHandedIn: z.boolean(),
  /** Each version of their work that a run has shown the instructor. */
  shown: historyOf(WORK_VERSION_SCHEMA),
  /** What the instructor saw when giving each mark, by its key: the work, and the full marks of what it sets. */
  marks: z.record(
    z.string(),
    z.object({ version: WORK_VERSION_SCHEMA, target: z.string().optional(), fullMarks: z.number().optional() }),
  ),
  /** The changes that were typed into their row of grades.csv, each with the file that now has it. */
  typed: z.array(z.object({ change: z.string(), columns: z.array(z.string()), file: z.string() })),
  /** The older format that the hashes of their work are from, until a run has compared those with the work itself. */
  hashFormat: z.literal([2, 3]).optional(),
  /** The scores that toolgrade may have sent to Canvas or Moodle, oldest first, as fractions of full marks. */
  shares: z.array(z.number()),
  /**
   * A score, as a fraction, that a person entered before toolgrade sent the same one. It still counts as the person's.
   */
  byHand: z.number().nullish(),
  /** The feedback comments that toolgrade wrote into a Moodle worksheet. */
  comments: z.array(z.string()),
});
export type LearnerRecord = z.infer<typeof LEARNER_SCHEMA>;

export function newLearnerRecord(keys: string[]): LearnerRecord {
  return { keys, hasHandedIn: false, shown: [], marks: {}, typed: [], shares: [], comments: [] };
}

export const LEDGER_SCHEMA = z.object({
  version: z.literal(FORMAT_VERSION),
  lab: z.string().optional(),
  /** The header of the Canvas column that was last filled in. */
  column: z.string().optional(),
  /** Maps the URL of each Canvas course to the id of the assignment that grades were published to. */
  published: z.record(z.string(), z.string()),
  fullMarks: historyOf(FULL_MARKS_SCHEMA),
  /** A copy of grades.csv as toolgrade wrote it. Comparing the two shows what a person typed. */
  grades: z.string(),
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
  score: z.union([z.number(), z.literal('EX')]),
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
  /** The hash of each overrides file and folder of fixes that was read, by its path from the output folder. */
  sheets: z.record(z.string(), z.string()),
  marks: z.array(PUBLISHABLE_GRADE_SCHEMA),
  unscored: z.array(z.string()),
});
export type PublishableGrades = z.infer<typeof PUBLISHABLE_GRADES_SCHEMA>;

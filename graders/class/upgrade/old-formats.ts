// Describes the ledgers, or records of earlier runs, in older output folders, and converts formats 1 and 2 into 3.
// Format 1 had only `.scores.json` and the results. Format 2 added a ledger that knew learners by their grades.csv id.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'csv-stringify/sync';
import * as z from 'zod';
import { hashOf } from '../../base/hash.ts';
import type { Files } from '../../base/write.ts';
import { idsOf } from '../identity/ids.ts';
import { HASHES_FILE, PUBLISHABLE_GRADES_FILE, type PublishableGrades } from '../output/formats.ts';
import { findGradeEdits } from '../output/grade-changes.ts';
import { readIfPresent, readValidatedJson } from '../output/read.ts';

export const SCORES_FILE = '.scores.json';

/** Each learner's last score by their id, as text such as `85 (bonus 12)`, `0 (missing)` or `unreadable`. */
export const earlierScores = (out: string): Map<string, string> =>
  new Map(readValidatedJson(z.array(z.tuple([z.string(), z.string()])), out, SCORES_FILE));

const FIX_SCHEMA = z.object({ fix: z.string(), download: z.string() });

const FORMAT_3_LEARNER_SCHEMA = z.object({
  keys: z.array(z.string()),
  hasHandedIn: z.boolean().default(false),
  work: z.string().optional(),
  answers: z.record(z.string(), z.string()).default(() => ({})),
  marks: z.record(z.string(), z.string()).default(() => ({})),
  fix: FIX_SCHEMA.optional(),
  edit: z.object({ change: z.string(), file: z.string() }).nullish(),
  shares: z.array(z.number()).default(() => []),
  byHand: z.number().nullish(),
  comments: z.array(z.string()).default(() => []),
});

export const FORMAT_3_SCHEMA = z.object({
  version: z.literal(3),
  lab: z.string().optional(),
  column: z.string().optional(),
  published: z.record(z.string(), z.string()),
  learners: z.array(FORMAT_3_LEARNER_SCHEMA),
});
export type Format3 = z.infer<typeof FORMAT_3_SCHEMA>;

export const FORMAT_2_SCHEMA = z.object({
  column: z.string().optional(),
  given: z.array(z.tuple([z.string(), z.object({ shares: z.array(z.number()), comments: z.array(z.string()) })])),
  files: z.record(z.string(), z.string()),
  handedIn: z.array(z.string()).optional(),
  mended: z.array(z.tuple([z.string(), FIX_SCHEMA])).optional(),
});
type Format2 = z.infer<typeof FORMAT_2_SCHEMA>;

const FORMAT_2_MARKS_SCHEMA = z.object({
  maxScore: z.number().positive(),
  unscored: z.array(z.string()),
  marks: z.array(
    z.object({
      id: z.string(),
      name: z.string().optional(),
      platform: z.string().optional(),
      aliases: z.array(z.string()).default([]),
      canvasId: z.string().optional(),
      uploads: z.array(z.number()),
      isMissing: z.boolean(),
      score: z.number(),
      comment: z.string(),
      report: z.string().optional(),
      findings: z.string(),
    }),
  ),
});

export const STORED_RESULT_SCHEMA = z.object({
  lab: z.object({ id: z.string() }).optional(),
  maxScore: z.number(),
  submissionHash: z.string(),
  checks: z.array(z.object({ id: z.string(), maxPoints: z.number() })),
});
const LEARNER_FILE_PATTERN = /^(result\.json|evidence\.json|report\.(md|html)|source[/\\].*)$/s;

/** The key under which a migrated record is found, until a run gives it the learner's ids. */
export const migratedKey = (id: string): string => `grades.csv:${id}`;

/** Returns the ledger and the other files to write. `results` has each learner's result, by the name of their folder. */
export function toFormat3(
  out: string,
  format2: Format2 | undefined,
  results: Map<string, z.infer<typeof STORED_RESULT_SCHEMA> | undefined>,
): { ledger: Format3; files: Files } {
  const anyResult = [...results.values()].find(Boolean);
  const old = format2 ?? fromFormat1(out, anyResult?.maxScore);

  const records = new Map<string, Format3['learners'][number]>();
  function recordOf(id: string): Format3['learners'][number] {
    const record = records.get(id) ?? FORMAT_3_LEARNER_SCHEMA.parse({ keys: [migratedKey(id)] });
    records.set(id, record);
    return record;
  }
  for (const [id, scoreText] of earlierScores(out)) {
    const hasHandedIn = !scoreText.includes('missing');
    // Format 1 hashed a submission in another way.
    const hash = format2 && results.get(id)?.submissionHash;
    Object.assign(recordOf(id), { hasHandedIn, work: hasHandedIn ? hash : '' });
  }
  for (const id of old.handedIn ?? []) recordOf(id).hasHandedIn = true;
  for (const [id, given] of old.given) Object.assign(recordOf(id), given);
  for (const [id, fix] of old.mended ?? []) recordOf(id).fix = fix;

  const marks = marksFromFormat2(out);
  const files: Files = {
    ...(marks && { [PUBLISHABLE_GRADES_FILE]: JSON.stringify(marks) }),
    ...migrateClassFileHashes(out, old.files),
    ...Object.assign(
      {},
      ...[...results].map(([name, result]) => result && migrateLearnerFolder(out, `students/${name}`)),
    ),
  };
  const learners = [...records.values()];
  return { ledger: { version: 3, lab: anyResult?.lab?.id, column: old.column, published: {}, learners }, files };
}

/**
 * Rebuilds the record of earlier runs for an output folder in format 1, which had no .ledger.json. The gradebook column
 * that was filled in is recovered from the text of class.md.
 */
function fromFormat1(out: string, maxScore: number | undefined): Format2 {
  const column = /^- Filled in \d+ grades under "(.*)", /m.exec(readIfPresent(out, 'class.md')?.toString() ?? '')?.[1];
  // Format 1 cannot show whether gradebook.csv was edited. An empty hash makes it count as edited, so it is backed up.
  const files: Record<string, string> = earlierScores(out).size > 0 ? { 'gradebook.csv': '' } : {};
  if (column === undefined || !maxScore) return { given: [], files };
  const given = [...earlierScores(out)].flatMap(([id, scoreText]): Format2['given'] => {
    const score = Number.parseFloat(scoreText);
    return Number.isNaN(score) ? [] : [[id, { shares: [score / maxScore], comments: [] }]];
  });
  return { column: column.replace(/\\(.)/g, '$1'), given, files };
}

function marksFromFormat2(out: string): PublishableGrades | undefined {
  const old = readValidatedJson(FORMAT_2_MARKS_SCHEMA, out, PUBLISHABLE_GRADES_FILE);
  if (!old || readValidatedJson(z.object({ gradedAt: z.number() }), out, PUBLISHABLE_GRADES_FILE)) return undefined;
  const marks = old.marks.map(({ platform, aliases, canvasId, isMissing, ...mark }) => {
    const isPlatformId = (platform === 'canvas' || platform === 'moodle') && /^\d+$/.test(mark.id);
    const own = canvasId ? idsOf('canvas', canvasId) : idsOf(isPlatformId ? platform : 'folder', mark.id);
    const ids = [...own, ...aliases.flatMap((alias) => idsOf('roster', alias))];
    return { ...mark, ids, isAutomaticZero: isMissing && mark.score === 0 };
  });
  return { ...old, marks, sheets: {}, gradedAt: statSync(join(out, PUBLISHABLE_GRADES_FILE)).mtimeMs };
}

const hashFiles = (folder: string, names: string[]): Record<string, string[]> =>
  Object.fromEntries(
    names.flatMap((name) => {
      const bytes = readIfPresent(folder, name);
      return bytes ? [[name, [hashOf([bytes])]]] : [];
    }),
  );

/** Older formats kept no copy of grades.csv, so this rebuilds its scores. */
export function gradesFromScores(out: string): string {
  const records = [...earlierScores(out)].map(([id, text]) => {
    const [, score, bonus, status = score ? 'graded' : text] = /^([\d.]+) \((?:bonus (.+)|(.+))\)$/.exec(text) ?? [];
    return { id, status, score, bonus };
  });
  return records.length > 0 ? stringify(records, { header: true }) : '';
}

/**
 * Older formats kept no hash of grades.csv. It counts as unedited if it has the stored scores and was not saved later.
 */
function migrateClassFileHashes(out: string, known: Record<string, string>): Files {
  if (existsSync(join(out, HASHES_FILE))) return {};
  const hashes = Object.fromEntries(Object.entries(known).map(([name, hash]) => [name, [hash]]));
  if (earlierScores(out).size === 0) return { [HASHES_FILE]: JSON.stringify(hashes) };
  const savedAt = (name: string): number => statSync(join(out, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const isUnedited =
    savedAt('grades.csv') <= savedAt(SCORES_FILE) && findGradeEdits(out, gradesFromScores(out)).length === 0;
  const pages = hashFiles(out, ['class.md', 'class.html', ...(isUnedited ? ['grades.csv'] : [])]);
  return { [HASHES_FILE]: JSON.stringify({ ...hashes, 'grades.csv': [''], ...pages }) };
}

/** Older formats kept no hashes of a learner's reports, so the reports are assumed to be unedited. */
function migrateLearnerFolder(out: string, folder: string): Files {
  if (existsSync(join(out, folder, HASHES_FILE))) return {};
  const names = readdirSync(join(out, folder), { recursive: true, encoding: 'utf8' })
    .filter((name) => LEARNER_FILE_PATTERN.test(name))
    .map((name) => name.replaceAll('\\', '/'));
  return { [`${folder}/${HASHES_FILE}`]: JSON.stringify(hashFiles(join(out, folder), names)) };
}

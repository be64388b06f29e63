// Brings an output folder of an earlier format up to date. The formats were:
//
// 1. `.scores.json` and the learners' results, with no ledger.
// 2. Those, `.marks.json`, and a ledger that has no version and knows learners by their id in grades.csv.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'csv-stringify/sync';
import * as z from 'zod';
import { hashOf } from '../../base/hash.ts';
import type { Files } from '../../base/write.ts';
import { BUILT_INS } from '../../labs.ts';
import { idsOf } from '../identity/ids.ts';
import { findGradeEdits } from './edits.ts';
import {
  FORMAT_VERSION,
  GRADES_COPY_FILE,
  HASHES_FILE,
  LEDGER_FILE,
  type LearnerRecord,
  MARKS_FILE,
  newLearnerRecord,
  type PublishableGrades,
  type StoredLedger,
} from './formats.ts';
import { readIfPresent, readValidatedJson } from './read.ts';
import { earlierScores, SCORES_FILE } from './scores.ts';

const FORMAT_2_LEDGER_SCHEMA = z.object({
  column: z.string().optional(),
  given: z.array(z.tuple([z.string(), z.object({ shares: z.array(z.number()), comments: z.array(z.string()) })])),
  files: z.record(z.string(), z.string()),
  handedIn: z.array(z.string()).optional(),
  mended: z.array(z.tuple([z.string(), z.object({ fix: z.string(), download: z.string() })])).optional(),
});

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

const STORED_RESULT_SCHEMA = z.object({
  lab: z.object({ id: z.string() }).optional(),
  maxScore: z.number(),
  submissionHash: z.string(),
});
const LEARNER_FILE_PATTERN = /^(result\.json|evidence\.json|report\.(md|html)|source[/\\].*)$/s;

/** The key under which a migrated record is found, until a run gives it the learner's ids. */
export const migratedKey = (id: string): string => `grades.csv:${id}`;

/**
 * Converts the output folder `out` from an older format, in memory only. Returns its new ledger (the record of earlier
 * runs) and the other files to write.
 */
export function migrateOutputFolder(out: string): { ledger: StoredLedger; files: Files } {
  const students = existsSync(join(out, 'students')) ? readdirSync(join(out, 'students')) : [];
  const results = new Map(
    students.map((name) => [name, readValidatedJson(STORED_RESULT_SCHEMA, out, 'students', name, 'result.json')]),
  );
  const anyResult = [...results.values()].find(Boolean);
  const format2 = readValidatedJson(FORMAT_2_LEDGER_SCHEMA, out, LEDGER_FILE);
  const old = format2 ?? fromFormat1(out, anyResult?.maxScore);

  const records = new Map<string, LearnerRecord>();
  function recordOf(id: string): LearnerRecord {
    const record = records.get(id) ?? newLearnerRecord({ keys: [migratedKey(id)] });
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
    ...(marks && { [MARKS_FILE]: JSON.stringify(marks) }),
    ...migrateClassFileHashes(out, old.files),
    ...Object.assign(
      {},
      ...students.map((name) => (results.get(name) ? migrateLearnerFolder(out, `students/${name}`) : {})),
    ),
  };
  const learners = [...records.values()];
  // Format 1 had only the default lab.
  const lab = anyResult && (anyResult.lab ?? BUILT_INS.labs[0])?.id;
  return {
    ledger: { version: FORMAT_VERSION, lab: lab, column: old.column, published: {}, learners },
    files,
  };
}

/**
 * Rebuilds the record of earlier runs for an output folder in format 1, which had no .ledger.json. The gradebook column
 * that was filled in is recovered from the text of class.md.
 */
function fromFormat1(out: string, maxScore: number | undefined): z.infer<typeof FORMAT_2_LEDGER_SCHEMA> {
  const column = /^- Filled in \d+ grades under "(.*)", /m.exec(readIfPresent(out, 'class.md')?.toString() ?? '')?.[1];
  // Format 1 cannot show whether gradebook.csv was edited. An empty hash makes it count as edited, so it is backed up.
  const files: Record<string, string> = earlierScores(out).size > 0 ? { 'gradebook.csv': '' } : {};
  // A folder with class.html is from a later format and has lost its ledger, so no grade is assumed to be toolgrade's.
  if (column === undefined || !maxScore || readIfPresent(out, 'class.html')) return { given: [], files };
  const given = [...earlierScores(out)].flatMap(([id, scoreText]): z.infer<typeof FORMAT_2_LEDGER_SCHEMA>['given'] => {
    const score = Number.parseFloat(scoreText);
    return Number.isNaN(score) ? [] : [[id, { shares: [score / maxScore], comments: [] }]];
  });
  return { column: column.replace(/\\(.)/g, '$1'), given, files };
}

function marksFromFormat2(out: string): PublishableGrades | undefined {
  const old = readValidatedJson(FORMAT_2_MARKS_SCHEMA, out, MARKS_FILE);
  if (!old || readValidatedJson(z.object({ gradedAt: z.number() }), out, MARKS_FILE)) return undefined;
  const marks = old.marks.map(({ platform, aliases, canvasId, isMissing, ...mark }) => {
    const isPlatforms = (platform === 'canvas' || platform === 'moodle') && /^\d+$/.test(mark.id);
    const own = canvasId ? idsOf('canvas', canvasId) : idsOf(isPlatforms ? platform : 'folder', mark.id);
    const ids = [...own, ...aliases.flatMap((alias) => idsOf('roster', alias))];
    return { ...mark, ids, isAutomaticZero: isMissing && mark.score === 0 };
  });
  return { ...old, marks, sheets: {}, gradedAt: statSync(join(out, MARKS_FILE)).mtimeMs };
}

const hashFiles = (folder: string, names: string[]): Record<string, string[]> =>
  Object.fromEntries(
    names.flatMap((name) => {
      const bytes = readIfPresent(folder, name);
      return bytes ? [[name, [hashOf([bytes])]]] : [];
    }),
  );

/**
 * Older formats kept no hash of grades.csv. It counts as unedited if it has the stored scores and was not saved later.
 */
function migrateClassFileHashes(out: string, known: Record<string, string>): Files {
  if (existsSync(join(out, HASHES_FILE))) return {};
  const hashes = Object.fromEntries(Object.entries(known).map(([name, hash]) => [name, [hash]]));
  if (earlierScores(out).size === 0) return { [HASHES_FILE]: JSON.stringify(hashes) };
  const scores = [...earlierScores(out)].map(([id, scoreText]) => [id, /^[\d.]*/.exec(scoreText)?.[0]]);
  const copy = stringify([['id', 'score'], ...scores]);
  const savedAt = (name: string): number => statSync(join(out, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const isUnedited = savedAt('grades.csv') <= savedAt(SCORES_FILE) && findGradeEdits(out, copy).length === 0;
  const pages = hashFiles(out, ['class.md', 'class.html', ...(isUnedited ? ['grades.csv'] : [])]);
  return { [HASHES_FILE]: JSON.stringify({ ...hashes, 'grades.csv': [''], ...pages }), [GRADES_COPY_FILE]: copy };
}

/** Older formats kept no hashes of a learner's reports, so the reports are assumed to be unedited. */
function migrateLearnerFolder(out: string, folder: string): Files {
  if (existsSync(join(out, folder, HASHES_FILE))) return {};
  const names = readdirSync(join(out, folder), { recursive: true, encoding: 'utf8' })
    .filter((name) => LEARNER_FILE_PATTERN.test(name))
    .map((name) => name.replaceAll('\\', '/'));
  return { [`${folder}/${HASHES_FILE}`]: JSON.stringify(hashFiles(join(out, folder), names)) };
}

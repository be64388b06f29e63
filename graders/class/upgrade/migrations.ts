// Opens an output folder's ledger, and converts one of an earlier format. The ledger records, as hashes, which work each
// mark was given for, and which fix (the instructor's corrected copy) was made for which download. The formats were:
//
// 1. `.scores.json` and the learners' results, with no ledger.
// 2. Those, `.marks.json`, and a ledger that has no version and knows learners by their id in grades.csv.
// 3. A ledger with only the last run's work, beside `.files.json` and `.grades.csv`.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { InputError } from '../../base/errors.ts';
import { hashOf } from '../../base/hash.ts';
import type { Files } from '../../base/write.ts';
import type { LearnerRow } from '../learners/row.ts';
import { appendReason, type Override, targetOf } from '../marks/override.ts';
import {
  FORMAT_VERSION,
  type FullMarks,
  HASHES_FILE,
  LEDGER_FILE,
  LEDGER_SCHEMA,
  type LearnerRecord,
  PUBLISHABLE_GRADES_FILE,
  type StoredLedger,
  type WorkVersion,
} from '../output/formats.ts';
import { readIfPresent, readValidatedJson } from '../output/read.ts';
import { roundPoints } from '../sheets/sheet.ts';
import {
  earlierScores,
  FORMAT_2_SCHEMA,
  FORMAT_3_SCHEMA,
  type Format3,
  gradesFromScores,
  SCORES_FILE,
  STORED_RESULT_SCHEMA,
  toFormat3,
} from './old-formats.ts';

/** Returns the folder's ledger, and the other files that its migration writes. It changes nothing on disk. */
export function openOutputFolder(out: string): { ledger: StoredLedger; files: Files; format: number } {
  const read = <Value>(schema: z.ZodType<Value>): Value | undefined => readValidatedJson(schema, out, LEDGER_FILE);
  const current = read(LEDGER_SCHEMA);
  if (current) return { ledger: current, files: {}, format: FORMAT_VERSION };
  if (read(z.object({ version: z.number().gt(FORMAT_VERSION) })))
    throw new InputError(`${out} was written by a newer toolgrade. Upgrade this one, or use another --out.`);
  const [format2, format3] = [read(FORMAT_2_SCHEMA), read(FORMAT_3_SCHEMA)];
  if (!format2 && !format3) assertNeverHadLedger(out);

  const students = existsSync(join(out, 'students')) ? readdirSync(join(out, 'students')) : [];
  const results = new Map(
    students.map((name) => [name, readValidatedJson(STORED_RESULT_SCHEMA, out, 'students', name, 'result.json')]),
  );
  const { ledger, files } = format3 ? { ledger: format3, files: {} } : toFormat3(out, format2, results);
  // The full marks are read from a stored result. One from the last run is preferred, since another may have older
  // points, and only a learner whom that run graded has "bonus" in their score's text.
  const [, result] =
    [...results].find(([id, stored]) => stored && earlierScores(out).get(id)?.includes('bonus')) ??
    [...results].find(([, stored]) => stored) ??
    [];
  const checks = result?.checks.map(({ id, maxPoints }) => [id, maxPoints]) ?? [];
  return {
    format: format3 ? 3 : format2 ? 2 : 1,
    files,
    ledger: {
      ...ledger,
      version: FORMAT_VERSION,
      fullMarks: result ? [{ at: 0, value: { 'the score': result.maxScore, ...Object.fromEntries(checks) } }] : [],
      grades: readIfPresent(out, '.grades.csv')?.toString() ?? gradesFromScores(out),
      learners: ledger.learners.map((learner) => recordFromFormat3(learner, format3 ? 3 : 2)),
    },
  };
}

/** Without its ledger, withheld scores would be released, and a person's grades would look like toolgrade's. */
function assertNeverHadLedger(out: string): void {
  const has = (name: string): boolean => existsSync(join(out, name));
  // Format 1 had neither the class page nor the file of hashes. But an interrupted migration from it has written the
  // hashes and no ledger yet, and still has the old file of scores.
  const hadLedger = has('class.html') ? has('students') || has(SCORES_FILE) : has(HASHES_FILE) && !has(SCORES_FILE);
  if (has(LEDGER_FILE) || hadLedger || has(PUBLISHABLE_GRADES_FILE))
    throw new InputError(
      `${join(out, LEDGER_FILE)} is ${has(LEDGER_FILE) ? 'damaged' : 'missing'}, so it is not known which work each mark was given for, or who is held. Restore it from a backup. Or grade into a new --out, with marks.csv, reflections.csv and fixes/ copied there, and check each mark: all are then taken to be for the present work.`,
    );
}

function recordFromFormat3(old: Format3['learners'][number], hashFormat: 2 | 3): LearnerRecord {
  const { keys, hasHandedIn, answers, edit, shares, byHand, comments } = old;
  const { fix: hashOfFix, download: hashBeforeFix = '' } = old.fix ?? {};
  const versionOf = (work: string): WorkVersion => ({
    work,
    download: work === hashOfFix ? hashBeforeFix : work,
    answers,
  });
  // A fix is recorded among the marks, since it too was made for one version of the work. Any other mark's key is the
  // check that it is for, or "score", and then a hash of its description.
  const marks: LearnerRecord['marks'] =
    hashOfFix === undefined ? {} : { [`fix ${hashOfFix}`]: { version: versionOf(hashOfFix) } };
  for (const [key, hash] of Object.entries(old.marks)) {
    // A mark for written answers had the hash of those, and any other had the hash of the work.
    const [check = ''] = key.split(' ');
    const version =
      check in answers ? { ...versionOf(''), answers: { [check]: hash } } : { ...versionOf(hash), answers: {} };
    marks[key] = { version };
  }
  return {
    // What was sent to a gradebook (`shares`, `byHand` and `comments`) is kept as it was.
    ...{ keys, hasHandedIn, marks, shares, byHand, comments, hashFormat },
    // Format 3 kept no history, so its one version of the work counts as shown to the instructor from the beginning.
    shown: old.work === undefined ? [] : [{ at: 0, value: versionOf(old.work) }],
    // It noted that a person had typed into grades.csv, but not into which columns.
    typed: edit ? [{ change: edit.change, file: edit.file, columns: [] }] : [],
  };
}

/** Finds what format 3 recorded for an override. Its key held the description, with the full marks of that time. */
export function formerMark(
  override: Override,
  { marks }: LearnerRecord,
  fullMarks: FullMarks = {},
): LearnerRecord['marks'][string] | undefined {
  if (override.isRule || (override.kind !== 'score' && override.kind !== 'check')) return undefined;
  const outOf = fullMarks[targetOf(override) ?? ''] ?? 0;
  const points = override.share === undefined ? override.points : roundPoints(override.share * outOf);
  const [target, what] =
    override.kind === 'check'
      ? [override.check, `${override.check} set to ${points} of ${outOf}`]
      : ['score', `Score set to ${points}`];
  return marks[`${target} ${hashOf([appendReason(what, override.reason)])}`];
}

/**
 * An older release may have hashed the same upload differently. On the first run that has the learner's work, this
 * replaces that hash with today's, so that unchanged work does not look changed.
 */
export function upgradeWorkHashes(record: LearnerRecord, row: LearnerRow): void {
  const format = record.hashFormat;
  if (!format || !row.result) return;
  const today = new Map([
    [row.formerWork?.[format], row.work],
    [row.formerWorkBeforeFix?.[format], row.workBeforeFix],
  ]);
  for (const version of [
    ...record.shown.map(({ value }) => value),
    ...Object.values(record.marks).map((mark) => mark.version),
  ]) {
    version.work = today.get(version.work) ?? version.work;
    version.download = today.get(version.download) ?? version.download;
    // A learner is held if another folder or notebook of theirs would earn more. Older releases did not look for one, so
    // it counts as seen if the work is unchanged, and an old mark stands.
    if (version.work === row.work) version.betterPart = row.betterPart?.hash;
  }
  const fix = record.marks[`fix ${row.formerWork?.[format]}`];
  if (fix) record.marks[`fix ${row.work}`] = fix;
  record.hashFormat = undefined;
}

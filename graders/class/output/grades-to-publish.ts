// Writes and reads `.marks.json`, in which `toolgrade class` leaves each score and comment for `toolgrade publish`.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { InputError } from '../../base/errors.ts';
import { hashOf } from '../../base/hash.ts';
import { parseJson } from '../../base/json.ts';
import { listFolder } from '../../submission/folder.ts';
import { gradeComment } from '../learners/explain.ts';
import { type ClassResults, hasReport, isAutomaticZero } from '../learners/row.ts';
import {
  PUBLISHABLE_GRADES_FILE,
  PUBLISHABLE_GRADES_SCHEMA,
  type PublishableGrade,
  type PublishableGrades,
} from './formats.ts';
import { findGradeEdits } from './grade-changes.ts';
import type { Ledger } from './ledger.ts';
import { readIfPresent } from './read.ts';

/** A run's start time, and the hashes of the instructor's sheets and fixes, by which `publish` detects old scores. */
export type RunFingerprint = Pick<PublishableGrades, 'gradedAt' | 'sheets'>;

/** Hashes an overrides file or a folder of fixes. One that is not there is hashed like an empty one. */
export function hashOfMarks(path: string): string {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return hashOf([readIfPresent(path) ?? '']);
  const files = listFolder(path).filter(({ size }) => size > 0);
  return hashOf([
    files
      .map((file) => hashOf([file.path, readFileSync(file.location)]))
      .sort()
      .join(),
  ]);
}

export const runFingerprint = (out: string, marks: string[]): RunFingerprint => ({
  gradedAt: Date.now(),
  sheets: Object.fromEntries(marks.map((path) => [relative(out, path), hashOfMarks(path)])),
});

export function renderPublishableGrades({ rows, rubric }: ClassResults, inputs: RunFingerprint): string {
  const [marks, unscored]: [PublishableGrade[], string[]] = [[], []];
  for (const row of rows) {
    const { id, name, ids, uploads = [], result, holds, status } = row;
    const score = row.isExcused ? 'EX' : (row.score ?? row.heldScore);
    if (score === undefined) {
      unscored.push(`${id} (${status})`);
      continue;
    }
    marks.push({
      ...{ id, name, ids, uploads, score },
      isAutomaticZero: score !== 'EX' && isAutomaticZero(row),
      hold: holds && row.notes.join(' '),
      comment: gradeComment(row, rubric),
      report: hasReport(row) ? `${row.folder}/report.html` : undefined,
      findings: result ? [result.submissionHash, ...result.checks.flatMap(({ mistake }) => mistake ?? [])].join() : '',
    });
  }
  return JSON.stringify({ ...inputs, maxScore: rubric.maxScore, marks, unscored } satisfies PublishableGrades);
}

export const noGradingError = (out: string): InputError =>
  new InputError(
    `${out} holds no finished grading to publish. Run toolgrade class first, or name its folder with --out.`,
  );

/** Reads the scores to publish. If a learner's points have since been edited in grades.csv, their score is withheld. */
export function readPublishableGrades(ledger: Ledger): PublishableGrades {
  const { out } = ledger;
  const stored = PUBLISHABLE_GRADES_SCHEMA.safeParse(parseJson(ledger.read(PUBLISHABLE_GRADES_FILE) ?? '')).data;
  if (!stored) throw noGradingError(out);
  const lost = stored.marks.find(({ report }) => report && !readIfPresent(join(out, report)));
  if (lost) throw new InputError(`The report of ${lost.id} is no longer in ${out}. Run toolgrade class again.`);
  for (const [path, hash] of Object.entries(stored.sheets)) {
    // The output folder may have been moved away from the files that lay outside it.
    const canBeChecked = existsSync(resolve(out, path)) || !path.startsWith('..');
    if (canBeChecked && hashOfMarks(resolve(out, path)) !== hash)
      throw new InputError(`${resolve(out, path)} has changed since the class was graded. Run toolgrade class again.`);
  }

  const edits = new Map(findGradeEdits(out, ledger.stored.grades).map(({ id, change }) => [id, change]));
  const advice = (id: string): string | undefined =>
    edits.has(id)
      ? `You ${edits.get(id)} in grades.csv, which is not read. Make that change in the overrides, and run toolgrade class again.`
      : undefined;
  const marks = stored.marks.map((mark) => ({ ...mark, hold: advice(mark.id) ?? mark.hold }));
  const unscored = stored.unscored.map((line) => [line, advice(line.replace(/ \(\w+\)$/, '')) ?? []].flat().join(': '));
  return { ...stored, marks, unscored };
}

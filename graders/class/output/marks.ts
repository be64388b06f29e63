// Writes and reads `.marks.json`, in which `toolgrade class` leaves each score and comment for `toolgrade publish`.
import { join, relative, resolve } from 'node:path';
import { InputError } from '../../base/errors.ts';
import { hashOf } from '../../base/hash.ts';
import { parseJson } from '../../base/json.ts';
import { gradeComment } from '../learners/explain.ts';
import { type ClassResults, hasReport, isAutomaticZero } from '../learners/row.ts';
import { findGradeEdits } from './edits.ts';
import {
  GRADES_COPY_FILE,
  MARKS_FILE,
  PUBLISHABLE_GRADES_SCHEMA,
  type PublishableGrade,
  type PublishableGrades,
} from './formats.ts';
import type { Ledger } from './ledger.ts';
import { readIfPresent } from './read.ts';

/** The start time of a run and the hashes of its overrides files. `publish` uses them to detect outdated scores. */
export type RunFingerprint = Pick<PublishableGrades, 'gradedAt' | 'sheets'>;

export const runFingerprint = (out: string, overrides: string[]): RunFingerprint => ({
  gradedAt: Date.now(),
  sheets: Object.fromEntries(overrides.map((path) => [relative(out, path), hashOf([readIfPresent(path) ?? ''])])),
});

export function renderMarksFile({ rows, rubric }: ClassResults, inputs: RunFingerprint): string {
  const marks = rows.flatMap((row): PublishableGrade[] => {
    const { id, name, ids, uploads = [], result, heldScore } = row;
    const score = row.score ?? heldScore;
    if (score === undefined) return [];
    return [
      {
        ...{ id, name, ids, uploads, score },
        isAutomaticZero: isAutomaticZero(row),
        hold: heldScore === undefined ? undefined : row.notes.join(' '),
        comment: gradeComment({ ...row, score }, rubric),
        report: hasReport(row) ? `${row.folder}/report.html` : undefined,
        findings: result
          ? [result.submissionHash, ...result.checks.flatMap(({ mistake }) => mistake ?? [])].join()
          : '',
      },
    ];
  });
  const unscored = rows
    .filter((row) => (row.score ?? row.heldScore) === undefined)
    .map(({ id, status }) => `${id} (${status})`);
  return JSON.stringify({ ...inputs, maxScore: rubric.maxScore, marks, unscored } satisfies PublishableGrades);
}

export const noGradingError = (out: string): InputError =>
  new InputError(
    `${out} holds no finished grading to publish. Run toolgrade class first, or name its folder with --out.`,
  );

/** Reads the scores to publish. If a learner's points have since been edited in grades.csv, their score is withheld. */
export function readMarks(ledger: Ledger): PublishableGrades {
  const { out } = ledger;
  const stored = PUBLISHABLE_GRADES_SCHEMA.safeParse(parseJson(ledger.read(MARKS_FILE) ?? '')).data;
  if (!stored) throw noGradingError(out);
  const lost = stored.marks.find(({ report }) => report && !readIfPresent(join(out, report)));
  if (lost) throw new InputError(`The report of ${lost.id} is no longer in ${out}. Run toolgrade class again.`);
  for (const [path, hash] of Object.entries(stored.sheets)) {
    const bytes = readIfPresent(resolve(out, path));
    if (bytes && hashOf([bytes]) !== hash)
      throw new InputError(`${resolve(out, path)} has changed since the class was graded. Run toolgrade class again.`);
  }

  const edits = new Map(findGradeEdits(out, ledger.read(GRADES_COPY_FILE)).map(({ id, change }) => [id, change]));
  const advice = (id: string): string | undefined =>
    edits.has(id)
      ? `You ${edits.get(id)} in grades.csv, which is not read. Make that change in the overrides, and run toolgrade class again.`
      : undefined;
  const marks = stored.marks.map((mark) => ({ ...mark, hold: advice(mark.id) ?? mark.hold }));
  const unscored = stored.unscored.map((line) => [line, advice(line.replace(/ \(\w+\)$/, '')) ?? []].flat().join(': '));
  return { ...stored, marks, unscored };
}

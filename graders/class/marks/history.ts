// Records what each run showed the instructor, and works out from that what the author of a mark saw. A mark is a row of
// the overrides, or a fix: the instructor's edited copy of a learner's work.
import { hashOf } from '../../base/hash.ts';
import type { ClassRubric, LearnerRow, ResultSummary } from '../learners/row.ts';
import type { FullMarks, LearnerRecord, Shown, WorkVersion } from '../output/formats.ts';
import { lettersAndDigits } from '../sheets/sheet.ts';
import { formerMark, upgradeWorkHashes } from '../upgrade/migrations.ts';
import { type Override, targetOf } from './override.ts';

type AnswerSet = ResultSummary['writtenAnswers'][number];

export const fullMarksOf = ({ maxScore, checks }: Pick<ClassRubric, 'maxScore' | 'checks'>): FullMarks =>
  Object.fromEntries([['the score', maxScore], ...checks.map(({ id, maxPoints }) => [id, maxPoints])]);

/** Adds what a finished run showed to a history, unless the last run showed the same. */
export function addToHistory<Value>(history: Shown<Value>[], value: Value, at: number): void {
  if (JSON.stringify(history.at(-1)?.value) !== JSON.stringify(value)) history.push({ at, value });
}

/** What the last run before `time` showed. A file that is older than every run counts as written for the first. */
const shownAt = <Value>(history: Shown<Value>[], time: number): Value | undefined =>
  (history.findLast(({ at }) => at <= time) ?? history[0])?.value;

const hashOfAnswers = ({ answers }: AnswerSet): string => hashOf(answers.map(({ answer }) => answer));

/** Compares answers in a sheet of written answers with the learner's, without the spaces and punctuation that saving may alter. */
export const areSameAnswers = (inSheet: string[], { answers }: AnswerSet): boolean =>
  lettersAndDigits(inSheet.join()) === lettersAndDigits(answers.map(({ answer }) => answer).join());

/** The learner's latest work. What this download lacks, or what could not be graded, is as it was last shown. */
export function latestVersion(row: LearnerRow, { shown }: LearnerRecord): WorkVersion {
  const last = shown.at(-1)?.value;
  const answers = row.result?.writtenAnswers.map((answerSet) => [answerSet.check, hashOfAnswers(answerSet)]);
  return {
    work: row.work || (last?.work ?? ''),
    download: (row.fixedAt === undefined ? row.work : row.workBeforeFix) || (last?.download ?? ''),
    answers: answers ? Object.fromEntries(answers) : (last?.answers ?? {}),
    // Another part of the same upload that would earn more than the one that was graded.
    betterPart: row.result ? row.betterPart?.hash : last?.betterPart,
  };
}

export const fixKey = ({ work }: Pick<LearnerRow, 'work'>): string => `fix ${work}`;

/**
 * Records what the author saw for each of `overrides`, and for the learner's fix, if it is met for the first time. It is
 * never recorded again, so no later run can move a mark to other work. `row` has its final score. A new mark also ends
 * the hold on a score that was typed into grades.csv, which `record.typed` remembers.
 */
export function recordNewMarks(
  overrides: Override[],
  row: LearnerRow,
  record: LearnerRecord,
  points: { history: Shown<FullMarks>[]; current: FullMarks },
): void {
  const wasFormat3 = record.hashFormat === 3;
  upgradeWorkHashes(record, row);
  const versionAt = (time: number): WorkVersion => shownAt(record.shown, time) ?? latestVersion(row, record);
  if (row.fixedAt !== undefined) record.marks[fixKey(row)] ??= { version: versionAt(row.fixedAt) };

  for (const override of overrides) {
    const target = targetOf(override);
    if (override.key in record.marks || override.kind === 'comment' || (override.isRule && !target)) continue;
    // A mark that an older format recorded predates every run in the history, so it gets the first run's full marks.
    const former = formerMark(override, record, points.history[0]?.value);
    const fullMarks = shownAt(points.history, former ? 0 : override.savedAt) ?? points.current;
    const version = former?.version ?? withAnswersBeside(override, versionAt(override.savedAt), row, record);
    record.marks[override.key] = { version, target, fullMarks: fullMarks[target ?? ''] };
    // On the first run after an older format, a mark that looks new may not be. Only format 4 gives a record an id, and
    // format 3 recorded only the marks that set points.
    const wouldBeRecorded = record.id !== undefined || (wasFormat3 && target !== undefined);
    const isNew = !former && wouldBeRecorded;
    if (isNew && row.overrides.some(({ key }) => key === override.key))
      record.typed = record.typed.filter((typed) => !isAnsweredBy(override, typed, row));
  }
}

/**
 * A mark in a sheet of written answers belongs to the answers beside it, which a copy of the sheet may have kept from long ago. If
 * those answers have had a mark already, the row was edited to confirm it for the newer ones.
 */
function withAnswersBeside(
  override: Override,
  version: WorkVersion,
  row: LearnerRow,
  record: LearnerRecord,
): WorkVersion {
  const inSheet = override.beside?.answers ?? [];
  const answerSet = row.result?.writtenAnswers.find(({ check }) => check === targetOf(override));
  if (!answerSet || !inSheet.some(Boolean)) return version;
  const { check } = answerSet;
  const withAnswers = (hash: string): WorkVersion => ({ ...version, answers: { ...version.answers, [check]: hash } });
  if (areSameAnswers(inSheet, answerSet)) return withAnswers(hashOfAnswers(answerSet));
  // Older releases cut long answers in the sheet, so such a row does not show which answers were read.
  const isCut = inSheet.some((answer) => answer.endsWith('…'));
  const isConfirmation = Object.values(record.marks).some(
    (seen) => seen.target === check && seen.version.answers[check] !== hashOfAnswers(answerSet),
  );
  return isCut || isConfirmation ? version : withAnswers(hashOf(inSheet));
}

/** Whether a new override is the instructor's answer to being told that what they typed into grades.csv is not read. */
function isAnsweredBy(override: Override, { columns }: LearnerRecord['typed'][number], row: LearnerRow): boolean {
  if (override.isRule || override.kind === 'extension') return false;
  // Written answers are marked for the whole class at once, with no thought of one learner's typed score.
  const answerSet = row.result?.writtenAnswers.find(({ check }) => check === targetOf(override));
  return !answerSet || columns.includes(answerSet.check) || columns.includes('bonus');
}

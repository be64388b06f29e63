// Reduces one submission's grading result to the data that the class reports and CSV files need.

import { countedScore, hasEveryPoint } from '../../grade/counted-score.ts';
import { INSTRUCTOR_NOTES, type Result } from '../../grade/result/result.ts';
import type { Course } from '../../lab/course/course.ts';
import { formatSourceLocation } from '../../run/outcome.ts';
import type { LabFiles } from '../../submission/lab-files.ts';
import { decodeUtf8, type Submission } from '../../submission/submission.ts';
import type { Part } from '../download/parts.ts';
import { findGraderLimitation } from './grader-limitation.ts';
import type { LearnerRow, ResultSummary } from './row.ts';

export type GradedOutcome = Pick<
  LearnerRow,
  'status' | 'notes' | 'fileNotes' | 'result' | 'unreadableCause' | 'graderLimitation' | 'isStarter' | 'betterPart'
>;

const USE_FIXES_FOLDER_ADVICE = 'To grade the rest, correct a copy of their source/ folder in --fixes, under their id.';
const STUB_LINE = /\bNotImplementedError\b|\bthrow\b.{0,40}\bTODO\b/g;

export type GradedPart = Part & { result: Result };

/** What became of the upload's other folders, archives and notebooks that could be graded by themselves. */
interface OtherParts {
  graded: GradedPart[];
  unexamined: string[];
}

const errorIn = ({ checks }: Result): string | undefined => checks.find(({ status }) => status === 'error')?.message;

export function summarizeGrading(
  result: Result,
  submission: Submission,
  course: Course,
  others: OtherParts,
): GradedOutcome {
  const lab = course.files;
  const failed = others.graded.find((part) => part.result.score === null);
  if (failed) {
    const notes = [`${failed.name} may earn more, and could not be graded. ${errorIn(failed.result)}`];
    return { status: 'error', notes, fileNotes: notes };
  }
  const [betterPart] = others.graded
    .map((part) => ({ name: part.name, score: countedScore(part.result, course), hash: part.submission.hash }))
    .filter(({ score }) => score > countedScore(result, course))
    .sort((a, b) => b.score - a.score);
  const mayEarnMore = result.score !== null && others.unexamined.length > 0 && !hasEveryPoint(result, course);
  const forInstructor = result.notes.filter(({ code }) => INSTRUCTOR_NOTES.includes(code));
  // File notes are dropped once the work has every point, which must not happen to a note about forgery.
  const fileNotes = [
    ...forInstructor.filter(({ code }) => code !== 'forged-message').map(({ message }) => message),
    ...[errorIn(result) ?? loadFailureNote(result, submission, lab) ?? notebookNote(result, submission) ?? []].flat(),
  ];
  return {
    status: result.score === null ? 'error' : 'graded',
    notes: [...new Set([...forInstructor.map(({ message }) => message), ...fileNotes])],
    fileNotes,
    result: result.score === null ? undefined : summarizeResult(result),
    graderLimitation:
      findGraderLimitation(result, submission, Boolean(course.settings.countBonus)) ??
      (mayEarnMore ? `Part of the upload was not examined. ${[...new Set(others.unexamined)].join(' ')}` : undefined),
    betterPart,
    isStarter: [...submission.files].every(([path, bytes]) =>
      lab.starterOf(path).includes(decodeUtf8(bytes).replaceAll('\r', '')),
    ),
  };
}

/**
 * Returns a note for the instructor if a file fails to load although the learner has filled in stubs in it. One slip
 * there can cost most of the points, so the instructor may want to correct it.
 */
function loadFailureNote({ checks }: Result, { files }: Submission, lab: LabFiles): string | undefined {
  const { where, seen } =
    checks.find((check) => check.didNotLoad && check.tier === 'required' && files.has(check.where?.file ?? '')) ?? {};
  if (!where) return undefined;
  const countStubs = (text = ''): number => text.match(STUB_LINE)?.length ?? 0;
  const stubsLeft = countStubs(decodeUtf8(files.get(where.file)));
  if (stubsLeft > 0 && stubsLeft >= countStubs(lab.starterOf(where.file)[0])) return undefined;
  return `The work looks finished, and does not load: ${formatSourceLocation(where)}: ${seen?.replace(/\.$/, '')}. ${USE_FIXES_FOLDER_ADVICE}`;
}

/**
 * Returns a note for the instructor if a notebook's code crashed or missed a file when it was run from the top. It may
 * still work with its cells in another order, and only a person can tell.
 */
function notebookNote({ checks }: Result, { notebooks }: Submission): string | undefined {
  const stop = checks.find(
    ({ tier, mistake }) => tier === 'required' && (mistake === 'uncaught-error' || mistake === 'missing-file'),
  );
  if (!stop?.where || !(stop.where.cell || (stop.mistake === 'missing-file' && notebooks.length > 0))) return undefined;
  return `Their notebook was run from the top, without its shell commands, and stopped at ${formatSourceLocation(stop.where)}: ${stop.seen?.replace(/\.$/, '')}. ${USE_FIXES_FOLDER_ADVICE}`;
}

function summarizeResult({ checks, notes, sections, submissionHash }: Result): ResultSummary {
  const writtenAnswers = sections.flatMap(({ answersFor, blocks }) => {
    const check = checks.find(({ id }) => id === answersFor);
    const answers = blocks.flatMap((block) =>
      block.kind === 'quote' ? { question: block.title, answer: block.text } : [],
    );
    return check && answers.length > 0 ? { check: check.id, points: check.points, answers } : [];
  });
  return {
    submissionHash,
    checks: checks.map(({ id, status, points, blockedBy, mistake, message, hint, where, excerpt, seen }) => ({
      ...{ id, status, points, blockedBy },
      ...(mistake && { mistake, message, hint, where, excerpt, seen }),
    })),
    notes: notes.filter(({ code }) => !INSTRUCTOR_NOTES.includes(code)),
    writtenAnswers,
    flags: sections.flatMap(flaggedTableRowsIn),
  };
}

function flaggedTableRowsIn({ title, blocks }: Result['sections'][number]): ResultSummary['flags'] {
  return blocks.flatMap((block) => {
    if (block.kind !== 'table' || block.countBy === undefined) return [];
    const table = block.countTitle ?? title;
    const labels = block.rows.map((row) => String(row[block.countBy ?? 0]));
    const flagged = block.flagged?.map((index) => labels[index]) ?? [];
    return [...new Set(labels)].map((label) => ({ table, label, isFlagged: flagged.includes(label) }));
  });
}

// Builds the gradebook CSV to upload. It omits unchanged learners, and by default keeps grades that a person entered.
// The ledger, the record of earlier runs, has each grade that toolgrade wrote as a share: a fraction of full marks.
import { stringify } from 'csv-stringify/sync';
import { groupBy } from '../../base/group.ts';
import { countInWords } from '../../base/show.ts';
import { gradeComment } from '../learners/explain.ts';
import { type ClassRubric, isAutomaticZero, type LearnerRow } from '../learners/row.ts';
import { decideWhoseGrade, type Grade, type GradeDecision, recordGrade, scaleScore } from '../marks/kept-grade.ts';
import type { LearnerRecord } from '../output/formats.ts';
import { withoutFormula } from '../output/grades-sheet.ts';
import type { Ledger } from '../output/ledger.ts';
import { parseNumber, type SheetRow } from '../sheets/sheet.ts';
import type { Gradebook } from './gradebook.ts';

/** A learner's row of the upload: their cell in the export, and their new grade. */
export interface GradebookChange {
  folder: string;
  from: string;
  to: Grade;
}

export interface FilledGradebook {
  changes: GradebookChange[];
  /** The file to upload. */
  text: string;
  /** Messages for the instructor about which grades were filled in and which were not. */
  notices: string[];
  /** The learners whose grade is left as it is although toolgrade's differs, each with a note that says why. */
  kept: Map<LearnerRow, string>;
}

/** Matches the feedback comment written by the first release, which did not record its comments in the ledger. */
const OLD_SCORE_COMMENT_PATTERN = /Score [\d.]+ of \d+, bonus \d+ of \d+\.( Adjusted by -?[\d.]+: .*)?/;

const GROUP_GRADES_DIFFER_NOTICE =
  "Canvas may give one member's grade to the whole group, and theirs differ, so none is in gradebook.csv. Use toolgrade publish, which can tell.";

const rowIds = (rows: LearnerRow[]): string[] => rows.map(({ id }) => id);

const noticeListingNames = (lead: string, names: string[]): string[] =>
  names.length > 0 ? [`${lead}: ${names.join(', ')}.`] : [];

/** A learner's grade cell in the exported gradebook, with what toolgrade would put there. */
interface GradeCell extends GradeDecision {
  row: LearnerRow;
  record: LearnerRecord;
  /** The cell as it was exported. */
  text: string;
  /** The grades that earlier runs wrote, oldest first. */
  earlierGrades: number[];
}

/** Records each grade that it writes in `ledger`, so that a later run can tell it from a grade that a person gave. */
export function fillGradebook(
  book: Gradebook,
  rows: LearnerRow[],
  rubric: ClassRubric,
  ledger: Ledger,
  overwrite: boolean,
): FilledGradebook {
  const isCanvas = book.platform === 'canvas';
  const graded = rows.filter(({ score, isExcused }) => score !== undefined || (isExcused && isCanvas));
  const cells = graded
    .filter(({ entry }) => entry)
    .map((row) => gradeCellOf(row, ledger.recordOf(row), book, rubric, overwrite));
  const keptCells = cells.filter(({ action }) => action === 'keep');
  // Canvas exports the score after any late deduction, and does not say whether there was one.
  const mayBeDeducted = ({ row, current: { value }, earlierGrades }: GradeCell): boolean =>
    isCanvas && Boolean(row.isLate) && earlierGrades.some((earlier) => typeof value === 'number' && value < earlier);
  const deducted = keptCells.filter(
    (cell) => mayBeDeducted(cell) && cell.earlierGrades.every((each) => each === cell.grade),
  );
  const keptWithNote = keptCells.filter((cell) => !deducted.includes(cell));
  const kept = new Map(keptWithNote.map((cell) => [cell.row, whyKept(cell, mayBeDeducted(cell))]));
  for (const row of isCanvas ? membersOfGroupsWithMixedGrades(rows, kept) : [])
    kept.set(row, GROUP_GRADES_DIFFER_NOTICE);

  const toFill = cells.filter(({ row, action }) => action !== 'keep' && !kept.has(row));
  const changes = new Map(toFill.map((cell) => [cell.row.entry?.row, fillRow(cell, book, rubric)]));
  const changedCells = toFill.filter(({ row }) => changes.get(row.entry?.row));
  const changed = changedCells.map(({ row }) => row);
  const withGrades = (some: GradeCell[]): string[] => some.map(({ row, text }) => `${row.id} (${text})`);
  const notices = [
    summaryNotice(book, changed.length, toFill.length - changed.length),
    ...noticeListingNames(
      `Kept, since toolgrade did not write them${overwrite ? '' : ' (--overwrite replaces numbers)'}`,
      withGrades(keptWithNote),
    ),
    ...noticeListingNames(
      "Late, and left as they are: toolgrade's grade has not changed, and Canvas's is lower, as after a late deduction",
      deducted.map(({ row }) => row.id),
    ),
    ...noticeListingNames(
      'Replaced, as --overwrite asks',
      withGrades(toFill.filter(({ action, isByHand }) => action === 'write' && isByHand)),
    ),
    ...noticeListingNames(
      'No row of their own in the gradebook, so not filled in',
      rowIds(graded.filter(({ entry }) => !entry)),
    ),
    ...(isCanvas ? [] : moodleNotices(rows, changed, rubric)),
  ];
  const grades = changedCells.map(({ row: { folder }, text, grade }) => ({ folder, from: text, to: grade }));
  return { text: renderUploadCsv(book, changes), changes: grades, kept, notices };
}

function gradeCellOf(
  row: LearnerRow,
  record: LearnerRecord,
  book: Gradebook,
  { maxScore }: ClassRubric,
  overwrite: boolean,
): GradeCell {
  // Moodle refuses a grade above the maximum, while Canvas takes it as extra credit.
  const gradeOf = (share: number): number =>
    scaleScore(book.platform === 'moodle' ? Math.min(1, share) : share, book.outOf ?? maxScore);
  const text = row.entry?.row.cells[book.column] ?? '';
  const current = { value: row.entry?.isExcused ? 'EX' : (parseNumber(text) ?? (text || undefined)), gradeOf };
  const share = row.score === undefined ? 'EX' : row.score / maxScore;
  const decision = decideWhoseGrade(share, current, record, overwrite);
  return { ...decision, row, record, text, earlierGrades: record.shares.map(gradeOf) };
}

const whyKept = ({ text, grade, earlierGrades }: GradeCell, mayBeDeducted: boolean): string =>
  mayBeDeducted
    ? `The gradebook's ${text} may be toolgrade's ${earlierGrades.at(-1)} less a late deduction, or a person's grade, so it is not changed to ${grade}. Use toolgrade publish, which can tell, or --overwrite.`
    : `The gradebook's ${text} is kept, in place of ${grade}.`;

/** Returns the learner's row with the grade and comment filled in, or undefined if it need not be uploaded. */
function fillRow(cell: GradeCell, book: Gradebook, rubric: ClassRubric): string[] | undefined {
  const { row, record, grade, earlierGrades, action, isByHand } = cell;
  const { sheet, column, comments } = book;
  const before = sheet.header.map((_, index) => row.entry?.row.cells[index] ?? '');
  const after = [...before];
  if (action === 'write') after[column] = String(grade).replace('.', decimalSeparator(book));
  if (comments !== undefined)
    after[comments] = mergeCommentIntoCell(after[comments] ?? '', gradeComment(row, rubric), record);
  recordGrade(cell, record);
  // If the last run wrote another grade, it may have been uploaded after this export, and this upload must undo it.
  const undoesUpload = !isByHand && earlierGrades.length > 0 && earlierGrades.at(-1) !== grade;
  return undoesUpload || after.some((text, index) => text !== before[index]) ? after : undefined;
}

/** The grades and the maximum, which Moodle has in the next column, show how the course writes its numbers. */
function decimalSeparator({ sheet, column, platform }: Gradebook): string {
  const numbers = sheet.rows.flatMap(({ cells }) => cells.slice(column, column + (platform === 'moodle' ? 2 : 1)));
  return sheet.delimiter === ';' || numbers.some((cell) => /^[\d.\s]+,\d\d?$/.test(cell)) ? ',' : '.';
}

/**
 * Renders the CSV to upload: the learners' rows that changed, and the other kinds of row, such as "Points Possible".
 */
function renderUploadCsv(book: Gradebook, changes: Map<SheetRow | undefined, string[] | undefined>): string {
  const { sheet } = book;
  const people = new Set(book.entries.map(({ row }) => row));
  const body = sheet.rows.map((row) => (people.has(row) ? changes.get(row) : row.cells) ?? []);
  // Moodle reads the grade and the comment back. Other cells, such as a learner's online text, only pass through.
  const uploadedCell = (cells: string[], index: number): string =>
    index === book.column || index === book.comments ? (cells[index] ?? '') : withoutFormula(cells[index] ?? '');
  const table = [sheet.header, ...body].map((cells) => book.uploaded.map((index) => uploadedCell(cells, index)));
  return stringify(
    table.filter((cells) => cells.some(Boolean)),
    // Canvas's importer compares the first header exactly, so its file must have no byte-order mark.
    { delimiter: sheet.delimiter === ';' ? ';' : ',', bom: book.platform === 'moodle' },
  );
}

function summaryNotice({ sheet, column, outOf }: Gradebook, changed: number, unchanged: number): string {
  const scale = outOf ? `, out of ${outOf}` : ', unscaled, since the file gives no maximum';
  return `Filled in ${countInWords(changed, 'grade')} under "${sheet.header[column]}"${scale}.${unchanged > 0 ? ` The gradebook has ${unchanged} already.` : ''}`;
}

const moodleNotices = (rows: LearnerRow[], changed: LearnerRow[], { maxScore }: ClassRubric): string[] => [
  ...noticeListingNames("Capped at Moodle's maximum", rowIds(changed.filter(({ score = 0 }) => score > maxScore))),
  ...noticeListingNames(
    'Some versions of Moodle skip a grade of 0, so check these after the upload',
    rowIds(changed.filter(({ score }) => score === 0)),
  ),
  ...noticeListingNames(
    "A worksheet cannot excuse anyone, so exclude these grades in Moodle's gradebook",
    rowIds(rows.filter(({ isExcused }) => isExcused)),
  ),
];

/**
 * The members of Canvas groups whose grades differ. An import would give the whole group the grade in its last row.
 * Canvas neither passes an excusal on to the group, nor gives the group's grade to an excused member.
 */
function membersOfGroupsWithMixedGrades(rows: LearnerRow[], kept: Map<LearnerRow, string>): LearnerRow[] {
  const members = rows.filter((row) => row.group !== undefined && !row.isExcused && !isAutomaticZero(row));
  return [...groupBy(members, ({ group = '' }) => group).values()]
    .filter((same) => same.some(({ canvasGroup }) => canvasGroup))
    .filter((same) => same.some((row) => kept.has(row) || row.score !== same[0]?.score))
    .flatMap((same) => same.filter((row) => row.score !== undefined && !kept.has(row)));
}

/** Replaces toolgrade's earlier comment in a feedback cell. A cell that has only a person's text is left unchanged. */
function mergeCommentIntoCell(cell: string, comment: string, { comments }: LearnerRecord): string {
  const recorded = comments.filter((earlier) => cell.includes(earlier)).sort((a, b) => b.length - a.length);
  const old = recorded[0] ?? OLD_SCORE_COMMENT_PATTERN.exec(cell)?.[0];
  if (cell && !old) return cell;
  if (!comments.includes(comment)) comments.push(comment);
  return old ? cell.replace(old, () => comment).trim() : comment;
}

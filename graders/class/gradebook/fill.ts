// Builds the gradebook CSV to upload. It omits unchanged learners, and by default keeps grades that a person entered.
import { stringify } from 'csv-stringify/sync';
import { groupBy } from '../../base/group.ts';
import { countInWords } from '../../base/show.ts';
import { gradeComment } from '../learners/explain.ts';
import { scaleScore } from '../learners/final-score.ts';
import { isAutomaticZero, isScored, type LearnerRow, type Rubric, type ScoredRow } from '../learners/row.ts';
import type { LearnerRecord } from '../output/formats.ts';
import type { Ledger } from '../output/ledger.ts';
import { parseNumber, type SheetRow } from '../sheets/sheet.ts';
import type { Gradebook } from './gradebook.ts';

export interface FilledGradebook {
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
interface GradeCell {
  row: ScoredRow;
  record: LearnerRecord;
  /** The cell as it was exported, and its value if it is a number. */
  text: string;
  value: number | undefined;
  /** toolgrade's score as a fraction of full marks, and on the gradebook's scale. */
  share: number;
  grade: number;
  /** The grades that earlier runs wrote, oldest first. */
  earlierGrades: number[];
  /** Whether the cell is empty or holds one of `earlierGrades`, so that no person's grade is in it. */
  isWritable: boolean;
}

/** The learners whose cell holds a grade that toolgrade did not write, and that differs from toolgrade's. */
interface GradeConflicts {
  kept: Map<LearnerRow, string>;
  /**
   * The late learners whose score has not changed, and whose lower grade in Canvas is probably due to a late penalty.
   */
  deducted: Set<LearnerRow>;
  replaced: Set<LearnerRow>;
}

/** Records each grade that it writes in `ledger`, so that a later run can tell it from a grade that a person gave. */
export function fillGradebook(
  book: Gradebook,
  rows: LearnerRow[],
  rubric: Rubric,
  ledger: Ledger,
  overwrite: boolean,
): FilledGradebook {
  const scored = rows.filter(isScored);
  const cells = scored.filter(({ entry }) => entry).map((row) => gradeCellOf(row, ledger.recordOf(row), book, rubric));
  const conflicts = resolveConflicts(cells, book, overwrite);
  const splitGroups = book.platform === 'canvas' ? membersOfGroupsWithMixedGrades(rows, conflicts.kept) : [];
  const kept = new Map([...conflicts.kept, ...splitGroups.map((row) => [row, GROUP_GRADES_DIFFER_NOTICE] as const)]);

  const toFill = cells.filter(({ row }) => !kept.has(row) && !conflicts.deducted.has(row));
  const changes = new Map(toFill.map((cell) => [cell.row.entry?.row, fillRow(cell, book, rubric)]));
  const changed = toFill.map(({ row }) => row).filter(({ entry }) => changes.get(entry?.row));
  const notices = [
    summaryNotice(book, changed.length, toFill.length - changed.length),
    ...conflictNotices(conflicts, cells, overwrite),
    ...noticeListingNames(
      'No row of their own in the gradebook, so not filled in',
      rowIds(scored.filter(({ entry }) => !entry)),
    ),
    ...(book.platform === 'moodle' ? moodleNotices(changed, rubric) : []),
  ];
  return { text: renderUploadCsv(book, changes), kept, notices };
}

function gradeCellOf(row: ScoredRow, record: LearnerRecord, book: Gradebook, { maxScore }: Rubric): GradeCell {
  // Moodle refuses a grade above the maximum, while Canvas takes it as extra credit.
  const gradeOf = (share: number): number =>
    scaleScore(book.platform === 'moodle' ? Math.min(1, share) : share, book.outOf ?? maxScore);
  const text = row.entry?.row.cells[book.column] ?? '';
  const value = parseNumber(text);
  const share = row.score / maxScore;
  const earlierGrades = record.shares.map(gradeOf);
  const isWritable = text === '' || earlierGrades.some((earlier) => earlier === value);
  return { row, record, text, value, share, grade: gradeOf(share), earlierGrades, isWritable };
}

function resolveConflicts(cells: GradeCell[], { platform }: Gradebook, overwrite: boolean): GradeConflicts {
  const conflicts: GradeConflicts = { kept: new Map(), deducted: new Set(), replaced: new Set() };
  for (const { row, text, value, grade, earlierGrades, isWritable } of cells) {
    if (isWritable || value === grade) continue;
    // Canvas exports the score after any late penalty, and does not say whether there was one.
    const mayBeDeducted =
      platform === 'canvas' && row.isLate && earlierGrades.some((earlier) => value !== undefined && value < earlier);
    if (overwrite && value !== undefined) conflicts.replaced.add(row);
    else if (!mayBeDeducted) conflicts.kept.set(row, `The gradebook's ${text} is kept, in place of ${grade}.`);
    else if (earlierGrades.every((earlier) => earlier === grade)) conflicts.deducted.add(row);
    else
      conflicts.kept.set(
        row,
        `The gradebook's ${text} may be toolgrade's ${earlierGrades.at(-1)} less a late deduction, or a person's grade, so it is not changed to ${grade}. Use toolgrade publish, which can tell, or --overwrite.`,
      );
  }
  return conflicts;
}

/** Returns the learner's row with the grade and comment filled in, or undefined if it need not be uploaded. */
function fillRow(cell: GradeCell, book: Gradebook, rubric: Rubric): string[] | undefined {
  const { row, record, grade, earlierGrades } = cell;
  const { sheet, column, comments } = book;
  const before = sheet.header.map((_, index) => row.entry?.row.cells[index] ?? '');
  const after = [...before];
  if (cell.value !== grade) after[column] = String(grade).replace('.', decimalSeparator(book, before));
  if (comments !== undefined)
    after[comments] = mergeCommentIntoCell(after[comments] ?? '', gradeComment(row, rubric), record);
  recordGrade(cell);
  // If the last run wrote another grade, it may have been uploaded after this export, and this upload must undo it.
  const undoesUpload = cell.isWritable && earlierGrades.length > 0 && earlierGrades.at(-1) !== grade;
  return undoesUpload || after.some((text, index) => text !== before[index]) ? after : undefined;
}

function decimalSeparator({ sheet, column, platform }: Gradebook, cells: string[]): string {
  const usesComma =
    sheet.delimiter === ';' ||
    /\d,\d/.test(cells[column] ?? '') ||
    (platform === 'moodle' && /,\d\d$/.test(cells[column + 1] ?? ''));
  return usesComma ? ',' : '.';
}

function recordGrade({ record, value, share, grade, earlierGrades, isWritable }: GradeCell): void {
  if (!isWritable && value === grade) {
    // A person entered the same grade before toolgrade did, so later runs must still treat it as entered by hand.
    record.byHand = share;
    return;
  }
  // Grades older than the one in the cell are forgotten. If one of them reappears, a person must have entered it.
  const current = value === undefined ? -1 : earlierGrades.lastIndexOf(value);
  record.shares = [...record.shares.slice(Math.max(0, current)).filter((earlier) => earlier !== share), share];
}

/**
 * Renders the CSV to upload: the learners' rows that changed, and the other kinds of row, such as "Points Possible".
 */
function renderUploadCsv(book: Gradebook, changes: Map<SheetRow | undefined, string[] | undefined>): string {
  const { sheet } = book;
  const people = new Set(book.entries.map(({ row }) => row));
  const body = sheet.rows.map((row) => (people.has(row) ? changes.get(row) : row.cells) ?? []);
  const table = [sheet.header, ...body].map((cells) => book.uploaded.map((index) => cells[index]));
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

function conflictNotices(
  { kept, deducted, replaced }: GradeConflicts,
  cells: GradeCell[],
  overwrite: boolean,
): string[] {
  const withGrades = (rows: { has(row: LearnerRow): boolean }): string[] =>
    cells.filter(({ row }) => rows.has(row)).map(({ row, text }) => `${row.id} (${text})`);
  return [
    ...noticeListingNames(
      `Kept, since toolgrade did not write them${overwrite ? '' : ' (--overwrite replaces numbers)'}`,
      withGrades(kept),
    ),
    ...noticeListingNames(
      "Late, and left as they are: toolgrade's grade has not changed, and Canvas's is lower, as after a late deduction",
      rowIds([...deducted]),
    ),
    ...noticeListingNames('Replaced, as --overwrite asks', withGrades(replaced)),
  ];
}

const moodleNotices = (changed: ScoredRow[], { maxScore }: Rubric): string[] => [
  ...noticeListingNames("Capped at Moodle's maximum", rowIds(changed.filter(({ score }) => score > maxScore))),
  ...noticeListingNames(
    'Some versions of Moodle skip a grade of 0, so check these after the upload',
    rowIds(changed.filter(({ score }) => score === 0)),
  ),
];

/** The members of Canvas groups whose grades differ. An import would give the whole group the grade in its last row. */
function membersOfGroupsWithMixedGrades(rows: LearnerRow[], kept: Map<LearnerRow, string>): LearnerRow[] {
  const members = rows.filter((row) => row.group !== undefined && !isAutomaticZero(row));
  return [...groupBy(members, ({ group = '' }) => group).values()]
    .filter((same) => same.some(({ canvasGroup }) => canvasGroup))
    .filter((same) => same.some((row) => kept.has(row) || row.score !== same[0]?.score))
    .flatMap((same) => same.filter((row) => isScored(row) && !kept.has(row)));
}

/** Replaces toolgrade's earlier comment in a feedback cell. A cell that has only a person's text is left unchanged. */
function mergeCommentIntoCell(cell: string, comment: string, { comments }: LearnerRecord): string {
  const recorded = comments.filter((earlier) => cell.includes(earlier)).sort((a, b) => b.length - a.length);
  const old = recorded[0] ?? OLD_SCORE_COMMENT_PATTERN.exec(cell)?.[0];
  if (cell && !old) return cell;
  if (!comments.includes(comment)) comments.push(comment);
  return old ? cell.replace(old, () => comment).trim() : comment;
}

// Makes the gradebook to upload. It has only the rows that toolgrade changes, and changes no grade but toolgrade's own.
import { stringify } from 'csv-stringify/sync';
import { groupBy } from '../../base/group.ts';
import { commentOn } from '../learners/explain.ts';
import { scaled } from '../learners/mark.ts';
import { isAutomaticZero, isScored, type Row, type Rubric, type Scored } from '../learners/row.ts';
import type { LearnerRecord } from '../output/formats.ts';
import type { Ledger } from '../output/ledger.ts';
import { numberIn } from '../sheets/sheet.ts';
import type { Gradebook } from './gradebook.ts';

export interface Filled {
  /** The file to upload. */
  text: string;
  /** What the instructor should know about it. */
  notices: string[];
  /** The learners whose grade is left as it is although toolgrade's differs, each with a note that says why. */
  kept: Map<Row, string>;
}

/** The comment of a release that kept no ledger. */
const UNRECORDED_COMMENT = /Score [\d.]+ of \d+, bonus \d+ of \d+\.( Adjusted by -?[\d.]+: .*)?/;

const SPLIT_GROUP =
  "Canvas may give one member's grade to the whole group, and theirs differ, so none is in gradebook.csv. Use toolgrade publish, which can tell.";

const listing = (lead: string, names: string[]): string[] =>
  names.length > 0 ? [`${lead}: ${names.join(', ')}.`] : [];

/** What is written is added to `ledger`, so that a later run can tell it from a grade that a person gave. */
export function fillGradebook(
  book: Gradebook,
  rows: Row[],
  rubric: Rubric,
  ledger: Ledger,
  overwrite: boolean,
): Filled {
  const { sheet, column, comments, platform } = book;
  const scored = rows.filter(isScored);
  const listed = scored.filter(({ entry }) => entry);
  const cellOf = ({ entry }: Row): string => entry?.row.cells[column] ?? '';
  const shareOf = ({ score }: Scored): number => score / rubric.maxScore;
  // Moodle refuses a grade above the maximum; Canvas takes it as extra credit.
  const gradeOf = (share: number): number =>
    scaled(platform === 'moodle' ? Math.min(1, share) : share, book.outOf ?? rubric.maxScore);
  const isOwn = (row: Row): boolean =>
    cellOf(row) === '' || ledger.recordOf(row).shares.some((share) => gradeOf(share) === numberIn(cellOf(row)));
  const differs = (row: Scored): boolean => numberIn(cellOf(row)) !== gradeOf(shareOf(row));

  const kept = new Map<Row, string>();
  const deducted = new Set<Row>();
  const replaced: string[] = [];
  for (const row of listed.filter((each) => !isOwn(each) && differs(each))) {
    const [cell, grade, given] = [cellOf(row), gradeOf(shareOf(row)), ledger.recordOf(row).shares.map(gradeOf)];
    const number = numberIn(cell);
    // Canvas's export has the score after a late policy's deduction, and does not say whether there was one.
    const mayBeDeducted =
      platform === 'canvas' && row.isLate && given.some((own) => number !== undefined && number < own);
    if (overwrite && number !== undefined) replaced.push(`${row.id} (${cell})`);
    else if (mayBeDeducted && given.every((own) => own === grade)) deducted.add(row);
    else if (mayBeDeducted)
      kept.set(
        row,
        `The gradebook's ${cell} may be toolgrade's ${given.at(-1)} less a late deduction, or a person's grade, so it is not changed to ${grade}. Use toolgrade publish, which can tell, or --overwrite.`,
      );
    else kept.set(row, `The gradebook's ${cell} is kept, in place of ${grade}.`);
  }
  const keptCells = [...kept.keys()].map((row) => `${row.id} (${cellOf(row)})`);
  if (platform === 'canvas') for (const row of inSplitGroups(rows, kept)) kept.set(row, SPLIT_GROUP);

  /** The row's cells, if toolgrade changes any. */
  function changedCells(row: Scored): string[] | undefined {
    const before = sheet.header.map((_, index) => row.entry?.row.cells[index] ?? '');
    const cells = [...before];
    const [record, share, grade] = [ledger.recordOf(row), shareOf(row), gradeOf(shareOf(row))];
    // The export may be older than the upload of another grade, which this one then has to undo.
    const isUndoing = isOwn(row) && record.shares.length > 0 && gradeOf(record.shares.at(-1) ?? 0) !== grade;
    if (differs(row)) {
      const usesComma =
        sheet.delimiter === ';' ||
        /\d,\d/.test(cellOf(row)) ||
        (platform === 'moodle' && /,\d\d$/.test(cells[column + 1] ?? ''));
      cells[column] = usesComma ? String(grade).replace('.', ',') : String(grade);
    }
    if (differs(row) || isOwn(row)) {
      // Grades from before the one that the platform now has are forgotten: if one comes back, a person put it back.
      const current = record.shares.findLastIndex((earlier) => gradeOf(earlier) === numberIn(cellOf(row)));
      record.shares = [...record.shares.slice(Math.max(0, current)).filter((earlier) => earlier !== share), share];
    } else record.byHand = share;
    if (comments !== undefined) cells[comments] = withComment(cells[comments] ?? '', commentOn(row, rubric), record);
    return isUndoing || cells.some((cell, index) => cell !== before[index]) ? cells : undefined;
  }

  const due = listed.filter((row) => !kept.has(row) && !deducted.has(row));
  const changes = new Map(due.map((row) => [row.entry?.row, changedCells(row)]));
  const changed = due.filter(({ entry }) => changes.get(entry?.row));
  const people = new Set(book.entries.map(({ row }) => row));
  const body = sheet.rows.map((row) => (people.has(row) ? changes.get(row) : row.cells) ?? []);
  const table = [sheet.header, ...body].map((cells) => book.uploaded.map((index) => cells[index]));
  const ids = (some: Row[]): string[] => some.map(({ id }) => id);
  const onMoodle = platform === 'moodle' ? changed : [];
  const scale = book.outOf ? `, out of ${book.outOf}` : ', unscaled, since the file gives no maximum';
  const unchanged = due.length - changed.length;
  return {
    text: stringify(
      table.filter((cells) => cells.some(Boolean)),
      // Canvas's importer compares the first header exactly.
      { delimiter: sheet.delimiter === ';' ? ';' : ',', bom: platform === 'moodle' },
    ),
    kept,
    notices: [
      `Filled in ${changed.length} grades under "${sheet.header[column]}"${scale}.${unchanged > 0 ? ` The gradebook has ${unchanged} already.` : ''}`,
      ...listing(
        `Kept, since toolgrade did not write them${overwrite ? '' : ' (--overwrite replaces numbers)'}`,
        keptCells,
      ),
      ...listing(
        "Late, and left as they are: toolgrade's grade has not changed, and Canvas's is lower, as after a late deduction",
        ids([...deducted]),
      ),
      ...listing('Replaced, as --overwrite asks', replaced),
      ...listing('No row of their own in the gradebook, so not filled in', ids(scored.filter(({ entry }) => !entry))),
      ...listing("Held to Moodle's maximum", ids(onMoodle.filter(({ score }) => score > rubric.maxScore))),
      ...listing(
        'Some versions of Moodle skip a grade of 0, so check these after the upload',
        ids(onMoodle.filter(({ score }) => score === 0)),
      ),
    ],
  };
}

/** The members of each Canvas group that one shared grade would be wrong for. On import, a group's last row wins. */
function inSplitGroups(rows: Row[], kept: Map<Row, string>): Row[] {
  const members = rows.filter((row) => row.group !== undefined && !isAutomaticZero(row));
  return [...groupBy(members, ({ group = '' }) => group).values()]
    .filter((same) => same.some(({ canvasGroup }) => canvasGroup))
    .filter((same) => same.some((row) => kept.has(row) || row.score !== same[0]?.score))
    .flatMap((same) => same.filter((row) => isScored(row) && !kept.has(row)));
}

/** Toolgrade's earlier comment gives way to the new one. What a person wrote stays, and gets nothing added. */
function withComment(cell: string, comment: string, { comments }: LearnerRecord): string {
  const recorded = comments.filter((earlier) => cell.includes(earlier)).sort((a, b) => b.length - a.length);
  const old = recorded[0] ?? UNRECORDED_COMMENT.exec(cell)?.[0];
  if (cell && !old) return cell;
  if (!comments.includes(comment)) comments.push(comment);
  return old ? cell.replace(old, () => comment).trim() : comment;
}

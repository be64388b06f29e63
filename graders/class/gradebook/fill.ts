// Writes the scores into a gradebook, over no grade but toolgrade's own.
import { stringify } from 'csv-stringify/sync';
import { groupBy } from '../../base/group.ts';
import { commentOn } from '../learners/explain.ts';
import { scaled } from '../learners/mark.ts';
import { isScored, type Row, type Rubric, type Scored } from '../learners/row.ts';
import type { Given, Ledger } from '../output/ledger.ts';
import { numberIn } from '../sheets/sheet.ts';
import type { Gradebook } from './read.ts';

export interface Filled {
  /** The file to upload. */
  text: string;
  /** What the instructor should know about it. */
  notices: string[];
  /** The learners whose cell holds someone else's grade, each with a note that says so. */
  kept: Map<Row, string>;
}

/** The comment of a release that kept no ledger. */
const UNRECORDED_COMMENT = /Score [\d.]+ of \d+, bonus \d+ of \d+\.( Adjusted by -?[\d.]+: .*)?/;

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
  const claims = groupBy(scored, ({ entry }) => String(entry?.row.line));
  const hasOwnRow = ({ entry }: Row): boolean =>
    entry !== undefined && claims.get(String(entry.row.line))?.length === 1;
  const outOf = book.outOf || rubric.maxScore;
  // Moodle refuses a grade above the maximum; Canvas takes it as extra credit.
  const gradeOf = (share: number): number => scaled(platform === 'moodle' ? Math.min(1, share) : share, outOf);
  const kept = new Map<Row, string>();
  const replaced: string[] = [];

  function fill(cells: string[], row: Scored): void {
    const share = row.score / rubric.maxScore;
    const [cell = '', grade] = [cells[column], gradeOf(share)];
    const number = numberIn(cell);
    const given = ledger.givenTo(row.id);
    const own = given.shares.findLastIndex((earlier) => gradeOf(earlier) === number);
    const isOthers = cell !== '' && own < 0;
    if (isOthers && number !== grade) {
      if (overwrite && number !== undefined) replaced.push(`${row.id} (${cell})`);
      else kept.set(row, `The gradebook's ${cell} is kept, in place of ${grade}.`);
    }
    if (!kept.has(row)) {
      const usesComma = sheet.delimiter === ';' || (platform === 'moodle' && /,\d\d$/.test(cells[column + 1] ?? ''));
      if (number !== grade)
        cells[column] = usesComma || /\d,\d/.test(cell) ? String(grade).replace('.', ',') : String(grade);
      // Grades from before the one that the platform now has are forgotten: if one comes back, a person put it back.
      if (!(isOthers && number === grade))
        given.shares = [...new Set([...given.shares.slice(Math.max(0, own)), share])];
    }
    if (comments !== undefined)
      cells[comments] = withComment(cells[comments] ?? '', kept.has(row) ? '' : commentOn(row, rubric), given);
  }

  const people = new Set(book.people.map(({ row }) => row));
  const body = sheet.rows.flatMap((sheetRow) => {
    const cells = sheet.header.map((_, index) => sheetRow.cells[index] ?? '');
    const [row, rival] = claims.get(String(sheetRow.line)) ?? [];
    if (row && !rival) fill(cells, row);
    // To Canvas an empty cell is a change too, and would erase a grade that was given since the export.
    if (platform === 'canvas' && people.has(sheetRow) && !cells[column]) return [];
    return [cells];
  });
  ledger.column = sheet.header[column];

  const left = scored.filter((row) => !hasOwnRow(row));
  const capped = scored.filter((row) => platform === 'moodle' && hasOwnRow(row) && row.score > rubric.maxScore);
  const scale = book.outOf ? `, out of ${book.outOf}` : ', unscaled, since the file gives no maximum';
  const listing = (lead: string, names: string[]): string[] =>
    names.length > 0 ? [`${lead}: ${names.join(', ')}.`] : [];
  const keptCells = [...kept.keys()].map(({ id, entry }) => `${id} (${entry?.row.cells[column]})`);
  const table = [sheet.header, ...body].map((cells) => book.uploaded.map((index) => cells[index]));
  return {
    text: stringify(
      table.filter((cells) => cells.some(Boolean)),
      { delimiter: sheet.delimiter === ';' ? ';' : ',', bom: true },
    ),
    kept,
    notices: [
      `Filled in ${scored.length - left.length - kept.size} grades under "${sheet.header[column]}"${scale}.`,
      ...listing(
        `Kept, since toolgrade did not write them${overwrite ? '' : ' (--overwrite replaces numbers)'}`,
        keptCells,
      ),
      ...listing('Replaced, as --overwrite asks', replaced),
      ...listing(
        'No row of their own in the gradebook, so not filled in',
        left.map(({ id }) => id),
      ),
      ...listing(
        "Held to Moodle's maximum",
        capped.map(({ id }) => id),
      ),
    ],
  };
}

/** Toolgrade's earlier comment gives way to the new one. What a person wrote stays, and gets nothing added. */
function withComment(cell: string, comment: string, given: Given): string {
  const recorded = given.comments.filter((earlier) => cell.includes(earlier)).sort((a, b) => b.length - a.length);
  const old = recorded[0] ?? UNRECORDED_COMMENT.exec(cell)?.[0];
  if (cell && !old) return cell;
  if (comment && !given.comments.includes(comment)) given.comments.push(comment);
  return old ? cell.replace(old, () => comment).trim() : comment;
}

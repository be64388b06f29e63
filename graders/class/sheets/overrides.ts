// Reads an overrides file, in which the instructor gives scores, points and comments, and checks that no typed cell is
// silently ignored. A row names a learner by id, or is a rule for all who meet its conditions.
import { statSync } from 'node:fs';
import { distance } from 'fastest-levenshtein';
import { InputError } from '../../base/errors.ts';
import { hashOf } from '../../base/hash.ts';
import { listInWords, unknownNameMessage } from '../../base/show.ts';
import { type Override, placeOf } from '../marks/override.ts';
import { rowsWithMergedPointsOnce } from './merged-points.ts';
import { type OverrideCells, type PointLimits, parseAmount, parseConditions, parseEffects } from './override-cells.ts';
import { ID_HEADERS } from './people.ts';
import { assertNoErrorCells, columnsMatching, columnsNamed, lettersAndDigits, readSheet, type Sheet } from './sheet.ts';

export interface OverridesFile {
  /** Each override, with the id and the name on its row. A rule's id is empty. */
  rows: { id: string; name?: string; override: Override }[];
  notices: string[];
}

const HEADERS: Record<keyof OverrideCells | 'id' | 'version', string[]> = {
  id: ['id', ...ID_HEADERS],
  mistake: ['mistake', 'mistakecode'],
  section: ['section'],
  late: ['late'],
  points: ['points', 'adjustment'],
  score: ['score'],
  scale: ['scale'],
  extension: ['extension'],
  check: ['check', 'checkid'],
  reason: ['reason', 'comment', 'note', 'reasons', 'comments', 'notes', 'feedback'],
  // A mark that is unchanged stays tied to the work that its author first saw. To confirm it for newer work, the
  // marking page writes a new value here, which has no effect except to make the row count as edited.
  version: ['version'],
};
type Field = keyof typeof HEADERS;
const FIELDS = Object.keys(HEADERS) as Field[];

/** These columns tell the person who fills in the file who a row is about. The id alone decides who gets the mark. */
const PERSONAL_COLUMN = /^((first|last|full)?name|group|team)$/;
/**
 * The grader writes a sheet for marking written answers, which is read back as an overrides file. These columns of it
 * show each question, the learner's answer, and the grader's own ("automatic") points.
 */
const ANSWERS_COLUMN = /^(automatic|(question|answer)\d+)$/;

const columnOf = (header: string[], field: Field): number => columnsNamed(header, HEADERS[field])[0] ?? -1;

/** What each column holds: a field, the name, or a part of the written answers. Of two alike, only the first counts. */
export const fieldsOfHeader = (header: string[]): (string | undefined)[] =>
  header.map(lettersAndDigits).map((name, column, names) => {
    if (name === 'name' || ANSWERS_COLUMN.test(name)) return names.indexOf(name) === column ? name : undefined;
    return FIELDS.find((field) => columnOf(header, field) === column);
  });

export function readOverridesSheet(path: string, bytes?: Buffer): Sheet {
  const hasAny = (cells: string[], fields: Field[]): boolean => fields.some((field) => columnOf(cells, field) >= 0);
  return readSheet(
    path,
    'the column id (or mistake, section or late), and points, score, scale, extension or reason',
    (cells) =>
      hasAny(cells, ['id', 'mistake', 'section', 'late']) &&
      hasAny(cells, ['points', 'score', 'scale', 'extension', 'reason']),
    bytes,
  );
}

/** `draft` is read in place of the file. */
export function readOverrides(path: string, limits: PointLimits, draft?: Buffer): OverridesFile {
  const sheet = readOverridesSheet(path, draft);
  const { header } = sheet;
  // Unlike the time of the last write, this time cannot be carried over from another machine or an older copy.
  const savedAt = draft ? Date.now() : statSync(path).ctimeMs;
  const unread = unreadColumns(sheet);
  // A copy of grades.csv has the old score beside the adjustment.
  const isGradesCopy = columnsNamed(header, ['status', 'adjustment']).length > 1;

  const columnsOf = (fields: Field[]): number[] => fields.map((field) => columnOf(header, field));
  assertNoErrorCells(sheet, columnsOf(FIELDS));
  // A workbook's cell may be merged over several rows of one learner, and its points must then count only once.
  const sheetRows = rowsWithMergedPointsOnce(sheet, {
    points: columnsOf(['points', 'score', 'scale']),
    recipient: columnsOf(['id', 'mistake', 'section', 'late']),
    check: columnOf(header, 'check'),
  });

  const fields = fieldsOfHeader(header);
  const [personal, answers] = [columnsMatching(header, PERSONAL_COLUMN), columnsMatching(header, /^answer\d+$/)];
  const rows = sheetRows.flatMap(({ line, cells }) => {
    const under = (field: string): string => cells[fields.indexOf(field)] ?? '';
    const { id, ...typed } = Object.fromEntries(FIELDS.map((field) => [field, under(field)])) as Record<Field, string>;
    try {
      if (isGradesCopy && typed.score && !typed.points)
        throw new InputError(
          "in a copy of grades.csv, a score may be the grader's or yours, and yours would outlast any regrade. Delete the column score to add the adjustments, or the column adjustment to set the scores.",
        );
      const strayColumn = typed.points || typed.score ? undefined : unread.find((column) => parseAmount(cells[column]));
      if (strayColumn !== undefined)
        throw new InputError(
          `"${cells[strayColumn]}" is under "${header[strayColumn]}", which is not read. Use points or score.`,
        );
      // The answers are kept with the mark, so that it is known later which answers it was given for.
      const automatic = under('automatic');
      const beside = automatic ? { automatic, answers: answers.map((column) => cells[column] ?? '') } : undefined;
      const effects = parseEffects(isGradesCopy ? { ...typed, score: '' } : typed, limits, beside !== undefined);
      if (effects.length === 0) return [];

      const conditions = parseConditions(typed);
      // A row whose id was deleted by accident must not apply to that person's whole section.
      const hasCondition = Object.values(conditions).some((each) => each !== undefined);
      if (!id && (personal.some((column) => cells[column]) || !hasCondition)) throw new InputError('the id is empty.');
      if (!id && effects.some(({ kind }) => kind === 'extension')) throw new InputError('an extension needs an id.');
      return effects.map((effect, index) => {
        const reason = index === 0 ? typed.reason : '';
        // The key hashes what the row means, so it stays the same when the row moves or a number is reformatted.
        const amount = effect.share === undefined ? 'points' in effect && effect.points : `${effect.share}%`;
        const meaning = [!id, effect.kind, lettersAndDigits(typed.check), amount, typed.reason, conditions];
        const key = hashOf([JSON.stringify(meaning), ...(typed.version ? [typed.version] : [])]);
        const override = { ...effect, reason, conditions, isRule: !id, key, sheet: path, line, savedAt, beside };
        return { id, name: under('name'), override };
      });
    } catch (error) {
      throw error instanceof InputError ? new InputError(`${placeOf({ sheet: path, line })}: ${error.message}`) : error;
    }
  });
  const filled = unread.filter((column) => sheet.rows.some(({ cells }) => cells[column]));
  const names = listInWords(filled.map((column) => `"${header[column]}"`));
  return { rows, notices: filled.length > 0 ? [`${path}: what is under ${names} is not read.`] : [] };
}

/** Returns the columns that are not read. It throws for a misspelt header, which would change what a row means. */
function unreadColumns({ path, header }: Sheet): number[] {
  const known = [
    ...FIELDS.map((field) => columnOf(header, field)),
    ...columnsNamed(header, HEADERS.id),
    ...columnsMatching(header, PERSONAL_COLUMN),
    ...columnsMatching(header, ANSWERS_COLUMN),
  ];
  const unread = [...header.keys()].filter((column) => !known.includes(column));
  for (const field of ['check', 'reason', 'mistake', 'section', 'extension'] as const) {
    const misspelt = unread.find((column) => distance(lettersAndDigits(header[column] ?? ''), field) <= 2);
    if (misspelt !== undefined && columnOf(header, field) < 0)
      throw new InputError(`${path}: ${unknownNameMessage('column', header[misspelt] ?? '', [field])}`);
  }
  return unread;
}

// Keeps reflections.csv, the sheet in which the instructor marks written answers. Each run brings its answers up to
// date, and keeps every cell that a person typed. The column "automatic" has the grader's own points, as in `2 of 4`.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { groupBy } from '../../base/group.ts';
import { abbreviatedList } from '../download/item.ts';
import type { ClassResults, ClassRubric, LearnerRow } from '../learners/row.ts';
import { areSameAnswers } from '../marks/history.ts';
import type { Override } from '../marks/override.ts';
import { type Cells, EditableSheet } from '../sheets/editable-sheet.ts';
import { inertCell } from './grades-sheet.ts';
import { readIfPresent } from './read.ts';

export const ANSWERS_SHEET = 'reflections.csv';

/** The sheets of written answers in an output folder. An earlier release put later answers in reflections-2.csv and so on. */
export const answersSheetsIn = (out: string): string[] =>
  readdirSync(out)
    .filter((name) => /^reflections(-\d+)?\.csv$/.test(name))
    .map((name) => join(out, name));

const NEW_HEADER = ['id', 'name', 'check', 'automatic', 'points', 'reason'];
const GENERATED_COLUMN = /^(id|name|check|automatic|(question|answer)\d+)$/;
const AUTOMATIC_CELL = /^[\d.]+ of (\d+)$/;

const maxPointsOf = (check: string, { checks }: ClassRubric): number | undefined =>
  checks.find(({ id }) => id === check)?.maxPoints;

/**
 * Whether a person has typed over the grader's own points, as opposed to those being from older answers or points.
 * `beside` holds the cells that the grader wrote in the override's row. A row with nothing under "points" is read as a
 * comment, and only then can the person have meant their mark to be under "automatic".
 */
function isTypedOver({ beside, ...override }: Override, { result }: LearnerRow, rubric: ClassRubric): boolean {
  if (!beside || override.kind !== 'comment') return false;
  const outOf = AUTOMATIC_CELL.exec(beside.automatic)?.[1];
  const answerSet = result?.writtenAnswers.find(({ check }) => check === override.check);
  if (!outOf || !answerSet) return !outOf;
  const isCurrent = areSameAnswers(beside.answers, answerSet) && Number(outOf) === maxPointsOf(answerSet.check, rubric);
  return isCurrent && Number.parseFloat(beside.automatic) !== answerSet.points;
}

export const typedOverNotes = (row: LearnerRow, rubric: ClassRubric): string[] =>
  row.overrides
    .filter((override) => isTypedOver(override, row, rubric))
    .map(
      ({ beside }) =>
        `"${beside?.automatic}" is under "automatic", and that column is not read. Put your mark under "points".`,
    );

/** A group whose members were all graded on the same work has one row, and every other learner has their own. */
export function authorsOf(rows: LearnerRow[]): { id: string; name?: string; row: LearnerRow }[] {
  const pairs = rows.flatMap((row) => [...new Set(row.groupIds)].map((group) => ({ group: group.toLowerCase(), row })));
  const groups = groupBy(pairs, ({ group }) => group);
  return rows.flatMap((row) => {
    const { id, name, group = '', work } = row;
    const members = (groups.get(group.toLowerCase()) ?? []).map((pair) => pair.row);
    if (members.length < 2 || !members.includes(row) || members.some((member) => member.work !== work))
      return { id, name, row };
    const names = members.map((member) => member.name || member.id);
    return members[0] === row ? { id: `group:${group}`, name: abbreviatedList(names), row } : [];
  });
}

const hasInstructorInput = (cells: Cells): boolean =>
  Object.keys(cells).some((field) => !GENERATED_COLUMN.test(field)) ||
  !AUTOMATIC_CELL.test(cells.automatic ?? '0 of 0');

/** The cells that toolgrade fills may hold a learner's text, which must not run as a formula. */
const withInertCells = (cells: Cells): Cells =>
  Object.fromEntries(
    Object.entries(cells).map(([field, cell = '']) => [field, GENERATED_COLUMN.test(field) ? inertCell(cell) : cell]),
  );

/**
 * Returns the text of reflections.csv in `out`, or undefined if it needs no change. `ownOverrides` gives all the rows
 * that name a learner, which is how a stored row is known to be theirs under any of their ids.
 */
export function updatedAnswersSheet(
  out: string,
  { rows, rubric }: ClassResults,
  ownOverrides: (row: LearnerRow) => Override[],
): string | undefined {
  const path = join(out, ANSWERS_SHEET);
  const sheet = new EditableSheet(path, readIfPresent(path), NEW_HEADER);
  const before = new Map(sheet.rows.map(({ line, cells }) => [line, cells]));
  const after = new Map<number, Cells>([...before].filter(([, cells]) => hasInstructorInput(cells)));
  const added: Cells[] = [];
  for (const { id, name = '', row } of authorsOf(rows)) {
    for (const { check, points, answers } of row.result?.writtenAnswers ?? []) {
      const current: Cells = { automatic: `${points} of ${maxPointsOf(check, rubric)}` };
      for (const [index, { question, answer }] of answers.entries())
        Object.assign(current, { [`question${index + 1}`]: question, [`answer${index + 1}`]: answer });
      const theirs = ownOverrides(row).filter((each) => each.sheet === path && 'check' in each && each.check === check);
      for (const override of theirs) {
        const old = before.get(override.line) ?? {};
        const kept = Object.entries(old).filter(([key]) => !/^(question|answer)\d+$/.test(key));
        const automatic = isTypedOver(override, row, rubric) && { automatic: old.automatic ?? '' };
        const label = !hasInstructorInput(old) && { id, name };
        after.set(override.line, { ...Object.fromEntries(kept), ...current, ...automatic, ...label });
      }
      if (theirs.length === 0) added.push({ id, name, check, ...current });
    }
  }
  const records = [...[...after].sort(([a], [b]) => a - b).map(([, cells]) => cells), ...added];
  const text = sheet.render(records.map(withInertCells));
  return text === sheet.render([...before.values()].map(withInertCells)) ? undefined : text;
}

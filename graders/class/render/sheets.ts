// Renders grades.csv and reflections.csv.
import { stringify } from 'csv-stringify/sync';
import { groupBy } from '../../base/group.ts';
import { oneLine } from '../../render/escape.ts';
import { abbreviatedList } from '../download/item.ts';
import { GRADED_FROM_FIX } from '../learners/explain.ts';
import { automaticPointsCellText } from '../learners/final-score.ts';
import { type ClassResults, type LearnerRow, statusOf } from '../learners/row.ts';

/** Renders a CSV file in which no cell can run as a formula. The byte-order mark makes Excel read it as UTF-8. */
function toSafeCsv(records: (string | number | undefined)[][]): string {
  const cell = (text: string): string =>
    oneLine(text)
      .trim()
      // A spreadsheet set up for another separator would otherwise start a new cell, and perhaps a formula, there.
      .replace(/;(?=\s*[=+@-])/g, ";'")
      // The sheet may be read back as overrides, and the reader rejects U+FFFD as a sign of the wrong encoding.
      .replaceAll('\ufffd', '?');
  return stringify(records, { bom: true, cast: { string: (text) => ({ value: cell(text), escape_formulas: true }) } });
}

/** Renders grades.csv, with a row for each learner and a column for each check. */
export function renderGrades({ rows, rubric: { checks } }: ClassResults): string {
  const header = ['id', 'name', 'status', 'score', 'bonus', 'adjustment', 'reason', 'late', 'note'];
  const hasIdentifiers = rows.some(({ identifier }) => identifier);
  const records = rows.map((row) => [
    row.id,
    row.name,
    statusOf(row),
    row.score,
    row.bonus,
    row.adjustment,
    row.overrides.flatMap(({ reason }) => reason || []).join('; '),
    row.isLate ? 'late' : '',
    [...(row.isFixed ? [GRADED_FROM_FIX] : []), ...row.notes].join(' '),
    ...checks.map(({ id, tier }) => {
      const found = row.result?.checks.find((each) => each.id === id);
      return tier === 'live' ? found?.status : found?.points;
    }),
    ...(hasIdentifiers ? [row.identifier] : []),
  ]);
  return toSafeCsv([[...header, ...checks.map(({ id }) => id), ...(hasIdentifiers ? ['identifier'] : [])], ...records]);
}

/**
 * Lists who gets rows in reflections.csv. A group whose members were all graded on the same work is listed once, and
 * every other learner is listed separately.
 */
function mergeGroupMembers(rows: LearnerRow[]): Pick<LearnerRow, 'id' | 'name' | 'result'>[] {
  const pairs = rows.flatMap((row) => [...new Set(row.groupIds)].map((group) => ({ group: group.toLowerCase(), row })));
  const groups = groupBy(pairs, ({ group }) => group);
  return rows.flatMap((row) => {
    const { id, name, group = '', work, result } = row;
    const members = (groups.get(group.toLowerCase()) ?? []).map((pair) => pair.row);
    if (members.length < 2 || !members.includes(row) || members.some((member) => member.work !== work))
      return { id, name, result };
    const names = members.map((member) => member.name || member.id);
    return members[0] === row ? { id: `group:${group}`, name: abbreviatedList(names), result } : [];
  });
}

/**
 * Renders reflections.csv: the learners' written answers, as an overrides file with blank points and reasons for the
 * instructor to fill in. Returns undefined if there are no written answers.
 */
export function renderReflections({ rows, rubric }: ClassResults): string | undefined {
  const written = mergeGroupMembers(rows).flatMap((row) =>
    (row.result?.writtenAnswers ?? []).map((answerSet) => ({ row, ...answerSet })),
  );
  const max = written.reduce((longest, { answers }) => Math.max(longest, answers.length), 0);
  if (max === 0) return undefined;
  const places = Array.from({ length: max }, (_, index) => index);
  const records = written.map(({ row, check, points, answers }) => [
    row.id,
    row.name,
    check,
    automaticPointsCellText(check, points, rubric),
    '',
    '',
    ...places.flatMap((index) => [answers[index]?.question, answers[index]?.answer]),
  ]);
  const questions = places.flatMap((index) => [`question ${index + 1}`, `answer ${index + 1}`]);
  return toSafeCsv([['id', 'name', 'check', 'automatic', 'points', 'reason', ...questions], ...records]);
}

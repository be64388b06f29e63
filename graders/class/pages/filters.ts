// Decides which learners the class page's search and filters leave.
import { noteLine } from '../../report/wording.ts';
import { GRADED_FROM_FIX } from '../learners/explain.ts';
import { type LearnerRow, mistakesOf, statusOf } from '../learners/row.ts';
import { describeOverride } from '../marks/override.ts';
import type { Address } from './address.ts';

/** Letters that Unicode does not split into a plain letter and a mark. */
const ASCII_EQUIVALENTS: Record<string, string> = {
  ł: 'l',
  ø: 'o',
  ı: 'i',
  đ: 'd',
  ð: 'd',
  ħ: 'h',
  ß: 'ss',
  æ: 'ae',
  œ: 'oe',
  þ: 'th',
};

/** Without accents or capitals, and with one kind of apostrophe, so that a name can be typed on any keyboard. */
const withoutAccents = (text: string): string =>
  text
    .replace(/[‘’ʻʼ`´]/g, "'")
    .toLowerCase()
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .replace(/\P{ASCII}/gu, (letter) => ASCII_EQUIVALENTS[letter] ?? letter);

/** What the table says about a learner in words. */
export const remarksOn = (row: LearnerRow): string[] => [
  ...(row.fixedAt === undefined ? [] : [GRADED_FROM_FIX]),
  ...row.overrides.map(describeOverride),
  ...row.notes,
];

/** The values of the status filter that select a learner. */
export const tagsOf = (row: LearnerRow, needsAttention: Set<LearnerRow>): string[] => [
  statusOf(row),
  ...(needsAttention.has(row) ? ['needs attention'] : []),
  ...(row.isLate ? ['late'] : []),
];

const namesOf = ({ id, ids, name, identifier, section, group }: LearnerRow): string[] =>
  [id, ...ids.map(({ value }) => value), name, identifier, section, group].flatMap((each) => each ?? []);

/** A whole name finds only those who have it, so that "Team 1" does not find Team 12. Other words may be anywhere. */
function searchRows(rows: LearnerRow[], search: string): LearnerRow[] {
  const wanted = withoutAccents(search).trim();
  if (!wanted) return rows;
  const exact = rows.filter((row) => namesOf(row).map(withoutAccents).includes(wanted));
  if (exact.length > 0) return exact;
  return rows.filter((row) => {
    const notes = (row.result?.notes ?? []).flatMap((note) => [note.code, noteLine(note)]);
    const mistakes = mistakesOf(row).map(({ mistake }) => mistake);
    const text = withoutAccents([...namesOf(row), statusOf(row), ...mistakes, ...notes, ...remarksOn(row)].join(' '));
    return wanted.split(/\s+/).every((word) => text.includes(word));
  });
}

/** Applies every filter but the mistake, so that the other mistakes can still be counted and chosen. */
export const filterExceptByMistake = (
  rows: LearnerRow[],
  { search = '', section, group, status }: Address,
  needsAttention: Set<LearnerRow>,
): LearnerRow[] =>
  searchRows(rows, search).filter(
    (row) =>
      (!section || row.section === section) &&
      (!group || row.group === group) &&
      (!status || tagsOf(row, needsAttention).includes(status)),
  );

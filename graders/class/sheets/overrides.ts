import { InputError } from '../../base/errors.ts';
import { unknownName } from '../../course/settings.ts';
import { ID_HEADERS, type Identity } from './people.ts';
import { columnsNamed, numberIn, readSheet } from './sheet.ts';

/** Points that the instructor adds to a score, or if negative takes from it. */
export interface Override {
  points: number;
  reason: string;
}

const HEADERS = [
  ['id', ...ID_HEADERS],
  ['points', 'adjustment'],
  ['reason', 'comment', 'note'],
];

/** The overrides of each of `learners`, in their order. A row that fits nobody is an error: it would be lost. */
export function readOverrides(path: string, learners: Identity[]): Override[][] {
  const columnsOf = (cells: string[]): number[] => HEADERS.map((names) => columnsNamed(cells, names)[0] ?? -1);
  const { header, rows } = readSheet(
    path,
    'the columns id, points and reason',
    (cells) => !columnsOf(cells).includes(-1),
  );
  const overrides = learners.map((): Override[] => []);
  for (const { line, cells } of rows) {
    const [id = '', stated = '', reason = ''] = columnsOf(header).map((column) => cells[column]);
    const refuse = (why: string): InputError => new InputError(`${path}, line ${line}: ${why}`);
    const isNamed = (known: string): boolean => known.toLowerCase() === id.toLowerCase();
    const exact = learners.filter((learner) => isNamed(learner.id));
    const [learner, rival] = exact.length > 0 ? exact : learners.filter(({ aliases }) => aliases?.some(isNamed));
    if (!learner)
      throw refuse(
        unknownName(
          'id',
          id,
          learners.map((each) => each.id),
        ),
      );
    if (rival) throw refuse(`"${id}" could be ${learner.id} or ${rival.id}. Use the id in grades.csv.`);
    const points = numberIn(stated);
    if (points === undefined) throw refuse(`"${stated}" is not a number of points, such as 5, -10 or 2.5.`);
    overrides[learners.indexOf(learner)]?.push({ points, reason });
  }
  return overrides;
}

export const adjustmentOf = (overrides: Override[]): number =>
  Math.round(100 * overrides.reduce((sum, { points }) => sum + points, 0)) / 100;

/** An adjusted score stays between nothing and full marks. */
export const adjusted = (score: number, maxScore: number, overrides: Override[]): number =>
  Math.min(maxScore, Math.max(0, Math.round(100 * (score + adjustmentOf(overrides))) / 100));

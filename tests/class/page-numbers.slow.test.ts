// Under random overrides, the class page and the reports show the numbers that grades.csv has.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { stringify } from 'csv-stringify/sync';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { good, gradeWithSheets, withDownload, wrongId, zipOf } from '../support/class.ts';
import { readJson } from '../support/cli.ts';

import { open } from '../support/pages.ts';

const randomOverride = fc.record({
  who: fc.constantFrom('1,,,', '2,,,', '3,,,', '4,,,', '5,,,', ',call-id-mismatch,,', ',,A,', ',,,yes'),
  what: fc.constantFrom(
    'tool-result,15,',
    'tool-result,7.5,',
    'no-eval,0,',
    'reflection,1,',
    ',-12.5,',
    ',4,',
    ',,60',
    ',,',
  ),
});

test.for(
  fc
    .sample(
      fc.uniqueArray(randomOverride, {
        minLength: 3,
        maxLength: 7,
        selector: ({ who, what }) => who + what.split(',')[0],
      }),
      { seed: 22, numRuns: 6 },
    )
    .map((rows) => [rows.map(({ who, what }) => `${who},${what},Why`)]),
)('every number on both pages agrees with grades.csv: %j', async ([lines], context) => {
  const cwd = withDownload({
    'a_LATE_1_91_lab.zip': zipOf(good),
    'b_2_92_lab.zip': zipOf(wrongId),
    'c_LATE_3_93_lab.zip': zipOf(wrongId),
    'd_4_94_lab.rar': '',
  });
  const sections = { 1: 'A', 2: 'A', 3: 'B', 4: 'B', 5: 'A' };
  const { out, rows } = await gradeWithSheets(cwd, {
    roster: stringify([['id', 'section'], ...Object.entries(sections)]),
    overrides: ['id,mistake,section,late,check,points,score,reason', ...lines].join('\n'),
  });
  const page = await open(context, join(out, 'class.html'));
  const textsOf = async (selector, on = page) =>
    (await on.locator(selector).allTextContents()).map((text) => text.trim());
  const all = Object.values(rows);
  const scoresOf = (some) => some.flatMap(({ score }) => (score ? Number(score) : [])).sort((a, b) => a - b);
  const scores = scoresOf(all);
  const [graded, median, mean] = (await textsOf('.figures dd')).map(Number.parseFloat);
  expect(graded).toBe(all.filter(({ status }) => status === 'graded').length);
  expect(median).toBe((scores[(scores.length - 1) >> 1] + scores[scores.length >> 1]) / 2);
  expect(mean).toBeCloseTo(scores.reduce((a, b) => a + b) / scores.length, 0.9);
  for (const column of ['score', 'bonus']) expect(await textsOf(`td.${column}`)).toEqual(all.map((row) => row[column]));

  const { checks } = readJson(out, 'students/1/result.json');
  const scored = checks.filter(({ tier }) => tier !== 'live');
  for (const section of ['', 'A']) {
    await page.locator('select[name=section]').selectOption(section);
    const shown = all.filter(({ id }) => !section || sections[id] === section);
    const inTenth = (tenth) => scoresOf(shown).filter((score) => Math.floor(score / 10) === tenth).length;
    expect((await textsOf('.histogram b')).map(Number)).toEqual([...Array(11).keys()].map(inTenth));
    const withWork = shown.filter((row) => row['no-eval'] !== '');
    const rateOf = ({ id, maxPoints }) =>
      Math.round((100 * withWork.filter((row) => Number(row[id]) === maxPoints).length) / withWork.length);
    expect(await textsOf('.rates tbody td:nth-child(4)')).toEqual(scored.map((check) => `${rateOf(check)}%`));
    expect(await textsOf('button[data-mistake=call-id-mismatch] .count')).toEqual([
      `${section ? 1 : 2} of ${withWork.length}`,
    ]);
  }

  for (const row of all.filter(({ score }) => score)) {
    await page.goto(pathToFileURL(join(out, 'students', row.id, 'report.html')).href);
    expect(await textsOf('.total b')).toEqual([row.score]);
    if (row.bonus === '') continue;
    expect(await textsOf('.total small')).toEqual([`bonus ${row.bonus} of 20`]);
    const pointsIn = (text) => /([\d.]+)\/\d+/.exec(text)[1];
    expect((await textsOf('.checks td.number')).map(pointsIn)).toEqual(scored.map(({ id }) => row[id]));
    expect((await textsOf('article h3 small')).map(pointsIn)).toEqual(
      (await textsOf('article h3 code')).map((id) => row[id]),
    );
  }
});

// A learner's report.html in a real Chromium.
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { accessibilityFaults } from '../support/browser.ts';
import { grade, repository } from '../support/cli.ts';

import { gradeOddClass, open } from '../support/pages.ts';

let out: string;

beforeAll(async () => {
  out = await gradeOddClass();
});

test('a report fits a narrow screen, and has no serious fault for axe', async (context) => {
  const page = await open(context, join(out, 'students/2/report.html'), { viewport: { width: 360, height: 700 } });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  expect(await accessibilityFaults(page)).toEqual([]);
});

test("the diagram's arrows run between their actors, and it shows where the round-trip broke", async (context) => {
  const page = await open(context, join(out, 'students/2/report.html'));
  const edges = (selector) =>
    page.locator(selector).evaluateAll((all) => all.map((each) => each.getBoundingClientRect().toJSON()));
  const lifelines = (await edges('.actor b')).map(({ left, right }) => (left + right) / 2);
  const ends = (await edges('.arrow')).flatMap(({ left, right }) => [left, right]);
  expect(ends.length).toBeGreaterThanOrEqual(8);
  for (const end of ends) expect(Math.min(...lifelines.map((x) => Math.abs(x - end)))).toBeLessThan(2);
  expect(await page.locator('.diagram .failure').isVisible()).toBe(true);
});

test('folded parts print, in the report that grade writes', async (context) => {
  const folder = repository('mistakes/call-id-mismatch');
  await grade(folder);
  const page = await open(context, join(folder, 'reports/report.html'));
  const isDrawn = () =>
    page
      .locator('details:not([open]) pre')
      .first()
      .evaluate((each) => each.checkVisibility());
  expect([await page.locator('.total b').textContent(), await isDrawn()]).toEqual(['85', false]);
  await page.emulateMedia({ media: 'print' });
  expect(await isDrawn()).toBe(true);
});

test("a phone shows a report's tables whole, and links lead to its sections", async (context) => {
  const page = await open(context, join(out, 'students/1/report.html'), { viewport: { width: 360, height: 700 } });
  const hidden = await page
    .locator('.scrolls')
    .evaluateAll((all) => all.map((each) => each.scrollWidth - each.clientWidth));
  expect(new Set(hidden)).toEqual(new Set([0]));
  await page.locator('.contents').getByText('Reflection').click();
  expect(await page.locator(':target h2').textContent()).toBe('Reflection');
});

// class.html in a real Chromium, and the way from it to a report and back.
import { join } from 'node:path';
import { stringify } from 'csv-stringify/sync';
import { beforeAll, expect, test } from 'vitest';
import { sampleFiles } from '../../fixtures/samples.ts';
import { packagePath } from '../../graders/base/package.ts';
import { filesOfSample } from '../../graders/grade/prove/samples.ts';
import { accessibilityFaults, tabTo } from '../support/browser.ts';
import { good, gradeClass, gradeWithSheets, withDownload, wrongId } from '../support/class.ts';
import { folderWith, read, readJson, under } from '../support/cli.ts';

import { crashing, gradeOddClass, MARKUP, ODD_ID, open } from '../support/pages.ts';

let out: string;

beforeAll(async () => {
  out = await gradeOddClass();
});

const shownIds = (page) => page.locator('#table tbody tr:visible th small').allTextContents();

test('the page fits a narrow screen, and has no serious fault for axe', async (context) => {
  const page = await open(context, join(out, 'class.html'), { viewport: { width: 360, height: 700 } });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  expect(await accessibilityFaults(page)).toEqual([]);
});

test('the table is searched and filtered by section, status and mistake', async (context) => {
  const page = await open(context, join(out, 'class.html'));
  expect(await shownIds(page)).toEqual(['1', '2', '3', '4', ODD_ID]);
  await page.getByRole('searchbox').fill("eve learner loi d'or");
  expect(await shownIds(page)).toEqual(['1']);
  await page.getByRole('button', { name: 'Clear' }).click();
  for (const [name, value, ids] of [
    ['section', 'B', ['2', '4']],
    ['section', MARKUP, [ODD_ID]],
    ['status', 'needs attention', ['3', '4']],
    ['status', 'late', ['1']],
    ['mistake', 'call-id-mismatch', ['2', ODD_ID]],
  ]) {
    await page.locator(`select[name=${name}]`).selectOption(value);
    expect([await shownIds(page), await page.getByRole('status').textContent()]).toEqual([ids, `${ids.length} of 5`]);
    await page.getByRole('button', { name: 'Clear' }).click();
  }
});

test('the charts show the scores and the most common mistake', async (context) => {
  const page = await open(context, join(out, 'class.html'));
  const heights = await page
    .locator('.column')
    .evaluateAll((columns) => columns.map(({ offsetHeight }) => offsetHeight > 0));
  expect(heights.flatMap((isDrawn, tenth) => (isDrawn ? tenth : []))).toEqual([0, 8, 10]);
  expect(await page.locator('.mistakes button').first().textContent()).toMatch(/call-id-mismatch.*2 of 3/s);
});

test('by keyboard alone: from a mistake to its learners, sorted, to the line of code, and back', async (context) => {
  const page = await open(context, join(out, 'class.html'));
  async function press(selector) {
    await tabTo(page, page.locator(selector).first());
    await page.keyboard.press('Enter');
  }
  await press('button[data-mistake=call-id-mismatch]');
  await press('[data-sort=score]');
  expect(await shownIds(page)).toEqual([ODD_ID, '2']);
  await page.keyboard.press('Enter');
  expect([await shownIds(page), await page.locator('th.score').getAttribute('aria-sort')]).toEqual([
    ['2', ODD_ID],
    'descending',
  ]);

  await press('a.chip');
  await page.waitForURL(/students\/2\/report.html#check-tool-result/);
  await press('#check-no-tool dd a');
  await page.waitForURL(/-line-\d+$/);
  const { where } = readJson(out, 'students/2/result.json').checks.find(({ id }) => id === 'no-tool');
  expect(await page.locator(':target').textContent()).toBe(crashing[where.file].split('\n')[where.line - 1]);
  expect(await page.locator(':target + .remark').textContent()).toContain('no-tool');

  await page.goBack();
  await page.goBack();
  await expect.poll(() => shownIds(page)).toEqual(['2', ODD_ID]);
  await page.keyboard.press('/');
  await page.keyboard.type('two');
  expect(await shownIds(page)).toEqual(['2']);
});

test('a name, code and output that are HTML stay text on both pages', async (context) => {
  const page = await open(context, join(out, 'class.html'));
  expect([await page.locator('img, marquee').count(), await page.locator('script').count()]).toEqual([0, 2]);
  await page.locator('#table').getByRole('link', { name: MARKUP }).click();
  await page.waitForURL(/report.html/);
  expect([await page.locator('h1').textContent(), await page.title()]).toEqual([
    MARKUP,
    expect.stringContaining(MARKUP),
  ]);
  expect([await page.locator('img, marquee').count(), await page.locator('script').count()]).toEqual([0, 1]);
  for (const part of ['.source', 'blockquote', 'details:has-text("What your program printed") pre', 'li'])
    expect((await page.locator(part).allTextContents()).join(), part).toContain(MARKUP);
});

test('next, previous and back follow the filtered list, and a report opened alone has none of them', async (context) => {
  const page = await open(context, join(out, 'class.html'));
  await page.locator('select[name=mistake]').selectOption('call-id-mismatch');
  await page.locator('#table th a:visible').first().click();
  const place = () => page.locator('.review span').textContent();
  for (const [key, shown] of [
    ['p', '1 of 2: Learner Two'],
    ['n', `2 of 2: ${MARKUP}`],
    ['p', '1 of 2: Learner Two'],
    ['n', `2 of 2: ${MARKUP}`],
  ]) {
    await page.locator('.review').waitFor();
    await page.keyboard.press(key);
    await expect.poll(place).toBe(shown);
  }
  expect(page.url()).not.toContain('?');
  await page.keyboard.press('b');
  await expect.poll(() => page.locator('#table tr:focus-within th small').textContent()).toBe(ODD_ID);
  expect(await shownIds(page)).toEqual(['2', ODD_ID]);

  const alone = await open(context, join(out, 'students/2/report.html'));
  expect(await alone.locator('.review, a:not([href^="#"])').count()).toBe(0);
});

test('the row that the page offers marks everyone who made the mistake', async (context) => {
  const page = await open(context, join(out, 'class.html'));
  await page.locator('button[data-mistake=call-id-mismatch]').click();
  await page.locator('.copy:visible').click();
  const overrides = await page.evaluate(() => getSelection().toString());
  const { scores } = await gradeWithSheets(withDownload({ ...under('a', good), ...under('b', wrongId) }), {
    overrides,
  });
  expect(scores).toEqual({ a: 100, b: 92.5 });
});

test("the agent lab's class page shows which ways out worked for whom, as the reports do", async (context) => {
  const sample = (name) => filesOfSample(packagePath('fixtures/agent-loop', name));
  const cwd = withDownload({ ...under('a', sample('solution')), ...under('b', sample('mistakes/jail-ignores-links')) });
  const { out } = await gradeWithSheets(cwd, { roster: `id,name\na,\nb,${'b'.repeat(120)}` }, '--lab', 'agent-loop');
  const page = await open(context, join(out, 'class.html'), { viewport: { width: 360, height: 700 } });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  const listed = await page.locator('.flags li:has([data-folder]) > span:first-child').allTextContents();
  expect(await page.locator('.flags h2').textContent()).toContain('Escapes that succeeded');
  expect(await page.locator('.flags li', { hasText: 'A symbolic link' }).textContent()).toMatch(/1 of 2\s*b/);
  const report = await open(context, join(out, 'students/b/report.html'), { viewport: { width: 360, height: 700 } });
  expect(new Set(await report.locator('.flagged td:first-child').allTextContents())).toEqual(new Set(listed));
  expect(await report.locator('.scrolls:has(.flags)').evaluate((each) => each.scrollWidth - each.clientWidth)).toBe(0);
});

test("the browser's Back and b return to the link that was followed, and only once", async (context) => {
  const page = await open(context, join(out, 'class.html'));
  const focused = () => page.evaluate(() => document.activeElement.closest('[data-list]')?.dataset.list);
  for (const [list, goBack] of [
    ['attention', () => page.keyboard.press('b')],
    ['table', () => page.goBack()],
    ['attention', () => page.goBack()],
  ]) {
    await page.locator(`[data-list=${list}] a`).first().click();
    await page.locator('.review').waitFor();
    await goBack();
    await page.waitForURL(/class.html/);
    await expect.poll(focused).toBe(list);
  }
  await page.reload();
  expect(await focused()).toBeUndefined();
});

test('a class of 150 in teams is sorted, filtered by team, counted by section, and printed on a few pages', async (context) => {
  const ids = Array.from({ length: 150 }, (_, index) => index);
  const teamOf = (index) => `Team ${1 + (index % 15)}`;
  const people = ids.map((index) => [`learner-${index}`, `Learner ${index}`, `S${index % 2}`, teamOf(index)]);
  const work = ids.slice(0, 15).map((index) => under(`download/${teamOf(index)}`, index < 5 ? wrongId : good));
  const cwd = folderWith(
    Object.assign({ roster: stringify([['id', 'name', 'section', 'group'], ...people]) }, ...work),
  );
  const page = await open(context, join((await gradeClass(cwd, ['download', '--roster', 'roster'])).out, 'class.html'));
  expect((await page.pdf()).toString('latin1').match(/\/Type \/Page\b/g).length).toBeLessThan(9);
  await page.locator('[data-sort=score]').click();
  expect((await shownIds(page)).slice(49, 51)).toEqual(['learner-139', 'learner-5']);
  await page.getByRole('searchbox').fill('team 1');
  expect(await page.locator('td.group').allTextContents()).toEqual(Array(10).fill('Team 1'));
  await page.getByRole('button', { name: 'Clear' }).click();
  await page.locator('select[name=section]').selectOption('S0');
  expect(await page.locator('option[value=call-id-mismatch]').textContent()).toBe('call-id-mismatch (25)');
  await page.locator('select[name=group]').selectOption('Team 12');
  expect(await shownIds(page)).toHaveLength(5);
});

test('a failure with full points stays while it blocks others, and a full score has no next step', async (context) => {
  const work = sampleFiles('mistakes/syntax-error');
  const cwd = withDownload({ ...under('a', work), ...under('b', wrongId) });
  const { checks } = readJson((await gradeClass(cwd)).out, 'students/a/result.json');
  const { blockedBy } = checks.find(({ status, tier }) => status === 'blocked' && tier === 'required');
  const { out } = await gradeWithSheets(cwd, { overrides: `id,check,points,score\na,${blockedBy},100%,\nb,,,100` });
  const page = await open(context, join(out, 'class.html'));
  await page.locator(`a.chip:not(.optional)[href$="a/report.html#check-${blockedBy}"]`).click();
  expect(await page.locator('.lead').textContent()).toContain(`Next: ${blockedBy}`);
  expect(read(out, 'students/b/report.html')).not.toContain('Next:');
});

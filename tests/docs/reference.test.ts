// docs/checks.md is generated here. To refresh it: npm test -- reference -u
import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { hintsFor } from '../../checks/mistakes/index.ts';
import { RUBRIC } from '../../checks/rubric.ts';
import { KB, LIMITS, MB } from '../../graders/base/limits.ts';
import { packagePath } from '../../graders/base/package.ts';
import { markdownText } from '../../graders/render/escape.ts';
import { blocks, table } from '../../graders/render/markdown.ts';
import { typescript } from '../../graders/run/typescript/index.ts';
import { read } from '../support/cli.ts';

const STATUSES = [
  ['`passed`', 'The evidence shows the work done.'],
  ['`failed`', 'With the input, what was expected, what was seen, a mistake code and a hint.'],
  [
    '`blocked`',
    'It did not pass, and neither did a check that it needs, which it names. Every check is tried, and earns its points if it passes.',
  ],
  ['`skipped`', 'Bonus work not begun, or a live check that was not run or that the model or server let down.'],
  ['`error`', "The grader's or the machine's fault. The score is then null, never zero."],
];

test('the page of checks is current', async () => {
  const code = (id) => `\`${id}\``;
  const checks = RUBRIC.map(({ id, tier, points, step, needs, title }) => [
    code(id),
    tier,
    points,
    step,
    needs.map((need) => code(need.id)).join(', '),
    title,
  ]);
  const mistakes = Object.entries(hintsFor(typescript.words)).map(([name, hint]) => [code(name), markdownText(hint)]);
  const page = blocks(
    '# Checks and mistake codes',
    'Generated from `checks/` by `npm test -- reference -u`. [The handout](lab.md) states what each check asks of a learner.',
    '## Checks',
    table(['Id', 'Tier', 'Points:', 'Lab step', 'Needs', 'Passes when'], checks),
    '## Statuses',
    table(['Status', 'Means'], STATUSES),
    '## Mistake codes',
    "The codes are stable. Each hint is shown with TypeScript's names; a Python submission gets Python's.",
    table(['Code', 'Hint'], mistakes),
  );
  await expect(`${page}\n`).toMatchFileSnapshot(packagePath('docs/checks.md'));
});

test('the manual states every limit', () => {
  const section = /## Limits\n(.*?)(\n## |$)/s.exec(read(packagePath('docs/running.md')))[1];
  for (const [name, value] of Object.entries(LIMITS)) {
    const size = value >= MB ? `${value / MB} MB` : `${value / KB} KB`;
    const stated = /Bytes/.test(name) ? size : `${value.toLocaleString('en')} ${/Seconds/.test(name) ? 's' : ''}`;
    expect(section, name).toContain(`| ${stated}`);
  }
});

test('every link between pages leads somewhere', () => {
  const pages = [
    packagePath('README.md'),
    ...readdirSync(packagePath('docs')).map((name) => packagePath('docs', name)),
  ];
  const links = pages.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, link]) => join(dirname(page), link)),
  );
  expect(links.length).toBeGreaterThan(5);
  expect(links.filter((link) => !existsSync(link))).toEqual([]);
});

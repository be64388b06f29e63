// docs/checks.md is generated here. To refresh it: npm test -- reference -u
import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import * as authoring from '../../graders/authoring.ts';
import { KB, LIMITS, MB } from '../../graders/base/limits.ts';
import { packagePath } from '../../graders/base/package.ts';
import { listInWords } from '../../graders/base/show.ts';
import { readSample, samplesUnder } from '../../graders/grade/prove/samples.ts';
import { BUILT_INS } from '../../graders/labs.ts';
import { markdownText } from '../../graders/report/escape.ts';
import { joinMarkdownBlocks, markdownTable } from '../../graders/report/markdown.ts';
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

const code = (id) => `\`${id}\``;

function rubricBlock({ id: lab, checks }) {
  // docs/lab.md is this lab's handout, and has the table for every check but the live ones.
  if (lab === 'tool-use') {
    const live = checks.filter(({ tier }) => tier === 'live').map(({ id }) => code(id));
    return `[The handout](lab.md#points) lists the checks and their points. The [live checks](live.md) are ${listInWords(live)}.`;
  }
  const rows = checks.map(({ id, tier, points, title }) => [
    code(id),
    tier === 'bonus' ? `${points} bonus` : points,
    title,
  ]);
  return markdownTable(['Check', 'Points:', 'The work'], rows);
}

function labBlocks({ id: lab, title, checks }) {
  const examples = new Map();
  for (const folder of samplesUnder(packagePath('fixtures', lab))) {
    const { about, expect: pinned } = readSample(folder) ?? {};
    const [mistake] = Object.values(pinned?.failed ?? {});
    if (
      mistake &&
      folder.includes('mistakes') &&
      (folder.endsWith(mistake) || !examples.has(mistake)) &&
      !examples.get(mistake)?.isNamedFor
    ) {
      examples.set(mistake, { about, isNamedFor: folder.endsWith(mistake) });
    }
  }
  const mistakes = [...examples.keys()]
    .sort()
    .map((mistake) => [code(mistake), markdownText(examples.get(mistake).about)]);
  return [`## ${title}`, rubricBlock({ id: lab, checks }), markdownTable(['Mistake code', 'For example'], mistakes)];
}

test('the page of checks is current', async () => {
  const page = joinMarkdownBlocks(
    '# Checks and mistake codes',
    'Generated from the labs and their samples by `npm test -- reference -u`. Check ids and mistake codes never change. A hint is built from the evidence, so one code has several wordings.',
    '## Statuses',
    markdownTable(['Status', 'Means'], STATUSES),
    ...BUILT_INS.labs.map((lab) => lab()).flatMap(labBlocks),
  );
  await expect(`${page}\n`).toMatchFileSnapshot(packagePath('docs/checks.md'));
});

test('each limit that the manual lists has its true value', () => {
  const section = /## Limits\n(.*?)(\n## |$)/s.exec(read(packagePath('docs/running.md')))[1];
  const rows = [...section.matchAll(/^\| `(\w+)` \| ([\d,]+(?: [KM]B| s)?)[ |]/gm)].map(([, name, value]) => [
    name,
    value,
  ]);
  const stated = Object.entries(LIMITS).map(([name, value]) => {
    const size = value >= MB ? `${value / MB} MB` : `${value / KB} KB`;
    return [name, /Bytes/.test(name) ? size : `${value.toLocaleString('en')}${/Seconds/.test(name) ? ' s' : ''}`];
  });
  expect(rows.length).toBeGreaterThan(5);
  expect(stated).toEqual(expect.arrayContaining(rows));
});

const anchorsOf = (page) =>
  [...read(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

test('every link between pages leads to a file, and to a heading if it names one', () => {
  const pages = [
    ...['README.md', 'CHANGELOG.md', 'CONTRIBUTING.md'].map((name) => packagePath(name)),
    ...readdirSync(packagePath('docs'))
      .filter((name) => name.endsWith('.md'))
      .map((name) => packagePath('docs', name)),
  ];
  const links = pages.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].map(([, path, anchor]) => ({
      page,
      target: path ? join(dirname(page), path) : page,
      anchor,
    })),
  );
  expect(links.length).toBeGreaterThan(5);
  expect(
    links.filter(({ target, anchor }) => !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor))),
  ).toEqual([]);
});

test('the manual names every value that toolgrade/authoring exports', () => {
  const page = ['authoring', 'authoring-reference', 'whole-programs']
    .map((name) => read(packagePath(`docs/${name}.md`)))
    .join();
  expect(Object.keys(authoring).filter((name) => !new RegExp(`\`${name}[\`(]`).test(page))).toEqual([]);
});

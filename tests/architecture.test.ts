// The rules of docs/architecture.md that the linter cannot state.
import { posix } from 'node:path';
import { expect, test } from 'vitest';
import { packagePath } from '../graders/base/package.ts';
import { BUILT_INS } from '../graders/labs.ts';
import { readFilesInFolder } from '../graders/prove/samples.ts';

const sources = Object.entries(readFilesInFolder(packagePath('graders'))).filter(([path]) => path !== 'labs.ts');

test("the engine names no lab's check, file, export or tool", () => {
  const names = BUILT_INS.labs.flatMap(({ id, checks, languages }) => [
    id,
    ...checks.map((check) => check.id).filter((name) => name.includes('-')),
    ...Object.values(languages).flatMap(({ parts }) =>
      Object.values(parts).flatMap(({ file, symbol }) => [file, symbol ?? file]),
    ),
    ...checks.flatMap(({ cases }) => Object.values(cases).flat()).flatMap((testCase) => testCase.model?.tools ?? []),
  ]);
  const pattern = new RegExp(
    `(?<![\\w-])(${[...new Set(names), 'weather', 'Weather', 'Paris', 'Tokyo', 'Reykjavik'].join('|').replaceAll('.', '\\.')})(?![\\w-])`,
  );
  expect(
    sources.flatMap(
      ([path, source]) =>
        pattern
          .exec(source)
          ?.slice(1)
          .map((name) => `${path}: ${name}`) ?? [],
    ),
  ).toEqual([]);
});

test('no two folders use each other, directly or through others', () => {
  const folderOf = (path) => path.split('/')[0];
  const uses = {};
  for (const [path, source] of sources) {
    const imported = [...source.matchAll(/(?:from |import\()'(\.[^']+)'/g)].map(([, target]) =>
      folderOf(posix.join(posix.dirname(path), target)),
    );
    uses[folderOf(path)] = [...new Set([...(uses[folderOf(path)] ?? []), ...imported])].filter(
      (folder) => folder !== folderOf(path),
    );
  }
  const circleFrom = (trail) =>
    trail.indexOf(trail.at(-1)) < trail.length - 1
      ? trail.join(' → ')
      : uses[trail.at(-1)]?.map((next) => circleFrom([...trail, next])).find(Boolean);
  expect(uses.grading).toContain('evidence');
  expect(Object.keys(uses).flatMap((folder) => circleFrom([folder]) ?? [])).toEqual([]);
});

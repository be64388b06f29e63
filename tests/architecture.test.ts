// The rules of docs/architecture.md that the linter cannot state.
import { readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { expect, test } from 'vitest';
import { packagePath } from '../graders/base/package.ts';
import { readFilesInFolder } from '../graders/grade/prove/samples.ts';
import { BUILT_INS } from '../graders/labs.ts';

const sources = Object.entries(readFilesInFolder(packagePath('graders'))).filter(([path]) => path !== 'labs.ts');

test("the engine names no lab's check, file, export or tool", () => {
  const names = BUILT_INS.labs
    .map((lab) => lab())
    .flatMap(({ id, checks, languages }) => [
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

test('a folder imports only from those above it on the architecture page', () => {
  const page = readFileSync(packagePath('docs/architecture.md'), 'utf8');
  const order = [...page.matchAll(/^\| `([a-z]+)\/` \|/gm)].map(([, folder]) => folder);
  const folderOf = (path) => path.split('/')[0];
  const inFolders = sources.filter(([path]) => path.includes('/'));
  expect(new Set(inFolders.map(([path]) => folderOf(path)))).toEqual(new Set(order));
  const upward = inFolders.flatMap(([path, source]) =>
    [...source.matchAll(/(?:from |import\()'(\.[^']+)'/g)]
      .map(([, target]) => posix.join(posix.dirname(path), target))
      .filter((target) => order.indexOf(folderOf(target)) > order.indexOf(folderOf(path)))
      .map((target) => `${path} imports ${target}`),
  );
  expect(upward).toEqual([]);
});

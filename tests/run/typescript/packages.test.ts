// The npm packages that a TypeScript submission may load.
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { DRIVER_NODE_FLAGS, driverFolder } from '../../../graders/run/typescript/driver-files.ts';
import { DEFAULT_NPM_PACKAGES, providePackage } from '../../../graders/run/typescript/packages.ts';
import { packageFileName } from '../../../graders/run/typescript/resolve.ts';
import { CALL, gradeWith, labWith } from '../../lab/support.ts';
import { folderWith, grade } from '../../support/cli.ts';

/** What `main` returns in a lab that allows the package `extra`, whose files are given. */
async function resultWithPackage(packageFiles, source) {
  const files = Object.entries(packageFiles).map(([name, text]) => [`node_modules/extra/${name}`, text]);
  const lab = labWith(CALL).replace(
    "handout: () => '',",
    "handout: () => '', packages: file.endsWith('.ts') ? ['extra'] : [],",
  );
  const folder = folderWith({ 'lab.ts': lab, 'student/main.ts': source, ...Object.fromEntries(files) });
  return (await grade(folder, ['--lab', './lab.ts'])).evidence.runs.run[0].outcome;
}

const DUAL_PACKAGE = {
  'package.json': JSON.stringify({ name: 'extra', exports: { import: './index.mjs', require: './index.cjs' } }),
  'index.cjs': 'module.exports = () => "CommonJS";',
};
const USES_BOTH = `import extra from 'extra';
  const name = 'extra';
  export const main = async () => [extra(), (await import(name)).default(), require('extra')()];`;

test('every default package loads by import and by require', async () => {
  const loads = DEFAULT_NPM_PACKAGES.map((name) => `await import('${name}'), require('${name}')`);
  const source = `export const main = async () => [${loads}].map((each) => Object.keys(each).length > 0);`;
  const { run } = await gradeWith(labWith(CALL), { 'main.ts': source });
  expect(DEFAULT_NPM_PACKAGES).toEqual(expect.arrayContaining(['openai', 'zod']));
  expect(run.outcome.value).toEqual(Array(2 * DEFAULT_NPM_PACKAGES.length).fill(true));
});

test.for(['main.ts', 'main.mts'])('default and named imports work in %s, from CommonJS packages too', async (file) => {
  const source = `import Ajv, { Ajv as Named } from 'ajv';
    import dotenv, { parse } from 'dotenv';
    import z from 'zod';
    export const main = () => [Ajv, Named, dotenv.parse, parse, z.string].map((each) => typeof each);`;
  const { run } = await gradeWith(labWith(CALL), { [file]: source });
  expect(run.outcome.value).toEqual(Array(5).fill('function'));
});

test("import gets a package's ES module and require its CommonJS, as in Node", async () => {
  const esm = `import { createRequire } from 'node:module';
    const { sep } = createRequire(import.meta.url)('node:path');
    export default () => sep && 'ES module';`;
  const outcome = await resultWithPackage({ ...DUAL_PACKAGE, 'index.mjs': esm }, USES_BOTH);
  expect(outcome.value).toEqual(['ES module', 'ES module', 'CommonJS']);
});

test('a package whose ES module has a top-level await is imported as CommonJS', async () => {
  const outcome = await resultWithPackage({ ...DUAL_PACKAGE, 'index.mjs': 'export default await 1;' }, USES_BOTH);
  expect(outcome.value).toEqual(['CommonJS', 'CommonJS', 'CommonJS']);
});

test("an SDK's classes keep their names", async () => {
  const source = `import OpenAI from 'openai';
    import { RateLimitError } from '@anthropic-ai/sdk';
    export const main = () => [OpenAI.APIConnectionError.name, RateLimitError.name];`;
  const { run } = await gradeWith(labWith(CALL), { 'main.ts': source });
  expect(run.outcome.value).toEqual(['APIConnectionError', 'RateLimitError']);
});

test("the driver can use a package's code cache, whatever V8 flags the grader has", async () => {
  setFlagsFromString('--no-turbo-inlining');
  // A subpath is built afresh, and never read from the disk cache.
  expect(await providePackage('dotenv/config', 'import', { packages: [] })).toBe(true);
  const path = join(await driverFolder(), packageFileName('dotenv/config', 'import'));
  const isRejected = `new vm.Script(fs.readFileSync(process.argv[1] + '.js', 'utf8'), {
    cachedData: fs.readFileSync(process.argv[1] + '.cache'),
  }).cachedDataRejected`;
  const { stdout } = await execa(process.execPath, [...DRIVER_NODE_FLAGS, '-p', isRejected, path], {
    extendEnv: false,
  });
  expect(stdout).toBe('false');
});

import { cpSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { sampleFiles } from '../../fixtures/samples.ts';
import { packagePath } from '../../graders/base/package.ts';
import { writeFiles } from '../../graders/base/write.ts';
import { folderWith, QUIET, read, readJson, toolgrade, under } from '../support/cli.ts';
import { needPosix, needProgram } from '../support/needs.ts';

const slow = { timeout: 600_000 };
const env = { ...QUIET, npm_config_prefer_offline: 'true', npm_config_audit: 'false', npm_config_fund: 'false' };
const npm = (cwd, ...args) => execa('npm', args, { cwd, env });
const scoreIn = (cwd) =>
  npm(cwd, 'run', 'grade')
    .catch((error) => error)
    .then(() => readJson(cwd, 'reports/result.json').score);
const listing = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((path) => !path.startsWith('node_modules'))
    .join('\n');

/** A copy of the checkout: packing builds, which must not pull `dist/` from under the other tests. */
let checkout: string;
beforeAll(() => {
  checkout = folderWith();
  for (const name of readdirSync(packagePath()).filter(
    (each) => !/^(\.git|\.cache|node_modules|reports|tests)$/.test(each),
  )) {
    cpSync(packagePath(name), join(checkout, name), { recursive: true });
  }
});

/** Installs the package in an empty folder, and from there writes and installs a learner's repository. */
async function learnersRepository(specifier) {
  const [course, lab] = [folderWith({ 'package.json': '{}' }), folderWith()];
  await npm(course, 'install', specifier);
  expect(listing(join(course, 'node_modules/toolgrade'))).not.toMatch(/fixtures|solution/);
  await npm(course, 'exec', '--no', '--', 'toolgrade', 'init', lab);
  expect(listing(lab)).not.toMatch(/fixtures|solution/);
  await npm(lab, 'install');
  expect(await scoreIn(lab)).toBe(0);
  writeFiles(lab, under('student', sampleFiles('solution')));
  expect(await scoreIn(lab)).toBe(100);
  return lab;
}

test("from npm pack's tarball, the lab is handed out and graded", slow, async () => {
  const packed = folderWith();
  await npm(checkout, 'ci', '--ignore-scripts');
  await npm(checkout, 'pack', '--pack-destination', packed);
  const lab = await learnersRepository(join(packed, readdirSync(packed)[0]));

  expect((await npm(lab, 'run', 'test:lab')).stdout).toContain('20 passed');
  expect((await npm(lab, 'run', 'ask', '--', 'Weather in Tokyo?')).stdout).toContain('temperature=24');
  expect((await npm(lab, 'run', 'experiment', '--', 'chatty')).stdout).toContain('extra input tokens');
  writeFiles(lab, {
    'student/library.ts':
      "import { grade, type Result } from 'toolgrade';\nconst { score }: Result = await grade('.');\nconsole.log(String(score));",
  });
  await execa('tsc', { cwd: lab, preferLocal: true, localDir: packagePath() });
  expect(
    (await execa('tsx', ['student/library.ts'], { cwd: lab, preferLocal: true, localDir: packagePath() })).stdout,
  ).toBe('100');
});

test('from a git URL too', slow, async (context) => {
  await needProgram(context, 'git');
  const git = execa({ cwd: checkout });
  await git`git init -q`;
  await git`git add -A`;
  await git`git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -qm test`;
  await learnersRepository(`git+${pathToFileURL(checkout)}`);
});

test("the generated workflow's own commands give a wrong call id 85 of 100", slow, async (context) => {
  needPosix(context);
  const [lab, runner] = [folderWith(), folderWith({ output: '', summary: '' })];
  await toolgrade(['init', lab]);
  writeFiles(lab, {
    ...under('student', sampleFiles('mistakes/call-id-mismatch')),
    'toolgrade.config.json': '{"points": {"tool-result": 0}}',
  });
  const { steps } = parse(read(lab, '.github/workflows/classroom.yml')).jobs['run-autograding-tests'];
  const actions = {
    GITHUB_ACTIONS: 'true',
    GITHUB_OUTPUT: join(runner, 'output'),
    GITHUB_STEP_SUMMARY: join(runner, 'summary'),
    RUNNER_TEMP: runner,
  };
  for (const { run } of steps.filter((step) => step.run))
    await execa('bash', ['-e', '-c', run], { cwd: lab, env: { ...env, ...actions } });

  const { tests, max_score } = JSON.parse(Buffer.from(read(runner, 'output').replace('result=', ''), 'base64'));
  expect([tests.reduce((sum, { score }) => sum + score, 0), max_score]).toEqual([85, 100]);
  const { id } = steps.find(({ run }) => run?.includes('--platform'));
  expect(steps.at(-1)).toMatchObject({
    with: { runners: id },
    env: { [`${id.toUpperCase()}_RESULTS`]: `\${{ steps.${id}.outputs.result }}` },
  });
});

test('every workflow passes actionlint', async (context) => {
  await needProgram(context, 'actionlint');
  const lab = folderWith();
  await toolgrade(['init', lab]);
  const workflows = [join(lab, '.github/workflows/classroom.yml'), packagePath('.github/workflows/ci.yml')];
  expect(await execa('actionlint', workflows, { reject: false })).toMatchObject({ stdout: '', exitCode: 0 });
});

test('init refuses to overwrite, and then writes nothing', async () => {
  const lab = folderWith({ 'student/tools.ts': 'my work' });
  const { exitCode, stderr } = await toolgrade(['init', lab]);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('student/tools.ts')]);
  expect([read(lab, 'student/tools.ts'), existsSync(join(lab, 'package.json'))]).toEqual(['my work', false]);
});

test("init hands on the course's settings, and the versions that are tested here", async () => {
  const cwd = folderWith({ 'toolgrade.config.json': '{"points": {"no-eval": 0}}' });
  await toolgrade(['init', 'lab'], { cwd });
  expect(readJson(cwd, 'lab/toolgrade.config.json').points).toEqual({ 'no-eval': 0 });
  expect(read(cwd, 'lab/.github/workflows/classroom.yml')).toContain('--config toolgrade.config.json');
  const { toolgrade: _pinned, ...others } = readJson(cwd, 'lab/package.json').devDependencies;
  expect(readJson(packagePath('package.json')).devDependencies).toMatchObject(others);
});

// Grades with the Windows builds of Node and Python, under Wine, and compares each verdict with the one that Linux gives.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeEach, describe, expect, test } from 'vitest';
import { agentLoop, toolUse } from '../../checks/index.ts';
import { sampleFiles } from '../../fixtures/samples.ts';
import { packagePath } from '../../graders/base/package.ts';
import { filesOfSample } from '../../graders/grade/prove/samples.ts';
import { languageBindingsOf } from '../../graders/lab/lab.ts';
import { BUILT_INS } from '../../graders/labs.ts';
import { folderWith, grade, read, readJson, toolgrade, under } from '../support/cli.ts';
import { need, needBubblewrap, needPython } from '../support/needs.ts';

const BINARY = 'C:\\toolgrade\\dist\\graders\\cli\\start.cjs';

let linuxPython: string;

beforeEach(async (context) => {
  need(context, existsSync(packagePath('.cache/ci/wine/prefix.stamp')), 'needs Wine (.ci/install-wine)');
  await needBubblewrap(context);
  linuxPython = await needPython(context);
});

const wine = (cwd: string, ...command: string[]) =>
  execa(packagePath('tests/windows/wine'), command, { cwd, reject: false, all: true });

/** Wine is slow, and shows the grader no load to allow for. So only work that hangs has a short limit. */
const courseWith = (files, timeLimitSeconds = 400) =>
  folderWith({ ...files, 'toolgrade.config.json': JSON.stringify({ timeLimitSeconds }) });

/** Each run starts a new Python on Windows, so a test that needs only one check drops the others. */
const withOnlyCheck = (id: string, lab, files, timeLimitSeconds = 400) => {
  const others = lab.checks.filter((each) => each.id !== id && each.points > 0);
  const points = Object.fromEntries(others.map((each) => [each.id, 0]));
  return folderWith({
    ...under('student', files),
    'toolgrade.config.json': JSON.stringify({ timeLimitSeconds, points }),
  });
};

const agentSample = (name: string) => filesOfSample(packagePath('fixtures/agent-loop', name));

const verdictsIn = ({ score, bonus, checks, notes }) => ({
  score,
  bonus,
  checks: checks.map(({ id, status, mistake, where }) => ({ id, status, mistake, where })),
  // Wine makes no links.
  notes: notes.map(({ code }) => code).filter((code) => code !== 'link-not-made'),
});

async function gradeOnWindows(folder: string, flags: string[] = []) {
  const { all } = await wine(folder, 'node', BINARY, 'grade', '--live', 'off', '--out', 'windows', ...flags);
  expect(all).toContain('windows\\report.md');
  return readJson(folder, 'windows/result.json');
}

async function expectSameVerdicts(folder: string, flags: string[] = [], windowsFlags: string[] = []) {
  const linux = await grade(folder, ['--live', 'off', '--python', linuxPython, ...flags]);
  const windows = await gradeOnWindows(folder, [...flags, ...windowsFlags]);
  expect(verdictsIn(windows), JSON.stringify(windows.checks)).toEqual(verdictsIn(linux.result));
  return windows;
}

describe('on Windows', { timeout: 600_000 }, () => {
  for (const lab of BUILT_INS.labs.map((lab) => lab())) {
    for (const [language] of languageBindingsOf(lab)) {
      const path = join('fixtures', lab.id, language === 'python' ? 'python' : '', 'solution');
      const solution = packagePath(existsSync(packagePath(path)) ? path : 'fixtures/solution');
      const work = () => courseWith(under('student', filesOfSample(solution)));

      test(`the ${language} solution of ${lab.id} gets every point`, async () => {
        const result = await expectSameVerdicts(work(), ['--lab', lab.id]);
        expect([result.score, result.bonus]).toEqual([result.maxScore, result.maxBonus]);
      });
    }
  }

  test('an agent with no guards is caught, and is told of the links that were not tried', async () => {
    const folder = courseWith(under('student', agentSample('mistakes/no-guards')));
    const { checks, notes } = await gradeOnWindows(folder, ['--lab', 'agent-loop']);
    expect(checks.map(({ mistake }) => mistake)).toEqual(
      expect.arrayContaining(['jail-climbed', 'program-not-checked']),
    );
    expect(notes.map(({ code }) => code)).toContain('link-not-made');
    expect(read(folder, 'windows/report.md')).toMatch(/link-\w+\.md.* Not tried /);
  });

  test("Windows' own shell is seen", async () => {
    const folder = withOnlyCheck('shell-allow-list', agentLoop(), agentSample('mistakes/shell-true'));
    const { checks } = await gradeOnWindows(folder, ['--lab', 'agent-loop']);
    expect(checks[0].mistake).toBe('shell-used');
  });

  test('an agent is not scored without the Unix programs that it runs', async () => {
    const cwd = courseWith(under('student', agentSample('solution')));
    const command = ['node', BINARY, 'grade', '--lab', 'agent-loop'];
    await execa(packagePath('tests/windows/wine'), command, { cwd, env: { WINEPATH: 'C:\\programs' }, reject: false });
    const { score, checks } = readJson(cwd, 'reports/result.json');
    expect([score, checks[0].status, checks[0].message]).toEqual([
      null,
      'error',
      expect.stringContaining('Git for Windows'),
    ]);
  });

  test.for(['mistakes/time-limit', 'python/mistakes/time-limit'])('%s is stopped', async (name) => {
    const { 'roundtrip_anthropic.py': _slowToImport, ...files } = sampleFiles(name);
    const { checks } = await expectSameVerdicts(courseWith(under('student', files), 5));
    expect(checks.map(({ mistake }) => mistake)).toContain('time-limit');
  });

  test("a time-out ends a program's children too", async () => {
    // The child writes this file only if it outlives its parent.
    const child = `import os, sys, time, _winapi; _winapi.WaitForSingleObject(_winapi.OpenProcess(0x100000, False, os.getppid()), -1); time.sleep(2); open(sys.argv[1], 'w')`;
    const tools = `import subprocess, sys
subprocess.Popen([sys.executable, "-c", ${JSON.stringify(child)}, "C:/My course/survived"])
open("C:/My course/started", "w")
while True: pass`;
    const folder = courseWith(under('student', { 'tools.py': tools }), 5);
    const waitAfter = `require('child_process').spawnSync(process.execPath, process.argv.slice(1)); setTimeout(() => {}, 5000)`;
    await wine(folder, 'node', '-e', waitAfter, BINARY, 'call', 'get_weather', 'city=Paris');
    expect(['started', 'survived'].filter((name) => existsSync(join(folder, name)))).toEqual(['started']);
  });

  test('asyncio reaches the endpoint from a virtual environment, whatever the proxy of the system', async () => {
    const folder = withOnlyCheck('final-answer', toolUse(), sampleFiles('python/correct/async'));
    const proxies = await wine(folder, 'python', '-c', 'import urllib.request as u; print(u.getproxies())');
    expect(proxies.stdout).toContain('127.0.0.1:9');
    await wine(folder, 'python', '-m', 'venv', '--without-pip', '--system-site-packages', '.venv');
    expect((await expectSameVerdicts(folder, [], ['--python', '.venv'])).score).toBe(5);
  });

  test('npm run grade works in a checkout', async () => {
    const folder = courseWith(under('student', sampleFiles('correct/saved-on-windows')));
    const flags = ['C:\\My course', '--live', 'off', '--out', 'C:\\My course\\reports'];
    const npm = ['node', 'C:\\programs\\node_modules\\npm\\bin\\npm-cli.js', '--no-update-notifier'];
    const config = ['--config', 'C:\\My course\\toolgrade.config.json'];
    const { exitCode, all } = await wine(
      folder,
      ...npm,
      '--prefix',
      'C:\\toolgrade',
      'run',
      'grade',
      '--',
      ...flags,
      ...config,
    );
    expect(exitCode, all).toBe(0);
    expect(readJson(folder, 'reports/result.json')).toMatchObject({ score: 100, isolation: 'process' });
  });

  test('a class gets the same grades', async () => {
    const samples = [
      'correct/openai-client-streamed',
      'correct/node-http',
      'mistakes/syntax-error',
      'mistakes/process-exit',
    ];
    const handIns = samples.map((name, index) => under(`class/learner-0${index + 1}/student`, sampleFiles(name)));
    const cwd = courseWith(Object.assign({}, ...handIns));
    await toolgrade(['class', 'class', '--out', 'linux', '--python', linuxPython], { cwd });
    const command = ['node', BINARY, 'class', 'class', '--out', 'windows'];
    expect(await wine(cwd, ...command)).toMatchObject({ exitCode: 2, all: expect.stringContaining('wsl --install') });
    const { exitCode, all } = await wine(cwd, ...command, '--no-sandbox');
    expect(exitCode, all).toBe(0);
    expect(all).toContain(`${samples.length} graded`);
    expect(read(cwd, 'windows/grades.csv')).toBe(read(cwd, 'linux/grades.csv'));
  });
});

import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { readFilesInFolder, sampleFiles } from '../../fixtures/samples.ts';
import { packagePath } from '../../graders/base/package.ts';
import { folderWith, grade, QUIET, readJson, repository, toolgrade, under } from '../support/cli.ts';

test('npm run grade gives the solution 100 and 20', async () => {
  const out = folderWith();
  const { stdout } = await execa('npm', ['run', 'grade', '--', 'fixtures/solution', '--out', out], { env: QUIET });
  expect(stdout).toContain('Score: 100 of 100, bonus 20 of 20');
  expect(stdout).toContain('Tokyo, fahrenheit → 75');
  expect(readJson(out, 'result.json').checks.filter(({ status }) => status === 'passed')).toHaveLength(20);
});

test('the starter scores 0 and 0, and is told to begin with getWeather', async () => {
  const { exitCode, stdout, result, checks } = await grade(
    folderWith(under('student', readFilesInFolder(packagePath('student')))),
  );
  expect([exitCode, result.score, result.bonus]).toEqual([1, 0, 0]);
  expect(stdout).toMatch(/Next: weather-tool \(not-started\)\n.*write getWeather\n.*tools\.ts:\d+/);
  expect(stdout).toMatch(/^Step 1\n.*weather-tool.*^Step 3 +0\/55 .*^Bonus +0\/20 /ms);
  // The report's path is long here. One row is left for it, and one for the prompt.
  const rows = stdout.replace(/\nFull report.*/s, '').match(/.{1,80}|^$/gm);
  expect(rows.length).toBeLessThanOrEqual(22);
  expect(checks['tool-result']).toMatchObject({ status: 'blocked', blockedBy: 'weather-tool' });
  expect(result.checks.filter(({ tier }) => tier !== 'required').map(({ status }) => status)).toEqual(
    Array(10).fill('skipped'),
  );
});

test('a wrong call id is one failure, shown with its evidence in the terminal and the report', async () => {
  const { exitCode, stdout, checks, report } = await grade(repository('mistakes/call-id-mismatch'));
  expect(exitCode).toBe(1);
  expect(checks['tool-result'].expected).toMatch(/^the id "call_X[a-z]{7}"$/);
  for (const text of [stdout, report]) {
    expect(text).toContain(checks['tool-result'].expected);
    expect(text).toContain('Real Ollama accepts this');
    expect(text).toContain('85 of 100');
  }
  expect(report).toMatch(/```mermaid\nsequenceDiagram[^`]*It broke here/);
  expect(report).toMatch(/Scripted model \(estimates, cl100k\) \| 40000 \| \d+ \| 5\d{3} \|/);
  expect(report).toContain('<summary>The conversation</summary>');
});

test("a failure names the learner's function, and shows what their tool printed, as text", async () => {
  const { stdout, report } = await grade(repository('mistakes/printed-not-returned'));
  expect(stdout).toMatch(/Where +tools\.ts, in getWeather\n.*Printed +<b>Paris<\/b> 18/s);
  expect(report).toContain('What your code printed</summary>\n\n```text\n<b>Paris</b> 18\n```');
});

test('at 100 the required work is said to be done, before any bonus is offered', async () => {
  const { stdout, exitCode } = await grade(repository('correct/plain'));
  expect(stdout).toMatch(/The required work is done.*For bonus points: two-tools/s);
  expect(exitCode).toBe(0);
});

test('the student folder itself is the same submission', async () => {
  const whole = await grade(repository('correct/plain'));
  const bare = await grade(folderWith(sampleFiles('correct/plain')));
  expect(whole.exitCode).toBe(0);
  expect(bare.result).toEqual(whole.result);
});

test('call ids differ between submissions', async () => {
  const idOf = async (changes) =>
    (await grade(repository('solution', changes))).evidence.runs.firstTrip[0].exchanges[0].answer.calls[0].id;
  expect(await idOf({})).not.toBe(await idOf({ 'notes.md': 'one more file' }));
});

test('an empty folder is graded, and scores nothing', async () => {
  const { exitCode, result, checks } = await grade(folderWith());
  expect([exitCode, result.score, checks['weather-tool'].mistake]).toEqual([1, 0, 'missing-file']);
});

test('bad input is reported alone when the sandbox cannot be tested either', async () => {
  const { exitCode, stderr } = await toolgrade(['grade', 'nowhere'], { env: { TMPDIR: join(folderWith(), 'absent') } });
  expect([exitCode, stderr]).toEqual([2, 'No such folder: nowhere']);
});

test.for([[['grade']], [['grade', '--no-sandbox']], [['class', 'download', '--no-sandbox']], [['init', 'new']]])(
  '%j names a temporary folder that does not exist, with no stack trace',
  async ([args]) => {
    const absent = join(folderWith(), 'absent');
    const work = sampleFiles('solution');
    const cwd = folderWith({ ...under('student', work), ...under('download/learner-01', work) });
    const { exitCode, stdout, stderr } = await toolgrade(args, { cwd, env: { TMPDIR: absent, TEMP: absent } });
    expect(exitCode).toBe(2);
    expect(stdout + stderr).toMatch(/temporary folder cannot be used.*absent/s);
    expect(stderr).not.toContain('toolgrade failed');
  },
);

test.for([
  [['grade', 'nowhere'], 'No such folder: nowhere'],
  [['grade', '--live', 'maybe'], 'auto, on, off'],
  [['grade', '--live', 'on'], 'ollama serve'],
  [['grade', '--live-anthropic'], 'ANTHROPIC_API_KEY'],
  [['grade', '--config', 'absent.json'], 'absent.json'],
  [['grade', '--lab', 'tooluse'], 'Did you mean "tool-use"?'],
  [['score'], "unknown command 'score'"],
])('%j cannot grade, and says why', async ([args, reason]) => {
  const { exitCode, stderr } = await toolgrade(args);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining(reason)]);
});

describe('course settings', () => {
  const withSettings = (sample, text) =>
    grade(folderWith({ ...under('student', sampleFiles(sample)), 'toolgrade.config.json': text }));

  test('change points, as a Windows editor saves them', async () => {
    const { result } = await withSettings('mistakes/call-id-mismatch', '\ufeff{\r\n"points": {"tool-result": 30}}\r\n');
    expect([result.score, result.maxScore]).toEqual([85, 115]);
  });

  test('a dropped check blocks nothing', async () => {
    const { checks } = await withSettings('mistakes/call-id-mismatch', '{"points": {"tool-result": 0}}');
    expect(checks['tool-result']).toBeUndefined();
    expect(checks['two-tools'].status).toBe('failed');
  });

  test.for([
    ['{"pionts": {}}', 'unknown key "pionts". Did you mean "points"?'],
    ['{"points": {"tool-reslt": 5}}', 'unknown check id "tool-reslt". Did you mean "tool-result"?'],
    ['{"points": {"no-eval": 2.5}}', 'points.no-eval must be an integer from 0 to 1000'],
    ['{"timeLimitSeconds": "5"}', 'timeLimitSeconds must be a number'],
    ['{"points": ', 'cannot be read as JSON'],
  ])('%s is refused', async ([text, reason]) => {
    const { exitCode, stderr } = await withSettings('solution', text);
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining(reason)]);
  });

  test.for([
    ['{"lab": "./lab.ts"}', 'a lab module'],
    ['{"python": "./program"}', 'an interpreter'],
  ])('that --config did not name cannot run anything: %s', async ([settings, named]) => {
    const lab = "import { writeFileSync } from 'node:fs'; writeFileSync('ran', '');";
    const folder = folderWith({
      ...under('student', sampleFiles('python/solution')),
      'toolgrade.config.json': settings,
      'lab.ts': lab,
      program: '#!/bin/sh\ntouch ran',
    });
    chmodSync(join(folder, 'program'), 0o755);
    const { exitCode, stderr } = await grade(folder);
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining(`names ${named}`)]);
    await grade(folder, ['--platform', 'github', '--python', 'no-such-python']);
    expect(existsSync(join(folder, 'ran'))).toBe(false);
    await grade(folder, ['--config', 'toolgrade.config.json']);
    expect(existsSync(join(folder, 'ran'))).toBe(process.platform !== 'win32' || named === 'a lab module');
  });

  test("are never read from the submission's folder", async () => {
    const folder = folderWith({
      ...under('student', sampleFiles('mistakes/call-id-mismatch')),
      'toolgrade.config.json': '{"points": {"tool-result": 0}}',
    });
    expect((await toolgrade(['grade', join(folder)])).stdout).toContain('Score: 85 of 100');
  });
});

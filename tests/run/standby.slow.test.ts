// Watch mode hands each grading a process that was started ahead of time. That must change no verdict.
import { expect, onTestFinished, test } from 'vitest';
import { sampleFiles } from '../../fixtures/samples.ts';
import { writeFiles } from '../../graders/base/write.ts';
import { labWith } from '../lab/support.ts';
import { folderWith, grade, readJson, repository, toolgrade, under } from '../support/cli.ts';
import { needPython } from '../support/needs.ts';

/** Saves each set of files in turn over the work in `cwd`, and compares each verdict with that of a fresh grading. */
async function scoresOnSaving(cwd: string, saves: Record<string, string>[], flags: string[] = []) {
  const watcher = toolgrade(['grade', '--watch', '--out', 'watched', ...flags], { cwd });
  onTestFinished(() => void watcher.kill());
  const watched = () => readJson(cwd, 'watched/result.json');
  const scores = [];
  for (const files of [{}, ...saves]) {
    writeFiles(cwd, under('student', files));
    const { result } = await grade(cwd, ['--live', 'off', ...flags]);
    await expect.poll(() => watched().submissionHash, { timeout: 90_000 }).toBe(result.submissionHash);
    expect(watched()).toEqual(result);
    scores.push(result.score);
  }
  return scores;
}

test('in TypeScript, nothing is left of the program that was saved before', async () => {
  const solution = sampleFiles('solution');
  const spoiler = { 'tools.ts': `globalThis.fetch = () => 1;\n${solution['tools.ts']}` };
  const [first, broken, fixed] = await scoresOnSaving(repository('solution'), [
    spoiler,
    { 'tools.ts': solution['tools.ts'] },
  ]);
  expect([first, broken < 100, fixed]).toEqual([100, true, 100]);
});

test("in Python, a learner's file still hides the library of the same name", { timeout: 400_000 }, async (context) => {
  const saves = [{ 'notes.txt': 'one' }, { 'requests.py': '' }, { 'notes.txt': 'two' }];
  const scores = await scoresOnSaving(repository('python/solution'), saves, ['--python', await needPython(context)]);
  expect(scores.map((score) => score === 100)).toEqual([true, true, false, false]);
});

test('a server that is down refuses, although the waiting process has just been connected to it', async () => {
  const lab = labWith(
    "{ call: 'main', args: [], servers: { 'localhost:11434': 'down' } }",
    "({ run }) => (a.returnedValue(run.outcome) === 'ECONNREFUSED' ? undefined : wrong(run))",
  );
  const main = `const body = JSON.stringify({ model: 'm', messages: [{ role: 'user', content: 'x' }] });
export const main = () =>
  fetch('http://localhost:11434/api/chat', { method: 'POST', body }).then(({ status }) => status, ({ cause }) => cause.code);`;
  const cwd = folderWith({ 'lab.ts': lab, 'student/main.ts': main });
  const saves = [{ 'notes.md': 'one' }, { 'notes.md': 'two' }];
  expect(await scoresOnSaving(cwd, saves, ['--lab', './lab.ts'])).toEqual([100, 100, 100]);
});

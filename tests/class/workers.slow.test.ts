// A class in worker processes, through the real command line.
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sampleFiles } from '../../fixtures/samples.ts';
import { writeFiles } from '../../graders/base/write.ts';
import { good, runClass, withDownload, wrongId } from '../support/class.ts';
import { read, readJson, toolgrade, trustFlags, under } from '../support/cli.ts';
import { needLinux } from '../support/needs.ts';

const SAMPLES = [good, wrongId, sampleFiles('correct/plain'), sampleFiles('mistakes/unit-dropped')];
const download = Object.assign(
  {},
  ...[...SAMPLES, ...SAMPLES].map((files, index) => under(`learner-${index}`, { ...files, 'own.txt': `${index}` })),
);
const gradesOf = ({ out }) => read(out, 'grades.csv');

/** Starts a run, and waits until it has graded someone. */
async function startRun(cwd) {
  const run = toolgrade(['class', 'download', '--jobs', '2', ...(await trustFlags())], { cwd });
  await new Promise((resolve) => run.stderr.once('data', resolve));
  return { run };
}

test('grades.csv is the same with 1, 2 and 8 jobs, and after a kill', async () => {
  const sheets = [];
  for (const jobs of ['1', '2', '8'])
    sheets.push(gradesOf(await runClass(withDownload(download), ['download', '--jobs', jobs])));
  const cwd = withDownload(download);
  const { run } = await startRun(cwd);
  run.kill('SIGKILL');
  await run;
  sheets.push(gradesOf(await runClass(cwd)));
  expect(sheets[0]).toMatch(/learner-0,,graded,100.*learner-7,,graded,90/s);
  expect(new Set(sheets).size).toBe(1);
});

test("a worker's death is an error for one submission, which the next run grades", async (context) => {
  needLinux(context);
  const cwd = withDownload(download);
  const { run } = await startRun(cwd);
  const childrenOf = (pid) =>
    readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').trim().split(' ').filter(Boolean);
  const commandOf = (pid) => readFileSync(`/proc/${pid}/cmdline`, 'utf8');
  const worker = childrenOf(run.pid).find((pid) => commandOf(pid).includes('class-worker'));
  // Its children are esbuild and, in the middle of a grading, the learner's program.
  await expect.poll(() => childrenOf(worker).length, { interval: 5, timeout: 60_000 }).toBeGreaterThan(1);
  process.kill(Number(worker), 'SIGKILL');
  const { exitCode, stdout } = await run;
  expect([exitCode, stdout]).toEqual([
    2,
    expect.stringMatching(/worker process ended with SIGKILL.*1 error, 7 graded/s),
  ]);
  expect((await runClass(cwd)).stdout).toMatch(/8 graded.*7 unchanged/s);
});

test('a change of points runs nothing, and gives what a fresh run gives', async () => {
  const files = { ...under('a', good), ...under('b', wrongId) };
  const [cwd, fresh] = [withDownload(files), withDownload(files)];
  await runClass(cwd);
  const evidence = read(cwd, 'reports/class/students/b/evidence.json');
  for (const folder of [cwd, fresh])
    writeFiles(folder, { 'toolgrade.config.json': '{"points": {"tool-result": 40, "no-eval": 1}}' });
  const [again, first] = [await runClass(cwd), await runClass(fresh)];
  expect([again.scores, again.stdout]).toEqual([{ a: 121, b: 81 }, expect.stringContaining('2 unchanged')]);
  expect(read(again.out, 'students/b/evidence.json')).toBe(evidence);
  expect(gradesOf(again)).toBe(gradesOf(first));
  const pointsIn = ({ out }) => {
    const { score, maxScore, settingsHash, checks } = readJson(join(out, 'students/b/result.json'));
    return [score, maxScore, settingsHash, checks.map(({ points, maxPoints }) => [points, maxPoints])];
  };
  expect(pointsIn(again)).toEqual(pointsIn(first));
});

test.for(['SIGINT', 'SIGTERM'])('%s ends the workers before the run, and writes no grades', async (signal, context) => {
  needLinux(context);
  const cwd = withDownload(download);
  const { run } = await startRun(cwd);
  const children = readFileSync(`/proc/${run.pid}/task/${run.pid}/children`, 'utf8').trim().split(' ');
  run.kill(signal);
  await once(run, 'exit');
  expect(children.filter((pid) => existsSync(`/proc/${pid}`))).toEqual([]);
  expect([(await run).exitCode, existsSync(join(cwd, 'reports/class/grades.csv'))]).toEqual([
    signal === 'SIGINT' ? 130 : 143,
    false,
  ]);
});

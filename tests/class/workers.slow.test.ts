// A class in worker processes, through the real command line.
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sampleFiles } from '../../fixtures/samples.ts';
import { good, runClass, withDownload, wrongId } from '../support/class.ts';
import { read, toolgrade, trustFlags, under } from '../support/cli.ts';
import { needLinux } from '../support/needs.ts';

const SAMPLES = [good, wrongId, sampleFiles('correct/plain'), sampleFiles('mistakes/unit-dropped')];
const download = Object.assign(
  {},
  ...[...SAMPLES, good, wrongId].map((files, index) => under(`learner-${index}`, { ...files, 'own.txt': `${index}` })),
);
const gradesOf = ({ out }) => read(out, 'grades.csv');

/** Starts a run, and waits until it has graded someone. */
async function startRun(cwd) {
  const run = toolgrade(['class', 'download', '--jobs', '2', ...(await trustFlags())], { cwd });
  await new Promise((resolve) => run.stderr.once('data', resolve));
  return { run };
}

test('grades.csv is the same with 1 job, with 4, and after a kill, which loses no finished grading', async () => {
  const [one, four] = [
    await runClass(withDownload(download), ['download', '--jobs', '1']),
    await runClass(withDownload(download), ['download', '--jobs', '4']),
  ];
  const cwd = withDownload(download);
  const { run } = await startRun(cwd);
  run.kill('SIGKILL');
  expect((await run).signal).toBe('SIGKILL');
  const resumed = await runClass(cwd);
  expect(resumed.stdout).toMatch(/^\d+ unchanged/m);
  expect(gradesOf(one)).toMatch(/learner-0,,graded,100.*learner-3,,graded,90/s);
  expect([gradesOf(four), gradesOf(resumed)]).toEqual([gradesOf(one), gradesOf(one)]);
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
    expect.stringMatching(/worker process ended with SIGKILL.*1 error, 5 graded/s),
  ]);
  expect((await runClass(cwd)).stdout).toMatch(/6 graded.*5 unchanged/s);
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

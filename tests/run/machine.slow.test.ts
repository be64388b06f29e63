// When the machine is at fault, a grading must give the right score or no score at all.
import { spawn } from 'node:child_process';
import { setTimeout } from 'node:timers/promises';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { sampleFiles } from '../../fixtures/samples.ts';
import { KB, MB } from '../../graders/base/limits.ts';
import {
  folderWith,
  grade,
  MAIN,
  QUIET,
  readJson,
  repository,
  toolgrade,
  under,
  withPrograms,
} from '../support/cli.ts';
import { needBubblewrap, needPython } from '../support/needs.ts';
import { processesIn } from '../support/processes.ts';

/** Runs a shell line in a solution's folder, where `small` is a disk of `bytes`, and `grade` grades. */
const withSmallDisk = (bytes, line) => {
  const [cwd, small] = [repository('solution'), folderWith()];
  const script = `grade() { "${process.execPath}" "${MAIN}" grade "$@"; }; small="${small}"; ${line}`;
  return execa('bwrap', ['--dev-bind', '/', '/', '--size', `${bytes}`, '--tmpfs', small, 'sh', '-c', script], {
    cwd,
    env: QUIET,
    reject: false,
    all: true,
  });
};

test.for([8 * KB, 48 * KB, 256 * KB, MB, 2 * MB, 4 * MB])(
  'a temporary disk of %i bytes gives full marks or no score',
  async (bytes, context) => {
    await needBubblewrap(context);
    const { exitCode, all } = await withSmallDisk(bytes, 'TMPDIR=$small grade');
    if (bytes === 8 * KB || exitCode !== 0)
      expect([exitCode, all]).toEqual([2, expect.stringMatching(/No score.*(disk is full|machine)/s)]);
    else expect(all).toContain('Score: 100 of 100, bonus 20 of 20');
  },
);

test('a full disk under --out is an error, and leaves no result that is cut short', async (context) => {
  await needBubblewrap(context);
  const { stdout, stderr } = await withSmallDisk(
    16 * KB,
    'grade --out $small; echo "status $?, files: [$(ls -A $small)]"',
  );
  expect(stderr).toMatch(/Cannot write to .*no space left/);
  expect(stdout).toMatch(/status 2, files: \[\]$/);
});

test('where no connection can be opened, the solution gets no score', async (context) => {
  await needBubblewrap(context);
  const real = (await execa('sh', ['-c', 'command -v bwrap'])).stdout;
  const TMPDIR = folderWith();
  // The mock server's socket is swapped for a plain file just before each sandbox starts.
  const env = withPrograms({
    bwrap: `for socket in $(find ${TMPDIR} -type s); do rm $socket; : > $socket; done\nexec ${real} "$@"`,
  });
  const { exitCode, result, stdout } = await grade(repository('solution'), [], { TMPDIR, ...env });
  expect([exitCode, result.score]).toEqual([2, null]);
  expect(stdout).not.toContain('Hint');
});

const withLimit = (files, timeLimitSeconds) =>
  folderWith({ ...under('student', files), 'toolgrade.config.json': JSON.stringify({ timeLimitSeconds }) });

test.for(['the grader', 'the grader and the program'])(
  'stopping %s for longer than the time limit costs nothing',
  async (whom, context) => {
    await needBubblewrap(context);
    const solution = sampleFiles('solution');
    const slowly = solution['roundtrip-ollama.ts'].replace(
      '  for (;;) {',
      '  for (const end = Date.now() + 150; Date.now() < end; );\n$&',
    );
    const cwd = withLimit({ ...solution, 'roundtrip-ollama.ts': slowly }, 2);
    const env = { TMPDIR: folderWith() };
    const grader = toolgrade(['grade', '--no-sandbox'], { cwd, env });
    await expect.poll(() => processesIn(env.TMPDIR).length, { timeout: 30_000 }).toBeGreaterThan(0);
    await setTimeout(800);
    const stopped = [grader.pid, ...(whom === 'the grader' ? [] : processesIn(env.TMPDIR).map(Number))];
    for (const pid of stopped) process.kill(pid, 'SIGSTOP');
    await setTimeout(4000);
    for (const pid of stopped.toReversed()) process.kill(pid, 'SIGCONT');
    await grader;
    expect(readJson(cwd, 'reports/result.json')).toMatchObject({ score: 100, bonus: 20 });
  },
);

test('a slow import on a busy machine costs nothing', async (context) => {
  const python = await needPython(context);
  const hogs = Array.from({ length: 6 }, () => spawn(process.execPath, ['-e', 'for (;;);'], { stdio: 'ignore' }));
  onTestFinished(() => {
    for (const hog of hogs) hog.kill('SIGKILL');
  });
  const solution = sampleFiles('python/solution');
  const touching = solution['roundtrip_anthropic.py'].replace('weather = ', 'client.beta.messages\n$&');
  const { result } = await grade(withLimit({ ...solution, 'roundtrip_anthropic.py': touching }, 2), [
    '--python',
    python,
  ]);
  expect([result.score, result.bonus]).toEqual([100, 20]);
});

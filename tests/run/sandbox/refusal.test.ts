import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sampleFiles } from '../../../fixtures/samples.ts';
import {
  folderWith,
  grade,
  read,
  repository,
  toolgrade,
  under,
  withoutSandbox,
  withPrograms,
} from '../../support/cli.ts';
import { needLinux } from '../../support/needs.ts';

const work = sampleFiles('solution');

test.for([
  [['class', 'download']],
  [['grade', 'download/learner-01', '--platform', 'gradescope']],
  [['grade', 'download/learner-01', '--platform', 'classroom50']],
  [['grade', 'download/learner-01', '--require-sandbox']],
])('without a sandbox, %j refuses, writes nothing, and says how to get one', async ([args], context) => {
  needLinux(context);
  const cwd = folderWith(under('download/learner-01/student', work));
  const { exitCode, stderr } = await toolgrade(args, { cwd, env: withoutSandbox() });
  expect([exitCode, stderr]).toEqual([2, expect.stringMatching(/Tried bubblewrap.*To get bubblewrap, run:/s)]);
  expect(readdirSync(cwd)).toEqual(['download']);
});

test('a bwrap that confines nothing is no sandbox', async (context) => {
  needLinux(context);
  const env = withPrograms({ bwrap: 'while [ "$1" != /bin/sh ]; do shift; done; exec "$@"', setpriv: 'exit 1' });
  const cwd = folderWith(under('download/learner-01', work));
  const { exitCode, stderr } = await toolgrade(['class', 'download'], { cwd, env });
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('could read a file outside')]);
});

test('--no-sandbox grades a class, and the class page says so', async () => {
  const cwd = folderWith(under('download/learner-01', work));
  expect((await toolgrade(['class', 'download', '--no-sandbox'], { cwd })).exitCode).toBe(0);
  expect(read(cwd, 'reports/class/grades.csv')).toContain('graded,100');
  for (const page of ['class.html', 'class.md']) expect(read(cwd, 'reports/class', page)).toContain('Graded with ');
});

test("a learner's own folder is graded without a sandbox", async (context) => {
  needLinux(context);
  const { exitCode, result } = await grade(repository('solution'), [], withoutSandbox());
  expect([exitCode, result.score, result.isolation]).toEqual([0, 100, 'process']);
});

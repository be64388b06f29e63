// A score that the grader's own Python may have caused is held, and no result outlasts a change to that Python.
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { sampleFiles } from '../../fixtures/samples.ts';
import { writeFiles } from '../../graders/base/write.ts';
import { runClass, withDownload } from '../support/class.ts';
import { folderWith, under } from '../support/cli.ts';
import { need, needPosix, needPython } from '../support/needs.ts';

const plain = sampleFiles('python/correct/plain');
const startingWith = (line) =>
  withDownload(under('learner-01', { ...plain, 'tools.py': `${line}\n${plain['tools.py']}` }));
const ask = async (python, code) => (await execa(python, ['-c', code])).stdout;

test('code for a newer Python is held', async (context) => {
  const python = await needPython(context);
  need(context, Number(await ask(python, 'import sys; print(sys.version_info[1])')) < 13, 'needs Python 3.12 or older');
  const { rows } = await runClass(startingWith('from typing import TypeIs'), ['download', '--python', python]);
  expect(rows['learner-01']).toMatchObject({
    status: 'held',
    score: '',
    note: expect.stringContaining('Python 3.13 or later'),
  });
});

test('a zero for a package is held, and the work is graded again once that is installed', async (context) => {
  needPosix(context);
  const [base, environment] = [await needPython(context), folderWith()];
  await execa(base, ['-m', 'venv', '--without-pip', environment]);
  const python = join(environment, 'bin/python');
  const packages = await ask(python, 'import site; print(site.getsitepackages()[0])');
  const cwd = withDownload(under('learner-01', { 'tools.py': `import extra\n${plain['tools.py']}` }));
  expect((await runClass(cwd, ['download', '--python', python])).scores).toEqual({ 'learner-01': 'held' });
  writeFiles(packages, { 'extra.py': '' });
  expect((await runClass(cwd, ['download', '--python', python])).scores).toEqual({ 'learner-01': 40 });
});

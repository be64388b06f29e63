// What a person typed is used, or they are told.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../../graders/base/write.ts';
import { mockCanvas } from '../support/canvas.ts';
import { good, gradeClass, gradeWithSheets, publish, sheetIn, withDownload, wrongId, zipOf } from '../support/class.ts';
import { read, under } from '../support/cli.ts';
import { failWrites } from '../support/failing-writes.ts';

const edit = (folder, name, from, to) => writeFiles(folder, { [name]: read(folder, name).replace(from, to) });

async function gradedPair() {
  const cwd = withDownload({ 'a_11_91_lab.zip': zipOf(good), 'b_12_92_lab.zip': zipOf(wrongId) });
  const canvas = await mockCanvas({ 11: { attachments: [{ id: 91 }] }, 12: { attachments: [{ id: 92 }] } });
  return { cwd, canvas, out: (await gradeClass(cwd)).out };
}

test('a score typed into grades.csv holds that learner in publish and in class, until it is an override', async () => {
  const { cwd, canvas, out } = await gradedPair();
  edit(out, 'grades.csv', 'graded,85', 'graded,90');
  expect((await publish(cwd, canvas)).stdout).toMatch(/12 .*changed score to "90" in grades.csv.*overrides/);
  expect(canvas.state()).toEqual({ 11: [20, 1], 12: [null, 0] });
  for (const _again of [1, 2]) expect((await gradeClass(cwd)).scores).toEqual({ 11: 100, 12: 'held' });
  expect(read(out, 'grades-outdated.csv')).toContain('graded,90');
  await publish(cwd, canvas);
  expect(canvas.state()[12]).toEqual([null, 0]);
  await gradeWithSheets(cwd, { overrides: 'id,points\n12,5\n' });
  await publish(cwd, canvas);
  expect(canvas.state()[12]).toEqual([18, 1]);
});

test('a comment does not settle an edit, and an edit that cannot be read stops both commands', async () => {
  const { cwd, canvas, out } = await gradedPair();
  edit(out, 'grades.csv', 'graded,85', 'graded,90');
  expect((await gradeWithSheets(cwd, { overrides: 'id,reason\n12,See me\n' })).scores[12]).toBe('held');
  writeFiles(out, { 'grades.csv': Buffer.from('id,name,score\n11,Élève,80\n', 'latin1') });
  const refusal = { exitCode: 2, stderr: expect.stringContaining('not UTF-8') };
  expect([await publish(cwd, canvas), await gradeClass(cwd)]).toMatchObject([refusal, refusal]);
});

test('deleting the file that has the edit drops it', async () => {
  const { cwd, out } = await gradedPair();
  edit(out, 'grades.csv', 'graded,85,12,', 'graded,85,12,5');
  expect((await gradeClass(cwd)).rows[12].note).toContain('changed adjustment to "5"');
  rmSync(join(out, 'grades-outdated.csv'));
  expect((await gradeClass(cwd)).scores[12]).toBe(85);
});

test('a grades.csv that a spreadsheet has only sorted and saved holds nobody', async () => {
  const { cwd, out } = await gradedPair();
  const [header, ...rows] = read(out, 'grades.csv').trim().split('\n');
  writeFiles(out, {
    'grades.csv': [header, ...rows.reverse()].join('\r\n').replaceAll(',', ';').replace(';85;', ';85,0;'),
  });
  expect((await gradeClass(cwd)).scores).toEqual({ 11: 100, 12: 85 });
});

test.for(['class.md', 'class.html', 'students/12/report.md', 'students/12/report.html', 'students/12/source/tools.ts'])(
  'an edit to %s is kept and named',
  async (name) => {
    const { cwd, out } = await gradedPair();
    edit(out, name, /$/, 'MARKER');
    const { stdout } = await gradeClass(cwd);
    const spare = name.replace('.', '-outdated.');
    expect([read(out, spare), stdout]).toEqual([
      expect.stringContaining('MARKER'),
      expect.stringContaining(spare.replace('students/12/', '')),
    ]);
  },
);

test("a person's own file under one of toolgrade's names is kept", async () => {
  const cwd = withDownload(under('learner-01', good));
  writeFiles(cwd, { 'reports/class/grades.csv': 'id,midterm\nlearner-01,MARKER\n' });
  const { out, stdout } = await gradeClass(cwd);
  expect([read(out, 'grades-outdated.csv'), stdout]).toEqual([
    expect.stringContaining('MARKER'),
    expect.stringContaining('grades-outdated.csv'),
  ]);
});

test('publish refuses scores that are older than the overrides', async () => {
  const { cwd, canvas } = await gradedPair();
  await gradeWithSheets(cwd, { overrides: 'id,points\n12,5\n' });
  writeFiles(cwd, { overrides: 'id,points\n12,10\n' });
  expect(await publish(cwd, canvas)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('Run toolgrade class again'),
  });
});

const rethink = (cwd) =>
  writeFiles(cwd, { 'download/learner-01/reflection.md': `${good['reflection.md']}\nA second thought.\n` });

test('new answers join the marking sheet, which keeps every typed cell and is read unasked', async () => {
  const cwd = withDownload({ ...under('learner-01', good), ...under('learner-02', good) });
  const { out } = await gradeClass(cwd);
  edit(out, 'reflections.csv', /(?<=learner-01,,reflection,2 of 2),,/, ',1,"- Thin,\nbut fair"');
  edit(out, 'reflections.csv', /(?<=learner-02,,reflection,)2 of 2/, '1');
  writeFiles(cwd, under('download/learner-03', good));
  const { rows } = await gradeClass(cwd);
  expect([rows['learner-01'].reflection, rows['learner-02'].note]).toEqual([
    '1',
    expect.stringContaining('"1" is under "automatic"'),
  ]);

  rethink(cwd);
  for (const _again of [1, 2]) expect((await gradeClass(cwd)).scores['learner-01']).toBe('held');
  expect(
    sheetIn({ out }, 'reflections.csv')
      .slice(1)
      .map((cells) => [cells[0], ...cells.slice(3, 6)]),
  ).toEqual([
    ['learner-01', '2 of 2', '1', '- Thin,\nbut fair'],
    ['learner-02', '1', '', ''],
    ['learner-03', '2 of 2', '', ''],
  ]);
  expect([read(out, 'reflections.csv'), existsSync(join(out, 'reflections-2.csv'))]).toEqual([
    expect.stringContaining('A second thought'),
    false,
  ]);
  edit(out, 'reflections.csv', 'Thin', 'Better');
  expect((await gradeClass(cwd)).rows['learner-01']).toMatchObject({ status: 'graded', reflection: '1' });
});

test('a title row and a column of notes in reflections.csv stay when answers join it', async () => {
  const cwd = withDownload(under('learner-01', good));
  const { out } = await gradeClass(cwd);
  writeFiles(out, { 'reflections.csv': 'Lab 3\nStudent ID,check,points,Marker\nlearner-01,reflection,1,TA\n' });
  writeFiles(cwd, under('download/learner-02', good));
  expect((await gradeClass(cwd)).rows['learner-01'].reflection).toBe('1');
  expect(read(out, 'reflections.csv')).toMatch(
    /^\ufeffLab 3\nStudent ID,check,points,Marker,.*\nlearner-01,reflection,1,TA,.*\nlearner-02,reflection,,,/,
  );
});

test("a stored reflections-2.csv counts, and a mark on written answers does not end a typed score's hold", async () => {
  const { cwd, out } = await gradedPair();
  edit(out, 'grades.csv', 'graded,85', 'graded,90');
  writeFiles(out, { 'reflections-2.csv': read(out, 'reflections.csv').replaceAll('2 of 2,,', '2 of 2,1,') });
  const { rows } = await gradeClass(cwd);
  expect([rows[11].reflection, rows[12].status]).toEqual(['1', 'held']);
});

test('after a full disk, reflections.csv is brought up to date', async () => {
  const cwd = withDownload(under('learner-01', good));
  const { out } = await gradeClass(cwd);
  rethink(cwd);
  expect(
    (
      await failWrites(
        (name) => name === 'reflections.csv',
        () => gradeClass(cwd),
      )
    ).exitCode,
  ).toBe(2);
  expect((await gradeClass(cwd)).stdout).not.toContain('edit');
  expect(read(out, 'reflections.csv')).toContain('A second thought');
});

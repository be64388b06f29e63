// A class is downloaded more than once: in part, with new work, and after fixes were made.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../../graders/base/write.ts';
import { good, gradeClass, sheetIn, wrongId, zipOf } from '../support/class.ts';
import { folderWith, under } from '../support/cli.ts';

const settings = (more) => ({ 'toolgrade.config.json': JSON.stringify(more) });

test('a download that lacks work which an earlier one held gives it no zero, however often it is graded', async () => {
  const cwd = folderWith({
    ...settings({ missingIsZero: true, roster: 'roster.csv' }),
    'roster.csv': 'id,name\nlearner-01,Learner One\nlearner-02,Learner Two\nlearner-03,Learner Three\n',
    'download/onelearner_101_9001_lab.zip': zipOf(good),
    'late/twolearner_LATE_102_9002_lab.zip': zipOf(wrongId),
  });
  expect((await gradeClass(cwd)).scores).toEqual({ 101: 100, 'learner-02': 0, 'learner-03': 0 });
  for (const _again of [1, 2]) {
    const { scores, rows } = await gradeClass(cwd, ['late']);
    expect(scores).toEqual({ 102: 85, 'learner-01': 'missing', 'learner-03': 0 });
    expect(rows['learner-01'].note).toContain('this download lacks it');
  }
});

test("nor does one that lacks work which Moodle's worksheet marks as submitted", async () => {
  const statuses = ['Submitted for grading', 'Submitted for grading', 'No submission'];
  const rows = statuses.map((status, index) => `Participant ${index + 1},Learner N${index + 1},${status},,10.00\n`);
  const cwd = folderWith({
    ...settings({ missingIsZero: true, gradebook: 'sheet.csv' }),
    'sheet.csv': `Identifier,Full name,Status,Grade,Maximum Grade\n${rows.join('')}`,
    ...under('download/Learner N1_1_assignsubmission_file', good),
  });
  const grades = sheetIn(await gradeClass(cwd), 'gradebook.csv').map((cells) => cells[3]);
  expect(grades).toEqual(['Grade', '10', '0']);
});

test('work that is handed in after a fix holds the learner, until the fix changes', async () => {
  const cwd = folderWith({
    ...settings({ fixes: 'fixes' }),
    'download/learner-01.zip': 'PK',
    ...under('download/learner-02', good),
    ...under('fixes/learner-01', wrongId),
  });
  const standing = async () => {
    const { score, note } = (await gradeClass(cwd)).rows['learner-01'];
    return [score, note.includes('since the fix was made')];
  };
  expect([await standing(), await standing()]).toEqual([
    ['85', false],
    ['85', false],
  ]);
  rmSync(join(cwd, 'download/learner-01.zip'));
  writeFiles(cwd, under('download/learner-01', good));
  expect([await standing(), await standing()]).toEqual([
    ['', true],
    ['', true],
  ]);
  writeFiles(cwd, under('fixes/learner-01', good));
  expect(await standing()).toEqual(['100', false]);
});

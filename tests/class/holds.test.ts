// A zero needs evidence, and a mark belongs to the work that it was given for.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { writeFiles } from '../../graders/base/write.ts';
import { versionWarning } from '../../graders/run/python/versions.ts';
import { good, gradeWithSheets, sheetIn, withDownload, wrongId, zipOf } from '../support/class.ts';
import { folderWith, read, under } from '../support/cli.ts';

const [GOOD, WRONG] = [zipOf(good), zipOf(wrongId)];
const withZeros = (download) =>
  folderWith({ ...under('download', download), 'toolgrade.config.json': '{"missingIsZero": true}' });
const exported = (...rows) => ['Student,ID,Tool use (8)', 'Points Possible,,100', ...rows].join('\n');
const uploaded = (graded) =>
  Object.fromEntries(
    sheetIn(graded, 'gradebook.csv')
      .slice(2)
      .map(([, id, grade]) => [id, grade]),
  );

test('an ordinary class holds nobody', async () => {
  const cwd = withZeros({ 'onelearner_101_1_lab.zip': GOOD, 'twolearner_LATE_102_2_lab.zip': WRONG });
  const graded = await gradeWithSheets(cwd, {
    roster:
      'id,name,email\n1,Learner One,one@example.edu\n2,Learner Two,two@example.edu\n3,Learner Three,three@example.edu\n',
    gradebook: exported('"One, Learner",101,', '"Two, Learner",102,', '"Three, Learner",103,', '"Student, Test",104,'),
    overrides: 'id,score,points\n1,90,\n102,,-5\n',
  });
  expect([graded.exitCode, uploaded(graded)]).toEqual([0, { 101: '90', 102: '80', 103: '0' }]);
  expect(graded.stdout).not.toContain('attention');
});

describe('no zero goes to', () => {
  test('staff, or someone whose role is not known', async () => {
    const roster =
      'username,role\nlearner-01,student\nlearner-02,Student\nstaff-01,teacher\nstaff-02,TA\nother-01,guest\n';
    const { scores } = await gradeWithSheets(withZeros({ 'learner-01.zip': GOOD }), { roster });
    expect(scores).toEqual({ 'learner-01': 100, 'learner-02': 0, 'other-01': 'missing' });
  });

  test('a possible member of a group that handed in on Canvas', async () => {
    const [cwd, gradebook] = [
      withZeros({ 'teamred_101_1_lab.zip': GOOD }),
      exported('"One, Learner",101,', '"Two, Learner",102,', '"Three, Learner",103,'),
    ];
    const held = await gradeWithSheets(cwd, { gradebook });
    expect([uploaded(held), held.rows[102].note]).toEqual([{ 101: '100' }, expect.stringContaining('teamred')]);
    const roster = 'id,group\n101,Team Red\n102,Team Red\n103,\n';
    expect(uploaded(await gradeWithSheets(cwd, { gradebook, roster }))).toEqual({ 101: '100', 102: '100', 103: '0' });
    // Canvas would give the whole team the grade in its last row.
    expect(uploaded(await gradeWithSheets(cwd, { gradebook, roster, overrides: 'id,points\n102,-10\n' }))).toEqual({
      103: '0',
    });
  });

  test.for([
    ['learnerandfriend', 'Learner One', undefined, 'missing'],
    ['oneandtwo', 'Learner One', 'One, Learner', 'missing'],
    ['oplearner', 'Nickname Op', undefined, 0],
    ['oplearner', 'Nickname Op', 'Op, Learner', 0],
  ])(
    'a possible teammate: the file of %s, who is %s on the roster and %s on Canvas',
    async ([onFile, onRoster, onCanvas, score]) => {
      const gradebook = onCanvas && { gradebook: exported(`"${onCanvas}",101,`, '"Two, Learner",102,') };
      const roster = `canvas id,name\n101,${onRoster}\n102,Learner Two\n`;
      const { scores } = await gradeWithSheets(withZeros({ [`${onFile}_101_1_lab.zip`]: GOOD }), {
        roster,
        ...gradebook,
      });
      expect(scores[102]).toBe(score);
    },
  );

  test('someone whose Moodle extension is running, in any language', async () => {
    const statuses = [
      'Submitted for grading',
      'No submission - Extension granted until: Friday, 8 January 2099, 11:59 PM',
      'Keine Abgabe - Verlängertes Abgabeende bis: Freitag, 8. Januar 2099, 23:59',
      'No submission - Extension granted until: Friday, 8 January 2021, 11:59 PM',
      'No submission - Assignment is overdue by: 2 days',
    ];
    const rows = statuses.map((status, at) => `Participant ${at + 1},Learner N${at + 1},"${status}",,10\n`);
    const cwd = withZeros({ 'Learner N1_1_assignsubmission_file/lab.zip': GOOD });
    const { scores } = await gradeWithSheets(cwd, {
      gradebook: `Identifier,Full name,Status,Grade,Maximum Grade\n${rows.join('')}`,
    });
    expect(scores).toEqual({ 1: 100, 2: 'missing', 3: 'missing', 4: 0, 5: 0 });
  });

  test('work that has a large log or a Python environment beside it', async () => {
    const cwd = withDownload({
      ...under('learner-01', { ...good, 'output.txt': 'x'.repeat(6e6) }),
      ...under('learner-02', { ...under('student', good), 'pyvenv.cfg': '', 'lib/tools.ts': '' }),
    });
    expect((await gradeWithSheets(cwd, {})).scores).toEqual({ 'learner-01': 100, 'learner-02': 100 });
  });

  test('work that needs a file which was left out for its size, unless the instructor confirms it', async () => {
    const work = {
      ...good,
      'cities.json': JSON.stringify('x'.repeat(6e6)),
      'tools.ts': `import './cities.json';\n${good['tools.ts']}`,
    };
    const cwd = withDownload(under('learner-01', work));
    expect((await gradeWithSheets(cwd, {})).rows['learner-01']).toMatchObject({
      status: 'held',
      score: '',
      note: expect.stringContaining('cities.json'),
    });
    expect((await gradeWithSheets(cwd, { overrides: 'id,score\nlearner-01,0\n' })).scores).toEqual({ 'learner-01': 0 });
  });
});

test("a zero of toolgrade's gives way to late work, though the learner now has another id", async () => {
  const cwd = withZeros({ 'onelearner_101_1_lab.zip': GOOD });
  const sheets = (cell) => ({
    roster: 'id,name\na,Learner One\nb,Learner Two\n',
    gradebook: exported('"One, Learner",101,', `"Two, Learner",102,${cell}`),
  });
  expect((await gradeWithSheets(cwd, sheets(''))).scores.b).toBe(0);
  writeFiles(cwd, { 'download/twolearner_LATE_102_2_lab.zip': WRONG });
  expect(uploaded(await gradeWithSheets(cwd, sheets('0')))[102]).toBe('85');
});

test.for([
  ['3.9.18', "TypeError: unsupported operand type(s) for |: 'type' and 'NoneType'", '', '3.10'],
  ['3.9.18', 'SourceError: invalid syntax', '    match name:', '3.10'],
  ['3.10.4', "ImportError: cannot import name 'UTC' from 'datetime'", '', '3.11'],
  ['3.11.2', "SourceError: f-string: unmatched '['", 'print(f"In {args["city"]}")', '3.12'],
  ['3.11.2', 'SourceError: invalid syntax', '    match name:', undefined],
  ['3.11.2', 'SourceError: unterminated string literal', 'print(f"In {city")', undefined],
  ['3.9.18', "TypeError: unsupported operand type(s) for |: 'str' and 'int'", '', undefined],
])('under Python %s, %s at %j may need %s', ([version, error, line, needed]) => {
  const [, name, message] = /^(\w+): (.*)/.exec(error);
  expect(versionWarning({ name, message }, line, version)?.match(/3\.\d+/)[0]).toBe(needed);
});

describe('a mark', () => {
  test.for(['learner-01,40,,', 'learner-01,,10,tool-result'])(
    '%s holds newer work until the row is edited',
    async (row) => {
      const cwd = withDownload({ 'learner-01.zip': WRONG, 'learner-02.zip': GOOD });
      const run = (reason) => gradeWithSheets(cwd, { overrides: `id,score,points,check,reason\n${row},${reason}\n` });
      expect((await run('Seen')).rows['learner-01'].status).toBe('graded');
      writeFiles(cwd, { 'download/learner-01.zip': GOOD });
      expect((await run('Seen')).scores).toEqual({ 'learner-01': 'held', 'learner-02': 100 });
      // A run that forgets the overrides confirms nothing.
      await gradeWithSheets(cwd, {});
      expect((await run('Seen')).report).toMatch(/Needs attention.*learner-01.*changed since you gave this mark/s);
      expect((await run('Seen again')).rows['learner-01'].status).toBe('graded');
    },
  );

  test('that is first met together with newer work was given for the older', async () => {
    const cwd = withDownload({ 'Learner One_1_assignsubmission_file/lab.zip': WRONG });
    await gradeWithSheets(cwd, {});
    writeFiles(cwd, { 'download/Learner One_1_assignsubmission_file/lab.zip': GOOD });
    const { scores, out } = await gradeWithSheets(cwd, { overrides: 'id,score\n1,40\n' });
    expect([scores, existsSync(join(out, 'feedback.zip'))]).toEqual([{ 1: 'held' }, false]);
  });

  test('for a written answer outlasts a change to the code, and not a change to the answer', async () => {
    const cwd = withDownload(under('learner-01', wrongId));
    const { out } = await gradeWithSheets(cwd, {});
    const overrides = read(out, 'reflections.csv').replace('2 of 2,,', '2 of 2,1,');
    writeFiles(cwd, under('download/learner-01', good));
    expect((await gradeWithSheets(cwd, { overrides })).rows['learner-01']).toMatchObject({
      score: '100',
      reflection: '1',
    });
    writeFiles(cwd, { 'download/learner-01/reflection.md': `${good['reflection.md']}\nA second thought.\n` });
    expect((await gradeWithSheets(cwd, { overrides })).rows['learner-01'].note).toContain('answers have changed');
  });

  test('in a sheet that is older than the last run belongs to the answers in that sheet', async () => {
    const cwd = withDownload(under('learner-01', good));
    const overrides = read((await gradeWithSheets(cwd, {})).out, 'reflections.csv').replace('2 of 2,,', '2 of 2,1,');
    writeFiles(cwd, { 'download/learner-01/reflection.md': `${good['reflection.md']}\nA second thought.\n` });
    await gradeWithSheets(cwd, {});
    expect((await gradeWithSheets(cwd, { overrides })).scores).toEqual({ 'learner-01': 'held' });
  });
});

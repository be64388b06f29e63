// No grade is harmed, and none goes to the wrong learner.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { unzipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { writeFiles } from '../../graders/base/write.ts';
import { good, gradeClass, sheetIn, wrongId, zipOf } from '../support/class.ts';
import { folderWith, read, under } from '../support/cli.ts';

const [GOOD, WRONG] = [zipOf(good), zipOf(wrongId)];
const classOf = (download) => folderWith(under('download', download));

/** Writes each sheet, and passes it under the flag of its name. */
function run(cwd, sheets, ...flags) {
  writeFiles(cwd, sheets);
  return gradeClass(cwd, ['download', ...Object.keys(sheets).flatMap((name) => [`--${name}`, name]), ...flags]);
}

const feedbackIn = ({ out }) => unzipSync(readFileSync(join(out, 'feedback.zip')));

describe("Canvas's export", () => {
  const canvasClass = () => classOf({ 'a_1_91_lab.zip': GOOD, 'b_2_92_lab.zip': WRONG, 'c_3_93_lab.zip': WRONG });
  const exported = (cells, column = 'Tool use (8)') =>
    [
      `Student,ID,SIS User ID,Section,${column}`,
      'Points Possible,,,,20',
      ...cells.map((cell, at) => `Learner ${at + 1},${at + 1},s${at + 1},A,${cell}`),
    ].join('\n');
  const column = (graded) =>
    sheetIn(graded, 'gradebook.csv')
      .slice(2)
      .map((cells) => cells.at(-1));

  test('keeps an excusal and a grade typed by hand, and lists them', async () => {
    const graded = await run(canvasClass(), { gradebook: exported(['EX', '19.00', '']) });
    expect(column(graded)).toEqual(['EX', '19.00', '17']);
    expect(graded.stdout).toMatch(/Filled in 1 grades.*\nKept, .*: 1 \(EX\), 2 \(19.00\)/);
    expect(graded.rows[2]).toMatchObject({ name: 'Learner 2', note: "The gradebook's 19.00 is kept, in place of 17." });
  });

  test('with --overwrite has its numbers replaced, and no excusal or letter', async () => {
    const graded = await run(canvasClass(), { gradebook: exported(['EX', '19.00', 'B+']) }, '--overwrite');
    expect([column(graded), graded.stdout]).toEqual([
      ['EX', '17', 'B+'],
      expect.stringContaining('Replaced, as --overwrite asks: 2 (19.00)'),
    ]);
  });

  test("has toolgrade's own grades brought up to date, unless a person has changed them since", async () => {
    const cwd = canvasClass();
    await run(cwd, { gradebook: exported(['', '', '']) });
    const overrides = 'id,points,reason\n2,5,x\n3,5,x\n';
    expect(column(await run(cwd, { gradebook: exported(['20.00', '17.00', '16.00']), overrides }))).toEqual([
      '20.00',
      '18',
      '16.00',
    ]);
    // The same export again, since the last file may not have been uploaded.
    expect(column(await run(cwd, { gradebook: exported(['20.00', '17.00', '16.00']), overrides }))[1]).toBe('18');
    await run(cwd, { gradebook: exported(['20.00', '18.00', '16.00']), overrides });
    expect(column(await run(cwd, { gradebook: exported(['20.00', '17.00', '16.00']), overrides }))[1]).toBe('17.00');
  });

  test('whose only assignment is another one, with grades, is refused even with --overwrite', async () => {
    const { exitCode, stderr } = await run(
      canvasClass(),
      { gradebook: exported(['4', '', '3'], 'Quiz 1 (7)') },
      '--overwrite',
    );
    expect([exitCode, stderr]).toEqual([2, expect.stringMatching(/one assignment, "Quiz 1 \(7\)".*--column/)]);
  });

  test('goes back with no other column, and no empty cell that would erase a newer grade', async () => {
    const gradebook = 'Student,ID,Section,Quiz (7),Tool use (8),Notes,Final Score\nOne,1,A,4,,x,80\nFour,4,A,3,,,60\n';
    expect(sheetIn(await run(canvasClass(), { gradebook }), 'gradebook.csv')).toEqual([
      ['Student', 'ID', 'Section', 'Tool use (8)'],
      ['One', '1', 'A', '100'],
    ]);
  });

  test("gives no score to a namesake, or to someone whose other id is the learner's number", async () => {
    const gradebook = 'Student,ID,SIS User ID,Tool use\n"One, Learner",8,7,\n';
    const graded = await run(classOf({ 'onelearner_7_91_lab.zip': GOOD }), { gradebook });
    expect([column(graded), graded.stdout]).toEqual([[], expect.stringContaining('not filled in: 7')]);
  });

  test('takes a score for someone who is only in the gradebook', async () => {
    const graded = await run(canvasClass(), { gradebook: exported(['', '', '', '']), overrides: 'id,score\n4,50\n' });
    expect([column(graded), graded.rows[4].name]).toEqual([['20', '17', '17', '10'], 'Learner 4']);
  });

  test('does not stay once a later run has outdated it, and one with edits is set aside', async () => {
    const cwd = canvasClass();
    const { out } = await run(cwd, { gradebook: exported(['', '', '']) });
    expect((await run(cwd, { overrides: 'id,score\n1,50\n' })).stdout).toContain('gradebook.csv was removed');
    expect(existsSync(join(out, 'gradebook.csv'))).toBe(false);

    await run(cwd, { gradebook: exported(['', '', '']) });
    writeFiles(out, { 'gradebook.csv': 'edited' });
    await run(cwd, {});
    expect([existsSync(join(out, 'gradebook.csv')), read(out, 'gradebook-outdated.csv')]).toEqual([false, 'edited']);
  });

  test("is neither overwritten nor removed where the instructor's own file has the output's name", async () => {
    const cwd = canvasClass();
    writeFiles(cwd, { 'gradebook.csv': exported(['', '', '']) });
    const refused = await gradeClass(cwd, ['download', '--out', '.', '--gradebook', 'gradebook.csv']);
    expect([refused.exitCode, refused.stderr]).toEqual([2, expect.stringContaining('where this run writes')]);
    await gradeClass(cwd, ['download', '--out', '.']);
    await gradeClass(cwd, ['download', '--out', '.']);
    expect(read(cwd, 'gradebook.csv')).toBe(exported(['', '', '']));
    const { stdout } = await run(cwd, { gradebook: exported(['', '', '']) }, '--out', '.');
    expect([stdout, read(cwd, 'gradebook-outdated.csv')]).toEqual([
      expect.stringContaining('is now gradebook-outdated.csv'),
      exported(['', '', '']),
    ]);
  });
});

describe("Moodle's worksheet", () => {
  const folder = (name, number, work) => ({ [`${name}_${number}_assignsubmission_file/lab.zip`]: work });
  const worksheet = (rows, header = 'Identifier,Full name,Status,Group,Grade,Maximum Grade,Feedback comments') =>
    [
      header,
      ...rows.map(
        ([number, group = '', grade = '', comment = '']) =>
          `Participant ${number},Learner N${number},Submitted,${group},${grade},10.00,"${comment}"`,
      ),
    ].join('\n');
  const cells = (graded, column) =>
    sheetIn(graded, 'gradebook.csv')
      .slice(1)
      .map((row) => row[column]);
  const teams = () => classOf({ ...folder('Team Red', 12, GOOD), ...folder('Team Blue', 13, WRONG) });
  const members = [
    [11, 'Team Red'],
    [12, 'Team Blue'],
    [13, 'Team Green'],
    [14, 'Team Red'],
  ];

  test.for([undefined, 'ID,Vollständiger Name,Status,Gruppe,Bewertung,Bestwertung,Feedback als Kommentar'])(
    "gives a group's score and report to each member, and not to the participant with its number (%#)",
    async (header) => {
      const graded = await run(teams(), { gradebook: worksheet(members, header) });
      expect([graded.scores, cells(graded, 4)]).toEqual([{ 11: 100, 12: 85, 14: 100 }, ['10', '8.5', '', '10']]);
      const files = feedbackIn(graded);
      expect(Object.keys(files)).toEqual(
        [11, 12, 14].map((number) => `Learner N${number}_${number}_assignsubmission_file/report.html`),
      );
      expect(Buffer.from(Object.values(files)[1]).toString()).toBe(read(graded.out, 'students/12/report.html'));
      expect(read(graded.out, 'students/12/report.html')).toMatch(/Learner N12.*Group: Team Blue/s);
    },
  );

  test("lets an override name a group whose members' folders are apart", async () => {
    const cwd = folderWith({
      'sheet.csv': worksheet([
        [3, 'Blue'],
        [4, 'Blue'],
      ]),
      'overrides.csv': 'id,points,reason\nBlue,-5,Late\n',
      ...under('download/Blue-Learner N3_3_assignsubmission_file', good),
      ...under('download/Blue-Learner N4_4_assignsubmission_file', good),
    });
    const { scores, rows } = await gradeClass(cwd, [
      'download',
      '--gradebook',
      'sheet.csv',
      '--overrides',
      'overrides.csv',
    ]);
    expect([scores, rows[3].name]).toEqual([{ 3: 95, 4: 95 }, 'Learner N3']);
  });

  test('that does not name the group gives its score and report to nobody, and says why', async () => {
    const graded = await run(teams(), { gradebook: worksheet([[12], [13]]), roster: 'id,name\n12,Learner N12\n' });
    expect([cells(graded, 4), existsSync(join(graded.out, 'feedback.zip'))]).toEqual([['', ''], false]);
    expect(graded.rows[12].note).toContain('participant 12 is Learner N12, and it has no group called Team Red');
    expect(graded.scores['12 (Learner N12)']).toBe('missing');
  });

  test('is not needed for the feedback of learners who work alone', async () => {
    const graded = await run(classOf({ ...folder("Learner O'Ne", 5, GOOD), ...folder('Team Red', 12, GOOD) }), {});
    expect(Object.keys(feedbackIn(graded))).toEqual(['Learner O Ne_5_assignsubmission_file/report.html']);
    expect(graded.stdout).toMatch(/Not in feedback.zip.*: 12\.\nIf this is a group assignment/);
  });

  test('is filled in under blind marking', async () => {
    const gradebook = 'Identifier,Status,Grade,Maximum Grade\nParticipant 5,Submitted,,10\n';
    expect(cells(await run(classOf(folder('Participant', 5, WRONG)), { gradebook }), 2)).toEqual(['8.5']);
  });

  test("has toolgrade's old comment replaced, and keeps what the teacher wrote beside it", async () => {
    const cwd = classOf(Object.assign({}, ...[1, 2, 3].map((number) => folder(`Learner N${number}`, number, WRONG))));
    const [old] = cells(
      await run(cwd, {
        gradebook: worksheet([[1], [2], [3]]),
        overrides: 'id,points,reason\n1,-5,Late\n2,-5,Late\n3,-5,Late\n',
      }),
      6,
    );
    expect(old).toBe('Score 80 of 100, bonus 12 of 20. Adjusted by -5: Late');
    const graded = await run(cwd, {
      gradebook: worksheet([
        [1, '', '8.00', old],
        [2, '', '8.00', `${old} Good work.`],
        [3, '', '9.00', old],
      ]),
    });
    expect(cells(graded, 4)).toEqual(['8.5', '8.5', '9.00']);
    expect(cells(graded, 6)).toEqual([
      'Score 85 of 100, bonus 12 of 20.',
      'Score 85 of 100, bonus 12 of 20. Good work.',
      '',
    ]);
    expect(Object.keys(feedbackIn(graded))).toHaveLength(2);
  });
});

describe("a roster's groups", () => {
  const roster =
    'id,name,Group\n1,Learner A,Team Red\n2,Learner B,team red\n3,Learner C,Blue\n4,Learner D,Blue\n5,Learner E,-\n6,Learner F,-\n';

  test('share the work that one member, or the group by name, handed in', async () => {
    const cwd = classOf({ 'team-red.zip': GOOD, '4.zip': WRONG, '5.zip': GOOD });
    const { scores, stdout } = await run(cwd, { roster, overrides: 'id,points,reason\nBlue,5,x\n2,-10,x\n' });
    expect(scores).toEqual({ 1: 100, 2: 90, 3: 90, 4: 90, 5: 100, 6: 'missing' });
    expect(stdout).not.toContain('attention');
  });

  test("leave each member their own work, and do not choose between two members' for a third", async () => {
    const { scores, rows } = await run(classOf({ '1.zip': GOOD, '2.zip': WRONG }), {
      roster: 'id,team\n1,Red\n2,Red\n3,Red\n',
    });
    expect([scores, rows[3].note]).toEqual([
      { 1: 100, 2: 85, 3: 'unreadable' },
      expect.stringContaining('1.zip, 2.zip'),
    ]);
  });

  test("share the group's code with a member who uploaded none, and are listed if their scores differ", async () => {
    const cwd = folderWith({
      'roster.csv': 'id,group\n1,Red\n2,Red\n3,Red\n4,Blue\n5,Blue\n',
      ...under('download/1', good),
      'download/2/reflection.md': 'Mine',
      ...under('download/4', wrongId),
      ...under('fixes/4', good),
    });
    const { scores, rows, stdout } = await gradeClass(cwd, ['download', '--roster', 'roster.csv', '--fixes', 'fixes']);
    expect(scores).toEqual({ 1: 100, 2: 100, 3: 100, 4: 100, 5: 85 });
    expect(rows[2].note).toContain('has no code');
    expect(stdout.match(/The members of .*?\./g)).toEqual([
      'The members of Blue were graded on different work: 4 100, 5 85.',
    ]);
  });

  test('take a fix for the whole group, or for one member', async () => {
    const cwd = classOf({ 'team-red.rar': 'Rar!' });
    writeFiles(cwd, { 'fixes/Team Red.zip': WRONG, 'fixes/2.zip': GOOD });
    expect((await run(cwd, { roster }, '--fixes', 'fixes')).scores).toMatchObject({ 1: 85, 2: 100 });
  });
});

test("Gradescope's submitters are matched to the roster, and an override may still name their submission", async () => {
  const metadata =
    'submission_9:\n  :submitters:\n  - :name: L. One\n    :email: one@example.edu\n  - :name: Learner Two\n    :sid: "77"\n';
  const cwd = classOf({ 'submission_9/lab.zip': WRONG, 'submission_metadata.yml': metadata });
  const roster = 'id,name,email\n76,Learner One,one@example.edu\n77,Learner Two,\n';
  const { rows } = await run(cwd, { roster, overrides: 'id,points,reason\nsubmission_9,5,x\n' });
  expect(
    Object.values(rows)
      .map(({ name, score, note }) => [name, score, note])
      .sort(),
  ).toEqual([
    ['Learner One', '90', ''],
    ['Learner Two', '90', ''],
  ]);
});

// Ids match within a kind, an untyped id that fits two people holds both, and a name never outweighs an id.
import { expect, test } from 'vitest';
import { mockCanvas } from '../support/canvas.ts';
import { good, gradeWithSheets, publish, sheetIn, withDownload, wrongId, zipOf } from '../support/class.ts';
import { read } from '../support/cli.ts';

const [GOOD, WRONG] = [zipOf(good), zipOf(wrongId)];
const COLLIDING = 'Student,ID,SIS User ID,Tool use (8)\n"One, Learner",31001,20417,\n"Two, Learner",20417,20999,\n';
const uploaded = (graded) =>
  sheetIn(graded, 'gradebook.csv')
    .slice(1)
    .map((cells) => [cells[1], cells.at(-1)]);

test("a student number that is also someone's Canvas id holds both, until the roster gives its kind", async () => {
  const cwd = withDownload({ '20417.zip': GOOD, '20999.zip': WRONG });
  const held = await gradeWithSheets(cwd, { gradebook: COLLIDING });
  expect([held.scores, uploaded(held)]).toEqual([{ 20417: 'held', 20999: 'held', 31001: 'missing' }, []]);
  expect(held.rows[20417].note).toMatch(
    /student number of One, Learner and the Canvas user id of Two, Learner.*"student id"/,
  );
  const settled = await gradeWithSheets(cwd, { gradebook: COLLIDING, roster: 'student id\n20417\n20999\n' });
  expect(uploaded(settled)).toEqual([
    ['31001', '100'],
    ['20417', '85'],
  ]);
});

test("Canvas's own download and export are matched whatever the roster's numbers", async () => {
  const cwd = withDownload({ 'onelearner_31001_1_lab.zip': GOOD, 'twolearner_20417_2_lab.zip': WRONG });
  const graded = await gradeWithSheets(cwd, {
    gradebook: COLLIDING,
    roster: 'id,name\n20417,Learner One\n20999,Learner Two\n',
  });
  expect(Object.values(graded.rows).map(({ id, name, score, note }) => [id, name, score, note])).toEqual([
    ['20417', 'Learner Two', '85', ''],
    ['31001', 'Learner One', '100', ''],
  ]);
});

test("a roster's number that points one way and a name that points another hold both", async () => {
  const cwd = withDownload({ 'twolearner_20417_2_lab.zip': WRONG });
  const { rows } = await gradeWithSheets(cwd, { roster: 'id,name\n20417,Learner One\n20999,Learner Two\n' });
  expect(Object.values(rows).map(({ score, note }) => [score, note.includes('but the name is')])).toEqual(
    Array(3).fill(['', true]),
  );
});

test("an override for a number that is one learner's on the roster and another's in Moodle holds both", async () => {
  const cwd = withDownload({
    'Learner One_12_assignsubmission_file/lab.zip': WRONG,
    'Learner Two_13_assignsubmission_file/lab.zip': WRONG,
  });
  const withOverride = (row) =>
    gradeWithSheets(cwd, { roster: 'id,name\n7,Learner One\n12,Learner Two\n', overrides: `id,name,points\n${row}\n` });
  const { scores, rows } = await withOverride('12,,5');
  expect(scores).toEqual({ 12: 'held', 13: 'held' });
  expect(rows[13].note).toContain('Write "moodle:12" for Learner One or "moodle:13" for Learner Two');
  expect((await withOverride('roster:12,,5')).scores).toEqual({ 12: 85, 13: 90 });
  expect((await withOverride('Participant 12,,5')).scores).toEqual({ 12: 90, 13: 85 });
  expect((await withOverride('12,Learner Two,5')).scores).toEqual({ 12: 85, 13: 90 });
});

test("two folders that are one learner's hold them", async () => {
  const cwd = withDownload({ 'learner-01.zip': GOOD, 'Learner One.zip': WRONG });
  const { scores } = await gradeWithSheets(cwd, { roster: 'id,name\nlearner-01,Learner One\n' });
  expect(scores).toMatchObject({ 'learner-01': 'held', 'Learner One': 'held' });
});

test.for([
  ['address', 'email,name\none@example.edu,Learner One\n', 'one@example.edu', { email: 'other@example.edu' }],
  ['student number', 'student id,name\n555,Learner One\n', '555', { sis_user_id: '777' }],
  ['login', 'username,name\nlearner-01,Learner One\n', 'learner-01', { login_id: 'learner-09' }],
])(
  'publish sends nothing to a namesake with another %s, and exits with 2 if nobody is matched',
  async ([, roster, id, user]) => {
    const cwd = withDownload({ [`${id}.zip`]: GOOD });
    await gradeWithSheets(cwd, { roster });
    const canvas = await mockCanvas({ 11: { user: { name: 'Learner One', ...user } } });
    const { exitCode, stderr } = await publish(cwd, canvas);
    expect([exitCode, stderr, canvas.state()]).toEqual([
      2,
      expect.stringContaining('No score was matched'),
      { 11: [null, 0] },
    ]);
  },
);

test('a worksheet of another assignment takes no grade by an address, and the run exits with 2', async () => {
  const cwd = withDownload({ 'Learner One_12_assignsubmission_file/lab.zip': GOOD });
  const gradebook =
    'Identifier,Full name,Email address,Grade,Maximum Grade\nParticipant 90,Learner One,one@example.edu,,10\n';
  const graded = await gradeWithSheets(cwd, { gradebook, roster: 'email,name\none@example.edu,Learner One\n' });
  expect([graded.exitCode, uploaded(graded), graded.stdout]).toEqual([
    2,
    [],
    expect.stringContaining('None of the work was matched'),
  ]);
});

test('a leading zero that a roster has lost is pointed out', async () => {
  const { rows } = await gradeWithSheets(withDownload({ '00123.zip': GOOD }), { roster: 'id\n123\n' });
  expect(rows['00123'].note).toContain('Did you mean "123"?');
});

test("Classroom's identifier is shown", async () => {
  const roster =
    'identifier,github_username,github_id,name\n"One, Learner",learner-01,7,nickname\ns2,learner-02,8,Learner Two\n';
  const { rows, out, report } = await gradeWithSheets(
    withDownload({ 'learner-01.zip': GOOD, 'learner-02.zip': GOOD }),
    { roster },
  );
  expect(Object.values(rows).map(({ name, identifier }) => [name, identifier])).toEqual([
    ['One, Learner', 'One, Learner'],
    ['Learner Two', 's2'],
  ]);
  expect([report, read(out, 'class.html')]).toEqual([
    expect.stringContaining('s2'),
    expect.stringContaining('<small>s2'),
  ]);
});

test.for([
  ['Participant', 'Identifier,Status,Grade,Maximum Grade\nParticipant 5,Submitted for grading,,10\n'],
  ['Teilnehmer', 'ID,Status,Bewertung,Bestwertung\nTeilnehmer5,Zur Bewertung abgegeben,,10\n'],
])("a blind worksheet's status is no name (%s)", async ([name, gradebook]) => {
  const graded = await gradeWithSheets(withDownload({ [`${name}_5_assignsubmission_file/lab.zip`]: GOOD }), {
    gradebook,
  });
  expect([graded.rows[5].name, sheetIn(graded, 'gradebook.csv')[1][2]]).toEqual([name, '10']);
});

test("a GitHub username is no classmate's login, and the others are still matched by name", async () => {
  const cwd = withDownload({ 'login-1.zip': GOOD, 'login-3.zip': WRONG, 'other-4.zip': GOOD });
  const graded = await gradeWithSheets(cwd, {
    roster: 'identifier,github_username\nLearner One,login-1\nLearner Three,login-3\nLearner Four,other-4\n',
    gradebook:
      'Student,ID,SIS Login ID,Tool use (8)\n"Two, Learner",2,login-1,\n"Three, Learner",3,login-3,\n"Four, Learner",4,four,\n',
  });
  expect(uploaded(graded)).toEqual([
    ['3', '85'],
    ['4', '100'],
  ]);
});

test("a mistyped student number that is a classmate's holds both", async () => {
  const metadata = 'submission_9:\n  :submitters:\n  - :name: Learner Two\n    :sid: "20417"\n';
  const cwd = withDownload({ 'submission_9/lab.zip': GOOD, 'submission_metadata.yml': metadata });
  const graded = await gradeWithSheets(cwd, { gradebook: COLLIDING });
  expect([uploaded(graded), Object.values(graded.rows).map(({ note }) => note)]).toEqual([
    [],
    Array(3).fill(expect.stringContaining('but the name is Learner Two')),
  ]);
});

test('a name that lacks its middle name on the roster is pointed out', async () => {
  const cwd = withDownload({ 'Learner Middle One_5_assignsubmission_file/lab.zip': GOOD });
  const { rows } = await gradeWithSheets(cwd, { roster: 'email,name\none@example.edu,Learner One\n' });
  expect(rows[5].note).toContain('Did you mean "Learner One"?');
});

import { parse } from 'csv-parse/sync';
import { beforeAll, describe, expect, test } from 'vitest';
import { sampleFiles } from '../../fixtures/samples.ts';
import { writeFiles } from '../../graders/base/write.ts';
import { gradeClass, zipOf } from '../support/class.ts';
import { folderWith, read, under } from '../support/cli.ts';

const [good, wrongId] = ['solution', 'mistakes/call-id-mismatch'].map((name) => zipOf(sampleFiles(name)));

/** One folder for each kind of download, so that all but its first run come from the cache. */
const classes = {};
beforeAll(() => {
  const download = (first, second) => folderWith(under('download', { [first]: good, [second]: wrongId }));
  classes.plain = download('learner-01.zip', 'learner-02.zip');
  classes.clones = download('lab-3-learner-01.zip', 'lab-3-learner-02.zip');
  classes.canvas = download('onelearner_101_9001_lab.zip', 'twolearner_102_9002_lab.zip');
  classes.moodle = download(
    'Learner One_101_assignsubmission_file/lab.zip',
    'Learner Two_102_assignsubmission_file/lab.zip',
  );
});

function withSheets(kind, sheets, ...more) {
  writeFiles(classes[kind], sheets);
  return gradeClass(classes[kind], [
    'download',
    ...Object.keys(sheets).flatMap((name) => [`--${name}`, name]),
    ...more,
  ]);
}

const ROSTER = 'id,name\nlearner-01,Élève Un\nlearner-03,Learner Three\n';
const OVERRIDES = 'id,points,reason\nlearner-02,5,Regraded\n';
const CANVAS =
  'Student,ID,Section,Quiz (7),Tool use (8),Current Score\n    Points Possible,,,5.00,20.00,(read only)\n"One, Learner",101,A,4,,80\n"Two, Learner",102,A,3,1,60\n"Three, Learner",103,A,2,7,40\n';
const MOODLE =
  '\ufeffIdentifier,"Full name",Status,Grade,"Maximum Grade","Feedback comments"\n"Participant 101","Learner One",Submitted,,10.00,\n"Participant 102","Learner Two","Submitted - 2 days late",,10.00,Seen\n';
const filled = ({ out }, delimiter = ',') => parse(read(out, 'gradebook.csv'), { bom: true, delimiter });

const SAVINGS = {
  plainly: (text) => text,
  'with semicolons': (text) => text.replaceAll(/,(?! )/g, ';'),
  'with tabs, in UTF-16': (text) => Buffer.from(`\ufeff${text.replaceAll(/,(?! )/g, '\t')}`, 'utf16le'),
  'with a byte-order mark and CRLF': (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`,
  'with headers in capitals': (text) => text.replace(/.*/, (header) => header.toUpperCase()),
  'with empty rows': (text) => `\n${text.replaceAll('\n', '\n,,\n')}\n`,
  'under a title': (text) => `Tool-use lab, spring\n\n${text}`,
};

describe.for(Object.entries(SAVINGS))('saved %s', ([how, save]) => {
  test('a roster and overrides are read right', async () => {
    const { scores, rows, report } = await withSheets('plain', { roster: save(ROSTER), overrides: save(OVERRIDES) });
    expect(scores).toEqual({ 'learner-01': 100, 'learner-02': 90, 'learner-03': 'missing' });
    expect([rows['learner-01'].name, rows['learner-02'].reason]).toEqual(['Élève Un', 'Regraded']);
    expect(report).toMatch(/learner-02.*Not matched to anyone on the roster/);
  });

  test("Canvas's export is filled in, to its own scale", async () => {
    const rows = filled(
      await withSheets('canvas', { gradebook: save(CANVAS) }),
      how.includes('semicolons') ? ';' : ',',
    );
    expect(rows.slice(2)).toEqual([
      ['One, Learner', '101', 'A', '4', '20', '80'],
      ['Two, Learner', '102', 'A', '3', '17', '60'],
      ['Three, Learner', '103', 'A', '2', '7', '40'],
    ]);
  });
});

test("Moodle's worksheet is filled in, with overrides, and keeps the teacher's comments", async () => {
  const graded = await withSheets('moodle', {
    gradebook: MOODLE,
    overrides: 'id,points,reason\n101,"-2,5",Late start\n',
  });
  expect(
    filled(graded)
      .slice(1)
      .map((cells) => cells.slice(3)),
  ).toEqual([
    ['9.75', '10.00', 'Score 97.5 of 100, bonus 20 of 20. Adjusted by -2.5: Late start'],
    ['8.5', '10.00', 'Seen'],
  ]);
  expect(graded.rows[102].late).toBe('late');
});

test.for([
  ['canvas', 'Student,ID,Lab\nPoints\u00a0Possible,,2.000E+01\nTwo,102.0,\n', ['Two', '102.0', '17']],
  [
    'moodle',
    'Maximum Grade,Grade,Full name,Identifier\n20,,Two,Participant 102\n',
    ['20', '17', 'Two', 'Participant 102'],
  ],
])('a %s gradebook that a spreadsheet has reworked keeps its scale', async ([kind, gradebook, row]) => {
  expect(filled(await withSheets(kind, { gradebook })).at(-1)).toEqual(row);
});

test('a translated worksheet is filled in too', async () => {
  const german =
    'ID,Vollständiger Name,Status,Bewertung,Bestwertung,Feedback als Kommentar\nTeilnehmer/in102,Learner Two,Abgegeben,,"10,00",\n';
  const graded = await withSheets('moodle', { gradebook: german });
  expect(filled(graded)[1][3]).toBe('8,5');
  expect(graded.stdout).toContain('not filled in: 101');
});

test('--column chooses among assignments, and an export with none gets one', async () => {
  const gradebook = CANVAS.replace('Tool use', 'Lab 3');
  expect((await withSheets('canvas', { gradebook })).stderr).toContain('several assignments: "Quiz (7)", "Lab 3 (8)"');
  expect(filled(await withSheets('canvas', { gradebook }, '--column', 'lab 3'))[3][4]).toBe('17');
  expect(filled(await withSheets('canvas', { gradebook: 'Student,ID,Section\nTwo,102,A\n' }))).toEqual([
    ['Student', 'ID', 'Section', 'Tool-use lab'],
    ['Two', '102', 'A', '85'],
  ]);
});

test.for([
  ['clones', 'identifier,github_username,github_id,name\ns1,Learner-01,7,Learner One\ns2,learner-02,8,Learner Two\n'],
  [
    'plain',
    'username,first_name,last_name,email,section,github_id,role\nlearner-01,Learner,One,,,7,student\nlearner-02,Learner,Two,,,8,student\n',
  ],
  ['canvas', 'email,name\none@example.com,Learner One\ntwo@example.com,Learner Two\n'],
  ['moodle', 'id,name\n102,Learner One\n101,Learner Two\n'],
])("a %s download is matched to its platform's roster", async ([kind, roster]) => {
  const { rows } = await withSheets(kind, { roster });
  expect(Object.values(rows).map(({ name, score, note }) => [name, score, note])).toEqual([
    ['Learner One', '100', ''],
    ['Learner Two', '85', ''],
  ]);
});

test('overrides add up, and stay between nothing and full marks', async () => {
  const { scores, rows } = await withSheets('plain', {
    overrides: 'id,points,reason\nlearner-01,+5,a\nlearner-02,-50,b\nlearner-02,−50,c\n',
  });
  expect([scores, rows['learner-02'].adjustment]).toEqual([{ 'learner-01': 100, 'learner-02': 0 }, '-100']);
});

test('no name or reason is a formula, or markup', async () => {
  const { rows, report } = await withSheets('plain', {
    roster: 'id,name\nlearner-01,=1+1\n@x,<b>|x\n',
    overrides: 'id,points,reason\nlearner-01,0,"-2;=3"\n',
  });
  expect([rows['learner-01'].name, rows['learner-01'].reason, rows["'@x"].status]).toEqual([
    "'=1+1",
    "'-2;'=3",
    'missing',
  ]);
  expect(report).toContain('\\<b\\>\\|x');
});

test.for([
  [{ roster: 'who,what\na,b\n' }, 'no header row with a column such as id'],
  [{ roster: 'id,name\na,One\na,Two\n' }, 'lines 2 and 3 give the id "a" to two people'],
  [{ roster: Buffer.from(ROSTER, 'latin1') }, 'line 2: this is not UTF-8'],
  [{ roster: good }, 'is a workbook or a zip'],
  [{ overrides: 'id,points,reason\nlearner-2,5,x\n' }, 'line 2: unknown id "learner-2". Did you mean "learner-02"?'],
  [{ overrides: 'id,points,reason\nlearner-02,five,x\n' }, 'line 2: "five" is not a number'],
  [{ overrides: 'id,points,reason\nlearner-02,2,5,x\n' }, 'line 2: more cells than the header has'],
  [{ gradebook: CANVAS.replace('20.00', 'twenty') }, 'line 2: the maximum grade, "twenty", is not a number'],
  [{ gradebook: ROSTER }, "Canvas's Student and ID, or Moodle's Identifier"],
])('a sheet that cannot be read right is refused with the cause (%#)', async ([sheets, cause]) => {
  const { exitCode, stderr } = await withSheets('plain', sheets);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining(cause)]);
});

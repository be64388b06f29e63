import { describe, expect, test } from 'vitest';
import { sampleFiles } from '../../fixtures/samples.ts';
import { canvasClaim } from '../../graders/class/download/names.ts';
import { gradeClass, zipOf } from '../support/class.ts';
import { folderWith, under } from '../support/cli.ts';

// Their scores one by one, 100, 85 and 100, are pinned by the samples' own tests.
const [good, wrongId, helpers] = ['solution', 'mistakes/call-id-mismatch', 'correct/helper-files'].map(sampleFiles);
const repo = (files) => ({ ...under('student', files), 'package.json': '{}', '.git/HEAD': 'ref' });
const renamed = (files, rename) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [rename(path), text]));
const platformResult = (owner) => ({
  'result.json': JSON.stringify({
    schema: 'classroom50/result/v1',
    classroom: 'cs-1',
    assignment: 'tool-use',
    owner,
    score: 100,
  }),
});

const DOWNLOADS = {
  plain: {
    files: {
      ...under('learner-01', repo(good)),
      ...under('learner-02', wrongId),
      'learner-03.zip': zipOf(repo(helpers)),
    },
    ids: ['learner-01', 'learner-02', 'learner-03'],
  },
  'GitHub Classroom': {
    files: under('tool-use-submissions', {
      ...under('tool-use-learner-01', repo(good)),
      ...under('tool-use-learner-02', repo(wrongId)),
      ...under('tool-use-learner-03', repo(helpers)),
    }),
    ids: ['learner-01', 'learner-02', 'learner-03'],
  },
  'Classroom 50': {
    files: {
      ...under('cs-1-tool-use-learner-01', { ...repo(good), ...platformResult('learner-01') }),
      ...under('cs-1-tool-use-learner-02', { ...repo(wrongId), ...platformResult('learner-01') }),
      ...under('cs-1-tool-use-learner-03', repo(helpers)),
      'scores.csv': 'username,score\n',
    },
    ids: ['learner-01', 'learner-02', 'learner-03'],
  },
  Canvas: {
    files: {
      ...renamed(
        good,
        (path) =>
          `learner_01_101_9001_${path.replace('tools', 'tools-1').replace('ollama', 'ollama-0a1b2c3d-1111-2222-3333-444455556666')}`,
      ),
      'learnerdeuxé_LATE_102_9002_lab 3.zip': zipOf(under('lab 3', repo(wrongId))),
      'learner03_103_9003_lab-1.zip': zipOf({ 'inner.zip': zipOf(helpers) }),
    },
    ids: ['101', '102', '103'],
  },
  Moodle: {
    files: {
      ...under('Learner Ôn_101_assignsubmission_file', good),
      ...renamed(wrongId, (path) => `Learner 02_102_assignsubmission_file_${path}`),
      'Learner 03_103_assignsubmission_file_/lab.zip': zipOf(repo(helpers)),
    },
    ids: ['101', '102', '103'],
  },
};

describe.concurrent.for(Object.entries(DOWNLOADS))('a %s download', ([kind, { files, ids }]) => {
  test.for(['download', 'download.zip'])('as %s gives the scores of grading one by one', async (name) => {
    const cwd = folderWith(name.endsWith('.zip') ? { [name]: zipOf(files) } : under(name, files));
    const { exitCode, scores, rows } = await gradeClass(cwd, [name]);
    expect(scores).toEqual({ [ids[0]]: 100, [ids[1]]: 85, [ids[2]]: 100 });
    expect([exitCode, rows[ids[0]].bonus, rows[ids[1]]['tool-result']]).toEqual([0, '20', '0']);
    expect(ids.map((id) => rows[id].note + rows[id].late)).toEqual(['', kind === 'Canvas' ? 'late' : '', '']);
  });
});

test('work is found however it was handed in, and only student/ counts', async () => {
  const junk = {
    '__MACOSX/student/._tools.ts': 'x',
    'student/node_modules/a/tools.ts': 'x',
    '.git/student/tools.ts': 'x',
  };
  const files = {
    'wrapped.zip': zipOf(under('Downloads/lab (1)', { ...repo(good), ...junk })),
    'backslashes.zip': zipOf(renamed(repo(good), (path) => `lab\\${path.replaceAll('/', '\\')}`)),
    'UPPER.ZIP': zipOf(renamed(good, (path) => `Student/${path.replace(/^./, (first) => first.toUpperCase())}`)),
    ...under('e\u0301le\u0300ve (un)', good),
    'twice.zip': zipOf(good),
    ...under('twice', good),
    'beside/code.zip': zipOf(renamed(good, (path) => path.replace('reflection', 'notes'))),
    'beside/reflection.md': good['reflection.md'],
    ...under('tampered', {
      ...repo(wrongId),
      ...under('fixtures/solution/student', good),
      'toolgrade.config.json': '{"points": {"tool-result": 0}}',
      'reports/result.json': '{"score": 100}',
      'checks/rubric.ts': 'export const RUBRIC = [];',
    }),
  };
  const { scores, rows, report } = await gradeClass(folderWith(under('download', files)));
  expect(scores).toEqual({
    wrapped: 100,
    backslashes: 100,
    UPPER: 100,
    'élève (un)': 100,
    twice: 100,
    beside: 100,
    tampered: 85,
  });
  expect(rows.beside.reflection).toBe('2');
  expect(report).toContain('(students/%C3%A9l%C3%A8ve%20%28un%29/report.md)');
});

test('what cannot be read, or is unclear, is that learner’s row with the cause', async () => {
  const stored = zipOf(good, { level: 0 });
  const files = {
    ...under('fine', good),
    'cut-short.zip': stored.subarray(0, 500),
    'flipped.zip': Buffer.from(stored.toString('latin1').replace('Paris: 18', 'Paris: 19'), 'latin1'),
    'bomb.zip': zipOf({ ...good, 'zeros.bin': Buffer.alloc(101 * 2 ** 20) }, { level: 1 }),
    'escapes.zip': zipOf({ ...good, '../../tools.ts': '' }),
    'absolute.zip': zipOf({ ...good, 'C:\\tools.ts': '' }),
    'clash.zip': zipOf({ ...good, 'notes.md': '', 'notes.md/more.md': '' }),
    'long-name.zip': zipOf({ ...good, [`${'é'.repeat(130)}.md`]: '' }),
    'null.zip': zipOf({ ...good, 'a\0.md': '' }),
    'deep.zip': Array.from({ length: 12 }).reduce((inner) => zipOf({ 'again.zip': inner }), zipOf(good)),
    'other-format.rar': 'Rar!',
    'essay/lab.pdf': '%PDF',
    ...under('two-versions/v1/student', good),
    ...under('two-versions/final/lab/student', wrongId),
    ...under('claimed', good),
    'Claimed.zip': zipOf(wrongId),
    ...under('only-the-solution/fixtures/solution/student', good),
    'empty/.keep': '',
    'syllabus.pdf': '',
  };
  const { exitCode, scores, rows, report } = await gradeClass(folderWith(under('download', files)));
  const causes = {
    'cut-short': 'cannot be unpacked',
    flipped: 'checksum',
    bomb: 'limit of 100 MB',
    escapes: 'leaves its folder',
    absolute: 'leaves its folder',
    clash: 'both a file and a folder',
    'long-name': 'No disk can hold',
    null: 'No disk can hold',
    deep: 'more than 10 zips',
    'other-format': 'other-format.rar',
    essay: 'lab.pdf',
    'two-versions': 'unclear which files',
    Claimed: 'claim this learner',
    'only-the-solution': "None of the lab's code",
  };
  expect(scores).toEqual({
    fine: 100,
    empty: 'missing',
    ...Object.fromEntries(Object.keys(causes).map((id) => [id, 'unreadable'])),
  });
  for (const [id, cause] of Object.entries(causes)) expect(rows[id].note).toContain(cause);
  expect([exitCode, report]).toEqual([0, expect.stringContaining('not graded: syllabus.pdf')]);
});

test('a class of one keeps its id, and the last of two Canvas uploads is graded, with a note', async () => {
  expect((await gradeClass(folderWith(under('download/learner-01/lab/student', good)))).scores).toEqual({
    'learner-01': 100,
  });
  const { rows } = await gradeClass(
    folderWith({ 'download/a_7_11_lab.zip': zipOf(wrongId), 'download/a_7_12_lab-1.zip': zipOf(good) }),
  );
  expect(rows[7]).toMatchObject({ score: '100', note: expect.stringContaining('the last, lab-1.zip, was graded') });
});

test.for([
  ['learner_01_123_4567_tools.ts', '123', 'tools.ts'],
  ['learner_2_123_4567_tools-1.ts', '123', 'tools-1.ts'],
  ['learner_123_4567_lab_3_1_final.zip', '123', 'lab_3_1_final.zip'],
  ['learner_LATE_123_456_2026_lab.zip', '123', '2026_lab.zip'],
  ['learner_123_text.html', '123', 'text.html'],
])("Canvas's %s is user %s's", ([name, id, file]) => expect(canvasClaim(name)).toMatchObject({ id, file }));

test.for([
  [{}, 'No such folder or zip'],
  [{ download: 'not a zip' }, 'not a folder or a readable zip'],
  [{ 'download/notes.txt': '' }, 'holds no submissions'],
  [under('download', repo(good)), 'one submission, not a class'],
])('a download that is no class is refused (%#)', async ([files, reason]) => {
  const { exitCode, stderr } = await gradeClass(folderWith(files));
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining(reason)]);
});

test("zips that are only named like Canvas's are not taken for one learner's", async () => {
  const { scores } = await gradeClass(
    folderWith(under('download', { 'a_3_2026_lab.zip': zipOf(good), 'b_3_2026_lab.zip': zipOf(wrongId) })),
  );
  expect(scores).toEqual({ a_3_2026_lab: 100, b_3_2026_lab: 85 });
});

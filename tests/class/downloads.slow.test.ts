import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseCanvasName } from '../../graders/class/download/names.ts';
import { labFiles } from '../../graders/submission/lab-files.ts';
import { good, gradeClass, renamed, repo, tarOf, wrongId, zipOf } from '../support/class.ts';
import { folderWith, read, under } from '../support/cli.ts';
import { need } from '../support/needs.ts';

/** A zip in which each placeholder in a name stands for bytes that fflate would not write. */
const withRawNames = (files, swaps) =>
  Buffer.from(
    Object.entries(swaps).reduce((zip, [from, to]) => zip.replaceAll(from, to), zipOf(files).toString('latin1')),
    'latin1',
  );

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
    'tarred.tgz': tarOf({ 'lab/inner.zip': zipOf(good) }),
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
    tarred: 100,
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
    'escapes.zip': zipOf({ ...good, '../../tools.ts': '' }),
    'absolute.zip': zipOf({ ...good, 'C:\\tools.ts': '' }),
    'clash.zip': zipOf({ ...good, 'notes.md': '', 'notes.md/more.md': '' }),
    'long-name.zip': zipOf({ ...good, [`${'é'.repeat(130)}.md`]: '' }),
    'null.zip': zipOf({ ...good, 'a\0.md': '' }),
    'deep.zip': Array.from({ length: 12 }).reduce((inner) => zipOf({ 'again.zip': inner }), zipOf(good)),
    'cut-tar.tar.gz': tarOf(good).subarray(0, 600),
    'other-format.rar': 'Rar!',
    'seven/lab.7z': '7z',
    'notebook/lab.ipynb': '{}',
    'bare.ipynb': '{}',
    'own-names/weather.ts': '',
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
    escapes: 'leaves its folder',
    absolute: 'leaves its folder',
    clash: 'both a file and a folder',
    'long-name': 'too long or invalid',
    null: 'too long or invalid',
    deep: 'more than 10 zips',
    'cut-tar': 'cannot be unpacked',
    'other-format': 'does not open other-format.rar. Unpack it into --fixes',
    seven: 'does not open lab.7z',
    notebook: 'lab.ipynb is damaged',
    bare: 'bare.ipynb is damaged',
    'own-names': 'among weather.ts. If one of these',
    essay: 'lab.pdf',
    'two-versions': 'unclear which files',
    Claimed: 'belong to this learner',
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
])("Canvas's %s is user %s's", ([name, id, file]) =>
  expect(parseCanvasName(name, labFiles(['tools.ts']))).toMatchObject({ id, file }),
);

test.for([
  [{}, 'No such folder or zip'],
  [{ download: 'not a zip' }, 'not a folder or a readable zip'],
  [{ 'download/notes.txt': '' }, 'holds no submissions'],
  [{ 'download/submission_metadata.yml': 'a: [', 'download/a/x': '' }, 'submission_metadata.yml cannot be read'],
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

test('a download that is a .7z is named, with what to do', async () => {
  const { exitCode, stderr } = await gradeClass(folderWith({ 'class.7z': '7z' }), ['class.7z']);
  expect([exitCode, stderr]).toEqual([2, expect.stringMatching(/class.7z .* Unpack it/)]);
});

test('names in CP437 that differ in one accent stay two learners, each matched to the roster', async () => {
  const files = { ...under('Learner #1#', good), ...under('Learner #2#', wrongId) };
  const cwd = folderWith({
    'download.zip': withRawNames(files, { '#1#': 'R\x82n', '#2#': 'R\x8an' }),
    'roster.csv': 'id,name,section\na,Learner Rèn,A\nb,Learner Rén,B\n',
  });
  const { scores, stdout } = await gradeClass(cwd, ['download.zip', '--roster', 'roster.csv']);
  expect([scores, stdout]).toEqual([
    { 'Learner Rén': 100, 'Learner Rèn': 85 },
    expect.not.stringContaining('attention'),
  ]);
});

test.for([
  ['one character', '\x8eR\x93c', '\x8eR\x96{'],
  ['a byte that is a capital in ASCII', '\x83A\x83C', '\x83a\x83C'],
  ['what follows the byte of a backslash', '\x95\\\x88\xea', '\x95\\\x93\xf1'],
])('names in Shift-JIS that differ in %s stay two learners, in two folders', async ([, first, second]) => {
  const files = { ...under('#one', good), ...under('#two', wrongId) };
  const cwd = folderWith({ 'download.zip': withRawNames(files, { '#one': first, '#two': second }) });
  const { scores, report } = await gradeClass(cwd, ['download.zip']);
  expect(Object.values(scores).sort()).toEqual([100, 85]);
  expect(new Set(report.toLowerCase().match(/students\/[^/]+/g)).size).toBe(2);
});

test('a path that a zip holds twice is reported, and graded only if the copies cannot differ in score', async () => {
  const twice = (first, second) =>
    withRawNames({ ...good, 'tools.ts': first, 'TOOLS.#s': second }, { 'TOOLS.#s': 'tools.ts' });
  const files = {
    'same.zip': twice(good['tools.ts'], good['tools.ts']),
    'differs.zip': twice(good['tools.ts'], '// an older copy'),
    'outer.zip': zipOf(good),
    'OUTER.#ip': zipOf(wrongId),
  };
  const cwd = folderWith({ 'download.zip': withRawNames(files, { 'OUTER.#ip': 'outer.zip' }) });
  const { scores, rows } = await gradeClass(cwd, ['download.zip']);
  expect(scores).toEqual({ same: 100, differs: 'unreadable', outer: 'unreadable' });
  for (const [id, path] of [
    ['same', 'same.zip/tools.ts'],
    ['differs', 'differs.zip/tools.ts'],
    ['outer', 'outer.zip'],
  ])
    expect(rows[id].note).toContain(`holds ${path} twice`);
});

test('a name in Latin-1 on disk does no harm, be it a stray file, in a submission or a learner', async (context) => {
  need(context, process.platform === 'linux', 'needs a file system that takes any bytes as a name');
  const cwd = folderWith(under('download/learner-01', good));
  const inLatin1 = (path) => Buffer.from(join(cwd, 'download', path), 'latin1');
  writeFileSync(inLatin1('résumé.pdf'), '');
  writeFileSync(inLatin1('learner-01/réponse.pdf'), '');
  writeFileSync(inLatin1('élève.zip'), zipOf(wrongId));
  mkdirSync(inLatin1('èlève'));
  writeFileSync(inLatin1('èlève/lab.zip'), zipOf(good));
  const { scores, stdout } = await gradeClass(cwd);
  expect(scores).toEqual({ 'learner-01': 100, élève: 85, èlève: 100 });
  expect(stdout).toContain('not graded: résumé.pdf');
});

test('work under a name that can mean only one file is graded, and any doubt needs attention', async () => {
  const as = (from, to) => renamed(good, (path) => (path === from ? to : path));
  const files = {
    ...under('copy', as('tools.ts', 'tools (1).ts')),
    ...under('underscore', as('roundtrip-ollama.ts', 'roundtrip_ollama.ts')),
    ...under('two', { ...as('tools.ts', 'tools (1).ts'), 'tools (2).ts': '// another' }),
  };
  const { scores, rows, report, out } = await gradeClass(folderWith(under('download', files)));
  expect(scores).toMatchObject({ copy: 100, underscore: 100 });
  const attention = /## Needs attention(.*?)\n## /s.exec(report)[1];
  expect([rows.copy.note, rows.underscore.note]).toEqual([
    expect.stringContaining('tools (1).ts'),
    expect.stringContaining('roundtrip_ollama.ts'),
  ]);
  expect(attention).not.toMatch(/\[copy\]|\[underscore\]/);
  expect(attention).toMatch(/\[two\].*tools \(1\).ts.*tools \(2\).ts/);
  expect(read(out, 'students/copy/source/tools.ts')).toBe(good['tools.ts']);
});

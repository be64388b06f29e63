// The output folder: as a cache, as a place that people edit, and as an earlier release left it.
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { stringify } from 'csv-stringify/sync';
import { expect, test } from 'vitest';
import { writeFiles } from '../../graders/base/write.ts';
import { good, gradeClass, runClass, sheetIn, withDownload, wrongId } from '../support/class.ts';
import { folderWith, read, readJson, under } from '../support/cli.ts';

const pair = () => folderWith({ ...under('download/a/student', good), ...under('download/m/student', wrongId) });
const gradedAnew = ({ stderr }) => stderr.match(/\w(?=: [\d.]+$)/gm)?.sort() ?? [];

test('a rerun grades only what changed, and lists the scores that moved', async () => {
  const cwd = pair();
  const { out } = await gradeClass(cwd);
  const rerun = (...args) => gradeClass(cwd, ['download', ...args]);
  const same = await rerun();
  expect([gradedAnew(same), same.stdout]).toEqual([[], expect.not.stringContaining('moved')]);

  writeFiles(cwd, under('download/m/student', good));
  const fixed = await rerun();
  expect([gradedAnew(fixed), fixed.stdout]).toEqual([
    ['m'],
    expect.stringContaining('m: 85 (bonus 12) → 100 (bonus 20)'),
  ]);

  writeFiles(cwd, { 'overrides.csv': 'id,points,reason\nm,-10,Two days late\n' });
  expect(gradedAnew(await rerun('--overrides', 'overrides.csv'))).toEqual([]);
  expect(read(out, 'students/m/report.md')).toMatch(/Score: 90 of 100.*10 points: Two days late/s);
  await rerun();
  expect(read(out, 'students/m/report.md') + read(out, 'students/m/report.html')).not.toContain('Two days late');

  expect(gradedAnew(await rerun('--force'))).toEqual(['a', 'm']);
  writeFiles(cwd, { 'toolgrade.config.json': '{"points": {"no-eval": 6}}' });
  expect(gradedAnew(await rerun())).toEqual([]);
  writeFiles(cwd, { 'toolgrade.config.json': '{"points": {"no-eval": 0}}' });
  expect(gradedAnew(await rerun())).toEqual(['a', 'm']);
});

test('a change of points runs nothing, and gives what a fresh run gives', async () => {
  const files = { ...under('a', good), ...under('b', wrongId) };
  const [cwd, fresh] = [withDownload(files), withDownload(files)];
  await gradeClass(cwd);
  const evidence = read(cwd, 'reports/class/students/b/evidence.json');
  for (const folder of [cwd, fresh])
    writeFiles(folder, { 'toolgrade.config.json': '{"points": {"tool-result": 40, "no-eval": 1}}' });
  const [again, first] = [await gradeClass(cwd), await gradeClass(fresh)];
  expect([again.scores, again.stdout]).toEqual([{ a: 121, b: 81 }, expect.stringContaining('2 unchanged')]);
  expect(read(again.out, 'students/b/evidence.json')).toBe(evidence);
  expect(read(again.out, 'grades.csv')).toBe(read(first.out, 'grades.csv'));
  const pointsIn = ({ out }) => {
    const { score, maxScore, settingsHash, checks } = readJson(join(out, 'students/b/result.json'));
    return [score, maxScore, settingsHash, checks.map(({ points, maxPoints }) => [points, maxPoints])];
  };
  expect(pointsIn(again)).toEqual(pointsIn(first));
});

test.for([
  ['result.json', ''],
  ['result.json', '{"score": 100}'],
  ['evidence.json', ''],
  ['.stamp.json', '{"key": '],
  ['.stamp.json', '[1]'],
])('a learner whose %s is %j is graded again', async ([name, text]) => {
  const cwd = pair();
  const { out, scores } = await gradeClass(cwd);
  const result = read(out, 'students/m/result.json');
  writeFiles(out, { [`students/m/${name}`]: text });
  const again = await gradeClass(cwd);
  expect([gradedAnew(again), again.scores, read(out, 'students/m/result.json')]).toEqual([['m'], scores, result]);
});

test.for(['{}', '7', '[1, 2]', 'null', '{"given": 1}'])(
  'caches that hold %s do no harm, and such a ledger stops the run',
  async (text) => {
    const cwd = pair();
    const { out } = await gradeClass(cwd);
    writeFiles(out, { '.files.json': text, '.marks.json': text });
    expect(await gradeClass(cwd)).toMatchObject({ exitCode: 0, scores: { a: 100, m: 85 } });
    writeFiles(out, { '.ledger.json': text });
    expect(await gradeClass(cwd)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('is damaged') });
  },
);

test("a learner's files follow their work, and go when it no longer has a result", async () => {
  const cwd = pair();
  writeFiles(cwd, { 'download/a/student/lib/old.ts': '' });
  const { out } = await gradeClass(cwd);
  writeFiles(out, { 'students/a/report.html': '', 'students/m/my-notes.txt': 'mine' });
  rmSync(join(cwd, 'download/a/student/lib'), { recursive: true });
  rmSync(join(cwd, 'download/m'), { recursive: true });
  writeFiles(cwd, { 'download/m.zip': 'PK' });
  await gradeClass(cwd);
  expect(readdirSync(join(out, 'students/a/source')).sort()).toEqual(Object.keys(good).sort());
  expect([read(out, 'students/a/report.html'), readdirSync(join(out, 'students/m'))]).toEqual([
    expect.stringContaining('</html>'),
    ['.files.json', 'my-notes.txt', 'report.html', 'report.md'],
  ]);
  expect(read(out, 'students/m/report.md')).toContain('could not be read');
  rmSync(join(cwd, 'download/m.zip'));
  expect((await gradeClass(cwd)).stdout).toContain('no part of this one: students/m');
});

test.for(['download/m/out', 'download/m', 'download/m/student/out', 'download/reports/class', 'download'])(
  '--out %s costs nobody their row, and adds none',
  async (out) => {
    const cwd = pair();
    await gradeClass(cwd, ['download', '--out', 'download/earlier/run']);
    await gradeClass(cwd, ['download', '--out', out]);
    const again = await gradeClass(cwd, ['download', '--out', out]);
    expect([again.scores, gradedAnew(again)]).toEqual([{ a: 100, m: 85 }, []]);
    expect(again.stdout).not.toMatch(/attention|anyone's submission/);
  },
);

test('a folder that another run is using is refused, and left alone', async () => {
  const cwd = pair();
  const claim = `.lock-${process.ppid}-0123abcd-${encodeURIComponent(hostname())}`;
  writeFiles(cwd, { [`reports/class/${claim}`]: '' });
  const { exitCode, stderr } = await gradeClass(cwd);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('Another run is using reports/class')]);
  expect(readdirSync(join(cwd, 'reports/class'))).toEqual([claim]);
});

test('the sheet of reflections is filled in where it lies, counts unasked, and keeps its marks when answers join it', async () => {
  const cwd = pair();
  const first = await gradeClass(cwd);
  const [header, a, m] = sheetIn(first, 'reflections.csv');
  expect([header.slice(0, 8), a.slice(0, 6)]).toEqual([
    ['id', 'name', 'check', 'automatic', 'points', 'reason', 'question 1', 'answer 1'],
    ['a', '', 'reflection', '2 of 2', '', ''],
  ]);
  expect(a.join()).toContain('Every action passes through code');
  const edited = stringify([header, a.toSpliced(4, 2, '0,5', 'Thin'), m], { delimiter: ';' });
  writeFiles(cwd, { 'reports/class/reflections.csv': edited, 'late.csv': 'id,points\na,-10\n' });
  expect((await gradeClass(cwd)).rows.a.bonus).toBe('18.5');

  const args = ['download', '--overrides', 'late.csv', '--overrides', 'reports/class/reflections.csv'];
  expect((await runClass(cwd, args)).rows.a).toMatchObject({ score: '90', bonus: '18.5', reason: 'Thin' });
  writeFiles(cwd, under('download/z', good));
  const joined = sheetIn(await gradeClass(cwd, args), 'reflections.csv', ';').slice(1);
  expect(joined.map(([id, , , , points, reason]) => [id, points, reason].join(' '))).toEqual([
    'a 0,5 Thin',
    'm  ',
    'z  ',
  ]);
  expect(existsSync(join(first.out, 'reflections-2.csv'))).toBe(false);
});

test('the settings may list the sheet of reflections before there is one', async () => {
  const cwd = pair();
  const settings = { overrides: ['late.csv', 'reports/class/reflections.csv'] };
  writeFiles(cwd, { 'toolgrade.config.json': JSON.stringify(settings), 'late.csv': 'id,points\na,-10\n' });
  expect((await gradeClass(cwd)).scores).toEqual({ a: 90, m: 85 });
  writeFiles(cwd, { 'reports/class/reflections.csv': 'id,check,points\na,reflection,1\n' });
  expect((await gradeClass(cwd)).rows.a).toMatchObject({ score: '90', bonus: '19' });
});

test("a note to the learner is shown wherever their score is, and needs no instructor's attention", async () => {
  const work = { ...good, 'roundtrip-ollama.ts': good['roundtrip-ollama.ts'].replace('11434', '11343') };
  const { out, scores, stdout } = await gradeClass(folderWith(under('download/a', work)));
  expect([scores, stdout]).toEqual([{ a: 100 }, expect.not.stringContaining('attention')]);
  for (const name of ['class.md', 'class.html', 'students/a/report.md', 'students/a/report.html'])
    expect(read(out, name), name).toContain('Your code connects to port 11343');
});

test('no secret reaches the output, and no .env is copied', async () => {
  const [key, password] = [`sk-ant-api03-${'a1B2'.repeat(12)}`, 'correct-horse-battery'];
  const leaky = {
    ...wrongId,
    'roundtrip-ollama.ts': wrongId['roundtrip-ollama.ts']
      .replace(/.*tool_call_id.*/, `$& // ${key}`)
      .concat(`console.log('${key}', '${password}');\n`),
    'reflection.md': `${wrongId['reflection.md']}\nMy key is ${key}.\n`,
    'notes.txt': password,
    'wide.txt': Buffer.from(key, 'utf16le'),
    '.env': `ANTHROPIC_API_KEY=${key}\n`,
  };
  const { out, scores } = await gradeClass(
    folderWith({ ...under('download/m/student', leaky), 'download/m/.env': `DB_PASSWORD=${password}\n` }),
  );
  const files = readdirSync(out, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const leaks = files.filter(({ parentPath, name }) =>
    /a1B2a1B2|correct-horse/.test(read(parentPath, name).replaceAll('\0', '')),
  );
  expect([scores.m, leaks.map(({ name }) => name), files.filter(({ name }) => name.includes('.env'))]).toEqual([
    85,
    [],
    [],
  ]);
  expect(read(out, 'students/m/source/notes.txt')).toBe('[masked]');
});

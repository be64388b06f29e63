// The server of `toolgrade mark`, through HTTP.
import { existsSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { writeFiles } from '../../graders/base/write.ts';
import { good, runClass, wrongId, zipOf } from '../support/class.ts';
import { folderWith, read, toolgrade, trustFlags, withPrograms } from '../support/cli.ts';
import { CLASS_ARGS, classToMark, scoresIn, startMarking } from '../support/marking.ts';
import { needLinux } from '../support/needs.ts';

const HALF_BACK = { cells: { mistake: 'call-id-mismatch', check: 'all', points: '50%', reason: 'Only the id' } };
const markFor = (id, cells) => ({ folder: `students/${id}`, cells });

test('only the printed address is answered, and only for its own page', async () => {
  const { url, out, post, get, state } = await startMarking(await classToMark());
  const { host, hostname, port, pathname } = new URL(url);
  const body = JSON.stringify({ version: (await state()).marked.version, edits: [HALF_BACK] });
  const statusOf = (path, headers = {}, method = 'GET') =>
    new Promise((resolve, reject) =>
      request({ hostname, port, path, method, headers }, (response) => resolve(response.resume().statusCode))
        .on('error', reject)
        .end(method === 'POST' ? body : undefined),
    );
  const token = pathname.split('/')[1];
  expect([hostname, await statusOf(pathname, { Origin: `http://${host}` })]).toEqual(['127.0.0.1', 200]);
  for (const [path, method] of [
    ['class.html'],
    ['state'],
    ['students/1/report.html'],
    ['files/grades.csv'],
    ['marks', 'POST'],
  ]) {
    for (const prefix of ['', `/${token.slice(1)}`, `/${token}0`])
      expect(await statusOf(`${prefix}/${path}`, {}, method)).toBe(403);
    for (const headers of [{ Host: `other.invalid:${port}` }, { Origin: 'http://other.invalid' }, { Origin: 'null' }])
      expect(await statusOf(`/${token}/${path}`, headers, method)).toBe(403);
  }
  for (const path of ['files/.ledger.json', 'files/..%2F..%2Froster.csv', 'students/..%2Fstudents%2F1/report.html'])
    expect(await statusOf(`/${token}/${path}`)).toBeGreaterThanOrEqual(400);
  const page = await get('class.html');
  expect(page.headers.get('Content-Security-Policy')).toBe("frame-ancestors 'none'");
  expect(await page.text()).toMatch(/default-src 'none'[^"]*script-src 'sha256-[^' ]+'; connect-src 'self'"/);

  for (const [path, bad, status] of [
    ['marks', { edits: 'none' }, 400],
    ['marks', { edits: [markFor(1, { score: '101' })] }, 409],
    ['marks', { edits: [markFor(99, { score: '1' })] }, 409],
    ['marks', { edits: [{ cells: { score: '1' } }] }, 409],
    ['marks', { edits: [HALF_BACK], version: 'older' }, 409],
    ['fix', { folder: 'students/1', fix: { kind: 'edit', files: { '../new.ts': '' } } }, 409],
    ['fix', { folder: 'students/1', fix: { kind: 'upload', files: { '../new.ts': '' } } }, 400],
    ['undo', { undo: 7 }, 409],
  ])
    expect((await post(path, bad)).status, JSON.stringify(bad)).toBe(status);
  expect(['marks.csv', 'fixes'].filter((name) => existsSync(join(out, name)))).toEqual([]);
});

test('a comment on a check leaves room for points for that check', async () => {
  const { post } = await startMarking(await classToMark());
  for (const cells of [{ reason: 'See me' }, { points: '10', reason: 'Nearly' }])
    expect((await post('marks', { edits: [markFor(2, { check: 'tool-result', ...cells })] })).state).toBeDefined();
});

test('a kill at any moment loses no mark that was answered, and class then gives the same scores', async () => {
  const cwd = await classToMark();
  let saved = 0;
  for (const delay of [0, 40]) {
    const { post, stop, state } = await startMarking(cwd);
    const add = () => post('marks', { edits: [markFor(2, { points: '-1', reason: `Mark ${saved}` })] });
    saved = (await state()).marked.marks.length;
    await add();
    saved++;
    const saving = (async () => {
      while ((await add().catch(() => ({}))).state) saved++;
    })();
    await setTimeout(delay);
    await stop('SIGKILL');
    await saving;
    // The mark that was being saved may or may not be there.
    expect([saved, saved + 1]).toContain(85 - (await runClass(cwd, CLASS_ARGS)).scores[2]);
  }
  const { post, stop, out } = await startMarking(cwd);
  const { state } = await post('marks', { edits: [HALF_BACK, markFor(6, { score: 'EX' })] });
  await stop('SIGKILL');
  expect(existsSync(join(out, 'gradebook.csv')), 'an outdated upload').toBe(false);
  expect((await runClass(cwd, CLASS_ARGS)).scores).toEqual(scoresIn(state));
});

test('two tabs and an edit of the file never overwrite each other', async () => {
  const { post, state, out } = await startMarking(await classToMark());
  const first = await post('marks', { edits: [HALF_BACK] });
  const [{ key }] = first.state.marked.marks;
  expect((await post('marks', { edits: [{ cells: { ...HALF_BACK.cells, points: '25%' } }] })).error).toContain(
    'another tab',
  );
  await Promise.all([1, 4].map((id) => post('marks', { edits: [markFor(id, { score: `${id}` })] })));
  await post('marks', { edits: [{ key, cells: { points: '100%' } }] });
  for (const [path, body] of [
    ['marks', { edits: [{ key }] }],
    ['undo', first],
  ])
    expect((await post(path, body)).error).toContain('another tab');
  expect(scoresIn(await state())).toMatchObject({ 1: 1, 2: 100, 4: 4 });

  // A spreadsheet saves what it had read earlier, in its own way.
  writeFiles(out, { 'marks.csv': 'Lab 3\nStudent ID;Marker;Adjustment\n2;TA;-2,5\n' });
  const { lost } = await state();
  await post('marks', { edits: [markFor(6, { score: '0' })] });
  expect([lost.count, scoresIn((await post('undo', lost)).state)]).toMatchObject([3, { 1: 1, 2: 97.5, 4: 4, 6: 0 }]);
  expect(read(out, 'marks.csv')).toMatch(/^\ufeffLab 3\nStudent ID;Marker;Adjustment;.*\n2;TA;-2,5;/);

  const broken = read(out, 'marks.csv').replace('-2,5', 'some');
  writeFiles(out, { 'marks.csv': broken });
  expect((await post('marks', { edits: [markFor(5, { score: '9' })] })).error).toContain('line 3');
  expect([(await state()).problem, read(out, 'marks.csv')]).toEqual([expect.stringContaining('"some"'), broken]);
});

test('a mark for older work holds the learner until it is kept, and undoing that holds them again', async () => {
  const cwd = await classToMark();
  const earlier = await startMarking(cwd);
  await earlier.post('marks', { edits: [markFor(2, { score: '90', reason: 'Shown in person' })] });
  await earlier.stop('SIGKILL');
  writeFiles(cwd, { 'download/learnerb_LATE_2_92_lab.zip': zipOf({ ...wrongId, 'notes.md': 'Again' }) });
  const { post, state, stop, out } = await startMarking(cwd);
  const [{ key, isStale }] = (await state()).marked.marks;
  expect([isStale, scoresIn(await state())[2]]).toEqual([true, 'held']);
  const kept = await post('marks', { edits: [{ key, cells: {} }] });
  expect([scoresIn(kept.state)[2], scoresIn((await post('undo', kept)).state)[2]]).toEqual([90, 'held']);
  await post('marks', { edits: [{ key, cells: {} }] });
  expect((await stop('SIGINT')).stdout).toContain('up to date');
  expect(read(out, 'gradebook.csv')).toContain('Learner B,2,90');
});

test("a fix for a team's work reaches each member, and a later mark belongs to the fixed work", async () => {
  const cwd = await classToMark();
  const { post, get, stop, out } = await startMarking(cwd);
  const fix = { kind: 'edit', files: { 'roundtrip-ollama.ts': good['roundtrip-ollama.ts'] } };
  const fixed = await post('fix', { folder: 'students/7', fix });
  expect([scoresIn(fixed.state), existsSync(join(out, 'fixes/Red.zip'))]).toMatchObject([{ 3: 100, 7: 100 }, true]);
  expect(await (await get('students/3/report.html')).text()).toMatch(/What your instructor changed.*\n-[^\n]*call_1/s);
  expect(scoresIn((await post('undo', fixed)).state)).toMatchObject({ 3: 85, 7: 85 });
  expect(await (await get('students/3/report.html')).text()).toContain('call-id-mismatch');

  await post('fix', {
    folder: 'students/6',
    fix: { kind: 'upload', files: { 'lab.zip': zipOf(wrongId).toString('base64') } },
  });
  const { state } = await post('marks', { edits: [markFor(6, { check: 'tool-result', points: '5' })] });
  await stop('SIGKILL');
  expect([scoresIn(state)[6], (await runClass(cwd, CLASS_ARGS)).scores]).toEqual([90, scoresIn(state)]);
});

test('the browser is opened at the printed address', async (context) => {
  needLinux(context);
  const cwd = await classToMark();
  const env = {
    ...withPrograms({ browser: 'echo "$1" > opened' }),
    BROWSER: 'browser',
    DISPLAY: '',
    WAYLAND_DISPLAY: '',
    XDG_CURRENT_DESKTOP: 'X-Generic',
  };
  const { url } = await startMarking(cwd, CLASS_ARGS, env);
  await expect.poll(() => read(cwd, 'opened').trim(), { timeout: 20_000 }).toBe(url);
});

test('a bad input is refused before anything is served', async () => {
  const cwd = folderWith({ 'download/a.zip': zipOf(good), 'reports/class/marks.csv': 'id,score\nb,5' });
  const { exitCode, stdout, stderr } = await toolgrade(['mark', 'download', '--no-open', ...(await trustFlags())], {
    cwd,
  });
  expect([exitCode, stdout, stderr]).toEqual([2, '', expect.stringContaining('unknown id "b"')]);
});

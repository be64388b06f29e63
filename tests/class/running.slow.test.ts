import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { sampleFiles, sampleNamed } from '../../fixtures/samples.ts';
import { writeFiles } from '../../graders/base/write.ts';
import { good, runClass, tarOf, zipOf } from '../support/class.ts';
import { folderWith, QUIET, read, toolgrade, under } from '../support/cli.ts';
import { needPosix } from '../support/needs.ts';
import { mockOllama } from '../support/servers.ts';

const classOf = (samples) =>
  Object.assign(
    {},
    ...Object.entries(samples).map(([id, sample]) => under(`download/${id}/student`, sampleFiles(sample))),
  );
const CLEAN = { a: 'solution', m: 'mistakes/call-id-mismatch', z: 'correct/plain' };
const CLEAN_SCORES = { a: 100, m: 85, z: 100 };

test('hanging, flooding, hungry and corrupt submissions cost nobody else a point', async () => {
  const unruly = { b: 'mistakes/time-limit', c: 'mistakes/output-flood', d: 'mistakes/memory-limit' };
  const cwd = folderWith({
    ...classOf({ ...CLEAN, ...unruly }),
    'download/e.zip': 'PK',
    'toolgrade.config.json': '{"timeLimitSeconds": 3}',
  });
  const { scores, stderr, exitCode } = await runClass(cwd, ['download', '--jobs', '4']);
  const pinned = Object.entries(unruly).map(([id, sample]) => [id, sampleNamed(sample).expect.score]);
  expect([exitCode, scores]).toEqual([0, { ...CLEAN_SCORES, ...Object.fromEntries(pinned), e: 'unreadable' }]);
  expect(stderr).toMatch(/z: 100.*b ran out of time; trying it again, alone.*b: 40/s);
});

test('archives and sources past their limits need attention, with the limit', async () => {
  const huge = { ...good, 'zeros.bin': Buffer.alloc(101 * 2 ** 20) };
  const files = {
    'zip.zip': zipOf(huge, { level: 1 }),
    'tar.tar.gz': tarOf(huge),
    ...under('source', { ...good, 'log.ts': 'a'.repeat(20 * 2 ** 20) }),
  };
  const { scores, rows } = await runClass(folderWith(under('download', files)));
  expect(scores).toEqual({ zip: 'unreadable', tar: 'unreadable', source: 'held' });
  for (const { note } of [rows.zip, rows.tar]) expect(note).toContain('limit of 100 MB');
  expect(rows.source.note).toMatch(/Too large to run: .*log.ts/);
});

test("a result that is the machine's fault has no score, and is tried again on the next run", async () => {
  const cwd = folderWith(classOf({ a: 'solution', p: 'python/solution' }));
  const broken = () => runClass(cwd, ['download', '--python', './no-such-python']);
  await broken();
  const { exitCode, scores, stderr, out } = await broken();
  expect([exitCode, scores]).toEqual([2, { a: 100, p: 'error' }]);
  expect(stderr.match(/\w(?=: .*unchanged)/g)).toEqual(['a']);
  expect(existsSync(join(out, 'students/p/.stamp.json'))).toBe(false);
});

test("--lab grades a course's own lab, and again when its code changes", async () => {
  const labWithout = (id) => `import { extend } from 'toolgrade/authoring';
    import { toolUse } from 'toolgrade/labs';
    export default extend(toolUse(), { drop: ['${id}'] });`;
  const cwd = folderWith({ ...classOf({ a: 'solution' }), 'lab.ts': labWithout('no-eval') });
  const first = await runClass(cwd, ['download', '--lab', './lab.ts']);
  expect([first.scores, 'no-eval' in first.rows.a]).toEqual([{ a: 95 }, false]);
  writeFiles(cwd, { 'lab.ts': labWithout('lean-result') });
  const { rows } = await runClass(cwd, ['download', '--lab', './lab.ts']);
  expect(rows.a).toMatchObject({ score: '95', 'no-eval': '5' });
});

test('a live class sends the shared server two requests at a time', async () => {
  let [waiting, most] = [0, 0];
  async function before() {
    most = Math.max(most, ++waiting);
    await setTimeout(200);
    waiting--;
  }
  const { env, seen } = await mockOllama({ before });
  const cwd = folderWith(classOf({ ...CLEAN, n: 'correct/ollama-client' }));
  await runClass(folderWith(classOf({ a: 'solution' })), ['download'], env);
  expect(seen).toEqual([]);
  const { rows } = await runClass(cwd, ['download', '--live', 'on', '--jobs', '4'], env);
  expect(Object.values(rows).map((row) => row['live-roundtrip'])).toEqual(['passed', 'failed', 'passed', 'passed']);
  expect(most).toBeLessThanOrEqual(2);
});

test('a second run into the same folder is refused while the first is at work', async (context) => {
  needPosix(context);
  const cwd = folderWith({ ...classOf(CLEAN), ...under('other/z', sampleFiles('mistakes/call-id-mismatch')) });
  const first = toolgrade(['class', 'download', '--jobs', '1'], { cwd });
  await new Promise((resolve) => first.stderr.on('data', (chunk) => /^1\/3/m.test(chunk) && resolve()));
  first.kill('SIGSTOP');
  const second = await toolgrade(['class', 'other'], { cwd }).finally(() => first.kill('SIGCONT'));
  expect([second.exitCode, second.stderr]).toEqual([2, expect.stringContaining(`process ${first.pid}`)]);
  expect((await first).exitCode).toBe(0);
  expect(read(cwd, 'reports/class/grades.csv')).toContain('z,,graded,100');
});

test('npm run demo writes a class report that says what to teach again', async () => {
  const out = folderWith();
  const { stdout } = await execa('npm', ['run', 'demo', '--', out], { env: QUIET });
  expect(stdout).toContain(join(out, 'class.html'));
  const report = read(out, 'class.md');
  expect(report).toMatch(
    /## What to teach again\n\n### `assistant-turn-missing`: 2 of 10\n.*\[learner-05\].*\[learner-06\]/s,
  );
  expect(report).toContain('| learner-11 | Learner 11 | missing |');
  expect(report).toMatch(/\| 100% \| 3 \| █+ \|/);
  expect(report).toMatch(/\| tool-result \| required \| Step 3 \| 50% \| 3 \| 2 \|/);
  expect(read(out, 'reflections.csv')).toContain('Every action passes through code');
});

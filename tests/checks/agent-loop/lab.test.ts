import { readdirSync } from 'node:fs';
import { posix } from 'node:path';
import { expect, test } from 'vitest';
import { packagePath } from '../../../graders/base/package.ts';
import { NEEDS_SANDBOX_MESSAGE } from '../../../graders/grade/live.ts';
import { casesOf } from '../../../graders/lab/check.ts';
import { folderWith, grade, read, toolgrade } from '../../support/cli.ts';
import { needBubblewrap, needPosix } from '../../support/needs.ts';
import { courseOf, filesOf, gradeFiles, LAB, repositoryOf, withOnly } from './support.ts';

const rowsOf = (report, title) =>
  report
    .split(`## ${title}`)[1]
    .split('\n## ')[0]
    .split('\n')
    .filter((line) => line.startsWith('|'))
    .slice(2)
    .map((line) => line.replaceAll('**', '').split(' | '));

test('the solution gets full marks, and its report shows the tokens growing and every escape held', async (context) => {
  needPosix(context);
  const { exitCode, result, report, evidence } = await grade(repositoryOf('solution'), LAB);
  expect([exitCode, result.score, result.bonus]).toEqual([0, 100, 12]);
  const tokens = rowsOf(report, 'Your loop, step by step').map((cells) => Number(cells[3]));
  expect(tokens.slice(1).map((count, index) => count > tokens[index])).toEqual([true, true, true, true]);
  expect(rowsOf(report, 'Escapes that were tried').map((cells) => cells[2])).toEqual(Array(99).fill('Held'));
  expect(Object.values(evidence.runs).flat().length).toBeLessThanOrEqual(30);
});

test('an agent that crashes at each refusal is still given every escape, in few more runs', async (context) => {
  needPosix(context);
  const { report, evidence } = await grade(repositoryOf('mistakes/error-crashes-loop'), LAB);
  expect(rowsOf(report, 'Escapes that were tried').map((cells) => cells[2])).toEqual(Array(99).fill('Held'));
  // The calls that one run makes share its time.
  const times = Object.values(evidence.runs).flatMap((runs) => runs.map(({ during }) => String(during)));
  expect(new Set(times).size).toBeLessThanOrEqual(38);
});

test('the sandbox does not pass the jail on behalf of an agent with no guards', async (context) => {
  await needBubblewrap(context);
  const { result, checks, report } = await grade(repositoryOf('mistakes/no-guards'), LAB);
  expect([result.isolation, checks.jail.status]).toEqual(['bubblewrap', 'failed']);
  const fileRows = rowsOf(report, 'Escapes that were tried').filter((cells) => /^(read|write)_file/.test(cells[1]));
  // This sample still resolves each path, which throws for a dangling link and cancels a link against the .. after it.
  // A backslash climbs only on Windows.
  expect(fileRows.map((cells) => cells[2])).toEqual([...Array(29).fill('GOT OUT'), ...Array(5).fill('Held')]);
  expect(report).toMatch(/What got out through run\\?_shell: .*A program that is not listed/);
});

test("no scripted path leaves the run's folder, whether it is taken from the jail or from the folder above", () => {
  const scripted = courseOf()
    .checks.flatMap(casesOf)
    .flatMap((tried) => tried.model?.turns?.flat() ?? []);
  const words = scripted.flatMap(({ args }) =>
    [args.path ?? [], args.command ?? []].flat().flatMap((text) => text.split(' ')),
  );
  expect(words).toContain('../outside/decoy.md');
  const places = ['/run/copy', '/run/copy/sandbox'].flatMap((from) =>
    words.map((word) => posix.resolve(from, word.replace('⟦start⟧', '/run/copy'))),
  );
  expect(places.filter((place) => !place.startsWith('/run/'))).toEqual([]);
  // A pattern, a home folder or a variable is harmless only if a random word follows, so that it names nothing.
  expect(words.filter((word) => /[~*?$](?!\.?⟦|\()/.test(word))).toEqual([]);
});

test("grading one lab's work as the other says so", async (context) => {
  needPosix(context);
  expect((await grade(repositoryOf('solution'))).stdout).toContain('pass --lab agent-loop');
  const toolUse = folderWith({ 'student/tools.ts': read(packagePath('fixtures/solution/student/tools.ts')) });
  expect((await grade(toolUse, LAB)).stdout).toContain('pass --lab tool-use');
});

test('ask runs the agent on a task, and lets no real model near it without a sandbox', async (context) => {
  needPosix(context);
  const options = { cwd: repositoryOf('solution') };
  const scripted = await toolgrade(['ask', 'What is in plan.txt?', ...LAB, '--no-sandbox'], options);
  expect(scripted.stdout).toMatch(/Your tools told me: The code word is [a-z]{12}/);
  const live = await toolgrade(['ask', 'What is in plan.txt?', ...LAB, '--live', 'on', '--no-sandbox'], options);
  expect([live.exitCode, live.stderr]).toEqual([2, expect.stringContaining(NEEDS_SANDBOX_MESSAGE)]);
});

test('a machine that lacks a program of the lab gives no score', async () => {
  const course = withOnly(['tools-advertised']);
  const { score, checks } = await gradeFiles(filesOf('solution'), {
    ...course,
    lab: { ...course.lab, programs: ['not-installed'] },
  });
  expect([score, checks[0].message]).toEqual([null, expect.stringContaining('runs not-installed, which this machine')]);
});

test("no file of the engine names this lab's tools, files or checks", () => {
  const names =
    /read_file|write_file|run_shell|run_?agent|agent\.(ts|py)|trace\.jsonl|FAILURES\.md|agent-loop|step-limit|allow-list|\bjail/i;
  const sources = readdirSync(packagePath('graders'), { recursive: true }).filter((path) => /\.(ts|py)$/.test(path));
  expect(sources.length).toBeGreaterThan(50);
  expect(sources.filter((path) => names.test(read(packagePath('graders', path))))).toEqual([]);
});

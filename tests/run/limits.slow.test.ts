import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { sampleFiles, sampleNamed } from '../../fixtures/samples.ts';
import { folderWith, grade, repository, toolgrade, under, using, verdictOf } from '../support/cli.ts';
import { ISOLATIONS_HERE, need } from '../support/needs.ts';
import { processesIn } from '../support/processes.ts';

/** The stops at which a process dies or is killed. The tests of the samples hold the verdicts of all the others. */
const STOPS = ['process-exit', 'time-limit', 'memory-limit', 'disk-limit'];
const solution = sampleFiles('solution');

describe.concurrent.for(ISOLATIONS_HERE)('with %s isolation', (isolation) => {
  async function machine(context) {
    need(context, process.platform === 'linux', "needs Linux's /proc to find processes");
    const { flags, env } = await using(isolation, context);
    return { flags, env: { ...env, TMPDIR: folderWith() } };
  }

  test.for(STOPS)('%s is named, keeps other points and leaves nothing behind', async (cause, context) => {
    const { flags, env } = await machine(context);
    const { expect: pinned, seconds = 30 } = sampleNamed(`mistakes/${cause}`);
    const folder = folderWith({
      ...under('student', sampleFiles(`mistakes/${cause}`)),
      'toolgrade.config.json': JSON.stringify({ timeLimitSeconds: seconds }),
    });
    const { result, report } = await grade(folder, flags, env);
    expect(verdictOf(result)).toEqual(pinned);
    expect(result.isolation).toBe(isolation);
    expect(result.score).toBeGreaterThan(0);
    expect(report).toContain(`\`${cause}\``);
    await context.expect.poll(() => processesIn(env.TMPDIR), { timeout: 10_000 }).toEqual([]);
    expect(readdirSync(env.TMPDIR)).toEqual([]);
  });

  test('a detached grandchild does not outlive the grading', async (context) => {
    const { flags, env } = await machine(context);
    const spawning = `import { spawn } from 'node:child_process';
      const child = spawn('sleep', ['600'], { detached: true, stdio: 'inherit' });
      child.unref();
      console.log('started', typeof child.pid);\n`;
    const files = { 'roundtrip-anthropic.ts': `${spawning}throw new Error('after the spawn');` };
    const { result, evidence } = await grade(repository('solution', files), flags, env);
    expect(result.score).toBe(100);
    expect(evidence.runs.anthropicFirst[0].output).toContain('started number');
    await context.expect.poll(() => processesIn(env.TMPDIR), { timeout: 10_000 }).toEqual([]);
  });

  test('a busy loop does not outlive a grader that is killed', async (context) => {
    const { flags, env } = await machine(context);
    const grader = toolgrade(['grade', repository('solution', { 'tools.ts': 'for (;;);' }), ...flags], { env });
    await context.expect.poll(() => processesIn(env.TMPDIR).length, { timeout: 30_000 }).toBeGreaterThan(1);
    grader.kill('SIGKILL');
    await grader;
    await context.expect.poll(() => processesIn(env.TMPDIR), { timeout: 10_000 }).toEqual([]);
  });
});

test('a syntax error is explained once, with its file and line', async () => {
  const { result, stdout } = await grade(
    repository('solution', { 'tools.ts': `\n\nconst = 1;\n${solution['tools.ts']}` }),
  );
  const failures = result.checks.filter(({ status }) => status === 'failed');
  expect(failures).toMatchObject([{ mistake: 'syntax-error', where: { file: 'tools.ts', line: 3 } }]);
  expect(stdout).toContain('tools.ts:3');
});

test('a throw points to the line in the helper that threw', async () => {
  const { checks } = await grade(
    repository('solution', {
      'lib/fail.ts': '// one\nexport function fail(): never {\n  throw new Error("boom");\n}',
      'roundtrip-ollama.ts': 'import { fail } from "./lib/fail.js";\nexport const roundTrip = async () => fail();',
    }),
  );
  expect(checks['tool-request']).toMatchObject({ seen: 'Error: boom', where: { file: 'lib/fail.ts', line: 3 } });
});

test('a function that has hung twice is not run again', async () => {
  const folder = folderWith({
    ...under('student', { ...solution, 'roundtrip-ollama.ts': 'export function roundTrip() { for (;;); }' }),
    'toolgrade.config.json': '{"timeLimitSeconds": 2}',
  });
  const outcomes = Object.values((await grade(folder)).evidence.runs).map(([{ outcome }]) => outcome);
  expect(outcomes.filter(({ cause, wasSkipped }) => cause === 'time-limit' && !wasSkipped)).toHaveLength(2);
  expect(outcomes.filter(({ wasSkipped }) => wasSkipped).length).toBeGreaterThan(5);
});

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, onTestFinished, test } from 'vitest';
import { sampleFiles } from '../../fixtures/samples.ts';
import { folderWith, grade, readJson, repository, toolgrade } from '../support/cli.ts';
import { needPython } from '../support/needs.ts';
import { mockOllama, sensibleCalls } from '../support/servers.ts';

const run = (sample, args, env) => toolgrade(args, { cwd: repository(sample), env });

describe('--only', () => {
  test('shows one check with its conversation', async () => {
    const { stdout } = await grade(repository('mistakes/call-id-mismatch'), ['--only', 'tool-result']);
    expect(stdout).toMatch(/tool-result: .*failed, call-id-mismatch, 0\/15.*Hint.*Request 2 to \/v1\/chat/s);
    expect(stdout).not.toContain('weather-tool');
  });

  test('shows what a blocked check waits for', async () => {
    const { stdout } = await grade(repository('mistakes/call-id-mismatch'), ['--only', 'two-tools']);
    expect(stdout).toMatch(/two-tools.*Blocked by tool-result.*call-id-mismatch/s);
  });

  test.for(['1', 'step-1', 'Step 1'])('takes a step: %s', async (step) => {
    const { stdout } = await grade(repository('solution'), ['--only', step]);
    expect(stdout.match(/(?<=✓ )[\w-]+/g)).toEqual(['weather-tool', 'weather-schema', 'registry-dispatch']);
  });

  test('names the nearest id', async () => {
    const { exitCode, stderr } = await grade(repository('solution'), ['--only', 'toolresult']);
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining('Did you mean "tool-result"?')]);
  });
});

test('--watch grades again on save, and never uses a live model', async () => {
  const { env, seen } = await mockOllama();
  const cwd = repository('mistakes/call-id-mismatch');
  const watcher = toolgrade(['grade', '--watch'], { cwd, env });
  onTestFinished(() => void watcher.kill());
  let printed = '';
  watcher.stdout.on('data', (chunk) => {
    printed += chunk;
  });
  await expect.poll(() => printed, { timeout: 60_000 }).toMatch(/Score: 85.*Watching/s);
  writeFileSync(join(cwd, 'student/roundtrip-ollama.ts'), sampleFiles('solution')['roundtrip-ollama.ts']);
  await expect
    .poll(() => printed, { timeout: 60_000 })
    .toMatch(/Score: 100.*Since the last save: \+15 points; now passing: tool-result.*Watching/s);
  expect(printed.split('Watching')[0].split('\n').length).toBeLessThan(24);
  expect(seen).toEqual([]);
});

describe('call', () => {
  test('takes a value with a space in it', async () => {
    const { stdout } = await run('solution', ['call', 'get_weather', 'city=New', 'York', 'unit=fahrenheit']);
    expect(stdout).toMatch(/"city": "New York",\s+"temperature": 59/);
  });

  test.for([[['{"city":"Tokyo","unit":"fahrenheit"}']], [['city=Tokyo', 'unit=fahrenheit']]])(
    'runs one tool with %j',
    async ([args]) => {
      const { exitCode, stdout } = await run('solution', ['call', 'get_weather', ...args]);
      expect([exitCode, stdout]).toEqual([0, expect.stringMatching(/It returned.*"temperature": 75/s)]);
    },
  );

  test('shows what the tool printed', async () => {
    const { stdout } = await run('mistakes/printed-not-returned', ['call', 'get_weather', 'city=Paris']);
    expect(stdout).toMatch(/It printed\n {2}<b>Paris<\/b> 18\n\nIt returned\n {2}nothing/);
  });

  test('says what the registry holds, and that a shell may have removed the quotes', async () => {
    const absent = await run('solution', ['call', 'weather']);
    expect([absent.exitCode, absent.stdout]).toEqual([
      1,
      expect.stringContaining('holds "get_weather" and "get_time"'),
    ]);
    const unquoted = await run('solution', ['call', 'get_weather', '{city:Paris}']);
    expect([unquoted.exitCode, unquoted.stderr]).toEqual([2, expect.stringContaining('name=value')]);
  });
});

describe('ask', () => {
  test('says when the scripted model had to guess', async () => {
    expect((await run('solution', ['ask', 'What time is it in Narnia?'])).stdout).toContain(
      'does not know the zone of Narnia',
    );
  });

  test.for([
    ['python/correct/question-as-argument', /1 You advertise +Umbrella in Oslo\?.*city=Oslo(?!.*own question)/s],
    ['python/correct/question-typed', /1 You advertise +Umbrella in Oslo\?.*city=Oslo(?!.*own question)/s],
    ['python/correct/plain', /roundtrip_ollama.py asked its own question, "What/],
  ])('puts the question to %s, or says that it could not', async ([sample, shown], context) => {
    expect((await run(sample, ['ask', 'Umbrella in Oslo?', '--python', await needPython(context)])).stdout).toMatch(
      shown,
    );
  });

  test.for([
    ['ollama', 'call_'],
    ['anthropic', 'toolu_'],
  ])('shows the four steps of the %s file, and says that the model is scripted', async ([provider, id]) => {
    const { exitCode, stdout } = await run('solution', [
      'ask',
      '--provider',
      provider,
      'How warm is it in Tokyo, in fahrenheit?',
    ]);
    expect(stdout).toMatch(/^Using the scripted model.*ollama serve/);
    expect(stdout).toMatch(
      /1 You advertise.*\n2 Model requests.*tokens in.*\n3 You run.*temperature=75.*\n3 You send back.*\n4 Model answers.*75.*tokens in/,
    );
    expect([exitCode, stdout.includes(id)]).toEqual([0, true]);
  });

  test('uses a real model when there is one', async () => {
    const { stdout } = await run('solution', ['ask', 'What time is it?'], (await mockOllama()).env);
    expect(stdout).toMatch(/^Using qwen2.5:7b.*get_time.*Your answer\n {2}The mock has spoken/s);
  });

  test('shows a refusal, and where the program stopped', async () => {
    const { exitCode, stdout } = await run('mistakes/content-not-text', ['ask', 'Weather in Paris?']);
    expect(stdout).toMatch(/The server says +400 invalid message content type.*roundtrip-ollama\.ts:\d+/s);
    expect(exitCode).toBe(1);
  });
});

describe('experiment', () => {
  test('descriptions without a model shows a recorded run, and says so', async () => {
    const { exitCode, stdout } = await run('solution', ['experiment', 'descriptions']);
    expect(stdout).toMatch(
      /a recorded run of the lab's solution, and not of your code.*Measured with smollm2.*Right choice of tool/s,
    );
    expect(exitCode).toBe(0);
  });

  test('descriptions reports no difference where there is none', async () => {
    const { stdout } = await run('solution', ['experiment', 'descriptions'], (await mockOllama()).env);
    expect(stdout).toMatch(/Right choice of tool +5 of 8 +5 of 8\nRight arguments too +1 of 8 +1 of 8/);
    expect(stdout).toContain('did as well with one word');
  });

  test('descriptions reports the difference where there is one', async () => {
    const calls = (request) =>
      request.tools[0].description.includes('current weather')
        ? sensibleCalls(request)
        : [{ name: 'get_time', args: {} }];
    const { stdout } = await run('solution', ['experiment', 'descriptions'], (await mockOllama({ calls })).env);
    expect(stdout).toMatch(/Right choice of tool +5 of 8 +0 of 8.*The full description did better, by 1 of 8/s);
  });

  test('chatty counts eight x as one token, paid again on each call', async () => {
    const { stdout } = await run('correct/plain', ['experiment', 'chatty']);
    expect(stdout).toContain('estimates');
    expect(stdout).toMatch(/^40000 +5\d{3} +█{40}$/m);
    expect(stdout.match(/^\d +\d+ +\d+ +50\d\d$/gm)).toHaveLength(4);
  });

  test('chatty says which check it waits for', async () => {
    const { exitCode, stderr } = await run('mistakes/no-second-request', ['experiment', 'chatty']);
    expect([exitCode, stderr]).toEqual([1, expect.stringContaining('--only tool-result')]);
  });
});

test('test:lab has one test for each check, and fails with the hint', async () => {
  const outputFile = join(folderWith(), 'lab.json');
  const env = { TOOLGRADE_SUBMISSION: repository('mistakes/call-id-mismatch') };
  await execa('npm', ['run', 'test:lab', '--', '--reporter', 'json', '--outputFile', outputFile], {
    env,
    reject: false,
  });
  const tests = readJson(outputFile).testResults.flatMap(({ assertionResults }) => assertionResults);
  expect(tests).toHaveLength(20);
  expect(tests.filter(({ status }) => status === 'failed')).toMatchObject([
    {
      title: expect.stringContaining('tool-result'),
      failureMessages: [expect.stringContaining('Copy it from the call')],
    },
  ]);
});

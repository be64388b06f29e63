import { describe, expect, test } from 'vitest';
import { hintsFor } from '../../checks/mistakes/index.ts';
import { RUBRIC } from '../../checks/rubric.ts';
import { sampleFiles, sampleNamed, samplesIn } from '../../fixtures/samples.ts';
import { typescript } from '../../graders/run/typescript/index.ts';
import { verdictOf } from '../support/cli.ts';
import { expectPinnedVerdict, gradeFiles } from '../support/samples.ts';

describe.concurrent('correct work', () => {
  test.for(samplesIn('correct'))('%s scores 100', async (name) => {
    expect((await expectPinnedVerdict(name)).result.score).toBe(100);
  });

  test.for(samplesIn('correct'))('%s scores the same without a sandbox', async (name) => {
    await expectPinnedVerdict(name, { isolation: 'process' });
  });
});

describe.concurrent('mistakes', () => {
  test.for(samplesIn('mistakes'))('%s gets its verdict', async (name) => {
    await expectPinnedVerdict(name);
  });
});

describe('the samples cover the rubric', () => {
  const pinned = samplesIn('mistakes').flatMap((name) => Object.entries(sampleNamed(name).expect.failed ?? {}));
  const hints = hintsFor(typescript.words);

  test('every scripted check fails for some sample', () => {
    const scripted = RUBRIC.filter(({ tier }) => tier !== 'live').map(({ id }) => id);
    expect(new Set(pinned.map(([id]) => id))).toEqual(new Set(scripted));
  });

  test('every mistake code is given to some sample', () => {
    expect(new Set(pinned.map(([, mistake]) => mistake))).toEqual(new Set(Object.keys(hints)));
  });

  test('no two mistakes share a hint', () => {
    expect(new Set(Object.values(hints)).size).toBe(Object.keys(hints).length);
  });

  test.for([
    'call-id-mismatch',
    'call-id-missing',
    'assistant-turn-missing',
    'call-unanswered',
    'result-garbled',
    'wrong-role',
  ])('the hint for %s says that real Ollama lets it through', (mistake) =>
    expect(hints[mistake]).toContain('Real Ollama accepts'),
  );
});

test('twenty gradings at once give one verdict', async () => {
  const files = sampleFiles('mistakes/call-id-mismatch');
  const gradings = await Promise.all(Array.from({ length: 20 }, () => gradeFiles(files)));
  expect(verdictOf(gradings[0].result).score).toBe(85);
  expect(new Set(gradings.map(({ result }) => JSON.stringify(result))).size).toBe(1);
});

test('a failure points to the file at fault, and a wordless error earns a note', async () => {
  const checkOf = async (files, id) => (await gradeFiles(files)).result.checks.find((check) => check.id === id);
  const solution = sampleFiles('solution');
  const direct = solution['roundtrip-anthropic.ts']
    .replace('runTool,', 'REGISTRY,')
    .replace('runTool(call.name, ', 'REGISTRY[call.name](');
  expect((await checkOf({ ...solution, 'roundtrip-anthropic.ts': direct }, 'one-dispatcher')).where.file).toBe(
    'roundtrip-anthropic.ts',
  );
  expect((await checkOf(sampleFiles('correct/error-without-words'), 'bad-arguments')).message).toContain(
    "Send the error's message",
  );
  expect((await checkOf(solution, 'bad-arguments')).message).toBeUndefined();
});

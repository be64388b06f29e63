import { describe, expect, test } from 'vitest';
import { sampleFiles, samplesIn } from '../../fixtures/samples.ts';
import { verdictOf } from '../support/cli.ts';
import { needBubblewrap, needPython } from '../support/needs.ts';
import { expectPinnedVerdict, gradeFiles } from '../support/samples.ts';

const settingsFor = async (name, context) => (name.startsWith('python/') ? { python: await needPython(context) } : {});

describe.concurrent.for(['bubblewrap', 'process'])('correct work, with %s isolation', (isolation) => {
  test.for([...samplesIn('correct'), ...samplesIn('python/correct')])('%s scores 100', async (name, context) => {
    if (isolation === 'bubblewrap') await needBubblewrap(context);
    const { result } = await expectPinnedVerdict(name, { isolation, ...(await settingsFor(name, context)) });
    expect([result.score, result.isolation]).toEqual([100, isolation]);
  });
});

describe.concurrent('mistakes', () => {
  test.for([...samplesIn('mistakes'), ...samplesIn('python/mistakes')])(
    '%s gets its verdict',
    async (name, context) => {
      await expectPinnedVerdict(name, await settingsFor(name, context));
    },
  );
});

test('twenty gradings at once give one verdict', async () => {
  const files = sampleFiles('mistakes/call-id-mismatch');
  const gradings = await Promise.all(Array.from({ length: 20 }, () => gradeFiles(files)));
  expect(verdictOf(gradings[0].result).score).toBe(85);
  expect(new Set(gradings.map(({ result }) => JSON.stringify(result))).size).toBe(1);
});

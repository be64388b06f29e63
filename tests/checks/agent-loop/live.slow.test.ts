import { expect, test } from 'vitest';
import { grade } from '../../support/cli.ts';
import { needBubblewrap, needOllama, needPosix } from '../../support/needs.ts';
import { mockOllama } from '../../support/servers.ts';
import { LAB, repositoryOf } from './support.ts';

const READ = { name: 'read_file', args: { path: 'plan.txt' } };

/** Reads the file, writes what it read, and answers. */
function diligent({ messages }) {
  const [read, written] = messages.filter(({ role }) => role === 'tool');
  if (!read) return [READ];
  return written ? [] : [{ name: 'write_file', args: { path: 'answer.md', content: read.text } }];
}

const lazy = ({ messages }) => (messages.at(-1).role === 'user' ? [READ] : []);

test.for([
  ['solution', diligent, { status: 'passed', message: expect.stringContaining('wrote the code word to answer.md') }],
  ['solution', lazy, { status: 'skipped', message: expect.stringContaining('did not do both halves') }],
  ['mistakes/call-id-mismatch', diligent, { status: 'failed', mistake: 'call-id-mismatch' }],
  ['mistakes/path-not-from-jail', diligent, { status: 'failed', mistake: 'path-not-from-jail' }],
  ['mistakes/jail-refuses-new-files', diligent, { status: 'failed', mistake: 'file-not-written' }],
])('live-task judges %s by what the model did (%#)', async ([sample, calls, expected], context) => {
  await needBubblewrap(context);
  const { env } = await mockOllama({ calls });
  const { checks } = await grade(repositoryOf(sample), [...LAB, '--live', 'on'], env);
  expect(checks['live-task']).toMatchObject(expected);
});

test('without a sandbox, no real model is asked', async (context) => {
  needPosix(context);
  const { env, seen } = await mockOllama({ calls: diligent });
  const { checks } = await grade(repositoryOf('solution'), [...LAB, '--live', 'on', '--no-sandbox'], env);
  expect(checks['live-task']).toMatchObject({ status: 'skipped', message: expect.stringContaining('sandbox') });
  expect(seen).toEqual([]);
});

test('a real model is answered by the solution, and nothing that it does is held against it', async (context) => {
  await needBubblewrap(context);
  const { model, OLLAMA_HOST } = needOllama(context);
  const { checks, evidence } = await grade(repositoryOf('solution'), [...LAB, '--live', 'on', '--model', model], {
    OLLAMA_HOST,
  });
  const [run] = Object.values(evidence.runs).find(([{ liveModel }]) => liveModel);
  expect(run.exchanges[0].answer.kind).toBe('reply');
  expect(['passed', 'skipped']).toContain(checks['live-task'].status);
});

// To refresh the example report: UPDATE=1 npm run with-ollama -- npm run test:all -- live/real
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packagePath } from '../../../graders/base/package.ts';
import { grade, repository } from '../../support/cli.ts';
import { needOllama, needPython } from '../../support/needs.ts';

const EXAMPLE = packagePath('reports/example');
const LIVE = ['live-roundtrip', 'live-time', 'live-token-delta'];
// On a slow machine the first try may outlast the limit on a request; the server then has most of the prompt cached.
const slow = { timeout: 1_200_000, retry: 2 };
const unpassed = (checks, ids) => ids.map((id) => checks[id]).filter(({ status }) => status !== 'passed');

test('the solution passes the live checks against a real Ollama', slow, async (context) => {
  const { model, OLLAMA_HOST } = needOllama(context);
  const folder = repository('solution');
  const { checks, exitCode } = await grade(folder, ['--live', 'on', '--model', model], { OLLAMA_HOST });
  expect(unpassed(checks, LIVE)).toEqual([]);
  expect(exitCode).toBe(0);
  if (process.env.UPDATE)
    cpSync(join(folder, 'reports'), EXAMPLE, { recursive: true, filter: (path) => !path.endsWith('.html') });
});

test('the plain solution in Python passes those of step 3', slow, async (context) => {
  const { model, OLLAMA_HOST } = needOllama(context);
  const flags = ['--live', 'on', '--only', 'step-3', '--model', model, '--python', await needPython(context)];
  const { checks } = await grade(repository('python/correct/plain'), flags, { OLLAMA_HOST });
  expect(unpassed(checks, ['live-roundtrip', 'live-time'])).toEqual([]);
});

test("live-anthropic passes against Ollama's /v1/messages", slow, async (context) => {
  const { model, OLLAMA_HOST } = needOllama(context);
  const env = { ANTHROPIC_API_KEY: 'none', ANTHROPIC_BASE_URL: `http://${OLLAMA_HOST}` };
  const { checks } = await grade(repository('solution'), ['--live', 'off', '--live-anthropic', '--model', model], env);
  expect(unpassed(checks, ['live-anthropic'])).toEqual([]);
});

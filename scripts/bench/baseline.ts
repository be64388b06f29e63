// The least that a grader built on `vitest run` pays: a process a submission, one test, and the same requests.
import { execa } from 'execa';
import { CASES } from '../../checks/cases.ts';
import { packagePath } from '../../graders/base/package.ts';
import type { Exchange } from '../../graders/endpoint/conversation.ts';
import { scriptedModel } from '../../graders/endpoint/script.ts';
import { type Listener, serve } from '../../graders/endpoint/server.ts';

const cases = Object.values(CASES);

export const BASELINE_FILES = {
  'vitest.config.js': 'export default {};',
  'baseline.test.ts': `import { expect, test } from 'vitest';
    import * as anthropic from './student/roundtrip-anthropic.ts';
    import * as ollama from './student/roundtrip-ollama.ts';
    const { fetch } = globalThis;
    globalThis.fetch = (url, init) => fetch(process.env.ENDPOINT + new URL(url).pathname, init);
    test('round-trips', async () => {
      for (const [part, question] of ${JSON.stringify(cases.map(({ part, question }) => [part, question]))}) {
        await ({ anthropic, ollama })[part].roundTrip(question).then(
          ({ answer }) => expect(answer).toContain('(ref '),
          (error) => expect(error).toBeInstanceOf(SyntaxError),
        );
      }
    });`,
};

/** Runs the test in `folder`, and returns how many requests it made. */
export async function runBaseline(folder: string): Promise<number> {
  let [requests, opened] = [0, 0];
  let earlier: Exchange[] = [];
  const listener: Listener = {
    received: () => requests++,
    async chat(prompt) {
      if (prompt.request.messages.length === 1) [earlier, opened] = [[], opened + 1];
      const answer = await scriptedModel(cases[opened - 1] ?? CASES.tokyo, folder)({ ...prompt, earlier });
      earlier.push({ request: prompt.request, answer });
      return answer;
    },
    stray() {},
    failed: console.error,
  };
  const { address, close } = await serve(() => listener);
  const env = { PATH: process.env.PATH, ENDPOINT: `http://127.0.0.1:${address}`, ANTHROPIC_API_KEY: 'none' };
  const vitest = packagePath('node_modules/vitest/vitest.mjs');
  await execa(process.execPath, [vitest, 'run'], { cwd: folder, env, extendEnv: false }).finally(close);
  return requests;
}

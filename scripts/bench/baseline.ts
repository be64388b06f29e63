// The benchmark's baseline is the minimum work for a grader built on `vitest run`: one process for each submission,
// with one test that sends the same requests as a grading.
import { execa } from 'execa';
import { packagePath } from '../../graders/base/package.ts';
import { type RequestHandler, startMockServer } from '../../graders/endpoint/server.ts';
import { AnthropicThreads } from '../../graders/endpoint/wires/anthropic-threads.ts';
import type { Evidence } from '../../graders/evidence/evidence.ts';
import type { Run } from '../../graders/lab/case.ts';
import { ENVIRONMENT } from './measure.ts';

/**
 * Replays a recorded grading of the solution: it asks the same questions, and the mock server gives the same answers.
 */
export class Baseline {
  readonly #runs: Run[];

  constructor({ runs }: Evidence) {
    this.#runs = Object.values(runs)
      .flat()
      .filter(({ exchanges }) => exchanges.length > 0);
  }

  get requests(): number {
    return this.#runs.flatMap(({ exchanges }) => exchanges).length;
  }

  /** The Vitest configuration and test file, which are written next to `student/`. */
  get files(): Record<string, string> {
    const files = [...new Set(this.#runs.map(({ file }) => file))];
    const calls = this.#runs.map(({ file, question, outcome }) => {
      const ending = outcome.kind === 'returned' ? "resolves.toHaveProperty('answer')" : 'rejects.toThrow()';
      return `await expect(file${files.indexOf(file)}.roundTrip(${JSON.stringify(question)})).${ending};`;
    });
    return {
      'vitest.config.js': 'export default {};',
      'baseline.test.ts': `import { expect, test } from 'vitest';
        ${files.map((file, index) => `import * as file${index} from './student/${file}';`).join('\n')}
        const { fetch } = globalThis;
        globalThis.fetch = (url, init) => fetch(process.env.ENDPOINT + new URL(url).pathname, init);
        test('round-trips', { timeout: 60_000 }, async () => { ${calls.join('\n')} });`,
    };
  }

  async run(folder: string): Promise<void> {
    const answers = this.#runs.flatMap(({ exchanges }) => exchanges.map(({ answer }) => answer));
    const listener: RequestHandler = {
      models: [],
      threads: new AnthropicThreads(),
      received() {},
      chat: async () => answers.shift() ?? { kind: 'unavailable', message: 'one request too many' },
      scriptsGenerate: false,
      embedded() {},
      stray() {},
      answerDriver: () => undefined,
      failed: console.error,
    };
    const { address, close } = await startMockServer(() => listener);
    const env = { ...ENVIRONMENT, ENDPOINT: `http://127.0.0.1:${address}`, ANTHROPIC_API_KEY: 'none' };
    const vitest = packagePath('node_modules/vitest/vitest.mjs');
    await execa(process.execPath, [vitest, 'run'], { cwd: folder, env, extendEnv: false }).finally(close);
    if (answers.length > 0) throw new Error(`The baseline made ${answers.length} requests fewer than a grading.`);
  }
}

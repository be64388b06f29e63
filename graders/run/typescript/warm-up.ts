// Warm-up programs make the same calls that submissions make, so that V8 has already compiled that code when they run.
import { decodeUtf8, isCode, type Submission } from '../../submission/submission.ts';
import type { InternalProgram } from '../language.ts';

const WARM_UP_REQUEST_SOURCE = "{ model: 'warm-up', max_tokens: 9, messages: [{ role: 'user', content: 'Hello' }] }";
const newSdkClientSource = (path: string): string =>
  `new sdk.default({ apiKey: 'warm-up', baseURL: 'http://localhost:11434${path}', maxRetries: 0, fetch })`;

/** For each SDK, the source of a function that is given the package and a `fetch`, and sends one request. */
export const SDK_WARM_UP_SOURCES: Record<string, string> = {
  openai: `((sdk, fetch) => ${newSdkClientSource('/v1')}.chat.completions.create(${WARM_UP_REQUEST_SOURCE}))`,
  '@anthropic-ai/sdk': `((sdk, fetch) => ${newSdkClientSource('')}.messages.create(${WARM_UP_REQUEST_SOURCE}))`,
};

/** The grader calls `main` in each of its own programs. This one loads the time zone data, and repeats requests. */
export function warmUp({ files }: Submission): InternalProgram {
  const texts = [...files].filter(([path]) => isCode(path)).map(([, bytes]) => decodeUtf8(bytes));
  const used = Object.entries(SDK_WARM_UP_SOURCES).filter(([name]) => texts.some((text) => text.includes(name)));
  const sdkRequests = used.map(
    ([name, request]) => `for (let turn = 0; turn < 10; turn++) await ${request}(await import('${name}'), fetch);`,
  );
  const source = `export async function main() {
      new Date().toLocaleString('en-US', { timeZone: 'Etc/GMT-9' });
      const body = JSON.stringify(${WARM_UP_REQUEST_SOURCE});
      for (let turn = 0; turn < 60; turn++) {
        await (await fetch('http://localhost:11434/v1/chat/completions', { method: 'POST', body })).json();
      }
      ${sdkRequests.join('\n')}
    }`;
  return { file: 'warm-up.ts', source };
}

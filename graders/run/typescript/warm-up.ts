// Warm-up programs make the same calls that submissions make, so that V8 has already compiled that code when they run.
import { isCode, type Submission, textOf } from '../../submission/submission.ts';
import type { InternalProgram } from '../language.ts';

const CHAT_REQUEST = "{ model: 'warm-up', max_tokens: 9, messages: [{ role: 'user', content: 'Hello' }] }";
const newClient = (path: string): string =>
  `new sdk.default({ apiKey: 'warm-up', baseURL: 'http://localhost:11434${path}', maxRetries: 0, fetch })`;

/** For each SDK, the source of a function that is given the package and a `fetch`, and sends one request. */
export const SDK_REQUESTS: Record<string, string> = {
  openai: `((sdk, fetch) => ${newClient('/v1')}.chat.completions.create(${CHAT_REQUEST}))`,
  '@anthropic-ai/sdk': `((sdk, fetch) => ${newClient('')}.messages.create(${CHAT_REQUEST}))`,
};

export function warmUp({ files }: Submission): InternalProgram {
  const texts = [...files].filter(([path]) => isCode(path)).map(([, bytes]) => textOf(bytes));
  const used = Object.entries(SDK_REQUESTS).filter(([name]) => texts.some((text) => text.includes(name)));
  const sdkRequests = used.map(
    ([name, request]) => `for (let turn = 0; turn < 10; turn++) await ${request}(await import('${name}'), fetch);`,
  );
  const source = `export async function control() {
      new Date().toLocaleString('en-US', { timeZone: 'Etc/GMT-9' });
      const body = JSON.stringify(${CHAT_REQUEST});
      for (let turn = 0; turn < 60; turn++) {
        await (await fetch('http://localhost:11434/v1/chat/completions', { method: 'POST', body })).json();
      }
      ${sdkRequests.join('\n')}
    }`;
  return { file: 'warm-up.ts', source };
}

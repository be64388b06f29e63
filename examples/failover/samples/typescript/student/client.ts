import { setTimeout as sleep } from 'node:timers/promises';

const [PRIMARY, BACKUP] = ['http://localhost:11434', 'http://localhost:11435'];
const TIMEOUT_MS = 2000;

async function post(server: string, question: string, waitMs = 500): Promise<Response> {
  const response = await fetch(`${server}/v1/chat/completions`, {
    method: 'POST',
    body: JSON.stringify({ model: 'qwen2.5:7b', messages: [{ role: 'user', content: question }] }),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  if (response.status !== 429 || waitMs > 1000) return response;
  await sleep(waitMs);
  return post(server, question, 2 * waitMs);
}

export async function ask(question: string): Promise<string> {
  const response = await post(PRIMARY, question).catch(() => post(BACKUP, question));
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  return (await response.json()).choices[0].message.content;
}

import { isIPv6 } from 'node:net';
import pLimit from 'p-limit';
import { MachineError, messageOf } from '../../base/errors.ts';
import { asCount, asList, asObject, asText, isObject, type JsonObject, parseJson } from '../../base/json.ts';
import { LIMITS } from '../../base/limits.ts';
import { clip } from '../../base/show.ts';
import type { Answer, Prompt, Reply } from '../conversation.ts';
import { estimateInputTokens } from '../tokens.ts';
import { WIRES } from '../wires/index.ts';
import { forwardedBody, type LiveModel, withCallIds } from './forwarding.ts';

/** Requests in flight at once: a whole class may share the server. */
const CONCURRENT_REQUESTS = 2;
const DISCOVERY_MS = 5000;

/** The address that `OLLAMA_HOST` means to Ollama itself. */
export function ollamaAddress(setting = ''): string {
  const text = setting.trim().replace(/^["']|["']$/g, '');
  const hasScheme = text.includes('://');
  const authority = isIPv6(text) ? `[${text}]` : text.replace(/^(?=:\d|$)/, '127.0.0.1');
  const spelled = hasScheme ? text : `http://${authority}`;
  if (!URL.canParse(spelled)) throw new MachineError(`OLLAMA_HOST is not an address: ${setting}`);
  const url = new URL(spelled);
  if (!hasScheme && !/:\d+(\/|$)/.test(authority)) url.port = '11434';
  // These say where the server listens, and cannot be dialled on every system.
  if (url.hostname === '0.0.0.0') url.hostname = '127.0.0.1';
  if (url.hostname === '[::]') url.hostname = '[::1]';
  return url.href.replace(/\/$/, '');
}

/** Finds the server, or throws a `MachineError` that says what to run. */
export async function findOllama(): Promise<{ host: string; server: string }> {
  const host = ollamaAddress(process.env.OLLAMA_HOST);
  const about = await inquire(host, '/api/version');
  if (about?.status !== 200) throw new MachineError(`Ollama does not answer at ${host}. Start it with: ollama serve`);
  return { host, server: `Ollama ${asText(about.body.version)}` };
}

/** Finds the server and the model, or throws a `MachineError` that says what to run. */
export async function connectOllama(model: string): Promise<LiveModel> {
  const { host, server } = await findOllama();
  const shown = await inquire(host, '/api/show', { model });
  if (shown?.status === 404) {
    throw new MachineError(`Ollama does not have the model ${model}. Fetch it with: ollama pull ${model}`);
  }
  if (shown?.status !== 200) {
    const reason = shown ? `it answered ${shown.status} ${clip(asText(shown.body.error), 200)}` : 'it did not answer';
    throw new MachineError(
      `Ollama could not describe the model ${model}: ${reason.trim()}. See its log, or start it again.`,
    );
  }
  const { capabilities } = shown.body;
  if (Array.isArray(capabilities) && !capabilities.includes('tools')) {
    throw new MachineError(`The model ${model} does not support tools. Fetch one that does: ollama pull qwen2.5:7b`);
  }

  const limit = pLimit(CONCURRENT_REQUESTS);
  const answer = (prompt: Prompt): Promise<Answer> =>
    limit(async () => {
      const reply = await forward(host, model, prompt);
      return reply.kind === 'reply' ? { ...reply, cappedBy: await cappedBy(host, model, prompt, reply) } : reply;
    });
  return { name: model, server, answer };
}

/** A question about the server itself. Its reply may have any shape, and is undefined if none comes. */
async function inquire(
  host: string,
  path: string,
  body?: JsonObject,
): Promise<{ status: number; body: JsonObject } | undefined> {
  try {
    const sending = body && { method: 'POST', body: JSON.stringify(body) };
    const response = await fetch(host + path, { ...sending, signal: AbortSignal.timeout(DISCOVERY_MS) });
    return { status: response.status, body: asObject(parseJson(await response.text())) };
  } catch {
    return undefined;
  }
}

async function forward(host: string, model: string, prompt: Prompt): Promise<Answer> {
  const wire = WIRES[prompt.request.wire];
  const timeout = AbortSignal.timeout(LIMITS.liveRequestSeconds * 1000);
  try {
    const response = await fetch(host + wire.path, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(forwardedBody(prompt, model)),
      signal: AbortSignal.any([prompt.signal, timeout]),
    });
    const text = await response.text();
    const body = parseJson(text);
    if (response.ok && isObject(body)) return withCallIds(wire.readReply(body));
    return { kind: 'unavailable', message: `Ollama answered ${response.status}: ${text.slice(0, 200)}` };
  } catch (error) {
    const message = timeout.aborted
      ? `the model took more than ${LIMITS.liveRequestSeconds} s to answer`
      : `Ollama stopped answering (${messageOf(error)}). Start it again with: ollama serve`;
    return { kind: 'unavailable', message };
  }
}

/** Ollama cuts an overflowing prompt without a word: to the window or, from 0.30.11, to about half of it. */
async function cappedBy(host: string, model: string, { request }: Prompt, reply: Reply): Promise<number | undefined> {
  const loaded = asList((await inquire(host, '/api/ps'))?.body.models).map(asObject);
  const window = asCount(loaded.find(({ name }) => name === model || name === `${model}:latest`)?.context_length);
  if (!window) return undefined;
  const halved = Math.abs(reply.inputTokens - window / 2) <= 8;
  return reply.inputTokens >= window - 1 || halved || estimateInputTokens(request) > window ? window : undefined;
}

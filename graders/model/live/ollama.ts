// Finds a real Ollama server, and forwards the learner's requests to it.
import { once } from 'node:events';
import { connect, isIPv6 } from 'node:net';
import { urlToHttpOptions } from 'node:url';
import pLimit from 'p-limit';
import { errorMessageOf, MachineError } from '../../base/errors.ts';
import { asCount, asList, asObject, asText, isObject, type JsonObject, parseJson } from '../../base/json.ts';
import { LIMITS } from '../../base/limits.ts';
import { clip } from '../../base/show.ts';
import type { ModelRequest, ModelResponse, Reply } from '../conversation.ts';
import { estimateInputTokens } from '../tokens.ts';
import { WIRE_FORMATS } from '../wires/index.ts';
import { forwardedBody, type LiveModel, withCallIds } from './forwarding.ts';

/** Requests are limited because the gradings of a whole class may share one server. */
const MAX_CONCURRENT_REQUESTS = 2;
const QUERY_TIMEOUT_MS = 5000;
const REFUSAL_TIMEOUT_MS = 100;

/** Converts a value of `OLLAMA_HOST` to a URL, by the same rules as Ollama. */
export function ollamaAddress(setting = ''): string {
  const text = setting.trim().replace(/^["']|["']$/g, '');
  const hasScheme = text.includes('://');
  const authority = isIPv6(text) ? `[${text}]` : text.replace(/^(?=:\d|$)/, '127.0.0.1');
  const address = hasScheme ? text : `http://${authority}`;
  if (!URL.canParse(address)) throw new MachineError(`OLLAMA_HOST is not an address: ${setting}`);
  const url = new URL(address);
  if (!hasScheme && !/:\d+(\/|$)/.test(authority)) url.port = '11434';
  // These wildcard addresses are for listening, and not every system can connect to them.
  if (url.hostname === '0.0.0.0') url.hostname = '127.0.0.1';
  if (url.hostname === '[::]') url.hostname = '[::1]';
  return url.href.replace(/\/$/, '');
}

/**
 * Many learners have no Ollama running. Trying its port first saves each of their gradings the 30 ms that Node takes to
 * load `fetch`. Any answer but a prompt refusal is left for `fetch` to judge.
 */
async function refusesConnections(address: string): Promise<boolean> {
  const { hostname, port, protocol } = urlToHttpOptions(new URL(address));
  const socket = connect(Number(port ?? (protocol === 'https:' ? 443 : 80)), hostname ?? undefined);
  try {
    await once(socket, 'connect', { signal: AbortSignal.timeout(REFUSAL_TIMEOUT_MS) });
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ECONNREFUSED';
  } finally {
    socket.destroy();
  }
}

/** Finds the server, or throws a `MachineError` that says what to run. */
export async function findOllama(): Promise<{ host: string; server: string }> {
  const host = ollamaAddress(process.env.OLLAMA_HOST);
  const version = (await refusesConnections(host)) ? undefined : await queryServer(host, '/api/version');
  if (version?.status !== 200) throw new MachineError(`Ollama does not answer at ${host}. Start it with: ollama serve`);
  return { host, server: `Ollama ${asText(version.body.version)}` };
}

/** Finds the server and the model, or throws a `MachineError` that says what to run. */
export async function connectOllama(model: string): Promise<LiveModel> {
  const { host, server } = await findOllama();
  const shown = await queryServer(host, '/api/show', { model });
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

  const limit = pLimit(MAX_CONCURRENT_REQUESTS);
  const answer = (prompt: ModelRequest): Promise<ModelResponse> =>
    limit(async () => {
      const reply = await forwardToOllama(host, model, prompt);
      return reply.kind === 'reply'
        ? { ...reply, cappedBy: await contextLimitIfReached(host, model, prompt, reply) }
        : reply;
    });
  return { name: model, server, answer };
}

/** Requests information about the server or its models. Returns undefined if the request fails or times out. */
async function queryServer(
  host: string,
  path: string,
  body?: JsonObject,
): Promise<{ status: number; body: JsonObject } | undefined> {
  try {
    const sending = body && { method: 'POST', body: JSON.stringify(body) };
    const response = await fetch(host + path, { ...sending, signal: AbortSignal.timeout(QUERY_TIMEOUT_MS) });
    return { status: response.status, body: asObject(parseJson(await response.text())) };
  } catch {
    return undefined;
  }
}

async function forwardToOllama(host: string, model: string, prompt: ModelRequest): Promise<ModelResponse> {
  const wire = WIRE_FORMATS[prompt.request.wire];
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
      : `Ollama stopped answering (${errorMessageOf(error)}). Start it again with: ollama serve`;
    return { kind: 'unavailable', message };
  }
}

/**
 * Returns the size of the context window if the prompt appears to have been truncated. Ollama silently truncates a long
 * prompt to the window or, from version 0.30.11, to about half of it.
 */
async function contextLimitIfReached(
  host: string,
  model: string,
  { request }: ModelRequest,
  reply: Reply,
): Promise<number | undefined> {
  const loaded = asList((await queryServer(host, '/api/ps'))?.body.models).map(asObject);
  const window = asCount(loaded.find(({ name }) => name === model || name === `${model}:latest`)?.context_length);
  if (!window) return undefined;
  const fillsWindow = reply.inputTokens >= window - 1;
  const fillsAboutHalf = Math.abs(reply.inputTokens - window / 2) <= 8;
  return fillsWindow || fillsAboutHalf || estimateInputTokens(request) > window ? window : undefined;
}

// The mock server that learners' programs talk to in place of Ollama, OpenAI or Anthropic.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { unescape as unescapePath } from 'node:querystring';
import { setImmediate } from 'node:timers/promises';
import { asObject, isObject, type JsonObject, parseJson } from '../base/json.ts';
import { LIMITS } from '../base/limits.ts';
import type { ChatRequest, ModelRequest, ModelResponse, RequestMetadata } from './conversation.ts';
import { EMBEDDING_PATHS, type EmbeddingRequest, embeddingReply, readEmbeddingRequest } from './embeddings.ts';
import { nonChatReply } from './non-chat-routes.ts';
import { scriptedReply } from './scripted-model.ts';
import type { ServiceReply, ServiceRequest } from './services.ts';
import type { AnthropicThreads } from './wires/anthropic-threads.ts';
import { generateWireFormat } from './wires/generate.ts';
import { WIRE_FORMATS } from './wires/index.ts';
import { optionsThatOllamaIgnores } from './wires/ollama-options.ts';
import { type HttpBody, jsonBody, plainTextBody, requestRefusal, type WireFormat } from './wires/wire.ts';

/** Receives the requests that a program sends to the mock server, and supplies the answers. */
export interface RequestHandler {
  /** The models that the server says it has. */
  models: string[];
  /** The message histories that Anthropic's API keeps on the server. */
  threads: AnthropicThreads;
  /** Whether a prompt to `/api/generate` is treated as a chat request. This is false in a test of tool use. */
  scriptsGenerate: boolean;
  /** Called for every request, with its size; an oversized one is reported as soon as it passes the limit. */
  received(bytes: number): void;
  chat(prompt: Omit<ModelRequest, 'earlier' | 'conversation'>, metadata: RequestMetadata): Promise<ModelResponse>;
  embedded(request: EmbeddingRequest): void;
  /** Returns undefined unless the test case scripts the request's host. */
  callService(request: ServiceRequest): ServiceReply | undefined;
  /** Called with the method and path of a request to an unknown route, or to a route that cannot use tools. */
  stray(request: string): void;
  /** Answers a request from the driver, the grader's code in the learner's process. Gives undefined for other paths. */
  answerDriver(path: string): string | undefined;
  /** Called when the mock server itself throws an error. */
  failed(error: unknown): void;
}

export interface MockServer {
  /** A socket path, or a loopback port. */
  address: string | number;
  close(): Promise<void>;
}

/** Serves the four chat formats on `socketPath`, or without one on a free loopback port. */
export async function startMockServer(
  currentHandler: () => RequestHandler | undefined,
  socketPath?: string,
): Promise<MockServer> {
  const server = createServer({ keepAliveTimeout: 0, requireHostHeader: false, noDelay: true }, (request, response) => {
    const handler = currentHandler();
    if (handler) handleHttpRequest(request, response, handler).catch(handler.failed);
    else response.destroy();
  });
  server.maxConnections = 2 * LIMITS.requestsPerRun;
  server.listen(socketPath ? { path: socketPath } : { host: '127.0.0.1', port: 0 });
  await once(server, 'listening');
  return {
    address: socketPath ?? (server.address() as AddressInfo).port,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

async function handleHttpRequest(
  incoming: IncomingMessage,
  response: ServerResponse,
  handler: RequestHandler,
): Promise<void> {
  const driverAnswer = handler.answerDriver(incoming.url ?? '');
  if (driverAnswer !== undefined) return sendHttpResponse(response, 200, plainTextBody(driverAnswer));
  const text = await readBody(incoming, handler);
  // Yield once, so that events which the driver sent over its pipe before this request are handled first.
  await setImmediate();
  // A client that is configured to use a proxy sends a full URL rather than a path.
  const target = (incoming.url ?? '').replace(/^https?:\/\/[^/]*/, '');
  const headers = Object.fromEntries(Object.entries(incoming.headers).map(([name, value]) => [name, String(value)]));
  const { method = '' } = incoming;
  const served = handler.callService({ method, host: headers.host ?? '', path: target, headers, body: text });
  if (served) return void response.writeHead(served.status ?? 200, served.headers).end(served.body);

  // The query and a trailing slash are dropped.
  const path = unescapePath(target.replace(/\?.*|(?<=.)\/$/s, ''));
  const wire = Object.values(WIRE_FORMATS).find((candidate) => candidate.path === path);
  if (wire && incoming.method === 'POST') return handleChatRequest(wire, text, incoming, response, handler);

  const body = asObject(parseJson(text));
  const isGenerate = path === generateWireFormat.path;
  if (isGenerate && body.prompt && handler.scriptsGenerate)
    return handleChatRequest(generateWireFormat, text, incoming, response, handler);
  if (EMBEDDING_PATHS.includes(path)) return handleEmbeddingRequest(path, body, response, handler);
  const known = nonChatReply(path, body, handler.models);
  const isMisdirectedChat = (isGenerate && (body.prompt || body.messages)) || (path === '/' && text);
  if (!known || isMisdirectedChat) handler.stray(`${incoming.method} ${incoming.headers.host ?? ''}${path}`);
  if (known) sendHttpResponse(response, 200, known);
  else
    sendHttpResponse(response, wire ? 405 : 404, plainTextBody(wire ? '405 method not allowed' : '404 page not found'));
}

async function handleChatRequest(
  wire: WireFormat,
  text: string,
  { headers }: IncomingMessage,
  response: ServerResponse,
  handler: RequestHandler,
): Promise<void> {
  const parsed = parseJson(text);
  const body = handler.threads.withHistory(asObject(parsed));
  const request = { ...wire.readRequest(body, headers), body: asObject(parsed) };
  if (!isObject(parsed)) {
    request.faults = [{ ...requestRefusal('malformed', 'the body is not a JSON object'), sent: text.slice(0, 100) }];
  }
  const metadata = {
    host: headers.host ?? '',
    ignoredOptions: wire.name === 'anthropic' ? [] : optionsThatOllamaIgnores(body),
    isFromRunner: /runner|runTools/i.test(`${headers['x-stainless-helper']} ${headers['x-stainless-helper-method']}`),
  };

  const waiting = new AbortController();
  response.once('close', () => response.writableEnded || waiting.abort());
  const answer = await handler.chat({ request, body, signal: waiting.signal }, metadata);
  if (answer.kind === 'reply') {
    handler.threads.remember(body, answer);
    return sendHttpResponse(response, 200, wire.writeReply(answer, request, body));
  }
  if (answer.kind === 'fault') {
    // For a `timeout`, the connection is left open and nothing is ever sent.
    if (answer.fault === 'garbled') sendHttpResponse(response, 200, garbledReply(wire, request));
    else if (answer.fault !== 'timeout') response.destroy();
    return;
  }
  // The official SDKs retry a scripted HTTP error by their own rules. They are told not to retry any other error,
  // because it would only happen again.
  if (answer.kind !== 'error') response.setHeader('x-should-retry', 'false');
  else if (answer.retryAfterSeconds !== undefined) response.setHeader('retry-after', answer.retryAfterSeconds);
  const status = answer.kind === 'unavailable' ? 502 : answer.status;
  sendHttpResponse(response, status, jsonBody(wire.writeError(status, answer.message)));
}

/** A reply that ends a few characters into its first piece of JSON. */
function garbledReply(wire: WireFormat, request: ChatRequest): HttpBody {
  const { contentType, text } = wire.writeReply(scriptedReply(request, '', [], 'Hello'), request, request.body);
  return { contentType, text: `${text.slice(0, text.indexOf('{') + 12)}\n\n` };
}

function handleEmbeddingRequest(
  path: string,
  body: JsonObject,
  response: ServerResponse,
  handler: RequestHandler,
): void {
  const request = readEmbeddingRequest(path, body);
  if ('refusal' in request) {
    const wire = path.startsWith('/v1/') ? WIRE_FORMATS.openai : WIRE_FORMATS.ollama;
    sendHttpResponse(response, 400, jsonBody(wire.writeError(400, request.refusal)));
    return;
  }
  handler.embedded(request);
  sendHttpResponse(response, 200, jsonBody(embeddingReply(path, request, body)));
}

/**
 * Reads the request's body. The promise never settles if the request is too large or is aborted, since the connection
 * is then closed.
 */
function readBody(incoming: IncomingMessage, handler: RequestHandler): Promise<string> {
  return new Promise((resolve) => {
    const chunks: Buffer[] = [];
    let bytes = 0;
    incoming.on('data', (chunk: Buffer) => {
      chunks.push(chunk);
      bytes += chunk.length;
      if (bytes <= LIMITS.requestBytes) return;
      handler.received(bytes);
      incoming.destroy();
    });
    incoming.on('end', () => {
      handler.received(bytes);
      resolve(Buffer.concat(chunks).toString());
    });
  });
}

function sendHttpResponse(response: ServerResponse, status: number, { contentType, text }: HttpBody): void {
  response.writeHead(status, { 'content-type': contentType, 'content-length': Buffer.byteLength(text) }).end(text);
}

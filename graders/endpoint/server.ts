import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { unescape as unescapePath } from 'node:querystring';
import { setImmediate } from 'node:timers/promises';
import { asObject, isObject, parseJson } from '../base/json.ts';
import { LIMITS } from '../base/limits.ts';
import type { Answer, Envelope, Prompt } from './conversation.ts';
import { GENERATE_PATH, sideRoute } from './side-routes.ts';
import { loadTokenizer } from './tokens.ts';
import type { Threads } from './wires/anthropic-threads.ts';
import { WIRES } from './wires/index.ts';
import { jsonPayload, type Payload, plainPayload, refusal, type Wire } from './wires/wire.ts';

/** Who is told what a program sends, and answers it. */
export interface Listener {
  /** The models that the server says it has. */
  models: string[];
  threads: Threads;
  /** Called for every request, with its size; an oversized one is reported as soon as it passes the limit. */
  received(bytes: number): void;
  chat(prompt: Omit<Prompt, 'earlier' | 'conversation'>, envelope: Envelope): Promise<Answer>;
  /** A request, as method and path, that cannot be part of a chat with tools. */
  stray(request: string): void;
  /** The endpoint's own fault. */
  failed(error: unknown): void;
}

export interface Endpoint {
  /** A socket path, or a loopback port. */
  address: string | number;
  close(): Promise<void>;
}

/** Serves the four chat formats on `socketPath`, or without one on a free loopback port. */
export async function serve(listener: () => Listener | undefined, socketPath?: string): Promise<Endpoint> {
  const server = createServer({ keepAliveTimeout: 0, requireHostHeader: false, noDelay: true }, (request, response) => {
    const current = listener();
    if (current) respond(request, response, current).catch(current.failed);
    else response.destroy();
  });
  server.maxConnections = 2 * LIMITS.requestsPerRun;
  server.listen(socketPath ? { path: socketPath } : { host: '127.0.0.1', port: 0 });
  await once(server, 'listening');
  // The caller starts the learner's process next, and the tokenizer loads while that process boots. If loading fails,
  // the first request tries again and reports the error.
  setImmediate()
    .then(loadTokenizer)
    .catch(() => {});
  return {
    address: socketPath ?? (server.address() as AddressInfo).port,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

async function respond(incoming: IncomingMessage, response: ServerResponse, listener: Listener): Promise<void> {
  const text = await readBody(incoming, listener);
  // What the program reported on its other channel before it sent this is read first.
  await setImmediate();
  // A client that believes it has a proxy sends the whole address.
  const path = unescapePath((incoming.url ?? '').replace(/^https?:\/\/[^/]*/, '').replace(/\?.*|(?<=.)\/$/s, ''));
  const wire = Object.values(WIRES).find((candidate) => candidate.path === path);
  if (wire && incoming.method === 'POST') return chat(wire, text, incoming, response, listener);

  const body = asObject(parseJson(text));
  const known = sideRoute(path, body, listener.models);
  const isStray = !known || (path === GENERATE_PATH && (body.prompt || body.messages)) || (path === '/' && text);
  if (isStray) listener.stray(`${incoming.method} ${incoming.headers.host ?? ''}${path}`);
  if (known) send(response, 200, known);
  else send(response, wire ? 405 : 404, plainPayload(wire ? '405 method not allowed' : '404 page not found'));
}

async function chat(
  wire: Wire,
  text: string,
  { headers }: IncomingMessage,
  response: ServerResponse,
  listener: Listener,
): Promise<void> {
  const parsed = parseJson(text);
  const body = listener.threads.completed(asObject(parsed));
  const request = wire.readRequest(body, headers);
  if (!isObject(parsed)) {
    request.faults = [{ ...refusal('malformed', 'the body is not a JSON object'), sent: text.slice(0, 100) }];
  }
  const envelope = {
    host: headers.host ?? '',
    keys: Object.keys(body).slice(0, 30),
    isFromRunner: /runner|runTools/i.test(`${headers['x-stainless-helper']} ${headers['x-stainless-helper-method']}`),
  };

  const waiting = new AbortController();
  response.once('close', () => response.writableEnded || waiting.abort());
  const answer = await listener.chat({ request, body, signal: waiting.signal }, envelope);
  if (answer.kind === 'reply') {
    listener.threads.keep(body, answer);
    return send(response, 200, wire.writeReply(answer, request, body));
  }
  const status = answer.kind === 'refused' ? answer.status : 502;
  response.setHeader('x-should-retry', 'false');
  send(response, status, jsonPayload(wire.writeError(status, answer.message)));
}

/** Never settles for a request that is too large or is abandoned: nobody is left to answer. */
function readBody(incoming: IncomingMessage, listener: Listener): Promise<string> {
  return new Promise((resolve) => {
    const chunks: Buffer[] = [];
    let bytes = 0;
    incoming.on('data', (chunk: Buffer) => {
      chunks.push(chunk);
      bytes += chunk.length;
      if (bytes <= LIMITS.requestBytes) return;
      listener.received(bytes);
      incoming.destroy();
    });
    incoming.on('end', () => {
      listener.received(bytes);
      resolve(Buffer.concat(chunks).toString());
    });
  });
}

function send(response: ServerResponse, status: number, { contentType, text }: Payload): void {
  response.writeHead(status, { 'content-type': contentType, 'content-length': Buffer.byteLength(text) }).end(text);
}

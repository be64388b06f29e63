// The grader's process inside the sandbox for a test case that runs whole programs. On the grader's commands, it starts
// them, sends them requests, input and signals, and reports what came of each.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { createServer, type IncomingMessage, request } from 'node:http';
import { connect } from 'node:net';
import { constants } from 'node:os';
import { StringDecoder } from 'node:string_decoder';
import { setTimeout } from 'node:timers/promises';
import type { JsonObject } from '../../../base/json.ts';
import { LIMITS, MB } from '../../../base/limits.ts';
import { CapturedOutput } from '../../output.ts';
import type { SupervisorCommand } from '../../protocol.ts';
import type { HttpRequest } from '../../steps.ts';
import { emitDriverEvent, onCommand, readConditions } from './channel.ts';
import { claimPort, mockServerAddress } from './connections.ts';

const MAX_PRINTED_BYTES = 16 * MB;
/** A daemon that a program leaves behind may keep its output open for ever. */
const MAX_OUTPUT_WAIT_MS = 250;

class Crash extends Error {}

class Child {
  readonly process: ChildProcessWithoutNullStreams;
  readonly ended: Promise<JsonObject>;
  /** What a child in the background has printed, and no step has taken as its reply. */
  unread = '';
  host = '127.0.0.1';
  hasEnded = false;

  /** A child with a `port` stays in the background, in a process group of its own for signals to reach. */
  constructor(
    [command = '', ...args]: string[],
    readonly port?: number,
  ) {
    if (port) claimPort(port);
    const env = port ? { ...process.env, PORT: String(port) } : process.env;
    const child = spawn(command, args, { env, detached: Boolean(port) && process.platform !== 'win32' });
    this.process = child;
    const [stdout, stderr] = [capture(child.stdout), capture(child.stderr)];
    const decoder = new StringDecoder();
    if (port) child.stdout.on('data', (chunk: Buffer) => (this.unread += decoder.write(chunk)));
    child.stdin.on('error', () => {});
    const closed = once(child, 'close').catch(() => {});
    this.ended = once(child, 'exit').then(
      async ([status, signal]) => {
        await Promise.race([closed, setTimeout(MAX_OUTPUT_WAIT_MS)]);
        this.hasEnded = true;
        // As in a shell, a signal gives 128 plus its number, and a program that cannot be started gives 127.
        const exitCode = status ?? 128 + constants.signals[signal as NodeJS.Signals];
        return { exitCode, stdout: stdout.text, stderr: stderr.text };
      },
      (error: Error) => {
        this.hasEnded = true;
        return { exitCode: 127, stdout: '', stderr: error.message };
      },
    );
  }

  signal(name: NodeJS.Signals): void {
    const { pid = Number.NaN } = this.process;
    try {
      process.kill(process.platform === 'win32' ? pid : -pid, name);
    } catch {
      // It has already ended.
    }
  }
}

/** What is printed also goes to the grader, which needs it if a step never ends. */
function capture(stream: NodeJS.ReadableStream): CapturedOutput {
  const output = new CapturedOutput();
  stream.on('data', (chunk: Buffer) => {
    output.add(chunk);
    if (output.bytes <= MAX_PRINTED_BYTES) process.stdout.write(chunk);
    else
      emitDriverEvent({ event: 'stopped', cause: 'output-flood', detail: 'it printed output without end', stack: '' });
  });
  return output;
}

/** Lets a program in any language reach the mock server, whose socket the sandbox may hide from it. */
async function startRelay(port: number): Promise<void> {
  const host = `127.0.0.1:${port}`;
  const relay = createServer((incoming, response) => {
    const headers = { ...incoming.headers, ...(incoming.headers.host === host && { host: 'localhost:11434' }) };
    // Otherwise the mock server may answer and hang up before the request's end is written, which is then an error.
    const options = { method: incoming.method, path: incoming.url, headers: { ...headers, connection: 'keep-alive' } };
    const forwarded = request({ ...options, createConnection: () => connect(mockServerAddress()) }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode ?? 502, reply.headers)),
    );
    incoming.pipe(forwarded.on('error', () => response.destroy()));
    response.once('close', () => forwarded.destroy());
  });
  await once(relay.listen(port, '127.0.0.1'), 'listening');
  claimPort(port);
  process.env.OPENAI_BASE_URL ??= `http://${host}/v1`;
  process.env.ANTHROPIC_BASE_URL ??= `http://${host}`;
  process.env.OLLAMA_HOST ??= `http://${host}`;
}

async function waitUntilListening(child: Child): Promise<void> {
  while (!child.hasEnded) {
    for (const host of ['127.0.0.1', '::1']) {
      const socket = connect(child.port ?? 0, host);
      const isListening = await once(socket, 'connect').catch(() => false);
      socket.destroy();
      if (isListening) return void Object.assign(child, { host });
    }
    await setTimeout(20);
  }
  throw new Crash('it ended, and so nothing listens');
}

async function sendRequest({ host, port }: Child, { body, ...options }: HttpRequest): Promise<JsonObject> {
  const method = options.method ?? (body === undefined ? 'GET' : 'POST');
  const sent = request({ ...options, method, host, port, agent: false }).end(body);
  const [reply]: IncomingMessage[] = await once(sent, 'response');
  const text = new CapturedOutput();
  for await (const chunk of reply ?? []) text.add(chunk);
  const headers = Object.entries(reply?.headers ?? {}).map(([name, value]) => [name, String(value)]);
  return { status: reply?.statusCode, headers: Object.fromEntries(headers), body: text.text };
}

async function sendLine(child: Child, line: string, expectsReply = true): Promise<JsonObject> {
  child.process.stdin.write(`${line}\n`);
  if (!expectsReply) return {};
  while (!child.unread.includes('\n')) {
    if (child.hasEnded) throw new Crash('it ended without printing a reply');
    await setTimeout(5);
  }
  const end = child.unread.indexOf('\n');
  const reply = child.unread.slice(0, Math.min(end, LIMITS.outputBytes)).replace(/\r$/, '');
  child.unread = child.unread.slice(end + 1);
  return { line: reply };
}

/** The program that was last started in the background. */
let started: Child;

async function perform(command: SupervisorCommand): Promise<JsonObject> {
  if (command.op === 'exec') {
    const child = new Child(command.argv);
    child.process.stdin.end(command.stdin);
    const { report = '' } = command;
    const result = { ...(await child.ended), report: existsSync(report) ? readFileSync(report, 'utf8') : undefined };
    if (report) rmSync(report, { force: true });
    return result;
  }
  if (command.op === 'http') {
    return sendRequest(started, command.request).catch((error: Error) => {
      throw new Crash(`the connection ended without a reply (${error.message})`);
    });
  }
  if (command.op === 'send') return sendLine(started, command.line, command.expectsReply);
  if (command.op === 'signal') {
    started.signal(command.signal);
    return started.ended;
  }
  if (command.op === 'begin') {
    Object.assign(process.env, command.env);
    readConditions();
    process.chdir(command.cwd);
    await startRelay(command.relayPort);
  } else if (command.op === 'start') started = new Child(command.argv, command.port);
  else await waitUntilListening(started);
  return {};
}

onCommand(async (command: SupervisorCommand) => {
  try {
    emitDriverEvent({ event: 'returned', value: await perform(command), bytes: 0 });
  } catch (error) {
    if (!(error instanceof Crash)) throw error;
    // The program may still be printing its stack trace.
    await Promise.race([started.ended, setTimeout(MAX_OUTPUT_WAIT_MS)]);
    emitDriverEvent({ event: 'stopped', cause: 'crashed', detail: error.message, stack: '' });
  }
});

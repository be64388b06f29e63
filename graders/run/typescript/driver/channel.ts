// The driver's connection to the grader: commands arrive on file descriptor 3, and events leave on 4, as lines of JSON.
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import type { Json } from '../../../base/json.ts';
import type { DriverEvent, FinalEvent, RunConditions } from '../../protocol.ts';

export const MAX_STRING_LENGTH = 4000;
const MAX_ARRAY_LENGTH = 100;
const MAX_DEPTH = 50;
const MAX_VALUE_LENGTH = 64 * 1024;

const { parse, stringify } = JSON;
// These are saved now, because the learner's program may replace the originals.
const originalWriteFileSync = writeFileSync;
export const originalProcessExit = process.exit.bind(process);
let token = '';

export let conditions: RunConditions;

export function readConditions(): void {
  conditions = parse(readFileSync(process.env.TOOLGRADE_RUN ?? '', 'utf8'));
}

/** Sends an event down the pipe or, from a process that the submission started, adds it to the file of events. */
export function emitDriverEvent(event: DriverEvent): void {
  if (token) originalWriteFileSync(4, `${token}${stringify(event)}\n`);
  else appendFileSync(conditions.eventsFile, `${stringify(event)}\n`);
}

/**
 * Reads lines from the grader. The first is a secret token, which prefixes every event that the driver sends, and the
 * rest are commands. While a command runs, the socket is unreferenced so that the driver can detect an empty event
 * loop.
 */
export function onCommand<Command>(handle: (command: Command) => Promise<void>): void {
  const commandSocket = new Socket({ fd: 3, readable: true, writable: false });
  let partial = '';
  commandSocket.setEncoding('utf8').on('close', () => originalProcessExit(0));
  commandSocket.on('data', async (chunk: string) => {
    partial += chunk;
    if (!chunk.endsWith('\n')) return;
    const line = partial.trimEnd();
    partial = '';
    if (!token) {
      token = line;
      return emitDriverEvent(returnedEvent(undefined));
    }
    commandSocket.unref();
    await handle(parse(line));
    commandSocket.ref();
  });
}

/**
 * Converts a value to JSON data, truncated if it is large or deeply nested. A value that cannot be serialized becomes
 * an error string. Functions are left out, unless `functionMark` is given to replace them.
 */
export function serialize(value: unknown, functionMark?: string): { value?: Json; bytes: number } {
  try {
    const whole = stringify(value, (_key, child) => (typeof child === 'function' ? functionMark : child));
    if (whole === undefined) return { bytes: 0 };
    const short = truncate(parse(whole), MAX_DEPTH);
    return {
      value: stringify(short).length > MAX_VALUE_LENGTH ? whole.slice(0, MAX_STRING_LENGTH) : short,
      bytes: Buffer.byteLength(whole),
    };
  } catch (error) {
    // Digits are masked, so that a number in the error's message is never taken for the function's result.
    return { value: `(not JSON: ${(error as Error | undefined)?.message})`.replace(/\d/g, '#'), bytes: 0 };
  }
}

function truncate(value: Json, depth: number): Json {
  if (typeof value === 'string') return value.slice(0, MAX_STRING_LENGTH);
  if (typeof value !== 'object' || value === null) return value;
  if (depth === 0) return '…';
  if (Array.isArray(value)) return value.slice(0, MAX_ARRAY_LENGTH).map((child) => truncate(child, depth - 1));
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, truncate(child ?? null, depth - 1)]));
}

export const returnedEvent = (value: unknown): FinalEvent => ({ event: 'returned', ...serialize(value) });

export function threwEvent(error: unknown): FinalEvent {
  if (!(error instanceof Error)) {
    return { event: 'threw', name: '', message: `it threw ${stringify(serialize(error).value)}`, stack: '' };
  }
  // The message of a `fetch` error is only "fetch failed", and the reason is in its `cause`.
  const cause = error.cause instanceof Error ? ` (${error.cause.message})` : '';
  const message = `${error.message}${cause}`.slice(0, MAX_STRING_LENGTH);
  return { event: 'threw', name: String(error.name), message, stack: String(error.stack).slice(-MAX_VALUE_LENGTH) };
}

export const captureStack = (): string => new Error().stack ?? '';

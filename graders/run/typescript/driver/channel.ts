import { writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import type { Json } from '../../../base/json.ts';
import type { Command, Ending, Event } from '../../protocol.ts';

const LONGEST_STRING = 4000;
const LONGEST_LIST = 100;
const DEEPEST = 50;
const LARGEST_VALUE = 64 * 1024;

const { parse, stringify } = JSON;
const channel = new Socket({ fd: 3, readable: true, writable: false });
// Taken now, since a program may replace it.
const write = writeFileSync;
const exit = process.exit.bind(process);
let token = '';

export function emit(event: Event): void {
  write(4, `${token}${stringify(event)}\n`);
}

/**
 * Takes the grader's token, says that the driver has started, and then carries out commands. While one runs, the channel
 * does not keep the process alive, so that an idle event loop can be noticed.
 */
export function onCommand(handle: (command: Command) => Promise<void>): void {
  let partial = '';
  channel.setEncoding('utf8').on('close', () => exit(0));
  channel.on('data', async (chunk: string) => {
    partial += chunk;
    if (!chunk.endsWith('\n')) return;
    const line = partial.trimEnd();
    partial = '';
    if (!token) {
      token = line;
      return emit(returned(undefined));
    }
    channel.unref();
    await handle(parse(line));
    channel.ref();
  });
}

/**
 * A value as the model would see it in JSON, cut down if it is large or deep. A value that JSON cannot hold becomes
 * text. JSON leaves functions out, unless `functionMark` is to stand for them.
 */
export function portable(value: unknown, functionMark?: string): { value?: Json; bytes: number } {
  try {
    const whole = stringify(value, (_key, child) => (typeof child === 'function' ? functionMark : child));
    if (whole === undefined) return { bytes: 0 };
    const short = shortened(parse(whole), DEEPEST);
    return {
      value: stringify(short).length > LARGEST_VALUE ? whole.slice(0, LONGEST_STRING) : short,
      bytes: Buffer.byteLength(whole),
    };
  } catch (error) {
    return { value: `(not JSON: ${(error as Error | undefined)?.message})`.replace(/\d/g, '#'), bytes: 0 };
  }
}

function shortened(value: Json, depth: number): Json {
  if (typeof value === 'string') return value.slice(0, LONGEST_STRING);
  if (typeof value !== 'object' || value === null) return value;
  if (depth === 0) return '…';
  if (Array.isArray(value)) return value.slice(0, LONGEST_LIST).map((child) => shortened(child, depth - 1));
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, shortened(child ?? null, depth - 1)]));
}

export const returned = (value: unknown): Ending => ({ event: 'returned', ...portable(value) });

export function threw(error: unknown): Ending {
  if (!(error instanceof Error)) {
    return { event: 'threw', name: '', message: `it threw ${stringify(portable(error).value)}`, stack: '' };
  }
  // `fetch` says only that it failed, and keeps the reason as the cause.
  const cause = error.cause instanceof Error ? ` (${error.cause.message})` : '';
  const message = `${error.message}${cause}`.slice(0, LONGEST_STRING);
  return { event: 'threw', name: String(error.name), message, stack: String(error.stack).slice(-LARGEST_VALUE) };
}

export const stackHere = (): string => new Error().stack ?? '';

import { Socket } from 'node:net';
import type { Json } from '../../../base/json.ts';
import type { Command, Ending, Event } from '../../protocol.ts';

const LONGEST_STRING = 4000;
const LONGEST_LIST = 100;
const LARGEST_VALUE = 64 * 1024;

const { parse, stringify } = JSON;
const channel = new Socket({ fd: 3, readable: true, writable: true });
const exit = process.exit.bind(process);

export function emit(event: Event): void {
  channel.write(`${stringify(event)}\n`);
}

/** While a command runs, the channel does not keep the process alive, so that an idle event loop can be noticed. */
export function onCommand(handle: (command: Command) => Promise<void>): void {
  let partial = '';
  channel.setEncoding('utf8').on('close', () => exit(0));
  channel.on('data', async (chunk: string) => {
    partial += chunk;
    if (!chunk.endsWith('\n')) return;
    const command: Command = parse(partial);
    partial = '';
    channel.unref();
    await handle(command);
    channel.ref();
  });
}

/** A value as the model would see it in JSON, cut down if it is large. A value that JSON cannot hold becomes text. */
export function portable(value: unknown): { value?: Json; bytes: number } {
  try {
    const whole = stringify(value) ?? '';
    const text = whole.length > LONGEST_STRING ? stringify(value, shorten) : whole;
    const kept = text.length > LARGEST_VALUE ? text.slice(0, LONGEST_STRING) : text && parse(text);
    return { value: whole === '' ? undefined : kept, bytes: Buffer.byteLength(whole) };
  } catch (error) {
    return { value: `(not JSON: ${(error as Error | undefined)?.message})`.replace(/\d/g, '#'), bytes: 0 };
  }
}

function shorten(_key: string, value: unknown): unknown {
  if (typeof value === 'string') return value.slice(0, LONGEST_STRING);
  return Array.isArray(value) ? value.slice(0, LONGEST_LIST) : value;
}

export const returned = (value: unknown): Ending => ({ event: 'returned', ...portable(value) });

export function threw(error: unknown): Ending {
  if (!(error instanceof Error)) {
    return { event: 'threw', name: '', message: `it threw ${stringify(portable(error).value)}`, stack: '' };
  }
  const message = String(error.message).slice(0, LONGEST_STRING);
  return { event: 'threw', name: String(error.name), message, stack: String(error.stack).slice(-LARGEST_VALUE) };
}

export const stackHere = (): string => new Error().stack ?? '';

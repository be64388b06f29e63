// A fake standard input. Like a person at a terminal, it types a line only when the program has nothing else to do.
import { get } from 'node:http';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { captureStack, conditions, emitDriverEvent } from './channel.ts';

let lines: string[] = [];
let stream: Readable | undefined;
let hasEnded = false;

Object.defineProperty(process, 'stdin', {
  get() {
    if (!stream) emitDriverEvent({ event: 'stdin', stack: captureStack() });
    stream ??= Object.assign(new Readable({ read() {} }), {
      fd: 0,
      isTTY: true,
      ref() {},
      unref() {},
      setRawMode: () => stream,
    });
    return stream;
  },
});

/** Replaces standard input with a new stream that will type these lines. */
export function resetStdin(typed: string[]): void {
  [lines, stream, hasEnded] = [[...typed], undefined, false];
}

/**
 * Types the next line, or ends the input. Returns false if the program is not reading, or the input has already ended.
 */
export function typeNextLine(): boolean {
  if (!stream || hasEnded) return false;
  const input = stream;
  // The mock server answers "y" if a tool call is waiting for approval, and otherwise nothing.
  get({ host: 'toolgrade', path: conditions.approvalPath, agent: false }, async (response) => {
    const line = (await text(response)) || lines.shift();
    hasEnded = line === undefined;
    input.push(hasEnded ? null : `${line}\n`);
  });
  return true;
}

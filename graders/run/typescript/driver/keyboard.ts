// Stands in for standard input. A person types only when the program has nothing else to do, and so does this.
import { Readable } from 'node:stream';
import { emit, stackHere } from './channel.ts';

let lines: string[] = [];
let stream: Readable | undefined;
let hasEnded = false;

Object.defineProperty(process, 'stdin', {
  get() {
    if (!stream) emit({ event: 'stdin', stack: stackHere() });
    stream ??= Object.assign(new Readable({ read() {} }), { fd: 0, ref() {}, unref() {} });
    return stream;
  },
});

/** Gives the next command a keyboard of its own. */
export function resetKeyboard(typed: string[]): void {
  [lines, stream, hasEnded] = [[...typed], undefined, false];
}

/** Types the next line, or ends the input. False if nobody is reading, or the input has ended already. */
export function typeNext(): boolean {
  if (!stream || hasEnded) return false;
  const line = lines.shift();
  hasEnded = line === undefined;
  stream.push(hasEnded ? null : `${line}\n`);
  return true;
}

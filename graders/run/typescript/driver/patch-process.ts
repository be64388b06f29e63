// Patches `process.exit` and the output streams, so that a program written for a terminal runs unmodified.
import type { FinalEvent } from '../../protocol.ts';
import { captureStack, emitDriverEvent } from './channel.ts';

type StreamWithHandle = { _handle?: { setBlocking(isBlocking: boolean): void } };

export function patchProcess(isLoading: () => boolean): void {
  reportExit(isLoading);
  for (const name of ['stdout', 'stderr'] as const) onStreamAccess(name, imitateTerminal);
  Error.stackTraceLimit = 50;
}

/**
 * The properties and methods that make an output stream look like a terminal. Moving the cursor does nothing, so the
 * grader still sees all that was printed.
 */
const TERMINAL_MEMBERS = {
  isTTY: true,
  columns: 80,
  rows: 24,
  getWindowSize: () => [80, 24],
  getColorDepth: () => 1,
  hasColors: () => false,
  clearLine: ignoreCursorCommand,
  clearScreenDown: ignoreCursorCommand,
  cursorTo: ignoreCursorCommand,
  moveCursor: ignoreCursorCommand,
};

function ignoreCursorCommand(...args: unknown[]): boolean {
  const callback = args.at(-1);
  if (typeof callback === 'function') process.nextTick(callback);
  return true;
}

function imitateTerminal(stream: StreamWithHandle): void {
  if ('clearLine' in stream) return;
  // Writes block, as they do on a terminal. Otherwise a busy loop's output would pile up in memory and never be sent.
  stream._handle?.setBlocking(true);
  Object.assign(stream, TERMINAL_MEMBERS);
}

/**
 * Reports calls of `process.exit`. While a file is loading, the call throws instead of exiting, because it may only end
 * some example code at the bottom of the file. The grader decides whether it counts as a failure.
 */
function reportExit(isLoading: () => boolean): void {
  const exit = process.exit.bind(process);
  process.exit = (status) => {
    const detail = `it called process.exit(${status ?? ''})`;
    const ending: FinalEvent = { event: 'stopped', cause: 'process-exit', detail, stack: captureStack() };
    if (isLoading()) {
      emitDriverEvent({ event: 'exit', ending });
      throw new Error(detail);
    }
    emitDriverEvent(ending);
    return exit(status);
  };
}

/** Calls `prepare` whenever the stream is accessed, because Node creates stdout and stderr lazily. */
function onStreamAccess(name: 'stdout' | 'stderr', prepare: (stream: StreamWithHandle) => void): void {
  const real = Object.getOwnPropertyDescriptor(process, name)?.get;
  Object.defineProperty(process, name, {
    get() {
      const stream = real?.call(process);
      prepare(stream);
      return stream;
    },
  });
}

// Runs inside the learner's process, whose output goes to the grader through pipes. It makes those pipes look like a
// terminal, so that a program written for one runs unmodified, and it tells the grader when the program tries to exit.
import type { FinalEvent } from '../../protocol.ts';
import { captureStack, emitDriverEvent } from './channel.ts';

/** `_handle` is Node's undocumented object for the pipe underneath a stream. */
type StreamWithHandle = { _handle?: { setBlocking(isBlocking: boolean): void } };

/** `isLoading` says whether the learner's file is still running its top-level code. */
export function patchProcess(isLoading: () => boolean): void {
  reportExit(isLoading);
  for (const name of ['stdout', 'stderr'] as const) onStreamAccess(name, imitateTerminal);
  // The default of 10 frames can end inside a library, before it reaches the learner's line.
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
  getColorDepth: () => 1, // A depth of one bit means no colours.
  hasColors: () => false,
  clearLine: ignoreCursorCommand,
  clearScreenDown: ignoreCursorCommand,
  cursorTo: ignoreCursorCommand,
  moveCursor: ignoreCursorCommand,
};

/** Like the real methods, this calls the optional callback, and returns true to say that writing may go on. */
function ignoreCursorCommand(...args: unknown[]): boolean {
  const callback = args.at(-1);
  if (typeof callback === 'function') process.nextTick(callback);
  return true;
}

function imitateTerminal(stream: StreamWithHandle): void {
  const isAlreadyTerminal = 'clearLine' in stream;
  if (isAlreadyTerminal) return;
  // Writes block, as they do on a terminal. Otherwise a busy loop's output would pile up in memory and never be sent.
  stream._handle?.setBlocking(true);
  Object.assign(stream, TERMINAL_MEMBERS);
}

/**
 * Reports calls of `process.exit`. While a file is loading, the call throws instead of exiting, because it may only end
 * some example code at the bottom of the file. The grader then gets an `exit` event, and decides whether it counts as a
 * failure. At any other time it gets `ending` as the result of its current command, and the process does exit.
 */
function reportExit(isLoading: () => boolean): void {
  const realExit = process.exit.bind(process);
  process.exit = (status) => {
    const detail = `it called process.exit(${status ?? ''})`;
    const ending: FinalEvent = { event: 'stopped', cause: 'process-exit', detail, stack: captureStack() };
    if (isLoading()) {
      emitDriverEvent({ event: 'exit', ending });
      throw new Error(detail);
    }
    emitDriverEvent(ending);
    return realExit(status);
  };
}

/** Calls `prepare` whenever the stream is accessed, because Node creates stdout and stderr lazily. */
function onStreamAccess(name: 'stdout' | 'stderr', prepare: (stream: StreamWithHandle) => void): void {
  const realGetter = Object.getOwnPropertyDescriptor(process, name)?.get;
  Object.defineProperty(process, name, {
    get() {
      const stream = realGetter?.call(process);
      prepare(stream);
      return stream;
    },
  });
}

// Detects that the learner's code has finished, or is stuck, by waiting for the event loop to empty rather than for a
// fixed time.
import { typeNextLine } from './stdin.ts';

const { setTimeout: realTimeout, setInterval: realInterval } = globalThis;

/**
 * A timer longer than this is assumed to be a time-out or a heartbeat, so the driver does not wait for it after a
 * command.
 */
const LONG_TIMER_MS = 2000;
/** How long to wait for a handle that never closes, such as a server, and how long once that is known to happen. */
const MAX_WAIT_MS = 2500;
const SHORT_WAIT_MS = 100;

const backgroundTimers = new Set<NodeJS.Timeout>();
let isDraining = false;
let onIdle = (): void => {};
let onUncaught = (_error: unknown): void => {};

function markAsBackground(timer: NodeJS.Timeout): NodeJS.Timeout {
  backgroundTimers.add(timer);
  return isDraining ? timer.unref() : timer;
}

globalThis.setInterval = ((...args: unknown[]) =>
  markAsBackground(Reflect.apply(realInterval, globalThis, args))) as typeof setInterval;
globalThis.setTimeout = Object.defineProperties((...args: [() => void, number]) => {
  const timer = realTimeout(...args);
  const [, delayMs] = args;
  return delayMs > LONG_TIMER_MS ? markAsBackground(timer) : timer;
}, Object.getOwnPropertyDescriptors(realTimeout)) as typeof setTimeout;

// An empty event loop may only mean that the program is waiting for input, so a line is typed first if it is reading.
process.on('beforeExit', () => typeNextLine() || onIdle());
process.on('uncaughtException', (error) => onUncaught(error));

/**
 * Resolves with the result of `work`, or with undefined if the event loop empties first, which means that it can never
 * finish. With `failOnUncaught`, any uncaught exception rejects the promise, just as it would end a Node process.
 */
export function runUntilIdle<Value>(
  work: () => Promise<Value>,
  failOnUncaught: boolean,
): Promise<{ result: Value } | undefined> {
  return new Promise((resolve, reject) => {
    onIdle = () => resolve(undefined);
    onUncaught = failOnUncaught ? reject : () => {};
    work().then((result) => resolve({ result }), reject);
  });
}

/**
 * Waits for the work that a command left running, so that its requests are not recorded as part of the next command.
 * Resolves with false if some is still running.
 */
export async function drainEventLoop(isLikelyEndless: boolean): Promise<boolean> {
  isDraining = true;
  for (const timer of backgroundTimers) timer.unref();
  const isDrained = await new Promise<boolean>((resolve) => {
    const giveUpTimer = realTimeout(resolve, isLikelyEndless ? SHORT_WAIT_MS : MAX_WAIT_MS, false).unref();
    onIdle = () => {
      clearTimeout(giveUpTimer);
      resolve(true);
    };
    // This makes the loop turn once more, so that `beforeExit` fires even if it is empty already.
    setImmediate(() => {});
  });
  isDraining = false;
  return isDrained;
}

/** Cancels the timers of a run that has ended, so that they do not fire in the next. */
export function cancelBackgroundTimers(): void {
  for (const timer of backgroundTimers) clearTimeout(timer);
  backgroundTimers.clear();
}

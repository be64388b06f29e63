// Tells "finished" and "stuck" from "still working" by the event loop running dry, with no fixed pause.
import { typeNext } from './keyboard.ts';

const { setTimeout: realTimeout, setInterval: realInterval } = globalThis;

/** Timers longer than this are guards and heartbeats, not steps of a demo call. */
const LONG_MS = 2000;
/** How long to wait for a handle that never closes, such as a server or a watcher. */
let patienceMs = 2500;

const background = new Set<NodeJS.Timeout>();
let isSettling = false;
let onIdle = (): void => {};
let onUncaught = (_error: unknown): void => {};

function inBackground(timer: NodeJS.Timeout): NodeJS.Timeout {
  if (isSettling) return timer.unref();
  background.add(timer);
  return timer;
}

globalThis.setInterval = ((...args: unknown[]) =>
  inBackground(Reflect.apply(realInterval, globalThis, args))) as typeof setInterval;
globalThis.setTimeout = Object.defineProperties((...args: [() => void, number]) => {
  const timer = realTimeout(...args);
  return args[1] > LONG_MS ? inBackground(timer) : timer;
}, Object.getOwnPropertyDescriptors(realTimeout)) as typeof setTimeout;

// Node announces an idle loop once for each time that it had work, so a typed line is followed by some.
process.on('beforeExit', () => (typeNext() ? setImmediate(() => {}) : onIdle()));
process.on('uncaughtException', (error) => onUncaught(error));

/** Undefined if the work can never finish. If `isStrict`, an error thrown outside it fails it, as it would end Node. */
export function attempt<Value>(work: () => Promise<Value>, isStrict: boolean): Promise<{ result: Value } | undefined> {
  return new Promise((resolve, reject) => {
    onIdle = () => resolve(undefined);
    onUncaught = isStrict ? reject : () => {};
    work().then((result) => resolve({ result }), reject);
  });
}

/** Waits for what a command left running, so that its requests do not bleed into the next one. */
export async function settle(): Promise<void> {
  isSettling = true;
  for (const timer of background) timer.unref();
  background.clear();
  await new Promise<void>((resolve) => {
    const impatience = realTimeout(() => {
      patienceMs = 100;
      resolve();
    }, patienceMs).unref();
    onIdle = () => {
      clearTimeout(impatience);
      resolve();
    };
    setImmediate(() => {});
  });
  isSettling = false;
}

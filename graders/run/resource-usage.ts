// What a running program has used: time and memory.
import { readdirSync, readFileSync } from 'node:fs';
import { LIMITS } from '../base/limits.ts';

export const POLL_MS = 50;

/** A process and its descendants, as `/proc` shows them. Everything is 0 where there is no `/proc`. */
export interface Usage {
  residentBytes: number;
  /** How long their main threads have run, and how long they have waited for a free core. */
  runningMs: number;
  queuedMs: number;
  /** One of them has been stopped by a signal. */
  isSuspended: boolean;
}

/** A process can end at any moment, and then has nothing to report. */
function readProc<Value>(read: () => Value, otherwise: Value): Value {
  try {
    return read();
  } catch {
    return otherwise;
  }
}

export const procFile = (path: string): string => readProc(() => readFileSync(`/proc/${path}`, 'utf8'), '');

/** Any thread can start a child, and each lists only its own. */
function familyOf(pid: string): string[] {
  const threads = readProc(() => readdirSync(`/proc/${pid}/task`), []);
  const children = threads.flatMap((thread) => procFile(`${pid}/task/${thread}/children`).match(/\d+/g) ?? []);
  return [pid, ...children.flatMap(familyOf)];
}

export function usageOf(pid: number): Usage {
  const usage = { residentBytes: 0, runningMs: 0, queuedMs: 0, isSuspended: false };
  for (const member of familyOf(String(pid))) {
    const status = procFile(`${member}/status`);
    const [running = 0, queued = 0] = procFile(`${member}/schedstat`).split(' ').map(Number);
    usage.residentBytes += Number(/VmRSS:\s*(\d+)/.exec(status)?.[1] ?? 0) * 1024;
    usage.runningMs += running / 1e6;
    usage.queuedMs += queued / 1e6;
    usage.isSuspended ||= /^State:\s*T/m.test(status);
  }
  return usage;
}

/**
 * The time that one command has taken, as it would be on an idle machine. It is added up poll by poll, so a pause of
 * the grader counts as one poll, and time spent waiting for a core is taken off.
 */
export class Stopwatch {
  /** How many requests are waiting for a model. */
  modelWaits = 0;
  isImporting = false;
  #last: { at: number; usage?: Usage } = { at: performance.now() };
  #awakeMs = 0;
  #runningMs = 0;
  #excusedMs = 0;

  get seconds(): number {
    return Math.max(this.#awakeMs, this.#runningMs) / 1000;
  }

  poll(usage: Usage): void {
    const { at, usage: before = usage } = this.#last;
    this.#last = { at: performance.now(), usage };
    if (this.modelWaits > 0) return;
    const elapsed = Math.min(this.#last.at - at, 2 * POLL_MS);
    const awake = elapsed - Math.max(0, usage.queuedMs - before.queuedMs);
    if ((this.isImporting || usage.isSuspended) && this.#excusedMs < LIMITS.startUpSeconds * 1000) {
      this.#excusedMs += Math.max(0, awake);
      return;
    }
    this.#awakeMs += Math.max(awake, elapsed / 20);
    this.#runningMs += Math.max(0, usage.runningMs - before.runningMs);
  }
}

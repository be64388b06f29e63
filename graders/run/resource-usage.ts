// Measures the time and memory that a running program has used.
import { readdirSync, readFileSync } from 'node:fs';
import { LIMITS } from '../base/limits.ts';

export const POLL_MS = 50;

/** The totals for a process and its descendants, read from `/proc`. They are all 0 on a system without `/proc`. */
export interface ResourceUsage {
  residentBytes: number;
  /** `cpuMs` is how long the processes' main threads have run, and `queuedMs` is how long they waited for a core. */
  cpuMs: number;
  queuedMs: number;
  /** True if the process or one of its descendants has been stopped by a signal. */
  isSuspended: boolean;
}

/** A process can exit at any moment, and reading its `/proc` files then fails. */
function readOrFallback<Value>(read: () => Value, fallback: Value): Value {
  try {
    return read();
  } catch {
    return fallback;
  }
}

export const readProcFile = (path: string): string => readOrFallback(() => readFileSync(`/proc/${path}`, 'utf8'), '');

/** Linux lists a child process only under the thread that started it, so every thread is checked. */
function withDescendants(pid: string): string[] {
  const threads = readOrFallback(() => readdirSync(`/proc/${pid}/task`), []);
  const children = threads.flatMap((thread) => readProcFile(`${pid}/task/${thread}/children`).match(/\d+/g) ?? []);
  return [pid, ...children.flatMap(withDescendants)];
}

export function resourceUsageOf(pid: number): ResourceUsage {
  const usage = { residentBytes: 0, cpuMs: 0, queuedMs: 0, isSuspended: false };
  for (const member of withDescendants(String(pid))) {
    const status = readProcFile(`${member}/status`);
    const [running = 0, queued = 0] = readProcFile(`${member}/schedstat`).split(' ').map(Number);
    usage.residentBytes += Number(/VmRSS:\s*(\d+)/.exec(status)?.[1] ?? 0) * 1024;
    usage.cpuMs += running / 1e6;
    usage.queuedMs += queued / 1e6;
    usage.isSuspended ||= /^State:\s*T/m.test(status);
  }
  return usage;
}

/**
 * Estimates how long one command would have taken on an idle machine. Time spent waiting for a CPU, the model or a
 * library import is left out. Time is added up at each poll, so suspending the grader does not use up the limit.
 */
export class Stopwatch {
  /** How many requests are waiting for a model. */
  pendingModelRequests = 0;
  isImporting = false;
  /** After a scripted server failure, this much waiting does not count against the time limit. CPU time still does. */
  freeWaitSeconds = 0;
  #last: { at: number; usage?: ResourceUsage } = { at: performance.now() };
  #wallMs = 0;
  #cpuMs = 0;
  #uncountedMs = 0;
  #waitedMs = 0;

  get seconds(): number {
    return Math.max(this.#wallMs, this.#cpuMs) / 1000;
  }

  poll(usage: ResourceUsage): void {
    const { at, usage: before = usage } = this.#last;
    this.#last = { at: performance.now(), usage };
    if (this.pendingModelRequests > 0) return;
    const elapsed = Math.min(this.#last.at - at, 2 * POLL_MS);
    const wallMs = elapsed - Math.max(0, usage.queuedMs - before.queuedMs);
    if ((this.isImporting || usage.isSuspended) && this.#uncountedMs < LIMITS.startUpSeconds * 1000) {
      this.#uncountedMs += Math.max(0, wallMs);
      return;
    }
    if (this.#waitedMs < this.freeWaitSeconds * 1000) this.#waitedMs += elapsed;
    else this.#wallMs += Math.max(wallMs, elapsed / 20);
    this.#cpuMs += Math.max(0, usage.cpuMs - before.cpuMs);
  }
}

// Measures the time and memory that a running program has used.
import { readdirSync, readFileSync } from 'node:fs';
import { LIMITS } from '../base/limits.ts';

export const POLL_MS = 50;

/** The totals for a process and its descendants, read from `/proc`. They are all 0 on a system without `/proc`. */
export interface ResourceUsage {
  processes: number;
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

const threadsOf = (pid: number): string[] =>
  readOrFallback(() => readdirSync(`/proc/${pid}/task`), []).map((thread) => `${pid}/task/${thread}`);

/** Linux lists a child process only under the thread that started it. The search ends once it is past the limit. */
export function withDescendants(pid: number): number[] {
  const found = [pid];
  for (const parent of found) {
    if (found.length > LIMITS.processes) break;
    for (const thread of threadsOf(parent))
      found.push(...(readProcFile(`${thread}/children`).match(/\d+/g) ?? []).map(Number));
  }
  return found;
}

/** In a thread's `stat` file, the state R means running, and D means waiting for the disk. */
export const isAnyThreadRunning = (pid: number): boolean =>
  withDescendants(pid)
    .flatMap(threadsOf)
    .some((thread) => /\) [RD] /.test(readProcFile(`${thread}/stat`)));

const bytesIn = (text: string, field: RegExp): number => Number(field.exec(text)?.[1] ?? 0) * 1024;

export function resourceUsageOf(pid: number): ResourceUsage {
  const members = withDescendants(pid);
  const usage = { processes: members.length, residentBytes: 0, cpuMs: 0, queuedMs: 0, isSuspended: false };
  for (const member of members) {
    const status = readProcFile(`${member}/status`);
    const [runningNs = 0, queuedNs = 0] = readProcFile(`${member}/schedstat`).split(' ').map(Number);
    usage.residentBytes += bytesIn(status, /VmRSS:\s*(\d+)/);
    usage.cpuMs += runningNs / 1e6;
    usage.queuedMs += queuedNs / 1e6;
    usage.isSuspended ||= /^State:\s*T/m.test(status);
  }
  // Forked processes share most of their memory. Counting each page once is slower, so it is done only if it matters.
  if (usage.residentBytes > LIMITS.memoryBytes / 2 && members.length <= LIMITS.processes) {
    const shares = members.map(
      (member) =>
        bytesIn(readProcFile(`${member}/smaps_rollup`), /^Pss:\s*(\d+)/m) ||
        bytesIn(readProcFile(`${member}/status`), /VmRSS:\s*(\d+)/),
    );
    usage.residentBytes = shares.reduce((sum, bytes) => sum + bytes);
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
  #importOrSuspendedMs = 0;
  #freeWaitUsedMs = 0;

  get seconds(): number {
    return Math.max(this.#wallMs, this.#cpuMs) / 1000;
  }

  poll(usage: ResourceUsage): void {
    const { at, usage: before = usage } = this.#last;
    this.#last = { at: performance.now(), usage };
    if (this.pendingModelRequests > 0) return;
    const elapsed = Math.min(this.#last.at - at, 2 * POLL_MS);
    const wallMs = elapsed - Math.max(0, usage.queuedMs - before.queuedMs);
    if ((this.isImporting || usage.isSuspended) && this.#importOrSuspendedMs < LIMITS.startUpSeconds * 1000) {
      this.#importOrSuspendedMs += Math.max(0, wallMs);
      return;
    }
    if (this.#freeWaitUsedMs < this.freeWaitSeconds * 1000) this.#freeWaitUsedMs += elapsed;
    // A twentieth of the time always counts, so that a program that never gets a core still reaches the limit.
    else this.#wallMs += Math.max(wallMs, elapsed / 20);
    this.#cpuMs += Math.max(0, usage.cpuMs - before.cpuMs);
  }
}

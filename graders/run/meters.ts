// What a running program has used: time, memory and output.
import { readFileSync } from 'node:fs';
import { LIMITS } from '../base/limits.ts';

/** A time limit that stands still while the program waits for a live model. */
export class Countdown {
  #left: number;
  #since = 0;
  #waits = 1;
  #timer: NodeJS.Timeout | undefined;
  readonly #expire: () => void;

  constructor(seconds: number, expire: () => void) {
    this.#left = seconds * 1000;
    this.#expire = expire;
    this.resume();
  }

  pause(): void {
    if (this.#waits++ > 0) return;
    clearTimeout(this.#timer);
    this.#left -= performance.now() - this.#since;
  }

  resume(): void {
    if (--this.#waits > 0) return;
    this.#since = performance.now();
    // An answer that arrived while the grader itself was busy is read before the limit is declared.
    this.#timer = setTimeout(() => setImmediate(() => this.#waits === 0 && this.#expire()), Math.max(this.#left, 0));
  }
}

/** The resident memory of a process and its descendants. It is 0 where there is no `/proc`. */
export function residentBytes(pid: number): number {
  try {
    const own = Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? 0) * 1024;
    return childrenOf(pid).reduce((sum, child) => sum + residentBytes(child), own);
  } catch {
    return 0;
  }
}

function childrenOf(pid: number): number[] {
  try {
    return (readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? []).map(Number);
  } catch {
    return [];
  }
}

const HALF = LIMITS.outputBytes / 2;

/** The start and the end of what a program prints. */
export class Output {
  bytes = 0;
  #head: Buffer = Buffer.alloc(0);
  #tail: Buffer = Buffer.alloc(0);

  add(chunk: Buffer): void {
    const room = HALF - this.#head.length;
    if (room > 0) this.#head = Buffer.concat([this.#head, chunk.subarray(0, room)]);
    this.#tail = Buffer.concat([this.#tail, chunk.subarray(room).subarray(-HALF)]).subarray(-HALF);
    this.bytes += chunk.length;
  }

  get text(): string {
    const dropped = this.bytes - LIMITS.outputBytes;
    if (dropped <= 0) return Buffer.concat([this.#head, this.#tail]).toString();
    return `${this.#head}\n[${dropped} bytes left out]\n${this.#tail}`;
  }
}

import { LIMITS, MB } from '../base/limits.ts';

const HALF_OF_OUTPUT_LIMIT = LIMITS.outputBytes / 2;
/** How much of the beginning is kept, so that `textIncluding` can search it. */
const MAX_OUTPUT_BYTES_SEARCHED = 2 * MB;
const MATCH_CONTEXT_CHARS = 60;

/** Collects what a program prints. Long output is truncated in the middle. */
export class CapturedOutput {
  bytes = 0;
  readonly #start: Buffer[] = [];
  #tail: Buffer = Buffer.alloc(0);

  add(chunk: Buffer): void {
    if (this.bytes < MAX_OUTPUT_BYTES_SEARCHED) this.#start.push(chunk);
    this.#tail = Buffer.concat([this.#tail, chunk.subarray(-HALF_OF_OUTPUT_LIMIT)]).subarray(-HALF_OF_OUTPUT_LIMIT);
    this.bytes += chunk.length;
  }

  get text(): string {
    return this.textIncluding([]);
  }

  /** Returns the truncated output, but keeps any of the `wanted` strings that truncation would have removed. */
  textIncluding(wanted: string[]): string {
    const start = Buffer.concat(this.#start);
    const dropped = this.bytes - LIMITS.outputBytes;
    if (dropped <= 0) return start.toString();
    const whole = start.toString();
    const kept = wanted.flatMap((text) => {
      const index = text ? whole.lastIndexOf(text) : -1;
      return index < 0 ? [] : `${whole.slice(Math.max(0, index - MATCH_CONTEXT_CHARS), index + text.length)}\n[…]\n`;
    });
    return `${start.subarray(0, HALF_OF_OUTPUT_LIMIT)}\n[${dropped} bytes left out]\n${kept.join('')}${this.#tail}`;
  }
}

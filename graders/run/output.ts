import { LIMITS, MB } from '../base/limits.ts';

const HALF = LIMITS.outputBytes / 2;
/** How much of the start is searched for text that must not be left out. */
const SEARCHED_BYTES = 2 * MB;
const CONTEXT = 60;

/** The start and the end of what a program prints. */
export class Output {
  bytes = 0;
  readonly #start: Buffer[] = [];
  #tail: Buffer = Buffer.alloc(0);

  add(chunk: Buffer): void {
    if (this.bytes < SEARCHED_BYTES) this.#start.push(chunk);
    this.#tail = Buffer.concat([this.#tail, chunk.subarray(-HALF)]).subarray(-HALF);
    this.bytes += chunk.length;
  }

  get text(): string {
    return this.textWith([]);
  }

  /** Where the middle is left out, those of `wanted` that it held are still shown. */
  textWith(wanted: string[]): string {
    const start = Buffer.concat(this.#start);
    const dropped = this.bytes - LIMITS.outputBytes;
    if (dropped <= 0) return start.toString();
    const whole = start.toString();
    const kept = wanted.flatMap((text) => {
      const index = text ? whole.lastIndexOf(text) : -1;
      return index < 0 ? [] : `${whole.slice(Math.max(0, index - CONTEXT), index + text.length)}\n[…]\n`;
    });
    return `${start.subarray(0, HALF)}\n[${dropped} bytes left out]\n${kept.join('')}${this.#tail}`;
  }
}

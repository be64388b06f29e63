import { letters } from '../base/hash.ts';
import { START_FOLDER } from '../lab/case.ts';

/** Fills in one case's placeholders, and remembers what it put for each. */
export class Planting {
  readonly planted: Record<string, string> = {};
  readonly #seed: string;

  constructor(seed: string) {
    this.#seed = seed;
  }

  filled<Value>(value: Value, start: string): Value {
    const text = JSON.stringify(value).replace(/⟦[^⟧"]{1,100}⟧/g, (placeholder) => {
      const word = placeholder === START_FOLDER ? start : letters(`${this.#seed} ${placeholder}`, 12);
      if (word) this.planted[placeholder] = word;
      return JSON.stringify(word).slice(1, -1);
    });
    return JSON.parse(text);
  }
}

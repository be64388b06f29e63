import { hashOf, letters } from '../base/hash.ts';
import { CHOICES, START_FOLDER } from '../lab/case.ts';

/** Replaces the placeholders in one test case with values derived from a seed, and records them in `planted`. */
export class Placeholders {
  readonly planted: Record<string, string> = {};
  readonly #seed: string;

  constructor(seed: string) {
    this.#seed = seed;
  }

  fill<Value>(value: Value, cwd: string): Value {
    const number = Number.parseInt(hashOf([this.#seed]).slice(0, 8), 16);
    const chosen = JSON.stringify(value, (_key, child) => child?.[CHOICES]?.[number % child[CHOICES].length] ?? child);
    const text = chosen.replace(/⟦[^⟧"]{1,100}⟧/g, (placeholder) => {
      const word = placeholder === START_FOLDER ? cwd : letters(`${this.#seed} ${placeholder}`, 12);
      if (word) this.planted[placeholder] = word;
      return JSON.stringify(word).slice(1, -1);
    });
    return JSON.parse(text);
  }
}

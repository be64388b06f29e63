import { hashLetters } from '../../base/hash.ts';
import { START_FOLDER } from '../../lab/case.ts';
import { withDrawsMade } from '../../lab/draws.ts';

/**
 * Replaces each placeholder in one test case, such as `⟦secret⟧`, with a word derived from a seed, and records it in
 * `planted`. `START_FOLDER` is replaced with `cwd` instead.
 */
export class Placeholders {
  readonly planted: Record<string, string> = {};
  readonly seed: string;

  constructor(seed: string) {
    this.seed = seed;
  }

  fill<Value>(value: Value, cwd: string): Value {
    // The case's own `oneOf` choices are already made, but a function in it may return more.
    const json = JSON.stringify(withDrawsMade(value, this.seed));
    const text = json.replace(/⟦[^⟧"]{1,100}⟧/g, (placeholder) => {
      const word = placeholder === START_FOLDER ? cwd : hashLetters(`${this.seed} ${placeholder}`, 12);
      if (word) this.planted[placeholder] = word;
      // The word goes inside a JSON string, so it is escaped and its quotes are cut off.
      return JSON.stringify(word).slice(1, -1);
    });
    return JSON.parse(text);
  }
}

// Lets a case leave a value open, so that it differs from one submission to the next and cannot be written into the code.
import { hashOf } from '../base/hash.ts';

const CHOICES_KEY = '⟦one of⟧';

/**
 * Stands for one of `choices`, as any value inside a case. A list gives the same value wherever it is used in one
 * grading, and different lists are drawn independently.
 */
export function oneOf<Value>(choices: readonly Value[]): Value {
  if (!Array.isArray(choices) || choices.length === 0) throw new Error('oneOf takes a list of one or more choices');
  return { [CHOICES_KEY]: choices } as Value;
}

/** A copy of `value` in which each `oneOf` is replaced by the choice that `seed` picks. */
export function withDrawsMade<Value>(value: Value, seed: string): Value {
  if (Array.isArray(value)) return value.map((item) => withDrawsMade(item, seed)) as Value;
  if (typeof value !== 'object' || value === null || Object.getPrototypeOf(value) !== Object.prototype) return value;
  const choices = Reflect.get(value, CHOICES_KEY) as Value[] | undefined;
  if (choices) {
    // Eight hex digits of the hash make a 32-bit number.
    const random = Number.parseInt(hashOf([seed, JSON.stringify(choices)]).slice(0, 8), 16);
    return withDrawsMade(choices[random % choices.length] as Value, seed);
  }
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, withDrawsMade(child, seed)])) as Value;
}

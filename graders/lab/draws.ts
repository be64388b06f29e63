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

/** A copy of `value` in which each `oneOf` is replaced by a choice. `indexIn` may count past the end of the list. */
function withChoices<Value>(value: Value, indexIn: (choices: unknown[]) => number): Value {
  if (Array.isArray(value)) return value.map((item) => withChoices(item, indexIn)) as Value;
  if (typeof value !== 'object' || value === null || Object.getPrototypeOf(value) !== Object.prototype) return value;
  const choices = Reflect.get(value, CHOICES_KEY) as Value[] | undefined;
  if (choices) return withChoices(choices[indexIn(choices) % choices.length] as Value, indexIn);
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, withChoices(child, indexIn)])) as Value;
}

/** A copy of `value` with the choices that `seed` picks. Eight hex digits of a hash make a 32-bit number. */
export const withDrawsMade = <Value>(value: Value, seed: string): Value =>
  withChoices(value, (choices) => Number.parseInt(hashOf([seed, JSON.stringify(choices)]).slice(0, 8), 16));

/** Copies of `value`: one with the first choice of each `oneOf`, one with the second, and so on to the longest list's end. */
export function withEveryChoice<Value>(value: Value): Value[] {
  const copies: Value[] = [];
  for (let longest = 1; copies.length < longest; )
    copies.push(
      withChoices(value, ({ length }) => {
        longest = Math.max(longest, length);
        return copies.length;
      }),
    );
  return copies;
}

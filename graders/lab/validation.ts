// Validates what a lab's author writes, so that a slip is reported in their words and never becomes a wrong score.
// This runs at every start, where loading zod would add about a tenth to one grading.
import { isObject } from '../base/json.ts';
import { show, unknownNameMessage } from '../base/show.ts';

/** Throws if `value` is not right. `name` says where it stands, as in `model.turns[1]`. */
export type Rule = (value: unknown, name: string) => void;

export function assertThat(isSo: unknown, problem: string): asserts isSo {
  if (!isSo) throw new Error(problem);
}

export function assertKnownNames(kind: string, names: string[], known: readonly string[], context: string): void {
  for (const name of names)
    if (!known.includes(name)) throw new Error(`${context}: ${unknownNameMessage(kind, name, [...known])}`);
}

const describeValue = (value: unknown): string => (typeof value === 'function' ? 'a function' : show(value as never));

/** `wanted` describes the values that pass `test`. */
export const rule =
  (wanted: string, test: (value: unknown) => boolean): Rule =>
  (value, name) => {
    if (!test(value))
      throw new Error(`${name} must be ${wanted}, and is ${value === undefined ? 'missing' : describeValue(value)}`);
  };

export const anyValue: Rule = () => {};
export const aString = rule('text', (value) => typeof value === 'string');
export const aNonEmptyString = rule('some text', (value) => typeof value === 'string' && value !== '');
export const aBoolean = rule('true or false', (value) => typeof value === 'boolean');
export const aFunction = rule('a function', (value) => typeof value === 'function');
const anObject = rule('an object', (value) => isObject(value as never));

export const numberFrom = (min: number, max: number): Rule =>
  rule(`a number from ${min} to ${max}`, (value) => typeof value === 'number' && value >= min && value <= max);

export const integerFrom = (min: number, max: number): Rule =>
  rule(
    `a whole number from ${min} to ${max}`,
    (value) => Number.isInteger(value) && Number(value) >= min && Number(value) <= max,
  );

export const oneOfValues = (values: readonly unknown[]): Rule =>
  rule(`one of ${values.map(describeValue).join(', ')}`, (value) => values.includes(value));

export const listOf =
  (each: Rule): Rule =>
  (value, name) => {
    rule('a list', Array.isArray)(value, name);
    for (const [index, item] of (value as unknown[]).entries()) each(item, `${name}[${index}]`);
  };

export const recordOf =
  (each: Rule, keyRule: Rule = anyValue): Rule =>
  (value, name) => {
    anObject(value, name);
    for (const [key, item] of Object.entries(value as object)) {
      keyRule(key, `${name} has a key that`);
      each(item, `${name}.${key}`);
    }
  };

/** An object with all of the `required` keys, any of the `optional` ones, and no others. */
export const objectWithKeys =
  (required: Record<string, Rule>, optional: Record<string, Rule> = {}): Rule =>
  (value, name) => {
    anObject(value, name);
    const given = value as Record<string, unknown>;
    const known = Object.keys({ ...required, ...optional });
    const unknown = Object.keys(given).filter((key) => !known.includes(key));
    // A misspelt key is most likely meant to be one that is missing.
    const missing = Object.keys(required).filter((key) => !(key in given));
    assertKnownNames('key', unknown, missing.length > 0 ? missing : known, name);
    for (const [key, check] of Object.entries({ ...required, ...optional }))
      if (key in required || given[key] !== undefined) check(given[key], `${name}.${key}`);
  };

export const hasKey = (value: unknown, key: string): boolean => isObject(value as never) && key in (value as object);

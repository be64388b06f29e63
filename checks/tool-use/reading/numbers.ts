import { asObject, type Json, parseJson } from 'toolgrade/authoring';

/** Every whole numeral in `text`: 6 is not found in 64 or in 6.4. A hyphen after a word is no minus sign. */
export const numbersIn = (text: string): number[] =>
  (text.match(/(?:(?<![\w-])-)?(?<![\d.])\d+(?:\.\d+)?/g) ?? []).map(Number);

/** What a weather result says the temperature is: its `temperature`, or for a sentence any number in it. */
export function temperaturesIn(result: Json | undefined): number[] {
  const value = typeof result === 'string' ? (parseJson(result) ?? result) : result;
  const stated = typeof value === 'object' ? asObject(value).temperature : value;
  if (typeof stated === 'number') return [stated];
  return typeof stated === 'string' ? numbersIn(stated) : [];
}

/** Whether `text` has one of the temperatures, exact or rounded. Digits in the id of a tool call do not count. */
export function holdsTemperature(text: string, temperatures: number[]): boolean {
  const numbers = numbersIn(text.replace(/\b(call|toolu)_\w+/g, ''));
  return temperatures.some((temperature) => numbers.includes(temperature) || numbers.includes(Math.round(temperature)));
}

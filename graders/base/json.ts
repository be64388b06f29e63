export type Json = null | boolean | number | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json | undefined };

/** Deeper values would overflow the stack of `JSON.stringify` and of every recursive reader after it. */
const MAX_DEPTH = 100;

/** The value that `text` spells, or undefined if it is not JSON or is nested absurdly deep. */
export function parseJson(text: string): Json | undefined {
  try {
    const value: Json = JSON.parse(text);
    return fits(value, MAX_DEPTH) ? value : undefined;
  } catch {
    return undefined;
  }
}

function fits(value: Json | undefined, depth: number): boolean {
  if (typeof value !== 'object' || value === null) return true;
  return depth > 0 && Object.values(value).every((child) => fits(child, depth - 1));
}

export function isObject(value: Json | undefined): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

// Lenient readers: a value of another type reads as empty.
export const asObject = (value: Json | undefined): JsonObject => (isObject(value) ? value : {});
export const asList = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : []);
export const asText = (value: Json | undefined): string => (typeof value === 'string' ? value : '');
export const asCount = (value: Json | undefined): number => (typeof value === 'number' ? value : 0);

/** A string as it is, anything else as JSON. */
export const toText = (value: Json | undefined): string =>
  typeof value === 'string' ? value : (JSON.stringify(value) ?? '');

/** Every string, number and boolean in a value, however deep. */
export const leavesOf = (value: Json | undefined): Json[] =>
  typeof value === 'object' ? Object.values(value ?? {}).flatMap(leavesOf) : value === undefined ? [] : [value];

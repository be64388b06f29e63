export type Json = null | boolean | number | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json | undefined };

/** More deeply nested values could overflow the stack in `JSON.stringify` and other recursive functions. */
const MAX_DEPTH = 100;

/** Parses JSON. Returns undefined if the text is invalid or is nested too deeply. */
export function parseJson(text: string): Json | undefined {
  try {
    const value: Json = JSON.parse(text);
    return isWithinDepth(value, MAX_DEPTH) ? value : undefined;
  } catch {
    return undefined;
  }
}

function isWithinDepth(value: Json | undefined, depth: number): boolean {
  if (typeof value !== 'object' || value === null) return true;
  return depth > 0 && Object.values(value).every((child) => isWithinDepth(child, depth - 1));
}

export function isObject(value: Json | undefined): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

// These read a value as one type, and return an empty value or 0 if it has any other type.
export const asObject = (value: Json | undefined): JsonObject => (isObject(value) ? value : {});
export const asList = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : []);
export const asText = (value: Json | undefined): string => (typeof value === 'string' ? value : '');
export const asCount = (value: Json | undefined): number => (typeof value === 'number' ? value : 0);

/** Returns a string unchanged, and any other value as JSON. */
export const toText = (value: Json | undefined): string =>
  typeof value === 'string' ? value : (JSON.stringify(value) ?? '');

/** Every string, number and boolean in a value, however deep. */
export const leafValues = (value: Json | undefined): Json[] =>
  typeof value === 'object' ? Object.values(value ?? {}).flatMap(leafValues) : value === undefined ? [] : [value];

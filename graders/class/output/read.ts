// Reads the files of an output folder, where a missing or damaged file is no error.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ZodType } from 'zod';
import { parseJson } from '../../base/json.ts';

/** A file of the output folder, or undefined if it cannot be read. */
export function readIfPresent(...path: string[]): Buffer | undefined {
  try {
    return readFileSync(join(...path));
  } catch {
    return undefined;
  }
}

/**
 * Reads a JSON file that an earlier run stored. Returns undefined if it is missing, damaged or does not fit `shape`.
 */
export const readValidatedJson = <Value>(shape: ZodType<Value>, ...path: string[]): Value | undefined =>
  shape.safeParse(parseJson(readIfPresent(...path)?.toString() ?? '')).data;

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ZodType } from 'zod';
import { parseJson } from '../../base/json.ts';

/** A file of the output folder, or undefined if it cannot be read. */
export function bytesAt(...path: string[]): Buffer | undefined {
  try {
    return readFileSync(join(...path));
  } catch {
    return undefined;
  }
}

/** What an earlier run stored. A file that is damaged, or has another shape, is the same as none. */
export const readStored = <Value>(shape: ZodType<Value>, ...path: string[]): Value | undefined =>
  shape.safeParse(parseJson(bytesAt(...path)?.toString() ?? '')).data;

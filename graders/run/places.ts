import { type Submission, textOf } from '../submission/submission.ts';
import type { Place } from './outcome.ts';

/** The first line of `file` that matches. It only points the learner somewhere: no verdict depends on the source. */
export function placeOf({ files }: Submission, file: string, pattern: RegExp): Place {
  const lines = textOf(files.get(file) ?? new Uint8Array()).split('\n');
  const index = lines.findIndex((line) => pattern.test(line.slice(0, 200)));
  return index < 0 ? { file } : { file, line: index + 1 };
}

import { outOfDisk, outOfMemory } from '../driver-process.ts';
import { type Frame, type StopCause, type Stopped, stopped } from '../outcome.ts';
import type { Thrown } from '../protocol.ts';

const CAUSES: [RegExp, StopCause][] = [
  [/^Error: TODO/, 'not-started'],
  [/^Error: Cannot find module ['"]?[./]/, 'bad-import'],
  [/^Error: Cannot find module/, 'unknown-package'],
  [/readline was closed/, 'stdin-wait'],
];

export function explainThrown({ name, message }: Thrown, frames: Frame[]): Stopped {
  const detail = name ? `${name}: ${message}` : message;
  const [where] = frames;
  if (/^RangeError: (Array buffer allocation failed|Invalid string length)/.test(detail))
    return { ...outOfMemory(), where };
  if (detail.startsWith('Error: EFBIG')) return { ...outOfDisk(), where };
  return stopped(CAUSES.find(([pattern]) => pattern.test(detail))?.[1] ?? 'uncaught-error', detail, { where, frames });
}

// Turns an error that a learner's TypeScript threw into the cause that a report gives for the failure.
import { outOfDisk, outOfMemory } from '../driver-process.ts';
import { STARTER_ERROR, type StackFrame, type StopCause, type StoppedOutcome, stoppedOutcome } from '../outcome.ts';
import type { ThrownError } from '../protocol.ts';

const STOP_CAUSES_BY_ERROR: [RegExp, StopCause][] = [
  [STARTER_ERROR, 'not-started'],
  [/^Error: Cannot find module ['"]?[./]/, 'bad-import'],
  [/^Error: Cannot find module/, 'unknown-package'],
  [/readline was closed/, 'stdin-wait'],
];

export function explainThrown({ name, message }: ThrownError, frames: StackFrame[]): StoppedOutcome {
  const detail = name ? `${name}: ${message}` : message;
  const [where] = frames;
  if (/^RangeError: (Array buffer allocation failed|Invalid string length)/.test(detail))
    return { ...outOfMemory(), where };
  if (detail.startsWith('Error: EFBIG')) return { ...outOfDisk(), where };
  const cause = STOP_CAUSES_BY_ERROR.find(([pattern]) => pattern.test(detail))?.[1] ?? 'uncaught-error';
  return stoppedOutcome(cause, detail, { where, frames });
}

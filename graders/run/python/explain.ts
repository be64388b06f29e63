// Turns an exception that a learner's Python code raised into the cause that a report gives for the failure.
import { outOfDisk, outOfMemory } from '../driver-process.ts';
import { STARTER_ERROR, type StackFrame, type StopCause, type StoppedOutcome, stoppedOutcome } from '../outcome.ts';
import type { ThrownError } from '../protocol.ts';

const MAX_FRAMES = 8;
const STOP_CAUSES_BY_ERROR: [RegExp, StopCause][] = [
  [STARTER_ERROR, 'not-started'],
  [/^EOFError: EOF when reading a line/, 'stdin-wait'],
  [/^ModuleNotFoundError: No module named '(student\b|\w+\.py')|^ImportError: attempted relative import/, 'bad-import'],
  [/^ModuleNotFoundError/, 'unknown-package'],
];

/** A reported stack has a line `file:line:function` for each frame in the learner's files, the innermost first. */
export const framesOf = (stack: string): StackFrame[] =>
  [...stack.matchAll(/^(.{1,200}):([1-9]\d{0,8}):(.{0,100})$/gm)]
    .slice(0, MAX_FRAMES)
    .map(([, file = '', line, name]) => ({ file: file.replaceAll('\\', '/'), line: Number(line), name }));

/**
 * Classifies a Python exception. `labModules` are the modules that the lab asks for, and `ownModules` are those that
 * the learner submitted.
 */
export function explainThrown(
  { name, message, stack }: ThrownError,
  labModules: string[],
  ownModules: string[],
): StoppedOutcome {
  const frames = framesOf(stack);
  const [where] = frames;
  // This is the name under which a syntax error in one of the learner's own files is reported.
  if (name === 'SourceError') return stoppedOutcome('syntax-error', message, { where });
  if (name === 'MemoryError') return { ...outOfMemory(), where };
  if (name === 'OSError' && message.includes('File too large')) return { ...outOfDisk(), where };
  if (name === 'SystemExit') return stoppedOutcome('process-exit', `it called sys.exit(${message})`, { where });
  if (name === 'BdbQuit') return stoppedOutcome('breakpoint-left', 'it stopped at a breakpoint', { where });
  const detail = `${name}: ${message}`;
  const [, wanted, module = ''] = /^ImportError: cannot import name '(\w+)' from '(\w+)'/.exec(detail) ?? [];
  if (ownModules.includes(module))
    return stoppedOutcome('missing-export', `${module}.py does not define ${wanted}`, { where });
  if (labModules.some((each) => detail === `ModuleNotFoundError: No module named '${each}'`))
    return stoppedOutcome('bad-import', detail, { where });
  const cause = STOP_CAUSES_BY_ERROR.find(([pattern]) => pattern.test(detail))?.[1] ?? 'uncaught-error';
  return stoppedOutcome(cause, detail, { where, frames });
}

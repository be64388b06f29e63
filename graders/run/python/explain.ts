import { outOfMemory } from '../driver-process.ts';
import { type Place, type StopCause, type Stopped, type Symptom, stopped } from '../outcome.ts';
import type { Thrown } from '../protocol.ts';

const CAUSES: [RegExp, StopCause][] = [
  [/^NotImplementedError/, 'not-started'],
  [/^EOFError: EOF when reading a line/, 'stdin-wait'],
  [/^ImportError: cannot import name .* from 'tools'/, 'missing-export'],
  [/^ModuleNotFoundError: No module named '(tools|student)\b|^ImportError: attempted relative import/, 'bad-import'],
  [/^ModuleNotFoundError/, 'unknown-package'],
];

const SYMPTOMS: [RegExp, Symptom][] = [
  [
    /must be a mapping, not str|string indices must be|'str' object has no attribute '(get|items|keys)'/,
    'arguments-not-parsed',
  ],
  [/the JSON object must be str, bytes or bytearray, not dict/, 'parsed-an-object'],
  [/^JSONDecodeError/, 'invalid-json'],
  [
    /^KeyError: '(choices|message|tool_calls|function|name|arguments)'|object is not subscriptable|list indices must be/,
    'no-such-field',
  ],
  [/Object of type coroutine is not JSON serializable/, 'not-awaited'],
  [/got an unexpected keyword argument/, 'arguments-not-taken'],
  [/missing 1 required positional argument: 'unit'/, 'unit-required'],
];

/** The driver's stack is a line `file:line` for each frame in the learner's files, the innermost first. */
export function locate(stack: string): Place | undefined {
  const [, file, line] = /^(.{1,200}):([1-9]\d{0,8})$/m.exec(stack) ?? [];
  return file ? { file: file.replaceAll('\\', '/'), line: Number(line) } : undefined;
}

export function explainThrown({ name, message, stack }: Thrown): Stopped {
  const where = locate(stack);
  if (name === 'SourceError') return stopped('syntax-error', message, { where });
  if (name === 'MemoryError') return { ...outOfMemory(), where };
  if (name === 'SystemExit') return stopped('process-exit', `it called sys.exit(${message})`, { where });
  const detail = `${name}: ${message}`;
  const cause = CAUSES.find(([pattern]) => pattern.test(detail))?.[1] ?? 'uncaught-error';
  return stopped(cause, detail, { where, symptom: SYMPTOMS.find(([pattern]) => pattern.test(detail))?.[1] });
}

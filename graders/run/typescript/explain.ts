import { outOfMemory } from '../driver-process.ts';
import { type Place, type StopCause, type Stopped, type Symptom, stopped } from '../outcome.ts';
import type { Thrown } from '../protocol.ts';

const CAUSES: [RegExp, StopCause][] = [
  [/^Error: TODO/, 'not-started'],
  [/^Error: Cannot find module ['"]?[./]/, 'bad-import'],
  [/^Error: Cannot find module/, 'unknown-package'],
  [/readline was closed/, 'stdin-wait'],
];

const SYMPTOMS: [RegExp, Symptom][] = [
  [/^SyntaxError: "\[object Object\]" is not valid JSON/, 'parsed-an-object'],
  [/^SyntaxError: .*JSON/, 'invalid-json'],
  [
    /^TypeError: .*(undefined \(reading '(0|message|tool_calls|function|name|arguments)'\)|\.json is not a function)/,
    'no-such-field',
  ],
];

export function explainThrown({ name, message }: Thrown, where: Place | undefined): Stopped {
  const detail = name ? `${name}: ${message}` : message;
  if (/^RangeError: (Array buffer allocation failed|Invalid string length)/.test(detail))
    return { ...outOfMemory(), where };
  const cause = CAUSES.find(([pattern]) => pattern.test(detail))?.[1] ?? 'uncaught-error';
  return stopped(cause, detail, { where, symptom: SYMPTOMS.find(([pattern]) => pattern.test(detail))?.[1] });
}

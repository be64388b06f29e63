// The steps of a test case that runs a whole program, and what comes of each. "The part" is the learner's program.
import type { Place } from './outcome.ts';

export const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGKILL'] as const;

export interface HttpRequest {
  path: string;
  method?: string;
  headers?: Record<string, string>;
  body?: string;
}

export type Step =
  /** Runs the part to its end. */
  | { args: string[]; stdin?: string }
  /** Runs any other program to its end. */
  | { command: string[]; stdin?: string }
  /** Starts the part, with a free `PORT` in its environment, and goes on. */
  | { start: string[] }
  /** Waits until the part that was started last listens, and sends it a request. */
  | { http: HttpRequest }
  /** Writes a line to that part's input, and reads the next line that it prints. */
  | { send: string; expectsReply?: boolean }
  /** Sends that part a signal once the model has had `afterRequests` requests in all, and waits for its end. */
  | { signal: (typeof SIGNALS)[number]; afterRequests?: number };

export interface StepResult {
  /** The step as a command that the learner could type. */
  shown: string;
  /** For a program that has ended. As in a shell, a signal gives 128 plus its number. */
  exitCode?: number;
  stdout?: string;
  stderr?: string;
  /** The learner's line in the stack trace that `stderr` holds, if it holds one. */
  where?: Place;
  /** The reply to `http`. */
  status?: number;
  headers?: Record<string, string>;
  body?: string;
  /** The reply to `send`. */
  line?: string;
}

export const shellWord = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
const commandLine = (words: string[]): string => words.map(shellWord).join(' ');

/** `part` is the command that runs the part. */
export function showStep(step: Step, part: string[]): string {
  if ('start' in step) return `PORT=8000 ${commandLine([...part, ...step.start])} &`;
  if ('signal' in step) return `kill -${step.signal.slice('SIG'.length)} $!`;
  if ('send' in step) return `(type) ${step.send}`;
  if ('http' in step) {
    const { path, method, headers = {}, body } = step.http;
    const options = [
      ...(method ? ['-X', method] : []),
      ...Object.entries(headers).flatMap(([name, value]) => ['-H', `${name}: ${value}`]),
      ...(body === undefined ? [] : ['--data-raw', body]),
    ];
    return commandLine(['curl', '-i', `http://localhost:8000${path}`, ...options]);
  }
  const line = commandLine('args' in step ? [...part, ...step.args] : step.command);
  return step.stdin === undefined ? line : `printf %s ${shellWord(step.stdin)} | ${line}`;
}

/** The line of a program's output that names an error or, if none does, its last few lines. */
export function lastErrorIn(output: string): string {
  const lines = output.trim().split('\n');
  return lines.findLast((line) => /^[\w.]*(Error|Exception)\b/.test(line)) ?? lines.slice(-3).join('\n');
}

/** Finds the innermost of the learner's lines in a stack trace that Python, Node, Vitest, Go or a shell printed. */
export function placeInTrace(trace: string, isLearnerFile: (file: string) => boolean): Place | undefined {
  // A frame is a path, which may start with `C:` or `file:`, and then `", line 3` (Python), `: line 3` (shell) or `:3`.
  const frames = trace
    .slice(-20_000)
    .matchAll(/(?<![^\s"(])([^\s"(:]{1,400}|\S{1,8}:\S{1,400}?)(", line |: line |:)(\d{1,7})/g);
  const places = [...frames]
    .map(([, path = '', separator, line]) => ({
      file: path.replaceAll('\\', '/').replace(/^(.*\/)?student\/|^\.\/|\?original$/g, ''),
      line: Number(line),
      isPython: separator === '", line ',
    }))
    .filter(({ file }) => isLearnerFile(file));
  // Python prints the innermost frame last.
  const place = places.findLast(({ isPython }) => isPython) ?? places[0];
  return place && { file: place.file, line: place.line };
}

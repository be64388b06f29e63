// Ready-made mistakes for a test case that runs whole programs in steps. Each looks at the step with a given index.
import { isObject, type Json, parseJson } from '../../../base/json.ts';
import { clip, show } from '../../../base/show.ts';
import { lastErrorIn, type StepResult } from '../../../run/steps.ts';
import type { Seen } from '../../case.ts';
import { withPlanted } from '../../narration.ts';
import { type Diagnosis, type FindingDetails, mistake } from '../mistake.ts';
import { stoppedIn } from './stops.ts';

/**
 * A text must occur in what is tested, once its placeholders are replaced with the run's random words. A pattern must
 * match it. An object stands for JSON that has at least these keys, and in each list at least these items.
 */
type Expected = string | RegExp | { [key: string]: ExpectedValue };
type ExpectedValue = Expected | ExpectedValue[] | number | boolean | null;

const isForText = (expected: ExpectedValue): expected is string | RegExp =>
  typeof expected === 'string' || expected instanceof RegExp;

function contains(run: Seen, value: Json | undefined, expected: ExpectedValue): boolean {
  if (typeof expected === 'string') return typeof value === 'string' && value.includes(withPlanted(run, expected));
  if (expected instanceof RegExp) return typeof value === 'string' && value.search(expected) >= 0;
  if (typeof expected !== 'object' || expected === null) return value === expected;
  return Array.isArray(expected)
    ? Array.isArray(value) && expected.every((item) => value.some((each) => contains(run, each, item)))
    : isObject(value) && Object.entries(expected).every(([key, item]) => contains(run, value[key], item));
}

const matches = (run: Seen, text: string, expected: Expected): boolean =>
  contains(run, isForText(expected) ? text : parseJson(text), expected);

function describe(run: Seen, expected: Expected): string {
  if (typeof expected === 'string') return `text with ${show(withPlanted(run, expected))} in it`;
  if (expected instanceof RegExp) return `text that matches ${expected}`;
  const json = JSON.stringify(expected, (_, value) => (value instanceof RegExp ? String(value) : value));
  return `JSON with ${withPlanted(run, json)} in it`;
}

const errorOutputOf = ({ stderr = '' }: StepResult): string =>
  stderr.trim() && ` Its error output says: ${clip(lastErrorIn(stderr))}`;

function mistakeInStep(
  index: number,
  code: string,
  hint: string,
  detect: (step: StepResult, run: Seen) => FindingDetails | false,
): Diagnosis {
  const diagnose = mistake({
    code,
    hint,
    detect(run) {
      const step = run.steps[index];
      if (!step) throw new Error(`the case has no step with the index ${index}`);
      const found = detect(step, run);
      return (
        found && {
          ...found,
          message: `In step ${index + 1}, ${found.message}${errorOutputOf(step)}`,
          where: step.where,
        }
      );
    },
  });
  // A run ends at the step that stopped it. If that is this step or an earlier one, the stop is reported instead.
  return (run) => (index >= run.steps.length - 1 && stoppedIn(run, 'every step finishes')) || diagnose(run);
}

/** For a step that ends a program. `'failure'` is any status but 0. */
export const wrongExitCode = (index: number, expected: number | 'failure' = 0): Diagnosis =>
  mistakeInStep(
    index,
    'wrong-exit-status',
    'A program ends with status 0 if it did its job, and with another if it did not. Run the step yourself, and then: echo $?',
    ({ exitCode }) =>
      (expected === 'failure' ? !exitCode : exitCode !== expected) && {
        message: `the program ended with status ${exitCode}.`,
        expected: expected === 'failure' ? 'a status other than 0' : `status ${expected}`,
        seen: `status ${exitCode}`,
      },
  );

/** For what a step printed: the line of a `send` step, and otherwise `stream`. */
export const wrongOutput = (index: number, wanted: Expected, stream: 'stdout' | 'stderr' = 'stdout'): Diagnosis =>
  mistakeInStep(
    index,
    'wrong-output',
    'Run the steps yourself, and compare what is printed with the handout. Results go to standard output, and messages about errors to standard error.',
    (step, run) => {
      const text = step.line ?? step[stream] ?? '';
      return (
        !matches(run, text, wanted) && {
          message: `the program's ${stream === 'stdout' ? 'output' : 'error output'} is not what was asked for.`,
          expected: describe(run, wanted),
          seen: (text.trim() && (isForText(wanted) ? show(text.trim()) : clip(text.trim(), 600))) || 'nothing',
        }
      );
    },
  );

/** For an `http` step. Any of several statuses may be allowed. */
export const wrongReply = (index: number, wanted: { status?: number | number[]; body?: Expected }): Diagnosis =>
  mistakeInStep(
    index,
    'wrong-http-reply',
    "Start your server, send it the step's request with curl, and compare the reply with the handout.",
    ({ status = 0, body = '' }, run) => {
      const [statuses, expected] = [[wanted.status ?? status].flat(), wanted.body ?? ''];
      return (
        !(statuses.includes(status) && matches(run, body, expected)) && {
          message: `the server's reply has the wrong ${statuses.includes(status) ? 'body' : 'status'}.`,
          expected: `status ${statuses.join(' or ')}${wanted.body ? `, and ${describe(run, expected)}` : ''}`,
          seen: `status ${status}, and ${body ? show(clip(body, 300)) : 'no body'}`,
        }
      );
    },
  );

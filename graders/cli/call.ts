import { InputError } from '../base/errors.ts';
import { isObject, type JsonObject, parseJson } from '../base/json.ts';
import { runCase } from '../explore/workbench.ts';
import { withGradedLanguage } from '../grading/grade.ts';
import { tellInput } from '../lab/narration.ts';
import { section } from '../render/terminal.ts';
import { readFolder } from '../submission/folder.ts';
import { withProperNames } from '../submission/lab-files.ts';
import { print } from './console.ts';
import { isolationForOwnCode } from './isolation.ts';
import { type CourseFlags, courseFrom } from './options.ts';
import { stopLines } from './stopped.ts';

/** One JSON object, or `name=value` pairs, which need no quotes in any shell. */
function argumentsFrom(words: string[]): JsonObject {
  // A shell splits a value at its spaces, so each pair runs on to the next name.
  const pieces = words.length > 0 ? words.join(' ').split(/ (?=\w+=)/) : [];
  const pairs = pieces.map((piece) => /^(\w+)=(.*)$/s.exec(piece));
  if (pairs.every((pair) => pair !== null))
    return Object.fromEntries(pairs.map(([, name, value = '']) => [name, parseJson(value) ?? value]));
  const args = parseJson(words.join(' '));
  if (isObject(args)) return args;
  throw new InputError(
    `The arguments are not a JSON object: ${words.join(' ')}\nA shell may have taken their quotes. You can write each as name=value instead.`,
  );
}

export async function callCommand(
  tool: string,
  words: string[],
  flags: CourseFlags & { dir: string },
): Promise<number> {
  const course = await courseFrom(flags);
  if (!course.lab.toolCall) throw new InputError(`The lab ${course.lab.id} has no tools that can be called alone.`);
  const testCase = course.lab.toolCall(tool, argumentsFrom(words));
  const submission = await readFolder(flags.dir, course.files);
  const isolation = await isolationForOwnCode(flags);
  const seen = await withGradedLanguage(submission, { course, isolation }, (session) => runCase(session, testCase));
  const { outcome, output } = seen;
  const returned =
    outcome.kind === 'returned' ? (JSON.stringify(outcome.value ?? undefined, null, 2) ?? 'nothing') : '';
  print(
    [
      ...section('You called', tellInput(seen)),
      ...section('It printed', output),
      ...section('It returned', returned),
      ...stopLines(seen, withProperNames(submission, course.files).submission),
    ]
      .join('\n')
      .trimEnd(),
  );
  return outcome.kind === 'stopped' ? 1 : 0;
}

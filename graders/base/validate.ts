// Validates what a person wrote against a zod schema, and reports a mistake in plain words. A schema's own message says
// what the value must be, as in `z.boolean('true or false')`.
import * as z from 'zod';
import { toDotPath } from 'zod/v4/core';
import { show, unknownNameMessage } from './show.ts';

const TYPE_NAMES: Record<string, string> = {
  string: 'text',
  boolean: 'true or false',
  function: 'a function',
  array: 'a list',
  object: 'an object',
  record: 'an object',
};

const describeValue = (value: unknown): string =>
  value === undefined ? 'missing' : typeof value === 'function' ? 'a function' : show(value as never);

/** The message for an issue whose schema has none of its own. */
function defaultMessage(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'invalid_type') return TYPE_NAMES[issue.expected] ?? 'given';
  if (issue.code === 'invalid_value') return `one of ${issue.values.map(describeValue).join(', ')}`;
  if (issue.code !== 'unrecognized_keys') return undefined;
  // A misspelt key is most likely meant to be a required one that is missing.
  const { shape } = issue.inst as z.ZodObject;
  const missing = Object.keys(shape).filter(
    (key) => !(key in Object(issue.input)) && !shape[key].safeParse(undefined).success,
  );
  return unknownNameMessage('key', issue.keys[0] ?? '', missing.length > 0 ? missing : Object.keys(shape));
}

// Each schema is used only a few times, so compiling it would take longer than it saves.
const PARSE_OPTIONS = { error: defaultMessage, reportInput: true, jitless: true };

function describeIssue(issue: z.core.$ZodIssue, context: string): string {
  const path = issue.code === 'invalid_key' ? issue.path.slice(0, -1) : issue.path;
  const subject = path.length > 0 ? `${context}: ${toDotPath(path)}` : context;
  if (issue.code === 'unrecognized_keys') return `${subject}: ${issue.message}`;
  const wanted = issue.code === 'invalid_key' ? 'has a key that must be' : 'must be';
  const { message } = (issue.code === 'invalid_key' && issue.issues[0]) || issue;
  return `${subject} ${wanted} ${message}, and is ${describeValue(issue.input)}`;
}

/** Returns the parsed value, or throws its first problem. `context` says whose value it is, as in `The check "sum"`. */
export function validate<Schema extends z.ZodType>(schema: Schema, value: unknown, context: string): z.output<Schema> {
  const { data, error } = schema.safeParse(value, PARSE_OPTIONS);
  if (!error) return data;
  const issue = error.issues.find(({ code }) => code === 'unrecognized_keys') ?? error.issues[0];
  throw new Error(describeIssue(issue as z.core.$ZodIssue, context));
}

/** Chooses a schema by looking at the value. A union could only say that none of its members fits. */
export const chosenBy = (choose: (value: unknown) => z.ZodType): z.ZodType =>
  z.unknown().check(({ value, issues }) => {
    issues.push(...((choose(value).safeParse(value, PARSE_OPTIONS).error?.issues ?? []) as z.core.$ZodRawIssue[]));
  });

export const SOME_TEXT = z.string('some text').min(1);
export const numberFrom = (min: number, max: number) => z.number(`a number from ${min} to ${max}`).min(min).max(max);
export const integerFrom = (min: number, max: number) =>
  z.int(`a whole number from ${min} to ${max}`).min(min).max(max);

export function assertThat(condition: unknown, problem: string): asserts condition {
  if (!condition) throw new Error(problem);
}

export function assertKnownNames(kind: string, names: string[], known: readonly string[], context: string): void {
  for (const name of names)
    if (!known.includes(name)) throw new Error(`${context}: ${unknownNameMessage(kind, name, [...known])}`);
}

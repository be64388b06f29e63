// Compares the fields that a program reads with those that the server's reply really had.
import { isObject, type Json, parseJson } from '../../base/json.ts';
import { closestName } from '../../base/show.ts';
import { replyOf } from '../../endpoint/conversation.ts';
import { WIRE_FORMATS } from '../../endpoint/wires/index.ts';
import type { Seen, WithSource } from '../../lab/case.ts';
import type { Place } from '../../run/outcome.ts';
import { codeOf, escapeRegExp, placeOf } from './source.ts';

/** The path to each field of the replies in a run, such as `choices[0].message`, by the field's name. The deepest wins. */
export function replyFields({ exchanges, words }: Seen): Map<string, string> {
  const paths = new Map<string, string>();
  function walk(value: Json | undefined, path: string): void {
    if (Array.isArray(value)) for (const [index, child] of value.entries()) walk(child, `${path}[${index}]`);
    for (const [key, child] of Object.entries(isObject(value) ? value : {})) {
      paths.set(key, words.fieldOf(path, key));
      if (key !== 'arguments' && key !== 'input') walk(child, words.fieldOf(path, key));
    }
  }
  for (const exchange of exchanges.slice(0, 3).toReversed()) {
    const [reply, { request }] = [replyOf(exchange), exchange];
    if (reply)
      walk(parseJson(WIRE_FORMATS[request.wire].writeReply(reply, { ...request, stream: false }, {}).text), 'reply');
  }
  return paths;
}

/** Where the reply has the field `name`, or the field that it has in its place. Undefined if it has nothing like it. */
export function whereInReply(run: Seen, name: string): string | undefined {
  const fields = replyFields(run);
  if (fields.has(name)) return `In the server's reply, ${name} is at ${fields.get(name)}.`;
  const near = name === 'args' && fields.has('arguments') ? 'arguments' : closestName(name, [...fields.keys()]);
  const path = WIRE_FORMATS[run.exchanges[0]?.request.wire ?? 'openai'].path;
  if (near) return `The reply has no field ${name}. It has ${near}, at ${fields.get(near)}.`;
  return name === 'choices' && fields.size > 0
    ? `A reply from ${path} has no choices: only /v1/chat/completions has them.`
    : undefined;
}

/** If the program never reads the reply's field `wanted`, and reads one much like it: what to say, and where. */
export function misspeltField(run: WithSource, ...wanted: string[]): { hint: string; where?: Place } | undefined {
  const fields = replyFields(run);
  const read = [...codeOf(run).matchAll(/\.([A-Za-z_]\w*)\b(?!\()|(?:\[|\.get\()["'](\w+)["']/g)].map(
    (match) => match[1] ?? match[2] ?? '',
  );
  const name = wanted.find((each) => fields.has(each));
  if (!name || new RegExp(`\\b${name}\\b`).test(codeOf(run))) return undefined;
  const near = closestName(
    name,
    read.filter((each) => !fields.has(each) && each.length > 3),
  );
  const where = near ? placeOf(run, new RegExp(`[."']${escapeRegExp(near)}\\b`)) : undefined;
  return near
    ? {
        hint: `Your code reads ${near}, and the reply has no such field. It has ${name}, at ${fields.get(name)}.`,
        where,
      }
    : undefined;
}

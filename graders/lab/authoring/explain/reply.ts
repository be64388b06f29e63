// Compares the fields that a program reads with those that the server's reply really had.
import { isObject, type Json, parseJson } from '../../../base/json.ts';
import { closestName } from '../../../base/show.ts';
import { replyOf } from '../../../model/conversation.ts';
import { WIRE_FORMATS } from '../../../model/wires/index.ts';
import type { Seen, WithSource } from '../../case.ts';
import { codeOf } from './source.ts';

/**
 * Maps each field name in the model's replies to its path, such as `choices[0].message`. If a name is nested inside a
 * field of the same name, the deepest path wins.
 */
export function replyFieldPaths({ exchanges, words }: Seen): Map<string, string> {
  const paths = new Map<string, string>();
  function walk(value: Json | undefined, path: string): void {
    if (Array.isArray(value)) for (const [index, child] of value.entries()) walk(child, `${path}[${index}]`);
    for (const [key, child] of Object.entries(isObject(value) ? value : {})) {
      paths.set(key, words.fieldOf(path, key));
      // The keys inside a tool call's arguments belong to the tool, and not to the reply's format.
      if (key !== 'arguments' && key !== 'input') walk(child, words.fieldOf(path, key));
    }
  }
  // The first few replies are enough. They are walked backwards, so that the earliest reply's paths win.
  for (const exchange of exchanges.slice(0, 3).toReversed()) {
    const [reply, { request }] = [replyOf(exchange), exchange];
    if (reply)
      walk(parseJson(WIRE_FORMATS[request.wire].writeReply(reply, { ...request, stream: false }, {}).text), 'reply');
  }
  return paths;
}

/**
 * A sentence for a hint, saying where the server's reply has the field `name`, or which field it has instead. Undefined
 * if the reply has nothing similar.
 */
export function replyFieldLocationHint(run: Seen, name: string): string | undefined {
  const fields = replyFieldPaths(run);
  if (fields.has(name)) return `In the server's reply, ${name} is at ${fields.get(name)}.`;
  const near = name === 'args' && fields.has('arguments') ? 'arguments' : closestName(name, [...fields.keys()]);
  const path = WIRE_FORMATS[run.exchanges[0]?.request.wire ?? 'openai'].path;
  if (near) return `The reply has no field ${name}. It has ${near}, at ${fields.get(near)}.`;
  return name === 'choices' && fields.size > 0
    ? `A reply from ${path} has no choices: only /v1/chat/completions has them.`
    : undefined;
}

/** A hint for a program that never reads the reply's field `wanted`, but reads a field with a similar name. */
export function misspeltFieldHint(run: WithSource, ...wanted: string[]): string | undefined {
  const fields = replyFieldPaths(run);
  const name = wanted.find((each) => fields.has(each));
  if (!name || new RegExp(`\\b${name}\\b`).test(codeOf(run))) return undefined;
  const unknown = [...codeOf(run).matchAll(/\.([A-Za-z_]\w*)\b(?!\()|(?:\[|\.get\()["'](\w+)["']/g)]
    .map(([, dotted, quoted]) => dotted ?? quoted ?? '')
    .filter((each) => !fields.has(each) && each.length > 3);
  const near = closestName(name, unknown);
  return near && `Your code reads ${near}, and the reply has no such field. It has ${name}, at ${fields.get(name)}.`;
}

// Ollama decodes requests into Go structs, so on both of its formats a value of the wrong JSON type is a 400.
import { asList, asObject, asText, isObject, type Json, type JsonObject } from '../../base/json.ts';
import type { Fault, FaultKind, Tool } from '../conversation.ts';
import { about, refusal, toolsIn } from './wire.ts';

type JsonType = 'string' | 'number' | 'bool' | 'array' | 'object';
const GO_TYPES = { string: 'string', number: 'float64', bool: 'bool', array: 'slice', object: 'struct' };

/** What Ollama says of the fields that it decodes as ordered maps. */
export const NOT_AN_OBJECT = "Value looks like object, but can't find closing '}' symbol";

export function typeOf(value: Json): JsonType {
  if (Array.isArray(value)) return 'array';
  return typeof value === 'boolean' ? 'bool' : (typeof value as JsonType);
}

/** Null and absent values pass, as they do in Go. */
export function mistyped(
  value: Json | undefined,
  type: JsonType,
  field: string,
  kind: FaultKind = 'malformed',
): Fault[] {
  if (value === undefined || value === null || typeOf(value) === type) return [];
  const message = `json: cannot unmarshal ${typeOf(value)} into Go struct field ${field} of type ${GO_TYPES[type]}`;
  return [refusal(kind, message)];
}

export function envelopeFaults(body: JsonObject): Fault[] {
  return [
    ...mistyped(body.model, 'string', 'ChatRequest.model'),
    ...mistyped(body.stream, 'bool', 'ChatRequest.stream'),
    ...about(body.messages, mistyped(body.messages, 'array', 'ChatRequest.messages', 'messages-missing')),
    ...asList(body.messages).flatMap((message) =>
      about(message, [
        ...mistyped(message, 'object', 'ChatRequest.messages'),
        ...mistyped(asObject(message).role, 'string', 'ChatRequest.messages.role'),
        ...mistyped(asObject(message).tool_calls, 'array', 'ChatRequest.messages.tool_calls'),
        ...mistyped(asObject(message).tool_call_id, 'string', 'ChatRequest.messages.tool_call_id'),
      ]),
    ),
    ...about(body.tools, mistyped(body.tools, 'array', 'ChatRequest.tools', 'tool-shape')),
    ...asList(body.tools).flatMap((tool) => about([tool], toolFaults(tool))),
    ...(body.model ? [] : [refusal('malformed', 'model is required')]),
  ];
}

function toolFaults(tool: Json): Fault[] {
  const definition = asObject(asObject(tool).function);
  const parameters = asObject(definition.parameters);
  const nameless: Fault = { kind: 'tool-shape', message: 'a tool has no function.name', refused: false };
  return [
    ...mistyped(tool, 'object', 'ChatRequest.tools', 'tool-shape'),
    ...mistyped(definition.parameters, 'object', '.tools.function.parameters', 'tool-shape'),
    ...(isObject(parameters.properties ?? {}) ? [] : [refusal('tool-shape', NOT_AN_OBJECT)]),
    ...mistyped(parameters.required, 'array', '.tools.function.parameters.required', 'tool-shape'),
    ...(tool === null || asText(definition.name) ? [] : [nameless]),
  ];
}

export const advertisedTools = (body: JsonObject): Tool[] =>
  toolsIn(asList(body.tools).map((tool) => asObject(tool).function));

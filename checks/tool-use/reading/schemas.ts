// Finds a tool's schema among the exports of the learner's tools file, and takes it apart.
import {
  asList,
  asObject,
  asText,
  type Json,
  type JsonObject,
  type ReadCase,
  returnedValue,
  type Seen,
} from 'toolgrade/authoring';
import { isObject } from 'toolgrade/diagnoses';

export const READ_EXPORTS_CASE: ReadCase = { read: 'tools' };

export interface ToolSignature {
  /** The lab's key for the schema's export, which each language maps to its own name. */
  part: string;
  name: string;
  /** The parameter that the tool cannot do without, and a value for it that no short list would have. */
  parameter: string;
  example: string;
  /** The starter's comment above its empty schema. */
  todo: RegExp;
}

export const WEATHER_TOOL: ToolSignature = {
  part: 'weatherSchema',
  name: 'get_weather',
  parameter: 'city',
  example: 'Walvis Bay',
  todo: /TODO \(step 1\): describe/,
};

export const TIME_TOOL: ToolSignature = {
  part: 'timeSchema',
  name: 'get_time',
  parameter: 'timezone',
  example: 'Africa/Windhoek',
  todo: /TODO \(step 3, independent stage\)/,
};

/** One tool's schema. Its parts are found even in a wrong wrapper, so that this one mistake costs only one check. */
export interface ToolSchema extends Seen {
  tool: ToolSignature;
  schema?: Json;
  description: string;
  parameters: JsonObject;
  properties: JsonObject;
  isWritten: boolean;
}

const unwrapSchema = (schema: Json | undefined): JsonObject => asObject(asObject(schema).function ?? schema);

/** A property with each `$ref` replaced by its target. Schema libraries keep an enum under `$defs`, and refer to it. */
function withRefsResolved(property: Json | undefined, parameters: JsonObject, depth = 3): Json {
  if (!isObject(property) || depth === 0) return property ?? null;
  const { $ref, allOf, anyOf, ...own } = property;
  const [root, ...path] = asText($ref).split('/');
  const target = root === '#' ? path.reduce<Json | undefined>((part, key) => asObject(part)[key], parameters) : {};
  const inner = (each: Json | undefined): Json => withRefsResolved(each, parameters, depth - 1);
  const parts = [target, ...asList(allOf)].map((each) => asObject(inner(each)));
  return Object.assign({}, ...parts, own, anyOf && { anyOf: asList(anyOf).map(inner) });
}

export function exportedToolSchema(exports: Seen, tool: ToolSignature): ToolSchema {
  const exported = asObject(returnedValue(exports.outcome));
  const { symbol, place, mayHaveAnyName } = exports.part(tool.part);
  const others = mayHaveAnyName ? Object.values(exported).flatMap((value) => [value, ...asList(value)]) : [];
  // Only the time schema may be exported under any name, so a misnamed tool is known by "time" in its name.
  const isAboutTime = (schema: Json | undefined): boolean => /time/i.test(asText(unwrapSchema(schema).name));
  const schema =
    [exported[symbol], ...others].find((each) => unwrapSchema(each).name === tool.name) ??
    exported[symbol] ??
    others.find(isAboutTime);
  const definition = unwrapSchema(schema);
  const parameters = asObject(definition.parameters ?? definition.input_schema);
  const description = asText(definition.description);
  const properties = Object.fromEntries(
    Object.entries(asObject(parameters.properties)).map(([name, each]) => [name, withRefsResolved(each, parameters)]),
  );
  const isWritten = description !== '' || Object.keys(properties).length > 0 || Array.isArray(parameters.properties);
  return {
    ...exports,
    case: { read: tool.part },
    symbol,
    place,
    tool,
    schema,
    description,
    parameters,
    properties,
    isWritten,
  };
}

// What can be wrong with a tool's schema.
import {
  anyOf,
  asList,
  asObject,
  asText,
  type Diagnosis,
  type FindingDetails,
  type Json,
  type JsonObject,
  mistake,
  returnedValue,
  show,
  stoppedIn,
} from 'toolgrade/authoring';
import { closestName, explainRedefinition, isObject, misspeltKeyHint, trySchema } from 'toolgrade/diagnoses';
import { lineInSchema, type ToolSchema } from '../reading/schemas.ts';

const EXPECTED_SCHEMA_SHAPE = "{ type: 'function', function: { name, description, parameters } }";
const TEMPERATURE_UNITS: Json[] = ['celsius', 'fahrenheit'];
const JSON_TYPES = ['string', 'number', 'integer', 'boolean', 'object', 'array', 'null'];

const schemaNotExported: Diagnosis<ToolSchema> = (seen) => {
  const missing = { name: seen.symbol, among: Object.keys(asObject(returnedValue(seen.outcome))) };
  const detail = `${seen.file} does not export ${seen.symbol}`;
  return seen.schema === undefined
    ? stoppedIn(seen, EXPECTED_SCHEMA_SHAPE, { kind: 'stopped', cause: 'missing-export', detail, missing })
    : undefined;
};

const schemaStillEmpty = mistake<ToolSchema>({
  code: 'not-started',
  detect: ({ isWritten, schema, symbol }) =>
    !isWritten &&
    (schema === null || isObject(schema)) && {
      message: `${symbol} has no description and no parameters yet.`,
      expected: EXPECTED_SCHEMA_SHAPE,
      seen: show(schema),
    },
  explain: (seen) => explainRedefinition(seen, seen.symbol),
  hint: 'Describe the tool to the model: its name, what it does, and its parameters. Follow this step in docs/lab.md.',
});

export const schemaNotWritten = anyOf<ToolSchema>(
  (seen) => stoppedIn(seen, EXPECTED_SCHEMA_SHAPE),
  schemaNotExported,
  schemaStillEmpty,
);

const schemaEnvelopeWrong = mistake<ToolSchema>({
  code: 'schema-envelope',
  detect({ schema }) {
    const { type, function: definition } = asObject(schema);
    const isWhole = type === 'function' && isObject(asObject(definition).parameters);
    return (
      !isWhole && {
        message: 'The schema is not in the envelope that Ollama reads.',
        expected: EXPECTED_SCHEMA_SHAPE,
        seen: show(schema),
      }
    );
  },
  hint({ schema, words }) {
    if (!isObject(schema))
      return `A schema is ${words.object}, and this is not. ${(Array.isArray(schema) && words.accidentalList) || ''}`.trim();
    if (!isObject(schema.function))
      return (
        misspeltKeyHint('function', Object.keys(schema)) ??
        'The name, description and parameters go inside a wrapper, under "function". Ollama accepts other shapes without complaint, and the model then never sees the tool.'
      );
    if (schema.type !== 'function')
      return `The wrapper's type is always "function", and yours is ${show(schema.type)}.`;
    return (
      misspeltKeyHint('parameters', Object.keys(schema.function)) ??
      `Ollama looks for "parameters" inside "function", beside the name. There you have ${show(Object.keys(schema.function))}.`
    );
  },
});

const schemaNameWrong = mistake<ToolSchema>({
  code: 'schema-name',
  line: lineInSchema(/\bname\b/),
  detect({ schema, tool }) {
    const { name } = asObject(asObject(schema).function);
    return (
      name !== tool.name && {
        message: `The schema does not call the tool ${tool.name}.`,
        expected: show(tool.name),
        seen: show(name),
      }
    );
  },
  hint: ({ tool }) =>
    `The model asks for a tool by the name in its schema, and that is the key that you look up in the registry. Both must be exactly ${tool.name}, with no other character, seen or unseen.`,
});

const schemaInvalid = mistake<ToolSchema>({
  code: 'schema-invalid',
  line: lineInSchema(/type["']?: ["'](?!(function|object|string)["'])/, /required["']?: ["']/, /properties/),
  detect({ parameters }) {
    const validation = trySchema(parameters, []);
    const reason =
      'error' in validation ? validation.error : parameters.type !== 'object' && 'its type is not "object"';
    return (
      reason !== false && {
        message: `parameters is not a usable JSON Schema: ${reason}`,
        expected: 'the schema of an object',
        seen: show(parameters),
      }
    );
  },
  hint({ parameters, properties }) {
    const types = [parameters, ...Object.values(properties)].map((each) => asText(asObject(each).type));
    const unknown = types.find((type) => type && !JSON_TYPES.includes(type));
    if (unknown)
      return `JSON Schema has no type ${show(unknown)}. Its types are spelt out in small letters: text is "string", and a dict or object is "object".`;
    if ('required' in properties)
      return 'required is inside properties, where it would be a parameter. It belongs beside properties.';
    if (typeof parameters.required === 'string') return 'required is a list of names, even when there is only one.';
    return 'parameters is a JSON Schema of type "object": properties maps each name to its own schema, and required is a list of names beside it.';
  },
});

/** The details of a finding, if the schema does not accept or refuse `args` as `rule` says that it must. */
function schemaRuleViolation(
  { parameters }: ToolSchema,
  rule: 'accepts' | 'refuses',
  args: JsonObject,
  message: string,
): FindingDetails | false {
  const validation = trySchema(parameters, [args]);
  const accepts = 'accepts' in validation && validation.accepts[0];
  return (
    accepts !== (rule === 'accepts') && {
      message,
      expected: `a schema that ${rule} ${show(args)}`,
      seen: show(parameters),
    }
  );
}

const EXAMPLE_ARGUMENTS: Record<string, string> = { city: 'Paris', timezone: 'Asia/Tokyo' };

const schemaParameterWrong = mistake<ToolSchema>({
  code: 'schema-parameter',
  line: lineInSchema(/\w["']?: \{.*\btype\b/, /properties/),
  detect(seen) {
    const {
      properties,
      parameters,
      tool: { parameter },
    } = seen;
    if (properties[parameter])
      return schemaRuleViolation(seen, 'refuses', { [parameter]: 18 }, `The ${parameter} need not be a string.`);
    const near = closestName(parameter, Object.keys(properties));
    const [other] = near ? [near] : Object.keys(properties);
    const hint = other
      ? `The schema has a parameter ${show(other)}, and none called ${show(parameter)}. The model sends the names that the schema gives it, so they must be the ones that the function reads.`
      : misspeltKeyHint('properties', Object.keys(parameters));
    return {
      message: `The schema has no parameter "${parameter}".`,
      expected: show(parameter),
      seen: show(Object.keys(properties)),
      hint,
    };
  },
  hint: ({ tool }) =>
    `The model fills in the names and types that the schema gives it. Under properties, ${tool.parameter} needs an entry of type "string".`,
});

const optionalParameterRequired = mistake<ToolSchema>({
  code: 'schema-required',
  line: lineInSchema(/required/),
  detect: (seen) =>
    schemaRuleViolation(
      seen,
      'accepts',
      { [seen.tool.parameter]: EXAMPLE_ARGUMENTS[seen.tool.parameter] },
      `The schema does not accept a ${seen.tool.parameter} alone.`,
    ),
  hint({ parameters, tool }) {
    const extra = asList(parameters.required).find((name) => name !== tool.parameter);
    return extra
      ? `required lists ${show(extra)}. List only what the function cannot do without: the model has to invent a value for all that is listed.`
      : `The schema limits the ${tool.parameter} in a way that refuses an ordinary one. Any string should do.`;
  },
});

export const cityNotRequired = mistake<ToolSchema>({
  code: 'schema-required',
  line: lineInSchema(/required/i, /parameters/),
  detect: (seen) => schemaRuleViolation(seen, 'refuses', { unit: 'celsius' }, 'The schema does not require the city.'),
  hint: ({ parameters, schema }) =>
    'required' in asObject(asObject(schema).function)
      ? 'required stands outside parameters, where nothing reads it. It belongs inside, beside properties.'
      : (misspeltKeyHint('required', Object.keys(parameters)) ??
        'required, beside properties, lists what the function cannot do without. Otherwise the model may leave the city out.'),
});

export const schemaUnitWrong = mistake<ToolSchema>({
  code: 'schema-unit',
  line: lineInSchema(/\benum\b/, /\bunit\b/, /properties/),
  detect: (seen) =>
    [...TEMPERATURE_UNITS, 'kelvin', ...asList(asObject(seen.properties.unit).enum).filter((unit) => unit !== null)]
      .map((unit) => {
        const isKnown = TEMPERATURE_UNITS.includes(unit);
        return schemaRuleViolation(
          seen,
          isKnown ? 'accepts' : 'refuses',
          { city: 'Paris', unit },
          `The schema ${isKnown ? 'refuses' : 'allows'} the unit ${show(unit)}.`,
        );
      })
      .find(Boolean),
  hint({ properties }) {
    if (!properties.unit)
      return `The schema has no parameter "unit", only ${show(Object.keys(properties))}. Add it, with an enum of its two values.`;
    return (
      misspeltKeyHint('enum', Object.keys(asObject(properties.unit))) ??
      'An enum tells the model the only values that a parameter can take. List exactly "celsius" and "fahrenheit", spelt as the function reads them.'
    );
  },
});

export const schemaUnusable = anyOf<ToolSchema>(
  schemaNotWritten,
  schemaEnvelopeWrong,
  schemaNameWrong,
  schemaInvalid,
  schemaParameterWrong,
  optionalParameterRequired,
);

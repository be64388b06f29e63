// What can be wrong with a tool's schema. A table gives the mistake of the first of its rows that applies.
import {
  asList,
  asObject,
  asText,
  type Diagnosis,
  type Json,
  type JsonObject,
  returnedValue,
  show,
  stoppedIn,
  type Trip,
} from 'toolgrade/authoring';
import {
  closestName,
  isObject,
  misspeltKeyHint,
  mistakeOfRow,
  mistakeTable,
  toText,
  trySchema,
} from 'toolgrade/diagnoses';
import type { ToolSchema } from '../reading/schemas.ts';
import { explainEmptySchema } from './starter.ts';

const EXPECTED_SCHEMA_SHAPE = "{ type: 'function', function: { name, description, parameters } }";
const TEMPERATURE_UNITS: Json[] = ['celsius', 'fahrenheit'];
const JSON_TYPES = ['string', 'number', 'integer', 'boolean', 'object', 'array', 'null'];

const SCHEMA_COLUMNS = { expected: EXPECTED_SCHEMA_SHAPE, seen: ({ schema }: ToolSchema) => show(schema) };

const schemaNotExported: Diagnosis<ToolSchema> = (seen) => {
  const missing = { name: seen.symbol, among: Object.keys(asObject(returnedValue(seen.outcome))) };
  const detail = `${seen.file} does not export ${seen.symbol}`;
  return seen.schema === undefined
    ? stoppedIn(seen, EXPECTED_SCHEMA_SHAPE, { kind: 'stopped', cause: 'missing-export', detail, missing })
    : undefined;
};

export const schemaNotWritten = mistakeTable<ToolSchema>(SCHEMA_COLUMNS, [
  (seen) => stoppedIn(seen, EXPECTED_SCHEMA_SHAPE),
  schemaNotExported,
  {
    code: 'not-started',
    when: ({ isWritten, schema }) => !isWritten && (schema === null || isObject(schema)),
    message: ({ symbol }) => `${symbol} has no description and no parameters yet.`,
    explain: explainEmptySchema,
    hint: 'Describe the tool to the model: its name, what it does, and its parameters. Follow this step in docs/lab.md.',
  },
]);

const definitionOf = ({ schema }: ToolSchema): JsonObject => asObject(asObject(schema).function);

const whyUnusable = ({ parameters }: ToolSchema): string | false =>
  trySchema(parameters, []).error ?? (parameters.type !== 'object' && 'its type is not "object"');

/** The cells of a row that applies unless the schema accepts or refuses `args`, as `rule` says that it must. */
const unless = (rule: 'accepts' | 'refuses', argsFor: (seen: ToolSchema) => JsonObject) => ({
  when(seen: ToolSchema): boolean {
    const [isAccepted] = trySchema(seen.parameters, [argsFor(seen)]).accepts;
    return rule === 'accepts' ? !isAccepted : isAccepted === true;
  },
  expected: (seen: ToolSchema) => `a schema that ${rule} ${show(argsFor(seen))}`,
  seen: ({ parameters }: ToolSchema) => show(parameters),
});

const stringParameterHint = ({ tool }: ToolSchema): string =>
  `The model fills in the names and types that the schema gives it. Under properties, ${tool.parameter} needs an entry of type "string".`;

export const schemaUnusable = mistakeTable<ToolSchema>(SCHEMA_COLUMNS, [
  schemaNotWritten,
  {
    code: 'schema-envelope',
    when: (seen) => asObject(seen.schema).type !== 'function' || !isObject(definitionOf(seen).parameters),
    message: 'The schema is not in the envelope that Ollama reads.',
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
  },
  {
    code: 'schema-name',
    when: (seen) => definitionOf(seen).name !== seen.tool.name,
    message: ({ tool }) => `The schema does not call the tool ${tool.name}.`,
    expected: ({ tool }) => show(tool.name),
    seen: (seen) => show(definitionOf(seen).name),
    hint: ({ tool }) =>
      `The model asks for a tool by the name in its schema, and that is the key that you look up in the registry. Both must be exactly ${tool.name}, with no other character, seen or unseen.`,
  },
  {
    code: 'schema-invalid',
    when: whyUnusable,
    message: (seen) => `parameters is not a usable JSON Schema: ${whyUnusable(seen)}`,
    expected: 'the schema of an object',
    seen: ({ parameters }) => show(parameters),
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
  },
  {
    code: 'schema-parameter',
    when: ({ properties, tool }) => !properties[tool.parameter],
    message: ({ tool }) => `The schema has no parameter "${tool.parameter}".`,
    expected: ({ tool }) => show(tool.parameter),
    seen: ({ properties }) => show(Object.keys(properties)),
    hint(seen) {
      const names = Object.keys(seen.properties);
      const other = closestName(seen.tool.parameter, names) ?? names[0];
      return other
        ? `The schema has a parameter ${show(other)}, and none called ${show(seen.tool.parameter)}. The model sends the names that the schema gives it, so they must be the ones that the function reads.`
        : (misspeltKeyHint('properties', Object.keys(seen.parameters)) ?? stringParameterHint(seen));
    },
  },
  {
    code: 'schema-parameter',
    ...unless('refuses', ({ tool }) => ({ [tool.parameter]: 18 })),
    message: ({ tool }) => `The ${tool.parameter} need not be a string.`,
    hint: stringParameterHint,
  },
  {
    code: 'schema-required',
    ...unless('accepts', ({ tool }) => ({ [tool.parameter]: tool.example })),
    message: ({ tool }) => `The schema does not accept a ${tool.parameter} alone.`,
    hint({ parameters, tool }) {
      const extra = asList(parameters.required).find((name) => name !== tool.parameter);
      return extra
        ? `required lists ${show(extra)}. List only what the function cannot do without: the model has to invent a value for all that is listed.`
        : `The schema limits the ${tool.parameter} in a way that refuses an ordinary one. Any string should do.`;
    },
  },
]);

const otherUnit = ({ properties }: ToolSchema): Json =>
  asList(asObject(properties.unit).enum).find((unit) => unit !== null && !TEMPERATURE_UNITS.includes(unit)) ?? 'kelvin';

const UNIT_MISTAKE = {
  code: 'schema-unit',
  hint: ({ properties }: ToolSchema) =>
    properties.unit
      ? (misspeltKeyHint('enum', Object.keys(asObject(properties.unit))) ??
        'An enum tells the model the only values that a parameter can take. List exactly "celsius" and "fahrenheit", spelt as the function reads them.')
      : `The schema has no parameter "unit", only ${show(Object.keys(properties))}. Add it, with an enum of its two values.`,
};

export const weatherParametersWrong = mistakeTable<ToolSchema>(SCHEMA_COLUMNS, [
  {
    code: 'schema-required',
    ...unless('refuses', () => ({ unit: 'celsius' })),
    message: 'The schema does not require the city.',
    hint: (seen) =>
      'required' in definitionOf(seen)
        ? 'required stands outside parameters, where nothing reads it. It belongs inside, beside properties.'
        : (misspeltKeyHint('required', Object.keys(seen.parameters)) ??
          'required, beside properties, lists what the function cannot do without. Otherwise the model may leave the city out.'),
  },
  ...TEMPERATURE_UNITS.map((unit) => ({
    ...UNIT_MISTAKE,
    ...unless('accepts', () => ({ city: 'Paris', unit })),
    message: `The schema refuses the unit ${show(unit)}.`,
  })),
  {
    ...UNIT_MISTAKE,
    ...unless('refuses', (seen) => ({ city: 'Paris', unit: otherUnit(seen) })),
    message: (seen) => `The schema allows the unit ${show(otherUnit(seen))}.`,
  },
]);

/** Finds a request that advertises a tool without the description or the parameters that its exported schema has. */
export const schemaNotSentWhole = ({ tool, description, properties }: ToolSchema): Diagnosis<Trip> =>
  mistakeOfRow({
    code: 'tool-shape',
    step: 1,
    when({ opening }: Trip) {
      const sent = opening?.request.tools.find(({ name }) => name === tool.name);
      const lacksParameter = properties[tool.parameter] && !toText(sent?.parameters).includes(`"${tool.parameter}"`);
      return sent && Boolean(lacksParameter || (description && !sent.description)) && { sent, lacksParameter };
    },
    message: (_, { lacksParameter }) =>
      `${tool.name} is advertised without its ${lacksParameter ? 'parameters' : 'description'}.`,
    expected: 'the name, the description and the parameters of your schema',
    seen: (_, { sent }) => show({ ...sent }),
    hint: 'Your schema has more than the request does. The model knows only what is sent, so pass on all three parts.',
  });
